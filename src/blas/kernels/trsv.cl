/* Solves for the unknowns of one block on the diagonal of a triangle, by substitution. Products of a matrix and a
 * vector do the rest (Hogg, "A fast dense triangular solve in CUDA", 2013, describes the blocking). The block of an
 * upper triangle is taken back to front, so that the steps always go forward. */
#include "blas/kernels/jobs.h"
#include "blas/kernels/pack.h"

RD_VERSION(1)

enum { BLOCK = RD_SOLVED_AT_ONCE / (RD_ELEMENT_BYTES == 16 ? 2 : 1), GROUP = 256, TURNS = BLOCK * BLOCK / GROUP };

typedef struct {
    i64 origin;
    int way, count, is_unit;
    int reach; /* of a column, from the diagonal on */
} block;

RD_FUNCTION rd_number coefficient(RD_GLOBAL const rd_element *data, rd_layout a, block it, int i, int j) {
    const rd_element stored = data[rd_place(a, it.origin + it.way * i, it.origin + it.way * j)];
    return rd_conjugate_if(rd_widen(stored), a.flags & RD_CONJUGATE);
}

#ifdef RD_DIALECT_CPU_H

RD_FUNCTION void substitute(const rd_element *data, rd_layout a, block it, rd_element *x) {
    rd_number left[RD_SOLVED_ALONE] = {0};
    for (int i = 0; i < it.count; i++) left[i] = rd_widen(x[it.way * i]);
    for (int j = 0; j < it.count; j++) {
        const rd_number unknown = it.is_unit ? left[j] : rd_over(left[j], coefficient(data, a, it, j, j));
        x[it.way * j] = rd_narrow(unknown);
        for (int i = j + 1; i < rd_least(it.count, j + it.reach); i++)
            left[i] = rd_times_plus(rd_negated(unknown), coefficient(data, a, it, i, j), left[i]);
    }
}

#else

/* Each step waits for the last, so loads and divisions are done beforehand, all at once. */
RD_FUNCTION void substitute(RD_GLOBAL const rd_element *data, rd_layout a, block it, RD_GLOBAL rd_element *x,
                            RD_LOCAL rd_number (*held)[BLOCK + 1], RD_LOCAL rd_number *found) {
    const int me = rd_local_id(), by_columns = a.row_step == 1, has_row = me < it.count;
    rd_number left = has_row ? rd_widen(x[it.way * me]) : rd_zero(), loaded[TURNS];
    RD_UNROLL_BY(TURNS)
    for (int turn = 0; turn < TURNS; turn++) {
        const int along = me % BLOCK, across = (turn * GROUP + me) / BLOCK;
        const int i = by_columns ? along : across, j = by_columns ? across : along;
        const int is_stored = i >= j + it.is_unit && i < rd_least(it.count, j + it.reach);
        loaded[turn] = is_stored ? coefficient(data, a, it, i, j) : rd_one();
    }
    RD_UNROLL_BY(TURNS)
    for (int turn = 0; turn < TURNS; turn++) {
        const int along = me % BLOCK, across = (turn * GROUP + me) / BLOCK;
        held[by_columns ? across : along][by_columns ? along : across] = loaded[turn];
    }
    rd_barrier();
    const rd_number inverse = has_row ? rd_over(rd_one(), held[me][me]) : rd_one();
    for (int j = 0; j < it.count; j++) {
        if (me == j) found[j] = rd_scaled(inverse, left);
        rd_barrier();
        if (has_row && me > j && me < j + it.reach) left = rd_times_plus(rd_negated(found[j]), held[j][me], left);
    }
    if (has_row) x[it.way * me] = rd_narrow(found[me]);
}

#endif

RD_KERNEL(GROUP)
void trsv(rd_layout a, rd_range unknowns, i64 offset, RD_GLOBAL const rd_element *data, RD_GLOBAL rd_element *x) {
    const int count = (int)(unknowns.end - unknowns.first), is_lower = (a.flags & RD_LOWER) != 0;
    const block it = {is_lower ? unknowns.first : unknowns.end - 1, is_lower ? 1 : -1, count,
                      (a.flags & RD_UNIT_DIAGONAL) != 0, (int)rd_earlier(count, rd_later(a.below, a.above) + 1)};
#ifdef RD_DIALECT_CPU_H
    substitute(data, a, it, x + offset + it.origin);
#else
    RD_SHARED rd_number held[BLOCK][BLOCK + 1];
    RD_SHARED rd_number found[BLOCK];
    substitute(data, a, it, x + offset + it.origin, held, found);
#endif
}
