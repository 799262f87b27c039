/* lookup.cl's make_entries for a CPU. */
#ifndef RD_SEARCH_LISTS_ENTRIES_H
#define RD_SEARCH_LISTS_ENTRIES_H

#include "search/lists/simd/vectors.h"

enum { ENTRY_RUN = 16 };

RD_FUNCTION void make_entries(rd_entry_scale scale, int count, const float *query, const float *origin,
                              const float *codewords, int pitch, int is_narrow, u8 *to) {
    floats sums[ENTRY_RUN / WIDTH] = {{0}};
    ints values[ENTRY_RUN / WIDTH];
    for (i64 j = 0; j < count; j++) {
        RD_UNROLL_FULLY
        for (int at = 0; at < ENTRY_RUN / WIDTH; at++)
            sums[at] = less_product(sums[at], ((const floats *)(codewords + j * pitch))[at], origin[j] - query[j]);
    }
    RD_UNROLL_FULLY
    for (int at = 0; at < ENTRY_RUN / WIDTH; at++) {
        const floats lifted =
            larger_of(less_product((floats){0} + scale.lift, sums[at], -scale.inverse_step), (floats){0});
        values[at] = __builtin_convertvector(smaller_of(lifted, (floats){0} + scale.top), ints);
    }
#if defined(__AVX2__) && !defined(__AVX512VNNI__)
    const __m256i shorts = _mm256_permute4x64_epi64(_mm256_packus_epi32((__m256i)values[0], (__m256i)values[1]), 0xd8);
    if (is_narrow)
        *(__m128i *)to = _mm_packus_epi16(_mm256_castsi256_si128(shorts), _mm256_extracti128_si256(shorts, 1));
    else *(__m256i *)to = shorts;
#else
    typedef u8 narrow __attribute__((vector_size(WIDTH)));
    typedef u16 wide __attribute__((vector_size(2 * WIDTH)));
    RD_UNROLL_FULLY
    for (int at = 0; at < ENTRY_RUN / WIDTH; at++) {
        if (is_narrow) ((narrow *)to)[at] = __builtin_convertvector(values[at], narrow);
        else ((wide *)to)[at] = __builtin_convertvector(values[at], wide);
    }
#endif
}

#endif
