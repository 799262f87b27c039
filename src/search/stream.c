#include "search/stream.h"

#include "base/array.h"
#include "base/error.h"
#include "base/sizes.h"
#include "search/id_set.h"
#include "search/import.h"

/* Longer pieces only lengthen the first upload and the last scan, which overlap with nothing. */
#define PIECE_BYTES (64 * RD_MIB)

static raddle_status mark_rows(rd_stream *stream, rd_queue *queue, const raddle_id_set *filter) {
    const rd_store *whole = stream->whole;
    RD_TRY(rd_buffer_create(whole->device, rd_marks_bytes(whole->count), 1, &stream->marks));
    RD_TRY(rd_queue_reserve_slot(queue, 0, rd_id_set_bytes(filter)));
    return rd_mark_rows(queue, &whole->arrays[RD_IDS], whole->count, filter, &queue->scratch[0], &stream->marks);
}

raddle_status rd_stream_open(rd_stream *stream, const rd_store *whole, const raddle_id_set *filter) {
    *stream = (rd_stream){
        .whole = whole, .piece = {whole->scanner, whole->variant, whole->dim, .space = whole->space}, .fetched = -1};
    if (!filter) return RADDLE_OK;
    rd_queue *queue;
    RD_TRY(rd_queue_take(whole->device, &queue));
    return rd_queue_return(queue, mark_rows(stream, queue, filter));
}

void rd_stream_close(rd_stream *stream) {
    if (stream->whole) rd_buffer_free(stream->whole->device, &stream->marks);
}

static rd_import_target target_of(const rd_stream *stream, const rd_buffer *buffer) {
    return (rd_import_target){buffer, (raddle_type)stream->piece.space.storage, stream->piece.space.depth, false};
}

/* Gives the sum. */
static int64_t need_for(const rd_stream *stream, int64_t rows, int64_t *first_bytes, int64_t *second_bytes) {
    const raddle_array all = rd_spilt_rows(stream->whole);
    const rd_import_target target = target_of(stream, NULL);
    int64_t sum = 0;
    first_bytes[RD_STREAM_RAW] = rows * rd_import_scratch_per_row(&all, &target);
    for (rd_store_array array = 0; array < RD_STORE_ARRAYS; array++)
        first_bytes[RD_STREAM_ARRAYS + array] = rd_store_array_bytes(&stream->piece, array, rows);
    for (int slot = RD_STREAM_RAW; slot < RD_STREAM_ARRAYS + RD_STORE_ARRAYS; slot++) {
        second_bytes[slot] = slot <= RD_STREAM_ARRAYS + RD_IDS ? first_bytes[slot] : 0;
        sum += first_bytes[slot] + second_bytes[slot];
    }
    return sum;
}

void rd_stream_fit(rd_stream *stream, int64_t budget, int64_t *first_bytes, int64_t *second_bytes) {
    const int64_t count = stream->whole->count;
    const int64_t tiles = rd_min(budget / need_for(stream, RD_TILE_ROWS, first_bytes, second_bytes),
                                 PIECE_BYTES / (RD_TILE_ROWS * rd_store_row_bytes(&stream->piece)));
    stream->piece_rows = RD_TILE_ROWS * rd_clamp(tiles, 1, rd_divide_up(count, RD_TILE_ROWS));
    stream->piece.count = stream->piece_rows;
    stream->pieces = rd_divide_up(count, stream->piece_rows);
    (void)need_for(stream, stream->piece_rows, first_bytes, second_bytes);
    first_bytes[RD_STREAM_CENTRE] = stream->whole->centre.bytes;
}

raddle_status rd_stream_start(rd_stream *stream, rd_queue *first) {
    const rd_buffer *centre = &stream->whole->centre;
    stream->piece.centre = first->scratch[RD_STREAM_CENTRE];
    return rd_upload(first, &stream->piece.centre, 0, rd_buffer_memory(centre), centre->bytes);
}

static int64_t rows_in(const rd_stream *stream, int64_t number) {
    return rd_min(stream->piece_rows, stream->whole->count - number * stream->piece_rows);
}

raddle_status rd_stream_fetch(rd_stream *stream, rd_queue *queue, int64_t number) {
    if (stream->fetched == number) return RADDLE_OK;
    stream->fetched = number;
    const int64_t first = number * stream->piece_rows, *ids = rd_buffer_memory(&stream->whole->arrays[RD_IDS]);
    const raddle_array all = rd_spilt_rows(stream->whole), rows = rd_array_rows(&all, first, rows_in(stream, number));
    const rd_buffer *arrays = &queue->scratch[RD_STREAM_ARRAYS];
    const rd_import_target target = target_of(stream, &arrays[RD_VECTORS]);
    RD_TRY(rd_upload(queue, &arrays[RD_IDS], 0, ids + first, rows.rows * (int64_t)sizeof *ids));
    return rd_import_rows(queue, &rows, &queue->scratch[RD_STREAM_RAW], &target, 0);
}

raddle_status rd_stream_show(rd_stream *stream, rd_queue *queue, const rd_buffer *scratch, const rd_buffer *marks) {
    rd_store *piece = &stream->piece;
    const int64_t first = stream->fetched * stream->piece_rows;
    piece->count = rows_in(stream, stream->fetched);
    stream->fetched = -1;
    for (int array = 0; array < RD_STORE_ARRAYS; array++)
        piece->arrays[array] = (array <= RD_IDS ? queue->scratch : scratch)[RD_STREAM_ARRAYS + array];
    if (stream->marks.bytes)
        RD_TRY(rd_upload(queue, marks, 0, (const char *)rd_buffer_memory(&stream->marks) + first / 8,
                         rd_marks_bytes(piece->count)));
    return rd_store_encode(piece, queue, 0, piece->count, NULL);
}
