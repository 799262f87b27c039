/* A matrix of any structure times a vector, on a GPU. Both kernels read the stored lines once, in packs, with COLUMNS
 * loads in flight; where there are too few results to fill the device, their terms are split among groups too
 * (Abdelfattah, Keyes and Ltaief, "KBLAS: an optimized library for dense matrix-vector multiplication on GPU
 * accelerators", 2016). A symmetric or Hermitian matrix takes one launch of each kernel. */
#include "blas/kernels/gemv_sums.h"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 128, 512)
RD_TUNE(COLUMNS, 4, 2, 8)
RD_SETTING(TEAM, 128, 32, 64, 256, 512) /* the most threads that share a column */
RD_SETTING(GROUPS_PER_UNIT, 16, 2, 4, 8, 32)

/* Whether packs start at `row` of every column. */
RD_FUNCTION int has_packs_from(RD_GLOBAL const rd_element *a, rd_layout matrix, i64 row) {
    return !(matrix.flags & RD_PACKED) && matrix.column_step % RD_PACK == 0 && rd_holds_packs(a + matrix.offset + row);
}

/* The packs from row i of COLUMNS columns. */
RD_FUNCTION void load_columns(RD_GLOBAL const rd_element *a, rd_layout matrix, int has_packs, i64 i, i64 j,
                              rd_stored *stored) {
    if (has_packs) {
        RD_GLOBAL const rd_element *first = a + matrix.offset + i + j * matrix.column_step;
        RD_UNROLL
        for (int c = 0; c < COLUMNS; c++) stored[c] = rd_load_stored(first + c * matrix.column_step);
    } else {
        column_start column = start_of_column(a + i, matrix, j);
        RD_UNROLL
        for (int c = 0; c < COLUMNS; c++, column = next_column(column)) stored[c] = rd_gather(column.at, 1, RD_PACK);
    }
}

/* Whether the pack from row i is stored in all of the columns from j to `last`. */
RD_FUNCTION int is_inside(rd_layout matrix, i64 i, i64 j, i64 last) {
    return last - i <= matrix.above && i + RD_PACK - 1 - j <= matrix.below;
}

RD_FUNCTION void deliver(rd_gemv_job job, RD_GLOBAL const rd_element *a, RD_GLOBAL const rd_element *x,
                         RD_GLOBAL rd_number *partials, RD_GLOBAL rd_element *y, i64 split, i64 at, rd_number sum) {
    if (job.partials) partials[partial_place(job, job.first_partial + split, at)] = sum;
    else write_result(job, a, x, y, at, sum);
}

/* A thread keeps the sums of one pack of rows, and the teams of a group take turns at the columns. */
RD_KERNEL(GROUP)
void gemv_down(rd_gemv_job job, RD_GLOBAL const rd_element *a, RD_GLOBAL const rd_element *x,
               RD_GLOBAL rd_number *partials, RD_GLOBAL rd_element *y) {
    RD_SHARED rd_pack all[GROUP];
    const gemv_task task = task_of_group(job);
    const int me = rd_local_id(), teams = GROUP / job.team;
    const i64 i = task.results.first + me % job.team * RD_PACK;
    const rd_range rows = {i, rd_earlier(i + RD_PACK, task.results.end)};
    const rd_range share =
        share_of(terms_of(job.terms, task.results, job.a.below, job.a.above), task.split, job.splits, COLUMNS);
    const rd_range mine = terms_of(share, rows, job.a.below, job.a.above);
    const int is_whole = rows.end == i + RD_PACK, has_packs = has_packs_from(a, job.a, i);
    rd_pack sum = rd_pack_zero();
    for (i64 j = mine.first + me / job.team * COLUMNS; j < mine.end && i < rows.end; j += teams * COLUMNS) {
        if (is_whole && j + COLUMNS <= mine.end && is_inside(job.a, i, j, j + COLUMNS - 1)) {
            rd_stored stored[COLUMNS];
            load_columns(a, job.a, has_packs, i, j, stored);
            RD_UNROLL
            for (int c = 0; c < COLUMNS; c++)
                sum = rd_pack_times_plus(factor_at(job, x, j + c), rd_pack_widen(stored[c]), sum);
        } else {
            RD_UNROLL_BY(1)
            for (i64 column = j; column < rd_earlier(j + COLUMNS, mine.end); column++) {
                RD_GLOBAL const rd_element *first = a + rd_place(job.a, i, column);
                const rd_number factor = factor_at(job, x, column);
                RD_UNROLL
                for (int e = 0; e < RD_PACK; e++)
                    if (i + e < rows.end && rd_is_stored(job.a, i + e, column))
                        sum.at[e] = rd_times_plus(factor, rd_widen(first[e]), sum.at[e]);
            }
        }
    }
    all[me] = sum;
    rd_barrier();
    RD_FOR_GROUP (row, task.results.end - task.results.first) {
        rd_number total = rd_zero();
        for (int at = row / RD_PACK; at < GROUP; at += job.team) total = rd_plus(total, all[at].at[row % RD_PACK]);
        deliver(job, a, x, partials, y, task.split, task.results.first + row, total);
    }
}

