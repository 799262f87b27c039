/* A query's look-up table for a product quantiser (Jégou, Douze and Schmid, 2011). An entry is the product of a part of
 * the query with a codeword, rounded up to a small whole number, so that a sum of entries bounds a distance. */
#ifndef RD_SEARCH_LISTS_LOOKUP_CL
#define RD_SEARCH_LISTS_LOOKUP_CL

#include "search/lists/kernels/lows.cl"

typedef struct {
    float inverse_step, lift, top;
} rd_entry_scale;

/* A thread makes a run of entries at a time, from `count` components and their codewords, which are `pitch` apart. */
#if RD_THREADS(2) == 1
#include "search/lists/simd/entries.h"
#else

enum { ENTRY_RUN = 4 };

RD_FUNCTION void make_entries(rd_entry_scale scale, int count, RD_GLOBAL const float *query,
                              RD_GLOBAL const float *origin, RD_GLOBAL const float *codewords, int pitch, int is_narrow,
                              RD_GLOBAL u8 *to) {
    float sums[ENTRY_RUN] = {0};
    for (int j = 0; j < count; j++) {
        const rd_u32x4 theirs = *(RD_GLOBAL const rd_u32x4 *)(codewords + (i64)j * pitch);
        RD_UNROLL
        for (int at = 0; at < ENTRY_RUN; at++) sums[at] += (query[j] - origin[j]) * rd_as_float(theirs.at[at]);
    }
    RD_UNROLL
    for (int at = 0; at < ENTRY_RUN; at++) {
        const i32 value = (i32)rd_smaller(rd_larger(sums[at] * scale.inverse_step + scale.lift, 0), scale.top);
        if (is_narrow) to[at] = (u8)value;
        else ((RD_GLOBAL u16 *)to)[at] = (u16)value;
    }
}

#endif

/* Fields past the last have code 0 and an entry of 0. */
RD_FUNCTION void fill_table(rd_list_shape shape, rd_probe_terms terms, RD_GLOBAL const float *query,
                            RD_GLOBAL const float *tables, RD_GLOBAL u8 *table) {
    RD_GLOBAL const float *origin = tables + (i64)(shape.metric == RD_L2 ? RD_CENTRE : RD_ZEROS) * shape.depth;
    RD_GLOBAL const float *codewords =
        tables + (i64)RD_TABLE_ROWS * shape.depth + ((((i64)shape.dim << shape.bits) + 31) & -32);
    const int entries = rd_table_entries(shape), shift = rd_lowest_bit((u32)entries);
    const float top = (float)top_entry_of(shape), lift = terms.reach * terms.inverse_step + 1;
    RD_FOR_GROUP (run, shape.words * (32 / shape.field_bits) * (entries / ENTRY_RUN)) {
        const int first = run * ENTRY_RUN, field = first >> shift;
        const int is_real = field < shape.fields, j = is_real ? field * shape.part : 0;
        const rd_entry_scale scale = {terms.inverse_step, lift, is_real ? top : 0};
        make_entries(scale, shape.part, query + j, origin + j, codewords + ((i64)j << shift) + (first & (entries - 1)),
                     entries, shape.field_bits == 4, table + (shape.field_bits == 4 ? first : 2 * first));
    }
}

RD_FUNCTION i32 look_up_fields(int field_bits, int entries, int count, RD_GLOBAL const u32 *words,
                               RD_GLOBAL const u8 *table) {
    const int fields = 32 / field_bits;
    i32 sum = 0;
    RD_UNROLL_BY(4)
    for (int at = 0; at < count; at++, table += (i64)fields * entries * (field_bits == 4 ? 1 : 2)) {
        const u32 word = words[(i64)at * RD_BLOCK_SLOTS];
        RD_UNROLL
        for (int field = 0; field < fields; field++) {
            const int entry = field * entries + (int)(word >> shift_of_field(field_bits, field) & (u32)(entries - 1));
            sum += field_bits == 4 ? table[entry] : ((RD_GLOBAL const u16 *)table)[entry];
        }
    }
    return sum;
}

/* The sum of one slot's entries. */
RD_FUNCTION i32 look_up(rd_list_shape shape, RD_GLOBAL const u32 *words, RD_GLOBAL const u8 *table) {
    if (shape.field_bits == 4) return look_up_fields(4, 16, shape.words, words, table);
    if (shape.field_bits == 8) return look_up_fields(8, 256, shape.words, words, table);
    return look_up_fields(16, rd_table_entries(shape), shape.words, words, table);
}

#endif
