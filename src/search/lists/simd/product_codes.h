/* A product quantiser's codes on a CPU: tables are looked up in registers, by shuffles (André, Kermarrec and
 * Le Scouarnec, "Cache locality is not enough", 2015, and "Quicker ADC", 2021). Each routine adds a block's entries to
 * `sums`. */
#ifndef RD_SEARCH_LISTS_PRODUCT_CODES_H
#define RD_SEARCH_LISTS_PRODUCT_CODES_H

#include "search/lists/kernels/lookup.cl"
#include "search/lists/simd/vectors.h"

enum { MOST_TABLES = 4 };

#if defined(__AVX512VNNI__)

/* A table of 64 bytes serves the four fields in the low nibbles of a word, or in the high. */
RD_FUNCTION void add_nibbles_with_vbmi(int words, const u32 *block, const u8 *table, ints *sums) {
    const uints tables = (uints){0} + 0x30201000U;
    ints parts[4] = {{0}};
    for (i64 word = 0; word < words; word++) {
        RD_UNROLL_FULLY
        for (i64 at = 0; at < 4; at++) {
            uints entries = (((const uints *)block)[2 * word + at / 2] >> 4 * (at % 2) & 0x0f0f0f0fU) | tables;
            __asm__("vpermb %1, %0, %0" : "+v"(entries) : "v"(((const uints *)table)[2 * word + at % 2]));
            parts[at] = add_products(parts[at], entries, 0x01010101U);
        }
    }
    sums[0] += parts[0] + parts[1], sums[1] += parts[2] + parts[3];
}

RD_FUNCTION __m512i entries_at(__m512i codes, const __m512i *table) {
    __m512i quarters[4];
    RD_UNROLL_FULLY
    for (i64 at = 0; at < 4; at++) quarters[at] = _mm512_permutex2var_epi16(table[2 * at], codes, table[2 * at + 1]);
    const __mmask32 is_odd = _mm512_test_epi16_mask(codes, _mm512_set1_epi16(64));
    return _mm512_mask_blend_epi16(_mm512_test_epi16_mask(codes, _mm512_set1_epi16(128)),
                                   _mm512_mask_blend_epi16(is_odd, quarters[0], quarters[1]),
                                   _mm512_mask_blend_epi16(is_odd, quarters[2], quarters[3]));
}

/* Slots s and s + 16 share a word's two halves. */
RD_FUNCTION void add_bytes(int words, const u32 *block, const u8 *table, ints *sums) {
    const __m512i *entries = (const __m512i *)table;
    for (i64 word = 0; word < words; word++, entries += 32) {
        const uints low = ((const uints *)block)[2 * word], high = ((const uints *)block)[2 * word + 1];
        const uints front = (low & 0xffff) | high << 16, back = low >> 16 | (high & 0xffff0000U);
        const uints four =
            (uints)entries_at((__m512i)front, entries) + (uints)entries_at((__m512i)(front >> 8), entries + 8) +
            (uints)entries_at((__m512i)back, entries + 16) + (uints)entries_at((__m512i)(back >> 8), entries + 24);
        sums[0] += (ints)(four & 0xffff), sums[1] += (ints)(four >> 16);
    }
}

#endif

#if defined(__AVX2__)

/* Makes a vector for each byte of a column's words. */
RD_FUNCTION void split_bytes(const u32 *column, __m256i *bytes) {
    const __m256i order =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
    __m256i eights[4];
    RD_UNROLL_FULLY
    for (int at = 0; at < 4; at++) eights[at] = _mm256_shuffle_epi8(((const __m256i *)column)[at], order);
    const __m256i front = _mm256_unpacklo_epi32(eights[0], eights[1]),
                  front_rest = _mm256_unpacklo_epi32(eights[2], eights[3]);
    const __m256i back = _mm256_unpackhi_epi32(eights[0], eights[1]),
                  back_rest = _mm256_unpackhi_epi32(eights[2], eights[3]);
    bytes[0] = _mm256_unpacklo_epi64(front, front_rest), bytes[1] = _mm256_unpackhi_epi64(front, front_rest);
    bytes[2] = _mm256_unpacklo_epi64(back, back_rest), bytes[3] = _mm256_unpackhi_epi64(back, back_rest);
}

