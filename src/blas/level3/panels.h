/* Level 3 on the CPU: blocks for the caches, and pieces for the threads. */
#ifndef RD_BLAS_LEVEL3_PANELS_H
#define RD_BLAS_LEVEL3_PANELS_H

#include "blas/operand.h"

extern const rd_source rd_gemm_panels_sources[RD_TYPE_COUNT];

/* Solves with a triangle in a full array that is small enough for the cache. `kernel` is solve_panels. */
raddle_status rd_solve_in_panels(rd_queue *queue, const rd_kernel *kernel, raddle_scalar alpha, const rd_operand *a,
                                 const rd_operand *b);

#endif
