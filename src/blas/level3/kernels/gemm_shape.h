/* What the host tells the kernels that multiply matrices, and how they find their share of the work. */
#ifndef RD_BLAS_LEVEL3_GEMM_SHAPE_H
#define RD_BLAS_LEVEL3_GEMM_SHAPE_H

#include "blas/kernels/layout.h"

/* A GPU counts its way through a slice in 32 bits. */
enum { RD_DEEPEST_SLICE = 1 << 30 };

/* A launch has one item for each slice of the depth of each member of the batch. Each item has a C of its own, which is
 * cut into pieces. */
typedef struct {
    rd_layout a, b, c;
    rd_factor alpha, beta;
    i64 slice_depth;
    i64 piece_rows, piece_columns;
    u32 items, slices, pieces_down, pieces_across;
    i32 is_wide;    /* C holds floats, though A and B have 16 bits */
    i32 is_swapped; /* a member's offset for A is B's, and the reverse */
} rd_gemm_shape;

typedef struct {
    i64 first, end;
} rd_span;

RD_EITHER_SIDE i64 rd_lesser(i64 a, i64 b) { return a < b ? a : b; }
RD_EITHER_SIDE i64 rd_greater(i64 a, i64 b) { return a > b ? a : b; }

RD_EITHER_SIDE rd_span rd_span_of(i64 first, i64 end) {
    const rd_span span = {first, end};
    return span;
}

RD_EITHER_SIDE i64 rd_length(rd_span span) { return span.end - span.first; }

/* Its length is 0 or less if they do not meet. */
RD_EITHER_SIDE rd_span rd_overlap(rd_span a, rd_span b) {
    return rd_span_of(rd_greater(a.first, b.first), rd_lesser(a.end, b.end));
}

/* The columns in which these rows have stored elements, and the reverse. Either may pass the matrix's edges. */
RD_EITHER_SIDE rd_span rd_stored_columns(rd_layout matrix, rd_span rows) {
    return rd_span_of(rows.first - matrix.below, rows.end + matrix.above);
}

RD_EITHER_SIDE rd_span rd_stored_rows(rd_layout matrix, rd_span columns) {
    return rd_span_of(columns.first - matrix.above, columns.end + matrix.below);
}

/* A GPU's tiles are declared for floats. Wider numbers get smaller ones, which fill as many registers. */
#define RD_ROWS_HELD(rows, number_bytes) ((number_bytes) > 8 ? (rows) / 2 : (rows))
#define RD_COLUMNS_HELD(columns, number_bytes) ((number_bytes) > 4 ? (columns) / 2 : (columns))

#endif
