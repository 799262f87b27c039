/* Products of floats on Hopper's tensor cores. Each float is exactly the sum of three bf16, and the six largest of the
 * nine products of parts give the whole to within a rounding (Henry et al., "Leveraging the bfloat16 artificial
 * intelligence datatype for higher-precision computations", 2019). Tensor cores truncate their sums, so the five
 * small products are kept apart from the largest, of which they sum only one stage, and those sums are added with
 * rounding (Ootomo and Yokota, "Recovering single precision accuracy from Tensor Cores while surpassing the FP32
 * theoretical peak performance", 2022). */
RD_VERSION(1)
RD_TUNE(TILE_ROWS, 128, 64)
RD_TUNE(CLUSTER, 2, 1)
RD_TUNE(TILE_COLUMNS, 128) /* three sets of sums fill the registers */

#define STEP RD_SPLIT_DEPTH
#define LINE_BYTES (RD_SPLIT_BYTES * STEP)
#define A_FROM RD_FROM_PANELS
#define B_FROM RD_FROM_PANELS

#include "blas/level3/tensor/kernels/streamed_product.cl"

enum { STAGES_OF_SMALL = 32 }; /* over many more, the truncations of even the small products would add up */

RD_FUNCTION u64 describe(u32 address, int part, int depth) {
    return describe_shared(address, 128, 8 * LINE_BYTES, false) + part * STEP + depth;
}

/* Part p is at most 2^(-8p) of its float, so the size of a product goes by the sum of its parts' numbers. */
RD_FUNCTION void multiply_stage(warpgroup_sums &largest, warpgroup_sums &small, bool keeps_small, u32 a, u32 b) {
    begin_products();
    RD_UNROLL
    for (int depth = 0; depth < STEP; depth += 16) {
        multiply_async(largest, describe(a, 0, depth), describe(b, 0, depth), depth > 0);
        RD_UNROLL
        for (int order = 1; order < RD_SPLIT_PARTS; order++) {
            RD_UNROLL
            for (int part = 0; part <= order; part++, keeps_small = true)
                multiply_async(small, describe(a, part, depth), describe(b, order - part, depth), keeps_small);
        }
    }
    commit_products();
    await_products(largest);
    await_products(small);
}

RD_FUNCTION void add_to(warpgroup_sums &sums, const warpgroup_sums &more) {
    RD_UNROLL
    for (int j = 0; j < TILE_COLUMNS / 4; j++) sums[0][j] += more[0][j], sums[1][j] += more[1][j];
}

/* Does nothing if the packing set *unfit. */
RD_KERNEL_PACKED(THREADS, 1)
IN_CLUSTERS void multiply(rd_tiling tiling, const u8 *a_panels, const u8 *b_panels, result_real *c, const u32 *unfit) {
    if (*unfit) return;
    multiply_tiles(tiling, a_panels, b_panels, c, [](warpgroup_sums &sums, cursor &at, int steps, int panel) {
        RD_UNROLL
        for (int j = 0; j < TILE_COLUMNS / 4; j++) sums[0][j] = sums[1][j] = 0;
        RD_UNROLL_BY(1)
        for (; steps > 0; steps -= STAGES_OF_SMALL) {
            warpgroup_sums largest, small;
            RD_UNROLL_BY(1)
            for (int step = 0; step < rd_least(steps, STAGES_OF_SMALL); step++, at.advance()) {
                barrier_wait(at.filled(), at.parity);
                multiply_stage(largest, small, step > 0, at.panel(panel), at.panel(A_PANELS));
                at.release();
                add_to(sums, largest);
            }
            add_to(sums, small);
        }
    });
}
