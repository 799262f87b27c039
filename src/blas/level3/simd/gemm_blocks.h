/* How the host sizes the blocks of the CPU's kernels. */
#ifndef RD_BLAS_LEVEL3_GEMM_BLOCKS_H
#define RD_BLAS_LEVEL3_GEMM_BLOCKS_H

#include "blas/kernels/layout.h"

/* Every instruction set's tile divides these. */
enum { RD_TILE_ROW_UNIT = 24, RD_TILE_BYTE_UNIT = 192 };

/* Scratch memory starts with the count of pieces taken, on a cache line of its own. Each group's panels follow. */
enum { RD_COUNTER_BYTES = 128 };

typedef struct {
    i64 depth, columns;   /* of a block of B */
    i64 a_bytes, b_bytes; /* of a group's panels; A is read where it lies if it has none */
} rd_gemm_blocks;

/* With no side above this, a matrix fits the first cache as it is. */
enum { RD_TINY_SIZE = 48 };

/* General matrices, of which none is conjugate, and C has a column step of 1. */
typedef struct {
    const void *a, *b;
    void *c;
    i64 rows, columns, depth;
    i64 a_row_step, a_depth_step, b_depth_step, b_column_step, c_row_step;
    rd_factor alpha, beta;
} rd_tiny_product;

#endif
