/* The filter with plain NEON: 8 rows by 4 queries. Codes stop at 127, so two products fit a 16-bit lane before it is
 * widened (Jacob et al., "Quantization and training of neural networks for efficient integer-arithmetic-only
 * inference", 2018, appendix B). Each row's sum is spread over two lanes until the end. */
#include "search/simd/neon_test.h"

RD_VERSION(1)
RD_SETTING(QUERIES, 192, 48, 96, 384, 768, 1536)

RD_FUNCTION void test_word(const u8 *rows, const float *terms, const u8 *queries, const rd_query_terms *limits,
                           int depth, int count, u32 *survivors) {
    const i8 *codes = (const i8 *)rows;
    for (i64 row = 0; row < 32; row += 8) {
        int32x4_t sums[QUERY_PANEL][2][2] = {0};
        for (const i32 *fours = (const i32 *)queries, *end = fours + depth; fours < end;
             fours += (i64)2 * QUERY_PANEL, codes += 64) {
#pragma GCC unroll 4
            for (int q = 0; q < count; q++)
#pragma GCC unroll 2
                for (i64 part = 0; part < 2; part++) {
                    const int8x16_t a = vld1q_s8(codes + 16 * part), b = vld1q_s8(codes + 32 + 16 * part);
                    const int8x16_t first = repeat_four(fours + q), second = repeat_four(fours + QUERY_PANEL + q);
                    const int16x8_t low =
                        vmlal_s8(vmull_s8(vget_low_s8(a), vget_low_s8(first)), vget_low_s8(b), vget_low_s8(second));
                    sums[q][part][0] = vpadalq_s16(sums[q][part][0], low);
                    sums[q][part][1] = vpadalq_s16(sums[q][part][1], vmlal_high_s8(vmull_high_s8(a, first), b, second));
                }
        }
#pragma GCC unroll 4
        for (i64 q = 0; q < count; q++)
            ((u8 *)(survivors + q * RD_TILE_WORDS))[row / 8] =
                (u8)(test_four(vpaddq_s32(sums[q][0][0], sums[q][0][1]), terms + row, limits + q) |
                     test_four(vpaddq_s32(sums[q][1][0], sums[q][1][1]), terms + row + 4, limits + q) << 4);
    }
}

#include "search/simd/filter_loops.h"
