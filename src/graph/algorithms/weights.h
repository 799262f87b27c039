/* The limits of sums of weights. */
#ifndef RD_GRAPH_WEIGHTS_H
#define RD_GRAPH_WEIGHTS_H

#include <float.h>

#include "base/error.h"
#include "graph/algorithms/view.h"

#define RD_EXACT_IN_F32 0x1p24
#define RD_EXACT_IN_F64 0x1p53

/* No path is longer than this, either way. */
static inline double rd_longest_path(const rd_view *view) {
    return view->facts.largest_size * (double)view->csr.vertices;
}

static inline raddle_status rd_check_weights_add_up(const rd_view *view) {
    if (rd_longest_path(view) < DBL_MAX / 2) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "weights of up to %g could overflow a distance", view->facts.largest_size);
}

static inline raddle_status rd_check_exact(const rd_view *view, double largest_size) {
    if (!view->facts.are_whole || largest_size < RD_EXACT_IN_F64) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "a distance of %g overflows: sums of whole weights are exact only below 2^53",
                   largest_size);
}

#endif
