/* Products of floats without tensor cores: each thread adds outer products to a block of sums in its registers (Volkov
 * and Demmel, "Benchmarking GPUs to tune dense linear algebra", 2008). */
RD_VERSION(1)
RD_TUNE(TILE_ROWS, 128, 64)
RD_TUNE(TILE_COLUMNS, 128, 64, 256)
RD_TUNE(WARP_ROWS, 64, 32)
RD_TUNE(WARP_COLUMNS, 32, 64)
RD_TUNE(STEP, 16, 8, 32) /* depth of a stage */
RD_TUNE(STAGES, 3, 2, 4)
RD_REQUIRE(TILE_ROWS *TILE_COLUMNS <= 8 * WARP_ROWS * WARP_COLUMNS)

#include "blas/level3/tensor/kernels/staged_product.cl"

struct outer_product {
    enum { DEPTH = 1, ROW_RUN = 4, COLUMN_RUN = 4, ROWS = WARP_ROWS / 8, COLUMNS = WARP_COLUMNS / 4 };
    alignas(16) float a[ROWS], b[COLUMNS];

    static __device__ int a_offset(int line, int lane) { return 4 * line + lane / 4 * 16; }
    static __device__ int b_offset(int line, int lane) { return 4 * line + lane % 4 * 16; }

    __device__ void load(const u8 *a_from, const u8 *b_from, int slice) {
        RD_UNROLL
        for (int i = 0; i < ROWS; i += 4) *(float4 *)&a[i] = ((const float4 *)a_from)[16 * slice + 2 * i];
        RD_UNROLL
        for (int j = 0; j < COLUMNS; j += 4) *(float4 *)&b[j] = ((const float4 *)b_from)[16 * slice + j];
    }

    /* Back and forth, so that each instruction can reuse a register of the one before. */
    __device__ void multiply(warp_sums &sums) const {
        RD_UNROLL
        for (int i = 0; i < ROWS; i++) {
            RD_UNROLL
            for (int turn = 0; turn < COLUMNS; turn++) {
                const int j = i % 2 ? COLUMNS - 1 - turn : turn;
                sums[i][j] = rd_fma(a[i], b[j], sums[i][j]);
            }
        }
    }
};

enum {
    THREADS_ON_UNIT = WARP_ROWS * WARP_COLUMNS > 2048 ? 256 : 512
}; /* leaves each twice as many registers as sums */

/* Does nothing if `wanted` points at 0. */
RD_KERNEL_PACKED(THREADS, THREADS_ON_UNIT / THREADS)
void multiply(rd_tiling tiling, const u8 *a_panels, const u8 *b_panels, result_real *c, const u32 *wanted) {
    if (wanted && !*wanted) return;
    multiply_tile<outer_product>(tiling, a_panels, b_panels, c);
}
