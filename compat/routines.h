/* The routines that all three interfaces have, for one type of each_type.h. An interface defines:
 *
 *     VECTOR_ROUTINE(name, parameters, planner)
 *     MATRIX_ROUTINE(name, parameters, planner, structure), which in C takes a layout first */
#include "parameters.h"

// clang-format off
VECTOR_ROUTINE(swap, COPY, blas_plan_swap)
VECTOR_ROUTINE(scal, SCAL, blas_plan_scal)
VECTOR_ROUTINE(copy, COPY, blas_plan_copy)
VECTOR_ROUTINE(axpy, AXPY, blas_plan_axpy)

MATRIX_ROUTINE(gemv,  GEMV,  blas_plan_gemv,  0)
MATRIX_ROUTINE(gbmv,  GBMV,  blas_plan_gemv,  RADDLE_BANDED)
MATRIX_ROUTINE(trmv,  TRMV,  blas_plan_trmv,  0)
MATRIX_ROUTINE(tbmv,  TBMV,  blas_plan_trmv,  RADDLE_BANDED)
MATRIX_ROUTINE(tpmv,  TPMV,  blas_plan_trmv,  RADDLE_PACKED)
MATRIX_ROUTINE(gemm,  GEMM,  blas_plan_gemm,  0)
MATRIX_ROUTINE(symm,  SYMM,  blas_plan_symm,  RADDLE_SYMMETRIC)
MATRIX_ROUTINE(syrk,  SYRK,  blas_plan_syrk,  RADDLE_SYMMETRIC)
MATRIX_ROUTINE(syr2k, SYR2K, blas_plan_syr2k, RADDLE_SYMMETRIC)
MATRIX_ROUTINE(trmm,  TRMM,  blas_plan_trmm,  0)

#if REAL_BITS > 16
MATRIX_ROUTINE(trsv,  TRMV,  blas_plan_trsv,  0)
MATRIX_ROUTINE(tbsv,  TBMV,  blas_plan_trsv,  RADDLE_BANDED)
MATRIX_ROUTINE(tpsv,  TPMV,  blas_plan_trsv,  RADDLE_PACKED)
MATRIX_ROUTINE(trsm,  TRMM,  blas_plan_trsm,  0)
#endif

#if IS_COMPLEX
MATRIX_ROUTINE(hemv,  SYMV,  blas_plan_symv,  RADDLE_HERMITIAN)
MATRIX_ROUTINE(hbmv,  SBMV,  blas_plan_symv,  RADDLE_HERMITIAN | RADDLE_BANDED)
MATRIX_ROUTINE(hpmv,  SPMV,  blas_plan_symv,  RADDLE_HERMITIAN | RADDLE_PACKED)
MATRIX_ROUTINE(geru,  GER,   blas_plan_ger,   0)
MATRIX_ROUTINE(gerc,  GER,   blas_plan_ger,   RADDLE_CONJUGATE)
MATRIX_ROUTINE(her,   SYR,   blas_plan_syr,   RADDLE_HERMITIAN)
MATRIX_ROUTINE(hpr,   SPR,   blas_plan_syr,   RADDLE_HERMITIAN | RADDLE_PACKED)
MATRIX_ROUTINE(her2,  SYR2,  blas_plan_syr2,  RADDLE_HERMITIAN)
MATRIX_ROUTINE(hpr2,  SPR2,  blas_plan_syr2,  RADDLE_HERMITIAN | RADDLE_PACKED)
MATRIX_ROUTINE(hemm,  SYMM,  blas_plan_symm,  RADDLE_HERMITIAN)
MATRIX_ROUTINE(herk,  HERK,  blas_plan_syrk,  RADDLE_HERMITIAN)
MATRIX_ROUTINE(her2k, HER2K, blas_plan_syr2k, RADDLE_HERMITIAN)
#else
MATRIX_ROUTINE(symv,  SYMV,  blas_plan_symv,  RADDLE_SYMMETRIC)
MATRIX_ROUTINE(sbmv,  SBMV,  blas_plan_symv,  RADDLE_SYMMETRIC | RADDLE_BANDED)
MATRIX_ROUTINE(spmv,  SPMV,  blas_plan_symv,  RADDLE_SYMMETRIC | RADDLE_PACKED)
MATRIX_ROUTINE(ger,   GER,   blas_plan_ger,   0)
MATRIX_ROUTINE(syr,   SYR,   blas_plan_syr,   RADDLE_SYMMETRIC)
MATRIX_ROUTINE(spr,   SPR,   blas_plan_syr,   RADDLE_SYMMETRIC | RADDLE_PACKED)
MATRIX_ROUTINE(syr2,  SYR2,  blas_plan_syr2,  RADDLE_SYMMETRIC)
MATRIX_ROUTINE(spr2,  SPR2,  blas_plan_syr2,  RADDLE_SYMMETRIC | RADDLE_PACKED)
#endif
// clang-format on
