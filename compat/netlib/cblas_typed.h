/* The CBLAS interface for one type. */
#if IS_COMPLEX
#define DECLARE_SCALAR DECLARE_POINTED_SCALAR
#define READ_SCALAR READ_POINTED_SCALAR
#else
#define DECLARE_SCALAR DECLARE_REAL_SCALAR
#define READ_SCALAR READ_REAL_SCALAR
#endif

#include "routines.h"

MATRIX_ROUTINE(gemmtr, GEMMTR, blas_plan_gemmtr, RADDLE_SYMMETRIC)
ROUTINE(BY_REAL, rot, ROT, blas_plan_rot)

BLAS_EXPORT REAL JOIN(cblas_, TO_REAL, nrm2)(ONE_VECTOR(DECLARE)) {
    return (REAL)netlib_reduce(CALL(0, ONE_VECTOR(READ)), RADDLE_NORM);
}

BLAS_EXPORT REAL JOIN(cblas_, TO_REAL, asum)(ONE_VECTOR(DECLARE)) {
    return (REAL)netlib_reduce(CALL(0, ONE_VECTOR(READ)), RADDLE_SUM_OF_MAGNITUDES);
}

BLAS_EXPORT size_t JOIN(cblas_i, LETTER, amax)(ONE_VECTOR(DECLARE)) {
    const int from_one = netlib_amax(CALL(0, ONE_VECTOR(READ)));
    return from_one ? (size_t)from_one - 1 : 0;
}

BLAS_EXPORT void JOIN(cblas_, LETTER, rotg)(void *a, void *b, void *cosine, void *sine) {
    blas_rotg(TYPE, a, b, cosine, sine);
}

#if IS_COMPLEX
ROUTINE(BY_REAL, scal, REAL_SCAL, blas_plan_scal)

BLAS_EXPORT void JOIN(cblas_, LETTER, dotu_sub)(COPY(DECLARE), void *result) {
    netlib_dot(CALL(0, COPY(READ)), result);
}

BLAS_EXPORT void JOIN(cblas_, LETTER, dotc_sub)(COPY(DECLARE), void *result) {
    netlib_dot(CALL(RADDLE_CONJUGATE, COPY(READ)), result);
}
#else
BLAS_EXPORT REAL JOIN(cblas_, LETTER, dot)(COPY(DECLARE)) {
    return *(REAL *)netlib_dot(CALL(0, COPY(READ)), &(REAL){0});
}

BLAS_EXPORT void JOIN(cblas_, LETTER, rotmg)(REAL *d1, REAL *d2, REAL *x1, REAL y1, REAL *parameters) {
    blas_rotmg(TYPE, d1, d2, x1, y1, parameters);
}

BLAS_EXPORT void JOIN(cblas_, LETTER, rotm)(COPY(DECLARE), const REAL *parameters) {
    netlib_rotm(CALL(0, COPY(READ)), parameters);
}

BLAS_EXPORT REAL JOIN(cblas_, LETTER, cabs1)(const REAL *z) { return fabs(z[0]) + fabs(z[1]); }
#endif

#if !IS_COMPLEX && REAL_BITS == 32
BLAS_EXPORT double cblas_dsdot(COPY(DECLARE)) { return netlib_wide_dot(CALL(0, COPY(READ))); }

BLAS_EXPORT float cblas_sdsdot(AXPY(DECLARE)) { return (float)netlib_wide_dot(CALL(0, AXPY(READ))); }
#endif

#undef DECLARE_SCALAR
#undef READ_SCALAR
