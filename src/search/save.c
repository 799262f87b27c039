/* Writes a store's sections, a piece at a time through host memory. */
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "search/saved.h"

#define PIECE_BYTES (4 * RD_MIB)

typedef struct {
    rd_container_writer *writer;
    const raddle_index_save_options *options;
    rd_queue *queue;
    void *piece;
} saving;

static raddle_status write_buffer(const saving *job, const rd_buffer *buffer, int64_t bytes) {
    for (int64_t at = 0; at < bytes; at += PIECE_BYTES) {
        const int64_t size = rd_min(PIECE_BYTES, bytes - at);
        RD_TRY(rd_report_progress(job->options->progress, job->options->progress_context,
                                  (double)job->writer->written / (double)job->writer->table_offset));
        RD_TRY(rd_download(job->queue, job->piece, buffer, at, size));
        RD_TRY(rd_container_write(job->writer, job->piece, size));
    }
    return RADDLE_OK;
}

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

static raddle_status write_tiles(const saving *job, const rd_buffer *all, const rd_buffer *last, int64_t bytes) {
    RD_TRY(write_buffer(job, all, bytes - last->bytes));
    return write_buffer(job, last, last->bytes);
}

static raddle_status write_sections(const saving *job, const rd_store *store, int64_t ever_added, rd_store *tile) {
    const rd_section *sections = job->writer->sections;
    const rd_space *space = &store->space;
    const rd_saved_shape shape = {store->dim, space->metric, space->storage, store->count, ever_added};
    RD_TRY(rd_container_write(job->writer, RD_FLAT, sections[RD_SAVED_FACTORY].bytes));
    RD_TRY(rd_container_write(job->writer, &shape, sizeof shape));
    RD_TRY(write_buffer(job, &store->arrays[RD_IDS], sections[RD_SAVED_IDS].bytes));
    RD_TRY(write_buffer(job, &store->arrays[RD_VECTORS], sections[RD_SAVED_VECTORS].bytes));
    if (rd_saved_end(store) == RD_SAVED_ENCODING) return RADDLE_OK;

    const rd_saved_encoding encoding = rd_saved_encoding_of(store);
    const rd_saved_frame frame = {space->unit, space->reach, space->slack, space->weight};
    RD_TRY(rd_container_write(job->writer, &encoding, sizeof encoding));
    RD_TRY(rd_container_write(job->writer, &frame, sizeof frame));
    RD_TRY(write_buffer(job, &store->centre, sections[RD_SAVED_CENTRE].bytes));
    RD_TRY(write_buffer(job, &store->arrays[RD_NORMS], sections[RD_SAVED_NORMS].bytes));
    if (rd_saved_end(store) == RD_SAVED_CODES) return RADDLE_OK;

    RD_TRY(encode_last_tile(store, job->queue, tile));
    RD_TRY(write_tiles(job, &store->arrays[RD_CODES], &tile->arrays[RD_CODES], sections[RD_SAVED_CODES].bytes));
    return write_tiles(job, &store->arrays[RD_TERMS], &tile->arrays[RD_TERMS], sections[RD_SAVED_TERMS].bytes);
}

raddle_status rd_store_save(const rd_store *store, int64_t ever_added, const char *path,
                            const raddle_index_save_options *options, rd_container_writer *writer) {
    rd_section sections[RD_SAVED_SECTIONS];
    for (rd_saved_section i = 0; i < RD_SAVED_SECTIONS; i++) sections[i] = rd_saved_section_of(store, i);
    sections[RD_SAVED_FACTORY].columns = (int64_t)strlen(RD_FLAT);
    RD_TRY(rd_container_start(writer, path, RD_INDEX_FILE_KIND, sections, (int)rd_saved_end(store)));

    rd_store tile = {
        .device = store->device, .variant = store->variant, .space = store->space, .centre = store->centre};
    saving job = {writer, options, NULL, rd_allocate_aligned(rd_min(PIECE_BYTES, writer->table_offset))};
    raddle_status status = job.piece ? rd_queue_take(store->device, &job.queue) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK) status = rd_queue_return(job.queue, write_sections(&job, store, ever_added, &tile));
    for (int array = 0; array < RD_STORE_ARRAYS; array++) rd_buffer_free(store->device, &tile.arrays[array]);
    free(job.piece);
    RD_TRY(status);
    return rd_report_progress(options->progress, options->progress_context, 1);
}
