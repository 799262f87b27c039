/* Removal fills each hole with a row from the end, so a store has no dead rows to scan or to hold. */
#include "base/error.h"
#include "base/sizes.h"
#include "search/dense.h"
#include "search/removal.h"
#include "search/store.h"

enum { SOURCES_SLOT, TARGETS_SLOT };
enum { MOST_MOVES = 1 << 20 };

static raddle_status upload_moves(rd_queue *queue, const rd_removal *rows, int64_t first) {
    const int64_t bytes = rd_min(rows->moves - first, MOST_MOVES) * (int64_t)sizeof(u32);
    RD_TRY(rd_upload(queue, &queue->scratch[SOURCES_SLOT], 0, rows->sources + first, bytes));
    return rd_upload(queue, &queue->scratch[TARGETS_SLOT], 0, rows->targets + first, bytes);
}

/* The first moves have been uploaded, since a driver may take their memory only then. */
static raddle_status move_rows(const rd_store *store, rd_queue *queue, const rd_removal *rows) {
    const rd_buffer *from = &queue->scratch[SOURCES_SLOT], *to = &queue->scratch[TARGETS_SLOT];
    for (int64_t done = 0; done < rows->moves; done += MOST_MOVES) {
        const int64_t count = rd_min(rows->moves - done, MOST_MOVES);
        if (done > 0) RD_TRY(upload_moves(queue, rows, done));
        RD_TRY(rd_dense_move(queue, &store->arrays[RD_VECTORS], rd_store_row_bytes(store), count, from, to));
        RD_TRY(rd_dense_move(queue, &store->arrays[RD_IDS], sizeof(int64_t), count, from, to));
        RD_TRY(rd_store_encode(store, queue, 0, count, to));
    }
    return RADDLE_OK;
}

static raddle_status close_holes(rd_store *store, rd_queue *queue, const rd_removal *rows) {
    const int64_t list_bytes = rd_min(rows->moves, MOST_MOVES) * (int64_t)sizeof(u32);
    RD_TRY(rd_queue_reserve_slot(queue, SOURCES_SLOT, list_bytes));
    RD_TRY(rd_queue_reserve_slot(queue, TARGETS_SLOT, list_bytes));
    if (rows->after < rows->before) RD_TRY(rd_store_reserve(store, queue, store->count));
    const rd_kernel *kernel;
    RD_TRY(rd_kernel_get(store->device, &rd_rows_source, "move_rows", NULL, &kernel));
    RD_TRY(rd_kernel_get(store->device, &rd_encode_source, "encode_rows", NULL, &kernel));
    RD_TRY(upload_moves(queue, rows, 0));
    RD_TRY(RD_OVERWRITE(queue, move_rows(store, queue, rows)));
    store->count = rows->after;
    rd_store_trim(store, queue);
    return RADDLE_OK;
}

raddle_status rd_store_remove(rd_store *store, rd_queue *queue, const raddle_id_set *ids,
                              const raddle_change_options *options) {
    rd_removal rows;
    raddle_status status = rd_removal_plan(queue, &store->arrays[RD_IDS], store->count, ids, &rows);
    if (status == RADDLE_OK) status = rd_report_progress(options->progress, options->progress_context, 0.5);
    if (status == RADDLE_OK) status = close_holes(store, queue, &rows);
    rd_removal_free(&rows);
    return status;
}
