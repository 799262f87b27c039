/* Making a raddle_graph of what a file or a caller has listed. */
#ifndef RD_GRAPH_BUILD_H
#define RD_GRAPH_BUILD_H

#include "base/progress.h"
#include "graph/arcs.h"
#include "graph/graph.h"

/* What an arc in a list stands for. */
typedef enum {
    RD_ONE_WAY,
    RD_BOTH_WAYS,          /* always, as in a symmetric matrix */
    RD_BOTH_WAYS_UNLESS,   /* the caller asks for a directed graph */
    RD_BOTH_WAYS_IF_PAIRED /* itself, but the graph is undirected if every arc has its reverse */
} rd_direction;

/* All zeros is a directed graph with no vertices. */
typedef struct {
    rd_arcs arcs;
    int64_t rows, columns; /* they differ only for a matrix */
    rd_direction direction;
    rd_labels labels;
} rd_listing;

void rd_listing_free(rd_listing *listing);

raddle_status rd_read_graph_options(const raddle_graph_options *given, raddle_graph_options *out);

/* Fails for a size past the limit, or one whose offsets alone would not fit in memory. */
raddle_status rd_check_vertices(int64_t vertices);

/* A graph with no arrays yet. */
raddle_status rd_start_graph(raddle_device *device, raddle_graph **out);

/* Fills in the arrays, kind and labels, and spends the listing. */
raddle_status rd_build_graph(raddle_graph *graph, rd_listing *listing, const raddle_graph_options *options,
                             const rd_progress *progress);

/* Hands the graph, which may be NULL, to the caller; or frees it if `status` is a failure. */
raddle_status rd_finish_graph(raddle_graph *graph, raddle_status status, raddle_graph **out);

#endif
