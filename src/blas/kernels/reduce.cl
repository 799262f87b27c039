/* Sums, norms, dot products and the places of extremes. Each group reduces one piece of the vector, and a second launch
 * merges the pieces in a fixed order, so that a result repeats.
 *
 * A norm keeps huge, ordinary and tiny squares apart (Blue, "A portable Fortran program to find the Euclidean norm of a
 * vector", 1978). Here a thread first sums its squares as they are, and reads its part again, scaled, only if the sum
 * is out of range. */
#include "blas/kernels/lines.h"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 128, 512)
RD_TUNE(WORK, 4, 2, 8) /* packs loaded at once */
RD_SETTING(GROUPS_PER_UNIT, 16, 4, 8, 32)

/* An ordinary sum loses nothing that matters to underflow, and 2^24 of them cannot overflow. The same holds of the
 * others, once each element is multiplied or divided by SCALE. */
#if RD_REAL_BYTES == 8
#define LEAST_ORDINARY 0x1p-600
#define MOST_ORDINARY 0x1p900
#define SCALE 0x1p563
#else
#define LEAST_ORDINARY 0x1p-70F
#define MOST_ORDINARY 0x1p100F
#define SCALE 0x1p86F
#endif

enum { HUGE_SQUARES, ORDINARY_SQUARES, TINY_SQUARES };

typedef struct {
    rd_real value[3]; /* a number's parts, the three sums of a norm, or an extreme that is larger for a better */
    i64 place;        /* of an extreme; -1 for none yet */
} partial;

RD_REQUIRE(sizeof(partial) <= RD_PARTIAL_BYTES)

RD_FUNCTION int is_extreme(int reduction) { return reduction >= RD_LARGEST_MAGNITUDE && reduction <= RD_SMALLEST; }
RD_FUNCTION rd_real both_parts(rd_number a) {
    return RD_PARTS == 2 ? rd_real_part(a) + rd_imaginary_part(a) : rd_real_part(a);
}

RD_FUNCTION partial merged(int reduction, partial a, partial b) {
    if (is_extreme(reduction)) {
        const int is_better = b.value[0] > a.value[0] || (b.value[0] == a.value[0] && b.place < a.place);
        return b.place >= 0 && (a.place < 0 || is_better) ? b : a;
    }
    RD_UNROLLED
    for (int at = 0; at < 3; at++) a.value[at] += b.value[at];
    return a;
}

RD_FUNCTION void add_packs(int is_whole, int packs, i64 at, int reduction, rd_walk walk, rd_line x, rd_line y,
                           rd_real scale, rd_pack *sums) {
    rd_stored xs[WORK], ys[WORK];
    RD_UNROLLED
    for (int p = 0; p < packs; p++) {
        xs[p] = rd_take(is_whole, walk, x, at + p * walk.team * RD_PACK);
        ys[p] = reduction == RD_DOT ? rd_take(is_whole, walk, y, at + p * walk.team * RD_PACK) : xs[p];
    }
    RD_UNROLLED
    for (int p = 0; p < packs; p++) {
        const rd_pack term = rd_pack_widen(xs[p]);
        rd_pack *sum = &sums[RD_IS_ALONE ? p : 0];
        if (reduction == RD_DOT) *sum = rd_pack_products_plus(rd_value_of(x, xs[p]), rd_pack_widen(ys[p]), *sum);
        else if (reduction == RD_NORM) *sum = rd_pack_squares_plus(rd_pack_scaled(rd_number_of(scale, 0), term), *sum);
        else *sum = rd_pack_plus(reduction == RD_SUM ? term : rd_pack_abs(term), *sum);
    }
}

/* Of y, only what is stored counts here. */
RD_FUNCTION rd_number sum_of(int reduction, rd_walk walk, rd_line x, rd_line y, rd_real scale) {
    rd_pack sums[WORK];
    RD_UNROLLED
    for (int p = 0; p < WORK; p++) sums[p] = rd_pack_zero();
#define ADD(is_whole, packs, at) add_packs(is_whole, packs, at, reduction, walk, x, y, scale, sums)
    RD_WALK(walk, rd_is_in_packs(x) && rd_is_in_packs(y), WORK, ADD);
    RD_UNROLLED
    for (int p = 1; p < (RD_IS_ALONE ? WORK : 1); p++) sums[0] = rd_pack_plus(sums[0], sums[p]);
    return rd_pack_sum(sums[0]);
}

