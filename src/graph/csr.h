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
    for (int64_t arc = rd_first_arc(csr, vertex), arc##_end = rd_first_arc(csr, (vertex) + 1); arc < arc##_end; arc++)

raddle_status rd_csr_transpose(rd_pool *pool, const rd_csr *csr, rd_csr *out);

/* The arcs that are in either, without weights. */
raddle_status rd_csr_union(rd_pool *pool, const rd_csr *a, const rd_csr *b, rd_csr *out);

/* For arrays that came from a file unread: RADDLE_BAD_FILE unless the offsets, neighbours and weights are as above. */
raddle_status rd_csr_check(rd_pool *pool, const rd_csr *csr);

void rd_csr_free(rd_csr *csr);

#endif
