/* The filter may drop no true neighbour, whatever the data, and must drop most other rows on ordinary data.
 * RADDLE_TEST_SEEDS sets how many cases of each kind are made. */
#include <stdlib.h>

#include "base/sizes.h"
#include "support/attacks.h"
#include "support/harness.h"
#include "support/oracle.h"
#include "support/random.h"

static uint64_t seeds_asked(void) {
    const char *asked = getenv("RADDLE_TEST_SEEDS");
    return asked ? strtoull(asked, NULL, 10) : 4;
}

TEST(every_variant_withstands_every_attack) {
    const char *variant;
    const uint64_t seeds = seeds_asked();
    FOR_VARIANTS(variant)
    for (int attack = 0; attack_name(attack); attack++)
        for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_COSINE; metric++)
            for (uint64_t seed = 0; seed < seeds; seed++)
                assert_true(withstands_attack(device, variant, attack, metric, seed));
}

static void expect_tight_ranges(const char *variant, const collection *base, const float *query) {
    raddle_index *index = index_of(device, variant, base);
    assert_true(each_pair_is_found_at_its_distance(index, base, query));
    raddle_index_free(index);
}

/* Each of these loses a match if one small term is taken out of the margin. */
TEST(the_small_terms_are_needed) {
    float cancelling[] = {-0x1.bbe454p52F, 0x1.bbe45cp52F,  -0x1.bbe45cp52F,
                          0x1.bbe45cp52F,  -0x1.bbe44ep52F, 0x1.bbe46ap52F};
    float nearly_parallel[] = {0x1p30F,  -0x1p30F, 0x1.fcp29F,     0x1.8cp29F,
                               0x1p-39F, 0x1p-39F, 0x1.03b4d2p30F, 0x1.cbf0e6p29F};
    float overflowing[] = {0, 0, 0, 0, 0, 0, 0x1p64F, -0x1p63F};
    enum { DIM = RADDLE_MAX_DIM };
    static float underflowing[4][DIM];
    for (int j = 0; j < DIM; j++) underflowing[2][j] = 0x1p-71F + 0x1p-76F, underflowing[3][j] = 0x1p-71F - 0x1p-76F;
    const char *variant;
    FOR_VARIANTS(variant) {
        expect_tight_ranges(variant, &(collection){RADDLE_INNER_PRODUCT, 2, 3, cancelling, NULL},
                            (float[]){0x1.8ebacp31F, 0x1.8ebacp31F});
        expect_tight_ranges(variant, &(collection){RADDLE_COSINE, 2, 4, nearly_parallel, NULL},
                            (float[]){0x1.fep30F, 0x1.c6p30F});
        expect_tight_ranges(variant, &(collection){RADDLE_INNER_PRODUCT, 2, 4, overflowing, NULL},
                            (float[]){0x1p64F, 0x1p64F});
        expect_tight_ranges(variant, &(collection){RADDLE_L2, DIM, 3, (float *)underflowing, NULL}, underflowing[3]);
    }
}

TEST(tiny_indexes_of_extreme_values_lose_nothing) {
    const uint64_t cases = seeds_asked() * (strcmp(raddle_device_describe(device)->name, "cpu") == 0 ? 2000 : 100);
    for (uint64_t seed = 0; seed < cases; seed++) assert_true(withstands_extremes(device, seed));
}

static int64_t distances_needed(const char *variant, const collection *base, const float *queries, int64_t count) {
    int64_t computed = -1;
    const raddle_search_options options = {.size = sizeof options, .distances_computed = &computed};
    const raddle_array asked = raddle_host_array(queries, RADDLE_F32, count, base->dim);
    raddle_index *index = index_of(device, variant, base);
    OK(raddle_index_search(index, &asked, 10, NULL, NULL, &options));
    assert_true(nearest_agree(index, base, queries, rd_min(count, 2), 10, NULL));
    raddle_index_free(index);
    return computed;
}

