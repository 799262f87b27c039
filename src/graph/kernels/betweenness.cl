/* Betweenness (Brandes, "A faster algorithm for betweenness centrality", 2001). Going out from a source, a vertex pulls
 * its count of shortest paths from the level before. Coming back it pulls from the level after, and replaces its count
 * by (1 + its dependency) / count. Nothing is added atomically, so the scores repeat exactly.
 *
 * Each group takes sources of its own (McLaughlin and Bader, "Scalable and high performance betweenness centrality on
 * the GPU", 2014), unless a few sources have wide levels, which all groups then share. */
#include "device/dialect/intricate.h"
#include "graph/kernels/arcs.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 64, 128, 512)
RD_SETTING(GROUPS_PER_UNIT, 8, 2, 4, 16, 32)

/* value * 2^(256 * scale). The paths across a grid of 516 by 516 are too many for a double. */
typedef struct RD_ALIGNED(16) {
    double value;
    i64 scale;
} partial;

#define NO_SCALE (-0x4000000000000000)

RD_FUNCTION double scaled_down(double value, i64 steps) {
    return (u64)steps > 3 ? 0 : value * rd_as_double((u64)(1023 - 256 * steps) << 52);
}

RD_FUNCTION partial add_partials(partial a, partial b) {
    if (a.scale == b.scale) {
        a.value += b.value;
        return a;
    }
    const i64 scale = a.scale > b.scale ? a.scale : b.scale;
    const partial sum = {scaled_down(a.value, scale - a.scale) + scaled_down(b.value, scale - b.scale), scale};
    return sum;
}

typedef struct {
    RD_GLOBAL rd_atomic *levels;
    RD_GLOBAL partial *counts;
    RD_GLOBAL double *scores;
    u32 level, is_returning;
} gatherer;

RD_FUNCTION u32 level_of(const gatherer *job, u32 vertex) {
    return rd_atomic_load(job->levels + vertex, RD_RELAXED, RD_GROUP);
}

RD_FUNCTION int wants(const gatherer *job, u32 vertex) { return level_of(job, vertex) == job->level; }

RD_FUNCTION partial with_term(partial sum, partial term) {
    return sum.scale == NO_SCALE ? term : add_partials(sum, term);
}

RD_FUNCTION partial sum_arcs(arcs graph, const gatherer *job, adjacent row, u32 first, u32 step) {
    const u32 wanted = job->is_returning ? job->level + 1 : job->level - 1;
    partial sum = {0, NO_SCALE};
    (void)graph;
    for (u32 i = first; i < row.degree; i += step)
        if (level_of(job, row.at[i]) == wanted) sum = with_term(sum, job->counts[row.at[i]]);
    return sum;
}

RD_FUNCTION void settle(gatherer *job, u32 vertex, partial sum) {
    if (job->is_returning) {
        const partial count = job->counts[vertex];
        const double dependency = scaled_down(count.value * sum.value, -(count.scale + sum.scale));
        job->scores[vertex] += dependency;
        sum.value = (1 + dependency) / count.value, sum.scale = -count.scale;
    } else if (job->level == 0) {
        sum.value = 1, sum.scale = 0;
    } else if (sum.value > 0x1p256) {
        sum.value *= 0x1p-256, sum.scale++;
    }
    job->counts[vertex] = sum;
}

#include "graph/kernels/gather.cl"

/* The rows are of arcs that come in or, returning, that go out. */
RD_KERNEL(GROUP)
void take_level(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
                RD_GLOBAL const u32 *weights, RD_GLOBAL const u32 *heavy, u32 level, u32 is_returning,
                RD_GLOBAL rd_atomic *levels, RD_GLOBAL partial *counts, RD_GLOBAL double *scores) {
    RD_SHARED partial partials[RD_THREADS(GROUP)];
    const arcs graph = {shape, offsets, neighbours, weights, heavy};
    gatherer job = {levels, counts, scores, level, is_returning};
    gather(graph, &job, partials);
}

