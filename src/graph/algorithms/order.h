/* The order of largest-first colouring: by falling degree, and then by falling rd_vertex_hash. */
#ifndef RD_GRAPH_ORDER_H
#define RD_GRAPH_ORDER_H

#include "graph/csr.h"

/* Those of the first `vertices` that have at least this degree. Release with free. */
raddle_status rd_order_by_degree(const rd_csr *csr, int64_t vertices, int64_t least_degree, uint32_t **out);

#endif
