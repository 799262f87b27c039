/* Clusters against a flood fill over a picture of the sensor, and strips against values worked out by hand. */
#include <stdlib.h>

#include "made.h"
#include "support/random.h"
#include "track/kernels/constants.h"

enum { COLUMNS = RD_VELO_COLUMNS, ROWS = RD_VELO_ROWS, PIXELS = COLUMNS * ROWS, SENSOR = 14 };

static uint8_t picture[COLUMNS][ROWS];

typedef struct {
    uint32_t id;
    float x, y;
} cluster;

static int by_place(const void *one, const void *other) {
    const cluster *a = one, *b = other;
    return a->id != b->id ? (a->id > b->id) - (a->id < b->id)
                          : (a->x + 2 * a->y > b->x + 2 * b->y) - (a->x + 2 * a->y < b->x + 2 * b->y);
}

/* Erases the cluster. This sensor of the built-in detector has its columns along y and its rows along x. */
static cluster flood(int first) {
    static int stack[PIXELS];
    int64_t size = 0, columns = 0, rows = 0;
    int depth = 0;
    picture[first / ROWS][first % ROWS] = 0;
    for (stack[depth++] = first; depth > 0;) {
        const int pixel = stack[--depth];
        size++, columns += pixel / ROWS, rows += pixel % ROWS;
        for (int step = 0; step < 9; step++) {
            const int column = pixel / ROWS + step / 3 - 1, row = pixel % ROWS + step % 3 - 1;
            if (column < 0 || column >= COLUMNS || row < 0 || row >= ROWS || !picture[column][row]) continue;
            picture[column][row] = 0, stack[depth++] = column * ROWS + row;
        }
    }
    return (cluster){0x80000000U | SENSOR << 18 | (uint32_t)(columns / size << 8 | rows / size),
                     (float)(5.1 + 0.055 * ((double)rows / (double)size + 0.5)),
                     (float)(-5.1 + 0.055 * ((double)columns / (double)size + 0.5))};
}

/* The flag of isolation is random, which must not matter. */
static uint32_t words_of_picture(uint64_t *seed, bool is_shuffled, uint32_t *words) {
    uint32_t count = 0;
    for (uint32_t block = 0; block < PIXELS / 8; block++) {
        uint32_t mask = 0;
        for (int bit = 0; bit < 8; bit++)
            mask |= (uint32_t)picture[block / 64 * 2 + bit / 4][block % 64 * 4 + bit % 4] << bit;
        if (!mask && random_below(seed, 500)) continue;
        const uint32_t place = is_shuffled ? (uint32_t)random_below(seed, count + 1) : count;
        words[count++] = words[place];
        words[place] = block << 8 | mask | (uint32_t)random_below(seed, 2) << 31;
    }
    return count;
}

static void check_picture(uint64_t *seed, bool is_shuffled) {
    static uint32_t words[PIXELS / 8];
    static cluster expected[PIXELS / 4], found[PIXELS / 4];
    const rd_pile banks = one_bank(SENSOR, words, words_of_picture(seed, is_shuffled, words), 4);
    raddle_track_batch *batch = batch_on(device, NULL, (raddle_track_options){.last_stage = RADDLE_STAGE_VELO_HITS});
    OK(raddle_track_batch_add(
        batch, &(raddle_track_event){sizeof(raddle_track_event), .velo_banks = banks.data, .velo_bytes = banks.bytes},
        NULL));
    OK(raddle_track_batch_start(batch));
    const raddle_velo_hits hits = result_of(batch, 0).velo_hits;
    size_t count = 0;
    for (int pixel = 0; pixel < PIXELS; pixel++)
        if (picture[pixel / ROWS][pixel % ROWS]) expected[count++] = flood(pixel);
    assert_int_equal(hits.count, count);
    for (size_t at = 0; at < count; at++) found[at] = (cluster){hits.id[at], hits.x[at], hits.y[at]};
    qsort(expected, count, sizeof *expected, by_place);
    qsort(found, count, sizeof *found, by_place);
    for (size_t at = 0; at < count; at++) {
        assert_int_equal(found[at].id, expected[at].id);
        assert_int_equal(hits.module[at], SENSOR / 4);
        assert_float_equal(found[at].x, expected[at].x, 2e-5);
        assert_float_equal(found[at].y, expected[at].y, 2e-5);
    }
    raddle_track_batch_free(batch);
    free(banks.data);
}

