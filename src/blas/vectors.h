/* Levels 1 and 2 on checked operands. No operand is empty unless that is said. A vector here is one column. */
#ifndef RD_BLAS_VECTORS_H
#define RD_BLAS_VECTORS_H

#include "blas/kernels/jobs.h"
#include "blas/operand.h"

extern const rd_source rd_elementwise_sources[RD_TYPE_COUNT], rd_add_tiles_sources[RD_TYPE_COUNT],
    rd_reduce_sources[RD_TYPE_COUNT], rd_ger_sources[RD_TYPE_COUNT], rd_ger_cpu_sources[RD_TYPE_COUNT],
    rd_gemv_sources[RD_TYPE_COUNT], rd_gemv_cpu_sources[RD_TYPE_COUNT], rd_trsv_sources[RD_TYPE_COUNT];

/* Those of them that GPUs compile, and then NULL. */
extern const rd_source *const rd_vector_sources[];

/* Any product that raddle_blas_multiply accepts, by these kernels or by those of level 3. It may change `call`. */
raddle_status rd_dispatch_product(rd_queue *queue, rd_blas_call *call);

/* c = alpha c. */
raddle_status rd_scale(rd_queue *queue, const rd_blas_call *call);

/* c = alpha a b + beta c, element by element; alpha is not 0. */
raddle_status rd_hadamard(rd_queue *queue, const rd_blas_call *call);

/* As raddle_blas_rotate, on a and c. */
raddle_status rd_rotate(rd_queue *queue, const raddle_scalar h[4], const rd_blas_call *call);

/* `vector` with a step of 1, in the queue's RD_SLOT_VECTORS, times alpha. */
raddle_status rd_gather_vector(rd_queue *queue, raddle_scalar alpha, const rd_operand *vector, rd_operand *out);

/* c = alpha r + beta c, for the reduction r of the vector a, which may be empty, or for RD_DOT that of a and b. */
raddle_status rd_reduce(rd_queue *queue, int reduction, const rd_blas_call *call);

/* c = alpha a b + beta c, where a is one column and b one row. */
raddle_status rd_ger(rd_queue *queue, const rd_blas_call *call);

/* c = alpha a b + beta c, where b and c are vectors, which may be the same one. */
raddle_status rd_gemv(rd_queue *queue, const rd_blas_call *call);

/* The same for some rows and columns of `a` alone, without a unit diagonal. b has a step of 1. */
raddle_status rd_gemv_part(rd_queue *queue, const rd_blas_call *call, rd_range rows, rd_range columns);

/* Replaces the vector c by the x of a x = alpha c. */
raddle_status rd_trsv(rd_queue *queue, const rd_blas_call *call);

static inline rd_vector rd_vector_of(const rd_operand *column) {
    return (rd_vector){column->layout.offset, column->layout.rows > 1 ? column->layout.row_step : 1,
                       column->layout.flags & RD_CONJUGATE};
}

static inline void rd_transpose(rd_operand *operand) { operand->layout = rd_transposed(operand->layout); }

/* Whether a result's lines, along which kernels walk, are its rows. */
static inline bool rd_lies_in_rows(const rd_layout *matrix) {
    return matrix->columns > 1 && (matrix->rows == 1 || matrix->row_step != 1);
}

#endif
