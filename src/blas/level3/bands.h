/* A long band is taken one right-hand side at a time, by level 2. In a full array it would be almost all zeros, and
 * might not fit the memory. */
#ifndef RD_BLAS_LEVEL3_BANDS_H
#define RD_BLAS_LEVEL3_BANDS_H

#include "blas/operand.h"

bool rd_is_long_band(const rd_layout *matrix);

/* One product, whose A or B is banded. */
raddle_status rd_multiply_band(rd_queue *queue, const rd_blas_call *call);

raddle_status rd_solve_band(rd_queue *queue, raddle_scalar alpha, const rd_operand *a, const rd_operand *b);

#endif
