/* Inputs that have tripped users of other libraries, with their right answers. */
#include <fenv.h>
#include <stdlib.h>
#if defined(__x86_64__)
#include <pmmintrin.h>
#endif

#include "base/sizes.h"
#include "support/harness.h"
#include "support/oracle.h"
#include "support/random.h"

static const int64_t batch_sizes[] = {1, 19, 20, 3000};

static void search(const raddle_index *index, const float *queries, int64_t count, int dim, int64_t k, int64_t *ids,
                   float *distances) {
    const raddle_array asked = raddle_host_array(queries, RADDLE_F32, count, dim);
    const raddle_array id_array = raddle_host_array(ids, RADDLE_I64, count, k);
    const raddle_array distance_array = raddle_host_array(distances, RADDLE_F32, count, k);
    OK(raddle_index_search(index, &asked, k, &id_array, &distance_array, NULL));
}

/* Asks a two-dimensional query in batches of every size, of every variant. */
static void expect(raddle_metric metric, const float *vectors, int64_t rows, const float query[2], int64_t k,
                   const neighbour *answer) {
    enum { MOST = 3000, MOST_K = 4 };
    static float queries[MOST][2], distances[MOST * MOST_K];
    static int64_t ids[MOST * MOST_K];
    for (int i = 0; i < MOST; i++) memcpy(queries[i], query, sizeof queries[i]);
    const collection base = {metric, 2, rows, (float *)vectors, NULL};
    const char *variant;
    FOR_VARIANTS(variant) {
        raddle_index *index = index_of(device, variant, &base);
        for (int size = 0; size < RD_COUNT(batch_sizes); size++) {
            memset(ids, 0x5a, sizeof ids);
            memset(distances, 0x5a, sizeof distances);
            search(index, queries[0], batch_sizes[size], 2, k, ids, distances);
            for (int64_t i = 0; i < batch_sizes[size] * k; i++) {
                assert_int_equal(ids[i], answer[i % k].id);
                assert_memory_equal(&distances[i], &answer[i % k].distance, sizeof(float));
            }
        }
        assert_true(each_pair_is_found_at_its_distance(index, &base, query)); /* so few rows meet a filter only here */
        raddle_index_free(index);
    }
}

TEST(a_large_common_offset) {
    expect(RADDLE_L2, (float[]){1000090, 1000120, 1000006, 1000008, 1000000, 1000000}, 3, (float[]){1000000, 1000000},
           3, (neighbour[]){{2, 0}, {1, 100}, {0, 22500}});
}

TEST(an_empty_index_gives_padding) {
    expect(RADDLE_L2, NULL, 0, (float[]){1, 2}, 1, (neighbour[]){{-1, INFINITY}});
    expect(RADDLE_COSINE, NULL, 0, (float[]){1, 2}, 2, (neighbour[]){{-1, -INFINITY}, {-1, -INFINITY}});
}

TEST(negative_products_come_before_padding) {
    expect(RADDLE_INNER_PRODUCT, (float[]){-1, 0, -2, 0}, 2, (float[]){1, 0}, 3,
           (neighbour[]){{0, -1}, {1, -2}, {-1, -INFINITY}});
}

TEST(nan_is_never_returned) {
    expect(RADDLE_L2, (float[]){NAN, 0, 3, 0}, 2, (float[]){1, 0}, 2, (neighbour[]){{1, 4}, {-1, INFINITY}});
    expect(RADDLE_COSINE, (float[]){1, 0, 3, 0}, 2, (float[]){1, NAN}, 2,
           (neighbour[]){{-1, -INFINITY}, {-1, -INFINITY}});
}

TEST(overflow_ranks_before_padding) {
    expect(RADDLE_L2, (float[]){3e19F, 0, 1, 0}, 2, (float[]){3e19F, 0}, 3,
           (neighbour[]){{0, 0}, {1, INFINITY}, {-1, INFINITY}});
    expect(RADDLE_INNER_PRODUCT, (float[]){-3e19F, 0, 3e19F, 0}, 2, (float[]){3e19F, 0}, 3,
           (neighbour[]){{1, INFINITY}, {0, -INFINITY}, {-1, -INFINITY}});
}

TEST(a_zero_vector_has_cosine_zero) {
    expect(RADDLE_COSINE, (float[]){0, 0, 0, -7}, 2, (float[]){-5, 0}, 2, (neighbour[]){{0, 0}, {1, 0}});
    expect(RADDLE_COSINE, (float[]){4, 1, 0, 0}, 2, (float[]){0, 0}, 2, (neighbour[]){{0, 0}, {1, 0}});
}

