/* raddle_index_build. Recall is judged on queries that the build never saw, against an exact index. */
#include <stdlib.h>

#include "support/harness.h"
#include "support/random.h"

enum { ROWS = 6000, QUERIES = 400, DIM = 32, LATENT = 8, K = 10 };

#define SAMPLING_ERROR 0.015 /* of a recall near 0.9 on so many queries: about two standard errors */

static float base_values[ROWS][DIM], query_values[2 * QUERIES][DIM];
static raddle_array base, fresh, samples;

/* Points near a subspace, so that lists and codes have something to learn. */
static void fill(uint64_t seed, float (*rows)[DIM], int count) {
    float directions[LATENT][DIM], place[LATENT];
    uint64_t shared_seed = 1;
    fill_normal(&shared_seed, directions[0], (int64_t)LATENT * DIM);
    for (int i = 0; i < count; i++) {
        fill_normal(&seed, place, LATENT);
        for (int j = 0; j < DIM; j++) {
            rows[i][j] = 0.3F * random_normal(&seed);
            for (int axis = 0; axis < LATENT; axis++) rows[i][j] += place[axis] * directions[axis][j];
        }
    }
}

static raddle_index_options kind_of(const char *factory, raddle_metric metric) {
    return (raddle_index_options){
        .size = sizeof(raddle_index_options), .dim = DIM, .metric = metric, .factory = factory};
}

static raddle_status try_build(raddle_index_options kind, const raddle_array *vectors, raddle_build_options aims,
                               raddle_index **out) {
    aims.size = sizeof aims;
    return raddle_index_build(device, &kind, vectors, NULL, &aims, out);
}

static raddle_index_info describe(const raddle_index *index) {
    raddle_index_info info = {.size = sizeof info};
    OK(raddle_index_describe(index, &info));
    return info;
}

static void find(const raddle_index *index, const raddle_array *queries, int64_t *ids, float *distances) {
    const raddle_array id_array = raddle_host_array(ids, RADDLE_I64, queries->rows, K);
    const raddle_array distance_array = raddle_host_array(distances, RADDLE_F32, queries->rows, K);
    OK(raddle_index_search(index, queries, K, &id_array, &distance_array, NULL));
}

/* Binary vectors have so many ties that distances must count, not ids. */
static double recall_of(const raddle_index *index, const raddle_array *vectors, const raddle_array *queries) {
    static int64_t right[QUERIES][K], found[QUERIES][K];
    static float right_distances[QUERIES][K], found_distances[QUERIES][K];
    const raddle_metric metric = describe(index).metric;
    raddle_index *exact;
    OK(try_build(kind_of("Flat", metric), vectors, (raddle_build_options){0}, &exact));
    find(exact, queries, right[0], right_distances[0]);
    raddle_index_free(exact);
    find(index, queries, found[0], found_distances[0]);
    int hits = 0;
    for (int q = 0; q < QUERIES; q++)
        for (int i = 0; i < K; i++) {
            int matches = metric == RADDLE_HAMMING && found_distances[q][i] <= right_distances[q][K - 1];
            for (int j = 0; j < K; j++) matches |= found[q][i] == right[q][j];
            hits += matches;
        }
    return hits / (double)(QUERIES * K);
}

