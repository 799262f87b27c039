/* The filter with AVX-512 VNNI: 32 rows by 12 queries in 24 registers. vpdpbusd takes one side unsigned, so rows are
 * stored plus 128 and each sum starts at -128 times its query's code sum (Jacob et al., "Quantization and training of
 * neural networks for efficient integer-arithmetic-only inference", 2018). Sums wrap, and end in range. */
#include <immintrin.h>

#include "search/kernels/tiles.cl"

RD_VERSION(1)
RD_SETTING(QUERIES, 384, 48, 96, 192, 768, 1536)

/* With few queries the rows stream from memory, faster than the hardware fetches ahead by itself. */
enum { QUERY_PANEL = 12, ROW_OFFSET = 128, STREAM_AHEAD = 4096 };

RD_FUNCTION __m512i add_products(__m512i sums, __m512i rows, __m512i query) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(rows), "v"(query)); /* GCC copies registers for the intrinsic */
    return sums;
}

RD_FUNCTION u32 test_sixteen(__m512i products, const float *terms, const rd_query_terms *query) {
    __m512 margin = _mm512_fmadd_ps(_mm512_load_ps(terms + (i64)RD_TERM_ERROR * RD_TILE_ROWS),
                                    _mm512_set1_ps(query->error_factor), _mm512_set1_ps(query->allowance));
    margin = _mm512_fmadd_ps(_mm512_load_ps(terms + (i64)RD_TERM_BIAS * RD_TILE_ROWS),
                             _mm512_set1_ps(query->bias_factor), margin);
    margin = _mm512_fmadd_ps(_mm512_cvtepi32_ps(products), _mm512_load_ps(terms + (i64)RD_TERM_SCALE * RD_TILE_ROWS),
                             margin);
    return _mm512_cmp_ps_mask(margin, _mm512_setzero_ps(), _CMP_NLT_UQ);
}

RD_FUNCTION void test_word(const u8 *rows, const float *terms, const u8 *queries, const rd_query_terms *limits,
                           int depth, int count, u32 *survivors) {
    __m512i sums[QUERY_PANEL][2];
#pragma GCC unroll 12
    for (int q = 0; q < count; q++) sums[q][0] = sums[q][1] = _mm512_set1_epi32(-ROW_OFFSET * limits[q].code_sum);
    const i32 *fours = (const i32 *)queries;
    const u8 *end = rows + (i64)32 * depth;
    do {
        if (count < QUERY_PANEL) rd_prefetch(rows + STREAM_AHEAD, 128);
        const __m512i low = _mm512_load_si512(rows), high = _mm512_load_si512(rows + 64);
#pragma GCC unroll 12
        for (int q = 0; q < count; q++) {
            const __m512i four = _mm512_set1_epi32(fours[q]);
            sums[q][0] = add_products(sums[q][0], low, four);
            sums[q][1] = add_products(sums[q][1], high, four);
        }
        rows += 128, fours += QUERY_PANEL;
    } while (rows < end);
#pragma GCC unroll 12
    for (int q = 0; q < count; q++) {
        u16 *halves = (u16 *)(survivors + (i64)q * RD_TILE_WORDS);
        halves[0] = (u16)test_sixteen(sums[q][0], terms, limits + q);
        halves[1] = (u16)test_sixteen(sums[q][1], terms + 16, limits + q);
    }
}

#include "search/simd/filter_loops.h"
