/* Making plane rotations: a few numbers' work, done on the host. Numbers are elements of `type`, or of its real type.
 */
#ifndef COMPAT_GIVENS_H
#define COMPAT_GIVENS_H

#include "call.h"

void blas_rotg(raddle_type type, void *a, void *b, void *cosine, void *sine);

/* `parameters` has five elements, of which those that its form implies are left alone. */
void blas_rotmg(raddle_type type, void *d1, void *d2, void *x1, double y1, void *parameters);

/* Reads those five. */
void blas_read_rotm(raddle_type type, const void *parameters, double out[5]);

#endif
