/* Products of 16-bit types with mma.sync, summed as floats (Markidis et al., "NVIDIA tensor core programmability,
 * performance and precision", 2018). Panels hold whole ldmatrix matrices, so no load has a bank conflict. */
RD_VERSION(1)
RD_TUNE(TILE_ROWS, 128, 64, 256)
RD_TUNE(TILE_COLUMNS, 128, 64, 256)
RD_TUNE(WARP_ROWS, 64, 32)
RD_TUNE(WARP_COLUMNS, 64, 32)
RD_TUNE(STAGES, 3, 2, 4)
RD_REQUIRE(TILE_ROWS *TILE_COLUMNS <= 8 * WARP_ROWS * WARP_COLUMNS)

#define STEP RD_BLOCK_DEPTH

#include "blas/level3/tensor/kernels/staged_product.cl"

struct half_fragments {
    enum { DEPTH = 16, ROW_RUN = 1, COLUMN_RUN = 2, DOWN = WARP_ROWS / 16, ACROSS = WARP_COLUMNS / 16 };
    enum { NEXT_DEPTH = 128, NEXT_LINES = 8 * LINE_BYTES }; /* bytes from a matrix to its neighbours */
    u32 a[DOWN][4], b[ACROSS][4];

    static __device__ int a_offset(int line, int lane) {
        return line * LINE_BYTES + lane % 8 * 16 + lane / 8 % 2 * NEXT_LINES + lane / 16 * NEXT_DEPTH;
    }

    static __device__ int b_offset(int line, int lane) {
        return line * LINE_BYTES + lane % 16 * 16 + lane / 16 * NEXT_LINES;
    }

    __device__ void load(const u8 *a_from, const u8 *b_from, int slice) {
        RD_UNROLL
        for (int i = 0; i < DOWN; i++)
            load_matrices(shared_address(a_from) + 2 * (i * NEXT_LINES + slice * NEXT_DEPTH), a[i]);
        RD_UNROLL
        for (int j = 0; j < ACROSS; j++)
            load_matrices(shared_address(b_from) + 2 * (j * NEXT_LINES + slice * NEXT_DEPTH), b[j]);
    }

    __device__ void multiply(warp_sums &sums) const {
        RD_UNROLL
        for (int i = 0; i < DOWN; i++) {
            RD_UNROLL
            for (int j = 0; j < 4 * ACROSS; j += 2)
                asm("mma.sync.aligned.m16n8k16.row.col.f32." PTX_HALF "." PTX_HALF ".f32 "
                    "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                    : "+f"(sums[2 * i][j]), "+f"(sums[2 * i][j + 1]), "+f"(sums[2 * i + 1][j]),
                      "+f"(sums[2 * i + 1][j + 1])
                    : "r"(a[i][0]), "r"(a[i][1]), "r"(a[i][2]), "r"(a[i][3]), "r"(b[j / 4][j % 4]),
                      "r"(b[j / 4][j % 4 + 1]));
        }
    }
};

RD_KERNEL(THREADS) void multiply(rd_tiling tiling, const u8 *a_panels, const u8 *b_panels, result_real *c) {
    multiply_tile<half_fragments>(tiling, a_panels, b_panels, c);
}
