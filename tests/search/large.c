/* More than 2^31 values in one index, and on a large GPU more than 2^32. */
#include <stdlib.h>

#include "base/sizes.h"
#include "support/harness.h"
#include "support/oracle.h"
#include "support/random.h"

enum { DIM = 2048, PIECE = 10000, QUERIES = 3000 };

/* Every piece is the same random rows, but for three components that spell the piece's number. */
static void stamp(uint8_t *row, int64_t piece) {
    for (int digit = 0; digit < 3; digit++, piece /= 8) row[DIM - 1 - digit] = (uint8_t)(piece % 8 * 36);
}

/* Each query's own row comes first, and then the same row of a piece whose number differs by one step. */
static void expect_found(const raddle_index *index, const uint8_t *queries, const int64_t *wanted, int64_t count) {
    static int64_t ids[QUERIES][2];
    static float distances[QUERIES][2];
    const raddle_array asked = raddle_host_array(queries, RADDLE_U8, count, DIM);
    const raddle_array id_array = raddle_host_array(ids, RADDLE_I64, count, 2);
    const raddle_array distance_array = raddle_host_array(distances, RADDLE_F32, count, 2);
    OK(raddle_index_search(index, &asked, 2, &id_array, &distance_array, NULL));
    for (int query = 0; query < count; query++) {
        assert_int_equal(ids[query][0], wanted[query]);
        assert_int_equal(ids[query][1] % PIECE, wanted[query] % PIECE);
        assert_true(distances[query][0] == 0 && distances[query][1] == 36 * 36);
    }
}

static void search_a_large_index(raddle_type storage, int64_t pieces) {
    const int64_t rows = pieces * PIECE, needed = rows * DIM * (1 + raddle_type_bytes(storage));
    const raddle_device_info *about = raddle_device_describe(device);
    if (about->memory_bytes < (about->is_gpu ? needed * 3 / 2 : needed * 3)) {
        print_message("%s has too little memory for %d MiB of vectors\n", about->name, (int)(needed / RD_MIB));
        skip();
    }
    raddle_index *index;
    OK(raddle_index_create(
        device,
        &(raddle_index_options){.size = sizeof(raddle_index_options), .dim = DIM, .storage = storage, .capacity = rows},
        &index));
    static uint8_t queries[QUERIES][DIM];
    uint8_t *bytes = zeroed(PIECE, DIM);
    uint64_t seed = 1;
    for (int64_t i = 0; i < (int64_t)PIECE * DIM; i++) bytes[i] = (uint8_t)random_bits(&seed);
    const raddle_array piece = raddle_host_array(bytes, RADDLE_U8, PIECE, DIM);
    for (int64_t number = 0; number < pieces; number++) {
        for (int64_t row = 0; row < PIECE; row++) stamp(bytes + row * DIM, number);
        OK(raddle_index_add(index, &piece, NULL, NULL));
    }
    int64_t wanted[QUERIES];
    for (int query = 0; query < QUERIES; query++) {
        wanted[query] = rows - 1 - query * INT64_C(104729) % (rows - 1);
        memcpy(queries[query], bytes + wanted[query] % PIECE * DIM, DIM);
        stamp(queries[query], wanted[query] / PIECE);
    }
    expect_found(index, (const uint8_t *)queries, wanted, 1);
    expect_found(index, (const uint8_t *)queries, wanted, 19);
    if (about->is_gpu) expect_found(index, (const uint8_t *)queries, wanted, QUERIES); /* a CPU would take minutes */
    const raddle_id_set first_row = {.size = sizeof first_row, .kind = RADDLE_ID_RANGE, .count = 1};
    OK(raddle_index_remove(index, &first_row, NULL, NULL)); /* which moves the last */
    expect_found(index, (const uint8_t *)queries, wanted, 20);
    raddle_index_free(index);
    free(bytes);
}

TEST(over_two_billion_bytes) { search_a_large_index(RADDLE_U8, 106); }

TEST(over_four_billion_floats) { search_a_large_index(RADDLE_F32, 212); }

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(over_two_billion_bytes),
                                       cmocka_unit_test(over_four_billion_floats)};
    RUN_ON_DEVICE(tests);
}
