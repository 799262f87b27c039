/* Breadth-first search. One group takes small frontiers level after level, with barriers in place of launches, which is
 * most of a road network's search. All groups share a large one, and a very large one is met from the other side: each
 * unreached vertex looks for a neighbour in it (Beamer, Asanović and Patterson, "Direction-optimizing breadth-first
 * search", 2012). Given distances, it follows only the arcs that lie on shortest paths. */
#include "device/dialect/intricate.h"
#include "graph/kernels/outbox.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 64, 128)
RD_TUNE(LONE_GROUP, 256, 512, 1024)
RD_SETTING(GROUPS_PER_UNIT, 8, 2, 4, 16)
RD_SETTING(ALONE_ARCS, 8192, 2048, 4096, 16384, 32768)

enum { AT_ONCE = RD_THREADS(4), LEVELS_A_LAUNCH = 1 << 14, PULLED = 2048 };

typedef struct {
    RD_GLOBAL rd_atomic *levels;
    RD_GLOBAL const widest *distances; /* or none */
    channel next;
    u32 level; /* of the frontier */
    u32 has_distances;
} search;

RD_FUNCTION int is_usable(arcs graph, search job, u32 from, i64 arc, u32 to) {
    return !job.has_distances || job.distances[from] + weight_of(graph, arc) == job.distances[to];
}

/* A lone group waits on latency, so on a GPU it does not look before it tries. */
RD_FUNCTION int claim(int is_alone, search job, u32 vertex) {
    RD_GLOBAL rd_atomic *level = job.levels + vertex;
    if (is_alone)
        return rd_atomic_compare_swap(level, RD_UNREACHED, job.level + 1, RD_RELAXED, RD_GROUP) == RD_UNREACHED;
    return PEEK(level) == RD_UNREACHED &&
           rd_atomic_exchange(level, job.level + 1, RD_RELAXED, RD_DEVICE) == RD_UNREACHED;
}

RD_FUNCTION void follow_arcs(int is_alone, arcs graph, search job, u32 vertex, adjacent row, u32 first, u32 step) {
    for (; first < row.degree; first += AT_ONCE * step) {
        u32 others[AT_ONCE];
        int is_won[AT_ONCE];
        RD_UNROLL
        for (u32 i = 0; i < AT_ONCE; i++) others[i] = first + i * step < row.degree ? row.at[first + i * step] : 0;
        RD_UNROLL
        for (u32 i = 0; i < AT_ONCE; i++)
            is_won[i] = first + i * step < row.degree &&
                        is_usable(graph, job, vertex, row.first + first + i * step, others[i]) &&
                        claim(is_alone, job, others[i]);
        RD_UNROLL
        for (int i = 0; i < AT_ONCE; i++)
            if (is_won[i]) post(is_alone, job.next, others[i]);
    }
}

RD_FUNCTION void flush_search(search job) { flush(job.next); }

#include "graph/kernels/frontier.cl"

RD_FUNCTION u32 choose_step(rd_levels_state now, rd_search_plan plan, u32 vertices) {
    const u32 count = now.end - now.begin;
    if (count == 0) return RD_STEP_DONE;
    return count >= plan.least_pull && (count > now.before || count > vertices / 20) ? RD_STEP_PULL : RD_STEP_EXPAND;
}

/* Goes on until a step needs more groups. `source` starts a search, whose levels have been filled; else it is none. */
RD_KERNEL(LONE_GROUP)
void steer(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
           RD_GLOBAL const u32 *weights, RD_GLOBAL const u32 *heavy, RD_GLOBAL rd_levels_state *state,
           RD_GLOBAL rd_atomic *levels, RD_GLOBAL u32 *queue, u32 has_distances, RD_GLOBAL const widest *distances,
           rd_search_plan plan, u32 source) {
    RD_SHARED outbox box;
    RD_SHARED deferred later;
    const arcs graph = {shape, offsets, neighbours, weights, heavy};
    search job = {levels, distances, {&box, queue, levels}, 0, has_distances};
    rd_levels_state now = {RD_STEP_PAUSE, RD_UNREACHED, 0, 0, 1, 0};
    if (source == RD_NO_VERTEX) now = *state;
    if (source != RD_NO_VERTEX && rd_local_id() == 0) queue[0] = source, POKE(levels + source, 0);
    open_channel(job.next, now.tail);
    for (int done = 0;; done++) {
        now.step = RD_STEP_PAUSE;
        if (done == LEVELS_A_LAUNCH) break;
        now.before = now.end - now.begin, now.begin = now.end, now.end = now.tail, job.level = ++now.level;
        now.step = choose_step(now, plan, shape.vertices);
        if (now.step != RD_STEP_EXPAND || now.end - now.begin > plan.most_alone) break;
        expand_alone(graph, job, queue + now.begin, now.end - now.begin, &later);
        rd_barrier();
        now.tail = count_of(job.next);
        rd_barrier();
    }
    if (rd_local_id() == 0) *state = now;
}

