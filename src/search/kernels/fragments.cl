/* What the two tensor-core filters share. Queries are the rows of the product and vectors its columns. Of 128 columns
 * a thread holds columns 8i + 2(lane % 4) and the next, for two queries; the interleaved layout makes those 32
 * consecutive vectors, so each thread builds whole words and no lanes exchange anything. */
#ifndef RD_SEARCH_FRAGMENTS_CL
#define RD_SEARCH_FRAGMENTS_CL

#include "device/dialect/ampere.cl"
#include "search/kernels/tiles.cl"

enum { PANEL = 64, CHUNK = 16, MMA_DEPTH = 32, HALF_ROWS = 128 };

/* Tests 128 columns for 2 * PAIRS queries. products[p] is 16 fragments of 4; `terms` points at the first column's. */
template <int PAIRS>
RD_FUNCTION void test_fragments(const i32 (*products)[64], const float *terms, const rd_query_terms *queries,
                                u32 *survivors) {
    const float2 *mine = (const float2 *)terms + rd_local_id() % 4;
    u32 dropped[2 * PAIRS] = {0};
    RD_UNROLL
    for (int i = 15; i >= 0; i--) {
        const float2 scale = mine[RD_TERM_SCALE * RD_TILE_ROWS / 2 + 4 * i];
        const float2 bias = mine[RD_TERM_BIAS * RD_TILE_ROWS / 2 + 4 * i];
        const float2 error = mine[RD_TERM_ERROR * RD_TILE_ROWS / 2 + 4 * i];
        RD_UNROLL
        for (int q = 0; q < 2 * PAIRS; q++) { /* one funnel shift takes in a sign */
            const i32 *two = &products[q / 2][4 * i + 2 * (q % 2)];
            dropped[q] =
                __funnelshift_l(rd_as_u32(margin_of(two[1], scale.y, bias.y, error.y, queries[q])), dropped[q], 1);
            dropped[q] =
                __funnelshift_l(rd_as_u32(margin_of(two[0], scale.x, bias.x, error.x, queries[q])), dropped[q], 1);
        }
    }
    RD_UNROLL
    for (int q = 0; q < 2 * PAIRS; q++) survivors[q] = ~dropped[q];
}

#endif
