/* Finishes a product whose sums were kept apart, in slices of the depth: C = alpha (their total) + beta C. They are
 * added in order, so a result never depends on which slice finished first. */
#include "blas/level3/kernels/gemm_item.h"

RD_VERSION(1)

enum { GROUP = 128 };

/* shape.a describes the sums, with one matrix for each item. */
RD_KERNEL(GROUP) void gemm_sum(rd_gemm_shape shape, RD_GLOBAL const rd_number *sums, RD_GLOBAL rd_element *c) {
    const i64 rows = shape.c.rows, columns = shape.c.columns;
    RD_FOR_GRID (number, shape.items / shape.slices * rows * columns) {
        const i64 member = number / columns / rows, i = number / columns % rows, j = number % columns;
        if (!rd_is_stored(shape.c, i, j)) continue;
        RD_GLOBAL const rd_number *first = sums + member * shape.slices * shape.a.batch_step + rd_place(shape.a, i, j);
        rd_number total = *first;
        RD_UNROLL_BY(16)
        for (u32 slice = 1; slice < shape.slices; slice++) total = rd_plus(total, first[slice * shape.a.batch_step]);
        rd_layout result = shape.c;
        result.offset += member * result.batch_step;
        rd_update(c, shape.is_wide, result, i, j, rd_scaled(rd_from_factor(shape.alpha), total),
                  rd_from_factor(shape.beta));
    }
}
