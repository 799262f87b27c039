/* Graphs made for tests, and runs whose results are verified. */
#ifndef TESTS_GRAPH_MADE_H
#define TESTS_GRAPH_MADE_H

#include "support/harness.h"

typedef struct {
    int64_t vertices, count;
    int32_t (*ends)[2];
    double *weights; /* or NULL */
} arc_list;

void add_arc(arc_list *list, int64_t from, int64_t to);
void add_weighted_arc(arc_list *list, int64_t from, int64_t to, double weight);

arc_list grid_of(int side);
arc_list clique_of(int vertices);

/* With a skew of 1 the ends are uniform. More makes hubs of the low vertices. */
arc_list random_arcs(uint64_t seed, int vertices, int count, int skew);

typedef enum { WHOLE, WITH_ZEROS, REAL, NEGATIVE /* but with no negative cycle, if it stays directed */ } weighting;
arc_list weighted(arc_list list, weighting kind);

/* It frees the list. */
raddle_graph *graph_of(raddle_device *on, arc_list list, raddle_graph_kind kind);

/* Runs the task and verifies it. The values last until the next call. */
const double *solve(raddle_graph *graph, raddle_graph_task task, int64_t *count);
int64_t count_of(raddle_graph *graph, raddle_graph_task task);

#define TASK(which, ...) ((raddle_graph_task){.size = sizeof(raddle_graph_task), .algorithm = which, __VA_ARGS__})
#define PLAIN(which) TASK(which, .seed = 0)

#endif
