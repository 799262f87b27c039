/* Faults in files, graphs, the BLAS, tracking, memory ordering and tuning results. */
#include "faults/injection.h"
#include "io/scratch.h"

enum { SIDE = 70 };
static double numbers[3][SIDE * SIDE];

static void devices(void) {
    raddle_device *other;
    PERSIST(raddle_device_open("cpu", NULL, &other));
    raddle_device_close(other);
}

static void vector_files(void) {
    static const char *const names[] = {"v.npy", "v.fvecs", "v.fbin", "v.idx", "v.csv", "v.csv.gz", "v.hdf5"};
    const raddle_array vectors = raddle_host_array((const float[]){1, 2, 3.5F, 4, 5, 6}, RADDLE_F32, 3, 2);
    for (int i = 0; i < RD_COUNT(names); i++) {
        if (raddle_vector_file_write(names[i], &vectors, NULL) == RADDLE_UNAVAILABLE) continue;
        raddle_vector_file *file;
        const raddle_vector_write_options options = {
            sizeof options, .labels = strstr(names[i], "csv") ? (const char *const[]){"a", "b", "c"} : NULL};
        PERSIST(raddle_vector_file_write(names[i], &vectors, &options));
        PERSIST(raddle_vector_file_open(names[i], NULL, &file));
        record(raddle_vector_file_describe(file)->vectors->data, 2 * sizeof(float));
        raddle_vector_file_close(file);
        assert_int_equal(sweep_files("v.", true), 1);
    }
}

static void graph_files(void) {
    static const char *const lists[] = {"1 2 3\n2 5 4\n", "100000000000 2\n2 5\n",
                                        "from,to\na,a name of many letters\nb,a\n"};
    static const char *const names[] = {"g.graph", "g.gr", "g.mtx",          "g.csv",
                                        "g.egr",   "g.sg", "g.row_mmap.bin", "g.raddle"};
    for (int i = 0; i < RD_COUNT(lists); i++) {
        raddle_graph *graph, *again;
        put("list.el", lists[i], (int64_t)strlen(lists[i]));
        PERSIST(raddle_graph_open(device, "list.el",
                                  &(raddle_graph_options){sizeof(raddle_graph_options), .kind = RADDLE_UNDIRECTED},
                                  &graph));
        for (int j = 0; j < RD_COUNT(names); j++) {
            if (raddle_graph_save(graph, names[j], NULL) != RADDLE_OK) continue; /* not all can hold weights */
            PERSIST(raddle_graph_save(graph, names[j], NULL));
            PERSIST(raddle_graph_open(device, names[j], NULL, &again));
            record(&raddle_graph_describe(again)->arcs, sizeof(int64_t));
            raddle_graph_free(again);
        }
        raddle_graph_free(graph);
    }
    assert_int_equal(sweep_files(".part", false), 0);
}

static void graph_algorithms(void) {
    enum { VERTICES = 20, ARCS = 45 };
    static const raddle_graph_task tasks[] = {{.algorithm = RADDLE_COLORING, .improves = 1},
                                              {.algorithm = RADDLE_COLORING, .method = RADDLE_COLOR_MAX_MIN},
                                              {.algorithm = RADDLE_COLORING, .distance = 2},
                                              {.algorithm = RADDLE_INDEPENDENT_SET},
                                              {.algorithm = RADDLE_COMPONENTS},
                                              {.algorithm = RADDLE_BFS},
                                              {.algorithm = RADDLE_SHORTEST_PATHS},
                                              {.algorithm = RADDLE_PAGERANK, .is_weighted = 1, .damping = 0.2},
                                              {.algorithm = RADDLE_BETWEENNESS, .samples = 2},
                                              {.algorithm = RADDLE_ALL_PAIRS}};
    int32_t ends[2][ARCS], before[VERTICES];
    for (int i = 0; i < ARCS; i++) ends[0][i] = i % VERTICES, ends[1][i] = i * i / 3 % VERTICES;
    const raddle_array from = raddle_host_array(ends[0], RADDLE_I32, ARCS, 1),
                       to = raddle_host_array(ends[1], RADDLE_I32, ARCS, 1),
                       predecessors = raddle_host_array(before, RADDLE_I32, VERTICES, 1);
    raddle_graph *graph;
    PERSIST(raddle_graph_from_arcs(device, VERTICES, &from, &to, &to, NULL, &graph));
    for (int i = 0; i < RD_COUNT(tasks); i++) {
        raddle_graph_task task = tasks[i];
        task.size = sizeof task;
        const raddle_array values =
            raddle_host_array(numbers, RADDLE_F64, VERTICES, task.algorithm == RADDLE_ALL_PAIRS ? VERTICES : 1);
        const raddle_array *paths =
            task.algorithm == RADDLE_BFS || task.algorithm == RADDLE_SHORTEST_PATHS ? &predecessors : NULL;
        PERSIST(raddle_graph_run(graph, &task, &values, paths, NULL));
        PERSIST(raddle_graph_verify(graph, &task, &values, paths));
    }
    raddle_graph_free(graph);
}

