/* Follows the arcs of a frontier's vertices. A thread takes a light vertex, and its group the heavy ones; when the
 * frontier is short, several groups share each of those (Merrill, Garland and Grimshaw, "Scalable GPU graph
 * traversal", 2012).
 *
 * The file that includes this defines `search`, follow_arcs, which takes every `step`-th arc, and flush_search. */
#ifndef RD_GRAPH_FRONTIER_CL
#define RD_GRAPH_FRONTIER_CL

enum { MOST_DEFERRED = 1024 };

typedef struct {
    rd_atomic count;
    u32 vertices[MOST_DEFERRED];
} deferred;

/* `count` is at most MOST_DEFERRED. Of `parts` groups with these vertices, the first takes the light ones. */
RD_FUNCTION void expand_some(int is_alone, arcs graph, search job, RD_GLOBAL const u32 *vertices, int count, u32 part,
                             u32 parts, RD_LOCAL deferred *later) {
    const int defers = !IS_CPU && graph.shape.heavy;
    if (defers) {
        if (rd_local_id() == 0) rd_atomic_store(&later->count, 0, RD_RELAXED, RD_GROUP);
        rd_barrier();
    }
    RD_FOR_GROUP (at, count) {
        const u32 vertex = vertices[at];
        const adjacent row = adjacent_to(graph, vertex);
#if IS_CPU
        if (at + 8 < count) rd_prefetch(graph.offsets + (i64)vertices[at + 8] * (graph.shape.offset_bytes / 4), 1);
        if (at + 4 < count) rd_prefetch(adjacent_to(graph, vertices[at + 4]).at, 1);
#endif
        if (defers && row.degree > RD_LIGHT_DEGREE)
            later->vertices[rd_atomic_add(&later->count, 1, RD_RELAXED, RD_GROUP)] = vertex;
        else if (part == 0) follow_arcs(is_alone, graph, job, vertex, row, 0, 1);
    }
    if (!defers) return;
    rd_barrier();
    const u32 heavy = rd_atomic_load(&later->count, RD_RELAXED, RD_GROUP), threads = (u32)rd_local_size();
    const u32 team = heavy * 32 > threads && threads > 32 ? 32 : threads, me = (u32)rd_local_id();
    for (u32 at = 0; at < heavy; at++) {
        const u32 vertex = later->vertices[at];
        const adjacent row = adjacent_to(graph, vertex);
        if (row.degree > RD_HUGE_DEGREE)
            follow_arcs(is_alone, graph, job, vertex, row, part * threads + me, parts * threads);
        else if (part == 0 && at % (threads / team) == me / team)
            follow_arcs(is_alone, graph, job, vertex, row, me % team, team);
    }
    rd_barrier();
}

RD_FUNCTION void expand_alone(arcs graph, search job, RD_GLOBAL const u32 *vertices, u32 count,
                              RD_LOCAL deferred *later) {
    for (u32 first = 0; first < count; first += MOST_DEFERRED)
        expand_some(1, graph, job, vertices + first,
                    count - first < MOST_DEFERRED ? (int)(count - first) : MOST_DEFERRED, 0, 1, later);
}

RD_FUNCTION void expand_spread(arcs graph, search job, RD_GLOBAL const u32 *vertices, u32 count,
                               RD_LOCAL deferred *later) {
    const u32 groups = (u32)rd_group_count(), share = (count + groups - 1) / groups;
    const u32 piece = share < 256 ? share : 256, pieces = (count + piece - 1) / piece;
    const u32 parts = !IS_CPU && graph.shape.huge && pieces < groups ? groups / pieces : 1;
    RD_FOR_GROUPS (item, (i64)pieces * parts) {
        const u32 first = (u32)item / parts * piece;
        expand_some(0, graph, job, vertices + first, (int)(count - first < piece ? count - first : piece),
                    (u32)item % parts, parts, later);
        flush_search(job);
    }
}

#endif
