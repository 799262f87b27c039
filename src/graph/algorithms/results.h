/* From an algorithm's values on the device to the summary's count and the caller's arrays. All stop the clock. */
#ifndef RD_GRAPH_RESULTS_H
#define RD_GRAPH_RESULTS_H

#include "graph/algorithms/run.h"

/* Counts those of the first `count` values that are `what`. `largest_size`, of those, may be NULL. */
raddle_status rd_run_tally(rd_graph_run *run, const rd_buffer *values, int64_t count, rd_tallied what, int64_t *counted,
                           double *largest_size);

/* These give the task a column, unless it does not want it. */
raddle_status rd_give_values(rd_graph_run *run, const rd_buffer *from, raddle_type type);
raddle_status rd_give_predecessors(rd_graph_run *run, const rd_buffer *from);

/* A column has only the first two. A matrix has each vertex's row and column at its place. */
typedef struct {
    const rd_buffer *values;
    raddle_type type;
    int64_t pitch;
    rd_buffer places;
} rd_found;

/* Converts into an array in a buffer. `*fault` becomes the first row of the source that does not fit or has a negative
 * diagonal, or else RD_NO_VERTEX. The host then words that, with rd_check_fit. */
raddle_status rd_convert_found(rd_graph_run *run, const rd_found *found, const raddle_array *to, u32 *fault);

/* What rd_array_convert would say of this row of host memory. */
raddle_status rd_check_fit(const raddle_array *row, raddle_type type, int64_t number);

#endif
