/* Spends time on the host for fewer colours. */
#ifndef RD_GRAPH_IMPROVE_H
#define RD_GRAPH_IMPROVE_H

#include "base/progress.h"
#include "graph/csr.h"

typedef struct {
    const rd_csr *csr;
    int64_t vertices; /* the first so many are coloured */
    int distance;
    int32_t *colors;
    int64_t count;
} rd_coloring;

/* It never adds a colour, and its result depends on its input alone. */
raddle_status rd_improve_coloring(rd_coloring *coloring, const rd_progress *progress);

#endif
