/* Writes a store's sections. */
#include "base/sizes.h"
#include "search/saved.h"

/* The spare places of the last tile hold whatever the memory held, removed rows perhaps. So that none of that reaches
 * the file, the tile's rows are encoded again, over zeros. */
static raddle_status encode_last_tile(const rd_store *store, rd_queue *queue, rd_store *tile) {
    const int64_t rows = store->count % RD_TILE_ROWS, row_bytes = rd_store_row_bytes(store);
    if (rows == 0) return RADDLE_OK;
    RD_TRY(rd_store_reserve(tile, queue, rows));
    RD_TRY(rd_copy(queue, &tile->arrays[RD_VECTORS], 0, &store->arrays[RD_VECTORS], (store->count - rows) * row_bytes,
                   rows * row_bytes));
    RD_TRY(rd_fill(queue, &tile->arrays[RD_CODES], 0, 0, tile->arrays[RD_CODES].bytes));
    RD_TRY(rd_fill(queue, &tile->arrays[RD_TERMS], 0, 0, tile->arrays[RD_TERMS].bytes));
    return rd_store_encode(tile, queue, 0, rows, NULL);
}

static raddle_status save_tiles(rd_saver *saver, rd_section section, const rd_buffer *all, const rd_buffer *last) {
    RD_TRY(rd_save_begin(saver, section));
    RD_TRY(rd_save_part(saver, all, 0, rd_section_bytes(&section) - last->bytes));
    return rd_save_part(saver, last, 0, last->bytes);
}

static raddle_status save_sections(const rd_store *store, rd_saver *saver, const char *prefix, rd_store *tile) {
    rd_section sections[RD_SAVED_SECTIONS];
    for (rd_saved_section i = 0; i < RD_SAVED_SECTIONS; i++) sections[i] = rd_saved_section_of(store, prefix, i);
    RD_TRY(rd_save_buffer(saver, sections[RD_SAVED_VECTORS], &store->arrays[RD_VECTORS]));
    if (rd_saved_end(store) == RD_SAVED_ENCODING) return RADDLE_OK;

    const rd_space *space = &store->space;
    const rd_saved_encoding encoding = rd_saved_encoding_of(store);
    const rd_saved_frame frame = {space->unit, space->reach, space->slack, space->weight};
    RD_TRY(rd_save_host(saver, sections[RD_SAVED_ENCODING], &encoding));
    RD_TRY(rd_save_host(saver, sections[RD_SAVED_FRAME], &frame));
    RD_TRY(rd_save_buffer(saver, sections[RD_SAVED_CENTRE], &store->centre));
    RD_TRY(rd_save_buffer(saver, sections[RD_SAVED_NORMS], &store->arrays[RD_NORMS]));
    if (rd_saved_end(store) == RD_SAVED_CODES) return RADDLE_OK;

    if (rd_saver_queue(saver)) RD_TRY(encode_last_tile(store, rd_saver_queue(saver), tile));
    RD_TRY(save_tiles(saver, sections[RD_SAVED_CODES], &store->arrays[RD_CODES], &tile->arrays[RD_CODES]));
    return save_tiles(saver, sections[RD_SAVED_TERMS], &store->arrays[RD_TERMS], &tile->arrays[RD_TERMS]);
}

raddle_status rd_store_save(const rd_store *store, rd_saver *saver, const char *prefix) {
    rd_store tile = {
        .device = store->device, .variant = store->variant, .space = store->space, .centre = store->centre};
    const raddle_status status = rd_queue_settle(rd_saver_queue(saver), save_sections(store, saver, prefix, &tile));
    for (int array = 0; array < RD_STORE_ARRAYS; array++) rd_buffer_free(store->device, &tile.arrays[array]);
    return status;
}
