/* What saving and opening agree on. */
#include "search/saved.h"

#include "base/sizes.h"

#define COLUMNS(type, element) ((int64_t)(sizeof(type) / sizeof(element)))
#define REQUIRED(name, type, rows, columns) ((rd_section){name, type, 0, rows, columns, 0, 0, 0})
#define OPTIONAL(name, type, rows, columns) ((rd_section){name, type, RD_SECTION_OPTIONAL, rows, columns, 0, 0, 0})

rd_section rd_saved_section_of(const rd_store *store, rd_saved_section section) {
    const int64_t count = store->count, depth = store->space.depth, tiles = rd_divide_up(count, RD_TILE_ROWS);
    switch (section) {
    case RD_SAVED_FACTORY: return REQUIRED("factory", RADDLE_U8, 1, RD_ANY_SIZE);
    case RD_SAVED_SHAPE: return REQUIRED("shape", RADDLE_I64, 1, COLUMNS(rd_saved_shape, int64_t));
    case RD_SAVED_IDS: return REQUIRED("ids", RADDLE_I64, count, 1);
    case RD_SAVED_VECTORS: return REQUIRED("vectors", (uint32_t)store->space.storage, count, depth);
    case RD_SAVED_ENCODING: return OPTIONAL("scan.encoding", RADDLE_I64, 1, COLUMNS(rd_saved_encoding, int64_t));
    case RD_SAVED_FRAME: return OPTIONAL("scan.frame", RADDLE_F32, 1, COLUMNS(rd_saved_frame, float));
    case RD_SAVED_CENTRE: return OPTIONAL("scan.centre", RADDLE_F32, 1, depth);
    case RD_SAVED_NORMS:
        return OPTIONAL("scan.norms", RADDLE_F32, store->space.metric == RD_COSINE ? count : 0,
                        COLUMNS(rd_norm, float));
    case RD_SAVED_CODES: return OPTIONAL("scan.codes", RADDLE_U8, tiles, RD_TILE_ROWS * depth);
    default: return OPTIONAL("scan.terms", RADDLE_F32, tiles, (int64_t)RD_ROW_TERMS * RD_TILE_ROWS);
    }
}

/* An empty store has no frame, and a variant with no filter never reads codes or terms. */
rd_saved_section rd_saved_end(const rd_store *store) {
    if (store->count == 0) return RD_SAVED_ENCODING;
    return store->variant->filter ? RD_SAVED_SECTIONS : RD_SAVED_CODES;
}

rd_saved_encoding rd_saved_encoding_of(const rd_store *store) {
    const rd_code_layout *rows = &store->variant->rows;
    _Static_assert(sizeof *rows == 5 * sizeof(i32), "a file must record the whole layout");
    return (rd_saved_encoding){
        .version = RD_ENCODING_VERSION,
        .flushes_denormals = raddle_device_describe(store->device)->flushes_denormals,
        .framed = store->framed,
        .added_since = store->added_since,
        .layout = {rows->panel, rows->chunk_log2, rows->largest, rows->offset, rows->interleaved}};
}
