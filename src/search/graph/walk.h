/* Walks, for queries and for the rows that are being linked. */
#ifndef RD_SEARCH_GRAPH_WALK_H
#define RD_SEARCH_GRAPH_WALK_H

#include "search/graph/parts.h"

typedef struct {
    rd_walk_plan plan;
    const rd_kernel *kernel;
    int64_t most_groups;
    bool draws_tickets;
    rd_buffer allowed;
} rd_walker;

/* Chooses the kernel and takes its scratch memory, for up to `batch` probes at once. `allowed` may be NULL. */
raddle_status rd_walker_open(rd_walker *walker, const rd_graph *graph, rd_queue *queue, rd_walk_plan plan,
                             const rd_buffer *allowed, int64_t batch);

/* Queues routing and walking. The candidates are written from those of probe `first` on. */
raddle_status rd_walker_run(const rd_walker *walker, const rd_graph *graph, rd_queue *queue, rd_probes probes,
                            const rd_buffer *list, const rd_buffer *candidates, int64_t first);

#endif
