/* Products of 16-bit types on Hopper, summed as floats, with the warp specialisation of Shah et al.,
 * "FlashAttention-3" (2024). The copy engine reads an aligned general input where it lies, in either order, and pads it
 * with zeros; wgmma transposes. Only other inputs are packed. The host defines A_FROM and B_FROM. */
RD_VERSION(1)
RD_TUNE(TILE_ROWS, 128, 64)
RD_TUNE(TILE_COLUMNS, 256, 128)
RD_TUNE(CLUSTER, 2, 1)

#define STEP RD_BLOCK_DEPTH
#define LINE_BYTES (2 * STEP)

#include "blas/level3/tensor/kernels/streamed_product.cl"
#include "device/dialect/tensor_map.h"

/* The 16 of the depth from `depth` on, of the panels from `address` on. */
template <int FROM> RD_FUNCTION u64 describe(u32 address, int depth) {
    enum { EIGHT_ROWS = 1024 };
    if (FROM == RD_FROM_ALONG) return describe_shared(address, 16, EIGHT_ROWS, true) + 2 * depth / 16;
    if (FROM == RD_FROM_ACROSS) return describe_shared(address, PANEL_BYTES, EIGHT_ROWS, true) + 128 * depth / 16;
    return describe_shared(address, 128, EIGHT_ROWS, false) + depth;
}

RD_KERNEL_PACKED(THREADS, 1)
IN_CLUSTERS void multiply(rd_tiling tiling, const u8 *a_panels, const u8 *b_panels, result_real *c,
                          const __grid_constant__ rd_tensor_map a_map, const __grid_constant__ rd_tensor_map b_map) {
    const void *a = A_FROM == RD_FROM_PANELS ? (const void *)a_panels : &a_map;
    const void *b = B_FROM == RD_FROM_PANELS ? (const void *)b_panels : &b_map;
    multiply_tiles(tiling, a, b, c, [](warpgroup_sums &sums, cursor &at, int steps, int panel) {
        cursor previous = at;
        RD_UNROLL_BY(1)
        for (int step = 0; step < steps; step++, previous = at, at.advance()) {
            barrier_wait(at.filled(), at.parity);
            begin_products();
            RD_UNROLL
            for (int depth = 0; depth < STEP; depth += 16)
                multiply_async(sums, describe<A_FROM>(at.panel(panel), depth),
                               describe<B_FROM>(at.panel(A_PANELS), depth), depth > 0 || step > 0);
            commit_products();
            await_earlier_products();
            if (step > 0) previous.release();
        }
        await_products(sums);
        previous.release();
    });
}