RD_FUNCTION partial squares_of(rd_walk walk, rd_line x) {
    rd_real scale = 1, sum = 0;
    RD_UNROLL_BY(1)
    for (int pass = 0; pass < 2; pass++) {
        sum = both_parts(sum_of(RD_NORM, walk, x, x, scale));
        if (pass == 1 || !(sum > MOST_ORDINARY || sum < LEAST_ORDINARY)) break;
        scale = sum > 1 ? 1 / SCALE : SCALE;
    }
    const partial squares = {{scale < 1 ? sum : 0, scale == 1 ? sum : 0, scale > 1 ? sum : 0}, 0};
    return squares;
}

RD_FUNCTION rd_real norm_of(partial squares) {
    const rd_real huge = squares.value[HUGE_SQUARES], ordinary = squares.value[ORDINARY_SQUARES];
    const rd_real tiny = squares.value[TINY_SQUARES], inverse = 1 / SCALE;
    if (huge != 0) return rd_real_sqrt(huge + ordinary * inverse * inverse) * SCALE;
    return ordinary != 0 ? rd_real_sqrt(ordinary + tiny * inverse * inverse) : rd_real_sqrt(tiny) * inverse;
}

RD_FUNCTION int wants_magnitude(int reduction) { return reduction <= RD_SMALLEST_MAGNITUDE; }
RD_FUNCTION rd_real sign_for(int reduction) {
    return reduction == RD_SMALLEST_MAGNITUDE || reduction == RD_SMALLEST ? -1 : 1;
}

RD_FUNCTION rd_real merit_of(int reduction, rd_number a) {
    return sign_for(reduction) * both_parts(wants_magnitude(reduction) ? rd_partwise_abs(a) : a);
}

/* A NaN never wins. */
RD_FUNCTION partial best_among(int reduction, partial best, rd_line x, i64 first, i64 end, int spacing) {
    RD_UNROLL_BY(8)
    for (i64 at = first; at < end; at += spacing) {
        const rd_real merit = merit_of(reduction, rd_number_at(x, at));
        if (merit > best.value[0] || (best.place < 0 && merit == best.value[0])) {
            best.value[0] = merit;
            best.place = at;
        }
    }
    return best;
}

RD_FUNCTION partial extreme_of(int reduction, rd_walk walk, rd_line x) {
    partial best = {{-RD_INFINITY, 0, 0}, -1};
    i64 done = 0;
#ifdef RD_DIALECT_CPU_H /* Few stretches hold a new record, and vectors find which. */
    enum { PACKS = 8, STRETCH = PACKS * RD_PACK };
    for (; x.step == 1 && done + STRETCH <= walk.count; done += STRETCH) {
        rd_pack packs[PACKS];
        RD_UNROLLED
        for (int p = 0; p < PACKS; p++) {
            packs[p] = rd_value_of(x, rd_load_stored(x.start + done + p * RD_PACK));
            if (wants_magnitude(reduction)) packs[p] = rd_pack_abs(packs[p]);
        }
        if (best.place < 0 || rd_any_above(packs, PACKS, sign_for(reduction), best.value[0]))
            best = best_among(reduction, best, x, done, done + STRETCH, 1);
    }
#endif
    return best_among(reduction, best, x, done + walk.lane, walk.count, walk.team);
}

RD_FUNCTION rd_number dot_of_floats(rd_reduce_job job, rd_walk walk, i64 first, RD_GLOBAL const float *x,
                                    RD_GLOBAL const float *y) {
    rd_real sum = 0;
    for (i64 at = first + walk.lane; at < first + walk.count; at += walk.team)
        sum = rd_real_fma(x[job.x.offset + at * job.x.step], y[job.y.offset + at * job.y.step], sum);
    return rd_number_of(sum, 0);
}

