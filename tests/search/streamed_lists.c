/* Lists that are streamed through a small device give the answers of a device with room. */
#include <pthread.h>

#include "io/scratch.h"
#include "search/index.h"
#include "support/oracle.h"
#include "support/random.h"

enum { DIM = 64, ROWS = 9000, TRAINING_ROWS = 600, QUERIES = 30, CAP = 240000 };

static float values[ROWS * DIM];
static int64_t row_ids[ROWS];
static raddle_device *small;

typedef struct {
    raddle_index *roomy, *streamed;
    raddle_metric metric;
} pair;

static raddle_array rows_of(raddle_metric metric, int64_t first, int64_t count) {
    raddle_array rows = raddle_host_array(values + first * DIM, RADDLE_F32, count, DIM);
    if (metric == RADDLE_HAMMING) rows.type = RADDLE_U8, rows.row_bytes = DIM * sizeof(float);
    return rows;
}

static pair make_pair(const char *factory, raddle_metric metric) {
    const raddle_array base = rows_of(metric, 0, ROWS), training = rows_of(metric, 0, TRAINING_ROWS),
                       ids = raddle_host_array(row_ids, RADDLE_I64, ROWS, 1);
    const raddle_index_options kind = {sizeof kind, metric == RADDLE_HAMMING ? 8 * DIM : DIM, metric,
                                       .factory = factory};
    const raddle_build_options trained = {sizeof trained, .training = &training};
    pair made = {.metric = metric};
    OK(raddle_index_build(device, &kind, &base, &ids, &trained, &made.roomy));
    OK(raddle_index_save(made.roomy, "index", NULL));
    OK(raddle_index_open(small, "index", NULL, &made.streamed));
    assert_non_null(made.streamed->pipeline.stream);
    return made;
}

static void free_pair(pair both) {
    raddle_index_free(both.roomy);
    raddle_index_free(both.streamed);
}

/* The distances, and after them the ids. */
static char *answers_of(const raddle_index *index, const raddle_array *queries, int64_t k,
                        const raddle_search_options *options) {
    const int64_t entries = queries->rows * k;
    char *found = zeroed(entries, sizeof(float) + sizeof(int64_t));
    const raddle_array distances = raddle_host_array(found, RADDLE_F32, queries->rows, k),
                       ids = raddle_host_array(found + entries * sizeof(float), RADDLE_I64, queries->rows, k);
    OK(raddle_index_search(index, queries, k, &ids, &distances, options));
    return found;
}

/* Gives whether it took more than one piece. */
static bool answer_alike(pair both, int64_t count, int64_t k, const raddle_search_options *options) {
    const raddle_array queries = rows_of(both.metric, ROWS - count, count);
    rd_piece *second = &both.streamed->list_stream.stages[1];
    second->blocks = 0;
    char *expected = answers_of(both.roomy, &queries, k, options),
         *found = answers_of(both.streamed, &queries, k, options);
    assert_memory_equal(found, expected, (size_t)(count * k) * (sizeof(float) + sizeof(int64_t)));
    free(expected);
    free(found);
    return second->blocks > 0;
}

static void ranges_alike(pair both, float radius) {
    const raddle_array queries = rows_of(both.metric, 0, QUERIES);
    raddle_matches *expected, *found;
    OK(raddle_index_search_range(both.roomy, &queries, radius, NULL, &expected));
    OK(raddle_index_search_range(both.streamed, &queries, radius, NULL, &found));
    const int64_t count = raddle_matches_offsets(expected)[QUERIES];
    assert_true(count > 0);
    assert_memory_equal(raddle_matches_offsets(found), raddle_matches_offsets(expected), (QUERIES + 1) * sizeof count);
    assert_memory_equal(raddle_matches_ids(found), raddle_matches_ids(expected), (size_t)count * sizeof count);
    raddle_matches_free(expected);
    raddle_matches_free(found);
}

TEST(every_kind_of_list_gives_the_same_bits) {
    static const struct {
        const char *factory;
        raddle_metric metric;
        float radius;
    } kinds[] = {{"IVF20,Flat", RADDLE_L2, 80},
                 {"IVF20,SQfp16", RADDLE_COSINE, 0.3F},
                 {"IVF20_HNSW8,SQ4", RADDLE_INNER_PRODUCT, 20},
                 {"IVF20,PQ32", RADDLE_L2, 80},
                 {"RR64,IVF20,PQ32x4,RFlat", RADDLE_COSINE, 0.3F},
                 {"IVF20,RaBitQ2", RADDLE_L2, 80},
                 {"SQ8", RADDLE_L2, 80},
                 {"BIVF20", RADDLE_HAMMING, 200}};
    const raddle_id_set most = {sizeof most, RADDLE_ID_RANGE, .first = 1200, .count = 999, .complement = true};
    const raddle_search_settings one = {sizeof one, .probes = 1}, all = {sizeof all, .probes = 20};
    for (int i = 0; i < RD_COUNT(kinds); i++) {
        const pair both = make_pair(kinds[i].factory, kinds[i].metric);
        const raddle_search_options wide = {sizeof wide, .settings = &all};
        if (!answer_alike(both, QUERIES, 10, NULL)) fail_msg("%s was not streamed", kinds[i].factory);
        assert_true(answer_alike(both, 150, 1, NULL)); /* in several passes */
        assert_true(answer_alike(both, 3, 200, &wide));
        assert_true(answer_alike(both, QUERIES, 10, &(raddle_search_options){sizeof wide, .filter = &most}));
        (void)answer_alike(both, 1, 500, &(raddle_search_options){sizeof wide, .settings = &one}); /* with padding */
        assert_false(answer_alike(both, 1, ROWS, &wide)); /* too many results for the device */
        ranges_alike(both, kinds[i].radius);
        free_pair(both);
    }
}

