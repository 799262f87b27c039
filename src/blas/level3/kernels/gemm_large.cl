/* gemm_tiles.cl for products that fill the device with the largest tiles. */
RD_VERSION(1)
RD_TUNE(TILE_ROWS, 128, 64)
RD_TUNE(TILE_COLUMNS, 128, 64)
RD_TUNE(HELD_ROWS, 8, 16)
RD_TUNE(HELD_COLUMNS, 8, 16)
RD_TUNE(DEPTH, 8, 16)
RD_SETTING(THREADS_PER_UNIT, 256, 512) /* the depth is sliced until there are this many */

#include "blas/level3/kernels/gemm_tiles.cl"
