/* A graph of near neighbours over numbered rows, with the rounded copy of them that a walk reads. It proposes
 * candidates; its owner keeps the vectors and ids, and ranks the candidates exactly. It does no locking, and uses only
 * a stage's scratch slots. A call that fails leaves it as it was. */
#ifndef RD_SEARCH_GRAPH_H
#define RD_SEARCH_GRAPH_H

#include "search/removal.h"
#include "search/sections.h"

#include <raddle/search.h>

/* The owner's vectors. `read` queues the writing of rows `first` to `first + count` as f32, padded with zeros to
 * RD_LANES, at the start of `to`. It uses no scratch slot. Rows may hold NaN or infinity. */
typedef struct {
    raddle_status (*read)(const void *context, rd_queue *queue, int64_t first, int64_t count, const rd_buffer *to);
    const void *context;
} rd_row_source;

enum { RD_GRAPH_CENTRE, RD_GRAPH_RECORDS, RD_GRAPH_LINKS, RD_GRAPH_TREE, RD_GRAPH_ARRAYS };

/* All zeros may be freed. */
typedef struct {
    raddle_device *device; /* its owner's reference */
    int32_t dim, degree;
    raddle_metric metric; /* L2 or the inner product */
    uint64_t seed;
    int64_t count;
    float unit;      /* of the frame */
    int32_t levels;  /* of the entry tree */
    int64_t framed;  /* rows held when the frame was fitted, less twice those removed since */
    int64_t changes; /* rows added or removed since the tree was grown */
    rd_buffer arrays[RD_GRAPH_ARRAYS];
} rd_graph;

void rd_graph_init(rd_graph *graph, raddle_device *device, int32_t dim, raddle_metric metric, int32_t degree,
                   uint64_t seed);
void rd_graph_free(rd_graph *graph);

/* Adds its device memory to `bytes`, and the part of that which lies in a file to `borrowed`. */
void rd_graph_measure(const rd_graph *graph, int64_t *bytes, int64_t *borrowed);

/* Takes in the source's rows from the graph's count up to `count`. It waits for the queue. */
raddle_status rd_graph_add(rd_graph *graph, rd_queue *queue, const rd_row_source *source, int64_t count,
                           const rd_progress *progress);

/* The same for an empty graph whose links are given: `degree` rows for each row, on the host, with RD_NO_ROW after
 * the last. They have been checked. */
raddle_status rd_graph_adopt(rd_graph *graph, rd_queue *queue, const rd_row_source *source, int64_t count,
                             const uint32_t *links);

/* Writes the links in that form. */
raddle_status rd_graph_read_links(const rd_graph *graph, rd_queue *queue, uint32_t *links);

/* The source still has the rows as they were before. It waits for the queue. */
raddle_status rd_graph_remove(rd_graph *graph, rd_queue *queue, const rd_row_source *source, const rd_removal *removal,
                              const rd_progress *progress);

typedef struct {
    const rd_buffer *queries; /* f32, padded */
    int64_t count, k, breadth;
    const rd_buffer *allowed; /* a bit for each row, or NULL. Other rows are walked through but not proposed. */
    int64_t allowed_count;
} rd_walk;

/* How many candidates a walk writes for each query; at least the lesser of k and the graph's count. */
int64_t rd_graph_candidates(const rd_graph *graph, const rd_walk *walk);

/* Queues walks of a graph that is not empty, within about 100 MiB of scratch. Each query's candidates are distinct i64
 * rows in any order, with -1 for none. They do not depend on the batch. */
raddle_status rd_graph_walk(const rd_graph *graph, rd_queue *queue, const rd_walk *walk, const rd_buffer *candidates);

/* Loading follows rd_graph_init. The owner keeps the file mapped for as long as anything is borrowed. */
raddle_status rd_graph_save(const rd_graph *graph, rd_saver *saver, const char *prefix);
raddle_status rd_graph_load(rd_graph *graph, rd_loader *loader, const char *prefix, int64_t count);

#endif
