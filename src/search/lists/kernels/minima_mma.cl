/* minima.cl on tensor cores (Markidis et al., "NVIDIA tensor core programmability, performance and precision", 2018).
 * A warp takes a block and up to 32 queries. Only a minimum is wanted of the rows and only a sum of the components, so
 * either may be in any order: a lane's operands are single wide loads, and nothing passes through shared memory. */
#include "search/lists/kernels/list_tiles.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 128, 32, 64, 256)
RD_TUNE(UNROLL, 4, 1, 2)
RD_SETTING(GROUPS_PER_UNIT, 32, 4, 8, 16, 64)

RD_FUNCTION void multiply_add(i32 *sums, u32 a0, u32 a1, u32 a2, u32 a3, uint2 b) {
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b.x), "r"(b.y));
}

/* quad_of, for four neighbouring slots. */
RD_FUNCTION rd_u32x4 quads_of(const u32 *words, int quad) {
    rd_u32x4 codes = {{0, 0, 0, 0}};
    RD_UNROLL
    for (int level = 3; level >= 0; level--) {
        const int plane = 1 << level;
        if (!(BITS & plane)) continue;
        const uint4 wide = __ldg((const uint4 *)(words + word_of_plane(BITS, plane, quad) * RD_BLOCK_SLOTS));
        const u32 stored[4] = {wide.x, wide.y, wide.z, wide.w};
        RD_UNROLL
        for (int row = 0; row < 4; row++)
            codes.at[row] =
                codes.at[row] << plane | (stored[row] >> shift_of_plane(plane, quad) & mask_of_plane(plane));
    }
    return codes;
}

/* Lane 4g + t feeds rows 4g to 4g + 3 and query g of each eight, at quads 2t and 2t + 1. It gets those rows' products
 * with queries 2t and 2t + 1 of each eight. */
template <int EIGHTS>
RD_FUNCTION void find_some(rd_list_shape shape, list_tile tile, const u32 *blocks, const u32 *codes,
                           const tile_query *queries, float *minima) {
    const int g = rd_local_id() % 32 / 4, t = rd_local_id() % 4;
    const uint2 *their_codes[EIGHTS];
    RD_UNROLL
    for (int eight = 0; eight < EIGHTS; eight++)
        their_codes[eight] = (const uint2 *)(codes + queries[8 * eight + g].codes) + t;
    for (int block = rd_local_id() / 32; block < tile.blocks; block += GROUP / 32) {
        const u32 *words = blocks + first_word_of(shape, (tile.first_block + block) * RD_BLOCK_SLOTS + 4 * g);
        i32 sums[EIGHTS][8];
        RD_UNROLL
        for (int at = 0; at < 8 * EIGHTS; at++)
            sums[at / 8][at % 8] = queries[at / 8 * 8 + 2 * t + at % 2].terms.first_sum;
        RD_UNROLL_BY(UNROLL)
        for (int step = 0; step < shape.depth / RD_LANES; step++) {
            const u32 *run = words + step * BITS * RD_BLOCK_SLOTS;
            const rd_u32x4 low = quads_of(run, 2 * t), high = quads_of(run, 2 * t + 1);
            RD_UNROLL
            for (int eight = 0; eight < EIGHTS; eight++) {
                const uint2 query = __ldg(their_codes[eight] + 4 * step);
                multiply_add(sums[eight], low.at[0], low.at[1], high.at[0], high.at[1], query);
                multiply_add(sums[eight] + 4, low.at[2], low.at[3], high.at[2], high.at[3], query);
            }
        }
        slot_terms terms[4];
        RD_UNROLL
        for (int row = 0; row < 4; row++) terms[row] = terms_of_slot(shape, words + row);
        float mine = 0;
        RD_UNROLL
        for (int at = 0; at < 2 * EIGHTS; at++) {
            const rd_probe_terms query = queries[at / 2 * 8 + 2 * t + at % 2].terms;
            float low = RD_INFINITY;
            RD_UNROLL
            for (int row = 0; row < 4; row++)
                low = fminf(low, low_of(sums[at / 2][2 * row + at % 2], terms[row], query));
            RD_UNROLL
            for (int apart = 4; apart < 32; apart *= 2) low = fminf(low, __shfl_xor_sync(~0U, low, apart));
            if (at == g) mine = low;
        }
        const int q = g / 2 * 8 + 2 * t + g % 2;
        if (q < tile.probes) minima[queries[q].minima + block] = with_start(mine, queries[q].start);
    }
}

RD_KERNEL_PACKED(GROUP, 512 / GROUP)
void find_minima(rd_list_shape shape, rd_list_task task, RD_GLOBAL const u32 *restrict blocks,
                 RD_GLOBAL const rd_extent *restrict extents, RD_GLOBAL const rd_list_start *restrict starts,
                 RD_GLOBAL const u32 *restrict grouped, RD_GLOBAL const rd_probe *restrict probes,
                 RD_GLOBAL const rd_probe_terms *restrict terms, RD_GLOBAL const u32 *restrict codes,
                 RD_GLOBAL float *restrict minima) {
    RD_SHARED tile_query queries[RD_TILE_QUERIES];
    const u32 lists = list_count_of(shape);
    RD_FOR_GROUPS (number, starts[lists].tile) {
        const list_tile tile = tile_numbered((u32)number, lists, starts, extents);
        RD_FOR_GROUP (q, RD_TILE_QUERIES) queries[q] = query_of_tile(shape, task, tile, q, grouped, probes, terms);
        rd_barrier();
        if (tile.probes <= 8) find_some<1>(shape, tile, blocks, codes, queries, minima);
        else if (tile.probes <= 16) find_some<2>(shape, tile, blocks, codes, queries, minima);
        else find_some<4>(shape, tile, blocks, codes, queries, minima);
        rd_barrier();
    }
}
