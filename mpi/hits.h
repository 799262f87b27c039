/* Results in the library's order, which is total, so that any way of merging them gives the same. */
#ifndef RD_MPI_HITS_H
#define RD_MPI_HITS_H

#include "index.h"

typedef struct {
    int64_t id;
    float distance;
    float order; /* the distance, or its negative for a similarity */
} hit;

static inline hit hit_of(raddle_metric metric, int64_t id, float distance) {
    return (hit){id, distance, metric == RADDLE_INNER_PRODUCT || metric == RADDLE_COSINE ? -distance : distance};
}

static inline bool precedes(hit a, hit b) {
    if (a.order != b.order) return a.order < b.order;
    return a.id != RADDLE_NO_ID && (b.id == RADDLE_NO_ID || a.id < b.id);
}

/* What both searches are asked. Its options report through `watching`. */
typedef struct {
    raddle_array queries;
    raddle_search_options options;
    watch watching;
    int64_t *wants_computed, computed, just_computed;
} request;

raddle_status request_read(const raddle_mpi_index *index, const raddle_array *queries,
                           const raddle_search_options *options, request *out);

/* Fails unless all ranks have the same queries. */
raddle_status request_compare(const raddle_mpi_index *index, const request *asked);

/* This rank's share of `count` queries from `first` on, for one part. It sets the span of the progress too. */
raddle_array request_share(const raddle_mpi_index *index, const part *own, int64_t first, int64_t count, request *asked,
                           int64_t *skipped);

/* Sums the distances computed. */
void request_end(const raddle_mpi_index *index, request *asked);

static inline raddle_array rows_of(raddle_array array, int64_t first, int64_t count) {
    if (!array.row_bytes) array.row_bytes = array.columns * raddle_type_bytes(array.type);
    if (first) array.data = (char *)array.data + first * array.row_bytes;
    array.rows = count;
    return array;
}

#endif
