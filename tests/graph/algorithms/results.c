/* Results in buffers, against those in host memory. */
#include <math.h>

#include "base/sizes.h"
#include "graph/algorithms/made.h"
#include "graph/algorithms/placed.h"
#include "support/random.h"

static raddle_array room_for(raddle_type type, int64_t rows, int64_t columns) {
    return raddle_host_array(test_calloc((size_t)(rows * columns + 1), sizeof(double)), type, rows, columns);
}

/* Both give the same bytes and count, or the same failure. */
static raddle_status compare(raddle_graph *graph, raddle_graph_task task, raddle_type type, int64_t offset) {
    const raddle_graph_info *info = raddle_graph_describe(graph);
    const int64_t rows = info->columns && task.algorithm == RADDLE_COLORING ? info->columns : info->vertices;
    const int has_paths = task.algorithm == RADDLE_BFS || task.algorithm == RADDLE_SHORTEST_PATHS;
    const raddle_array values = room_for(type, rows, task.algorithm == RADDLE_ALL_PAIRS ? rows : 1),
                       before = room_for(offset % 8 ? RADDLE_I32 : RADDLE_I64, rows, 1);
    const raddle_array values_there = placed(device, values, offset), before_there = placed(device, before, offset);
    raddle_graph_summary here = {.size = sizeof here}, there = here;
    const raddle_status status = raddle_graph_run(graph, &task, &values, has_paths ? &before : NULL, &here);
    char message[400];
    (void)snprintf(message, sizeof message, "%s", raddle_last_error());
    assert_int_equal(raddle_graph_run(graph, &task, &values_there, has_paths ? &before_there : NULL, &there), status);
    if (status != RADDLE_OK) assert_string_equal(raddle_last_error(), message);
    assert_int_equal(there.count, here.count);
    if (status == RADDLE_OK && type == RADDLE_F64)
        OK(raddle_graph_verify(graph, &task, &values_there, has_paths ? &before_there : NULL));
    expect_and_free(&values_there, status == RADDLE_OK ? values.data : NULL);
    expect_and_free(&before_there, status == RADDLE_OK ? before.data : NULL);
    test_free(values.data);
    test_free(before.data);
    return status;
}

TEST(each_algorithm_fills_each_type) {
    const raddle_graph_task tasks[] = {PLAIN(RADDLE_COLORING),
                                       TASK(RADDLE_COLORING, .improves = 1),
                                       PLAIN(RADDLE_INDEPENDENT_SET),
                                       PLAIN(RADDLE_COMPONENTS),
                                       PLAIN(RADDLE_BFS),
                                       PLAIN(RADDLE_SHORTEST_PATHS),
                                       TASK(RADDLE_PAGERANK, .most_rounds = 4),
                                       TASK(RADDLE_BETWEENNESS, .samples = 1),
                                       PLAIN(RADDLE_ALL_PAIRS)};
    raddle_graph *graphs[] = {graph_of(device, random_arcs(1, 300, 350, 1), RADDLE_DIRECTED),
                              graph_of(device, weighted(grid_of(9), WHOLE), RADDLE_UNDIRECTED),
                              graph_of(device, weighted(random_arcs(2, 130, 900, 2), REAL), RADDLE_DIRECTED),
                              graph_of(device, random_arcs(3, 40, 90, 1), RADDLE_MATRIX)};
    int misfits = 0;
    for (int g = 0; g < RD_COUNT(graphs); g++) {
        for (int t = 0; t < RD_COUNT(tasks); t++)
            for (raddle_type type = RADDLE_F32; type <= RADDLE_I64; type++) {
                const raddle_status status = compare(graphs[g], tasks[t], type, (g + t + (int)type) % 2 ? 8 : 3);
                if (type <= RADDLE_BF16 || type == RADDLE_F64) OK(status);
                misfits += status != RADDLE_OK;
            }
        raddle_graph_free(graphs[g]);
    }
    assert_true(misfits > 0);
}

