/* Solves for the unknowns of one block on the diagonal of a triangle, by substitution in shared memory. Products of a
 * matrix and a vector do the rest (Hogg, "A fast dense triangular solve in CUDA", 2013, describes the blocking).
 * The block of an upper triangle is held back to front, so that the steps always go forward. */
#include "blas/kernels/jobs.h"
#include "blas/kernels/pack.h"

RD_VERSION(1)

enum { BLOCK = RD_SOLVED_AT_ONCE / (RD_ELEMENT_BYTES == 16 ? 2 : 1), GROUP = 256, TURNS = BLOCK * BLOCK / GROUP };

RD_FUNCTION rd_number coefficient(RD_GLOBAL const rd_element *data, rd_layout a, i64 i, i64 j) {
    return rd_conjugate_if(rd_widen(data[rd_place(a, i, j)]), a.flags & RD_CONJUGATE);
}

RD_KERNEL(GROUP)
void trsv(rd_layout a, rd_range unknowns, i64 offset, RD_GLOBAL const rd_element *data, RD_GLOBAL rd_element *x) {
    RD_SHARED rd_number held[BLOCK][BLOCK + 1];
    RD_SHARED rd_number left[BLOCK];
    const int count = (int)(unknowns.end - unknowns.first), me = rd_local_id();
    const int way = a.flags & RD_LOWER ? 1 : -1, is_unit = (a.flags & RD_UNIT_DIAGONAL) != 0;
    const int reach = (int)rd_earlier(count, rd_later(a.below, a.above) + 1); /* of a column, from the diagonal on */
    const i64 origin = way > 0 ? unknowns.first : unknowns.end - 1;
    RD_FOR_GROUP (i, count) left[i] = rd_widen(x[offset + origin + way * i]);
#ifdef RD_DIALECT_CPU_H
    for (int j = 0; j < count; j++)
        for (int i = j + is_unit; i < rd_least(count, j + reach); i++)
            held[j][i] = coefficient(data, a, origin + way * i, origin + way * j);
#else
    rd_number mine[TURNS]; /* so that all the loads are in flight at once */
    RD_UNROLL_BY(TURNS)
    for (int turn = 0; turn < TURNS; turn++) {
        const int at = turn * GROUP + me, i = a.row_step == 1 ? at % BLOCK : at / BLOCK;
        const int j = a.row_step == 1 ? at / BLOCK : at % BLOCK;
        const int is_stored = i >= j + is_unit && i < rd_least(count, j + reach);
        mine[turn] = is_stored ? coefficient(data, a, origin + way * i, origin + way * j) : rd_zero();
    }
    RD_UNROLL_BY(TURNS)
    for (int turn = 0; turn < TURNS; turn++) {
        const int at = turn * GROUP + me;
        held[a.row_step == 1 ? at / BLOCK : at % BLOCK][a.row_step == 1 ? at % BLOCK : at / BLOCK] = mine[turn];
    }
#endif
    for (int j = 0; j < count; j++) {
        rd_barrier();
        const int below = rd_least(count - j, reach) - 1;
        if (me <= below) {
            const rd_number unknown = is_unit ? left[j] : rd_over(left[j], held[j][j]);
            if (me == 0) x[offset + origin + way * j] = rd_narrow(unknown);
            for (int k = me; k < below; k += RD_THREADS(GROUP))
                left[j + 1 + k] = rd_times_plus(rd_negated(unknown), held[j][j + 1 + k], left[j + 1 + k]);
        }
    }
}
