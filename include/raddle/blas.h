/* Dense linear algebra: all of the BLAS in a few calls. Type, layout, transposition and structure belong to the
 * operands, so GEMM, SYMV, TRMM, HER and DOT are all raddle_blas_multiply. docs/blas.md spells each routine.
 *
 * A call on buffers returns once it is queued. A call with any operand in host memory returns when it is done.
 * Operands have one type unless a call says otherwise. A result overlaps no other operand, and is not conjugate or
 * banded. One that is not read or written, such as A where alpha is 0, needs no memory. */
#ifndef RADDLE_BLAS_H
#define RADDLE_BLAS_H

#include <raddle/array.h>
#include <raddle/queue.h>

/* For a real type, `imaginary` must be 0. */
typedef struct {
    double real, imaginary;
} raddle_scalar;

/* What is not stored is never read or written. */
typedef enum {
    RADDLE_CONJUGATE = 1 << 0, /* an input stands for the conjugate of what is stored */
    RADDLE_LOWER = 1 << 1,     /* only this triangle is stored; the other is zero, or its mirror image */
    RADDLE_UPPER = 1 << 2,
    RADDLE_SYMMETRIC = 1 << 3,     /* with LOWER or UPPER */
    RADDLE_HERMITIAN = 1 << 4,     /* likewise; the diagonal is taken as real, and written so */
    RADDLE_UNIT_DIAGONAL = 1 << 5, /* of a triangular input: ones, which are not stored */
    RADDLE_BANDED = 1 << 6,        /* only `below` diagonals under the main one and `above` over it are stored */
    RADDLE_PACKED = 1 << 7,        /* a triangle with no gaps: by columns if the steps are (1, 0), by rows if (0, 1) */
    RADDLE_MATRIX_FLAG_MAX_ENUM = 0x7fffffff
} raddle_matrix_flag;

/* A view that owns nothing. Element (i, j) is number `offset + i * row_step + j * column_step` of its memory, which is
 * aligned to its real part. A vector has one row or one column. */
typedef struct {
    uint32_t size;
    raddle_type type;      /* F32, F64, C32, C64, F16 or BF16 */
    void *data;            /* host memory, or */
    raddle_buffer *buffer; /* memory of the queue's device */
    int64_t offset;
    int64_t rows, columns;
    int64_t row_step, column_step; /* a vector's step may be zero or negative; a matrix has a step of 1 */
    uint64_t flags;                /* raddle_matrix_flag */
    int64_t below, above;
    int64_t batch_step;           /* in a batch, matrix b starts b * batch_step further on, or */
    const int64_t *batch_offsets; /* batch_offsets[b] further on; host memory, read during the call */
} raddle_matrix;

/* A view of packed rows in host memory. */
static inline raddle_matrix raddle_host_matrix(const void *data, raddle_type type, int64_t rows, int64_t columns) {
    raddle_matrix matrix = {sizeof(raddle_matrix), type, (void *)data, 0, 0, rows, columns, columns, 1, 0, 0, 0, 0, 0};
    return matrix;
}

/* The same memory, seen as the transpose. */
static inline raddle_matrix raddle_transposed(raddle_matrix matrix) {
    raddle_matrix turned = matrix;
    turned.rows = matrix.columns;
    turned.columns = matrix.rows;
    turned.row_step = matrix.column_step;
    turned.column_step = matrix.row_step;
    turned.below = matrix.above;
    turned.above = matrix.below;
    if (matrix.flags & (RADDLE_LOWER | RADDLE_UPPER)) turned.flags ^= RADDLE_LOWER | RADDLE_UPPER;
    return turned;
}

typedef enum {
    RADDLE_ADD_MIRROR = 1 << 0,     /* a symmetric or Hermitian C also gets the mirror image of alpha A B */
    RADDLE_SPLIT_PRODUCTS = 1 << 1, /* F32 may be multiplied in parts on matrix units, with up to twice the error */
    RADDLE_BLAS_FLAG_MAX_ENUM = 0x7fffffff
} raddle_blas_flag;

