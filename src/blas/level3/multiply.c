/* Brings every product of matrices to the one form that the variants know. */
#include "base/error.h"
#include "base/sizes.h"
#include "blas/level3/bands.h"
#include "blas/level3/panels.h"
#include "blas/level3/scratch.h"

enum {
    MOST_MEMBERS = 1 << 20, /* in one launch, whose groups are counted in 31 bits */
    MEMBER_WORK = 1 << 27   /* multiplications that repay launches of their own */
};

/* (A B)' = B' A' */
static void transpose(rd_gemm *gemm) {
    const rd_operand a = gemm->a;
    gemm->a = rd_operand_transposed(gemm->b);
    gemm->b = rd_operand_transposed(a);
    gemm->c.layout = rd_transposed(gemm->c.layout);
    gemm->is_swapped = !gemm->is_swapped;
}

static raddle_status run(rd_queue *queue, const rd_gemm *gemm) {
    if (!(gemm->c.layout.flags & RD_PACKED)) return rd_gemm_choose(queue->device, gemm)->run(queue, gemm);
    rd_gemm sums;
    RD_TRY(rd_gemm_make_sums(queue, RD_SLOT_UNPACKED, gemm, 1, &sums));
    RD_TRY(rd_gemm_choose(queue->device, &sums)->run(queue, &sums));
    return rd_gemm_add_sums(queue, gemm, &sums, 1);
}

static raddle_status add_mirror(rd_queue *queue, rd_gemm *gemm) {
    const rd_operand c = gemm->c;
    transpose(gemm);
    gemm->c = c;
    gemm->beta = (raddle_scalar){1, 0};
    if (c.layout.flags & RD_HERMITIAN) {
        gemm->a.layout.flags ^= RD_CONJUGATE, gemm->b.layout.flags ^= RD_CONJUGATE;
        gemm->alpha.imaginary = -gemm->alpha.imaginary;
    }
    return run(queue, gemm);
}

static raddle_status multiply(rd_queue *queue, rd_gemm *gemm, uint32_t flags) {
    if (!rd_is_general(gemm->a.layout) && rd_is_same_view(&gemm->b, &gemm->c))
        RD_TRY(rd_gemm_expand(queue, RD_SLOT_OVERWRITTEN, gemm->b.type, gemm->batch, &gemm->b));
    else if (!rd_is_general(gemm->b.layout) && rd_is_same_view(&gemm->a, &gemm->c))
        RD_TRY(rd_gemm_expand(queue, RD_SLOT_OVERWRITTEN, gemm->a.type, gemm->batch, &gemm->a));
    RD_TRY(run(queue, gemm));
    return flags & RADDLE_ADD_MIRROR ? add_mirror(queue, gemm) : RADDLE_OK;
}

static void describe(const rd_blas_call *call, rd_gemm *gemm) {
    gemm->a = call->a, gemm->b = call->b, gemm->c = call->c;
    gemm->alpha = call->alpha, gemm->beta = call->beta;
    gemm->batch = call->batch;
    gemm->may_split = call->flags & RADDLE_SPLIT_PRODUCTS;
    gemm->members = call->members;
    gemm->is_swapped = false;
    if (gemm->c.layout.column_step != 1) transpose(gemm);
}

static bool has_long_band(const rd_blas_call *call) {
    return rd_is_long_band(&call->a.layout) || rd_is_long_band(&call->b.layout);
}

static raddle_status multiply_member(rd_queue *queue, rd_blas_call *one) {
    if (rd_equals(one->alpha, 0)) {
        one->a = one->c;
        return rd_add(queue, one);
    }
    if (has_long_band(one)) return rd_multiply_band(queue, one);
    rd_gemm gemm;
    describe(one, &gemm);
    return multiply(queue, &gemm, one->flags);
}

static raddle_status multiply_one_by_one(rd_queue *queue, const rd_blas_call *call) {
    for (int64_t number = 0; number < call->batch; number++) {
        rd_blas_call one = rd_member_call(call, number);
        RD_TRY(multiply_member(queue, &one));
    }
    return RADDLE_OK;
}

/* The variant that takes all the members in one launch, or NULL if they are better done one by one. */
static const rd_gemm_variant *choose_for_members(raddle_device *device, const rd_gemm *gemm) {
    if (!rd_is_general(gemm->a.layout) || !rd_is_general(gemm->b.layout) || gemm->c.layout.flags) return NULL;
    if ((double)gemm->a.layout.rows * (double)gemm->a.layout.columns * (double)gemm->b.layout.columns >= MEMBER_WORK)
        return NULL;
    const rd_gemm_variant *best = rd_gemm_choose(device, gemm);
    if (best->takes_members) return best;
    for (const rd_gemm_variant *const *variant = rd_gemm_variants; *variant; variant++)
        if ((*variant)->takes_members && rd_gemm_suits(device, *variant, gemm)) return *variant;
    return NULL;
}

raddle_status rd_multiply_matrices(rd_queue *queue, const rd_blas_call *call) {
    if (rd_is_tiny_product(queue->device, call)) return rd_multiply_tiny(queue, call);
    if (has_long_band(call)) return multiply_one_by_one(queue, call);
    rd_gemm gemm;
    describe(call, &gemm);
    if (call->host_members) {
        const rd_gemm_variant *variant = choose_for_members(queue->device, &gemm);
        return variant ? variant->run(queue, &gemm) : multiply_one_by_one(queue, call);
    }
    if (call->batch <= MOST_MEMBERS) return multiply(queue, &gemm, call->flags);
    for (int64_t first = 0; first < call->batch; first += MOST_MEMBERS) {
        rd_blas_call some = rd_member_call(call, first);
        some.batch = rd_min(MOST_MEMBERS, call->batch - first);
        describe(&some, &gemm);
        RD_TRY(multiply(queue, &gemm, call->flags));
    }
    return RADDLE_OK;
}
