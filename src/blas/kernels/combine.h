/* z = alpha x + beta z and its relatives, on lines. The including file defines BATCH: the packs loaded at once. */
#ifndef RD_BLAS_COMBINE_H
#define RD_BLAS_COMBINE_H

#include "blas/kernels/lines.h"

typedef struct {
    rd_line x, y, z; /* one that is not read is z */
    rd_number alpha, beta, gamma, delta;
} rd_combination;

RD_FUNCTION u32 rd_steps_for_z(rd_number beta) {
    if (rd_is_zero(beta)) return 0;
    return rd_is_one(beta) ? RD_READS_Z : RD_READS_Z | RD_SCALES_Z;
}

RD_FUNCTION rd_pack add_multiple(u32 steps, rd_number factor, rd_pack term, rd_pack sum) {
    return steps & RD_IN_FULL ? rd_pack_times_plus(factor, term, sum) : rd_pack_scaled_plus(factor, term, sum);
}

RD_FUNCTION rd_stored combined(u32 steps, const rd_combination *it, rd_stored x, rd_stored y, rd_stored z) {
    if ((steps & RD_SWAPS) || (steps == RD_READS_X && !it->x.is_conjugate)) return x;
    rd_pack sum = steps & RD_READS_Z ? rd_pack_widen(z) : rd_pack_zero();
    if (steps & RD_SCALES_Z) sum = rd_pack_scaled(it->beta, sum);
    if (steps & RD_READS_X) {
        rd_pack term = rd_value_of(it->x, x);
        if (steps & RD_TIMES_Y) term = rd_pack_products_plus(term, rd_value_of(it->y, y), rd_pack_zero());
        if (steps & RD_READS_Z) sum = add_multiple(steps, it->alpha, term, sum);
        else sum = steps & RD_SCALES_X ? rd_pack_scaled(it->alpha, term) : term;
    }
    if (steps & RD_PLUS_Y) sum = add_multiple(steps, it->gamma, rd_value_of(it->y, y), sum);
    return rd_pack_narrow(sum);
}

RD_FUNCTION void combine_packs(int is_whole, int packs, i64 at, u32 steps, rd_walk walk, const rd_combination *it) {
    const int round = walk.team * RD_PACK;
    rd_stored x[BATCH], y[BATCH], z[BATCH];
    RD_UNROLLED
    for (int p = 0; p < packs; p++) {
        x[p] = y[p] = z[p] = rd_stored_zero();
        if (steps & RD_READS_X) x[p] = rd_take(is_whole, walk, it->x, at + p * round);
        if (steps & (RD_TIMES_Y | RD_PLUS_Y)) y[p] = rd_take(is_whole, walk, it->y, at + p * round);
        if (steps & RD_READS_Z) z[p] = rd_take(is_whole, walk, it->z, at + p * round);
    }
    RD_UNROLLED
    for (int p = 0; p < packs; p++) {
        if (steps & RD_SWAPS) rd_put(is_whole, walk, it->x, at + p * round, z[p]);
        if (steps & RD_ROTATES) {
            const rd_pack part = rd_pack_scaled(it->delta, rd_pack_widen(z[p]));
            rd_put(is_whole, walk, it->x, at + p * round,
                   rd_pack_narrow(rd_pack_scaled_plus(it->gamma, rd_pack_widen(x[p]), part)));
        }
        rd_put(is_whole, walk, it->z, at + p * round, combined(steps, it, x[p], y[p], z[p]));
    }
}

/* Where `steps` is a constant, the loops hold no test of it. */
RD_FUNCTION void rd_combine(u32 steps, rd_walk walk, const rd_combination *it) {
#define COMBINE(is_whole, packs, at) combine_packs(is_whole, packs, at, steps, walk, it)
    RD_WALK(walk, rd_is_in_packs(it->x) && rd_is_in_packs(it->y) && rd_is_in_packs(it->z), BATCH, COMBINE);
}

#endif
