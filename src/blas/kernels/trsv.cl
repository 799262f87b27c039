/* Solves for the unknowns of one block on the diagonal of a triangle, by substitution in shared memory. Products of a
 * matrix and a vector do the rest (Hogg, "A fast dense triangular solve in CUDA", 2013, describes the blocking).
 * The block of an upper triangle is held back to front, so that the steps always go forward. */
#include "blas/kernels/jobs.h"
#include "blas/kernels/pack.h"

RD_VERSION(1)

enum { BLOCK = RD_SOLVED_AT_ONCE / (RD_ELEMENT_BYTES == 16 ? 2 : 1), GROUP = 128 };

RD_KERNEL(GROUP)
void trsv(rd_layout a, rd_range unknowns, i64 offset, RD_GLOBAL const rd_element *data, RD_GLOBAL rd_element *x) {
    RD_SHARED rd_number held[BLOCK][BLOCK + 1];
    RD_SHARED rd_number left[BLOCK];
    const int count = (int)(unknowns.end - unknowns.first), me = rd_local_id();
    const int way = a.flags & RD_LOWER ? 1 : -1, is_unit = (a.flags & RD_UNIT_DIAGONAL) != 0;
    const int reach = (int)rd_earlier(count, rd_later(a.below, a.above) + 1); /* of a column, from the diagonal on */
    const i64 origin = way > 0 ? unknowns.first : unknowns.end - 1;
    RD_FOR_GROUP (i, count) left[i] = rd_widen(x[offset + origin + way * i]);
    enum { ACROSS = RD_THREADS(BLOCK) };
    RD_UNROLL_BY(8)
    for (int j = me / ACROSS; j < count; j += RD_THREADS(GROUP) / ACROSS)
        for (int i = j + is_unit + me % ACROSS; i < rd_least(count, j + reach); i += RD_IS_ALONE ? 1 : BLOCK) {
            const rd_element stored = data[rd_place(a, origin + way * i, origin + way * j)];
            held[j][i] = rd_conjugate_if(rd_widen(stored), a.flags & RD_CONJUGATE);
        }
    for (int j = 0; j < count; j++) {
        rd_barrier();
        const rd_number unknown = is_unit ? left[j] : rd_over(left[j], held[j][j]);
        if (me == 0) x[offset + origin + way * j] = rd_narrow(unknown);
        RD_FOR_GROUP (k, rd_least(count - j, reach) - 1)
            left[j + 1 + k] = rd_times_plus(rd_negated(unknown), held[j][j + 1 + k], left[j + 1 + k]);
    }
}