RD_FUNCTION partial reduce_piece(rd_reduce_job job, RD_GLOBAL rd_element *xs, RD_GLOBAL rd_element *ys) {
    const i64 first = rd_group_id() * job.piece;
    const rd_walk walk = {rd_earlier(job.piece, job.count - first), rd_local_id(), RD_THREADS(GROUP)};
    partial mine = {{0, 0, 0}, -1};
    rd_number sum;
    if (walk.count <= 0) return mine;
    if (RD_REAL_BYTES == 8 && RD_PARTS == 1 && job.reduction == RD_DOT_OF_FLOATS) {
        sum = dot_of_floats(job, walk, first, (RD_GLOBAL const float *)xs, (RD_GLOBAL const float *)ys);
    } else {
        rd_line x = rd_line_from(xs, job.x, first);
        if (job.reduction == RD_NORM) return squares_of(walk, x);
        if (is_extreme(job.reduction)) {
            mine = extreme_of(job.reduction, walk, x);
            if (mine.place >= 0) mine.place += first;
            return mine;
        }
        if (job.reduction == RD_DOT) {
            x.is_conjugate ^= job.y.is_conjugate;
            sum = rd_conjugate_if(sum_of(RD_DOT, walk, x, rd_line_from(ys, job.y, first), 1), job.y.is_conjugate);
        } else if (job.reduction == RD_SUM) {
            sum = rd_conjugate_if(sum_of(RD_SUM, walk, x, x, 1), x.is_conjugate);
        } else {
            sum = rd_number_of(both_parts(sum_of(RD_SUM_OF_MAGNITUDES, walk, x, x, 1)), 0);
        }
    }
    mine.value[0] = rd_real_part(sum);
    mine.value[1] = rd_imaginary_part(sum);
    return mine;
}

/* As in the reference BLAS, nothing beats a NaN that comes first. */
RD_FUNCTION i64 place_of(rd_reduce_job job, partial best, RD_GLOBAL rd_element *x) {
    if (job.count == 0) return -1;
    return merit_of(job.reduction, rd_number_at(rd_line_from(x, job.x, 0), 0)) <= best.value[0] ? best.place : 0;
}

RD_FUNCTION void deliver(rd_reduce_job job, partial total, RD_GLOBAL rd_element *x, RD_GLOBAL rd_element *result) {
    if (job.result_kind == RD_TO_I32) {
        ((RD_GLOBAL i32 *)result)[job.result] = (i32)place_of(job, total, x);
    } else if (job.result_kind == RD_TO_I64) {
        ((RD_GLOBAL i64 *)result)[job.result] = place_of(job, total, x);
    } else {
        rd_number value = rd_number_of(total.value[0], total.value[1]);
        const rd_number beta = rd_from_factor(job.beta);
        if (job.reduction == RD_NORM) value = rd_number_of(norm_of(total), 0);
        value = rd_scaled(rd_from_factor(job.alpha), value);
        if (!rd_is_zero(beta))
            value = rd_plus(value, rd_scaled(beta, rd_load_result(result, job.result_kind == RD_TO_REAL, job.result)));
        if (job.result_kind == RD_TO_REAL) ((RD_GLOBAL rd_real *)result)[job.result] = both_parts(value);
        else result[job.result] = rd_narrow(value);
    }
}

RD_KERNEL(GROUP)
void reduce(rd_reduce_job job, RD_GLOBAL rd_element *x, RD_GLOBAL rd_element *y, RD_GLOBAL partial *partials,
            RD_GLOBAL rd_element *result) {
    RD_SHARED partial all[RD_THREADS(GROUP)];
    const int me = rd_local_id();
    partial mine = {{0, 0, 0}, -1};
    if (job.partials == 0) mine = reduce_piece(job, x, y);
    RD_UNROLL_BY(4)
    RD_FOR_GROUP (at, job.partials) mine = merged(job.reduction, mine, partials[at]);
    all[me] = mine;
    for (int span = RD_THREADS(GROUP) / 2; span > 0; span /= 2) {
        rd_barrier();
        if (me < span) all[me] = merged(job.reduction, all[me], all[me + span]);
    }
    if (me == 0 && rd_group_count() > 1) partials[rd_group_id()] = all[0];
    if (me == 0 && rd_group_count() == 1) deliver(job, all[0], x, result);
}
