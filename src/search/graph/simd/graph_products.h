/* The products of a probe's codes with those of four rows, with the best instructions that the file is compiled for.
 * They are exact, so every processor gets the same. */
#ifndef RD_GRAPH_PRODUCTS_H
#define RD_GRAPH_PRODUCTS_H

#include "search/graph/kernels/graph_records.cl"

enum { ROWS_AT_ONCE = 4 };

#define FOR_ROWS(r) _Pragma("GCC unroll 4") for (int r = 0; r < ROWS_AT_ONCE; r++)

#if defined(__AVX2__)
#include <immintrin.h>

RD_FUNCTION __m256i load_codes(const u8 *codes) { return _mm256_loadu_si256((const __m256i *)codes); }

RD_FUNCTION __m256i add_products(__m256i sums, __m256i unsigned_bytes, __m256i signed_bytes) {
#if defined(__AVX512VNNI__)
    return _mm256_dpbusd_epi32(sums, unsigned_bytes, signed_bytes);
#else
    return _mm256_add_epi32(
        sums, _mm256_madd_epi16(_mm256_maddubs_epi16(unsigned_bytes, signed_bytes), _mm256_set1_epi16(1)));
#endif
}

RD_FUNCTION __m128i totals_of(const __m256i *sums) {
    const __m256i halves = _mm256_hadd_epi32(_mm256_hadd_epi32(sums[0], sums[1]), _mm256_hadd_epi32(sums[2], sums[3]));
    return _mm_add_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1));
}

/* One factor must be unsigned, so the probe's signs move to the rows. */
RD_FUNCTION void multiply(rd_graph_shape shape, probe from, const u8 *const *codes, i32 *products) {
    __m256i sums[ROWS_AT_ONCE] = {0};
    for (int at = 0; at < shape.code_bytes; at += 32) {
        const __m256i own = load_codes(from.codes + at), size = _mm256_abs_epi8(own);
        FOR_ROWS(r) sums[r] = add_products(sums[r], size, _mm256_sign_epi8(load_codes(codes[r] + at), own));
    }
    _mm_storeu_si128((__m128i *)products, totals_of(sums));
}

#elif defined(__ARM_NEON)
#include <arm_neon.h>

RD_FUNCTION int8x16_t load_codes(const u8 *codes) { return vld1q_s8((const i8 *)codes); }

RD_FUNCTION int32x4_t add_products(int32x4_t sums, int8x16_t a, int8x16_t b) {
#if defined(__ARM_FEATURE_DOTPROD)
    return vdotq_s32(sums, a, b);
#else
    return vpadalq_s16(sums, vmlal_high_s8(vmull_s8(vget_low_s8(a), vget_low_s8(b)), a, b));
#endif
}

RD_FUNCTION void multiply(rd_graph_shape shape, probe from, const u8 *const *codes, i32 *products) {
    int32x4_t sums[ROWS_AT_ONCE] = {0};
    for (int at = 0; at < shape.code_bytes; at += 16) {
        const int8x16_t own = load_codes(from.codes + at);
        FOR_ROWS(r) sums[r] = add_products(sums[r], own, load_codes(codes[r] + at));
    }
    vst1q_s32(products, vpaddq_s32(vpaddq_s32(sums[0], sums[1]), vpaddq_s32(sums[2], sums[3])));
}

#else

RD_FUNCTION void multiply(rd_graph_shape shape, probe from, const u8 *const *codes, i32 *products) {
    FOR_ROWS(r) {
        i32 sum = 0;
        for (int at = 0; at < shape.code_bytes; at++) sum += (i8)from.codes[at] * (i8)codes[r][at];
        products[r] = sum;
    }
}

#endif
#endif
