/* The nearest matrix with orthonormal rows or columns, which solves the orthogonal Procrustes problem. */
#ifndef RD_SEARCH_POLAR_H
#define RD_SEARCH_POLAR_H

#include "search/transform/matrix.h"

/* Works in place on a packed matrix whose singular values are at most 1, and fastest if they are at least `least`. One
 * of less than full rank may not converge. */
raddle_status rd_orthonormalise(rd_multiplier *with, float *matrix, int64_t rows, int64_t columns, double least,
                                bool *converged);

#endif