/* Queues the unreached neighbours. In an undirected graph the same pass finds the vertex's count. */
RD_FUNCTION partial go_out(const gatherer *job, adjacent row, u32 is_directed, RD_GLOBAL u32 *queue,
                           RD_LOCAL rd_atomic *tail) {
    partial sum = {0, NO_SCALE};
    for (u32 i = 0; i < row.degree; i++) {
        const u32 other = row.at[i];
        const u32 level =
            rd_atomic_compare_swap(job->levels + other, RD_UNREACHED, job->level + 1, RD_RELAXED, RD_GROUP);
        if (level == RD_UNREACHED) queue[rd_atomic_add(tail, 1, RD_RELAXED, RD_GROUP)] = other;
        else if (level + 1 == job->level && !is_directed) sum = with_term(sum, job->counts[other]);
    }
    return sum;
}

/* `ends` gets where each level ends in the queue. The levels are all unreached before, and again after. */
RD_FUNCTION void take_source(arcs out, arcs in, u32 is_directed, gatherer job, u32 source, RD_GLOBAL u32 *queue,
                             RD_GLOBAL u32 *ends, RD_LOCAL rd_atomic *tail) {
    const u32 me = (u32)rd_local_id(), threads = (u32)rd_local_size();
    if (me == 0) {
        queue[0] = source;
        rd_atomic_store(job.levels + source, 0, RD_RELAXED, RD_GROUP);
        rd_atomic_store(tail, 1, RD_RELAXED, RD_GROUP);
    }
    rd_barrier();
    u32 begin = 0;
    for (u32 end = 1; begin < end; job.level++) {
        for (u32 at = begin + me; at < end; at += threads) {
            partial sum = go_out(&job, adjacent_to(out, queue[at]), is_directed, queue, tail);
            if (is_directed && job.level) sum = sum_arcs(in, &job, adjacent_to(in, queue[at]), 0, 1);
            settle(&job, queue[at], sum);
        }
        if (me == 0) ends[job.level] = end;
        rd_barrier();
        begin = end, end = rd_atomic_load(tail, RD_RELAXED, RD_GROUP);
        rd_barrier();
    }
    for (job.is_returning = 1; --job.level > 0;) {
        for (u32 at = ends[job.level - 1] + me, end = ends[job.level]; at < end; at += threads) {
            adjacent row = adjacent_to(out, queue[at]);
            if (end == begin) row.degree = 0;
            settle(&job, queue[at], sum_arcs(out, &job, row, 0, 1));
        }
        rd_barrier();
    }
    for (u32 at = me; at < begin; at += threads)
        rd_atomic_store(job.levels + queue[at], RD_UNREACHED, RD_RELAXED, RD_GROUP);
    rd_barrier();
}

/* Each group has its own stretch of the arrays, and two of `queues`. */
RD_KERNEL(GROUP)
void take_sources(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
                  rd_arcs_shape in_shape, RD_GLOBAL const u32 *in_offsets, RD_GLOBAL const u32 *in_neighbours,
                  u32 is_directed, u32 first, u32 count, RD_GLOBAL const u32 *sources, RD_GLOBAL rd_atomic *levels,
                  RD_GLOBAL partial *counts, RD_GLOBAL double *scores, RD_GLOBAL u32 *queues) {
    RD_SHARED rd_atomic tail;
    const arcs out = {shape, offsets, neighbours, offsets, offsets},
               in = {in_shape, in_offsets, in_neighbours, offsets, offsets};
    const i64 own = rd_group_id() * shape.vertices;
    const gatherer job = {levels + own, counts + own, scores + own, 0, 0};
    RD_FOR_GROUPS (at, (i64)count)
        take_source(out, in, is_directed, job, sources[first + at], queues + 2 * own, queues + 2 * own + shape.vertices,
                    &tail);
}

RD_KERNEL(GROUP) void add_scores(u32 vertices, u32 copies, double factor, RD_GLOBAL double *scores) {
    RD_FOR_GRID (vertex, (i64)vertices) {
        double sum = 0;
        for (i64 copy = 0; copy < copies; copy++) sum += scores[copy * vertices + vertex];
        scores[vertex] = sum * factor;
    }
}
