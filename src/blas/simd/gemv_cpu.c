/* A matrix of any structure times a vector, on the CPU. Several columns are streamed together, so that each pack of the
 * vectors that they meet is loaded once for all (the fused kernels of Van Zee and van de Geijn, "BLIS: a framework for
 * rapidly instantiating BLAS functionality", 2015). A symmetric or Hermitian matrix goes both ways in one reading. */
#include "blas/kernels/gemv_sums.h"

RD_VERSION(1)
RD_SETTING(TILE_KIB, 32, 4, 8, 16)
RD_SETTING(TASK_KIB, 256, 64, 1024, 4096) /* the least that is worth a thread */

enum { DOWN = 1, ALONG = 2, MOST_COLUMNS = 8 };

typedef struct {
    const rd_element *start[MOST_COLUMNS]; /* of row 0 */
    rd_number factors[MOST_COLUMNS];       /* going down: their elements of x */
    rd_number totals[MOST_COLUMNS];        /* going along: their sums */
} bundle;

typedef struct {
    const rd_element *x;
    u64 conjugates; /* x, going along */
    rd_number *sums;
    i64 first_summed; /* the result of sums[0] */
} crossing;

RD_FUNCTION void cross_singly(int ways, bundle *it, int c, crossing with, i64 from, i64 to) {
    rd_number total = it->totals[c];
    const rd_number factor = it->factors[c];
    for (i64 i = from; i < to; i++) {
        const rd_number value = rd_widen(it->start[c][i]);
        if (ways & ALONG) total = rd_times_plus(value, rd_conjugate_if(rd_widen(with.x[i]), with.conjugates), total);
        if (ways & DOWN)
            with.sums[i - with.first_summed] = rd_times_plus(factor, value, with.sums[i - with.first_summed]);
    }
    it->totals[c] = total;
}

RD_FUNCTION void cross_row(int ways, bundle *it, int columns, crossing with, i64 i) {
    const rd_number x = ways & ALONG ? rd_conjugate_if(rd_widen(with.x[i]), with.conjugates) : rd_zero();
    rd_number sum = ways & DOWN ? with.sums[i - with.first_summed] : rd_zero();
    RD_UNROLLED
    for (int c = 0; c < columns; c++) {
        const rd_number value = rd_widen(it->start[c][i]);
        if (ways & ALONG) it->totals[c] = rd_times_plus(value, x, it->totals[c]);
        if (ways & DOWN) sum = rd_times_plus(it->factors[c], value, sum);
    }
    if (ways & DOWN) with.sums[i - with.first_summed] = sum;
}

RD_FUNCTION void cross_in_packs(int ways, bundle *it, int columns, crossing with, i64 first, i64 end) {
    rd_pack totals[MOST_COLUMNS];
    RD_UNROLLED
    for (int c = 0; c < columns; c++) totals[c] = rd_pack_zero();
    const bundle held = *it; /* which no store to the sums can change */
    for (i64 i = first; i < end; i += RD_PACK) {
        rd_pack *place = ways & DOWN ? (rd_pack *)&with.sums[i - with.first_summed] : NULL;
        rd_pack sum = ways & DOWN ? *place : rd_pack_zero();
        const rd_pack x = ways & ALONG ? rd_pack_conjugate_if(rd_load_pack(with.x + i), with.conjugates) : sum;
        RD_UNROLLED
        for (int c = 0; c < columns; c++) {
            const rd_pack values = rd_load_pack(held.start[c] + i);
            if (ways & ALONG) totals[c] = rd_pack_products_plus(x, values, totals[c]);
            if (ways & DOWN) sum = rd_pack_times_plus(held.factors[c], values, sum);
        }
        if (ways & DOWN) *place = sum;
    }
    RD_UNROLLED
    for (int c = 0; c < columns; c++)
        if (ways & ALONG) it->totals[c] = rd_pack_sum(totals[c]);
}

/* The rows that all of the columns from j on have are crossed in packs, and each column's other rows singly. */
RD_FUNCTION void cross(int ways, const rd_gemv_job *job, const rd_element *a, const rd_element *x, i64 j, int columns,
                       rd_range rows, crossing with, bundle *it) {
    column_start column = start_of_column(a, job->a, j);
    RD_UNROLLED
    for (int c = 0; c < columns; c++, column = next_column(column)) {
        it->start[c] = column.at;
        it->factors[c] = ways & DOWN ? factor_at(*job, x, j + c) : rd_zero();
        it->totals[c] = rd_zero();
    }
    const i64 first = rd_later(rows.first, rd_first_row(job->a, j + columns - 1));
    const i64 end = first + (rd_later(rd_earlier(rows.end, rd_end_row(job->a, j)) - first, 0) & -(i64)RD_PACK);
    if (first < end) cross_in_packs(ways, it, columns, with, first, end);
    if (rd_is_general(job->a)) {
        for (i64 i = end; i < rows.end; i++) cross_row(ways, it, columns, with, i);
        return;
    }
    for (int c = 0; c < columns; c++) {
        const i64 top = rd_later(rows.first, rd_first_row(job->a, j + c));
        const i64 bottom = rd_earlier(rows.end, rd_end_row(job->a, j + c));
        cross_singly(ways, it, c, with, top, rd_earlier(first, bottom));
        cross_singly(ways, it, c, with, end, bottom);
    }
}

/* Going along, each column's total is stored in its sum or, going both ways, added to it. */
RD_FUNCTION void keep_totals(int ways, const rd_gemv_job *job, const bundle *it, i64 j, int columns, crossing with) {
    if (!(ways & ALONG)) return;
    RD_UNROLLED
    for (int c = 0; c < columns; c++) {
        const rd_number total = rd_conjugate_if(it->totals[c], is_hermitian(*job));
        rd_number *sum = &with.sums[j + c - with.first_summed];
        *sum = ways & DOWN ? rd_plus(*sum, total) : total;
    }
}