static void graph_buffers(void) {
    enum { VERTICES = 12, ARCS = 45, BYTES = sizeof(double) * VERTICES * (VERTICES + 1) };
    static const raddle_graph_algorithm algorithms[] = {RADDLE_COLORING, RADDLE_SHORTEST_PATHS, RADDLE_BETWEENNESS,
                                                        RADDLE_ALL_PAIRS};
    int32_t ends[2][ARCS], offsets[VERTICES + 1] = {0};
    for (int i = 0; i < ARCS; i++) ends[0][i] = i / 4, ends[1][i] = i * i / 3 % VERTICES, offsets[i / 4 + 1] = i + 1;
    raddle_queue *queue;
    raddle_buffer *given, *found;
    PERSIST(raddle_queue_create(device, &queue));
    PERSIST(raddle_buffer_create(device, sizeof ends + sizeof offsets, &given));
    PERSIST(raddle_buffer_create(device, BYTES, &found));
    PERSIST(raddle_buffer_write(queue, given, 0, ends, sizeof ends));
    PERSIST(raddle_buffer_write(queue, given, sizeof ends, offsets, sizeof offsets));
    PERSIST(raddle_queue_finish(queue));
    const raddle_array from = {sizeof from, RADDLE_I32, NULL, ARCS, 1, 0, given, 0},
                       to = {sizeof to, RADDLE_I32, NULL, ARCS, 1, 0, given, sizeof ends[0]},
                       starts = {sizeof starts, RADDLE_I32, NULL, VERTICES + 1, 1, 0, given, sizeof ends},
                       before = {sizeof before, RADDLE_I64, NULL, VERTICES, 1, 0, found, BYTES - 8 * VERTICES};
    raddle_graph *graph;
    for (raddle_graph_kind kind = RADDLE_DIRECTED; kind <= RADDLE_MATRIX; kind += 2) {
        PERSIST(raddle_graph_from_csr(device, &starts, &to, &to,
                                      &(raddle_graph_options){sizeof(raddle_graph_options), .kind = kind}, &graph));
        record(&raddle_graph_describe(graph)->arcs, sizeof(int64_t));
        raddle_graph_free(graph);
    }
    PERSIST(raddle_graph_from_arcs(device, VERTICES, &from, &to, &to,
                                   &(raddle_graph_options){sizeof(raddle_graph_options), .kind = RADDLE_UNDIRECTED},
                                   &graph));
    for (int i = 0; i < RD_COUNT(algorithms); i++) {
        raddle_array source = to;
        source.rows = 1;
        const raddle_graph_task task = {sizeof task, algorithms[i], .improves = 1, .sources = &source};
        const int64_t columns = task.algorithm == RADDLE_ALL_PAIRS ? VERTICES : 1;
        const raddle_array values = {sizeof values, RADDLE_F64, NULL, VERTICES, columns, 0, found, 0};
        const raddle_array *paths = task.algorithm == RADDLE_SHORTEST_PATHS ? &before : NULL;
        PERSIST(raddle_graph_run(graph, &task, &values, paths, NULL));
        PERSIST(raddle_graph_verify(graph, &task, &values, paths));
    }
    raddle_graph_free(graph);
    raddle_buffer_free(given);
    raddle_buffer_free(found);
    raddle_queue_free(queue);
}

/* A call that fails may have written a part of its result, so each attempt starts afresh. */
static raddle_status routine(raddle_queue *queue, int number) {
    for (int i = 0; i < 3 * SIDE * SIDE; i++) numbers[i % 3][i / 3] = i % 7 == 0;
    const raddle_matrix a = raddle_host_matrix(numbers[0], RADDLE_F64, SIDE, SIDE),
                        b = raddle_host_matrix(numbers[1], RADDLE_F64, SIDE, SIDE),
                        c = raddle_host_matrix(numbers[2], RADDLE_F64, SIDE, SIDE),
                        x = raddle_host_matrix(numbers[1], RADDLE_F64, SIDE, 1),
                        y = raddle_host_matrix(numbers[2], RADDLE_F64, SIDE, 1), across = raddle_transposed(x),
                        sum = raddle_host_matrix(numbers[2], RADDLE_F64, 1, 1);
    raddle_matrix triangle = a;
    triangle.flags = RADDLE_LOWER | RADDLE_UNIT_DIAGONAL;
    const raddle_scalar one = {1, 0};
    switch (number) {
    case 0: return raddle_blas_multiply(queue, one, &a, &b, one, &c, NULL);
    case 1: return raddle_blas_multiply(queue, one, &a, &x, one, &y, NULL);
    case 2: return raddle_blas_multiply(queue, one, &x, &across, one, &c, NULL);
    case 3: return raddle_blas_multiply(queue, one, &triangle, &c, (raddle_scalar){0}, &c, NULL);
    case 4: return raddle_blas_solve(queue, one, &triangle, &c, NULL);
    case 5: return raddle_blas_solve(queue, one, &triangle, &y, NULL);
    case 6: return raddle_blas_add(queue, one, &a, one, &c, NULL);
    default: return raddle_blas_reduce(queue, RADDLE_SUM, &x, &sum, NULL);
    }
}

