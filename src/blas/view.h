/* The caller's matrices: what they may be, and which memory they cover. */
#ifndef RD_BLAS_VIEW_H
#define RD_BLAS_VIEW_H

#include "blas/kernels/jobs.h"
#include "blas/operand.h"

/* Checks all but the memory of a matrix of the current size, and gives its type and layout. `name` is for messages. */
raddle_status rd_view_read(const raddle_matrix *given, const char *name, rd_operand *out);

static inline bool rd_is_empty(const rd_layout *matrix) { return matrix->rows == 0 || matrix->columns == 0; }

static inline bool rd_is_vector(const rd_layout *matrix) {
    return rd_is_general(*matrix) && (matrix->rows == 1 || matrix->columns == 1);
}

static inline bool rd_is_triangular(const rd_layout *matrix) {
    return (matrix->flags & RD_TRIANGLE) && !(matrix->flags & RD_MIRRORED);
}

/* Sizes and steps are at most this, and so is the number of any element, so that sums of them cannot overflow. */
#define RD_LARGEST_PLACE (INT64_C(1) << 56)

/* From the lowest element to past the highest, for a matrix that is not empty. */
static inline rd_range rd_span_of(const rd_layout *matrix) {
    const int64_t last = rd_place(*matrix, rd_earlier(matrix->rows - 1, matrix->columns - 1 + matrix->below),
                                  rd_earlier(matrix->columns - 1, matrix->rows - 1 + matrix->above));
    return (rd_range){rd_earlier(matrix->offset, last), rd_later(matrix->offset, last) + 1};
}

/* Whether a corner of either is an element of the other, where the offsets count from one place. It never mistakes
 * views that interleave, as those of LAPACK do, but it misses two that only cross. */
bool rd_views_meet(const rd_layout *a, const rd_layout *b);

#endif
