/* A change is made to a draft, which shares the graph's arrays until it needs its own, and then replaces the graph or
 * is dropped. A brief change, for which copying the links would be most of the work, writes to the graph's own links
 * instead, once everything that could fail has been done. */
#ifndef RD_SEARCH_GRAPH_DRAFT_H
#define RD_SEARCH_GRAPH_DRAFT_H

#include "search/graph/parts.h"

static inline bool rd_is_brief(const rd_graph *graph, int64_t changed_rows) {
    return changed_rows <= graph->count / 1024;
}

/* Lets the draft write `bytes` of an array that stays shared. The graph's first `kept` bytes stay. */
raddle_status rd_draft_share(rd_graph *draft, rd_graph *graph, rd_queue *queue, int array, int64_t bytes, int64_t kept);

/* Gives the draft an array of its own, with the graph's first `kept` bytes. */
raddle_status rd_draft_copy(rd_graph *draft, const rd_graph *graph, rd_queue *queue, int array, int64_t bytes,
                            int64_t kept);

/* Gives it its own tree, with room to grow. */
raddle_status rd_draft_copy_tree(rd_graph *draft, const rd_graph *graph, rd_queue *queue);

/* Waits for the queue, keeps the draft if all went well, and passes the status on. */
raddle_status rd_draft_end(rd_graph *draft, rd_graph *graph, rd_queue *queue, raddle_status status);

#endif
