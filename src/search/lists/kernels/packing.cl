/* Where codes lie in a slot's words, which are RD_BLOCK_SLOTS apart.
 *
 * Scalar codes of b bits take b words for each 32 components, in planes of 8, 4, 2 or 1 bits, the highest first.
 * A shift and a mask turn a word of any plane into a quad: a byte for each of four neighbouring components.
 * A product quantiser's fields fill each word from the bottom, but 4-bit fields take the four low nibbles first. */
#ifndef RD_SEARCH_LISTS_PACKING_CL
#define RD_SEARCH_LISTS_PACKING_CL

#include "search/lists/kernels/blocks.h"

RD_FUNCTION i64 first_word_of(rd_list_shape shape, u32 slot) {
    return (i64)(slot / RD_BLOCK_SLOTS) * shape.columns * RD_BLOCK_SLOTS + slot % RD_BLOCK_SLOTS;
}

RD_FUNCTION int word_of_plane(int bits, int plane, int quad) { return (bits & -2 * plane) + (quad & (plane - 1)); }
RD_FUNCTION int shift_of_plane(int plane, int quad) { return quad & -plane; }
RD_FUNCTION u32 mask_of_plane(int plane) { return ((1U << plane) - 1) * 0x01010101U; }

/* Quad 0 to 7 of the 32 components whose words begin at `words`. */
RD_FUNCTION u32 quad_of(RD_GLOBAL const u32 *words, int bits, int quad) {
    u32 codes = 0;
    RD_UNROLL
    for (int level = 3; level >= 0; level--) {
        const int plane = 1 << level;
        if (!(bits & plane)) continue;
        const u32 word = words[(i64)word_of_plane(bits, plane, quad) * RD_BLOCK_SLOTS];
        codes = codes << plane | (word >> shift_of_plane(plane, quad) & mask_of_plane(plane));
    }
    return codes;
}

/* The reverse, into `bits` neighbouring words that began as 0. */
RD_FUNCTION void put_quad(RD_GLOBAL u32 *words, int bits, int quad, u32 codes) {
    for (int plane = 1; plane <= 8; plane *= 2) {
        if (!(bits & plane)) continue;
        words[word_of_plane(bits, plane, quad)] |= (codes & mask_of_plane(plane)) << shift_of_plane(plane, quad);
        codes >>= plane;
    }
}

RD_FUNCTION int word_of_field(int field_bits, int field) { return field * field_bits / 32; }

RD_FUNCTION int shift_of_field(int field_bits, int field) {
    return field_bits == 4 ? 8 * (field & 3) + (field & 4) : field * field_bits & 31;
}

RD_FUNCTION u32 field_of(rd_list_shape shape, RD_GLOBAL const u32 *words, int field) {
    const u32 word = words[(i64)word_of_field(shape.field_bits, field) * RD_BLOCK_SLOTS];
    return word >> shift_of_field(shape.field_bits, field) & ((1U << shape.bits) - 1);
}

/* A look-up table's highest value: a byte for 4-bit fields, and otherwise so that four add up in 16 bits. */
RD_FUNCTION int top_entry_of(rd_list_shape shape) { return shape.field_bits == 4 ? 255 : 16383; }

#endif
