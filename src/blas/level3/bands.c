#include "blas/level3/bands.h"

#include "base/error.h"
#include "blas/vectors.h"

enum { LONG_BAND = 1 << 22, SPARSENESS = 8 };

bool rd_is_long_band(const rd_layout *matrix) {
    return matrix->flags & RD_BANDED && (double)matrix->rows * (double)matrix->columns >= LONG_BAND &&
           (matrix->below + matrix->above) * SPARSENESS < matrix->columns;
}

static rd_operand column_of(const rd_operand *matrix, int64_t j) {
    rd_operand column = *matrix;
    column.layout.offset += j * column.layout.column_step;
    column.layout.above = column.layout.columns = 1;
    return column;
}

raddle_status rd_multiply_band(rd_queue *queue, const rd_blas_call *call) {
    const bool is_on_left = call->a.layout.flags & RD_BANDED;
    const rd_operand b = is_on_left ? call->b : rd_operand_transposed(call->a);
    const rd_operand c = is_on_left ? call->c : rd_operand_transposed(call->c);
    rd_blas_call one = *call;
    if (!is_on_left) one.a = rd_operand_transposed(call->b);
    for (int64_t j = 0; j < c.layout.columns; j++) {
        one.b = column_of(&b, j), one.c = column_of(&c, j);
        RD_TRY(rd_gemv(queue, &one));
    }
    return RADDLE_OK;
}

raddle_status rd_solve_band(rd_queue *queue, raddle_scalar alpha, const rd_operand *a, const rd_operand *b) {
    for (int64_t j = 0; j < b->layout.columns; j++)
        RD_TRY(rd_trsv(queue, &(rd_blas_call){.alpha = alpha, .a = *a, .c = column_of(b, j), .batch = 1}));
    return RADDLE_OK;
}