/* The distances in a star are its weights. These have few bits, so that many lie halfway between narrower numbers. */
TEST(values_are_rounded_as_on_the_host) {
    uint64_t seed = 1;
    arc_list star = {.vertices = 20000};
    for (int leaf = 1; leaf < star.vertices; leaf++) {
        const int bits = 1 + (int)random_below(&seed, 30), exponent = (int)random_below(&seed, 330) - 170;
        const double digits = (double)(random_below(&seed, INT64_C(2) << bits) - (INT64_C(1) << bits));
        add_weighted_arc(&star, 0, leaf, ldexp(digits, leaf % 100 ? exponent / (1 + leaf % 2 * 5) - bits : -1060));
    }
    raddle_graph *graph = graph_of(device, star, RADDLE_DIRECTED);
    for (raddle_type type = RADDLE_F32; type <= RADDLE_BF16; type++)
        OK(compare(graph, PLAIN(RADDLE_SHORTEST_PATHS), type, 0));
    raddle_graph_free(graph);
}

TEST(integers_hold_just_their_range) {
    static const struct {
        raddle_type type;
        double lowest, highest;
    } ranges[] = {{RADDLE_U8, 0, 255},
                  {RADDLE_I8, -128, 127},
                  {RADDLE_I32, -0x1p31, 0x1p31 - 1},
                  {RADDLE_I64, -0x1p63, 0x1p63 - 1024}};
    for (int r = 0; r < RD_COUNT(ranges); r++) {
        const double low = ranges[r].lowest, high = ranges[r].highest, step = r == 3 ? 1024 : 1;
        const double distances[] = {low, high, low - (r == 3 ? 2 * step : step), high + step, 1.5, 1e-300, 1e300};
        for (int d = 0; d < RD_COUNT(distances); d++) {
            arc_list list = {.vertices = 3};
            add_weighted_arc(&list, 0, 1, 1);
            add_weighted_arc(&list, 0, 2, distances[d]);
            add_weighted_arc(&list, 1, 0, 0.5); /* with whole weights alone, 2^53 would be an overflow */
            raddle_graph *graph = graph_of(device, list, RADDLE_DIRECTED);
            const raddle_status status = compare(graph, PLAIN(RADDLE_SHORTEST_PATHS), ranges[r].type, 0);
            if (d < 2) OK(status);
            else FAILS(status, RADDLE_INVALID, "in row 2 and column 0 (from 0), does not fit");
            raddle_graph_free(graph);
        }
    }
}

TEST(all_pairs_sees_cycles_and_long_paths) {
    arc_list cycle = weighted(random_arcs(4, 90, 200, 1), WHOLE), path = {.vertices = 70};
    cycle.ends[0][0] = cycle.ends[1][1] = 80, cycle.ends[0][1] = cycle.ends[1][0] = 85, cycle.weights[0] = -2000;
    for (int vertex = 1; vertex < path.vertices; vertex++) add_weighted_arc(&path, vertex - 1, vertex, 0x1p22 + 1);
    raddle_graph *graph = graph_of(device, cycle, RADDLE_DIRECTED);
    FAILS(compare(graph, PLAIN(RADDLE_ALL_PAIRS), RADDLE_F64, 0), RADDLE_INVALID, "negative weight");
    raddle_graph_free(graph);
    graph = graph_of(device, path, RADDLE_UNDIRECTED); /* f32 is tried first, and would round */
    OK(compare(graph, PLAIN(RADDLE_ALL_PAIRS), RADDLE_F64, 0));
    raddle_graph_free(graph);
}

