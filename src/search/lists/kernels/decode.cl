/* The vector that a slot stands for. Only sums, products and fma are used, so it is the same on every device. */
#ifndef RD_SEARCH_LISTS_DECODE_CL
#define RD_SEARCH_LISTS_DECODE_CL

#include "search/kernels/lanes.cl"
#include "search/lists/kernels/packing.cl"

typedef struct {
    rd_list_shape shape;
    RD_GLOBAL const u8 *whole;
    RD_GLOBAL const u32 *blocks, *places, *owners;
    RD_GLOBAL const float *centroids, *tables;
} rows_view;

typedef struct {
    RD_GLOBAL const u8 *vector;
    RD_GLOBAL const u32 *words;
    RD_GLOBAL const float *base; /* what its code is added to */
    float scale;
} stored_row;

RD_FUNCTION RD_GLOBAL const float *table_row(rows_view view, int row) {
    return view.tables + (i64)row * view.shape.depth;
}

/* A file may hold any number where a list or a slot should be. */
RD_FUNCTION RD_GLOBAL const float *centroid_of(rows_view view, u32 slot) {
    const u32 list = view.owners[slot / RD_BLOCK_SLOTS];
    return view.centroids + (i64)(list < view.shape.lists ? list : 0) * view.shape.depth;
}

RD_FUNCTION u32 slot_of(rows_view view, u32 row) {
    const u32 slot = view.shape.kind == RD_KIND_WHOLE ? 0 : view.places[row];
    return slot < view.shape.slots ? slot : 0;
}

RD_FUNCTION float term_of(rd_list_shape shape, RD_GLOBAL const u32 *words, int term) {
    return rd_as_float(words[(shape.words + term) * RD_BLOCK_SLOTS]);
}

/* `kind` is the shape's, and is best a constant. */
RD_FUNCTION stored_row locate(rows_view view, int kind, u32 row, u32 slot) {
    stored_row stored = {view.whole, view.blocks, view.tables, 1};
    if (kind == RD_KIND_WHOLE) {
        stored.vector += (i64)row * view.shape.depth * bytes_of(view.shape.storage);
        return stored;
    }
    stored.words += first_word_of(view.shape, slot);
    if (view.shape.by_residual) stored.base = centroid_of(view, slot);
    else if (kind == RD_KIND_RABITQ) stored.base = table_row(view, RD_CENTRE);
    if (kind == RD_KIND_RABITQ) stored.scale = term_of(view.shape, stored.words, RD_SLOT_SCALE);
    return stored;
}

RD_FUNCTION void load_codes(RD_GLOBAL const u32 *words, int bits, int j, float *out) {
    u32 quads[SPAN / 4];
    words += (i64)(j / RD_LANES) * bits * RD_BLOCK_SLOTS;
    RD_UNROLL
    for (int quad = 0; quad < SPAN / 4; quad++)
        quads[quad] =
            bits == 8 ? quad_of(words, 8, j % RD_LANES / 4 + quad) : quad_of(words, bits, j % RD_LANES / 4 + quad);
    FOR_SPAN(lane) out[lane] = (float)(SPAN > 4 ? ((const u8 *)quads)[lane] : (u8)(quads[0] >> 8 * (lane % 4)));
}

/* `run` divides the part's length, so that no run crosses from one codeword to the next. */
RD_FUNCTION void load_codewords(rows_view view, RD_GLOBAL const u32 *words, int run, int j, float *out) {
    const rd_list_shape shape = view.shape;
    RD_GLOBAL const float *codebook = table_row(view, RD_TABLE_ROWS);
    int field = j / shape.part, within = j % shape.part;
    RD_UNROLL
    for (int lane = 0; lane < SPAN; lane += run) {
        RD_GLOBAL const float *from = view.tables;
        if (field < shape.fields)
            from = codebook + (i64)((field << shape.bits) + (int)field_of(shape, words, field)) * shape.part + within;
        RD_UNROLL
        for (int i = 0; i < run; i++) out[lane + i] = from[i];
        within += run;
        if (within == shape.part) within = 0, field++;
    }
}

/* Components j to j + SPAN. Padding is 0. */
RD_FUNCTION void decode_span(rows_view view, int kind, stored_row stored, int j, float *out) {
    if (kind == RD_KIND_WHOLE) {
        load_span(stored.vector, view.shape.storage, j, out);
        return;
    }
    float base[SPAN], values[SPAN];
    load_span(stored.base, RD_F32, j, base);
    if (kind != RD_KIND_PRODUCT) {
        float widths[SPAN], lowest[SPAN];
        load_span(table_row(view, RD_WIDTHS), RD_F32, j, widths);
        load_span(table_row(view, RD_LOWEST), RD_F32, j, lowest);
        load_codes(stored.words, view.shape.bits, j, values);
        FOR_SPAN(lane) values[lane] = rd_fma(values[lane] + 0.5F, widths[lane], lowest[lane]) * stored.scale;
    } else {
        if (view.shape.part % 4 == 0) load_codewords(view, stored.words, 4, j, values);
        else if (view.shape.part % 2 == 0) load_codewords(view, stored.words, 2, j, values);
        else load_codewords(view, stored.words, 1, j, values);
    }
    FOR_SPAN(lane) out[lane] = base[lane] + values[lane];
}

#endif
