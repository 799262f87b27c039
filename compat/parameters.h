/* Each routine's parameters, in the order that Fortran, CBLAS and CLBlast share. P is given a kind and a field of
 * blas_call. An interface says how each kind is declared and read, by the macros DECLARE_KIND and READ_KIND.
 *
 * OPTION, SIZE; SCALAR, and REAL_SCALAR, which is real for complex types too; VECTOR, with its increment; MATRIX, with
 * its leading dimension; PACKED, with neither. */
#ifndef COMPAT_PARAMETERS_H
#define COMPAT_PARAMETERS_H

#define DECLARE(kind, name) DECLARE_##kind(name)
#define READ(kind, name) READ_##kind(name)

// clang-format off
#define ONE_VECTOR(P) P(SIZE, n), P(VECTOR, x)
#define COPY(P) ONE_VECTOR(P), P(VECTOR, y)
#define SCAL(P) P(SIZE, n), P(SCALAR, alpha), P(VECTOR, x)
#define REAL_SCAL(P) P(SIZE, n), P(REAL_SCALAR, alpha), P(VECTOR, x)
#define AXPY(P) SCAL(P), P(VECTOR, y)
#define ROT(P) COPY(P), P(REAL_SCALAR, alpha), P(REAL_SCALAR, beta)

#define TIMES_VECTOR(P, storage) P(SCALAR, alpha), P(storage, a), P(VECTOR, x), P(SCALAR, beta), P(VECTOR, y)
#define GEMV(P) P(OPTION, trans), P(SIZE, m), P(SIZE, n), TIMES_VECTOR(P, MATRIX)
#define GBMV(P) P(OPTION, trans), P(SIZE, m), P(SIZE, n), P(SIZE, kl), P(SIZE, ku), TIMES_VECTOR(P, MATRIX)
#define SYMV(P) P(OPTION, uplo), P(SIZE, n), TIMES_VECTOR(P, MATRIX)
#define SBMV(P) P(OPTION, uplo), P(SIZE, n), P(SIZE, k), TIMES_VECTOR(P, MATRIX)
#define SPMV(P) P(OPTION, uplo), P(SIZE, n), TIMES_VECTOR(P, PACKED)

#define TRIANGULAR(P) P(OPTION, uplo), P(OPTION, trans), P(OPTION, diag)
#define TRMV(P) TRIANGULAR(P), P(SIZE, n), P(MATRIX, a), P(VECTOR, x)
#define TBMV(P) TRIANGULAR(P), P(SIZE, n), P(SIZE, k), P(MATRIX, a), P(VECTOR, x)
#define TPMV(P) TRIANGULAR(P), P(SIZE, n), P(PACKED, a), P(VECTOR, x)
#define TRMM(P) P(OPTION, side), TRIANGULAR(P), P(SIZE, m), P(SIZE, n), P(SCALAR, alpha), P(MATRIX, a), P(MATRIX, b)

#define GER(P) P(SIZE, m), AXPY(P), P(MATRIX, a)
#define SYR(P) P(OPTION, uplo), REAL_SCAL(P), P(MATRIX, a)
#define SPR(P) P(OPTION, uplo), REAL_SCAL(P), P(PACKED, a)
#define SYR2(P) P(OPTION, uplo), AXPY(P), P(MATRIX, a)
#define SPR2(P) P(OPTION, uplo), AXPY(P), P(PACKED, a)

#define TIMES_MATRIX(P, kind) P(SCALAR, alpha), P(MATRIX, a), P(MATRIX, b), P(kind, beta), P(MATRIX, c)
#define GEMM_SHAPE(P) P(OPTION, trans), P(OPTION, transb), P(SIZE, m), P(SIZE, n), P(SIZE, k)
#define GEMM(P) GEMM_SHAPE(P), TIMES_MATRIX(P, SCALAR)
#define GEMMTR(P) P(OPTION, uplo), P(OPTION, trans), P(OPTION, transb), P(SIZE, n), P(SIZE, k), TIMES_MATRIX(P, SCALAR)
#define SYMM(P) P(OPTION, side), P(OPTION, uplo), P(SIZE, m), P(SIZE, n), TIMES_MATRIX(P, SCALAR)

#define RANK_K(P) P(OPTION, uplo), P(OPTION, trans), P(SIZE, n), P(SIZE, k)
#define SYRK(P) RANK_K(P), P(SCALAR, alpha), P(MATRIX, a), P(SCALAR, beta), P(MATRIX, c)
#define HERK(P) RANK_K(P), P(REAL_SCALAR, alpha), P(MATRIX, a), P(REAL_SCALAR, beta), P(MATRIX, c)
#define SYR2K(P) RANK_K(P), TIMES_MATRIX(P, SCALAR)
#define HER2K(P) RANK_K(P), TIMES_MATRIX(P, REAL_SCALAR)
// clang-format on

#endif