typedef u16 shorts __attribute__((vector_size(32)));

/* `both` has added two slots' entries as one number, from which the odd slot's are taken. */
RD_FUNCTION void add_doubled(shorts both, shorts odd, ints *sums) {
    const __m256i even = (__m256i)(both - (odd << 8)), zero = _mm256_setzero_si256();
    const __m256i front = _mm256_unpacklo_epi16(even, (__m256i)odd), back = _mm256_unpackhi_epi16(even, (__m256i)odd);
    const __m256i totals[4] = {_mm256_unpacklo_epi16(front, zero), _mm256_unpackhi_epi16(front, zero),
                               _mm256_unpacklo_epi16(back, zero), _mm256_unpackhi_epi16(back, zero)};
    RD_UNROLL_FULLY
    for (int at = 0; at < BLOCK_VECTORS; at++) sums[at] += 2 * ((const ints *)totals)[at];
}

/* The codes are taken apart once for `count` queries, which is a constant. A byte's two entries are averaged, which
 * rounds up and so keeps the bound; sums of 16 bits then last for 64 words. A product shifts without the shuffles'
 * ports. */
RD_FUNCTION void add_nibbles(int words, const u32 *block, int count, const u8 *const *tables,
                             ints (*sums)[BLOCK_VECTORS]) {
    const __m256i nibble = _mm256_set1_epi8(15);
    for (int first = 0; first < words; first += 64) {
        shorts both[MOST_TABLES] = {{0}}, odd[MOST_TABLES] = {{0}};
        for (i64 word = first; word < rd_least(first + 64, words); word++) {
            __m256i bytes[4];
            split_bytes(block + word * RD_BLOCK_SLOTS, bytes);
            RD_UNROLL_FULLY
            for (int field = 0; field < 4; field++) {
                const __m256i low = bytes[field] & nibble,
                              high = _mm256_mulhi_epu16(bytes[field], _mm256_set1_epi16(1 << 12)) & nibble;
                RD_UNROLL_FULLY
                for (int q = 0; q < count; q++) {
                    const __m128i *entries = (const __m128i *)tables[q] + 8 * word + field;
                    const shorts means =
                        (shorts)_mm256_avg_epu8(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries[0]), low),
                                                _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries[4]), high));
                    both[q] += means, odd[q] += means >> 8;
                    __asm__("" : "+x"(both[q]), "+x"(odd[q])); /* or the sums are regrouped, and spill */
                }
            }
        }
        RD_UNROLL_FULLY
        for (int q = 0; q < count; q++) add_doubled(both[q], odd[q], sums[q]);
    }
}

#elif defined(__aarch64__)

RD_FUNCTION void add_nibbles_with_neon(int words, const u32 *block, const u8 *table, ints *sums) {
    for (i64 word = 0; word < words; word++) {
        const uint8x16x4_t low = vld1q_u8_x4(table + 128 * word), high = vld1q_u8_x4(table + 128 * word + 64);
        RD_UNROLL_FULLY
        for (int at = 0; at < BLOCK_VECTORS; at++) {
            const uints codes = ((const uints *)block)[word * BLOCK_VECTORS + at];
            const uint16x8_t pairs = vpaddlq_u8(vqtbl4q_u8(low, (uint8x16_t)((codes & 0x0f0f0f0fU) | 0x30201000U)));
            const uint8x16_t rest = vqtbl4q_u8(high, (uint8x16_t)((codes >> 4 & 0x0f0f0f0fU) | 0x30201000U));
            sums[at] = (ints)vpadalq_u16((uint32x4_t)sums[at], vpadalq_u8(pairs, rest));
        }
    }
}