static void blas(void) {
    raddle_queue *queue;
    raddle_buffer *buffer;
    PERSIST(raddle_queue_create(device, &queue));
    PERSIST(raddle_buffer_create(device, sizeof numbers, &buffer));
    PERSIST(raddle_buffer_write(queue, buffer, 0, numbers, sizeof numbers));
    for (int number = 0; number < 8; number++) {
        PERSIST(routine(queue, number));
        record(numbers[2], sizeof numbers[2]);
    }
    raddle_buffer_free(buffer);
    raddle_queue_free(queue);
}

/* A reader goes on after an event that it has lost. */
static raddle_status read_first(const char *path, raddle_track_reader **events, raddle_track_record *first) {
    raddle_status status =
        path ? raddle_track_reader_open(path, NULL, events) : raddle_track_reader_simulate(1, 5, events);
    if (status == RADDLE_OK) status = raddle_track_reader_next(*events, first);
    if (status != RADDLE_OK) raddle_track_reader_close(*events);
    return status;
}

static void tracking(void) {
    const char *const paths[] = {NULL, PUT("hits.csv", "x,y,z\n5,5,12\n6,6,37\n7,7,62\n")};
    raddle_detector *detector;
    raddle_track_batch *batch;
    PERSIST(raddle_detector_open(device, NULL, NULL, &detector));
    PERSIST(raddle_track_batch_create(detector, &(raddle_track_options){sizeof(raddle_track_options), .keeps_hits = 1},
                                      &batch));
    for (int i = 0; i < RD_COUNT(paths); i++) {
        raddle_track_reader *events;
        raddle_track_record first = {.size = sizeof first};
        int64_t number;
        PERSIST(read_first(paths[i], &events, &first));
        PERSIST(raddle_track_batch_add(batch, first.event, &number));
        assert_int_equal(number, i);
        raddle_track_reader_close(events);
    }
    raddle_track_result result = {.size = sizeof result};
    PERSIST(raddle_track_batch_start(batch));
    PERSIST(raddle_track_batch_result(batch, 0, &result));
    assert_true(result.ut_track_count > 0);
    record(result.ut_tracks, result.ut_track_count * (int64_t)sizeof *result.ut_tracks);
    raddle_track_batch_free(batch);
    raddle_detector_close(detector);
}

static void pass_step(void *context, const raddle_ordering_step *step) { (void)context, (void)step; }

static void ordering(void) {
    int64_t failed;
    PERSIST(raddle_ordering_explain("gfx942 load acquire agent global", pass_step, NULL));
    PERSIST(raddle_ordering_litmus(
        device, &(raddle_litmus_options){sizeof(raddle_litmus_options), .tests = "MP", .seconds = 1e-3}, &failed));
    assert_int_equal(failed, 0);
}

static void pass_result(void *context, const raddle_tuned *result) { (void)context, (void)result; }

static void tuning_results(void) {
    const raddle_tune_options options = {sizeof options, .report = pass_result,
                                         .names = (const char *const[]){"filter", NULL}};
    assert_int_equal(setenv("RADDLE_TUNING", "./tuning.txt", 1), 0);
    PERSIST(raddle_tuning_import("[any]\nfilter any any deep VARIANT=portable\n", "text", NULL, &options));
    PERSIST(raddle_tuning_export("exported.txt", 0, &options));
    PERSIST(raddle_tuning_show(device, &options));
    assert_int_equal(setenv("RADDLE_TUNING", "", 1), 0);
}

static void a_story(void **state) { tell_with_faults(*(void (**)(void)) * state, &device); }

int main(int count, char **arguments) {
#define STORY(name)                                                                                                    \
    {                                                                                                                  \
#name, a_story, NULL, NULL, &(void (*)(void)) { name }                                                         \
    }
    const struct CMUnitTest tests[] = {STORY(devices),          STORY(vector_files),  STORY(graph_files),
                                       STORY(graph_algorithms), STORY(graph_buffers), STORY(blas),
                                       STORY(tracking),         STORY(ordering),      STORY(tuning_results)};
    RUN_WITH_FAULTS(tests);
}
