/* The least lower bound in each block, for each query that probes it: an 8-bit matrix product of a list with its
 * queries, of which a thirty-second is kept. The few blocks that can hold results are then found by their minima, as
 * in Chern et al., "TPU-KNN" (2022), but with nothing lost. */
#include "search/lists/kernels/list_tiles.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 128, 64, 256)
RD_SETTING(GROUPS_PER_UNIT, 32, 4, 8, 16, 64)

#if RD_THREADS(2) == 1
#include "search/lists/simd/product_codes.h"
#include "search/lists/simd/scalar_codes.h"

/* `is_product` and `count` are constants. */
RD_FUNCTION void find_some(rd_list_shape shape, int is_product, const u32 *block, const u32 *codes,
                           const tile_query *queries, int count, float *minima) {
    const u32 *their_codes[MOST_QUERIES];
    const rd_probe_terms *terms[MOST_QUERIES];
    floats lows[MOST_QUERIES][BLOCK_VECTORS];
    RD_UNROLL_FULLY
    for (int q = 0; q < count; q++) their_codes[q] = codes + queries[q].codes, terms[q] = &queries[q].terms;
    if (is_product) bound_product_codes(shape, block, count, (const u8 *const *)their_codes, terms, lows);
    else bound_scalar_codes(shape, block, count, their_codes, terms, lows);
    RD_UNROLL_FULLY
    for (int q = 0; q < count; q++)
        minima[queries[q].minima] = with_start(least_of(least_of_each(lows[q])), queries[q].start);
}

/* A few tables stay in the first cache while the blocks go by. */
static __attribute__((noinline)) void look_up_tile(rd_list_shape shape, list_tile tile, const u32 *blocks,
                                                   const u32 *tables, const tile_query *queries, float *minima) {
    shape.field_bits = 4; /* and so a constant */
    for (int q = 0; q < tile.probes; q += tile.probes - q >= MOST_TABLES ? MOST_TABLES : tile.probes - q >= 2 ? 2 : 1)
        for (int number = 0; number < tile.blocks; number++) {
            const u32 *block = blocks + first_word_of(shape, (tile.first_block + (u32)number) * RD_BLOCK_SLOTS);
            if (tile.probes - q >= MOST_TABLES)
                find_some(shape, 1, block, tables, queries + q, MOST_TABLES, minima + number);
            else if (tile.probes - q >= 2) find_some(shape, 1, block, tables, queries + q, 2, minima + number);
            else find_some(shape, 1, block, tables, queries + q, 1, minima + number);
        }
}

RD_FUNCTION void find_minima_of_tile(rd_list_shape shape, list_tile tile, const u32 *blocks, const u32 *codes,
                                     const tile_query *queries, float (*unused)[RD_TILE_QUERIES + 1], float *minima) {
    (void)unused;
    if (shape.kind == RD_KIND_PRODUCT) {
        look_up_tile(shape, tile, blocks, codes, queries, minima);
        return;
    }
    const int block_words = shape.columns * RD_BLOCK_SLOTS;
    for (int number = 0; number < tile.blocks; number++) {
        const u32 *block = blocks + (i64)(tile.first_block + number) * block_words;
        if (number + 1 < tile.blocks) rd_prefetch(block + block_words, rd_least(4 * block_words, 2048));
        int q = 0;
        for (; q + MOST_QUERIES <= tile.probes; q += MOST_QUERIES)
            find_some(shape, 0, block, codes, queries + q, MOST_QUERIES, minima + number);
        for (; q + 3 <= tile.probes; q += 3) find_some(shape, 0, block, codes, queries + q, 3, minima + number);
        for (; q < tile.probes; q++) find_some(shape, 0, block, codes, queries + q, 1, minima + number);
    }
}

#else

enum { ROWS = 4, QUERIES = 8, ROW_THREADS = RD_BLOCK_SLOTS / ROWS };

