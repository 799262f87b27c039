/* Wrong results fail their checks, and bad tasks are named. */
#include <math.h>

#include "base/sizes.h"
#include "graph/algorithms/made.h"

enum { VERTICES = 40 };

static double numbers[VERTICES * VERTICES];
static int32_t before[VERTICES];

static raddle_graph *subject(void) {
    return graph_of(device, weighted(random_arcs(1, VERTICES, 90, 1), WITH_ZEROS), RADDLE_DIRECTED);
}

TEST(any_one_wrong_value_is_caught) {
    raddle_graph *graph = subject();
    for (raddle_graph_algorithm algorithm = RADDLE_COLORING; algorithm <= RADDLE_ALL_PAIRS; algorithm++) {
        const raddle_array values =
            raddle_host_array(numbers, RADDLE_F64, VERTICES, algorithm == RADDLE_ALL_PAIRS ? VERTICES : 1);
        OK(raddle_graph_run(graph, &PLAIN(algorithm), &values, NULL, NULL));
        for (int64_t at = 0; at < values.rows * values.columns; at += values.columns / 3 + 1) {
            const double right = numbers[at], step = algorithm == RADDLE_PAGERANK ? 1e-7 : 1;
            const double wrongs[] = {right + step, right - step, NAN, right == INFINITY ? 3 : -INFINITY};
            for (int i = 0; i < RD_COUNT(wrongs); i++) {
                numbers[at] = wrongs[i];
                if (wrongs[i] != right)
                    FAILS(raddle_graph_verify(graph, &PLAIN(algorithm), &values, NULL), RADDLE_INVALID, "is wrong");
            }
            numbers[at] = right;
        }
        OK(raddle_graph_verify(graph, &PLAIN(algorithm), &values, NULL));
    }
    raddle_graph_free(graph);
}

TEST(predecessors_in_a_cycle_of_no_weight_are_caught) {
    arc_list list = {.vertices = 3};
    add_weighted_arc(&list, 0, 1, 1), add_weighted_arc(&list, 1, 2, 0);
    raddle_graph *graph = graph_of(device, list, RADDLE_UNDIRECTED);
    const raddle_array values = raddle_host_array(numbers, RADDLE_F64, 3, 1),
                       predecessors = raddle_host_array(before, RADDLE_I32, 3, 1);
    OK(raddle_graph_run(graph, &PLAIN(RADDLE_SHORTEST_PATHS), &values, &predecessors, NULL));
    assert_memory_equal(before, ((int32_t[]){-1, 0, 1}), 3 * sizeof *before);
    before[1] = 2;
    FAILS(raddle_graph_verify(graph, &PLAIN(RADDLE_SHORTEST_PATHS), &values, &predecessors), RADDLE_INVALID,
          "predecessors");
    raddle_graph_free(graph);
}

TEST(a_bad_task_is_named) {
    raddle_graph *graph = subject();
    memset(numbers, 0, sizeof numbers);
    before[0] = VERTICES;
    const raddle_array zeros = raddle_host_array(numbers, RADDLE_F64, VERTICES, 1),
                       one = raddle_host_array(before, RADDLE_I32, 1, 1);
    const struct {
        raddle_graph_task task;
        const char *words;
    } cases[] = {{PLAIN(0), "algorithm is 0"},
                 {TASK(RADDLE_COLORING, .method = 3), "method"},
                 {TASK(RADDLE_COLORING, .distance = 3), "distance is 3"},
                 {TASK(RADDLE_COLORING, .distance = 2, .method = RADDLE_COLOR_MAX), "only largest-first"},
                 {TASK(RADDLE_BFS, .source = -1), "source -1"},
                 {TASK(RADDLE_PAGERANK, .damping = 1), "damping"},
                 {TASK(RADDLE_PAGERANK, .tolerance = NAN), "tolerance"},
                 {TASK(RADDLE_PAGERANK, .most_rounds = -1), "most_rounds"},
                 {TASK(RADDLE_PAGERANK, .teleports = &zeros), "sum to 0"},
                 {TASK(RADDLE_PAGERANK, .teleports = &one), "teleports"},
                 {TASK(RADDLE_BETWEENNESS, .sources = &one), "source 40"},
                 {TASK(RADDLE_BETWEENNESS, .sources = &zeros, .samples = 1), "not both"}};
    for (int i = 0; i < RD_COUNT(cases); i++)
        FAILS(raddle_graph_run(graph, &cases[i].task, NULL, NULL, NULL), RADDLE_INVALID, cases[i].words);
    FAILS(raddle_graph_run(graph, &PLAIN(RADDLE_ALL_PAIRS), &zeros, NULL, NULL), RADDLE_INVALID, "values");
    FAILS(raddle_graph_run(graph, &PLAIN(RADDLE_COMPONENTS), NULL, &zeros, NULL), RADDLE_INVALID, "predecessors");
    const raddle_array whole = raddle_host_array(before, RADDLE_I32, VERTICES, 1);
    FAILS(raddle_graph_run(graph, &PLAIN(RADDLE_PAGERANK), &whole, NULL, NULL), RADDLE_INVALID, "cannot hold");
    raddle_graph_free(graph);
}

TEST(pagerank_says_why_it_cannot_finish) {
    raddle_graph *negative = graph_of(device, weighted(grid_of(4), NEGATIVE), RADDLE_DIRECTED);
    raddle_graph *bipartite = graph_of(device, grid_of(3), RADDLE_UNDIRECTED);
    FAILS(raddle_graph_run(negative, &TASK(RADDLE_PAGERANK, .is_weighted = 1), NULL, NULL, NULL), RADDLE_INVALID,
          "negative weight");
    FAILS(raddle_graph_run(bipartite, &TASK(RADDLE_PAGERANK, .damping = 1 - 1e-12), NULL, NULL, NULL), RADDLE_INVALID,
          "still changes");
    raddle_graph_free(negative);
    raddle_graph_free(bipartite);
}

static int stop_after_the_start(void *unused, double done) { return (void)unused, done > 0; }

TEST(a_long_run_can_be_cancelled) {
    raddle_graph *graph = graph_of(device, clique_of(100), RADDLE_UNDIRECTED);
    static const raddle_graph_algorithm long_ones[] = {RADDLE_COLORING, RADDLE_PAGERANK, RADDLE_BETWEENNESS,
                                                       RADDLE_ALL_PAIRS};
    for (int i = 0; i < RD_COUNT(long_ones); i++)
        assert_int_equal(
            raddle_graph_run(graph, &TASK(long_ones[i], .progress = stop_after_the_start), NULL, NULL, NULL),
            RADDLE_CANCELLED);
    assert_int_equal(count_of(graph, PLAIN(RADDLE_COLORING)), 100);
    raddle_graph_free(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_one_wrong_value_is_caught),
        cmocka_unit_test(predecessors_in_a_cycle_of_no_weight_are_caught), cmocka_unit_test(a_bad_task_is_named),
        cmocka_unit_test(pagerank_says_why_it_cannot_finish), cmocka_unit_test(a_long_run_can_be_cancelled)};
    OK(raddle_device_open("cpu", NULL, &device));
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    raddle_device_close(device);
    return failures != 0;
}
