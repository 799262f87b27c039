/* One item of a launch: its operands, its factors and its slice of the depth. */
#ifndef RD_BLAS_LEVEL3_GEMM_ITEM_H
#define RD_BLAS_LEVEL3_GEMM_ITEM_H

#include "blas/kernels/matrix.h"
#include "blas/level3/kernels/gemm_shape.h"

#define NUMBER_BYTES (RD_PARTS * RD_REAL_BYTES)

typedef struct {
    rd_layout a, b, c;
    rd_number alpha, beta;
    rd_span depth; /* empty if alpha is 0 */
} gemm_item;

RD_FUNCTION gemm_item item_of(rd_gemm_shape shape, RD_GLOBAL const rd_member *members, u32 number) {
    const u32 in_batch = number / shape.slices;
    const rd_member member =
        rd_member_of(members, in_batch, shape.a.batch_step, shape.b.batch_step, 0, shape.alpha, shape.beta);
    gemm_item item;
    item.a = shape.a, item.b = shape.b, item.c = shape.c;
    item.a.offset += shape.is_swapped ? member.b : member.a;
    item.b.offset += shape.is_swapped ? member.a : member.b;
    item.c.offset += member.c + number * shape.c.batch_step;
    item.alpha = rd_from_factor(member.alpha), item.beta = rd_from_factor(member.beta);
    item.depth.first = (number - in_batch * shape.slices) * shape.slice_depth;
    item.depth.end = rd_is_zero(item.alpha) ? 0 : rd_lesser(item.depth.first + shape.slice_depth, shape.a.columns);
    return item;
}

#endif
