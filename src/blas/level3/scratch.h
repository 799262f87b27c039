/* Matrices that a product or a solution keeps in the queue's scratch memory while it runs. */
#ifndef RD_BLAS_LEVEL3_SCRATCH_H
#define RD_BLAS_LEVEL3_SCRATCH_H

#include "blas/level3/kernels/gemm_shape.h"
#include "blas/level3/variants.h"

enum {
    RD_SLOT_OVERWRITTEN = RD_GEMM_SLOT - 4, /* the input that a product replaces */
    RD_SLOT_UNPACKED,                       /* a packed result, or a packed or banded system, in a full array */
    RD_SLOT_SLICES,
    RD_SLOT_PANELS,
    RD_SLOT_LEFT = RD_GEMM_SLOT,
    RD_SLOT_RIGHT,
    RD_SLOT_WIDE_RESULT
};

/* Points `operand` at a general copy of each of its batch, with elements of `type`. The copy's `below` and `above`
 * still say where it is zero. */
raddle_status rd_gemm_expand(rd_queue *queue, int slot, raddle_type type, int64_t batch, rd_operand *operand);

/* The whole product as one piece for each member. */
rd_gemm_shape rd_gemm_shape_of(const rd_gemm *gemm);

/* `sums` is the same product with no factors, into scratch memory that has room for `slices` results for each member.
 * Once that has run, rd_gemm_add_sums finishes `gemm`. Neither takes members. */
raddle_status rd_gemm_make_sums(rd_queue *queue, int slot, const rd_gemm *gemm, int64_t slices, rd_gemm *sums);
raddle_status rd_gemm_add_sums(rd_queue *queue, const rd_gemm *gemm, const rd_gemm *sums, int64_t slices);

typedef raddle_status rd_gemm_launch_fn(rd_queue *queue, const rd_gemm *gemm, rd_gemm_shape *shape,
                                        const void *context);

/* Has `launch` multiply, in at most this many slices of the depth, which are then added up. */
raddle_status rd_gemm_in_slices(rd_queue *queue, const rd_gemm *gemm, int64_t slices, rd_gemm_launch_fn *launch,
                                const void *context);

#endif
