/* The rounded copy of a graph's rows. */
#ifndef RD_SEARCH_GRAPH_CODES_H
#define RD_SEARCH_GRAPH_CODES_H

#include "search/graph/parts.h"

/* True once the rows have doubled, or a third have gone. */
static inline bool rd_frame_is_stale(const rd_graph *graph, int64_t rows) { return rows >= 2 * graph->framed; }

/* Fits a draft's frame to a sample of `rows`, and queues the writing of all its records, in buffers of its own.
 * `has_moved` says that the old centre was so far from these rows that links found by its codes are not to be trusted.
 */
raddle_status rd_graph_reframe(rd_graph *draft, rd_queue *queue, const rd_row_source *source, const rd_shuffle *rows,
                               bool *has_moved);

/* Queues the writing of the records from row `first` on. */
raddle_status rd_graph_encode_rows(const rd_graph *graph, rd_queue *queue, const rd_row_source *source, int64_t first);

/* Queues the writing of some queries' records into RD_GRAPH_SLOT_VECTORS. */
raddle_status rd_graph_encode_queries(const rd_graph *graph, rd_queue *queue, const rd_buffer *queries, int64_t first,
                                      int64_t count);

#endif