#endif

/* A word's four entries add up in 16 bits. Of its bytes, the one that would take two instructions is loaded again. */
RD_FUNCTION void add_bytes_singly(int words, const u32 *block, const u16 *table, i32 *totals) {
    for (int slot = 0; slot < RD_BLOCK_SLOTS; slot += 8) {
        u32 sums[8] = {0};
        const u16 *entries = table;
        for (i64 word = 0; word < words; word++, entries += 1024) {
            RD_UNROLL_FULLY
            for (int at = 0; at < 8; at++) {
                const u32 *place = block + word * RD_BLOCK_SLOTS + slot + at;
                const u64 codes = *place;
                sums[at] += (u16)(entries[codes & 0xff] + (entries + 256)[codes >> 8 & 0xff] +
                                  (entries + 512)[((const u8 *)place)[2]] + (entries + 768)[codes >> 24]);
                __asm__("" : "+r"(sums[at])); /* the vectoriser would make slow gathers of it */
            }
        }
        RD_UNROLL_FULLY
        for (int at = 0; at < 8; at++) totals[slot + at] += (i32)sums[at];
    }
}

RD_FUNCTION void add_entries(rd_list_shape shape, const u32 *block, const u8 *table, ints *sums) {
#if defined(__AVX512VNNI__)
    if (shape.field_bits != 16) {
        if (shape.field_bits == 8) add_bytes(shape.words, block, table, sums);
        else add_nibbles_with_vbmi(shape.words, block, table, sums);
        return;
    }
#elif defined(__aarch64__)
    if (shape.field_bits == 4) {
        add_nibbles_with_neon(shape.words, block, table, sums);
        return;
    }
#endif
    enum { CACHED = 8 }; /* words whose tables stay in the first cache for the whole block */
    i32 totals[RD_BLOCK_SLOTS] = {0};
    for (i64 word = 0; word < shape.words && shape.field_bits == 8; word += CACHED)
        add_bytes_singly(rd_least(CACHED, shape.words - (int)word), block + word * RD_BLOCK_SLOTS,
                         (const u16 *)table + 1024 * word, totals);
    for (int slot = 0; slot < RD_BLOCK_SLOTS && shape.field_bits != 8; slot++)
        totals[slot] = look_up(shape, block + slot, table);
    RD_UNROLL_FULLY
    for (int at = 0; at < BLOCK_VECTORS; at++) sums[at] += ((const ints *)totals)[at];
}

/* `count` is a constant, up to MOST_TABLES. */
RD_FUNCTION void bound_product_codes(rd_list_shape shape, const u32 *block, int count, const u8 *const *tables,
                                     const rd_probe_terms *const *terms, floats (*lows)[BLOCK_VECTORS]) {
    ints sums[MOST_TABLES][BLOCK_VECTORS];
    int is_summed = 0;
    RD_UNROLL_FULLY
    for (int at = 0; at < count * BLOCK_VECTORS; at++) sums[at / BLOCK_VECTORS][at % BLOCK_VECTORS] = (ints){0};
#if defined(__AVX2__)
    is_summed = shape.field_bits == 4 && !(WIDTH == 16 && __builtin_cpu_supports("avx512vbmi"));
    if (is_summed) add_nibbles(shape.words, block, count, tables, sums);
#endif
    shape.columns = shape.words + RD_SLOT_BIAS + 1; /* and so a constant */
    RD_UNROLL_FULLY
    for (int q = 0; q < count; q++) {
        if (!is_summed) add_entries(shape, block, tables[q], sums[q]);
        RD_UNROLL_FULLY
        for (i64 at = 0; at < BLOCK_VECTORS; at++)
            lows[q][at] = lows_of(shape, block + at * WIDTH, sums[q][at], terms[q]);
    }
}

#endif