RD_KERNEL(GROUP)
void expand(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
            RD_GLOBAL const u32 *weights, RD_GLOBAL const u32 *heavy, RD_GLOBAL rd_levels_state *state,
            RD_GLOBAL rd_atomic *levels, RD_GLOBAL u32 *queue, u32 has_distances, RD_GLOBAL const widest *distances) {
    RD_SHARED outbox box;
    RD_SHARED deferred later;
    const arcs graph = {shape, offsets, neighbours, weights, heavy};
    const search job = {
        levels, distances, {&box, queue, (RD_GLOBAL rd_atomic *)&state->tail}, state->level, has_distances};
    open_channel(job.next, 0);
    expand_spread(graph, job, queue + state->begin, state->end - state->begin, &later);
}

/* The lowest vertex of the level from which a usable arc comes. The rows are of arcs that come in. */
RD_FUNCTION u32 find_predecessor(arcs graph, search job, u32 vertex) {
    const adjacent row = adjacent_to(graph, vertex);
    for (u32 i = 0; i < row.degree; i++)
        if (PEEK(job.levels + row.at[i]) == job.level && is_usable(graph, job, row.at[i], row.first + i, vertex))
            return row.at[i];
    return RD_NO_VERTEX;
}

RD_KERNEL(GROUP)
void pull(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
          RD_GLOBAL const u32 *weights, RD_GLOBAL const u32 *heavy, RD_GLOBAL rd_levels_state *state,
          RD_GLOBAL rd_atomic *levels, RD_GLOBAL u32 *queue, u32 has_distances, RD_GLOBAL const widest *distances) {
    RD_SHARED outbox box;
    const arcs graph = {shape, offsets, neighbours, weights, heavy};
    const search job = {
        levels, distances, {&box, queue, (RD_GLOBAL rd_atomic *)&state->tail}, state->level, has_distances};
    open_channel(job.next, 0);
    RD_FOR_GROUPS (piece, ((i64)shape.vertices + PULLED - 1) / PULLED) {
        RD_FOR_GROUP (at, rd_least(PULLED, (int)(shape.vertices - piece * PULLED))) {
            const u32 vertex = (u32)(piece * PULLED + at);
            if (PEEK(levels + vertex) != RD_UNREACHED || find_predecessor(graph, job, vertex) == RD_NO_VERTEX) continue;
            POKE(levels + vertex, job.level + 1);
            post(0, job.next, vertex);
        }
        flush(job.next);
    }
}

RD_KERNEL(GROUP)
void find_predecessors(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
                       RD_GLOBAL const u32 *weights, RD_GLOBAL const u32 *heavy, RD_GLOBAL rd_atomic *levels,
                       RD_GLOBAL u32 *predecessors, u32 has_distances, RD_GLOBAL const widest *distances) {
    const arcs graph = {shape, offsets, neighbours, weights, heavy};
    search job;
    job.levels = levels, job.distances = distances, job.has_distances = has_distances;
    RD_FOR_GRID (vertex, (i64)shape.vertices) {
        const u32 level = PEEK(levels + vertex);
        job.level = level - 1;
        predecessors[vertex] =
            level == 0 || level == RD_UNREACHED ? RD_NO_VERTEX : find_predecessor(graph, job, (u32)vertex);
    }
}

RD_KERNEL(GROUP) void to_distances(u32 vertices, RD_GLOBAL const u32 *levels, RD_GLOBAL widest *distances) {
    RD_FOR_GRID (vertex, (i64)vertices)
        distances[vertex] = levels[vertex] == RD_UNREACHED ? RD_INFINITY : (widest)levels[vertex];
}
