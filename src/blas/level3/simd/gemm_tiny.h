/* A product too small to repay planning or threads. A is tiny and is read where it lies, and B is packed on the
 * stack, a panel at a time. */
#ifndef RD_BLAS_LEVEL3_GEMM_TINY_H
#define RD_BLAS_LEVEL3_GEMM_TINY_H

#include "blas/level3/simd/gemm_blocks.h"
#include "blas/level3/simd/gemm_packing.h"

RD_KERNEL(1) void gemm_tiny(const rd_tiny_product *product) {
    _Alignas(64) rd_number panel[RD_TINY_SIZE][TILE_COLUMNS], edge[TILE_ROWS][TILE_COLUMNS];
    const rd_number alpha = rd_from_factor(product->alpha), beta = rd_from_factor(product->beta);
    const i64 depth = product->depth, pitch = product->c_row_step;
    tile_factors tile = {NULL, panel[0], product->a_row_step, product->a_depth_step, depth, 0};
    for (i64 j = 0; j < product->columns; j += TILE_COLUMNS) {
        const int columns = (int)rd_lesser(product->columns - j, TILE_COLUMNS);
        const rd_number *b = (const rd_number *)product->b + j * product->b_column_step;
        if (columns == TILE_COLUMNS && product->b_column_step == 1)
            for (i64 k = 0; k < depth; k++) memcpy(panel[k], b + k * product->b_depth_step, sizeof panel[k]);
        else copy_narrow(b, product->b_column_step, product->b_depth_step, columns, depth, TILE_COLUMNS, panel[0]);
        for (i64 i = 0; i < product->rows; i += TILE_ROWS) {
            rd_number *c = (rd_number *)product->c + i * pitch + j;
            tile.a = (const rd_number *)product->a + i * tile.a_row_step;
            tile.rows = (int)rd_lesser(product->rows - i, TILE_ROWS);
            if (columns % LANES == 0) {
                multiply_tile(&tile, columns / LANES, alpha, beta, c, pitch);
                continue;
            }
            multiply_tile(&tile, columns / LANES + 1, alpha, rd_zero(), edge[0], TILE_COLUMNS);
            for (int row = 0; row < tile.rows; row++, c += pitch) add_to_row(edge[row], columns, beta, c);
        }
    }
}

#endif
