/* The search, replayed without a device: against recorded times and a model of a tiled product, and against chance. */
#include "tune/strategy.h"

#include <stdlib.h>

#include "base/sizes.h"
#include "io/file.h"
#include "support/harness.h"
#include "support/random.h"

typedef struct landscape {
    rd_space space;
    double (*time_of)(const struct landscape *, const rd_configuration *);
    uint64_t device; /* the model's constants follow from it */
    rd_strategy recording;
    double best;
} landscape;

static void find_best(landscape *l) {
    l->best = INFINITY;
    for (uint64_t n = 0; n < (uint64_t)l->space.size; n++) {
        const rd_configuration point = rd_space_point(&l->space, n);
        if (l->time_of(l, &point) < l->best && rd_space_allows(&l->space, &point)) l->best = l->time_of(l, &point);
    }
}

static rd_configuration draw(const landscape *l, uint64_t *seed) {
    for (;;) {
        const rd_configuration point = rd_space_point(&l->space, random_bits(seed));
        if (rd_space_allows(&l->space, &point)) return point;
    }
}

/* The slow-down of the best that was tried. Both searches start from the same point, and try nothing twice. */
static double search(const landscape *l, int tries, int batch_size, uint64_t seed, bool is_guided) {
    rd_strategy strategy = {.space = &l->space};
    rd_configuration batch[RD_MAX_BATCH] = {draw(l, &seed)};
    rd_strategy_seed(&strategy, batch);
    for (int count = 1; strategy.count < tries && count; batch[0] = draw(l, &seed)) {
        if (is_guided) OK(rd_strategy_propose(&strategy, batch_size, batch, &count));
        for (int i = 0; i < count; i++) {
            if (is_guided)
                assert_true(rd_space_allows(&l->space, &batch[i]) && !rd_strategy_find(&strategy, &batch[i]));
            OK(rd_strategy_record(&strategy, &batch[i], l->time_of(l, &batch[i])));
        }
    }
    const double found = rd_strategy_ranked(&strategy, 0)->seconds;
    rd_strategy_free(&strategy);
    return found / l->best;
}

/* Registers, occupancy, reuse and bank conflicts, with 2% of roughness. */
static double tiled_product(const landscape *l, const rd_configuration *c) {
    const double across = c->values[0], down = c->values[1], rows = c->values[2], columns = c->values[3];
    const double depth = c->values[4], stages = c->values[5], width = c->values[6], padding = c->values[7];
    const double bandwidth = 20 << l->device % 3, shared_bytes = 49152 << l->device / 3 % 2;
    const double registers = rows * columns + 2 * (rows + columns) + 24, threads = across * down;
    const double bytes = 4 * stages * depth * (across * columns + down * rows + 2 * padding);
    const double groups = floor(fmin(65536 / (threads * registers), shared_bytes / bytes));
    if (groups < 1) return INFINITY;
    const double memory = bandwidth * (1 / (across * columns) + 1 / (down * rows));
    const double loads = (1 / rows + 1 / columns) * 3 / fmin(width, fmin(rows, columns)) * (padding > 0 ? 1 : 1.4);
    const double busy = fmax(1 + loads + 2 / depth, memory) + memory / (stages * stages);
    const double roughness = 0.02 * (double)(rd_hash(l->device, c->values, sizeof c->values) % 1024) / 1024;
    return busy * (1 + 96 / (groups * threads)) * (registers > 200 ? 2 : 1) * (1 + roughness);
}

static const rd_source product = {.name = "product",
                                  .text = "RD_TUNE(ACROSS, 16, 4, 8, 32)\nRD_TUNE(DOWN, 16, 4, 8, 32)\n"
                                          "RD_TUNE(ROWS, 4, 1, 2, 8, 16)\nRD_TUNE(COLUMNS, 4, 1, 2, 8, 16)\n"
                                          "RD_TUNE(DEPTH, 8, 4, 16, 32, 64)\nRD_TUNE(STAGES, 2, 1, 3, 4)\n"
                                          "RD_TUNE(WIDTH, 1, 2, 4)\nRD_TUNE(PADDING, 0, 1, 4)\n"
                                          "RD_REQUIRE(ROWS % WIDTH == 0 && ACROSS * DOWN >= 32)\n"};

