/* Hard inputs whose answers are known. */
#include <math.h>

#include "graph/algorithms/made.h"

#define NEAR(value, expected, slack)                                                                                   \
    do {                                                                                                               \
        const double found_ = (value);                                                                                 \
        if (!(fabs(found_ - (expected)) <= (slack)))                                                                   \
            fail_msg("%s is %.12g, not %.12g", #value, found_, (double)(expected));                                    \
    } while (0)

typedef struct {
    int from, to;
    double weight;
} arc;

static raddle_graph *listed(int vertices, raddle_graph_kind kind, const arc *arcs, size_t count) {
    arc_list list = {.vertices = vertices};
    for (size_t i = 0; i < count; i++) add_weighted_arc(&list, arcs[i].from, arcs[i].to, arcs[i].weight);
    return graph_of(device, list, kind);
}

#define DIRECTED(vertices, ...)                                                                                        \
    listed(vertices, RADDLE_DIRECTED, (arc[]){__VA_ARGS__}, sizeof((arc[]){__VA_ARGS__}) / sizeof(arc))

TEST(isolated_vertices_count) {
    raddle_graph *graph = DIRECTED(4, {1, 0, 1}, {1, 1, 1});
    int64_t count;
    assert_int_equal(count_of(graph, PLAIN(RADDLE_COLORING)), 2);
    assert_int_equal(count_of(graph, PLAIN(RADDLE_COMPONENTS)), 3);
    const double *members = solve(graph, PLAIN(RADDLE_INDEPENDENT_SET), &count);
    assert_true(count == 3 && members[2] == 1 && members[3] == 1);
    raddle_graph_free(graph);
}

TEST(dangling_rank_is_shared_out) {
    raddle_graph *star = DIRECTED(4, {1, 0, 1}, {2, 0, 1}, {3, 0, 1}), *path = DIRECTED(3, {0, 1, 1}, {1, 2, 1});
    const double *ranks = solve(star, PLAIN(RADDLE_PAGERANK), NULL);
    for (int vertex = 0; vertex < 4; vertex++) NEAR(ranks[vertex], vertex ? 0.152672 : 0.541985, 1e-6);
    ranks = solve(path, PLAIN(RADDLE_PAGERANK), NULL);
    for (int vertex = 0; vertex < 3; vertex++)
        NEAR(ranks[vertex], ((double[]){0.184417, 0.341171, 0.474412})[vertex], 1e-6);
    raddle_graph_free(star);
    raddle_graph_free(path);
}

/* All rank returns to vertex 0, so it has 1 / (1 + d), and the others share the rest as 1 to 3. */
TEST(rank_follows_weights_and_teleports) {
    raddle_graph *graph = DIRECTED(3, {0, 1, 1}, {0, 2, 3});
    const raddle_array teleports = raddle_host_array((const int32_t[]){5, 0, 0}, RADDLE_I32, 3, 1);
    const double *ranks =
        solve(graph, TASK(RADDLE_PAGERANK, .is_weighted = 1, .damping = 0.6, .teleports = &teleports), NULL);
    for (int vertex = 0; vertex < 3; vertex++) NEAR(ranks[vertex], ((double[]){0.625, 0.09375, 0.28125})[vertex], 1e-8);
    assert_int_equal(count_of(graph, TASK(RADDLE_PAGERANK, .most_rounds = 3)), 3);
    raddle_graph_free(graph);
}

/* Plain rounds would take 100 on the grid. On the ring, momentum diverges. */
TEST(momentum_is_kept_only_where_it_helps) {
    arc_list list = {.vertices = 101};
    for (int vertex = 0; vertex <= 100; vertex++) add_arc(&list, vertex, (vertex + 1) % 100);
    raddle_graph *grid = graph_of(device, grid_of(31), RADDLE_UNDIRECTED),
                 *ring = graph_of(device, list, RADDLE_DIRECTED);
    assert_in_range(count_of(grid, PLAIN(RADDLE_PAGERANK)), 20, 56);
    assert_in_range(count_of(ring, PLAIN(RADDLE_PAGERANK)), 90, 150);
    raddle_graph_free(grid);
    raddle_graph_free(ring);
}

TEST(all_pairs_of_a_dissected_grid) {
    raddle_graph *graph = graph_of(device, weighted(grid_of(23), NEGATIVE), RADDLE_DIRECTED);
    assert_int_equal(count_of(graph, PLAIN(RADDLE_ALL_PAIRS)), 276 * 276 - 529); /* arcs lead right and down */
    raddle_graph_free(graph);
}

TEST(a_hub_of_like_ranks_converges_in_f32) {
    enum { VERTICES = 200000 };
    static float ranks[VERTICES];
    arc_list star = {.vertices = VERTICES};
    for (int leaf = 1; leaf < VERTICES; leaf++) add_arc(&star, leaf, 0);
    raddle_graph *graph = graph_of(device, star, RADDLE_DIRECTED);
    const raddle_array values = raddle_host_array(ranks, RADDLE_F32, VERTICES, 1);
    OK(raddle_graph_run(graph, &PLAIN(RADDLE_PAGERANK), &values, NULL, NULL));
    OK(raddle_graph_verify(graph, &PLAIN(RADDLE_PAGERANK), &values, NULL));
    NEAR(ranks[0], 0.85 / 1.85, 2e-5);
    raddle_graph_free(graph);
}

TEST(the_least_of_repeated_arcs_counts_and_loops_do_not) {
    raddle_graph *graph = DIRECTED(3, {0, 1, 7}, {0, 1, 3}, {0, 1, 9}, {1, 1, 5}, {1, 2, 3});
    NEAR(solve(graph, PLAIN(RADDLE_SHORTEST_PATHS), NULL)[1], 3, 0);
    const double expected[] = {0, 3, 6, INFINITY, 0, 3, INFINITY, INFINITY, 0};
    assert_memory_equal(solve(graph, PLAIN(RADDLE_ALL_PAIRS), NULL), expected, sizeof expected);
    raddle_graph_free(graph);
}

TEST(long_distances_are_exact_or_refused) {
    raddle_graph *graph = DIRECTED(5, {0, 1, 2e9}, {1, 2, 2e9}, {2, 3, 2e9});
    raddle_graph *past_f32 = DIRECTED(3, {0, 1, 0x1p24 - 1}, {1, 2, 2}),
                 *past_f64 = DIRECTED(3, {0, 1, 0x1p53 - 1}, {1, 2, 2});
    for (int all = 0; all < 2; all++) {
        const raddle_graph_task task = PLAIN(all ? RADDLE_ALL_PAIRS : RADDLE_SHORTEST_PATHS);
        const double *distances = solve(graph, task, NULL);
        assert_true(distances[3] == 6e9 && distances[4] == INFINITY);
        NEAR(solve(past_f32, task, NULL)[2], 0x1p24 + 1, 0);
        FAILS(raddle_graph_run(past_f64, &task, NULL, NULL, NULL), RADDLE_INVALID, "overflows");
    }
    raddle_graph_free(graph);
    raddle_graph_free(past_f32);
    raddle_graph_free(past_f64);
}

TEST(a_negative_cycle_is_reported_if_it_can_be_reached) {
    raddle_graph *graph = DIRECTED(5, {0, 1, 1}, {1, 2, -2}, {2, 1, 1}, {2, 3, 1}, {3, 4, -1});
    FAILS(raddle_graph_run(graph, &PLAIN(RADDLE_SHORTEST_PATHS), NULL, NULL, NULL), RADDLE_INVALID, "negative weight");
    FAILS(raddle_graph_run(graph, &PLAIN(RADDLE_ALL_PAIRS), NULL, NULL, NULL), RADDLE_INVALID, "negative weight");
    NEAR(solve(graph, TASK(RADDLE_SHORTEST_PATHS, .source = 3), NULL)[4], -1, 0);
    raddle_graph_free(graph);
}

/* 0.1 + 0.4 - 0.4 is less than 0.1, so no path from the source has that length. */
TEST(a_cycle_that_rounding_shortens_is_named) {
    for (int vertices = 3; vertices <= 9; vertices += 6) { /* the first runs out of rounds, and the second settles */
        raddle_graph *graph = DIRECTED(vertices, {0, 1, 0.1}, {1, 2, 0.4}, {2, 1, -0.4});
        int32_t before[9];
        const raddle_array predecessors = raddle_host_array(before, RADDLE_I32, vertices, 1);
        FAILS(raddle_graph_run(graph, &PLAIN(RADDLE_SHORTEST_PATHS), NULL, &predecessors, NULL), RADDLE_INVALID,
              "rounding");
        raddle_graph_free(graph);
    }
}

static int count_reports(void *reports, double done) { return (void)done, ++*(int *)reports > 2000; }

/* Counting rounds would take 90,000 of them. */
TEST(a_negative_cycle_in_a_large_graph_is_found_early) {
    arc_list list = weighted(grid_of(300), WHOLE);
    list.weights[100] = -1;
    raddle_graph *graph = graph_of(device, list, RADDLE_UNDIRECTED);
    int reports = 0;
    const raddle_graph_task task = TASK(RADDLE_SHORTEST_PATHS, .progress = count_reports, .progress_context = &reports);
    FAILS(raddle_graph_run(graph, &task, NULL, NULL, NULL), RADDLE_INVALID, "by way of vertex");
    raddle_graph_free(graph);
}

/* The larger needs more colours than one window holds, and has more neighbours to await than a group lists. */
TEST(a_clique_needs_a_colour_for_each_vertex) {
    static const int sizes[] = {32, 33, 70, 2100};
    for (int i = 0; i < 4; i++) {
        raddle_graph *graph = graph_of(device, clique_of(sizes[i]), RADDLE_DIRECTED);
        for (raddle_coloring_method method = 0; method <= (i < 3 ? RADDLE_COLOR_MAX_MIN : 0); method++)
            assert_int_equal(count_of(graph, TASK(RADDLE_COLORING, .method = method)), sizes[i]);
        assert_int_equal(count_of(graph, PLAIN(RADDLE_INDEPENDENT_SET)), 1);
        raddle_graph_free(graph);
    }
}

TEST(improving_finds_two_colours_for_a_grid) {
    raddle_graph *graph = graph_of(device, grid_of(40), RADDLE_UNDIRECTED);
    assert_in_range(count_of(graph, PLAIN(RADDLE_COLORING)), 3, 5);
    assert_int_equal(count_of(graph, TASK(RADDLE_COLORING, .improves = 1)), 2);
    assert_in_range(count_of(graph, TASK(RADDLE_COLORING, .distance = 2, .improves = 1)), 5, 7);
    raddle_graph_free(graph);
}

TEST(columns_that_share_a_row_differ) {
    arc_list band = {.vertices = 50};
    for (int entry = 0; entry < 150; entry++) add_arc(&band, entry / 3, entry / 3 + entry % 3);
    raddle_graph *graph = graph_of(device, band, RADDLE_MATRIX);
    assert_int_equal(count_of(graph, TASK(RADDLE_COLORING, .improves = 1)), 3);
    const double *colors = solve(graph, PLAIN(RADDLE_COLORING), NULL);
    for (int row = 0; row < 50; row++) assert_true(colors[row] != colors[row + 1] && colors[row] != colors[row + 2]);
    raddle_graph_free(graph);
}

TEST(path_counts_pass_any_integer) {
    raddle_graph *graph = graph_of(device, grid_of(50), RADDLE_UNDIRECTED);
    NEAR(solve(graph, PLAIN(RADDLE_BETWEENNESS), NULL)[24 * 50 + 24] / 2, 90107.6986, 1e-4);
    raddle_graph_free(graph);
}

/* 1,500 diamonds in a row have 2^1500 paths, and all of them pass each joint. */
TEST(path_counts_pass_a_double) {
    enum { VERTICES = 4501 };
    arc_list chain = {.vertices = VERTICES};
    for (int vertex = 1; vertex < VERTICES; vertex++)
        if (vertex % 3) add_arc(&chain, vertex - vertex % 3, vertex), add_arc(&chain, vertex, vertex - vertex % 3 + 3);
    raddle_graph *graph = graph_of(device, chain, RADDLE_UNDIRECTED);
    const raddle_array first = raddle_host_array((const int32_t[]){0}, RADDLE_I32, 1, 1);
    const double *scores = solve(graph, TASK(RADDLE_BETWEENNESS, .sources = &first), NULL);
    for (int joint = 3; joint < VERTICES; joint += 3) NEAR(scores[joint], VERTICES - 1 - joint, 1e-6);
    raddle_graph_free(graph);
}

TEST(a_path_is_deeper_than_one_launch_goes) {
    enum { VERTICES = 40000 };
    for (int has_weights = 0; has_weights < 2; has_weights++) {
        arc_list path = {.vertices = VERTICES};
        for (int vertex = 1; vertex < VERTICES; vertex++) add_arc(&path, vertex - 1, vertex);
        raddle_graph *graph = graph_of(device, has_weights ? weighted(path, WHOLE) : path, RADDLE_DIRECTED);
        assert_int_equal(count_of(graph, TASK(RADDLE_SHORTEST_PATHS, .source = 1)), VERTICES - 1);
        assert_int_equal(count_of(graph, PLAIN(RADDLE_COMPONENTS)), 1);
        raddle_graph_free(graph);
    }
}

TEST(no_edges_and_no_vertices) {
    for (int vertices = 0; vertices <= 5; vertices += 5) {
        raddle_graph *graph = graph_of(device, (arc_list){.vertices = vertices}, RADDLE_DIRECTED);
        assert_int_equal(count_of(graph, TASK(RADDLE_COLORING, .improves = 1)), vertices > 0);
        assert_int_equal(count_of(graph, PLAIN(RADDLE_INDEPENDENT_SET)), vertices);
        assert_int_equal(count_of(graph, PLAIN(RADDLE_COMPONENTS)), vertices);
        assert_int_equal(count_of(graph, PLAIN(RADDLE_BETWEENNESS)), vertices);
        assert_int_equal(count_of(graph, PLAIN(RADDLE_ALL_PAIRS)), 0);
        NEAR(solve(graph, PLAIN(RADDLE_PAGERANK), NULL)[0], vertices ? 0.2 : 0, 1e-12);
        if (vertices) assert_int_equal(count_of(graph, PLAIN(RADDLE_BFS)), 1);
        raddle_graph_free(graph);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(isolated_vertices_count),
                                       cmocka_unit_test(dangling_rank_is_shared_out),
                                       cmocka_unit_test(rank_follows_weights_and_teleports),
                                       cmocka_unit_test(momentum_is_kept_only_where_it_helps),
                                       cmocka_unit_test(all_pairs_of_a_dissected_grid),
                                       cmocka_unit_test(a_hub_of_like_ranks_converges_in_f32),
                                       cmocka_unit_test(the_least_of_repeated_arcs_counts_and_loops_do_not),
                                       cmocka_unit_test(long_distances_are_exact_or_refused),
                                       cmocka_unit_test(a_negative_cycle_is_reported_if_it_can_be_reached),
                                       cmocka_unit_test(a_cycle_that_rounding_shortens_is_named),
                                       cmocka_unit_test(a_negative_cycle_in_a_large_graph_is_found_early),
                                       cmocka_unit_test(a_clique_needs_a_colour_for_each_vertex),
                                       cmocka_unit_test(improving_finds_two_colours_for_a_grid),
                                       cmocka_unit_test(columns_that_share_a_row_differ),
                                       cmocka_unit_test(path_counts_pass_any_integer),
                                       cmocka_unit_test(path_counts_pass_a_double),
                                       cmocka_unit_test(a_path_is_deeper_than_one_launch_goes),
                                       cmocka_unit_test(no_edges_and_no_vertices)};
    RUN_ON_DEVICE(tests);
}
