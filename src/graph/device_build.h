/* Making a graph on its device, of arcs that are there already. */
#ifndef RD_GRAPH_DEVICE_BUILD_H
#define RD_GRAPH_DEVICE_BUILD_H

#include "base/progress.h"
#include "graph/graph.h"

/* A caller's columns, unchecked. `weights` may be NULL. */
typedef struct {
    int64_t rows;
    bool has_offsets; /* the starts are those of CSR */
    const raddle_array *starts, *ends, *weights;
} rd_given_arcs;

/* Gives the graph just what rd_build_graph would, and leaves its rows on the device too. It may succeed and leave the
 * graph without offsets. The host must then do the work, or name the fault, within what is left of `progress`. */
raddle_status rd_build_on_device(raddle_graph *graph, const rd_given_arcs *given, const raddle_graph_options *options,
                                 rd_progress *progress);

#endif