/* They leave gaps within lists and between them. */
TEST(changes_are_followed) {
    const pair both = make_pair("IVF20,SQ8", RADDLE_L2);
    const raddle_id_set gone = {sizeof gone, RADDLE_ID_RANGE, .first = 5, .count = 900};
    for (int64_t first = 0; first < 1200; first += 400) {
        const raddle_array more = rows_of(RADDLE_L2, first, 400);
        for (int i = 0; i < 2; i++) {
            raddle_index *index = i ? both.streamed : both.roomy;
            OK(raddle_index_add(index, &more, NULL, NULL));
            if (first == 400) OK(raddle_index_remove(index, &gone, NULL, NULL));
        }
        assert_true(answer_alike(both, QUERIES, 10, NULL));
    }
    free_pair(both);
}

TEST(the_host_scans_for_few_queries_and_for_a_full_device) {
    const pair both = make_pair("IVF20,SQ8", RADDLE_L2);
    raddle_buffer *most;
    OK(raddle_buffer_create(small, CAP - 100, &most));
    assert_false(answer_alike(both, QUERIES, 10, NULL));
    raddle_buffer_free(most);
    rd_always_streams_lists = false;
    assert_false(answer_alike(both, 1, 10, NULL));
    const raddle_search_settings all = {sizeof all, .probes = 20};
    assert_int_equal(
        answer_alike(both, QUERIES, 1, &(raddle_search_options){sizeof(raddle_search_options), .settings = &all}),
        raddle_device_describe(small)->is_gpu);
    rd_always_streams_lists = true;
    free_pair(both);
}

static int stop_halfway(void *context, double done) {
    double *last = context;
    assert_true(done >= *last);
    *last = done;
    return done >= 0.5;
}

TEST(it_stops_between_pieces) {
    const pair both = make_pair("IVF20,Flat", RADDLE_L2);
    const raddle_array queries = rows_of(RADDLE_L2, 0, QUERIES);
    double last = 0;
    const raddle_search_options options = {sizeof options, .progress = stop_halfway, .progress_context = &last};
    assert_int_equal(raddle_index_search(both.streamed, &queries, 10, NULL, NULL, &options), RADDLE_CANCELLED);
    assert_true(last < 0.6);
    assert_true(answer_alike(both, QUERIES, 10, NULL));
    free_pair(both);
}

static void *search_beside(void *index) {
    const raddle_array queries = rows_of(RADDLE_L2, 0, QUERIES);
    return answers_of(index, &queries, 10, NULL);
}

TEST(threads_take_turns) {
    const pair both = make_pair("IVF20,SQ8", RADDLE_L2);
    void *expected = search_beside(both.roomy), *found;
    pthread_t threads[3];
    for (int i = 0; i < RD_COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, search_beside, both.streamed), 0);
    for (int i = 0; i < RD_COUNT(threads); i++) {
        assert_int_equal(pthread_join(threads[i], &found), 0);
        assert_memory_equal(found, expected, (sizeof(float) + sizeof(int64_t)) * QUERIES * 10);
        free(found);
    }
    free(expected);
    free_pair(both);
}

static int run_all(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kind_of_list_gives_the_same_bits),
                                       cmocka_unit_test(changes_are_followed),
                                       cmocka_unit_test(the_host_scans_for_few_queries_and_for_a_full_device),
                                       cmocka_unit_test(it_stops_between_pieces), cmocka_unit_test(threads_take_turns)};
    RUN_IN_SCRATCH(tests);
}

int main(void) {
    OPEN_DEVICE(NULL, &device);
    /* Rows repeat and their ids fall, so that ties between pieces count. */
    fill_normal(&(uint64_t){1}, values, RD_COUNT(values) / 2);
    memcpy(values + RD_COUNT(values) / 2, values, sizeof values / 2);
    for (int64_t row = 0; row < ROWS; row++) row_ids[row] = (ROWS - row) / 2;
    rd_always_streams_lists = true;
    OK(raddle_device_open(NULL, &(raddle_device_options){sizeof(raddle_device_options), .memory_bytes = CAP}, &small));
    const int failed = run_all();
    raddle_device_close(small);
    raddle_device_close(device);
    return failed;
}
