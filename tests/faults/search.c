/* Faults in every call of search. */
#include "base/hash.h"
#include "faults/injection.h"
#include "io/scratch.h"
#include "search/lists/stream.h"
#include "support/buffers.h"
#include "support/random.h"

enum { DIM = 16, ROWS = 120, MORE = 30, QUERIES = 4, K = 5 };

static float values[(ROWS + MORE) * DIM];
static raddle_index_options options;
static int64_t ids[ROWS * K];
static float distances[ROWS * DIM];

static raddle_array rows_from(int64_t first, int64_t count) {
    const bool is_binary = options.metric == RADDLE_HAMMING;
    raddle_array rows =
        raddle_host_array(values + first * DIM, is_binary ? RADDLE_U8 : RADDLE_F32, count, is_binary ? DIM / 8 : DIM);
    rows.row_bytes = DIM * sizeof(float);
    return rows;
}

#define IDS(rows, columns) (&(raddle_array){sizeof(raddle_array), RADDLE_I64, ids, rows, columns, 0, 0, 0})
#define FLOATS(rows, columns) (&(raddle_array){sizeof(raddle_array), RADDLE_F32, distances, rows, columns, 0, 0, 0})

/* Each row is the nearest to itself, so a search for all of them notices one that has gone astray. */
static uint64_t state_of(const raddle_index *index) {
    raddle_index_info info = {.size = sizeof info};
    OK(raddle_index_describe(index, &info));
    if (!info.is_trained) return 0;
    const raddle_array all = rows_from(0, ROWS + MORE);
    OK(raddle_index_search(index, &all, 2, IDS(all.rows, 2), FLOATS(all.rows, 2), NULL));
    return rd_hash(rd_hash((uint64_t)info.count, ids, 2 * all.rows * 8), distances, 2 * all.rows * 4);
}

static void record_state(const raddle_index *index) { record(&(uint64_t){state_of(index)}, sizeof(uint64_t)); }

static void ask(const raddle_index *index) {
    const raddle_array queries = rows_from(ROWS - 2, QUERIES);
    const raddle_id_set some = {sizeof some, RADDLE_ID_LIST, (const int64_t[]){90, 7, 31}, .count = 3};
    PERSIST(raddle_index_search(index, &queries, K, IDS(QUERIES, K), FLOATS(QUERIES, K), NULL));
    record(ids, (int64_t)sizeof *ids * QUERIES * K);
    raddle_matches *matches;
    PERSIST(raddle_index_search_range(index, &queries, distances[K - 1], NULL, &matches));
    record(raddle_matches_ids(matches), raddle_matches_offsets(matches)[QUERIES] * (int64_t)sizeof *ids);
    raddle_matches_free(matches);
    PERSIST(raddle_index_search(index, &queries, 1, IDS(QUERIES, 1), NULL,
                                &(raddle_search_options){sizeof(raddle_search_options), .filter = &some}));
    record(ids, (int64_t)sizeof *ids * QUERIES);
    int64_t count;
    PERSIST(raddle_index_ids(index, IDS(1, 1), &count));
    const raddle_array vector = raddle_host_array(distances, queries.type, 1, queries.columns);
    PERSIST(raddle_index_reconstruct(index, IDS(1, 1), &vector, NULL));
    record(distances, vector.columns * raddle_type_bytes(vector.type));
}

/* Small changes are made in place, and large ones fit the index to its data again. */
static void change(raddle_index *index, int64_t rows) {
    const raddle_array more = rows_from(ROWS + MORE - rows, rows);
    const raddle_id_set gone = {sizeof gone, RADDLE_ID_RANGE, .first = 21, .count = rows};
    PERSIST_KEEPING(state_of(index), raddle_index_add(index, &more, NULL, NULL));
    record_state(index);
    PERSIST_KEEPING(state_of(index), raddle_index_remove(index, &gone, NULL, NULL));
    record_state(index);
}