/* Offsets, odd scales, outliers and sorted rows are all ordinary. Sorted rows survive a tile at a time. */
TEST(ordinary_data_is_mostly_dropped) {
    enum { ROWS = 20000, DIM = 48, QUERIES = 8 };
    static const struct {
        float scale, offset, drift, outlier;
    } kinds[] = {{1, 0, 0, 1}, {1e-9F, 0, 0, 1}, {1e12F, 0, 0, 1}, {1, 20, 0, 1}, {1, 0, 10, 1}, {1, 0, 0, 1e30F}};
    float *vectors = zeroed((int64_t)(ROWS + QUERIES) * DIM, sizeof *vectors);
    for (int kind = 0; kind < RD_COUNT(kinds); kind++) {
        uint64_t seed = 1;
        for (int64_t i = 0; i < (int64_t)(ROWS + QUERIES) * DIM; i++)
            vectors[i] = (random_normal(&seed) * kinds[kind].scale + kinds[kind].offset +
                          kinds[kind].drift * (float)i / ROWS / DIM) *
                         (i % 9973 == 0 && i < (int64_t)ROWS * DIM ? kinds[kind].outlier : 1);
        for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_COSINE; metric++) {
            const collection base = {metric, DIM, ROWS, vectors, NULL};
            assert_in_range(distances_needed(NULL, &base, vectors + (int64_t)ROWS * DIM, QUERIES), 10 * QUERIES,
                            QUERIES * ROWS / (kinds[kind].drift > 0 ? 3 : 10));
        }
    }
    free(vectors);
}

/* Programs pad their batches with such rows. */
TEST(zero_and_nan_queries_measure_little) {
    enum { ROWS = 20000, DIM = 8 };
    static float vectors[ROWS * DIM];
    const float queries[2][DIM] = {{0, -0.0F}, {1, NAN}};
    uint64_t seed = 1;
    fill_normal(&seed, vectors, RD_COUNT(vectors));
    vectors[DIM] = INFINITY;
    for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_COSINE; metric++)
        assert_in_range(
            distances_needed(NULL, &(collection){metric, DIM, ROWS, vectors, NULL}, (const float *)queries, 2), 10,
            ROWS / 10);
}

/* Integer products are exact, so filters with the same codes keep exactly the same rows. Shapes cross every boundary
 * of a panel, a block and a stage. */
TEST(variants_keep_the_same_rows_as_the_portable_one) {
    static const int shapes[][2] = {{5, 1},     {32, 2},    {64, 7},    {96, 17},  {128, 65},
                                    {160, 193}, {416, 130}, {784, 400}, {1600, 70}};
    enum { ROWS = 2900 };
    for (int shape = 0; shape < RD_COUNT(shapes); shape++) {
        const int64_t dim = shapes[shape][0], count = shapes[shape][1];
        uint64_t seed = (uint64_t)shape;
        float *vectors = fill_normal(&seed, zeroed((ROWS + count) * dim, sizeof *vectors), (ROWS + count) * dim);
        const collection base = {(raddle_metric)(shape % 3), (int)dim, ROWS, vectors, NULL};
        const int64_t portable = distances_needed("portable", &base, vectors + ROWS * dim, count);
        const char *variant;
        FOR_VARIANTS(variant) {
            if (!strcmp(variant, "portable")) continue;
            const int64_t needed = distances_needed(variant, &base, vectors + ROWS * dim, count);
            if (!strcmp(variant, "plain")) assert_int_equal(needed, ROWS * count);
            else if (!strcmp(variant, "avx2")) assert_in_range(needed, portable, 6 * portable); /* 7-bit codes */
            else assert_int_equal(needed, portable);
        }
        free(vectors);
    }
}

/* Every code is at its extreme, at the greatest dimension. */
TEST(integer_sums_do_not_saturate) {
    enum { ROWS = 70, DIM = RADDLE_MAX_DIM };
    float *vectors = zeroed((int64_t)ROWS * DIM, sizeof *vectors);
    for (int64_t i = 0; i < (int64_t)ROWS * DIM; i++) {
        const int64_t row = i / DIM;
        vectors[i] = (float)(row % 3 - 1) * (1 + (float)row / 64);
    }
    const char *variant;
    FOR_VARIANTS(variant)
    for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_INNER_PRODUCT; metric++) {
        const collection base = {metric, DIM, ROWS, vectors, NULL};
        raddle_index *index = index_of(device, variant, &base);
        assert_true(nearest_agree(index, &base, vectors + (int64_t)(ROWS - 3) * DIM, 3, 2, NULL));
        raddle_index_free(index);
    }
    free(vectors);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_variant_withstands_every_attack),
                                       cmocka_unit_test(the_small_terms_are_needed),
                                       cmocka_unit_test(tiny_indexes_of_extreme_values_lose_nothing),
                                       cmocka_unit_test(zero_and_nan_queries_measure_little),
                                       cmocka_unit_test(ordinary_data_is_mostly_dropped),
                                       cmocka_unit_test(variants_keep_the_same_rows_as_the_portable_one),
                                       cmocka_unit_test(integer_sums_do_not_saturate)};
    RUN_ON_DEVICE(tests);
}
