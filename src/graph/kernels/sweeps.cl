/* Sweeps that settle each vertex once its stronger neighbours are settled, and so give a serial greedy algorithm's
 * result (Blelloch, Fineman and Shun, "Greedy sequential maximal independent set and matching are parallel on
 * average", 2012). A thread that meets an unsettled neighbour may go and settle that first. Two threads may then settle
 * one vertex, but alike.
 *
 * The file that includes this defines is_settled and try_to_settle, which gives RD_NO_VERTEX or the vertex in its way.
 */
#ifndef RD_GRAPH_SWEEPS_CL
#define RD_GRAPH_SWEEPS_CL

RD_FUNCTION int settle_from(arcs graph, RD_GLOBAL rd_atomic *states, u32 vertex) {
    u32 waiting[(IS_CPU ? 64 : CHASE) + 1];
    for (int depth = 0;;) {
        const u32 state = PEEK(states + vertex);
        const u32 blocker = is_settled(state) ? RD_NO_VERTEX : try_to_settle(graph, states, vertex, state);
        if (blocker == RD_NO_VERTEX) {
            if (depth == 0) return 1;
            vertex = waiting[--depth];
        } else {
            if (depth == (IS_CPU ? 64 : CHASE)) return 0;
            waiting[depth++] = vertex, vertex = blocker;
        }
    }
}

/* `unfinished` is the number of the last sweep that left a vertex unsettled. They are numbered from 1. */
RD_FUNCTION void sweep_vertices(arcs graph, u32 number, RD_GLOBAL rd_atomic *states, RD_GLOBAL rd_atomic *unfinished) {
    const u32 last = PEEK(unfinished);
    int is_finished = 1;
    if (last + 1 < number) return;
    RD_FOR_GRID (vertex, (i64)graph.shape.vertices) is_finished &= settle_from(graph, states, (u32)vertex);
    if (!is_finished && PEEK(unfinished) != number) POKE(unfinished, number);
}

#endif
