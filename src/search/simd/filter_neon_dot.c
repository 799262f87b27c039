/* The filter with NEON's dot-product instructions (Armv8.2): 16 rows by 4 queries in 16 registers, the register tile
 * of Goto and van de Geijn, "Anatomy of high-performance matrix multiplication" (2008). */
#include "search/simd/neon_test.h"

RD_VERSION(1)
RD_SETTING(QUERIES, 192, 48, 96, 384, 768, 1536)

RD_FUNCTION void test_word(const u8 *rows, const float *terms, const u8 *queries, const rd_query_terms *limits,
                           int depth, int count, u32 *survivors) {
    const i8 *codes = (const i8 *)rows;
    for (i64 row = 0; row < 32; row += 16) {
        int32x4_t sums[QUERY_PANEL][4] = {0};
        for (const i32 *fours = (const i32 *)queries, *end = fours + depth; fours < end;
             fours += QUERY_PANEL, codes += 64) {
#pragma GCC unroll 4
            for (int q = 0; q < count; q++)
#pragma GCC unroll 4
                for (i64 part = 0; part < 4; part++)
                    sums[q][part] = vdotq_s32(sums[q][part], vld1q_s8(codes + 16 * part), repeat_four(fours + q));
        }
#pragma GCC unroll 4
        for (i64 q = 0; q < count; q++) {
            u32 sixteen = 0;
#pragma GCC unroll 4
            for (i64 part = 0; part < 4; part++)
                sixteen |= test_four(sums[q][part], terms + row + 4 * part, limits + q) << 4 * part;
            ((u16 *)(survivors + q * RD_TILE_WORDS))[row / 16] = (u16)sixteen;
        }
    }
}

#include "search/simd/filter_loops.h"
