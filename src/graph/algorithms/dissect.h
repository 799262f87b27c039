/* An order of elimination in which Floyd-Warshall's matrix stays sparse for long. */
#ifndef RD_GRAPH_DISSECT_H
#define RD_GRAPH_DISSECT_H

#include "graph/csr.h"

/* Gives each vertex of an undirected graph its place in that order. */
raddle_status rd_dissect(const rd_csr *csr, uint32_t *places);

#endif
