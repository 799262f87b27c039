/* gemm_tiles.cl for small and thin products, whose time goes in waiting for memory. */
RD_VERSION(1)
RD_TUNE(THREADS_DOWN, 8, 4, 16)
RD_TUNE(THREADS_ACROSS, 8, 16)
RD_TUNE(HELD_ROWS, 4, 8)
RD_TUNE(HELD_COLUMNS, 4, 8)
RD_TUNE(DEPTH, 16, 32)
RD_SETTING(THREADS_PER_UNIT, 512, 256, 1024) /* the depth is sliced until there are this many */

#include "blas/level3/kernels/gemm_tiles.cl"
