/* Householder reflections, x -> x - v (v . x) with |v|^2 = 2, and the random rotations that are products of them. */
#ifndef RD_SEARCH_REFLECT_H
#define RD_SEARCH_REFLECT_H

#include "base/pool.h"
#include "base/progress.h"

/* Vectors are worked on in strips, as [component][RD_STRIP], which stay in one core's cache. */
enum { RD_STRIP = 16 };

/* Replaces x by the v that reflects it onto its last axis, and gives where it lands. One that lies there already, to
 * within 1e-30, gets zeros, which reflect nothing. */
double rd_make_reflector(double *x, int64_t length);

/* Applies reflectors of each length from `shortest` to `longest`, in that order. They start `step` apart. */
void rd_reflect_strip(const double *reflectors, int64_t step, int64_t shortest, int64_t longest, double *strip);

/* Calls `task` for each strip of `vectors` vectors, with the number of its first and its zeroed room. */
typedef void rd_strip_fn(const void *context, int64_t first, double *strip);
raddle_status rd_for_strips(rd_pool *pool, int64_t vectors, int64_t length, rd_strip_fn *task, const void *context,
                            const rd_progress *progress);

/* A packed matrix whose rows, or its columns if they are fewer, are orthonormal; all such are equally likely. */
raddle_status rd_random_rotation(rd_pool *pool, int64_t rows, int64_t columns, uint64_t seed,
                                 const rd_progress *progress, float *out);

#endif