static void life_of_an_index(void) {
    const raddle_array base = rows_from(0, ROWS);
    raddle_index *made, *copy;
    PERSIST(raddle_index_create(device, &options, &made));
    PERSIST_KEEPING(state_of(made), raddle_index_train(made, &base, NULL));
    PERSIST_KEEPING(state_of(made), raddle_index_add(made, &base, NULL, NULL));
    ask(made);
    const bool is_exchanged = !strstr(options.factory, "RaBitQ");
    for (raddle_index_format format = RADDLE_OWN_FORMAT; format <= (raddle_index_format)is_exchanged; format++) {
        PERSIST(raddle_index_save(made, "index",
                                  &(raddle_index_save_options){sizeof(raddle_index_save_options), .format = format}));
        assert_int_equal(sweep_files("index", false), 1);
        PERSIST(raddle_index_open(device, "index", NULL, &copy));
        record_state(copy);
        if (format == RADDLE_OWN_FORMAT) change(copy, 1);
        if (format == RADDLE_OWN_FORMAT) PERSIST_KEEPING(state_of(copy), raddle_index_merge(copy, made, NULL));
        record_state(copy);
        raddle_index_free(copy);
    }
    for (int64_t row = 0; row < ROWS; row++) ids[row] = 3 * row;
    int64_t renamed[ROWS];
    const raddle_array names = raddle_host_array(memcpy(renamed, ids, sizeof renamed), RADDLE_I64, ROWS, 1);
    PERSIST_KEEPING(state_of(made), raddle_index_set_ids(made, &names));
    change(made, MORE);
    change(made, ROWS + MORE);
    raddle_index_free(made);
}

/* Each telling loads its kernels again, which is slow with PoCL, and the CPU's run covers the same host code. */
static void skip_if_slow(void) {
    const char *name = getenv("RADDLE_DEVICE");
    if (name && strstr(name, "opencl") && !getenv("RADDLE_TEST_ALL")) skip();
}

static void an_index(void **state) {
    const char *factory = *state;
    if (strcmp(factory, "Flat") != 0 && strcmp(factory, "IVF3,Flat") != 0) skip_if_slow();
    options = (raddle_index_options){sizeof options, DIM,
                                     *factory == 'B'   ? RADDLE_HAMMING
                                     : *factory == 'I' ? RADDLE_L2
                                                       : RADDLE_COSINE,
                                     .factory = factory};
    tell_with_faults(life_of_an_index, &device);
}

static void brief_changes(void) {
    raddle_index *index;
    OK(raddle_index_open(device, "large", NULL, &index));
    change(index, 1);
    raddle_index_free(index);
}

/* Its links are changed where they are, not in a copy. */
TEST(a_large_graph) {
    skip_if_slow();
    enum { MANY = 17000 };
    static float many[MANY * DIM];
    uint64_t seed = 1;
    const raddle_array base = raddle_host_array(fill_normal(&seed, many, RD_COUNT(many)), RADDLE_F32, MANY, DIM);
    options = (raddle_index_options){sizeof options, DIM, .factory = "HNSW4"};
    raddle_index *index;
    OK(raddle_device_open("cpu", NULL, &device));
    OK(raddle_index_build(device, &options, &base, NULL, NULL, &index));
    OK(raddle_index_save(index, "large", NULL));
    raddle_index_free(index);
    raddle_device_close(device);
    tell_with_faults(brief_changes, &device);
}

/* Gives whether the change came to its end. */
static bool change_while_dying(int64_t submissions, bool adds, int *losses) {
    const raddle_array base = rows_from(0, ROWS), more = rows_from(ROWS, 1);
    const raddle_id_set gone = {sizeof gone, RADDLE_ID_RANGE, .first = 21, .count = 1};
    raddle_index *index;
    OK(raddle_index_build(device, &options, &base, NULL, NULL, &index));
    const uint64_t before = state_of(index);
    refuse_work_after(submissions);
    const raddle_status status =
        adds ? raddle_index_add(index, &more, NULL, NULL) : raddle_index_remove(index, &gone, NULL, NULL);
    refuse_work_after(INT64_MAX);
    if (status != RADDLE_OK && strstr(raddle_last_error(), "content is lost")) {
        FAILS(raddle_index_search(index, &more, 1, IDS(1, 1), NULL, NULL), RADDLE_DEVICE_FAILED, "was lost");
        FAILS(raddle_index_save(index, "lost", NULL), RADDLE_DEVICE_FAILED, "was lost");
        ++*losses;
    } else if (status != RADDLE_OK) {
        assert_int_equal(state_of(index), before);
    }
    raddle_index_free(index);
    return status == RADDLE_OK;
}

TEST(a_device_that_stays_down_leaves_an_index_whole_or_refusing) {
    static const char *const kinds[] = {"Flat", "IVF3,SQ8,RFlat", "HNSW4"};
    OK(raddle_device_open(NULL, NULL, &device));
    make_fallible(device);
    for (int i = 0; i < RD_COUNT(kinds); i++) {
        options = (raddle_index_options){sizeof options, DIM, .factory = kinds[i]};
        int losses = 0;
        for (int adds = 0; adds < 2; adds++)
            for (int64_t submissions = 0; !change_while_dying(submissions, adds, &losses);) submissions++;
        assert_true(losses > 0);
    }
    raddle_device_close(device);
}

