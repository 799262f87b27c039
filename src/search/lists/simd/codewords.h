/* Gathers a product quantiser's codewords on a CPU, for the usual shapes. Each register is put together from its pieces
 * before it is stored, since a wide load of narrow stores would stall. */
#ifndef RD_SEARCH_LISTS_CODEWORDS_H
#define RD_SEARCH_LISTS_CODEWORDS_H

typedef double two_floats __attribute__((aligned(4)));
typedef double register_of_pairs __attribute__((vector_size(sizeof(register_of_floats)), aligned(4)));

enum { PAIRS = sizeof(register_of_pairs) / sizeof(two_floats) };

/* `bits` and `part` are constants. */
RD_FUNCTION void gather_pairs(int bits, int part, const u32 *words, const float *codebook, int j, float *out) {
    words += (i64)word_of_field(bits, j / part) * RD_BLOCK_SLOTS;
    codebook += (i64)j << bits;
    _Pragma("GCC unroll 8") for (int at = 0; at < SPAN / 2 / PAIRS; at++) {
        register_of_pairs pairs = {0};
        _Pragma("GCC unroll 8") for (int pair = 0; pair < PAIRS; pair++) {
            const int lane = 2 * (at * PAIRS + pair), field = lane / part;
            const i64 code = words[(i64)word_of_field(bits, field) * RD_BLOCK_SLOTS] >> shift_of_field(bits, field) &
                             ((1U << bits) - 1);
            pairs[pair] = *(const two_floats *)(codebook + ((field << bits) + code) * part + lane % part);
        }
        ((register_of_pairs *)out)[at] = pairs;
    }
}

/* False if the shape is not a usual one. */
RD_FUNCTION int gather_codewords(rd_list_shape shape, const u32 *words, const float *codebook, int j, float *out) {
    if (j + SPAN > shape.dim) return 0;
    if (shape.bits == 4 && shape.part == 2) gather_pairs(4, 2, words, codebook, j, out);
    else if (shape.bits == 4 && shape.part == 4) gather_pairs(4, 4, words, codebook, j, out);
    else if (shape.bits == 8 && shape.part == 4) gather_pairs(8, 4, words, codebook, j, out);
    else if (shape.bits == 8 && shape.part == 8) gather_pairs(8, 8, words, codebook, j, out);
    else return 0;
    return 1;
}

#endif
