/* The order in which first fit takes vertices. A state is a colour, or RD_UNCOLORED with the degree. A vertex waits for
 * all that precede it, so every colour that it sees is one that the serial algorithm would see. */
#ifndef RD_GRAPH_COLOR_ORDER_CL
#define RD_GRAPH_COLOR_ORDER_CL

#include "graph/kernels/arcs.cl"

/* For an uncoloured vertex. It is false if the other has a colour. */
RD_FUNCTION int must_wait(u32 state, u32 hash, u32 other, u32 theirs) {
    return theirs > state || (theirs == state && rd_vertex_hash(other) > hash);
}

#endif
