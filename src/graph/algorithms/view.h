/* A graph's arcs on its device, in the directions that algorithms need. Each view is made on first use, and kept. */
#ifndef RD_GRAPH_VIEW_H
#define RD_GRAPH_VIEW_H

#include "device/kernel.h"
#include "graph/graph.h"
#include "graph/kernels/graph_terms.h"

/* In an undirected graph these are one view. */
typedef enum { RD_OUTWARD, RD_INWARD, RD_EITHER_WAY, RD_DIRECTIONS } rd_direction;

typedef struct {
    double least, mean, largest_size;
    bool are_whole;
} rd_weight_facts;

typedef struct {
    rd_csr csr;
    rd_arcs_shape shape;
    rd_buffer offsets, neighbours, weights, heavy;
    uint32_t hub;          /* a vertex of the highest degree */
    double typical_degree; /* at the end of a random arc; at least 1 */
    rd_weight_facts facts;
} rd_view;

/* A kernel's first five arguments. */
#define RD_ARCS(view)                                                                                                  \
    RD_VALUE((view)->shape), RD_BUFFER((view)->offsets), RD_BUFFER((view)->neighbours), RD_BUFFER((view)->weights),    \
        RD_BUFFER((view)->heavy)

raddle_status rd_view_get(raddle_graph *graph, rd_queue *queue, rd_direction direction, const rd_view **out);

/* Whether the inward view can be had without transposing the graph. */
bool rd_has_inward_arcs(const raddle_graph *graph);

#endif
