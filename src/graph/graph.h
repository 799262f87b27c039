/* What stands behind a raddle_graph. */
#ifndef RD_GRAPH_GRAPH_OBJECT_H
#define RD_GRAPH_GRAPH_OBJECT_H

#include <raddle/graph.h>

#include "device/device.h"
#include "graph/csr.h"
#include "graph/labels.h"
#include "io/file.h"

typedef struct rd_views rd_views;

typedef struct {
    rd_buffer offsets, neighbours, weights;
} rd_placed_rows;

struct raddle_graph {
    raddle_device *device;
    raddle_graph_kind kind; /* never RADDLE_AS_GIVEN; unless it is directed, each edge is two arcs */
    int64_t columns;        /* of a matrix */
    rd_csr forward;
    rd_placed_rows placed; /* the same on the device if they were made there, else all zeros */
    rd_csr backward;       /* the transpose of a directed graph if its file had it, else all zeros */
    bool is_checked;       /* false for a mapped file, whose arrays may hold anything */
    rd_views *views;       /* what the algorithms have made of it so far */
    rd_labels labels;
    rd_bytes file; /* that borrowed arrays lie in */
    raddle_graph_info info;
    char layout[320];
};

/* Whoever makes a graph calls the first once its other fields are set. The second accepts NULL. */
raddle_status rd_views_create(rd_views **out);
void rd_views_free(raddle_device *device, rd_views *views);

/* Frees `forward` and `placed`. */
void rd_free_rows(raddle_graph *graph);

/* Call it before reading `csr`, which is the graph's forward or backward. A mapped file may be damaged. */
raddle_status rd_check_arcs(const raddle_graph *graph, const rd_csr *csr);

/* A vertex as its file names it, for a message. */
typedef struct {
    char text[64];
} rd_vertex_name;
rd_vertex_name rd_name_vertex(const raddle_graph *graph, int64_t vertex);

#endif