RD_FUNCTION void multiply(int bits, int depth, RD_GLOBAL const u32 *words, RD_GLOBAL const u32 *codes,
                          RD_LOCAL const tile_query *queries, i32 (*sums)[ROWS]) {
    for (int j = 0; j < depth; j += 16) {
        RD_GLOBAL const u32 *run = words + (i64)(j / RD_LANES) * bits * RD_BLOCK_SLOTS;
        rd_u32x4 rows[4];
        RD_UNROLL
        for (int quad = 0; quad < 4; quad++) {
            if (bits == 8) rows[quad] = *(RD_GLOBAL const rd_u32x4 *)(words + (j / 4 + quad) * RD_BLOCK_SLOTS);
            RD_UNROLL
            for (int row = 0; row < ROWS; row++)
                rows[quad].at[row] =
                    (bits == 8 ? rows[quad].at[row] : quad_of(run + row, bits, j % RD_LANES / 4 + quad)) ^ SIGNED_CODES;
        }
        RD_UNROLL
        for (int q = 0; q < QUERIES; q++) {
            const rd_u32x4 query = *(RD_GLOBAL const rd_u32x4 *)(codes + queries[q].codes + j / 4);
            RD_UNROLL
            for (int at = 0; at < 4 * ROWS; at++)
                sums[q][at % ROWS] = rd_dot4(rows[at / ROWS].at[at % ROWS], query.at[at / ROWS], sums[q][at % ROWS]);
        }
    }
}

RD_FUNCTION void find_some(rd_list_shape shape, RD_GLOBAL const u32 *words, RD_GLOBAL const u32 *codes,
                           RD_LOCAL const tile_query *queries, RD_LOCAL float *least) {
    i32 sums[QUERIES][ROWS];
    RD_UNROLL
    for (int at = 0; at < QUERIES * ROWS; at++) sums[at / ROWS][at % ROWS] = first_signed_sum(queries[at / ROWS].terms);
    if (shape.bits == 8) multiply(8, shape.depth, words, codes, queries, sums);
    else multiply(shape.bits & 7, shape.depth, words, codes, queries, sums);
    slot_terms terms[ROWS];
    RD_UNROLL
    for (int row = 0; row < ROWS; row++) terms[row] = terms_of_slot(shape, words + row);
    RD_UNROLL
    for (int q = 0; q < QUERIES; q++) {
        float low = RD_INFINITY;
        RD_UNROLL
        for (int row = 0; row < ROWS; row++) low = rd_smaller(low, low_of(sums[q][row], terms[row], queries[q].terms));
        least[q] = low;
    }
}

/* A thread takes four rows and eight queries. `least` has a row for each four rows of the tile. */
RD_FUNCTION void find_minima_of_tile(rd_list_shape shape, list_tile tile, RD_GLOBAL const u32 *blocks,
                                     RD_GLOBAL const u32 *codes, RD_LOCAL const tile_query *queries,
                                     RD_LOCAL float (*least)[RD_TILE_QUERIES + 1], RD_GLOBAL float *minima) {
    const int fours = tile.blocks * ROW_THREADS;
    RD_FOR_GROUP (item, fours * ((tile.probes + QUERIES - 1) / QUERIES)) {
        const int four = item % fours, q = item / fours * QUERIES;
        find_some(shape, blocks + first_word_of(shape, tile.first_block * RD_BLOCK_SLOTS + (u32)four * ROWS), codes,
                  queries + q, least[four] + q);
    }
    rd_barrier();
    RD_FOR_GROUP (item, tile.blocks * tile.probes) {
        const int block = item % tile.blocks, q = item / tile.blocks;
        float low = RD_INFINITY;
        for (int four = 0; four < ROW_THREADS; four++) low = rd_smaller(low, least[block * ROW_THREADS + four][q]);
        minima[queries[q].minima + block] = with_start(low, queries[q].start);
    }
}

#endif

RD_KERNEL(GROUP)
void find_minima(rd_list_shape shape, rd_list_task task, RD_GLOBAL const u32 *restrict blocks,
                 RD_GLOBAL const rd_extent *restrict extents, RD_GLOBAL const rd_list_start *restrict starts,
                 RD_GLOBAL const u32 *restrict grouped, RD_GLOBAL const rd_probe *restrict probes,
                 RD_GLOBAL const rd_probe_terms *restrict terms, RD_GLOBAL const u32 *restrict codes,
                 RD_GLOBAL float *restrict minima) {
    RD_SHARED tile_query queries[RD_TILE_QUERIES];
    RD_SHARED float least[RD_THREADS(RD_TILE_BLOCKS * 8)][RD_TILE_QUERIES + 1];
    const u32 lists = list_count_of(shape);
    RD_FOR_GROUPS (number, starts[lists].tile) {
        const list_tile tile = tile_numbered((u32)number, lists, starts, extents);
        RD_FOR_GROUP (q, RD_THREADS(2) == 1 ? tile.probes : RD_TILE_QUERIES)
            queries[q] = query_of_tile(shape, task, tile, q, grouped, probes, terms);
        rd_barrier();
        find_minima_of_tile(shape, tile, blocks, codes, queries, least, minima);
        rd_barrier();
    }
}
