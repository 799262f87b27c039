/* The few operations that the scans of blocks need of an instruction set. A vector has a word for each of WIDTH slots.
 */
#ifndef RD_SEARCH_LISTS_VECTORS_H
#define RD_SEARCH_LISTS_VECTORS_H

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "search/lists/kernels/lows.cl"

#if defined(__AVX512VNNI__)
enum { WIDTH = 16, MOST_QUERIES = 8 };
#elif defined(__AVX2__)
enum { WIDTH = 8, MOST_QUERIES = 4 };
#else
enum { WIDTH = 4, MOST_QUERIES = 4 };
#endif

enum { BLOCK_VECTORS = RD_BLOCK_SLOTS / WIDTH };

typedef u32 uints __attribute__((vector_size(4 * WIDTH), aligned(4)));
typedef i32 ints __attribute__((vector_size(4 * WIDTH), aligned(4)));
typedef float floats __attribute__((vector_size(4 * WIDTH), aligned(4)));

/* add_products takes each slot's four unsigned codes and a query's four signed ones; its sums begin at first_sum_of.
 * larger_of and smaller_of give `b` where either is NaN. bits_of has a bit for each comparison that holds. */
#if defined(__AVX512VNNI__)

RD_FUNCTION ints add_products(ints sums, uints codes, u32 four) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(codes), "v"(_mm512_set1_epi32((int)four)));
    return sums;
}
RD_FUNCTION floats larger_of(floats a, floats b) { return _mm512_max_ps(a, b); }
RD_FUNCTION floats smaller_of(floats a, floats b) { return _mm512_min_ps(a, b); }
RD_FUNCTION float least_of(floats values) { return _mm512_reduce_min_ps(values); }
RD_FUNCTION u32 bits_of(ints truths) { return _mm512_movepi32_mask((__m512i)truths); }
RD_FUNCTION floats less_product(floats sums, floats a, float b) { return _mm512_fnmadd_ps(a, _mm512_set1_ps(b), sums); }

#elif defined(__AVX2__)

/* The query's codes are within 63, so that the sums of pairs do not saturate. */
RD_FUNCTION ints add_products(ints sums, uints codes, u32 four) {
    const __m256i pairs = _mm256_maddubs_epi16((__m256i)codes, _mm256_set1_epi32((int)four));
    return sums + (ints)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}
RD_FUNCTION floats larger_of(floats a, floats b) { return _mm256_max_ps(a, b); }
RD_FUNCTION floats smaller_of(floats a, floats b) { return _mm256_min_ps(a, b); }
RD_FUNCTION float least_of(floats values) {
    __m128 least = _mm_min_ps(_mm256_castps256_ps128(values), _mm256_extractf128_ps(values, 1));
    least = _mm_min_ps(least, _mm_movehl_ps(least, least));
    return rd_smaller(least[0], least[1]);
}
RD_FUNCTION u32 bits_of(ints truths) { return (u32)_mm256_movemask_ps((__m256)truths); }
RD_FUNCTION floats less_product(floats sums, floats a, float b) { return _mm256_fnmadd_ps(a, _mm256_set1_ps(b), sums); }

#else

RD_FUNCTION ints add_products(ints sums, uints codes, u32 four) {
#if defined(__ARM_FEATURE_DOTPROD)
    return (ints)vdotq_s32((int32x4_t)sums, (int8x16_t)(codes ^ SIGNED_CODES), (int8x16_t)vdupq_n_u32(four));
#else
    typedef int16_t shorts __attribute__((vector_size(16)));
    typedef u16 ushorts __attribute__((vector_size(16)));
    const ushorts query = (ushorts)((uints){0} + four);
    const uints even = (uints)((shorts)((ushorts)codes & 0xff) * ((shorts)(query << 8) >> 8));
    const uints odd = (uints)((shorts)((ushorts)codes >> 8) * ((shorts)query >> 8));
    return sums + ((ints)(even << 16) >> 16) + ((ints)even >> 16) + ((ints)(odd << 16) >> 16) + ((ints)odd >> 16);
#endif
}
RD_FUNCTION floats chosen(ints first, floats a, floats b) { return (floats)((first & (ints)a) | (~first & (ints)b)); }
RD_FUNCTION floats larger_of(floats a, floats b) { return chosen(a > b, a, b); }
RD_FUNCTION floats smaller_of(floats a, floats b) { return chosen(a < b, a, b); }
RD_FUNCTION float least_of(floats values) {
    return rd_smaller(rd_smaller(values[0], values[1]), rd_smaller(values[2], values[3]));
}
RD_FUNCTION floats less_product(floats sums, floats a, float b) { return sums - a * b; }
RD_FUNCTION u32 bits_of(ints truths) {
    const ints bits = truths & (ints){1, 2, 4, 8};
    return (u32)(bits[0] | bits[1] | bits[2] | bits[3]);
}

#endif

RD_FUNCTION u32 bits_above(floats values, float limit) { return bits_of(values > limit); }

RD_FUNCTION ints first_sum_of(const rd_probe_terms *query) {
#if defined(__ARM_FEATURE_DOTPROD)
    return (ints){0} + first_signed_sum(*query);
#else
    return (ints){0} + query->first_sum;
#endif
}

/* low_of, for the slots from `slots` on. */
RD_FUNCTION floats lows_of(rd_list_shape shape, const u32 *slots, ints products, const rd_probe_terms *query) {
    const floats *terms = (const floats *)(slots + (i64)shape.words * RD_BLOCK_SLOTS);
    floats scaled = __builtin_convertvector(products, floats),
           rest = query->bias_factor * terms[(i64)RD_SLOT_BIAS * BLOCK_VECTORS];
    if (has_term(shape, RD_SLOT_ERROR))
        rest = less_product(rest, terms[(i64)RD_SLOT_ERROR * BLOCK_VECTORS], query->error_factor);
    if (has_term(shape, RD_SLOT_SCALE)) scaled *= terms[(i64)RD_SLOT_SCALE * BLOCK_VECTORS];
    return larger_of(less_product(rest, scaled, query->product_factor), (floats){0} - RD_INFINITY);
}

RD_FUNCTION floats least_of_each(const floats *lows) {
    floats least = lows[0];
    RD_UNROLL_FULLY
    for (int at = 1; at < BLOCK_VECTORS; at++) least = smaller_of(least, lows[at]);
    return least;
}

#endif
