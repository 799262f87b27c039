/* First fit by falling degree, for light vertices, whose free colours fit a word (Jones and Plassmann, "A parallel
 * graph coloring heuristic", 1993). The heavy ones have been coloured before. Here too are Pannotia's two colourings
 * (Che et al., 2013), which spend a colour on each round's local extremes. */
#include "graph/kernels/color_order.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 128, 512)
RD_TUNE(CHASE, 8, 0, 1, 2, 4)
RD_SETTING(GROUPS_PER_UNIT, 8, 16, 32, 64)
RD_SETTING(SWEEPS, 3, 2, 4, 6, 8, 12) /* between the host's looks */

RD_FUNCTION int is_settled(u32 state) { return state < RD_UNCOLORED; }

RD_FUNCTION u32 try_to_settle(arcs graph, RD_GLOBAL rd_atomic *states, u32 vertex, u32 state) {
    const adjacent row = adjacent_to(graph, vertex);
    const u32 hash = rd_vertex_hash(vertex);
    u32 taken = 0;
    for (u32 i = 0; i < row.degree; i++) {
        const u32 other = row.at[i], theirs = PEEK(states + other);
        if (must_wait(state, hash, other, theirs)) return other;
        taken |= (u32)(theirs < 32) << theirs % 32;
    }
    POKE(states + vertex, (u32)rd_lowest_bit(~taken));
    return RD_NO_VERTEX;
}

#include "graph/kernels/sweeps.cl"

/* Vertices from `colored` on are a matrix's rows, and get a colour that no column will reach. */
RD_KERNEL(GROUP)
void start(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, u32 colored, RD_GLOBAL u32 *states,
           RD_GLOBAL u32 *unfinished) {
    const arcs graph = {shape, offsets, offsets, offsets, offsets};
    RD_FOR_GRID (vertex, (i64)shape.vertices) {
        states[vertex] = vertex < colored ? RD_UNCOLORED | adjacent_to(graph, (u32)vertex).degree : RD_UNCOLORED - 1;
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

/* A round gives `each` colours: the first to maxima, and a second to minima. A neighbour that took one of them a moment
 * ago still counts, so the result does not depend on timing. */
RD_KERNEL(GROUP)
void take_extremes(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
                   RD_GLOBAL const u32 *weights, RD_GLOBAL const u32 *heavy, u32 number, RD_GLOBAL rd_atomic *states,
                   RD_GLOBAL rd_atomic *unfinished, u32 each) {
    const arcs graph = {shape, offsets, neighbours, weights, heavy};
    const u32 color = (number - 1) * each;
    int is_finished = 1;
    RD_FOR_GRID (vertex, (i64)shape.vertices) {
        if (is_settled(PEEK(states + vertex))) continue;
        const adjacent row = adjacent_to(graph, (u32)vertex);
        const u32 hash = rd_vertex_hash((u32)vertex);
        int is_max = 1, is_min = each == 2;
        for (u32 i = 0; i < row.degree && (is_max || is_min); i++) {
            if (PEEK(states + row.at[i]) < color) continue;
            if (rd_vertex_hash(row.at[i]) > hash) is_max = 0;
            else is_min = 0;
        }
        if (is_max || is_min) POKE(states + vertex, color + !is_max);
        else is_finished = 0;
    }
    if (!is_finished && PEEK(unfinished) != number) POKE(unfinished, number);
}
