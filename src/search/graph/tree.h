/* The entry tree, which says where walks start. Its rows are only hints: any numbers at all are safe. */
#ifndef RD_SEARCH_GRAPH_TREE_H
#define RD_SEARCH_GRAPH_TREE_H

#include "search/graph/parts.h"

enum { RD_FEWEST_SORTED = 1024 }; /* fewer walks than these share too little to be worth sorting */

/* Below the root. */
int64_t rd_tree_nodes(int32_t levels);

/* Queues the routing of probes into RD_GRAPH_SLOT_STARTS and RD_GRAPH_SLOT_NODES. `list` is for rows. */
raddle_status rd_tree_route(const rd_graph *graph, rd_queue *queue, rd_probes probes, const rd_buffer *list);

/* Writes the numbers of the probes just routed to RD_GRAPH_SLOT_ORDER, in the order of their nodes.
 * It waits for the queue. */
raddle_status rd_tree_order(const rd_graph *graph, rd_queue *queue, int64_t count);

/* Sorts rows by the node that they reach, so that those which are linked one after another share what is in the caches.
 * `list` is room for them on the device, and holds the result too. */
raddle_status rd_tree_sort(const rd_graph *graph, rd_queue *queue, u32 *rows, int64_t count, const rd_buffer *list);

/* Grows the tree afresh from the rows before `settled` and the first `taken` of `others`. Its buffer must have room for
 * rd_tree_levels(count) levels. */
raddle_status rd_tree_grow(rd_graph *graph, rd_queue *queue, int64_t settled, const rd_shuffle *others, int64_t taken);
int32_t rd_tree_levels(int64_t rows);

/* By then, growing it again costs little beside the changes themselves. */
static inline bool rd_tree_is_stale(const rd_graph *graph, int64_t rows) {
    return graph->levels ? graph->changes > rd_tree_nodes(rd_tree_levels(rows)) / 2 : rows > 0;
}

#endif