/* Against double precision, since the oracle shares the library's definition. */
TEST(cosines_are_accurate_at_any_scale) {
    enum { DIM = 40, ROWS = 5 };
    static const float scales[ROWS] = {1e-41F, 1e-25F, 1, 1e25F, 5e37F};
    float vectors[ROWS][DIM], distances[ROWS][ROWS];
    int64_t ids[ROWS][ROWS];
    uint64_t seed = 1;
    for (int row = 0; row < ROWS; row++)
        for (int j = 0; j < DIM; j++) vectors[row][j] = random_normal(&seed) * scales[row];
    raddle_index *index = index_of(device, NULL, &(collection){RADDLE_COSINE, DIM, ROWS, vectors[0], NULL});
    search(index, vectors[0], ROWS, DIM, ROWS, ids[0], distances[0]);
    for (int i = 0; i < ROWS * ROWS; i++) {
        const float *q = vectors[i / ROWS], *x = vectors[ids[i / ROWS][i % ROWS]],
                    cosine = distances[i / ROWS][i % ROWS];
        double qx = 0, qq = 0, xx = 0;
        for (int j = 0; j < DIM; j++) qx += (double)q[j] * x[j], qq += (double)q[j] * q[j], xx += (double)x[j] * x[j];
        assert_true(fabs(cosine - qx / sqrt(qq * xx)) < 4e-7 && fabsf(cosine) <= 1);
    }
    raddle_index_free(index);
}

/* Also: a query's results do not depend on its batch, nor on a NaN query beside it. */
TEST(every_vector_finds_itself_despite_loud_dimensions) {
    enum { ROWS = 6000, DIM = 24, K = 3 };
    static float vectors[ROWS][DIM], distances[ROWS][K], batch_distances[ROWS][K];
    static int64_t ids[ROWS][K], batch_ids[ROWS][K];
    uint64_t seed = 2;
    for (int i = 0; i < ROWS * DIM; i++) vectors[i / DIM][i % DIM] = random_normal(&seed) * (i % DIM < 3 ? 1e5F : 1);
    raddle_index *index = index_of(device, NULL, &(collection){RADDLE_L2, DIM, ROWS, vectors[0], NULL});
    vectors[7][5] = NAN;
    search(index, vectors[0], ROWS, DIM, K, ids[0], distances[0]);
    for (int row = 0; row < ROWS; row++) {
        assert_int_equal(ids[row][0], row == 7 ? -1 : row);
        assert_true(row == 7 || (distances[row][0] == 0 && distances[row][1] > 0));
    }
    for (int size = 0; size < RD_COUNT(batch_sizes); size++) {
        search(index, vectors[0], batch_sizes[size], DIM, K, batch_ids[0], batch_distances[0]);
        assert_memory_equal(batch_ids, ids, (size_t)batch_sizes[size] * sizeof ids[0]);
        assert_memory_equal(batch_distances, distances, (size_t)batch_sizes[size] * sizeof distances[0]);
    }
    raddle_index_free(index);
}

TEST(k_has_no_limit) {
    enum { ROWS = 120000, DIM = 6 };
    static const int64_t cases[][2] = {{2049, 20}, {2049, 19},  {2049, 1},    {10000, 3},
                                       {40000, 1}, {100000, 2}, {ROWS + 5, 1}};
    uint64_t seed = 3;
    const collection base = {RADDLE_L2, DIM, ROWS,
                             fill_normal(&seed, zeroed((int64_t)ROWS * DIM, sizeof(float)), (int64_t)ROWS * DIM), NULL};
    raddle_index *index = index_of(device, NULL, &base);
    for (int i = 0; i < RD_COUNT(cases); i++)
        assert_true(nearest_agree(index, &base, base.vectors, cases[i][1], cases[i][0], NULL));
    raddle_index_free(index);
    free(base.vectors);
}

/* A long list takes in new entries by moving its old ones in blocks, which must not part equal distances. */
TEST(a_long_list_keeps_its_ties_in_order) {
    enum { ROWS = 60000, DIM = 3, K = 15000 };
    static float vectors[ROWS][DIM];
    uint64_t seed = 5;
    for (int i = 0; i < ROWS * DIM; i++) vectors[i / DIM][i % DIM] = (float)random_below(&seed, 60);
    const collection base = {RADDLE_L2, DIM, ROWS, vectors[0], NULL};
    raddle_index *index = index_of(device, NULL, &base);
    assert_true(nearest_agree(index, &base, base.vectors, 3, K, NULL));
    raddle_index_free(index);
}

