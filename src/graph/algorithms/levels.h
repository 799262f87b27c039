/* Breadth-first search, which shortest paths and betweenness use too. */
#ifndef RD_GRAPH_LEVELS_H
#define RD_GRAPH_LEVELS_H

#include "graph/algorithms/run.h"

typedef struct {
    int64_t reached;
    u32 count; /* of levels */
} rd_levels;

/* Leaves each vertex's level in RD_LEVELS_SLOT. With `distances`, only arcs on shortest paths are followed. */
raddle_status rd_find_levels(rd_graph_run *run, u32 source, const rd_buffer *distances, const rd_progress *progress,
                             rd_levels *out);

/* Gives the task its predecessors by those levels. */
raddle_status rd_find_predecessors(rd_graph_run *run, const rd_buffer *distances);

/* The largest frontier that `steer`'s one group should take. */
u32 rd_most_alone(const rd_graph_run *run, const rd_kernel *steer, const rd_view *view);

#endif
