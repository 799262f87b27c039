#include "search/assign.h"

#include "base/array.h"
#include "base/error.h"
#include "base/sizes.h"
#include "search/import.h"
#include "search/scan.h"

#define PIECE_BYTES (64 * RD_MIB)

enum { RAW_SLOT, NEAREST_SLOT, KEYS_SLOT, PIECE_SLOTS };

static raddle_status measure(const rd_scan *scan, const rd_batch *batch) {
    const rd_store *store = scan->store;
    const rd_assignment *assignment = scan->assignment;
    const rd_buffer *scratch = batch->scratch;
    const u32 first = (u32)batch->first_query;
    return rd_launch(
        batch->queue, scan->refine, rd_groups_for(scan->refine, batch->round.queries), RD_VALUE(store->space),
        RD_VALUE(batch->round), RD_VALUE(first), RD_BUFFER(store->arrays[RD_VECTORS]), RD_BUFFER(assignment->vectors),
        RD_BUFFER(scratch[RD_SCAN_BITS]), RD_BUFFER(scratch[RD_SCAN_STATES]), RD_BUFFER(scratch[RD_SCAN_QUERY_TERMS]),
        RD_BUFFER(assignment->nearest), RD_BUFFER(assignment->keys));
}

static raddle_status assign_batches(rd_scan *scan) {
    for (int64_t number = 0; number * scan->batch < scan->query_count; number++) {
        rd_batch batch;
        RD_TRY(
            rd_batch_start(scan, scan->queues[number % scan->queue_count], number * scan->batch, RD_NO_CUTOFF, &batch));
        if (scan->assignment->has_guesses) RD_TRY(measure(scan, &batch));
        while (rd_batch_has_rounds_left(&batch)) {
            RD_TRY(rd_batch_filter(scan, &batch));
            RD_TRY(measure(scan, &batch));
        }
    }
    return RADDLE_OK;
}

raddle_status rd_assign(const rd_store *store, const rd_assignment *assignment, const raddle_search_options *options) {
    rd_scan scan;
    raddle_status status = rd_scan_open_to_assign(&scan, store, assignment, options);
    if (status == RADDLE_OK) status = assign_batches(&scan);
    return rd_scan_close(&scan, status);
}

typedef struct {
    const rd_store *store;
    const rd_host_assignment *all;
    rd_queue *queue;
    int64_t piece_rows;
} passage;

static rd_import_target target_of(const passage *job, int64_t first) {
    const rd_buffer *buffer = &job->queue->scratch[PIECE_SLOTS + first / job->piece_rows % 2];
    return (rd_import_target){buffer, RADDLE_F32, job->store->space.depth, false};
}

static raddle_status upload_piece(const passage *job, int64_t first) {
    const raddle_array *all = &job->all->vectors;
    if (first >= all->rows) return RADDLE_OK;
    const raddle_array rows = rd_array_rows(all, first, rd_min(job->piece_rows, all->rows - first));
    const rd_import_target target = target_of(job, first);
    return rd_import_rows(job->queue, &rows, &job->queue->scratch[RAW_SLOT], &target, 0);
}

/* The next piece is uploaded while the scan's queues work on this one. */
static raddle_status assign_piece(const passage *job, int64_t first) {
    const rd_host_assignment *all = job->all;
    const rd_buffer *scratch = job->queue->scratch;
    const rd_assignment piece = {*target_of(job, first).buffer, rd_min(job->piece_rows, all->vectors.rows - first),
                                 scratch[NEAREST_SLOT], scratch[KEYS_SLOT], all->has_guesses};
    const int64_t bytes = piece.count * (int64_t)sizeof(u32);
    if (all->has_guesses) RD_TRY(rd_upload(job->queue, &piece.nearest, 0, all->nearest + first, bytes));
    RD_TRY(rd_queue_finish(job->queue));
    const raddle_search_options options = {0};
    rd_scan scan;
    raddle_status status = rd_scan_open_to_assign(&scan, job->store, &piece, &options);
    if (status == RADDLE_OK) status = assign_batches(&scan);
    if (status == RADDLE_OK) status = upload_piece(job, first + job->piece_rows);
    RD_TRY(rd_scan_close(&scan, status));
    if (all->keys) RD_TRY(rd_download(job->queue, all->keys + first, &piece.keys, 0, bytes));
    return rd_download(job->queue, all->nearest + first, &piece.nearest, 0, bytes);
}

static raddle_status assign_pieces(passage *job, const rd_progress *progress) {
    const raddle_array *vectors = &job->all->vectors;
    const int64_t row_bytes = rd_store_row_bytes(job->store), label_bytes = sizeof(u32);
    const int64_t rows = job->piece_rows;
    const rd_import_target target = target_of(job, 0);
    const int64_t bytes[RD_SCRATCH_SLOTS] = {[RAW_SLOT] = rows * rd_import_scratch_per_row(vectors, &target),
                                             [NEAREST_SLOT] = rows * label_bytes,
                                             [KEYS_SLOT] = rows * label_bytes,
                                             [PIECE_SLOTS] = rows * row_bytes,
                                             [PIECE_SLOTS + 1] = rows < vectors->rows ? rows * row_bytes : 0};
    RD_TRY(rd_queue_reserve(job->queue, bytes, rd_scratch_allowance(job->store->device, 4 * PIECE_BYTES)));
    RD_TRY(upload_piece(job, 0));
    for (int64_t first = 0; first < vectors->rows; first += rows) {
        RD_TRY(rd_progress_report(progress, (double)first / (double)vectors->rows));
        RD_TRY(assign_piece(job, first));
    }
    return RADDLE_OK;
}

raddle_status rd_assign_from_host(const rd_store *store, const rd_host_assignment *assignment,
                                  const rd_progress *progress) {
    const int64_t quarter = assignment->vectors.rows * rd_store_row_bytes(store) / 4; /* so that copies overlap */
    const int64_t piece_bytes =
        rd_min(rd_clamp(quarter, PIECE_BYTES / 8, PIECE_BYTES), rd_device_room(store->device) / 6);
    passage job = {store, assignment, NULL,
                   rd_clamp(piece_bytes / rd_store_row_bytes(store), 1, assignment->vectors.rows)};
    RD_TRY(rd_queue_take(store->device, &job.queue));
    return rd_queue_return(job.queue, assign_pieces(&job, progress));
}
