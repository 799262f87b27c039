/* What saving and opening agree on. */
#include "search/saved.h"

#include "base/sizes.h"

#define COLUMNS(type, element) ((int64_t)(sizeof(type) / sizeof(element)))

static rd_section optional(const char *prefix, const char *name, raddle_type type, int64_t rows, int64_t columns) {
    rd_section section = rd_section_named(prefix, name, type, rows, columns);
    section.flags = RD_SECTION_OPTIONAL;
    return section;
}

rd_section rd_saved_section_of(const rd_store *store, const char *prefix, rd_saved_section section) {
    const int64_t count = store->count, depth = store->space.depth, tiles = rd_divide_up(count, RD_TILE_ROWS);
    const int64_t norms = store->space.metric == RD_COSINE ? count : 0;
    switch (section) {
    case RD_SAVED_VECTORS: return rd_section_named(prefix, "vectors", (raddle_type)store->space.storage, count, depth);
    case RD_SAVED_ENCODING:
        return optional(prefix, "scan.encoding", RADDLE_I64, 1, COLUMNS(rd_saved_encoding, int64_t));
    case RD_SAVED_FRAME: return optional(prefix, "scan.frame", RADDLE_F32, 1, COLUMNS(rd_saved_frame, float));
    case RD_SAVED_CENTRE: return optional(prefix, "scan.centre", RADDLE_F32, 1, depth);
    case RD_SAVED_NORMS: return optional(prefix, "scan.norms", RADDLE_F32, norms, COLUMNS(rd_norm, float));
    case RD_SAVED_CODES: return optional(prefix, "scan.codes", RADDLE_U8, tiles, RD_TILE_ROWS * depth);
    default: return optional(prefix, "scan.terms", RADDLE_F32, tiles, (int64_t)RD_ROW_TERMS * RD_TILE_ROWS);
    }
}

/* An empty store has no frame, a spilt one no codes, and a variant with no filter never reads codes or terms. */
rd_saved_section rd_saved_end(const rd_store *store) {
    if (store->count == 0 || store->scanner) return RD_SAVED_ENCODING;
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
