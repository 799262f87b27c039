/* Eigenvalues and eigenvectors of a dense symmetric matrix, on the host's threads, whose number changes no bit. */
#ifndef RD_SEARCH_EIGEN_H
#define RD_SEARCH_EIGEN_H

#include "base/pool.h"
#include "base/progress.h"

/* Reads the lower triangle of the packed `matrix`, and destroys it. Writes all n values, largest first, and the vectors
 * of the first `wanted` as orthonormal rows. Errors are a few roundings of the largest magnitude. */
raddle_status rd_symmetric_eigen(rd_pool *pool, int64_t n, double *matrix, int64_t wanted, const rd_progress *progress,
                                 double *values, double *vectors);

#endif
