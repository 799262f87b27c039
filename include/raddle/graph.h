/* Graphs, and algorithms on them. A graph never changes, and many threads may use it at once.
 * Its vertices are numbered from 0 to at most 2^31 - 2, whatever ids its file gave them. docs/graphs.md has more. */
#ifndef RADDLE_GRAPH_H
#define RADDLE_GRAPH_H

#include <raddle/array.h>
#include <raddle/device.h>

typedef struct raddle_graph raddle_graph;

typedef enum {
    RADDLE_AS_GIVEN = 0, /* what the file says; arrays, and files that do not say, are directed */
    RADDLE_DIRECTED = 1,
    RADDLE_UNDIRECTED = 2,
    RADDLE_MATRIX = 3, /* an arc is an entry, diagonal ones too; the vertices are the columns and then the rows */
    RADDLE_GRAPH_KIND_MAX_ENUM = 0x7fffffff
} raddle_graph_kind;

typedef struct {
    uint32_t size;
    raddle_graph_kind kind;
    raddle_progress_fn progress;
    void *progress_context;
} raddle_graph_options;

/* Self-loops are dropped, and repeated arcs become one with the least weight. */
RADDLE_API raddle_status raddle_graph_open(raddle_device *device, const char *path, const raddle_graph_options *options,
                                           raddle_graph **out);

/* Copies the caller's CSR arrays, each one column. `weights` may be NULL. */
RADDLE_API raddle_status raddle_graph_from_csr(raddle_device *device, const raddle_array *offsets,
                                               const raddle_array *neighbours, const raddle_array *weights,
                                               const raddle_graph_options *options, raddle_graph **out);

/* The same from two columns: arc i goes from vertex from[i] to vertex to[i]. */
RADDLE_API raddle_status raddle_graph_from_arcs(raddle_device *device, int64_t vertices, const raddle_array *from,
                                                const raddle_array *to, const raddle_array *weights,
                                                const raddle_graph_options *options, raddle_graph **out);

/* In the format that the name's ending asks for. */
RADDLE_API raddle_status raddle_graph_save(const raddle_graph *graph, const char *path);

RADDLE_API void raddle_graph_free(raddle_graph *graph);

#endif