TEST(results_do_not_visit_the_host) {
    enum { VERTICES = 40000, FEW = 400 };
    for (raddle_graph_algorithm algorithm = RADDLE_COLORING; algorithm <= RADDLE_ALL_PAIRS; algorithm++) {
        const int rows = algorithm == RADDLE_ALL_PAIRS ? FEW : VERTICES, columns = rows == FEW ? FEW : 1;
        raddle_graph *graph = graph_of(device, weighted(random_arcs(5, rows, 3 * rows, 1), WHOLE), RADDLE_UNDIRECTED);
        const raddle_array values = placed(device, raddle_host_array(NULL, RADDLE_F64, rows, columns), 0),
                           before = placed(device, raddle_host_array(NULL, RADDLE_I64, rows, 1), 0);
        const raddle_graph_task task = TASK(algorithm, .most_rounds = 1, .samples = 1);
        const int has_paths = algorithm == RADDLE_BFS || algorithm == RADDLE_SHORTEST_PATHS;
        (void)traffic_of(device);
        OK(raddle_graph_run(graph, &task, &values, has_paths ? &before : NULL, NULL));
        assert_in_range(traffic_of(device).downloaded, 0, VERTICES);
        OK(raddle_graph_verify(graph, &task, &values, has_paths ? &before : NULL));
        expect_and_free(&values, NULL);
        expect_and_free(&before, NULL);
        raddle_graph_free(graph);
    }
}

TEST(teleports_and_sources_may_be_in_buffers) {
    raddle_graph *graph = graph_of(device, grid_of(2), RADDLE_UNDIRECTED);
    const raddle_array given = raddle_host_array((const int32_t[]){0, 3, 0, 1}, RADDLE_I32, 4, 1);
    const raddle_array there = placed(device, given, 5);
    for (raddle_graph_algorithm algorithm = RADDLE_PAGERANK; algorithm <= RADDLE_BETWEENNESS; algorithm++) {
        double expected[4];
        memcpy(expected, solve(graph, TASK(algorithm, .teleports = &given, .sources = &given), NULL), sizeof expected);
        assert_memory_equal(solve(graph, TASK(algorithm, .teleports = &there, .sources = &there), NULL), expected,
                            sizeof expected);
    }
    FAILS(raddle_graph_verify(graph, &PLAIN(RADDLE_COMPONENTS), &there, NULL), RADDLE_INVALID, "the result is wrong");
    expect_and_free(&there, given.data);
    raddle_graph_free(graph);
}

TEST(bad_buffers_are_refused) {
    raddle_device *other;
    OK(raddle_device_open("cpu", NULL, &other));
    raddle_graph *graph = graph_of(device, grid_of(2), RADDLE_UNDIRECTED);
    const raddle_array column = raddle_host_array(NULL, RADDLE_I32, 4, 1), foreign = placed(other, column, 0),
                       own = placed(device, column, 0);
    raddle_array late = own, brief = own;
    late.offset = 20, brief.rows = 3;
    FAILS(raddle_graph_run(graph, &PLAIN(RADDLE_BFS), &foreign, NULL, NULL), RADDLE_INVALID, "another raddle_device");
    FAILS(raddle_graph_run(graph, &PLAIN(RADDLE_BFS), NULL, &late, NULL), RADDLE_INVALID, "their buffer has 32");
    FAILS(raddle_graph_run(graph, &PLAIN(RADDLE_BFS), &brief, NULL, NULL), RADDLE_INVALID, "they must be 4 by 1");
    OK(raddle_graph_run(graph, &PLAIN(RADDLE_BFS), NULL, &own, NULL));
    expect_and_free(&own, (const int32_t[]){-1, 0, 0, 1});
    expect_and_free(&foreign, NULL);
    raddle_graph_free(graph);
    raddle_device_close(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_algorithm_fills_each_type), cmocka_unit_test(values_are_rounded_as_on_the_host),
        cmocka_unit_test(integers_hold_just_their_range), cmocka_unit_test(all_pairs_sees_cycles_and_long_paths),
        cmocka_unit_test(results_do_not_visit_the_host),  cmocka_unit_test(teleports_and_sources_may_be_in_buffers),
        cmocka_unit_test(bad_buffers_are_refused)};
    RUN_ON_DEVICE(tests);
}
