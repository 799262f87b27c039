/* Estimates from records, and the entries that order rows by them. */
#ifndef RD_GRAPH_RECORDS_CL
#define RD_GRAPH_RECORDS_CL

#include "search/graph/kernels/graph_shapes.h"

typedef struct {
    RD_GLOBAL const u8 *codes;
    rd_record_terms terms;
    int is_row;
} probe;

RD_FUNCTION RD_GLOBAL const u8 *record_of(rd_graph_shape shape, RD_GLOBAL const u8 *records, u32 row) {
    return records + (i64)row * shape.record_bytes;
}

RD_FUNCTION rd_record_terms terms_at(RD_GLOBAL const u8 *place) {
    const rd_u32x4 words = *(RD_GLOBAL const rd_u32x4 *)place;
    rd_record_terms terms;
    terms.scale = rd_as_float(words.at[0]), terms.square = rd_as_float(words.at[1]);
    terms.bias = rd_as_float(words.at[2]), terms.weight = rd_as_float(words.at[3]);
    return terms;
}

RD_FUNCTION probe probe_at(rd_graph_shape shape, RD_GLOBAL const u8 *records, u32 number, int is_row) {
    probe from;
    from.codes = record_of(shape, records, number);
    from.terms = terms_at(from.codes + shape.code_bytes);
    from.is_row = is_row;
    return from;
}

RD_FUNCTION probe probe_of(rd_graph_shape shape, rd_probes probes, RD_GLOBAL const u8 *records,
                           RD_GLOBAL const u32 *list, u32 number) {
    return probe_at(shape, records, probes.are_rows ? list[probes.first + number] : number, probes.are_rows);
}

RD_FUNCTION int is_finite(probe from) { return from.terms.square < RD_INFINITY; }

/* Keys order as the estimates do. Between rows with equal codes the estimate is exactly 0. */
RD_FUNCTION u32 key_from(probe from, rd_record_terms row, i32 code_product) {
    const float product = from.terms.scale * row.scale * (float)code_product;
    float estimate = from.terms.bias * row.bias - product;
    if (from.is_row)
        estimate = rd_larger(from.terms.square + row.square - 2 * product, 0) * (from.terms.weight * row.weight);
    const u32 bits = rd_as_u32(row.square < RD_INFINITY ? estimate : row.square);
    return bits ^ ((0U - (bits >> 31)) | 0x80000000U);
}

/* For the key of one row from another. */
RD_FUNCTION float distance_of(u32 key) { return rd_as_float(key ^ 0x80000000U); }

RD_FUNCTION int is_allowed(RD_GLOBAL const u32 *allowed, u32 row) { return (int)(allowed[row / 32] >> row % 32 & 1); }

/* An entry of a beam is 31 bits of key, the row, and a bit that says that its links have been followed. */
enum { FOLLOWED = 1, KEY_SHIFT = 33 };

RD_FUNCTION u64 entry_of(u32 key, u32 row) { return (u64)(key >> 1) << KEY_SHIFT | (u64)row << 1; }
RD_FUNCTION u32 row_of(u64 entry) { return (u32)(entry >> 1); }
RD_FUNCTION int keys_tie(u64 entry, u64 other) { return !((entry ^ other) >> KEY_SHIFT); }

#define NO_ENTRY entry_of(RD_INFINITE_KEY, RD_NO_ROW)

RD_FUNCTION u32 slot_of(u32 row, u32 slots_log2) { return row * 0x9e3779b1U >> (32 - slots_log2); }

#endif
