/* gemm_tiles.cl for small and thin products, whose time goes in waiting for memory. */
RD_VERSION(1)
RD_TUNE(TILE_ROWS, 32, 16, 64)
RD_TUNE(TILE_COLUMNS, 32, 64)
RD_TUNE(HELD_ROWS, 4, 8)
RD_TUNE(HELD_COLUMNS, 4, 8)
RD_TUNE(DEPTH, 16, 32)
RD_SETTING(THREADS_PER_UNIT, 512, 256, 1024) /* the depth is sliced until there are this many */

#include "blas/level3/kernels/gemm_tiles.cl"