TEST(guided_search_beats_chance_in_a_space_of_72000) {
    enum { DEVICES = 6, TRIES = 96 };
    landscape l = {.time_of = tiled_product};
    OK(rd_space_read(&product, true, &l.space));
    double guided = 0, by_chance = 0;
    for (l.device = 0; l.device < DEVICES; l.device++) {
        find_best(&l);
        guided += search(&l, TRIES, 16, l.device, true) / DEVICES;
        for (uint64_t seed = 0; seed < 8; seed++)
            by_chance += search(&l, TRIES, 16, 8 * l.device + seed, false) / DEVICES / 8;
    }
    printf("after %d tries: guided %.3f of the best time, random %.3f\n", TRIES, guided, by_chance);
    assert_true(guided < 1.08 && guided - 1 < (by_chance - 1) / 2);
}

static double recorded_time(const landscape *l, const rd_configuration *c) {
    const rd_sample *sample = rd_strategy_find(&l->recording, c);
    return sample ? sample->seconds : INFINITY;
}

static double number_after(const char *text, const char *key) { return strtod(strstr(text, key) + strlen(key), NULL); }

TEST(guided_search_beats_chance_on_a_recorded_run_of_clblasts) {
    enum { STARTS = 24, TRIES = 32 };
    static const rd_source ger = {.name = "ger",
                                  .text = "RD_TUNE(WGS1, 4, 8, 16, 32, 64, 128, 256, 512)\n"
                                          "RD_TUNE(WGS2, 1, 2, 4, 8, 16, 32, 64, 128, 256)\nRD_TUNE(WPT, 1, 2, 4)\n"
                                          "RD_REQUIRE(WGS1 * WGS2 <= 4096)"};
    rd_bytes json;
    if (rd_file_read(RECORDING, &json) != RADDLE_OK) skip();
    landscape l = {.time_of = recorded_time};
    OK(rd_space_read(&ger, true, &l.space));
    for (const char *at = strstr(json.data, "\"time\":"); at; at = strstr(at + 1, "\"time\":")) {
        const rd_configuration c = {.values = {(int32_t)number_after(at, "WGS1\":"),
                                               (int32_t)number_after(at, "WGS2\":"),
                                               (int32_t)number_after(at, "WPT\":")}};
        OK(rd_strategy_record(&l.recording, &c, number_after(at, ":")));
    }
    find_best(&l);
    assert_true(l.recording.count == 171 && l.best == 0.041);
    double guided = 0, by_chance = 0;
    for (uint64_t seed = 0; seed < STARTS; seed++) {
        guided += search(&l, TRIES, 4, seed, true) / STARTS;
        by_chance += search(&l, TRIES, 4, seed, false) / STARTS;
    }
    printf("after %d tries: guided %.3f of the best time, random %.3f\n", TRIES, guided, by_chance);
    assert_true(guided < by_chance);
    rd_strategy_free(&l.recording);
    rd_bytes_release(&json);
}

TEST(a_small_space_is_tried_whole) {
    static const rd_source small = {
        .name = "small",
        .text = "RD_TUNE(A, 1, 2, 3, 4)\nRD_TUNE(B, 1, 2, 3, 4)\nRD_SETTING(C, 1, 2, 3)\nRD_REQUIRE(A != B)"};
    for (int compiles = 0; compiles < 2; compiles++) {
        rd_space space;
        OK(rd_space_read(&small, compiles, &space));
        space.requirements.count *= compiles; /* the defaults break it, and only settings would vary */
        rd_strategy strategy = {.space = &space};
        rd_configuration batch[5];
        for (int count = 1; count;) {
            assert_false(rd_strategy_has_stalled(&strategy, 1));
            OK(rd_strategy_propose(&strategy, RD_COUNT(batch), batch, &count));
            for (int i = 0; i < count; i++) OK(rd_strategy_record(&strategy, &batch[i], 1));
        }
        assert_int_equal(strategy.count, compiles ? 36 : 3);
        rd_strategy_free(&strategy);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(guided_search_beats_chance_in_a_space_of_72000),
                                       cmocka_unit_test(guided_search_beats_chance_on_a_recorded_run_of_clblasts),
                                       cmocka_unit_test(a_small_space_is_tried_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
