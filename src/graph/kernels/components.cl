/* Connected components by union and find, with each tree's root its lowest vertex (Jaiganesh and Burtscher, "A
 * high-performance connected components implementation for GPUs", 2018). In a dense graph two arcs of each vertex are
 * joined first; the giant component has then formed, and its vertices skip the rest (Sutton, Ben-Nun and Barak,
 * "Optimizing parallel graph connectivity computation via subgraph sampling", 2018). */
#include "graph/kernels/arcs.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 128, 512)

/* It halves the path. A parent is always some lower vertex of the tree, so a stale write only loses a shortcut. */
RD_FUNCTION u32 root_of(RD_GLOBAL rd_atomic *parents, u32 vertex) {
    for (u32 parent = PEEK(parents + vertex); parent != vertex;) {
        const u32 above = PEEK(parents + parent);
        if (above != parent) POKE(parents + vertex, above);
        vertex = parent, parent = above;
    }
    return vertex;
}

/* Gives a root of both, as it was at some moment. */
RD_FUNCTION u32 join(RD_GLOBAL rd_atomic *parents, u32 root, u32 vertex) {
    for (u32 other = root_of(parents, vertex); other != root;) {
        const u32 high = other > root ? other : root, low = other > root ? root : other;
        const u32 found = rd_atomic_compare_swap(parents + high, high, low, RD_RELAXED, RD_DEVICE);
        root = low, other = found == high ? low : root_of(parents, found);
    }
    return root;
}

/* Joins the vertex to some of its neighbours, as far as they are below `end`. */
RD_FUNCTION void join_along(RD_GLOBAL rd_atomic *parents, u32 vertex, adjacent row, u32 first, u32 step, u32 end) {
    u32 root = RD_NO_VERTEX;
    for (u32 i = first; i < row.degree && row.at[i] < end; i += step)
        root = join(parents, root == RD_NO_VERTEX ? root_of(parents, vertex) : root, row.at[i]);
}

RD_KERNEL(GROUP)
void start(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
           RD_GLOBAL const u32 *weights, RD_GLOBAL const u32 *heavy, RD_GLOBAL u32 *parents) {
    const arcs graph = {shape, offsets, neighbours, weights, heavy};
    RD_FOR_GRID (vertex, (i64)shape.vertices) {
        const adjacent row = adjacent_to(graph, (u32)vertex);
        parents[vertex] = row.degree && row.at[0] < vertex ? row.at[0] : (u32)vertex;
    }
}

RD_KERNEL(GROUP)
void join_sample(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
                 RD_GLOBAL const u32 *weights, RD_GLOBAL const u32 *heavy, RD_GLOBAL rd_atomic *parents) {
    const arcs graph = {shape, offsets, neighbours, weights, heavy};
    RD_FOR_GRID (vertex, (i64)shape.vertices) {
        const adjacent row = adjacent_to(graph, (u32)vertex);
        if (row.degree) join_along(parents, (u32)vertex, row, row.degree - 1, 1, RD_NO_VERTEX);
    }
}

/* Vertices that have the label of `hub` are skipped, and the others join all their arcs. With no hub, each edge is
 * joined from its higher end, and `start` has done the first. */
RD_KERNEL(GROUP)
void join_rest(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
               RD_GLOBAL const u32 *weights, RD_GLOBAL const u32 *heavy, RD_GLOBAL rd_atomic *parents, u32 hub,
               RD_GLOBAL const u32 *labels) {
    const arcs graph = {shape, offsets, neighbours, weights, heavy};
    const u32 skips = hub != RD_NO_VERTEX, giant = skips ? labels[hub] : 0;
    RD_FOR_GROUPS (at, IS_CPU ? 0 : (i64)shape.heavy) {
        const u32 vertex = heavy[at];
        if (skips && labels[vertex] == giant) continue;
        join_along(parents, vertex, adjacent_to(graph, vertex), (u32)rd_local_id(), (u32)rd_local_size(),
                   skips ? RD_NO_VERTEX : vertex);
    }
    RD_FOR_GRID (vertex, (i64)shape.vertices) {
        if (skips && labels[vertex] == giant) continue;
        const adjacent row = adjacent_to(graph, (u32)vertex);
        if (IS_CPU || row.degree <= RD_LIGHT_DEGREE)
            join_along(parents, (u32)vertex, row, !skips, 1, skips ? RD_NO_VERTEX : (u32)vertex);
    }
}

RD_KERNEL(GROUP) void label(u32 vertices, RD_GLOBAL rd_atomic *parents, RD_GLOBAL u32 *labels) {
    RD_FOR_GRID (vertex, (i64)vertices) labels[vertex] = root_of(parents, (u32)vertex);
}
