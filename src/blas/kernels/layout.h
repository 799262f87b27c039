/* Where the elements of a matrix lie, whatever its structure. Host code and kernels share this. */
#ifndef RD_BLAS_LAYOUT_H
#define RD_BLAS_LAYOUT_H

#include "device/dialect/types.h"

#ifdef RD_FUNCTION
#define RD_EITHER_SIDE RD_FUNCTION
#else
#define RD_EITHER_SIDE static inline
#endif

/* The values of raddle_matrix_flag. */
enum {
    RD_CONJUGATE = 1 << 0,
    RD_LOWER = 1 << 1,
    RD_UPPER = 1 << 2,
    RD_SYMMETRIC = 1 << 3,
    RD_HERMITIAN = 1 << 4,
    RD_UNIT_DIAGONAL = 1 << 5,
    RD_BANDED = 1 << 6,
    RD_PACKED = 1 << 7,
    RD_TRIANGLE = RD_LOWER | RD_UPPER,
    RD_MIRRORED = RD_SYMMETRIC | RD_HERMITIAN
};

/* Offsets and steps count elements. One of the two steps is 1; only a vector's other step can be negative.
 * A real type has no RD_CONJUGATE, and is RD_SYMMETRIC where the caller said Hermitian. */
typedef struct {
    i64 offset;
    i64 rows, columns;
    i64 row_step, column_step;
    i64 below, above; /* diagonals stored beside the main one, for every structure: a lower triangle has above = 0 */
    i64 batch_step;
    u64 flags;
} rd_layout;

RD_EITHER_SIDE i64 rd_earlier(i64 a, i64 b) { return a < b ? a : b; }
RD_EITHER_SIDE i64 rd_later(i64 a, i64 b) { return a > b ? a : b; }

/* Every element is stored, at offset + i * row_step + j * column_step. */
RD_EITHER_SIDE int rd_is_general(rd_layout matrix) { return matrix.flags <= RD_CONJUGATE; }

/* A unit diagonal counts as stored here: it has a place, which is never read. */
RD_EITHER_SIDE int rd_is_stored(rd_layout matrix, i64 i, i64 j) {
    return i - j <= matrix.below && j - i <= matrix.above;
}

/* The stored rows of column j are from rd_first_row up to rd_end_row, which is the smaller if there are none. */
RD_EITHER_SIDE i64 rd_first_row(rd_layout matrix, i64 j) { return j > matrix.above ? j - matrix.above : 0; }
RD_EITHER_SIDE i64 rd_end_row(rd_layout matrix, i64 j) {
    return j + matrix.below < matrix.rows ? j + matrix.below + 1 : matrix.rows;
}

/* The number of a stored element in its memory. */
RD_EITHER_SIDE i64 rd_place(rd_layout matrix, i64 i, i64 j) {
    if (!(matrix.flags & RD_PACKED)) return matrix.offset + i * matrix.row_step + j * matrix.column_step;
    const int by_columns = matrix.row_step == 1, lines_grow = by_columns == ((matrix.flags & RD_UPPER) != 0);
    const i64 line = by_columns ? j : i;
    return matrix.offset + (by_columns ? i : j) + line * (lines_grow ? line + 1 : 2 * matrix.rows - line - 1) / 2;
}

RD_EITHER_SIDE rd_layout rd_transposed(rd_layout matrix) {
    rd_layout turned = matrix;
    turned.rows = matrix.columns;
    turned.columns = matrix.rows;
    turned.row_step = matrix.column_step;
    turned.column_step = matrix.row_step;
    turned.below = matrix.above;
    turned.above = matrix.below;
    if (matrix.flags & RD_TRIANGLE) turned.flags ^= RD_TRIANGLE;
    return turned;
}

/* A scalar for a kernel: the bits of two doubles or, where the kernel computes in floats, of two floats. */
typedef struct {
    u64 real, imaginary;
} rd_factor;

/* One call of a batch whose members have offsets or factors of their own. */
typedef struct {
    i64 a, b, c; /* added to each operand's offset, in place of its batch_step, which is then 0 */
    rd_factor alpha, beta;
} rd_member;

#endif
