/* Products of doubles on tensor cores, which round as fused multiply-adds do (Fasi et al., "Numerical behavior of
 * NVIDIA tensor cores", 2021). A lane loads lines i and i + 8 at once: the two rows that it gives to an mma, or a
 * column for each of two. */
RD_VERSION(1)
RD_TUNE(TILE_ROWS, 128, 64)
RD_TUNE(TILE_COLUMNS, 128, 64)
RD_TUNE(WARP_ROWS, 64, 32)
RD_TUNE(WARP_COLUMNS, 32)
RD_TUNE(STEP, 16, 32) /* depth of a stage */
RD_TUNE(STAGES, 3, 2, 4)

#include "blas/level3/tensor/kernels/staged_product.cl"

/* Adds to two neighbouring sums in each of two rows. Before Hopper an mma had half the rows. */
RD_FUNCTION void multiply_4_deep(double *upper, double *lower, double2 a, double b) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
        : "d"(a.x), "d"(a.y), "d"(b));
#else
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};\n"
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};"
        : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
        : "d"(a.x), "d"(a.y), "d"(b));
#endif
}

struct double_fragments {
    enum { DEPTH = 4, ROW_RUN = 1, COLUMN_RUN = 2, DOWN = WARP_ROWS / 16, ACROSS = WARP_COLUMNS / 16 };
    double2 a[DOWN], b[ACROSS];

    static __device__ int a_offset(int line, int lane) { return 32 * line + 16 * lane; }
    static __device__ int b_offset(int line, int lane) { return a_offset(line, lane); }

    __device__ void load(const u8 *a_from, const u8 *b_from, int slice) {
        RD_UNROLL
        for (int i = 0; i < DOWN; i++) a[i] = ((const double2 *)a_from)[128 * slice + 32 * i];
        RD_UNROLL
        for (int j = 0; j < ACROSS; j++) b[j] = ((const double2 *)b_from)[128 * slice + 32 * j];
    }

    __device__ void multiply(warp_sums &sums) const {
        RD_UNROLL
        for (int i = 0; i < DOWN; i++) {
            RD_UNROLL
            for (int j = 0; j < 2 * ACROSS; j++)
                multiply_4_deep(&sums[2 * i][2 * j], &sums[2 * i + 1][2 * j], a[i], j % 2 ? b[j / 2].y : b[j / 2].x);
        }
    }
};

enum { THREADS_ON_UNIT = WARP_ROWS * WARP_COLUMNS > 1024 ? 256 : 512 };

RD_KERNEL_PACKED(THREADS, THREADS_ON_UNIT / THREADS)
void multiply(rd_tiling tiling, const u8 *a_panels, const u8 *b_panels, result_real *c) {
    multiply_tile<double_fragments>(tiling, a_panels, b_panels, c);
}
