/* A call of a classic BLAS routine, whichever interface and type it came through. */
#ifndef COMPAT_CALL_H
#define COMPAT_CALL_H

#include <stdbool.h>

#include <raddle/blas.h>

#define BLAS_EXPORT __attribute__((visibility("default")))

/* The values of an option are numbered from 0 here, from `first` in C, and are `letters` in Fortran. */
typedef struct {
    int64_t first;
    const char *letters;
} blas_spelling;

enum { BLAS_ROW_MAJOR, BLAS_COLUMN_MAJOR };
enum { BLAS_AS_STORED, BLAS_TRANSPOSED, BLAS_ADJOINT };
enum { BLAS_UPPER, BLAS_LOWER };
enum { BLAS_NON_UNIT, BLAS_UNIT };
enum { BLAS_LEFT, BLAS_RIGHT };

static const blas_spelling layout_spelling = {101, "RC"}, trans_spelling = {111, "NTC"}, transb_spelling = {111, "NTC"},
                           uplo_spelling = {121, "UL"}, diag_spelling = {131, "NU"}, side_spelling = {141, "LR"};

typedef struct {
    void *memory;
    int64_t offset;
    int64_t step; /* a vector's increment, or a matrix's leading dimension */
} blas_array;

/* The arguments, unchecked, under the reference BLAS's names. Those that a routine lacks are zero. */
typedef struct {
    raddle_type type;
    uint32_t structure; /* the raddle_matrix_flag that the routine's name implies: HERMITIAN and PACKED for HPR */
    int64_t layout, trans, transb, uplo, diag, side;
    int64_t m, n, k, kl, ku;
    raddle_scalar alpha, beta;
    blas_array a, b, c, x, y;
} blas_call;

static inline bool blas_is_complex(raddle_type type) { return type == RADDLE_C32 || type == RADDLE_C64; }

static inline raddle_type blas_real_type(raddle_type type) {
    return type == RADDLE_C32 ? RADDLE_F32 : type == RADDLE_C64 ? RADDLE_F64 : type;
}

/* Reads one element of a single or double precision type. */
static inline raddle_scalar blas_scalar_at(raddle_type type, const void *element) {
    const float *single = element;
    const double *wide = element;
    if (blas_real_type(type) == RADDLE_F32) return (raddle_scalar){single[0], type == RADDLE_C32 ? single[1] : 0};
    return (raddle_scalar){wide[0], type == RADDLE_C64 ? wide[1] : 0};
}

#endif
