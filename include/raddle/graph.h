/* Graphs, and algorithms on them. A graph never changes, and many threads may use it at once.
 * Its vertices are numbered from 0 to at most 2^31 - 2, whatever ids its file gave them. docs/graphs.md has more. */
#ifndef RADDLE_GRAPH_H
#define RADDLE_GRAPH_H

#include <raddle/array.h>
#include <raddle/device.h>
#include <raddle/vector_file.h>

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
    int64_t columns; /* of a matrix given as arrays; default: up to the last that has an entry */
    uint32_t ignores_weights;
    uint32_t reserved; /* must be 0 */

    const char *format; /* as an ending, such as "graph" or "egr"; default: by the file's content and name */

    /* These settle an edge list that could be read two ways. */
    const char *fields; /* its columns FROM,TO or FROM,TO,WEIGHT, by their names or their numbers from 1 */
    raddle_file_header header;
    uint32_t has_names; /* non-zero: vertices are names, even those that look like numbers */
} raddle_graph_options;

/* Owned by the graph. Later releases may add fields at the end. */
typedef struct {
    raddle_graph_kind kind;
    int32_t is_weighted;
    int64_t vertices;
    int64_t arcs;                /* an edge, or a matrix's entry, is two */
    int64_t columns;             /* of a matrix, else 0 */
    int64_t self_loops, repeats; /* that were dropped in making it */
    const char *format;          /* of its file, such as "METIS"; empty if it had none */
    const char *layout;          /* for people: how an edge list was understood; else empty */
    int32_t has_names;           /* and not ids */
} raddle_graph_info;

/* Self-loops are dropped, and repeated arcs become one with the least weight. */
RADDLE_API raddle_status raddle_graph_open(raddle_device *device, const char *path, const raddle_graph_options *options,
                                           raddle_graph **out);

/* Copies the caller's CSR arrays, each one column. `weights` may be NULL. Any may be in a buffer; if all are, the
 * device sorts and cleans them. */
RADDLE_API raddle_status raddle_graph_from_csr(raddle_device *device, const raddle_array *offsets,
                                               const raddle_array *neighbours, const raddle_array *weights,
                                               const raddle_graph_options *options, raddle_graph **out);

/* The same from two columns: arc i goes from vertex from[i] to vertex to[i]. */
RADDLE_API raddle_status raddle_graph_from_arcs(raddle_device *device, int64_t vertices, const raddle_array *from,
                                                const raddle_array *to, const raddle_array *weights,
                                                const raddle_graph_options *options, raddle_graph **out);

/* Non-zero if the file's name, or its first lines, mark it as a graph. A bare list of pairs has no such mark. */
RADDLE_API int raddle_is_graph_file(const char *path);

typedef struct {
    uint32_t size;
    uint32_t check_only; /* non-zero: write nothing, but fail now if the name or the folder will not do */
    raddle_progress_fn progress;
    void *progress_context;
    const char **left_out; /* receives what the format could not hold, in words that last; or NULL */
} raddle_graph_save_options;

/* In the format that the name's ending asks for. With check_only, `graph` may be NULL. */
RADDLE_API raddle_status raddle_graph_save(const raddle_graph *graph, const char *path,
                                           const raddle_graph_save_options *options);

RADDLE_API void raddle_graph_free(raddle_graph *graph);

RADDLE_API const raddle_graph_info *raddle_graph_describe(const raddle_graph *graph);

/* Fills host columns of vertices + 1 offsets, and of the arcs' rising neighbours and weights. Any may be NULL. */
RADDLE_API raddle_status raddle_graph_to_csr(const raddle_graph *graph, const raddle_array *offsets,
                                             const raddle_array *neighbours, const raddle_array *weights);

/* What its file calls a vertex. For an id, `name` becomes NULL. For a name, which lasts as long as the graph, `id`
 * becomes the vertex's number. Either may be NULL. Vertices are numbered by rising id, or in the order of strcmp. */
RADDLE_API raddle_status raddle_graph_label(const raddle_graph *graph, int64_t vertex, int64_t *id, const char **name);

/* The vertex with this name, or with this id in decimal; of a matrix, the column. RADDLE_INVALID if there is none. */
RADDLE_API raddle_status raddle_graph_find(const raddle_graph *graph, const char *label, int64_t *vertex);

#endif