/* A team takes COLUMNS columns, so that each pack of x serves several. */
RD_KERNEL(GROUP)
void gemv_along(rd_gemv_job job, RD_GLOBAL const rd_element *a, RD_GLOBAL const rd_element *x,
                RD_GLOBAL rd_number *partials, RD_GLOBAL rd_element *y) {
    RD_SHARED rd_number all[COLUMNS][GROUP];
    const gemv_task task = task_of_group(job);
    const int me = rd_local_id(), lane = me % job.team;
    const i64 j = task.results.first + me / job.team * COLUMNS;
    const rd_range columns = {j, rd_earlier(j + COLUMNS, task.results.end)};
    rd_range rows = terms_of(job.terms, columns, job.a.above, job.a.below);
    rows.first -= (rows.first - job.terms.first) % RD_PACK;
    rows = share_of(rows, task.split, job.splits, job.team * RD_PACK);
    RD_GLOBAL const rd_element *factors = x + job.x.offset;
    const int has_packs = has_packs_from(a, job.a, rows.first) && rd_holds_packs(factors + rows.first);
    const u64 conjugates = conjugates_x(job) ^ is_hermitian(job);
    rd_number sums[COLUMNS];
    RD_UNROLL
    for (int c = 0; c < COLUMNS; c++) sums[c] = rd_zero();
    for (i64 i = rows.first + lane * RD_PACK; i < rows.end && j < columns.end; i += job.team * RD_PACK) {
        if (columns.end == j + COLUMNS && i + RD_PACK <= rows.end && is_inside(job.a, i, j, j + COLUMNS - 1)) {
            rd_stored stored[COLUMNS];
            load_columns(a, job.a, has_packs, i, j, stored);
            const rd_stored pack = has_packs ? rd_load_stored(factors + i) : rd_gather(factors + i, 1, RD_PACK);
            RD_UNROLL
            for (int e = 0; e < RD_PACK; e++) {
                const rd_number factor = rd_conjugate_if(rd_widen(pack.at[e]), conjugates);
                RD_UNROLL
                for (int c = 0; c < COLUMNS; c++) sums[c] = rd_times_plus(factor, rd_widen(stored[c].at[e]), sums[c]);
            }
        } else {
            RD_UNROLL_BY(1)
            for (i64 row = i; row < rd_earlier(i + RD_PACK, rows.end); row++) {
                const rd_number factor = rd_conjugate_if(rd_widen(factors[row]), conjugates);
                column_start column = start_of_column(a + row, job.a, j);
                RD_UNROLL
                for (int c = 0; c < COLUMNS; c++, column = next_column(column))
                    if (j + c < columns.end && rd_is_stored(job.a, row, j + c))
                        sums[c] = rd_times_plus(factor, rd_widen(*column.at), sums[c]);
            }
        }
    }
    RD_UNROLL
    for (int c = 0; c < COLUMNS; c++) all[c][me] = sums[c];
    for (int span = GROUP / 2; span > 0; span /= 2) {
        rd_barrier();
        RD_UNROLL
        for (int c = 0; c < COLUMNS; c++)
            if (lane < span && span < job.team) all[c][me] = rd_plus(all[c][me], all[c][me + span]);
    }
    rd_barrier();
    RD_FOR_GROUP (column, task.results.end - task.results.first) {
        const rd_number total = all[column % COLUMNS][column / COLUMNS * job.team];
        deliver(job, a, x, partials, y, task.split, task.results.first + column,
                rd_conjugate_if(total, is_hermitian(job)));
    }
}

enum { MERGED = RD_GEMV_MERGED, MERGERS = GROUP / MERGED };

/* Adds up the partial sums. MERGERS threads share each result, so that few loads wait for each other. */
RD_KERNEL(GROUP)
void gemv_merge(rd_gemv_job job, RD_GLOBAL const rd_element *a, RD_GLOBAL const rd_element *x,
                RD_GLOBAL const rd_number *partials, RD_GLOBAL rd_element *y) {
    RD_SHARED rd_number all[GROUP];
    const int me = rd_local_id();
    const i64 at = job.results.first + rd_group_id() * MERGED + me % MERGED;
    rd_number sum = rd_zero();
    RD_UNROLL_BY(4)
    for (i64 partial = me / MERGED; partial < (at < job.results.end ? job.partials : 0); partial += MERGERS)
        sum = rd_plus(sum, partials[partial_place(job, partial, at)]);
    all[me] = sum;
    rd_barrier();
    if (me < MERGED && at < job.results.end) {
        for (int other = 1; other < MERGERS; other++) sum = rd_plus(sum, all[me + other * MERGED]);
        write_result(job, a, x, y, at, sum);
    }
}
