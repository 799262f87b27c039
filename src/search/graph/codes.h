/* The rounded copy of a graph's rows. */
#ifndef RD_SEARCH_GRAPH_CODES_H
#define RD_SEARCH_GRAPH_CODES_H

#include "search/graph/parts.h"

/* Fits the frame to a sample of the graph's rows. The centre is a new buffer, to be freed even if this fails. */
raddle_status rd_graph_fit_frame(rd_graph *graph, rd_queue *queue, const rd_row_source *source);

/* Queues the writing of the records from row `first` on. */
raddle_status rd_graph_encode_rows(const rd_graph *graph, rd_queue *queue, const rd_row_source *source, int64_t first);

/* Queues the writing of some queries' records into RD_GRAPH_SLOT_VECTORS. */
raddle_status rd_graph_encode_queries(const rd_graph *graph, rd_queue *queue, const rd_buffer *queries, int64_t first,
                                      int64_t count);

#endif
