/* A small run of each kernel, for Oclgrind to watch for races and stray accesses. */
#include <stdlib.h>

#include "graph/algorithms/made.h"
#include "graph/algorithms/placed.h"

TEST(each_algorithm) {
    arc_list list = random_arcs(2, 70, 300, 2);
    for (int leaf = 30; leaf < 70; leaf++) add_arc(&list, 0, leaf);
    raddle_graph *graph = graph_of(device, weighted(list, WHOLE), RADDLE_UNDIRECTED);
    for (raddle_graph_algorithm algorithm = RADDLE_COLORING; algorithm <= RADDLE_ALL_PAIRS; algorithm++)
        assert_true(count_of(graph, TASK(algorithm, .most_rounds = 2, .samples = 2)) > 0);
    assert_true(count_of(graph, TASK(RADDLE_COLORING, .method = RADDLE_COLOR_MAX_MIN)) > 0);
    raddle_graph_free(graph);
}

/* The hub's leaves are too many for one group, and they meet at the same few vertices. */
TEST(frontiers_that_all_groups_share) {
    for (int has_weights = 0; has_weights < 2; has_weights++) {
        arc_list list = {.vertices = 300};
        for (int leaf = 4; leaf < 300; leaf++) {
            add_arc(&list, 0, leaf);
            add_arc(&list, leaf, 1 + leaf % 3);
        }
        raddle_graph *graph = graph_of(device, has_weights ? weighted(list, WHOLE) : list, RADDLE_DIRECTED);
        assert_int_equal(count_of(graph, PLAIN(RADDLE_SHORTEST_PATHS)), 300);
        raddle_graph_free(graph);
    }
}

TEST(results_in_buffers) {
    raddle_graph *graph = graph_of(device, grid_of(5), RADDLE_UNDIRECTED);
    const raddle_array matrix = placed(device, raddle_host_array(NULL, RADDLE_U8, 25, 25), 1),
                       column = placed(device, raddle_host_array(NULL, RADDLE_I8, 25, 1), 1);
    OK(raddle_graph_run(graph, &PLAIN(RADDLE_ALL_PAIRS), &matrix, NULL, NULL));
    OK(raddle_graph_verify(graph, &PLAIN(RADDLE_ALL_PAIRS), &matrix, NULL));
    FAILS(raddle_graph_run(graph, &TASK(RADDLE_PAGERANK, .most_rounds = 1), &column, NULL, NULL), RADDLE_INVALID,
          "in row 0");
    expect_and_free(&matrix, NULL);
    expect_and_free(&column, NULL);
    raddle_graph_free(graph);
}

/* Enough arcs for two groups to sort, with repeats and self-loops. */
TEST(arcs_in_buffers) {
    enum { VERTICES = 16, ARCS = 4100 };
    static int32_t columns[3][ARCS];
    raddle_array there[3];
    for (int i = 0; i < ARCS; i++)
        columns[0][i] = i % VERTICES, columns[1][i] = i / 17 % VERTICES, columns[2][i] = ARCS - i;
    for (int i = 0; i < 3; i++) there[i] = placed(device, raddle_host_array(columns[i], RADDLE_I32, ARCS, 1), 0);
    const raddle_graph_options options = {.size = sizeof options, .kind = RADDLE_UNDIRECTED};
    raddle_graph *graph;
    (void)traffic_of(device);
    OK(raddle_graph_from_arcs(device, VERTICES, &there[0], &there[1], &there[2], &options, &graph));
    assert_in_range(traffic_of(device).downloaded, 1, ARCS);
    assert_int_equal(raddle_graph_describe(graph)->arcs, VERTICES * (VERTICES - 1));
    for (int i = 0; i < 3; i++) expect_and_free(&there[i], columns[i]);
    raddle_graph_free(graph);
}

int main(void) {
    setenv("OCLGRIND_COMPUTE_UNITS", "4", 1); /* with one, a single group does everything */
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_algorithm),
                                       cmocka_unit_test(frontiers_that_all_groups_share),
                                       cmocka_unit_test(results_in_buffers), cmocka_unit_test(arcs_in_buffers)};
    RUN_ON_DEVICE(tests);
}
