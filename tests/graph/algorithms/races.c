/* A small run of each kernel that has barriers, for Oclgrind to watch for races and stray accesses. */
#include "graph/algorithms/made.h"

TEST(each_algorithm) {
    arc_list list = random_arcs(2, 70, 300, 2);
    for (int leaf = 30; leaf < 70; leaf++) add_arc(&list, 0, leaf);
    raddle_graph *graph = graph_of(device, weighted(list, WHOLE), RADDLE_UNDIRECTED);
    for (raddle_graph_algorithm algorithm = RADDLE_COLORING; algorithm <= RADDLE_ALL_PAIRS; algorithm++)
        assert_true(count_of(graph, TASK(algorithm, .most_rounds = 2, .samples = 2)) > 0);
    raddle_graph_free(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_algorithm)};
    RUN_ON_DEVICE(tests);
}
