/* Compressed rows on the host. Each row's neighbours rise, and none is the row itself. */
#ifndef RD_GRAPH_CSR_H
#define RD_GRAPH_CSR_H

#include <stdbool.h>

#include "base/pool.h"

#define RD_MOST_VERTICES INT32_MAX

/* All zeros may be freed. Arrays are on a boundary of 128 bytes, so that the cpu can borrow them. */
typedef struct {
    int64_t vertices, arcs;
    int offset_bytes; /* 4 or 8 */
    int weight_bytes; /* 0 for none, 4 if f32 holds them all exactly, else 8; they are finite */
    const void *offsets, *weights;
    const uint32_t *neighbours;
    bool is_borrowed;
} rd_csr;

static inline int64_t rd_first_arc(const rd_csr *csr, int64_t vertex) {
    return csr->offset_bytes == 8 ? ((const int64_t *)csr->offsets)[vertex] : ((const uint32_t *)csr->offsets)[vertex];
}

static inline int64_t rd_degree(const rd_csr *csr, int64_t vertex) {
    return rd_first_arc(csr, vertex + 1) - rd_first_arc(csr, vertex);
}

static inline double rd_weight(const rd_csr *csr, int64_t arc) {
    if (csr->weight_bytes == 0) return 1;
    return csr->weight_bytes == 4 ? ((const float *)csr->weights)[arc] : ((const double *)csr->weights)[arc];
}

#define RD_FOR_ARCS(arc, csr, vertex)                                                                                  \
    for (int64_t arc = rd_first_arc(csr, vertex), arc##_end = rd_first_arc(csr, (vertex) + 1); (arc) < arc##_end;      \
         (arc)++)

/* A graph with more arcs than this has offsets of 8 bytes. Tests lower it. */
extern int64_t rd_most_narrow_arcs;

/* Room for the offsets alone, in the width that `most_arcs` need, and then for the rest. Nothing is zeroed. */
raddle_status rd_csr_allocate_offsets(int64_t vertices, int64_t most_arcs, rd_csr *out);
raddle_status rd_csr_allocate_arcs(rd_csr *csr, int64_t arcs, int weight_bytes);

static inline void rd_set_first_arc(const rd_csr *csr, int64_t vertex, int64_t arc) {
    if (csr->offset_bytes == 8) ((int64_t *)csr->offsets)[vertex] = arc;
    else ((uint32_t *)csr->offsets)[vertex] = (uint32_t)arc;
}

static inline void rd_set_weight(const rd_csr *csr, int64_t arc, double weight) {
    if (csr->weight_bytes == 4) ((float *)csr->weights)[arc] = (float)weight;
    if (csr->weight_bytes == 8) ((double *)csr->weights)[arc] = weight;
}

/* The first arc of `vertex` to `neighbour` or above; the end of its row if there is none. */
int64_t rd_csr_seek(const rd_csr *csr, int64_t vertex, int64_t neighbour);

/* The first vertex of one of `parts` runs of rows that take about equal work; past the last, `vertices`. */
int64_t rd_csr_split(const rd_csr *csr, int64_t part, int64_t parts);

/* Whether each arc has a reverse of the same weight. It compares sums of 64-bit hashes, in one pass. */
bool rd_csr_is_symmetric(rd_pool *pool, const rd_csr *csr);

/* Likewise, whether the second could be the transpose of the first. */
bool rd_csr_are_opposite(rd_pool *pool, const rd_csr *a, const rd_csr *b);

/* After a failure of these three, `out` holds nothing to free. */
raddle_status rd_csr_transpose(rd_pool *pool, const rd_csr *csr, rd_csr *out);

/* The arcs that are in either, without weights. */
raddle_status rd_csr_union(rd_pool *pool, const rd_csr *a, const rd_csr *b, rd_csr *out);

/* Each arc and its reverse, with the lesser weight where both were there. */
raddle_status rd_csr_symmetrise(rd_pool *pool, const rd_csr *csr, rd_csr *out);

/* For arrays that came from a file unread: RADDLE_BAD_FILE unless the offsets, neighbours and weights are as above. */
raddle_status rd_csr_check(rd_pool *pool, const rd_csr *csr);

void rd_csr_free(rd_csr *csr);

#endif
