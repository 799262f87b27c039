/* Seeded graphs of every shape that the kernels treat apart, against the serial checks and against the cpu. */
#include <pthread.h>

#include "base/sizes.h"
#include "graph/algorithms/made.h"
#include "graph/csr.h"

static const struct {
    int vertices, arcs, skew;
} shapes[] = {{1, 0, 1}, {70, 60, 1}, {300, 2500, 1}, {200, 9000, 2}, {30000, 45000, 1}, {20000, 150000, 4}};

static arc_list arcs_of(int shape) {
    return random_arcs((uint64_t)shape, shapes[shape].vertices, shapes[shape].arcs, shapes[shape].skew);
}

/* Each shape is directed, and then undirected with wide offsets. */
enum { GRAPHS = 2 * RD_COUNT(shapes) };

static raddle_graph *graph_numbered(raddle_device *on, int number, arc_list list) {
    rd_most_narrow_arcs = number % 2 ? 0 : UINT32_MAX;
    return graph_of(on, list, number % 2 ? RADDLE_UNDIRECTED : RADDLE_DIRECTED);
}

static void expect_the_same(raddle_graph *graph, raddle_graph *serial, raddle_graph_task task) {
    const size_t vertices = (size_t)raddle_graph_describe(graph)->vertices;
    double *expected = test_calloc(2 * vertices, sizeof *expected);
    memcpy(expected, solve(serial, task, NULL), 2 * vertices * sizeof *expected);
    assert_memory_equal(solve(graph, task, NULL), expected, 2 * vertices * sizeof *expected);
    test_free(expected);
}

TEST(whole_results_are_those_of_one_cpu_thread) {
    raddle_device *cpu;
    OK(raddle_device_open("cpu", &(raddle_device_options){sizeof(raddle_device_options), .threads = 1}, &cpu));
    for (int number = 0; number < GRAPHS; number++) {
        raddle_graph *graph = graph_numbered(device, number, arcs_of(number / 2)),
                     *serial = graph_numbered(cpu, number, arcs_of(number / 2));
        for (raddle_coloring_method method = 0; method <= RADDLE_COLOR_MAX_MIN; method++)
            expect_the_same(graph, serial, TASK(RADDLE_COLORING, .method = method));
        expect_the_same(graph, serial, PLAIN(RADDLE_INDEPENDENT_SET));
        expect_the_same(graph, serial, PLAIN(RADDLE_COMPONENTS));
        expect_the_same(graph, serial, PLAIN(RADDLE_BFS));
        expect_the_same(graph, serial, TASK(RADDLE_SHORTEST_PATHS, .source = shapes[number / 2].vertices / 50));
        raddle_graph_free(graph);
        raddle_graph_free(serial);
    }
    raddle_device_close(cpu);
}

TEST(improving_and_distance_2_stay_valid) {
    for (int number = 0; number < GRAPHS; number++) {
        if (shapes[number / 2].skew > 2) continue;
        raddle_graph *graph = graph_numbered(device, number, arcs_of(number / 2));
        for (uint32_t distance = 1; distance <= 2; distance++) {
            const int64_t plain = count_of(graph, TASK(RADDLE_COLORING, .distance = distance));
            if (number < 6)
                assert_in_range(count_of(graph, TASK(RADDLE_COLORING, .distance = distance, .improves = 1)), 1, plain);
        }
        raddle_graph_free(graph);
    }
}

TEST(distances_with_every_kind_of_weight) {
    for (int number = 0; number < GRAPHS; number++)
        for (weighting kind = 0; kind <= (number % 2 ? REAL : NEGATIVE); kind++) {
            raddle_graph *graph = graph_numbered(device, number, weighted(arcs_of(number / 2), kind));
            assert_true(count_of(graph, TASK(RADDLE_SHORTEST_PATHS, .source = shapes[number / 2].vertices / 100)) >= 1);
            if (shapes[number / 2].vertices < 1000) (void)solve(graph, PLAIN(RADDLE_ALL_PAIRS), NULL);
            if (kind == WITH_ZEROS || kind == REAL)
                (void)solve(graph, TASK(RADDLE_PAGERANK, .is_weighted = 1, .damping = 0.5), NULL);
            raddle_graph_free(graph);
        }
}

TEST(ranks_and_betweenness) {
    for (int number = 0; number < GRAPHS; number++) {
        raddle_graph *graph = graph_numbered(device, number, arcs_of(number / 2));
        const int64_t vertices = shapes[number / 2].vertices;
        assert_in_range(count_of(graph, TASK(RADDLE_PAGERANK, .tolerance = 1e-7)), 1, 120);
        assert_int_equal(count_of(graph, TASK(RADDLE_BETWEENNESS, .samples = 1, .seed = 3)), 1);
        assert_int_equal(count_of(graph, TASK(RADDLE_BETWEENNESS, .samples = vertices < 1000 ? 0 : 9)),
                         vertices < 1000 ? vertices : 9);
        raddle_graph_free(graph);
    }
}

/* Neither half is the giant for all of its vertices, and each has heavy ones. */
TEST(two_dense_components) {
    arc_list list = random_arcs(5, 3000, 60000, 3);
    for (int64_t arc = 0; arc < list.count; arc += 2) list.ends[arc][0] += 3000, list.ends[arc][1] += 3000;
    list.vertices *= 2;
    raddle_graph *graph = graph_of(device, list, RADDLE_UNDIRECTED);
    const double *lowest = solve(graph, PLAIN(RADDLE_COMPONENTS), NULL);
    assert_true(lowest[1] == 0 && lowest[3001] == 3000);
    raddle_graph_free(graph);
}

static void *count_colors(void *graph) {
    raddle_graph_summary summary = {.size = sizeof summary};
    return raddle_graph_run(graph, &PLAIN(RADDLE_COLORING), NULL, NULL, &summary) == RADDLE_OK && summary.count == 90
               ? graph
               : NULL;
}

TEST(threads_share_a_graph_from_its_first_use) {
    raddle_graph *graph = graph_of(device, clique_of(90), RADDLE_DIRECTED);
    pthread_t threads[4];
    for (int i = 0; i < RD_COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_colors, graph), 0);
    for (int i = 0; i < RD_COUNT(threads); i++) {
        void *result;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_ptr_equal(result, graph);
    }
    raddle_graph_free(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(whole_results_are_those_of_one_cpu_thread),
                                       cmocka_unit_test(improving_and_distance_2_stay_valid),
                                       cmocka_unit_test(distances_with_every_kind_of_weight),
                                       cmocka_unit_test(ranks_and_betweenness),
                                       cmocka_unit_test(two_dense_components),
                                       cmocka_unit_test(threads_share_a_graph_from_its_first_use)};
    RUN_ON_DEVICE(tests);
}
