/* How the host sizes the blocks of the CPU's kernels. */
#ifndef RD_BLAS_LEVEL3_GEMM_BLOCKS_H
#define RD_BLAS_LEVEL3_GEMM_BLOCKS_H

#include "device/dialect/types.h"

/* Every instruction set's tile divides these. */
enum { RD_TILE_ROW_UNIT = 24, RD_TILE_BYTE_UNIT = 192 };

/* Scratch memory starts with the count of pieces taken, on a cache line of its own. Each group's panels follow. */
enum { RD_COUNTER_BYTES = 128 };

typedef struct {
    i64 depth, columns;   /* of a block of B */
    i64 a_bytes, b_bytes; /* of a group's panels; A is read where it lies if it has none */
} rd_gemm_blocks;

#endif
