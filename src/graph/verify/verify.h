/* Plain serial checks of the algorithms' results. They share nothing with the kernels but the hash that breaks ties. */
#ifndef RD_GRAPH_VERIFY_H
#define RD_GRAPH_VERIFY_H

#include "base/progress.h"
#include "graph/algorithms/task.h"

typedef struct {
    const raddle_graph *graph;
    const rd_task *task;
    rd_csr outward, inward;
    int64_t vertices;
    rd_progress progress;
    double *values;         /* one column of them, or one row of all pairs */
    int64_t *predecessors;  /* or NULL */
    int64_t *marks, *queue; /* room for each vertex, and one more */
} rd_check;

#define rd_wrong(check, vertex, format, ...)                                                                           \
    rd_fail(RADDLE_INVALID, "the result is wrong: vertex %s " format, rd_name_vertex((check)->graph, vertex).text,     \
            __VA_ARGS__)

#define RD_NAME(check, vertex) rd_name_vertex((check)->graph, vertex).text

raddle_status rd_check_coloring(const rd_check *check);
raddle_status rd_check_independent_set(const rd_check *check);
raddle_status rd_check_components(const rd_check *check);
raddle_status rd_check_distances(const rd_check *check, int64_t source);
raddle_status rd_check_pagerank(const rd_check *check);
raddle_status rd_check_betweenness(const rd_check *check);

#endif
