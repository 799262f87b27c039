/* Finds a negative cycle long before Bellman and Ford's count of rounds would prove that there is one. */
#ifndef RD_GRAPH_NEGATIVE_CYCLE_H
#define RD_GRAPH_NEGATIVE_CYCLE_H

#include "graph/graph.h"

/* Fails, naming a vertex of the cycle, if the distances so far show one. It may miss one. */
raddle_status rd_look_for_negative_cycle(const raddle_graph *graph, const double *distances);

/* The same failure, where only its existence is known. */
raddle_status rd_fail_for_negative_cycle(const raddle_graph *graph, int64_t vertex_or_none);

#endif
