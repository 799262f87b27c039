/* A maximal independent set: the greedy one, by rising degree and then by hash, which is larger than a random order's
 * (Burtscher et al., "A high-quality and fast maximal independent set implementation for GPUs", 2018). A vertex joins
 * once its stronger neighbours are out, and puts the others out, so a hub's arcs are hardly read. */
#include "graph/kernels/arcs.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 128, 512)
RD_TUNE(CHASE, 8, 0, 1, 2, 4)
RD_SETTING(GROUPS_PER_UNIT, 8, 16, 32, 64)
RD_SETTING(SWEEPS, 2, 3, 4, 6, 8) /* between the host's looks */

enum { OUT, IN, UNDECIDED /* plus the degree */ };

RD_FUNCTION int is_settled(u32 state) { return state < UNDECIDED; }

RD_FUNCTION u32 try_to_settle(arcs graph, RD_GLOBAL rd_atomic *states, u32 vertex, u32 state) {
    const adjacent row = adjacent_to(graph, vertex);
    const u32 hash = rd_vertex_hash(vertex);
    for (u32 i = 0; i < row.degree; i++) {
        const u32 other = row.at[i], theirs = PEEK(states + other);
        if (theirs == OUT) continue;
        if (theirs == IN) {
            POKE(states + vertex, OUT);
            return RD_NO_VERTEX;
        }
        if (theirs < state || (theirs == state && rd_vertex_hash(other) > hash)) return other;
    }
    POKE(states + vertex, IN);
    for (u32 i = 0; i < row.degree; i++) POKE(states + row.at[i], OUT);
    return RD_NO_VERTEX;
}

#include "graph/kernels/sweeps.cl"

RD_KERNEL(GROUP)
void start(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL u32 *states, RD_GLOBAL u32 *unfinished) {
    const arcs graph = {shape, offsets, offsets, offsets, offsets};
    RD_FOR_GRID (vertex, (i64)shape.vertices) {
        const u32 degree = adjacent_to(graph, (u32)vertex).degree;
        states[vertex] = degree ? UNDECIDED + degree : IN;
        if (vertex == 0) *unfinished = 0;
    }
}

RD_KERNEL(GROUP)
void sweep(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
           RD_GLOBAL const u32 *weights, RD_GLOBAL const u32 *heavy, u32 number, RD_GLOBAL rd_atomic *states,
           RD_GLOBAL rd_atomic *unfinished) {
    const arcs graph = {shape, offsets, neighbours, weights, heavy};
    sweep_vertices(graph, number, states, unfinished);
}
