/* Connected components by union and find, with each tree's root its lowest vertex (Jaiganesh and Burtscher, "A
 * high-performance connected components implementation for GPUs", 2018). In a dense graph two arcs of each vertex are
 * joined first; the giant component has then formed, and its vertices skip the rest (Sutton, Ben-Nun and Barak,
 * "Optimizing parallel graph connectivity computation via subgraph sampling", 2018).
 * A GPU's thread takes one vertex: going in order, each then finds that those before it have shortened its path. */
#include "graph/kernels/arcs.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 128, 512)

/* It halves the path. A parent is always some lower vertex of the tree, so a stale write only loses a shortcut.
 * It stops early at `known`, which is or was a root: otherwise every thread would queue to read the giant's. */
RD_FUNCTION u32 root_of(RD_GLOBAL rd_atomic *parents, u32 vertex, u32 known) {
    u32 parent = PEEK(parents + vertex);
    while (parent != vertex && parent != known) {
        const u32 above = PEEK(parents + parent);
        if (above != parent) POKE(parents + vertex, above);
        vertex = parent, parent = above;
    }
    return parent;
}

/* Gives a root of both, as it was at some moment. */
RD_FUNCTION u32 join(RD_GLOBAL rd_atomic *parents, u32 root, u32 vertex) {
    for (u32 other = root_of(parents, vertex, root); other != root;) {
        const u32 high = other > root ? other : root, low = other > root ? root : other;
        const u32 found = rd_atomic_compare_swap(parents + high, high, low, RD_RELAXED, RD_DEVICE);
        root = low, other = found == high || found == low ? low : root_of(parents, found, low);
    }
    return root;
}

/* Joins the vertex to some of its neighbours, as far as they are below `end`. Gives the last root that it knew. */
RD_FUNCTION u32 join_along(RD_GLOBAL rd_atomic *parents, u32 vertex, adjacent row, u32 first, u32 step, u32 end,
                           u32 root) {
    for (u32 i = first; i < row.degree && row.at[i] < end; i += step)
        root = join(parents, i == first ? root_of(parents, vertex, root) : root, row.at[i]);
    return root;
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
    u32 root = 0;
    RD_FOR_GRID (vertex, (i64)shape.vertices) {
        const adjacent row = adjacent_to(graph, (u32)vertex);
        if (row.degree) root = join_along(parents, (u32)vertex, row, row.degree - 1, 1, RD_NO_VERTEX, root);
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
    u32 root = giant;
    RD_FOR_GROUPS (at, IS_CPU ? 0 : (i64)shape.heavy) {
        const u32 vertex = heavy[at];
        if (skips && labels[vertex] == giant) continue;
        root = join_along(parents, vertex, adjacent_to(graph, vertex), (u32)rd_local_id(), (u32)rd_local_size(),
                          skips ? RD_NO_VERTEX : vertex, root);
    }
    RD_FOR_GRID (vertex, (i64)shape.vertices) {
        if (skips && labels[vertex] == giant) continue;
        const adjacent row = adjacent_to(graph, (u32)vertex);
        if (IS_CPU || row.degree <= RD_LIGHT_DEGREE)
            root = join_along(parents, (u32)vertex, row, !skips, 1, skips ? RD_NO_VERTEX : (u32)vertex, root);
    }
}

RD_KERNEL(GROUP) void label(u32 vertices, RD_GLOBAL rd_atomic *parents, RD_GLOBAL u32 *labels) {
    u32 known = 0;
    RD_FOR_GRID (vertex, (i64)vertices) {
        const u32 root = root_of(parents, (u32)vertex, known);
        labels[vertex] = root, known = root == vertex ? known : root;
    }
}
