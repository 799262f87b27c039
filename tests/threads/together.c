/* Threads use every family at once, on one new device and on the objects that may be shared. */
#include <pthread.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/sizes.h"
#include "support/harness.h"
#include "support/random.h"

enum { THREADS = 4, DIM = 24, ROWS = 1500, K = 4, ARCS = 6000 };

static float values[ROWS * DIM];
static raddle_detector *detector;
static raddle_graph *graph;
static raddle_index *shared_index, *streamed_index;

typedef struct {
    int64_t ids[ROWS * K];
    float numbers[ROWS * DIM];
} results;

static raddle_array all_rows(void) { return raddle_host_array(values, RADDLE_F32, ROWS, DIM); }

static raddle_status search(const raddle_index *index, results *out) {
    const raddle_array queries = raddle_host_array(values, RADDLE_F32, 200, DIM),
                       ids = raddle_host_array(out->ids, RADDLE_I64, 200, K);
    return raddle_index_search(index, &queries, K, &ids, NULL, NULL);
}

static raddle_status search_shared(results *out) { return search(shared_index, out); }
static raddle_status search_streamed(results *out) { return search(streamed_index, out); }

static raddle_status build_own(results *out) {
    const raddle_array base = all_rows();
    raddle_index *index;
    RD_TRY(raddle_index_build(
        device, &(raddle_index_options){sizeof(raddle_index_options), DIM, .factory = "PCA8,IVF8,PQ4x4,RFlat"}, &base,
        NULL, NULL, &index));
    const raddle_status status = search(index, out);
    raddle_index_free(index);
    return status;
}

static raddle_status cluster(results *out) {
    const raddle_array base = all_rows(), labels = raddle_host_array(out->ids, RADDLE_I64, ROWS, 1);
    return raddle_kmeans(device, &base, 10, NULL, &labels,
                         &(raddle_kmeans_options){sizeof(raddle_kmeans_options), .rounds = 3});
}

/* Each of these makes a part of the graph on first use. */
static raddle_status traverse(results *out) {
    for (raddle_graph_algorithm algorithm = RADDLE_COLORING; algorithm <= RADDLE_BFS; algorithm++) {
        const raddle_array column = raddle_host_array(out->ids + (int64_t)(algorithm - 1) * ROWS, RADDLE_I64, ROWS, 1);
        RD_TRY(raddle_graph_run(graph, &(raddle_graph_task){sizeof(raddle_graph_task), .algorithm = algorithm}, &column,
                                NULL, NULL));
    }
    return raddle_graph_run(
        graph, &(raddle_graph_task){sizeof(raddle_graph_task), .algorithm = RADDLE_PAGERANK, .damping = 0.3}, NULL,
        NULL, NULL);
}

static raddle_status multiply(results *out) {
    const raddle_matrix a = raddle_host_matrix(values, RADDLE_F32, ROWS, DIM),
                        b = raddle_host_matrix(values, RADDLE_F32, DIM, DIM),
                        c = raddle_host_matrix(out->numbers, RADDLE_F32, ROWS, DIM);
    raddle_queue *queue;
    RD_TRY(raddle_queue_create(device, &queue));
    const raddle_status status =
        raddle_blas_multiply(queue, (raddle_scalar){1, 0}, &a, &b, (raddle_scalar){0}, &c, NULL);
    raddle_queue_free(queue);
    return status;
}

static raddle_status track_events(raddle_track_reader *events, raddle_track_batch *batch, results *out) {
    enum { EVENTS = 3 };
    raddle_track_record record = {.size = sizeof record};
    raddle_track_result result = {.size = sizeof result};
    for (int i = 0; i < EVENTS; i++) {
        RD_TRY(raddle_track_reader_next(events, &record));
        RD_TRY(raddle_track_batch_add(batch, record.event, NULL));
    }
    RD_TRY(raddle_track_batch_start(batch));
    for (int i = 0; i < EVENTS; i++) {
        RD_TRY(raddle_track_batch_result(batch, i, &result));
        out->ids[i] = result.ut_track_count;
    }
    return RADDLE_OK;
}

static raddle_status track(results *out) {
    raddle_track_reader *events;
    raddle_track_batch *batch;
    RD_TRY(raddle_track_reader_simulate(3, 0, &events));
    raddle_status status = raddle_track_batch_create(detector, NULL, &batch);
    if (status == RADDLE_OK) status = track_events(events, batch, out);
    raddle_track_batch_free(batch);
    raddle_track_reader_close(events);
    return status;
}

static raddle_status (*const jobs[])(results *) = {traverse, search_shared, search_streamed, multiply,
                                                   track,    build_own,     cluster};

typedef struct {
    pthread_t thread;
    uint64_t hashes[RD_COUNT(jobs)];
    int first;
    rd_failure failure;
} worker;

static void *work(void *context) {
    worker *own = context;
    for (int i = 0; i < RD_COUNT(jobs) && own->failure.status == RADDLE_OK; i++) {
        const int job = (own->first + i) % RD_COUNT(jobs);
        results *out = calloc(1, sizeof *out);
        rd_keep_failure(&own->failure, out ? jobs[job](out) : RADDLE_NO_MEMORY);
        if (out) own->hashes[job] = rd_hash(0, out, sizeof *out);
        free(out);
    }
    return NULL;
}

static void make_shared_objects(void) {
    static int32_t ends[2][ARCS];
    uint64_t seed = 1;
    fill_normal(&seed, values, RD_COUNT(values));
    for (int i = 0; i < 2 * ARCS; i++) ends[i % 2][i / 2] = (int32_t)random_below(&seed, ROWS);
    const raddle_array from = raddle_host_array(ends[0], RADDLE_I32, ARCS, 1),
                       to = raddle_host_array(ends[1], RADDLE_I32, ARCS, 1), base = all_rows();
    OK(raddle_graph_from_arcs(device, ROWS, &from, &to, NULL, NULL, &graph));
    OK(raddle_detector_open(device, NULL, NULL, &detector));
    OK(raddle_index_build(device, &(raddle_index_options){sizeof(raddle_index_options), DIM, .factory = "HNSW8"}, &base,
                          NULL, NULL, &shared_index));
    raddle_device *small;
    OK(raddle_device_open(NULL, &(raddle_device_options){sizeof(raddle_device_options), .memory_bytes = 300000},
                          &small));
    OK(raddle_index_build(small, &(raddle_index_options){sizeof(raddle_index_options), .dim = DIM}, &base, NULL, NULL,
                          &streamed_index));
    raddle_device_close(small);
}

TEST(threads_get_what_one_gets_alone) {
    static worker workers[THREADS], alone;
    make_shared_objects();
    for (int i = 0; i < THREADS; i++) {
        workers[i].first = i / 2 * 4; /* pairs meet each first use together */
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
    work(&alone);
    for (int i = 0; i < THREADS; i++) {
        OK(rd_restore_failure(&workers[i].failure));
        assert_memory_equal(workers[i].hashes, alone.hashes, sizeof alone.hashes);
    }
    raddle_index_free(shared_index);
    raddle_index_free(streamed_index);
    raddle_detector_close(detector);
    raddle_graph_free(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_get_what_one_gets_alone)};
    RUN_ON_DEVICE(tests);
}