RD_FUNCTION void cross_columns(int ways, const rd_gemv_job *job, const rd_element *a, const rd_element *x,
                               rd_range rows, rd_range columns, crossing with) {
    const int most = ways == ALONG || (ways == DOWN && RD_PARTS == 1) ? MOST_COLUMNS : MOST_COLUMNS / 2;
    bundle it;
    i64 j = columns.first;
    for (; j + most <= columns.end; j += most) {
        cross(ways, job, a, x, j, most, rows, with, &it);
        keep_totals(ways, job, &it, j, most, with);
    }
    for (; j < columns.end; j++) {
        cross(ways, job, a, x, j, 1, rows, with, &it);
        keep_totals(ways, job, &it, j, 1, with);
    }
}

static void write_results(const rd_gemv_job *job, const rd_element *a, const rd_element *x, rd_element *y,
                          rd_range results, const rd_number *sums) {
    const rd_number alpha = rd_from_factor(job->alpha), beta = rd_from_factor(job->beta);
    const int is_plain = job->y.step == 1 && !job->is_wide && !(job->a.flags & (RD_UNIT_DIAGONAL | RD_MIRRORED));
    i64 at = results.first;
    for (; is_plain && at + RD_PACK <= results.end; at += RD_PACK) {
        rd_element *place = y + job->y.offset + at;
        const rd_pack sum = *(const rd_pack *)&sums[at - results.first];
        rd_pack value = rd_pack_scaled(alpha, rd_pack_conjugate_if(sum, job->a.flags & RD_CONJUGATE));
        if (!rd_is_zero(beta)) value = rd_pack_scaled_plus(beta, rd_load_pack(place), value);
        *(rd_stored *)place = rd_pack_narrow(value);
    }
    for (; at < results.end; at++) write_result(*job, a, x, y, at, sums[at - results.first]);
}

RD_FUNCTION void deliver_tile(const rd_gemv_job *job, const rd_element *a, const rd_element *x, rd_number *partials,
                              rd_element *y, gemv_task task, const rd_number *sums) {
    const size_t bytes = (size_t)(task.results.end - task.results.first) * sizeof *sums;
    if (job->partials) memcpy(partials + partial_place(*job, task.split, task.results.first), sums, bytes);
    else write_results(job, a, x, y, task.results, sums);
}

RD_KERNEL(1)
void gemv_down(rd_gemv_job job, const rd_element *a, const rd_element *x, rd_number *partials, rd_element *y) {
    RD_SHARED rd_number sums[RD_GEMV_TILE_BYTES / sizeof(rd_number)];
    const gemv_task task = task_of_group(job);
    const rd_range columns = terms_of(job.terms, task.results, job.a.below, job.a.above);
    memset(sums, 0, (size_t)(task.results.end - task.results.first) * sizeof *sums);
    cross_columns(DOWN, &job, a, x, task.results, share_of(columns, task.split, job.splits, MOST_COLUMNS),
                  (crossing){NULL, 0, sums, task.results.first});
    deliver_tile(&job, a, x, partials, y, task, sums);
}

RD_KERNEL(1)
void gemv_along(rd_gemv_job job, const rd_element *a, const rd_element *x, rd_number *partials, rd_element *y) {
    RD_SHARED rd_number sums[RD_GEMV_TILE_BYTES / sizeof(rd_number)];
    const gemv_task task = task_of_group(job);
    const rd_range rows = terms_of(job.terms, task.results, job.a.above, job.a.below);
    cross_columns(ALONG, &job, a, x, share_of(rows, task.split, job.splits, RD_PACK), task.results,
                  (crossing){x + job.x.offset, conjugates_x(job), sums, task.results.first});
    deliver_tile(&job, a, x, partials, y, task, sums);
}

/* A group takes a share of the columns, and has a partial sum for every result. */
RD_KERNEL(1)
void gemv_both(rd_gemv_job job, const rd_element *a, const rd_element *x, rd_number *partials, rd_element *y) {
    const i64 split = rd_group_id();
    rd_number *sums = partials + partial_place(job, split, 0);
    memset(sums, 0, (size_t)job.results.end * sizeof(rd_number));
    cross_columns(DOWN | ALONG, &job, a, x, job.results, share_of(job.terms, split, job.splits, MOST_COLUMNS),
                  (crossing){x + job.x.offset, conjugates_x(job) ^ is_hermitian(job), sums, 0});
    if (job.splits == 1) write_results(&job, a, x, y, job.results, sums);
}

RD_KERNEL(1)
void gemv_merge(rd_gemv_job job, const rd_element *a, const rd_element *x, rd_number *partials, rd_element *y) {
    const rd_range mine = share_of(job.results, rd_group_id(), rd_group_count(), RD_PACK);
    if (mine.first >= mine.end) return;
    const i64 count = mine.end - mine.first;
    rd_number *sums = partials + partial_place(job, 0, mine.first);
    for (i64 partial = 1; partial < job.partials; partial++) {
        const rd_number *more = partials + partial_place(job, partial, mine.first);
        i64 at = 0;
        for (; at + RD_PACK <= count; at += RD_PACK) *(rd_pack *)&sums[at] += *(const rd_pack *)&more[at];
        for (; at < count; at++) sums[at] = rd_plus(sums[at], more[at]);
    }
    write_results(&job, a, x, y, mine, sums);
}