#define ASSERT_BETWEEN(value, least, most)                                                                             \
    do {                                                                                                               \
        const double value_ = (value);                                                                                 \
        if (!(value_ >= (least) && value_ <= (most))) fail_msg("%s is %g", #value, value_);                            \
    } while (0)

TEST(a_named_kind_reaches_the_recall_and_little_more) {
    const struct {
        const char *factory;
        raddle_metric metric;
    } cases[] = {{"IVF128,Flat", RADDLE_L2},
                 {"IVF128,SQ8", RADDLE_COSINE},
                 {"IVF128,Flat", RADDLE_INNER_PRODUCT},
                 {"IVF128,PQ8x4fs,RFlat", RADDLE_L2},
                 {"PQ8x4fs,RFlat", RADDLE_L2},
                 {"IVF128_HNSW8,Flat", RADDLE_L2},
                 {"HNSW3", RADDLE_L2}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        raddle_build_report report = {.size = sizeof report};
        raddle_index *index;
        print_message("%s\n", cases[i].factory);
        OK(try_build(kind_of(cases[i].factory, cases[i].metric), &base,
                     (raddle_build_options){.recall = 0.9, .report = &report}, &index));
        assert_string_equal(describe(index).factory, cases[i].factory);
        assert_int_equal(describe(index).count, ROWS);
        assert_int_equal(report.queries, ROWS / 10);
        ASSERT_BETWEEN(report.recall, 0.9, 0.96);
        ASSERT_BETWEEN(recall_of(index, &base, &fresh), 0.9 - SAMPLING_ERROR, 0.96);
        raddle_index_free(index);
    }
}

/* Queries from far outside the data need more probes than its own vectors do. */
TEST(the_callers_queries_decide_the_settings) {
    static float values[2 * QUERIES][DIM];
    uint64_t seed = 5;
    fill_normal(&seed, values[0], (int64_t)2 * QUERIES * DIM);
    for (int i = 0; i < 2 * QUERIES; i++)
        for (int j = 0; j < DIM; j++) values[i][j] *= 30;
    const raddle_array strange = raddle_host_array(values, RADDLE_F32, QUERIES, DIM);
    const raddle_array more = raddle_host_array(values[QUERIES], RADDLE_F32, QUERIES, DIM);
    raddle_build_report report = {.size = sizeof report};
    raddle_index *index;
    OK(try_build(kind_of("IVF128,Flat", RADDLE_L2), &base,
                 (raddle_build_options){.recall = 0.9, .queries = &strange, .report = &report}, &index));
    assert_int_equal(report.queries, QUERIES);
    assert_float_equal(report.recall, recall_of(index, &base, &strange), 1e-6);
    ASSERT_BETWEEN(recall_of(index, &base, &more), 0.9 - SAMPLING_ERROR, 0.96);
    raddle_index_free(index);
}

TEST(every_vector_keeps_its_id_though_some_were_held_out) {
    static int64_t own[ROWS], found[ROWS][K];
    static float distances[ROWS][K];
    for (int64_t row = 0; row < ROWS; row++) own[row] = (INT64_C(1) << 40) - 3 * row;
    const raddle_array ids = raddle_host_array(own, RADDLE_I64, ROWS, 1);
    const raddle_index_options kind = kind_of("IVF32,Flat", RADDLE_L2);
    const raddle_build_options aims = {.size = sizeof aims, .recall = 0.8};
    for (int with_ids = 0; with_ids < 2; with_ids++) {
        raddle_index *index;
        OK(raddle_index_build(device, &kind, &base, with_ids ? &ids : NULL, &aims, &index));
        find(index, &base, found[0], distances[0]);
        for (int64_t row = 0; row < ROWS; row++) assert_int_equal(found[row][0], with_ids ? own[row] : row);
        OK(raddle_index_add(index, &fresh, NULL, NULL));
        find(index, &fresh, found[0], distances[0]);
        assert_int_equal(found[0][0], ROWS);
        raddle_index_free(index);
    }
}

TEST(auto_reaches_the_default_recall) {
    raddle_index *index;
    OK(try_build(kind_of(" auto", RADDLE_COSINE), &base, (raddle_build_options){0}, &index));
    assert_int_equal(describe(index).count, ROWS);
    ASSERT_BETWEEN(recall_of(index, &base, &fresh), 0.95 - SAMPLING_ERROR, 1);
    raddle_index_free(index);
}

TEST(auto_compresses_to_fit_the_memory) {
    const struct {
        int64_t bytes_a_row;
        double recall;
    } cases[] = {{100, 0.95}, {50, 0.8}, {43, 0.3}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const raddle_build_options aims = {
            .recall = cases[i].recall, .memory_bytes = ROWS * cases[i].bytes_a_row, .queries = &samples};
        raddle_index *index;
        OK(try_build(kind_of("Auto", RADDLE_L2), &base, aims, &index));
        print_message("%s\n", describe(index).factory);
        assert_in_range(describe(index).memory_bytes, 1, aims.memory_bytes);
        assert_int_equal(describe(index).count, ROWS);
        ASSERT_BETWEEN(recall_of(index, &base, &fresh), aims.recall - SAMPLING_ERROR, 1);
        raddle_index_free(index);
    }
}

TEST(auto_can_keep_to_what_faiss_reads) {
    const raddle_build_options aims = {
        .format = RADDLE_FAISS_FORMAT, .recall = 0.6, .memory_bytes = INT64_C(50) * ROWS};
    raddle_index *index;
    OK(try_build(kind_of("Auto", RADDLE_L2), &base, aims, &index));
    assert_non_null(strstr(describe(index).factory, ",SQ4"));
    raddle_index_free(index);
}

TEST(auto_turns_to_product_codes_when_nothing_else_fits) {
    enum { MANY = 24000 };
    static float values[MANY][DIM];
    fill(4, values, MANY);
    const raddle_array vectors = raddle_host_array(values, RADDLE_F32, MANY, DIM);
    const raddle_build_options aims = {.recall = 0.5, .memory_bytes = INT64_C(35) * MANY};
    raddle_index *index;
    OK(try_build(kind_of("Auto", RADDLE_L2), &vectors, aims, &index));
    assert_non_null(strstr(describe(index).factory, ",PQ"));
    assert_in_range(describe(index).memory_bytes, 1, aims.memory_bytes);
    ASSERT_BETWEEN(recall_of(index, &vectors, &fresh), aims.recall - SAMPLING_ERROR, 1);
    raddle_index_free(index);
}

TEST(few_vectors_and_full_recall_get_an_exact_index) {
    const int64_t counts[] = {0, 1, 500, ROWS};
    for (int i = 0; i < 4; i++) {
        const raddle_array some = raddle_host_array(base_values, RADDLE_F32, counts[i], DIM);
        raddle_build_report report = {.size = sizeof report};
        raddle_index *index;
        OK(try_build(kind_of("Auto", RADDLE_L2), &some,
                     (raddle_build_options){.recall = counts[i] == ROWS ? 1 : 0.9, .report = &report}, &index));
        assert_string_equal(describe(index).factory, "Flat");
        assert_int_equal(describe(index).count, counts[i]);
        assert_true(report.recall == 1 && report.queries == 0);
        raddle_index_free(index);
    }
}

static void keep_signs(const float *values, uint8_t *bits, int rows) {
    for (int at = 0; at < rows * DIM; at++) bits[at / 8] |= (values[at] > 0) << at % 8;
}

TEST(binary_vectors_are_tuned_despite_their_ties) {
    static uint8_t base_bits[ROWS][DIM / 8], query_bits[QUERIES][DIM / 8];
    keep_signs((const float *)base_values, (uint8_t *)base_bits, ROWS);
    keep_signs((const float *)query_values, (uint8_t *)query_bits, QUERIES);
    const raddle_array vectors = raddle_host_array(base_bits, RADDLE_U8, ROWS, DIM / 8);
    const raddle_array queries = raddle_host_array(query_bits, RADDLE_U8, QUERIES, DIM / 8);
    for (int is_auto = 0; is_auto < 2; is_auto++) {
        raddle_index *index;
        OK(try_build(kind_of(is_auto ? "Auto" : "BIVF128", RADDLE_HAMMING), &vectors,
                     (raddle_build_options){.recall = 0.9}, &index));
        ASSERT_BETWEEN(recall_of(index, &vectors, &queries), 0.9 - SAMPLING_ERROR, is_auto ? 1 : 0.98);
        raddle_index_free(index);
    }
}

/* Any copy is as good a neighbour as any other, so the least effort will do. */
TEST(copies_of_a_vector_are_no_misses) {
    static float copies[ROWS][DIM];
    for (int row = 0; row < ROWS; row++) memcpy(copies[row], base_values[row % 40], sizeof copies[row]);
    const raddle_array vectors = raddle_host_array(copies, RADDLE_F32, ROWS, DIM);
    raddle_index *index;
    OK(try_build(kind_of("IVF16,Flat", RADDLE_L2), &vectors, (raddle_build_options){.recall = 0.95}, &index));
    assert_int_equal(describe(index).probes, 1);
    raddle_index_free(index);
}

/* The true neighbours of so many values are found in two pieces. Half floats hold bytes exactly, so none is missed. */
TEST(true_neighbours_are_merged_across_pieces) {
    enum { LONG_ROWS = 1100 };
    uint8_t(*values)[RADDLE_MAX_DIM] = calloc(LONG_ROWS, sizeof *values);
    assert_non_null(values);
    uint64_t seed = 6;
    for (int row = 0; row < LONG_ROWS; row++)
        for (int j = 0; j < 4; j++) values[row][j] = (uint8_t)random_bits(&seed);
    const raddle_array vectors = raddle_host_array(values, RADDLE_U8, LONG_ROWS, RADDLE_MAX_DIM);
    raddle_index_options kind = kind_of("SQfp16", RADDLE_L2);
    kind.dim = RADDLE_MAX_DIM;
    kind.storage = RADDLE_U8;
    raddle_build_report report = {.size = sizeof report};
    raddle_index *index;
    OK(try_build(kind, &vectors, (raddle_build_options){.recall = 0.5, .k = 3, .report = &report}, &index));
    assert_true(report.recall == 1 && report.queries == LONG_ROWS / 10);
    raddle_index_free(index);
    free(values);
}

TEST(training_vectors_are_used) {
    const raddle_array few = raddle_host_array(base_values, RADDLE_F32, 20, DIM);
    raddle_index *index;
    assert_int_equal(try_build(kind_of("IVF64,Flat", RADDLE_L2), &few, (raddle_build_options){0}, &index),
                     RADDLE_INVALID);
    assert_int_equal(try_build(kind_of("IVF64,Flat", RADDLE_L2), &base,
                               (raddle_build_options){.recall = 0.9, .training = &few}, &index),
                     RADDLE_INVALID);
    OK(try_build(kind_of("IVF64,Flat", RADDLE_L2), &few, (raddle_build_options){.recall = 0.9, .training = &base},
                 &index));
    assert_int_equal(describe(index).count, 20);
    raddle_index_free(index);
}

TEST(aims_that_cannot_be_met_say_what_can) {
    raddle_index *index;
    const raddle_index_options automatic = kind_of("Auto", RADDLE_L2), coarse = kind_of("IVF16,PQ4x4", RADDLE_L2);
    FAILS(try_build(coarse, &base, (raddle_build_options){.recall = 0.9}, &index), RADDLE_UNAVAILABLE,
          "cannot reach recall 0.9");
    assert_null(index);
    const double best = strtod(strstr(raddle_last_error(), "vectors: ") + strlen("vectors: "), NULL);
    ASSERT_BETWEEN(best, 0.05, 0.8);
    OK(try_build(coarse, &base, (raddle_build_options){.recall = best}, &index));
    raddle_index_free(index);

    FAILS(try_build(automatic, &base, (raddle_build_options){.memory_bytes = 1000}, &index), RADDLE_UNAVAILABLE,
          "the smallest needs");
    FAILS(
        try_build(automatic, &base, (raddle_build_options){.recall = 0.99, .memory_bytes = INT64_C(43) * ROWS}, &index),
        RADDLE_UNAVAILABLE, "the closest is");
    FAILS(try_build(automatic, &base, (raddle_build_options){.recall = 1, .memory_bytes = 1000}, &index),
          RADDLE_UNAVAILABLE, "needs a recall below 1");
    FAILS(try_build(kind_of("HNSW8", RADDLE_L2), &base, (raddle_build_options){.memory_bytes = 1000}, &index),
          RADDLE_UNAVAILABLE, "only 0.001 MB are allowed");
}

TEST(bad_requests_are_refused) {
    const raddle_index_options kind = kind_of("Auto", RADDLE_L2);
    const raddle_array narrow = raddle_host_array(base_values, RADDLE_F32, 10, DIM - 1);
    const raddle_array none = raddle_host_array(base_values, RADDLE_F32, 0, DIM);
    raddle_index *index;
    FAILS(try_build(kind, &base, (raddle_build_options){.recall = 95}, &index), RADDLE_INVALID, "a share from 0 to 1");
    FAILS(try_build(kind, &base, (raddle_build_options){.recall = NAN}, &index), RADDLE_INVALID, "a share from 0 to 1");
    FAILS(try_build(kind, &base, (raddle_build_options){.k = -1}, &index), RADDLE_INVALID, "k is -1");
    FAILS(try_build(kind, &base, (raddle_build_options){.memory_bytes = -1}, &index), RADDLE_INVALID,
          "memory_bytes is -1");
    FAILS(try_build(kind, &base, (raddle_build_options){.format = 7}, &index), RADDLE_INVALID, "format 7");
    FAILS(try_build(kind, &narrow, (raddle_build_options){0}, &index), RADDLE_INVALID, "the vectors have 31");
    FAILS(try_build(kind, &base, (raddle_build_options){.queries = &narrow}, &index), RADDLE_INVALID,
          "sample queries have 31");
    FAILS(try_build(kind, &base, (raddle_build_options){.training = &narrow}, &index), RADDLE_INVALID,
          "training vectors have 31");
    FAILS(try_build(kind, &base, (raddle_build_options){.queries = &none}, &index), RADDLE_INVALID,
          "no sample queries");
    FAILS(raddle_index_build(device, &kind, &base, &narrow, NULL, &index), RADDLE_INVALID, "ids");
    FAILS(raddle_index_build(NULL, &kind, &base, NULL, NULL, &index), RADDLE_INVALID, "device is NULL");
}

TEST(vectors_with_nan_are_neither_queries_nor_neighbours) {
    static float values[ROWS][DIM];
    memcpy(values, base_values, sizeof values);
    for (int row = 0; row < ROWS; row += 3) values[row][5] = NAN;
    const raddle_array vectors = raddle_host_array(values, RADDLE_F32, ROWS, DIM);
    const raddle_build_options aims = {.recall = 0.9, .training = &base};
    raddle_index *index;
    OK(try_build(kind_of("IVF128,Flat", RADDLE_L2), &vectors, aims, &index));
    ASSERT_BETWEEN(recall_of(index, &vectors, &fresh), 0.9 - SAMPLING_ERROR, 0.96);
    raddle_index_free(index);
    OK(try_build(kind_of("Auto", RADDLE_L2), &vectors, aims, &index));
    ASSERT_BETWEEN(recall_of(index, &vectors, &fresh), 0.9 - SAMPLING_ERROR, 1);
    raddle_index_free(index);
}

/* The samples that a build takes have other row numbers. */
TEST(a_vector_that_cannot_be_trained_on_is_named_by_the_callers_row) {
    static float values[ROWS][DIM];
    memcpy(values, base_values, sizeof values);
    values[4321][5] = INFINITY;
    const raddle_array vectors = raddle_host_array(values, RADDLE_F32, ROWS, DIM);
    const raddle_build_options aims = {.recall = 0.9};
    raddle_index *index;
    FAILS(try_build(kind_of("Auto", RADDLE_L2), &vectors, aims, &index), RADDLE_INVALID, "vector 4321 ");
    FAILS(try_build(kind_of("IVF64,Flat", RADDLE_L2), &vectors, aims, &index), RADDLE_INVALID, "vector 4321 ");
}

typedef struct {
    double done, stop_at;
} watch;

static int on_progress(void *context, double done) {
    watch *seen = context;
    assert_true(done >= seen->done && done <= 1);
    seen->done = done;
    return done >= seen->stop_at;
}

TEST(progress_only_rises_and_can_cancel) {
    const double stops[] = {0, 0.15, 0.9, 2};
    for (int i = 0; i < 4; i++) {
        watch seen = {0, stops[i]};
        const raddle_build_options aims = {
            .progress = on_progress, .progress_context = &seen, .memory_bytes = INT64_C(100) * ROWS};
        raddle_index *index;
        assert_int_equal(try_build(kind_of("Auto", RADDLE_L2), &base, aims, &index),
                         stops[i] > 1 ? RADDLE_OK : RADDLE_CANCELLED);
        assert_true(stops[i] > 1 ? seen.done == 1 : !index);
        raddle_index_free(index);
    }
}

int main(int count, char **arguments) {
    if (count > 1) cmocka_set_test_filter(arguments[1]);
    fill(2, base_values, ROWS);
    fill(3, query_values, 2 * QUERIES);
    base = raddle_host_array(base_values, RADDLE_F32, ROWS, DIM);
    fresh = raddle_host_array(query_values, RADDLE_F32, QUERIES, DIM);
    samples = raddle_host_array(query_values[QUERIES], RADDLE_F32, QUERIES, DIM);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_named_kind_reaches_the_recall_and_little_more),
        cmocka_unit_test(the_callers_queries_decide_the_settings),
        cmocka_unit_test(every_vector_keeps_its_id_though_some_were_held_out),
        cmocka_unit_test(auto_reaches_the_default_recall),
        cmocka_unit_test(auto_compresses_to_fit_the_memory),
        cmocka_unit_test(auto_can_keep_to_what_faiss_reads),
        cmocka_unit_test(auto_turns_to_product_codes_when_nothing_else_fits),
        cmocka_unit_test(few_vectors_and_full_recall_get_an_exact_index),
        cmocka_unit_test(binary_vectors_are_tuned_despite_their_ties),
        cmocka_unit_test(copies_of_a_vector_are_no_misses),
        cmocka_unit_test(true_neighbours_are_merged_across_pieces),
        cmocka_unit_test(training_vectors_are_used),
        cmocka_unit_test(aims_that_cannot_be_met_say_what_can),
        cmocka_unit_test(bad_requests_are_refused),
        cmocka_unit_test(vectors_with_nan_are_neither_queries_nor_neighbours),
        cmocka_unit_test(a_vector_that_cannot_be_trained_on_is_named_by_the_callers_row),
        cmocka_unit_test(progress_only_rises_and_can_cancel),

    };
    RUN_ON_DEVICE(tests);
}
