/* gemm_tiles.cl for products that would leave the device idle with larger tiles. */
RD_VERSION(1)
RD_TUNE(TILE_ROWS, 64, 32, 128)
RD_TUNE(TILE_COLUMNS, 64, 32, 128)
RD_TUNE(HELD_ROWS, 8, 4)
RD_TUNE(HELD_COLUMNS, 4, 8)
RD_TUNE(DEPTH, 16, 8, 32)
RD_SETTING(THREADS_PER_UNIT, 512, 256, 1024) /* the depth is sliced until there are this many */

#include "blas/level3/kernels/gemm_tiles.cl"