TEST(clusters_of_any_shape_are_exact) {
    uint64_t seed = 1;
    for (int percent = 5; percent <= 65; percent += 10) { /* from 41%, one cluster spans a patch */
        for (int patch = 0; patch < 12; patch++) {
            const int64_t left = patch == 0 ? 0 : patch == 1 ? COLUMNS - 30 : random_below(&seed, COLUMNS - 30);
            const int64_t low = patch == 0 ? 0 : patch == 1 ? ROWS - 20 : random_below(&seed, ROWS - 20);
            for (int at = 0; at < 600; at++)
                picture[left + at / 20][low + at % 20] = random_below(&seed, 100) < percent;
        }
        check_picture(&seed, percent % 20 == 5);
    }
}

TEST(a_whole_sensor_and_a_long_snake_are_one_cluster_each) {
    uint64_t seed = 2;
    memset(picture, 1, sizeof picture);
    check_picture(&seed, false);
    for (int row = 0; row < ROWS; row += 2) {
        for (int column = 0; column < COLUMNS; column++) picture[column][row] = 1;
        picture[row % 4 ? 0 : COLUMNS - 1][row + 1] = 1;
    }
    check_picture(&seed, true);
}

TEST(a_strip_has_its_place_and_id) {
    /* Board 60's slot 2 is sector 362: layer 1, row 8, column 10. The upper two bits are flags. */
    const uint16_t word = 3 << 14 | (2 * 512 + 100) << 2 | 3;
    const rd_pile banks = one_bank(60, &word, 1, 2);
    raddle_track_batch *batch = batch_on(device, NULL, (raddle_track_options){0});
    OK(raddle_track_batch_add(
        batch, &(raddle_track_event){sizeof(raddle_track_event), .ut_banks = banks.data, .ut_bytes = banks.bytes},
        NULL));
    OK(raddle_track_batch_start(batch));
    const raddle_ut_hits hits = result_of(batch, 0).ut_hits;
    assert_int_equal(hits.count, 1);
    assert_int_equal(hits.id[0], 0xb0000000U | 1 << 21 | 2 << 19 | 2 << 17 | 27 << 10 | 101);
    assert_int_equal(hits.layer[0], 1);
    assert_float_equal(hits.x_at_y0[0], 2 * 97.28 + 100.75 * 0.19, 1e-3);
    assert_float_equal(hits.y_begin[0], 97.28, 1e-3);
    assert_float_equal(hits.y_end[0], 2 * 97.28, 1e-3);
    assert_float_equal(hits.z[0], 2372.5, 0);
    assert_float_equal(hits.weight[0], 332.41, 0.01);
    raddle_track_batch_free(batch);
    free(banks.data);
}

static void assert_among(const uint32_t *wanted, uint32_t count, const uint32_t *ids, int64_t id_count) {
    for (uint32_t number = 0; number < count; number++) {
        int64_t at = 0;
        while (at < id_count && ids[at] != wanted[number]) at++;
        assert_true(at < id_count);
    }
}

TEST(every_simulated_hit_is_decoded) {
    raddle_track_batch *batch = batch_on(device, NULL, (raddle_track_options){.last_stage = RADDLE_STAGE_UT_HITS});
    raddle_track_reader *events;
    const int count = add_simulated(batch, 4, 3);
    OK(raddle_track_batch_start(batch));
    OK(raddle_track_reader_simulate(count, 3, &events));
    int64_t hits = 0;
    for (int event = 0; event < count; event++) {
        raddle_track_record record = {.size = sizeof record};
        OK(raddle_track_reader_next(events, &record));
        const raddle_track_result result = result_of(batch, event);
        for (const raddle_particle *at = record.particles; at < record.particles + record.particle_count; at++) {
            assert_among(at->velo_hits, at->velo_hit_count, result.velo_hits.id, result.velo_hits.count);
            assert_among(at->ut_hits, at->ut_hit_count, result.ut_hits.id, result.ut_hits.count);
            hits += at->ut_hit_count;
        }
    }
    assert_true(hits > 1000);
    raddle_track_reader_close(events);
    raddle_track_batch_free(batch);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(clusters_of_any_shape_are_exact),
                                       cmocka_unit_test(a_whole_sensor_and_a_long_snake_are_one_cluster_each),
                                       cmocka_unit_test(a_strip_has_its_place_and_id),
                                       cmocka_unit_test(every_simulated_hit_is_decoded)};
    RUN_ON_DEVICE(tests);
}
