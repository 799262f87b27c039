/* Scalar codes on a CPU: a register tile of two vectors of slots by up to MOST_QUERIES queries. Narrow codes are
 * widened in registers, once for all the queries. */
#ifndef RD_SEARCH_LISTS_SCALAR_CODES_H
#define RD_SEARCH_LISTS_SCALAR_CODES_H

#include "search/lists/simd/vectors.h"

/* quad_of, for a vector of slots. */
RD_FUNCTION uints quads_of(const u32 *slots, int bits, int quad) {
    uints codes = {0};
    RD_UNROLL_FULLY
    for (int level = 3; level >= 0; level--) {
        const int plane = 1 << level;
        if (!(bits & plane)) continue;
        const uints stored = *(const uints *)(slots + (i64)word_of_plane(bits, plane, quad) * RD_BLOCK_SLOTS);
        codes = codes << plane | (stored >> shift_of_plane(plane, quad) & mask_of_plane(plane));
    }
    return codes;
}

/* A lone query has four sums for each vector, so that none waits for the one before. */
RD_FUNCTION void multiply(int bits, int depth, const u32 *slots, int count, const u32 *const *codes, ints (*sums)[2]) {
    for (i64 word = 0; word < depth / 4; word += 8, slots += (i64)bits * RD_BLOCK_SLOTS) {
        RD_UNROLL_FULLY
        for (int quad = 0; quad < 8; quad++) {
            const uints low = quads_of(slots, bits, quad), high = quads_of(slots + WIDTH, bits, quad);
            RD_UNROLL_FULLY
            for (int q = 0; q < count; q++) {
                ints *two = sums[count == 1 ? quad % 4 : q];
                two[0] = add_products(two[0], low, codes[q][word + quad]);
                two[1] = add_products(two[1], high, codes[q][word + quad]);
            }
        }
    }
}

RD_FUNCTION void bound_with_bits(rd_list_shape shape, int bits, const u32 *block, int count, const u32 *const *codes,
                                 const rd_probe_terms *const *terms, floats (*lows)[BLOCK_VECTORS]) {
    for (i64 at = 0; at < BLOCK_VECTORS; at += 2) {
        ints sums[MOST_QUERIES][2];
        RD_UNROLL_FULLY
        for (int q = 0; q < MOST_QUERIES; q++) sums[q][0] = sums[q][1] = q < count ? first_sum_of(terms[q]) : (ints){0};
        multiply(bits, shape.depth, block + at * WIDTH, count, codes, sums);
        RD_UNROLL_FULLY
        for (int side = 0; side < 2; side++) {
            if (count == 1) sums[0][side] += sums[1][side] + sums[2][side] + sums[3][side];
            RD_UNROLL_FULLY
            for (int q = 0; q < count; q++)
                lows[q][at + side] = lows_of(shape, block + (at + side) * WIDTH, sums[q][side], terms[q]);
        }
    }
}

/* Each byte's count of set bits. */
RD_FUNCTION uints bits_in_bytes(uints words) {
#if defined(__AVX512VNNI__)
    const __m512i counts = _mm512_set4_epi32(0x04030302, 0x03020201, 0x03020201, 0x02010100);
    return (uints)_mm512_shuffle_epi8(counts, (__m512i)(words & 0x0f0f0f0fU)) +
           (uints)_mm512_shuffle_epi8(counts, (__m512i)(words >> 4 & 0x0f0f0f0fU));
#elif defined(__AVX2__)
    const __m256i counts = _mm256_broadcastsi128_si256(_mm_set_epi32(0x04030302, 0x03020201, 0x03020201, 0x02010100));
    return (uints)_mm256_shuffle_epi8(counts, (__m256i)(words & 0x0f0f0f0fU)) +
           (uints)_mm256_shuffle_epi8(counts, (__m256i)(words >> 4 & 0x0f0f0f0fU));
#elif defined(__aarch64__)
    return (uints)vcntq_u8((uint8x16_t)words);
#else
    words -= words >> 1 & 0x55555555U;
    words = (words & 0x33333333U) + (words >> 2 & 0x33333333U);
    return (words + (words >> 4)) & 0x0f0f0f0fU;
#endif
}

/* A byte holds the counts of 31 words. */
RD_FUNCTION void bound_bits(rd_list_shape shape, const u32 *block, const u32 *bits, const rd_probe_terms *terms,
                            floats *lows) {
    const u32 weights = (u32)(-terms->code_sum & 0xff) * 0x01010101U;
    ints sums[BLOCK_VECTORS];
    RD_UNROLL_FULLY
    for (int at = 0; at < BLOCK_VECTORS; at++) sums[at] = (ints){0} + terms->first_sum;
    for (int first = 0; first < shape.words; first += 31) {
        uints counts[BLOCK_VECTORS] = {{0}};
        for (i64 word = first; word < rd_least(first + 31, shape.words); word++) {
            RD_UNROLL_FULLY
            for (int at = 0; at < BLOCK_VECTORS; at++)
                counts[at] += bits_in_bytes(((const uints *)block)[word * BLOCK_VECTORS + at] ^ bits[word]);
        }
        RD_UNROLL_FULLY
        for (int at = 0; at < BLOCK_VECTORS; at++)
            sums[at] = add_products(sums[at] + first_sum_of(&(rd_probe_terms){.code_sum = -4 * terms->code_sum}),
                                    counts[at], weights);
    }
    shape.columns = shape.words + RD_SLOT_ERROR + 1; /* and so a constant */
    RD_UNROLL_FULLY
    for (i64 at = 0; at < BLOCK_VECTORS; at++) lows[at] = lows_of(shape, block + at * WIDTH, sums[at], terms);
}

/* `count` is a constant. */
RD_FUNCTION void bound_scalar_codes(rd_list_shape shape, const u32 *block, int count, const u32 *const *codes,
                                    const rd_probe_terms *const *terms, floats (*lows)[BLOCK_VECTORS]) {
    if (shape.is_binary) {
        for (int q = 0; q < count; q++) bound_bits(shape, block, codes[q], terms[q], lows[q]);
        return;
    }
    switch (shape.bits) {
    case 8: bound_with_bits(shape, 8, block, count, codes, terms, lows); break;
    case 4: bound_with_bits(shape, 4, block, count, codes, terms, lows); break;
    case 1: bound_with_bits(shape, 1, block, count, codes, terms, lows); break;
    default: bound_with_bits(shape, shape.bits & 7, block, count, codes, terms, lows); break;
    }
}

#endif
