/* Level 3 on the CPU: blocks for the caches, and pieces for the threads. */
#ifndef RD_BLAS_LEVEL3_PANELS_H
#define RD_BLAS_LEVEL3_PANELS_H

#include "blas/operand.h"

extern const rd_source rd_gemm_panels_sources[RD_TYPE_COUNT];

/* A short cut, for the commonest of the small calls that LAPACK makes by the million. */
bool rd_is_tiny_product(const raddle_device *device, const rd_blas_call *call);
raddle_status rd_multiply_tiny(rd_queue *queue, const rd_blas_call *call);

/* The largest system that fits the cache. `kernel` is solve_panels. */
int64_t rd_order_in_panels(const rd_kernel *kernel, raddle_type type);

/* Solves such a system, whose triangle is in a full array. */
raddle_status rd_solve_in_panels(rd_queue *queue, const rd_kernel *kernel, raddle_scalar alpha, const rd_operand *a,
                                 const rd_operand *b);

#endif