static void clustering(void) {
    const raddle_array base = rows_from(0, ROWS);
    PERSIST(raddle_kmeans(device, &base, K, FLOATS(K, DIM), IDS(ROWS, 1), NULL));
    record(ids, (int64_t)sizeof *ids * ROWS);
    PERSIST(raddle_knn_graph(device, &base, K, IDS(ROWS, K), NULL, NULL));
    record(ids, sizeof ids);
    raddle_index *index;
    PERSIST(raddle_index_build(device, &options, &base, NULL,
                               &(raddle_build_options){sizeof(raddle_build_options), .recall = 0.9}, &index));
    record_state(index);
    raddle_index_free(index);
}

TEST(clusters_and_a_measured_build) {
    skip_if_slow();
    options = (raddle_index_options){sizeof options, DIM, .factory = "IVF4,Flat"};
    tell_with_faults(clustering, &device);
}

static void in_a_buffer(void) {
    const raddle_array base = in_buffer(device, raddle_host_array(values, RADDLE_F32, ROWS, DIM), 0);
    raddle_index *index;
    raddle_matches *matches;
    PERSIST(raddle_index_build(device, &options, &base, NULL,
                               &(raddle_build_options){sizeof(raddle_build_options), .recall = 0.9}, &index));
    PERSIST(raddle_index_search_range(index, &base, 20, NULL, &matches));
    record(raddle_matches_ids(matches), raddle_matches_offsets(matches)[ROWS] * (int64_t)sizeof *ids);
    raddle_matches_free(matches);
    raddle_index_free(index);
    raddle_buffer_free(base.buffer);
}

TEST(vectors_on_the_device) {
    skip_if_slow();
    options = (raddle_index_options){sizeof options, DIM, .factory = "IVF4,Flat"};
    tell_with_faults(in_a_buffer, &device);
}

static void streaming(void) {
    enum { MANY = 2000 };
    static float many[MANY * DIM];
    uint64_t seed = 1;
    const raddle_array base = raddle_host_array(fill_normal(&seed, many, RD_COUNT(many)), RADDLE_F32, MANY, DIM),
                       few = rows_from(0, ROWS);
    raddle_index *index;
    options = (raddle_index_options){sizeof options, .dim = DIM};
    PERSIST(raddle_index_build(device, &options, &few, NULL, NULL, &index));
    PERSIST_KEEPING(state_of(index), raddle_index_add(index, &base, NULL, NULL));
    ask(index);
    PERSIST(raddle_index_save(index, "index", NULL));
    raddle_index_free(index);
    PERSIST(raddle_index_open(device, "index", NULL, &index));
    raddle_index_info info = {.size = sizeof info};
    OK(raddle_index_describe(index, &info));
    assert_true(info.is_on_host);
    change(index, 1);
    raddle_index_free(index);
    options.factory = "IVF3,Flat";
    PERSIST(raddle_index_build(device, &options, &few, NULL, NULL, &index));
    PERSIST_KEEPING(state_of(index), raddle_index_add(index, &base, NULL, NULL));
    record_state(index);
    ask(index);
    raddle_index_free(index);
    options.factory = "HNSW4"; /* which fits once it is built */
    PERSIST(raddle_index_build(device, &options, &few, NULL, NULL, &index));
    record_state(index);
    raddle_index_free(index);
}

TEST(a_device_without_room) {
    rd_always_streams_lists = true;
    fallible_memory = 300000;
    tell_with_faults(streaming, &device);
    fallible_memory = 0;
}

int main(int count, char **arguments) {
    uint64_t seed = 1;
    fill_normal(&seed, values, RD_COUNT(values));
#define KIND(factory)                                                                                                  \
    { factory, an_index, NULL, NULL, (void *)(factory) }
    const struct CMUnitTest tests[] = {KIND("Flat"),
                                       KIND("IVF3,Flat"),
                                       KIND("IVF4_HNSW4,SQ8,RFlat"),
                                       KIND("HNSW4"),
                                       KIND("PCAR8,PQ4x4"),
                                       KIND("IVF2,RaBitQ2"),
                                       KIND("BIVF2"),
                                       KIND("OPQ2,SQ4"),
                                       cmocka_unit_test(a_device_that_stays_down_leaves_an_index_whole_or_refusing),
                                       cmocka_unit_test(a_large_graph),
                                       cmocka_unit_test(a_device_without_room),
                                       cmocka_unit_test(vectors_on_the_device),
                                       cmocka_unit_test(clusters_and_a_measured_build)};
    RUN_WITH_FAULTS(tests);
}