typedef struct {
    uint32_t size;
    uint32_t flags;                      /* raddle_blas_flag */
    int64_t batch;                       /* how many times multiply or add is done; default 1 */
    const raddle_scalar *alphas, *betas; /* one for each of the batch, in place of the call's own */
} raddle_blas_options;

/* C = alpha A B + beta C, on the stored part of C. If alpha is 0, A and B are not read; if beta is 0, C is not.
 * At most one of the three has a structure. C may be B when A is triangular, and A when B is.
 * F16 and BF16 are summed in F32, and their C may be F32; the dot product of two F32 vectors may be F64. */
RADDLE_API raddle_status raddle_blas_multiply(raddle_queue *queue, raddle_scalar alpha, const raddle_matrix *a,
                                              const raddle_matrix *b, raddle_scalar beta, const raddle_matrix *c,
                                              const raddle_blas_options *options);

/* Replaces B by the X of A X = alpha B, for a triangular A. For X A = alpha B, transpose both. */
RADDLE_API raddle_status raddle_blas_solve(raddle_queue *queue, raddle_scalar alpha, const raddle_matrix *a,
                                           const raddle_matrix *b, const raddle_blas_options *options);

/* Y = alpha X + beta Y. A factor of 0 leaves its operand unread, and one of 1 multiplies nothing.
 * Here and below, Y may be X, and a result with a step of 0 is updated once for each element, in order. */
RADDLE_API raddle_status raddle_blas_add(raddle_queue *queue, raddle_scalar alpha, const raddle_matrix *x,
                                         raddle_scalar beta, const raddle_matrix *y,
                                         const raddle_blas_options *options);

/* X = alpha X. Here 0 does multiply, so NaN stays. */
RADDLE_API raddle_status raddle_blas_scale(raddle_queue *queue, raddle_scalar alpha, const raddle_matrix *x,
                                           const raddle_blas_options *options);

/* Z = alpha X Y + beta Z, element by element. Z may be X or Y. */
RADDLE_API raddle_status raddle_blas_hadamard(raddle_queue *queue, raddle_scalar alpha, const raddle_matrix *x,
                                              const raddle_matrix *y, raddle_scalar beta, const raddle_matrix *z,
                                              const raddle_blas_options *options);

/* (X, Y) = (h[0] X + h[1] Y, h[2] X + h[3] Y). An h of {0, 1, 1, 0} swaps them bit for bit. */
RADDLE_API raddle_status raddle_blas_rotate(raddle_queue *queue, const raddle_scalar h[4], const raddle_matrix *x,
                                            const raddle_matrix *y, const raddle_blas_options *options);

/* The magnitude of a complex number is |real| + |imaginary| here, as in the BLAS; NORM alone is Euclidean. */
typedef enum {
    RADDLE_SUM = 0,
    RADDLE_SUM_OF_MAGNITUDES = 1,
    RADDLE_NORM = 2, /* without overflow or underflow on the way */
    RADDLE_INDEX_OF_LARGEST_MAGNITUDE = 3,
    RADDLE_INDEX_OF_SMALLEST_MAGNITUDE = 4,
    RADDLE_INDEX_OF_LARGEST = 5, /* these two compare real + imaginary */
    RADDLE_INDEX_OF_SMALLEST = 6,
    RADDLE_REDUCTION_MAX_ENUM = 0x7fffffff
} raddle_reduction;

/* Reduces a vector to the one element of `result`, which has the vector's type or its real type (F32 for 16 bits);
 * a real SUM adds both parts. An index is I32 or I64: the first such, from 0, or -1 for an empty vector. */
RADDLE_API raddle_status raddle_blas_reduce(raddle_queue *queue, raddle_reduction reduction, const raddle_matrix *x,
                                            const raddle_matrix *result, const raddle_blas_options *options);

#endif
