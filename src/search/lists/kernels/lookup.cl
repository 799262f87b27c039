/* A query's look-up table for a product quantiser (Jégou, Douze and Schmid, 2011). An entry is the product of a part of
 * the query with a codeword, rounded up to a small whole number, so that a sum of entries bounds a distance. */
#ifndef RD_SEARCH_LISTS_LOOKUP_CL
#define RD_SEARCH_LISTS_LOOKUP_CL

#include "search/lists/kernels/packing.cl"

enum { ENTRY_RUN = RD_THREADS(2) == 1 ? 16 : 4 }; /* entries that a thread makes at a time */

typedef struct RD_ALIGNED(16) {
    float at[ENTRY_RUN];
} entry_run;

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
        const int end = field < shape.fields ? (field + 1) * shape.part : 0;
        float sums[ENTRY_RUN] = {0};
        for (int j = field * shape.part; j < end; j++) {
            RD_GLOBAL const entry_run *theirs =
                (RD_GLOBAL const entry_run *)(codewords + ((i64)j << shift) + (first & (entries - 1)));
            const float y = query[j] - origin[j];
            RD_UNROLL
            for (int at = 0; at < ENTRY_RUN; at++) sums[at] += y * theirs->at[at];
        }
        i32 values[ENTRY_RUN];
        RD_UNROLL
        for (int at = 0; at < ENTRY_RUN; at++)
            values[at] = (i32)rd_smaller(rd_larger(sums[at] * terms.inverse_step + lift, 0), end ? top : 0);
        if (shape.field_bits == 4) {
            RD_UNROLL
            for (int at = 0; at < ENTRY_RUN; at++) table[first + at] = (u8)values[at];
        } else {
            RD_UNROLL
            for (int at = 0; at < ENTRY_RUN; at++) ((RD_GLOBAL u16 *)table)[first + at] = (u16)values[at];
        }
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
