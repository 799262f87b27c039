/* The Fortran interface for one type. Each function has a twin, ending in "sub", that stores its value instead. */
#include "routines.h"

MATRIX_ROUTINE(gemmtr, GEMMTR, blas_plan_gemmtr, RADDLE_SYMMETRIC)
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` declares */
#define FUNCTION(type, before, letters, name, parameters, value)                                                       \
    BLAS_EXPORT type JOIN(before, letters, name##_)(parameters(DECLARE)) { return value; }                             \
    BLAS_EXPORT void JOIN(before, letters, name##sub_)(parameters(DECLARE), type * result) { *result = value; }
/* NOLINTEND(bugprone-macro-parentheses) */

// clang-format off
ROUTINE(BY_REAL, rot, ROT, blas_plan_rot, 0)
FUNCTION(REAL, , TO_REAL, nrm2, ONE_VECTOR, (REAL)netlib_reduce(CALL(ONE_VECTOR, 0), RADDLE_NORM))
FUNCTION(REAL, , TO_REAL, asum, ONE_VECTOR, (REAL)netlib_reduce(CALL(ONE_VECTOR, 0), RADDLE_SUM_OF_MAGNITUDES))
FUNCTION(int, i, LETTER, amax, ONE_VECTOR, netlib_amax(CALL(ONE_VECTOR, 0)))

#if IS_COMPLEX
ROUTINE(BY_REAL, scal, REAL_SCAL, blas_plan_scal, 0)
FUNCTION(REAL complex, , LETTER, dotu, COPY, *(REAL complex *)netlib_dot(CALL(COPY, 0), &(REAL complex){0}))
FUNCTION(REAL complex, , LETTER, dotc, COPY, *(REAL complex *)netlib_dot(CALL(COPY, RADDLE_CONJUGATE), &(REAL complex){0}))
#else
FUNCTION(REAL, , LETTER, dot, COPY, *(REAL *)netlib_dot(CALL(COPY, 0), &(REAL){0}))
#endif

#if !IS_COMPLEX && REAL_BITS == 32
FUNCTION(double, d, LETTER, dot, COPY, netlib_wide_dot(CALL(COPY, 0)))
FUNCTION(float, sd, LETTER, dot, AXPY, (float)netlib_wide_dot(CALL(AXPY, 0)))
#endif
// clang-format on

BLAS_EXPORT void JOIN(, LETTER, rotg_)(void *a, void *b, void *cosine, void *sine) {
    blas_rotg(TYPE, a, b, cosine, sine);
}

#if !IS_COMPLEX
BLAS_EXPORT void JOIN(, LETTER, rotmg_)(REAL *d1, REAL *d2, REAL *x1, const REAL *y1, REAL *parameters) {
    blas_rotmg(TYPE, d1, d2, x1, *y1, parameters);
}

BLAS_EXPORT void JOIN(, LETTER, rotm_)(COPY(DECLARE), const REAL *parameters) {
    netlib_rotm(CALL(COPY, 0), parameters);
}

BLAS_EXPORT REAL JOIN(, LETTER, cabs1_)(const REAL *z) { return fabs(z[0]) + fabs(z[1]); }

BLAS_EXPORT void JOIN(, LETTER, cabs1sub_)(const REAL *z, REAL *result) { *result = fabs(z[0]) + fabs(z[1]); }
#endif
