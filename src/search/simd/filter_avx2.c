/* The filter with AVX2: 16 rows by 4 queries. vpmaddubsw saturates at 16 bits, so codes have 7 bits, and rows are
 * stored plus 64: four products then fit one lane, which also halves the widening steps (Khudia et al., "FBGEMM:
 * enabling high-performance low-precision deep learning inference", 2021, discuss the 16-bit sums). */
#include <immintrin.h>

#include "search/kernels/tiles.cl"

RD_VERSION(1)
RD_SETTING(QUERIES, 192, 48, 96, 384, 768, 1536)

/* With few queries the rows stream from memory, faster than the hardware fetches ahead by itself. */
enum { QUERY_PANEL = 4, ROW_OFFSET = 64, STREAM_AHEAD = 4096 };

RD_FUNCTION u8 test_eight(__m256i products, const float *terms, const rd_query_terms *query) {
    __m256 margin = _mm256_fmadd_ps(_mm256_load_ps(terms + (i64)RD_TERM_ERROR * RD_TILE_ROWS),
                                    _mm256_set1_ps(query->error_factor), _mm256_set1_ps(query->allowance));
    margin = _mm256_fmadd_ps(_mm256_load_ps(terms + (i64)RD_TERM_BIAS * RD_TILE_ROWS),
                             _mm256_set1_ps(query->bias_factor), margin);
    margin = _mm256_fmadd_ps(_mm256_cvtepi32_ps(products), _mm256_load_ps(terms + (i64)RD_TERM_SCALE * RD_TILE_ROWS),
                             margin);
    return (u8)~_mm256_movemask_ps(margin);
}

RD_FUNCTION void test_sixteen(const __m256i *rows, const float *terms, const i32 *fours, const rd_query_terms *limits,
                              int depth, int count, u8 *survivors) {
    const __m256i ones = _mm256_set1_epi16(1), *end = rows + depth / 2;
    __m256i sums[QUERY_PANEL][2];
#pragma GCC unroll 4
    for (int q = 0; q < count; q++) sums[q][0] = sums[q][1] = _mm256_set1_epi32(-ROW_OFFSET * limits[q].code_sum);
    do {
        rd_prefetch((const u8 *)rows + STREAM_AHEAD, 128);
#pragma GCC unroll 4
        for (int q = 0; q < count; q++) {
            const __m256i first = _mm256_set1_epi32(fours[q]), second = _mm256_set1_epi32(fours[QUERY_PANEL + q]);
#pragma GCC unroll 2
            for (int half = 0; half < 2; half++) {
                const __m256i pairs = _mm256_add_epi16(_mm256_maddubs_epi16(rows[half], first),
                                                       _mm256_maddubs_epi16(rows[2 + half], second));
                /* with the intrinsic, GCC keeps each sum in two registers */
                __asm__("vpaddd %1, %0, %0" : "+x"(sums[q][half]) : "x"(_mm256_madd_epi16(pairs, ones)));
            }
        }
        rows += 4, fours += (i64)2 * QUERY_PANEL;
    } while (rows < end);
#pragma GCC unroll 4
    for (int q = 0; q < count; q++, survivors += sizeof(u32) * RD_TILE_WORDS) {
        survivors[0] = test_eight(sums[q][0], terms, limits + q);
        survivors[1] = test_eight(sums[q][1], terms + 8, limits + q);
    }
}

RD_FUNCTION void test_word(const u8 *rows, const float *terms, const u8 *queries, const rd_query_terms *limits,
                           int depth, int count, u32 *survivors) {
    for (i64 row = 0; row < 32; row += 16)
        test_sixteen((const __m256i *)(rows + row * depth), terms + row, (const i32 *)queries, limits, depth, count,
                     (u8 *)survivors + row / 8);
}

#include "search/simd/filter_loops.h"
