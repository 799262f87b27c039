/* Measures a product quantiser's rows on a CPU, for the usual shapes. Codewords are gathered into registers, and meet
 * the canonical distance's accumulators without passing through memory. */
#ifndef RD_SEARCH_LISTS_CODEWORDS_H
#define RD_SEARCH_LISTS_CODEWORDS_H

#include "search/lists/kernels/decode.cl"

typedef double two_floats __attribute__((aligned(4)));
typedef double register_of_pairs __attribute__((vector_size(sizeof(register_of_floats)), aligned(4)));

enum { PAIRS = sizeof(register_of_pairs) / sizeof(two_floats), REGISTERS = SPAN / 2 / PAIRS };

/* Register `at` of a span. `words` and `codebook` are at the span's first field. */
RD_FUNCTION register_of_floats gather_register(int bits, int part, const u32 *words, const float *codebook, int at) {
    register_of_pairs pairs = {0};
    RD_UNROLL_FULLY
    for (int pair = 0; pair < PAIRS; pair++) {
        const int lane = 2 * (at * PAIRS + pair), field = lane / part;
        const u64 word = words[(i64)word_of_field(bits, field) * RD_BLOCK_SLOTS];
        const u64 code = word >> shift_of_field(bits, field) & ((1U << bits) - 1);
        pairs[pair] = ((const two_floats *)(codebook + (field << bits) * part + lane % part))[code * (u64)(part / 2)];
    }
    return (register_of_floats)pairs;
}

/* `bits`, `part` and `metric` are constants. */
RD_FUNCTION void take_in_row(int bits, int part, int metric, stored_row row, const float *codebook, const float *query,
                             int from, int to, float *lanes) {
    const u32 *words = row.words + (i64)word_of_field(bits, from / part) * RD_BLOCK_SLOTS;
    register_of_floats sums[REGISTERS];
    RD_UNROLL_FULLY
    for (int at = 0; at < REGISTERS; at++)
        sums[at] = from ? ((register_of_floats *)lanes)[at] : (register_of_floats){0};
    for (i64 j = from; j < to; j += SPAN, words += (i64)word_of_field(bits, SPAN / part) * RD_BLOCK_SLOTS) {
        const float *codewords = codebook + (j << bits);
        __asm__("" : "+r"(codewords)); /* or its offset is added to each code, in place of one indexed load */
        RD_UNROLL_FULLY
        for (int at = 0; at < REGISTERS; at++) {
            const register_of_floats q = ((const register_of_floats *)(query + j))[at];
            const register_of_floats x =
                ((const register_of_floats *)(row.base + j))[at] + gather_register(bits, part, words, codewords, at);
            sums[at] = metric == RD_L2 ? fma_each(q - x, q - x, sums[at]) : fma_each(q, x, sums[at]);
        }
    }
    RD_UNROLL_FULLY
    for (int at = 0; at < REGISTERS; at++) ((register_of_floats *)lanes)[at] = sums[at];
}

RD_FUNCTION int take_in_rows(const rows_view *view, int bits, int part, const float *query, const u32 *slots, int count,
                             float (*lanes)[LANE_PITCH]) {
    enum { CACHED = 256 }; /* components whose 4-bit codewords stay in the first cache while the rows go by */
    const int end = view->shape.dim & -SPAN;
    const float *codebook = table_row(*view, RD_TABLE_ROWS);
    for (int from = 0; from < end; from += CACHED)
        for (int at = 0, to = rd_least(from + CACHED, end); at < count; at++) {
            const stored_row row = locate(*view, RD_KIND_PRODUCT, 0, slots[at]);
            if (view->shape.metric == RD_L2) take_in_row(bits, part, RD_L2, row, codebook, query, from, to, lanes[at]);
            else take_in_row(bits, part, RD_INNER_PRODUCT, row, codebook, query, from, to, lanes[at]);
        }
    return end;
}

/* Gives how many components the lanes have taken in: all the whole spans, or none if the shape is not a usual one. */
static __attribute__((noinline, unused)) int
take_in_codewords(const rows_view *view, const float *query, const u32 *slots, int count, float (*lanes)[LANE_PITCH]) {
    const int bits = view->shape.bits, part = view->shape.part;
    if (bits == 4 && part == 2) return take_in_rows(view, 4, 2, query, slots, count, lanes);
    if (bits == 4 && part == 4) return take_in_rows(view, 4, 4, query, slots, count, lanes);
    if (bits == 8 && part == 4) return take_in_rows(view, 8, 4, query, slots, count, lanes);
    return bits == 8 && part == 8 ? take_in_rows(view, 8, 8, query, slots, count, lanes) : 0;
}

#endif
