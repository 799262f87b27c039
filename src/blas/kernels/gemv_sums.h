/* What the products of a matrix and a vector share on every device: who sums what, and what becomes of the sums.
 *
 * A conjugate matrix is applied as conj(A conj(x)), so the sums are always those of the matrix as it is stored. */
#ifndef RD_BLAS_GEMV_SUMS_H
#define RD_BLAS_GEMV_SUMS_H

#include "blas/kernels/jobs.h"
#include "blas/kernels/pack.h"

typedef struct {
    rd_range results;
    i64 split;
} gemv_task;

RD_FUNCTION gemv_task task_of_group(rd_gemv_job job) {
    const i64 split = rd_group_id() < job.tiles ? 0 : rd_group_id() / job.tiles;
    const i64 first = job.results.first + (rd_group_id() - split * job.tiles) * job.tile;
    const gemv_task task = {{first, rd_earlier(first + job.tile, job.results.end)}, split};
    return task;
}

/* The terms that these results have, where a result has `before` and `after` of them beside the diagonal. */
RD_FUNCTION rd_range terms_of(rd_range terms, rd_range results, i64 before, i64 after) {
    const rd_range range = {rd_later(terms.first, results.first - before), rd_earlier(terms.end, results.end + after)};
    return range;
}

/* Shares start a multiple of `unit` apart, which is a power of two. */
RD_FUNCTION rd_range share_of(rd_range whole, i64 split, i64 splits, int unit) {
    if (splits == 1) return whole;
    const i64 length = ((rd_later(whole.end - whole.first, 0) + splits - 1) / splits + unit - 1) & -(i64)unit;
    const rd_range share = {whole.first + split * length, rd_earlier(whole.first + (split + 1) * length, whole.end)};
    return share;
}

/* Where row 0 of a column is or would be, and the way to the next. Each packed column is one longer or shorter. */
typedef struct {
    RD_GLOBAL const rd_element *at;
    i64 step;
    int growth;
} column_start;

RD_FUNCTION column_start start_of_column(RD_GLOBAL const rd_element *a, rd_layout matrix, i64 j) {
    column_start column = {a + rd_place(matrix, 0, j), matrix.column_step, 0};
    if (matrix.flags & RD_PACKED) {
        column.step = matrix.flags & RD_UPPER ? j + 1 : matrix.rows - j - 1;
        column.growth = matrix.flags & RD_UPPER ? 1 : -1;
    }
    return column;
}

RD_FUNCTION column_start next_column(column_start column) {
    column.at += column.step;
    column.step += column.growth;
    return column;
}

RD_FUNCTION u64 conjugates_x(rd_gemv_job job) {
    return RD_PARTS == 2 ? job.x.is_conjugate ^ (job.a.flags & RD_CONJUGATE) : 0;
}

RD_FUNCTION u64 is_hermitian(rd_gemv_job job) { return RD_PARTS == 2 && (job.a.flags & RD_HERMITIAN); }

RD_FUNCTION rd_number factor_at(rd_gemv_job job, RD_GLOBAL const rd_element *x, i64 at) {
    return rd_conjugate_if(rd_widen(x[job.x.offset + at]), conjugates_x(job));
}

RD_FUNCTION void write_result(rd_gemv_job job, RD_GLOBAL const rd_element *a, RD_GLOBAL const rd_element *x,
                              RD_GLOBAL rd_element *y, i64 at, rd_number sum) {
    if (job.a.flags & RD_UNIT_DIAGONAL) sum = rd_plus(sum, factor_at(job, x, at));
    if (job.a.flags & RD_MIRRORED) {
        const rd_number diagonal = rd_widen(a[rd_place(job.a, at, at)]);
        sum = rd_times_plus(is_hermitian(job) ? rd_without_imaginary(diagonal) : diagonal, factor_at(job, x, at), sum);
    }
    const rd_number beta = rd_from_factor(job.beta);
    const i64 place = job.y.offset + at * job.y.step;
    sum = rd_scaled(rd_from_factor(job.alpha), rd_conjugate_if(sum, job.a.flags & RD_CONJUGATE));
    if (!rd_is_zero(beta)) sum = rd_plus(sum, rd_scaled(beta, rd_load_result(y, job.is_wide, place)));
    rd_store_result(y, job.is_wide, place, sum);
}

RD_FUNCTION i64 partial_place(rd_gemv_job job, i64 partial, i64 at) {
    return partial * (job.results.end - job.results.first) + at - job.results.first;
}

#endif
