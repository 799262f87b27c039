/* PageRank by power iteration (Page et al., 1999), one launch a round. A vertex stores the share of its rank that each
 * unit of weight carries away, and pulls its neighbours' shares. Each group leaves its sums of the change and of the
 * dangling rank, which every group of the next round adds up for itself. Where that converges slowly, a round steps on
 * past its result, away from the ranks of two rounds ago (Golub and Varga, "Chebyshev semi-iterative methods,
 * successive overrelaxation iterative methods, and second order Richardson iterative methods", 1961). */
#include "device/dialect/intricate.h"
#include "graph/kernels/arcs.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 128, 512)
RD_SETTING(GROUPS_PER_UNIT, 8, 4, 6, 16, 32)

#ifdef RD_TYPE_F64
typedef double real;
#else
typedef float real;
#endif

/* A thread may add up a long run of like values, which f32 would round all one way. */
typedef widest partial;

typedef struct {
    RD_GLOBAL const real *shares, *outflows, *teleports;
    RD_GLOBAL real *next;
    real damping, momentum;
    real jump; /* `jump` is the rank that teleports, or each vertex's if they are all alike */
    u32 has_teleports;
    partial change, dangling;
} gatherer;

RD_FUNCTION int wants(const gatherer *job, u32 vertex) { return (void)job, (void)vertex, 1; }
RD_FUNCTION partial add_partials(partial a, partial b) { return a + b; }

RD_FUNCTION partial sum_arcs(arcs graph, const gatherer *job, adjacent row, u32 first, u32 step) {
    partial sum = 0;
    if (graph.shape.weight_bytes) {
        for (u32 i = first; i < row.degree; i += step)
            sum += job->shares[row.at[i]] * (real)weight_of(graph, row.first + i);
        return sum;
    }
    for (; first + 3 * step < row.degree; first += 4 * step)
        sum += (job->shares[row.at[first]] + job->shares[row.at[first + step]]) +
               (job->shares[row.at[first + 2 * step]] + job->shares[row.at[first + 3 * step]]);
    real rest = 0;
    RD_UNROLL
    for (u32 i = 0; i < 3; i++)
        if (first + i * step < row.degree) rest += job->shares[row.at[first + i * step]];
    return sum + rest;
}

/* A dangling vertex has no outflow, and its share is its whole rank. */
RD_FUNCTION void keep_rank(gatherer *job, u32 vertex, real outflow, real rank) {
    job->next[vertex] = outflow > 0 ? rank / outflow : rank;
    job->dangling += outflow > 0 ? 0 : rank;
}

RD_FUNCTION real rank_of(real share, real outflow) { return outflow > 0 ? share * outflow : share; }

RD_FUNCTION void settle(gatherer *job, u32 vertex, partial inflow) {
    const real outflow = job->outflows[vertex];
    const real rank =
        (job->has_teleports ? job->jump * job->teleports[vertex] : job->jump) + job->damping * (real)inflow;
    const real change = rank - rank_of(job->shares[vertex], outflow);
    job->change += change < 0 ? -change : change;
    keep_rank(job, vertex, outflow,
              job->momentum > 0 ? rank + job->momentum * (rank - rank_of(job->next[vertex], outflow)) : rank);
}

#include "graph/kernels/gather.cl"

/* Every thread gets the same. */
RD_FUNCTION partial group_sum(partial mine, RD_LOCAL partial *partials) {
    partials[rd_local_id()] = mine;
    rd_barrier();
    for (int other = rd_local_id() + 16; rd_local_id() < 16 && other < rd_local_size(); other += 16)
        partials[rd_local_id()] += partials[other];
    rd_barrier();
    partial sum = 0;
    for (int at = 0; at < rd_least(16, rd_local_size()); at++) sum += partials[at];
    rd_barrier();
    return sum;
}

/* `sums` has each group's change, and then each group's dangling rank. */
RD_FUNCTION void leave_sums(const gatherer *job, RD_GLOBAL real *sums, RD_LOCAL partial *partials) {
    const partial change = group_sum(job->change, partials), dangling = group_sum(job->dangling, partials);
    if (rd_local_id() == 0) sums[rd_group_id()] = (real)change, sums[rd_group_count() + rd_group_id()] = (real)dangling;
}

/* The rows are of arcs that go out. */
RD_KERNEL(GROUP)
void start(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *weights, u32 has_teleports,
           RD_GLOBAL const real *teleports, RD_GLOBAL real *outflows, RD_GLOBAL real *shares, RD_GLOBAL real *sums) {
    RD_SHARED partial partials[RD_THREADS(GROUP)];
    const arcs graph = {shape, offsets, offsets, weights, offsets};
    gatherer job = {shares, outflows, teleports, shares, 0, 0, 0, has_teleports, 0, 0};
    RD_FOR_GRID (vertex, (i64)shape.vertices) {
        const adjacent row = adjacent_to(graph, (u32)vertex);
        widest outflow = shape.weight_bytes ? 0 : (widest)row.degree;
        for (u32 i = 0; i < row.degree && shape.weight_bytes; i++) outflow += weight_of(graph, row.first + i);
        outflows[vertex] = (real)outflow;
        keep_rank(&job, (u32)vertex, (real)outflow, has_teleports ? teleports[vertex] : 1 / (real)shape.vertices);
    }
    leave_sums(&job, sums, partials);
}

/* The rows are of arcs that come in. */
RD_KERNEL(GROUP)
void flow(rd_arcs_shape shape, RD_GLOBAL const u32 *restrict offsets, RD_GLOBAL const u32 *restrict neighbours,
          RD_GLOBAL const u32 *restrict weights, RD_GLOBAL const u32 *restrict heavy, real damping, real momentum,
          u32 has_teleports, RD_GLOBAL const real *restrict teleports, RD_GLOBAL const real *restrict outflows,
          RD_GLOBAL const real *restrict shares, RD_GLOBAL const real *restrict sums, RD_GLOBAL real *restrict next,
          RD_GLOBAL real *restrict next_sums) {
    RD_SHARED partial partials[RD_THREADS(GROUP)];
    const arcs graph = {shape, offsets, neighbours, weights, heavy};
    partial dangling = 0;
    RD_FOR_GROUP (group, (int)rd_group_count()) dangling += sums[rd_group_count() + group];
    const real jump = 1 - damping + damping * (real)group_sum(dangling, partials);
    gatherer job = {
        shares,        outflows, teleports, next, damping, momentum, has_teleports ? jump : jump / (real)shape.vertices,
        has_teleports, 0,        0};
    gather(graph, &job, partials);
    leave_sums(&job, next_sums, partials);
}

RD_KERNEL(GROUP) void to_ranks(u32 vertices, RD_GLOBAL const real *outflows, RD_GLOBAL real *shares) {
    RD_FOR_GRID (vertex, (i64)vertices)
        shares[vertex] =
            shares[vertex] > 0 ? rank_of(shares[vertex], outflows[vertex]) : 0; /* momentum can overshoot */
}