/* Large results cross in pieces, from several batches. */
TEST(long_lists_for_thousands_of_queries) {
    enum { ROWS = 2200, DIM = 4, QUERIES = 3000, K = 2049 };
    static float vectors[QUERIES][DIM];
    uint64_t seed = 4;
    const collection base = {RADDLE_INNER_PRODUCT, DIM, ROWS,
                             fill_normal(&seed, (float *)vectors, (int64_t)QUERIES * DIM), NULL};
    raddle_index *index = index_of(device, NULL, &base);
    assert_true(nearest_agree(index, &base, base.vectors, QUERIES, K, NULL));
    assert_true(range_agrees(index, &base, base.vectors, QUERIES, 0, NULL)); /* overflows the pool */
    raddle_index_free(index);
}

TEST(thousands_of_copies_go_to_the_lowest_ids) {
    enum { ROWS = 9000, DIM = 20 };
    static float vectors[ROWS][DIM];
    static int64_t ids[ROWS];
    uint64_t seed = 5;
    fill_normal(&seed, (float *)vectors, (int64_t)ROWS * DIM);
    for (int row = 0; row < ROWS; row++) {
        if (row % 3 && row > 0) memcpy(vectors[row], vectors[0], sizeof vectors[0]);
        ids[row] = (INT64_C(1) << 40) - 7 * (int64_t)row;
    }
    const char *variant;
    FOR_VARIANTS(variant)
    for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_COSINE; metric++) {
        const collection base = {metric, DIM, ROWS, (float *)vectors, ids};
        raddle_index *index = index_of(device, variant, &base);
        for (int size = 0; size < 3; size++)
            assert_true(nearest_agree(index, &base, base.vectors, batch_sizes[size], 700, NULL));
        if (metric == RADDLE_L2 && variant_number == 0)
            assert_true(nearest_agree(index, &base, base.vectors, batch_sizes[3], 10, NULL));
        raddle_index_free(index);
    }
}

/* A library built with -ffast-math sets such a mode for the whole process when it is loaded. */
TEST(the_callers_floating_point_mode_is_ignored_and_kept) {
    enum { ROWS = 500, DIM = 9, K = 5 };
    static float vectors[ROWS][DIM], distances[2][ROWS][K];
    static int64_t ids[2][ROWS][K];
    uint64_t seed = 6;
    for (int i = 0; i < ROWS * DIM; i++) vectors[i / DIM][i % DIM] = random_normal(&seed) * (i / DIM % 2 ? 1 : 1e-21F);
    fenv_t standard;
    assert_int_equal(fegetenv(&standard), 0);
    for (int changed = 0; changed < 2; changed++) {
        if (changed) assert_int_equal(fesetround(FE_UPWARD), 0);
#if defined(__x86_64__)
        if (changed) _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
        const unsigned mode = _mm_getcsr() & ~_MM_EXCEPT_MASK;
#endif
        raddle_index *index = index_of(device, NULL, &(collection){RADDLE_L2, DIM, ROWS, (float *)vectors, NULL});
        search(index, (float *)vectors, ROWS, DIM, K, ids[changed][0], distances[changed][0]);
        raddle_index_free(index);
#if defined(__x86_64__)
        assert_int_equal(_mm_getcsr() & ~_MM_EXCEPT_MASK, mode);
#endif
    }
    assert_int_equal(fesetenv(&standard), 0);
    assert_true(distances[0][0][1] > 0 && !isnormal(distances[0][0][1]));
    assert_memory_equal(ids[0], ids[1], sizeof ids[0]);
    assert_memory_equal(distances[0], distances[1], sizeof distances[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_large_common_offset),
                                       cmocka_unit_test(an_empty_index_gives_padding),
                                       cmocka_unit_test(negative_products_come_before_padding),
                                       cmocka_unit_test(nan_is_never_returned),
                                       cmocka_unit_test(overflow_ranks_before_padding),
                                       cmocka_unit_test(a_zero_vector_has_cosine_zero),
                                       cmocka_unit_test(cosines_are_accurate_at_any_scale),
                                       cmocka_unit_test(every_vector_finds_itself_despite_loud_dimensions),
                                       cmocka_unit_test(k_has_no_limit),
                                       cmocka_unit_test(a_long_list_keeps_its_ties_in_order),
                                       cmocka_unit_test(long_lists_for_thousands_of_queries),
                                       cmocka_unit_test(thousands_of_copies_go_to_the_lowest_ids),
                                       cmocka_unit_test(the_callers_floating_point_mode_is_ignored_and_kept)};
    RUN_ON_DEVICE(tests);
}
