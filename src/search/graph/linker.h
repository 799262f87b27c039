/* Gives rows their links: walks find their near neighbours, pruning picks some, and the picks are linked both ways.
 * Every row picks from the graph as it was, so the order of the work changes nothing. */
#ifndef RD_SEARCH_GRAPH_LINKER_H
#define RD_SEARCH_GRAPH_LINKER_H

#include "search/graph/walk.h"

/* A rough pass only has to leave a graph that can be walked. */
typedef enum { RD_ROUGH, RD_THOROUGH, RD_EFFORTS } rd_effort;

typedef struct {
    rd_graph *graph;
    rd_queue *queue;
    bool is_brief; /* nothing is allocated after opening, and progress is not reported */
    int32_t width; /* of a row's picks */
    int64_t batch, count;
    u32 *rows; /* on the host: the caller lists them here */
    rd_buffer list, picks, tallies;
    rd_walker walkers[RD_EFFORTS];
    const rd_kernel *pick, *accept_picks, *count_offers, *place_offers, *write_offers, *accept_offers;
    bool is_overwriting;
} rd_linker;

/* For up to `most_rows` at a time. Only `allowed` rows are picked, if it is given. rd_linker_close must follow, even
 * after a failure; it waits for the queue, and passes the status on. */
raddle_status rd_linker_open(rd_linker *linker, rd_graph *graph, rd_queue *queue, int64_t most_rows,
                             const rd_buffer *allowed, bool is_brief);
raddle_status rd_linker_close(rd_linker *linker, raddle_status status);

/* Picks for the first `count` rows, which it may reorder. It changes no link. */
raddle_status rd_linker_pick(rd_linker *linker, int64_t count, rd_effort effort, const rd_progress *progress);

/* Makes the picks into links, which join the rows' own or replace them. */
raddle_status rd_linker_connect(rd_linker *linker, bool replaces);

/* Links rows that have no links into a graph of the rows before `settled`, and keeps the tree grown. */
raddle_status rd_linker_add(rd_linker *linker, int64_t settled, const rd_shuffle *rows, const rd_progress *progress);

/* A brief change writes the graph's own links, so from here until it closes it is as in RD_OVERWRITE. */
void rd_linker_will_write(rd_linker *linker);

#endif
