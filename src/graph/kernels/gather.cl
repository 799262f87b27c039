/* Gives each vertex a sum over its arcs, with no atomics and in a fixed order. A group takes a huge vertex, a team a
 * heavy one and a thread a light one, the longest rows first (Ashari et al., "Fast sparse matrix-vector multiplication
 * on GPUs for graph applications", 2014).
 *
 * The file that includes this defines `gatherer` and `partial`, with wants, sum_arcs, add_partials and settle. */
#ifndef RD_GRAPH_GATHER_CL
#define RD_GRAPH_GATHER_CL

enum { TEAM = 16, LIGHT_PIECE = IS_CPU ? 1024 : GROUP };

RD_FUNCTION void gather_heavy(arcs graph, gatherer *job, RD_LOCAL partial *partials) {
    const u32 me = (u32)rd_local_id(), threads = (u32)rd_local_size(), team = threads < TEAM ? 1 : TEAM;
    const u32 huge = graph.shape.huge, teams = threads / team;
    RD_FOR_GROUPS (item, (i64)huge + (graph.shape.heavy - huge + teams - 1) / teams) {
        const u32 width = item < huge ? threads : team;
        const u32 place = item < huge ? (u32)item : huge + ((u32)item - huge) * teams + me / team;
        const u32 vertex = graph.heavy[place < graph.shape.heavy ? place : 0];
        const int is_wanted = place < graph.shape.heavy && wants(job, vertex);
        if (is_wanted) partials[me] = sum_arcs(graph, job, adjacent_to(graph, vertex), me % width, width);
        rd_barrier();
        if (is_wanted && me % width == 0) {
            partial sum = partials[me];
            for (u32 other = 1; other < width; other++) sum = add_partials(sum, partials[me + other]);
            settle(job, vertex, sum);
        }
        rd_barrier();
    }
}

/* `partials` has room for the group. */
RD_FUNCTION void gather(arcs graph, gatherer *job, RD_LOCAL partial *partials) {
    if (!IS_CPU) gather_heavy(graph, job, partials);
    RD_FOR_GROUPS (piece, ((i64)graph.shape.vertices + LIGHT_PIECE - 1) / LIGHT_PIECE)
        RD_FOR_GROUP (at, rd_least(LIGHT_PIECE, (int)(graph.shape.vertices - piece * LIGHT_PIECE))) {
            const u32 vertex = (u32)(piece * LIGHT_PIECE + at);
            if (!wants(job, vertex)) continue;
            const adjacent row = adjacent_to(graph, vertex);
            if (IS_CPU || row.degree <= RD_LIGHT_DEGREE) settle(job, vertex, sum_arcs(graph, job, row, 0, 1));
        }
}

#endif
