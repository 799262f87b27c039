/* A training sample seen from its mean and at a safe scale, and its principal axes. */
#ifndef RD_SEARCH_MOMENTS_H
#define RD_SEARCH_MOMENTS_H

#include "base/progress.h"
#include "search/transform/matrix.h"

/* All zeros may be freed. */
typedef struct {
    rd_multiplier multiplier;
    rd_pool *pool;
    rd_matrix sample;
    double *mean;
    double unit;        /* a power of two that brings the largest centred value near 1 */
    int64_t block_rows; /* whole panels */
    float *block;
    /* From rd_moments_find_axes, in units: */
    double *axes;           /* orthonormal rows */
    double *variances;      /* along each, largest first */
    double *column_squares; /* each column's variance */
} rd_moments;

raddle_status rd_moments_init(rd_moments *job, rd_queue *queue, rd_matrix sample);
void rd_moments_free(rd_moments *job);

/* A block's worth of the rows from `first` to `end`, centred and times the unit. It lasts until the next call. */
rd_matrix rd_moments_block(const rd_moments *job, int64_t first, int64_t end);

/* The `wanted` directions in which the sample lies furthest from its mean, or else from the origin. */
raddle_status rd_moments_find_axes(rd_moments *job, int64_t wanted, bool about_mean, const rd_progress *progress);

#endif
