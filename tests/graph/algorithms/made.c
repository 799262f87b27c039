#include "graph/algorithms/made.h"

#include <stdlib.h>

#include "support/random.h"

void add_arc(arc_list *list, int64_t from, int64_t to) {
    if (!(list->count & (list->count - 1)))
        list->ends = test_realloc(list->ends, (size_t)(2 * list->count + 1) * sizeof *list->ends);
    list->ends[list->count][0] = (int32_t)from, list->ends[list->count++][1] = (int32_t)to;
}

void add_weighted_arc(arc_list *list, int64_t from, int64_t to, double weight) {
    if (!(list->count & (list->count - 1)))
        list->weights = test_realloc(list->weights, (size_t)(2 * list->count + 1) * sizeof weight);
    list->weights[list->count] = weight;
    add_arc(list, from, to);
}

arc_list grid_of(int side) {
    arc_list list = {.vertices = (int64_t)side * side};
    for (int64_t vertex = 0; vertex < list.vertices; vertex++) {
        if (vertex % side) add_arc(&list, vertex - 1, vertex);
        if (vertex >= side) add_arc(&list, vertex - side, vertex);
    }
    return list;
}

arc_list clique_of(int vertices) {
    arc_list list = {.vertices = vertices};
    for (int to = 0; to < vertices; to++)
        for (int from = 0; from < to; from++) add_arc(&list, from, to);
    return list;
}

arc_list random_arcs(uint64_t seed, int vertices, int count, int skew) {
    arc_list list = {.vertices = vertices};
    for (int arc = 0; arc < count; arc++) {
        int64_t ends[] = {vertices - 1, vertices - 1};
        for (int draw = 0; draw < 2 * skew; draw++) ends[draw % 2] = random_below(&seed, ends[draw % 2] + 1);
        add_arc(&list, ends[0], ends[1]);
    }
    return list;
}

arc_list weighted(arc_list list, weighting kind) {
    uint64_t seed = (uint64_t)list.count;
    list.weights = test_calloc((size_t)list.count + 1, sizeof *list.weights);
    for (int64_t arc = 0; arc < list.count; arc++) {
        const double whole = (double)random_below(&seed, kind == WITH_ZEROS ? 3 : 1000);
        const double rise =
            (double)(rd_mix((uint64_t)list.ends[arc][1]) % 900) - (double)(rd_mix((uint64_t)list.ends[arc][0]) % 900);
        list.weights[arc] = kind == REAL       ? exp(whole / 100) / 7
                            : kind == NEGATIVE ? whole + rise
                                               : whole + (kind == WHOLE);
    }
    return list;
}

raddle_graph *graph_of(raddle_device *on, arc_list list, raddle_graph_kind kind) {
    const raddle_array from = {sizeof from, RADDLE_I32, list.ends, list.count, 1, .row_bytes = sizeof *list.ends};
    const raddle_array to = {sizeof to,  RADDLE_I32, list.ends ? *list.ends + 1 : NULL,
                             list.count, 1,          .row_bytes = sizeof *list.ends};
    const raddle_array weights = raddle_host_array(list.weights, RADDLE_F64, list.count, 1);
    const raddle_graph_options options = {.size = sizeof options, .kind = kind};
    raddle_graph *graph;
    OK(raddle_graph_from_arcs(on, list.vertices, &from, &to, list.weights ? &weights : NULL, &options, &graph));
    test_free(list.ends);
    test_free(list.weights);
    return graph;
}

const double *solve(raddle_graph *graph, raddle_graph_task task, int64_t *count) {
    static double *room;
    const raddle_graph_info *info = raddle_graph_describe(graph);
    const int64_t rows =
        task.algorithm == RADDLE_COLORING && info->kind == RADDLE_MATRIX ? info->columns : info->vertices;
    const int64_t columns = task.algorithm == RADDLE_ALL_PAIRS ? rows : 1;
    free(room);
    room = calloc((size_t)(rows * (columns + 1) + 1), sizeof *room);
    const raddle_array values = raddle_host_array(room, RADDLE_F64, rows, columns);
    const raddle_array before = raddle_host_array(room + rows * columns, RADDLE_I64, rows, 1);
    const raddle_array *predecessors =
        task.algorithm == RADDLE_BFS || task.algorithm == RADDLE_SHORTEST_PATHS ? &before : NULL;
    raddle_graph_summary summary = {.size = sizeof summary};
    OK(raddle_graph_run(graph, &task, &values, predecessors, &summary));
    OK(raddle_graph_verify(graph, &task, &values, predecessors));
    if (count) *count = summary.count;
    return room;
}

int64_t count_of(raddle_graph *graph, raddle_graph_task task) {
    int64_t count;
    (void)solve(graph, task, &count);
    return count;
}
