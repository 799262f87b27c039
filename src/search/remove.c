/* Removal fills each hole with a row from the end, so a store has no dead rows to scan or to hold. */
#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/dense.h"
#include "search/id_set.h"

enum { MEMBERS_SLOT, MARKS_SLOT, SOURCES_SLOT, TARGETS_SLOT };
enum { MOST_MOVES = 1 << 20 };

static bool is_marked(const uint32_t *marks, int64_t row) { return marks[row / 32] >> row % 32 & 1; }

static raddle_status move_rows(const rd_store *store, rd_queue *queue, const u32 *sources, const u32 *targets,
                               u32 count) {
    const rd_buffer *from = &queue->scratch[SOURCES_SLOT], *to = &queue->scratch[TARGETS_SLOT];
    RD_TRY(rd_upload(queue, from, 0, sources, count * (int64_t)sizeof(u32)));
    RD_TRY(rd_upload(queue, to, 0, targets, count * (int64_t)sizeof(u32)));
    RD_TRY(rd_dense_move(queue, &store->arrays[RD_VECTORS], rd_store_row_bytes(store), count, from, to));
    RD_TRY(rd_dense_move(queue, &store->arrays[RD_IDS], sizeof(int64_t), count, from, to));
    return rd_store_encode(store, queue, 0, count, to);
}

/* `lists` has room for two lists of `most` rows. */
static raddle_status close_holes(rd_store *store, rd_queue *queue, const uint32_t *marks, u32 *lists, int64_t most) {
    const int64_t left = store->count - rd_count_marks(marks, store->count);
    if (left < store->count) RD_TRY(rd_store_reserve(store, queue, store->count));
    u32 *sources = lists, *targets = lists + most, moves = 0;
    for (int64_t hole = 0, source = left; hole < left; hole++) {
        if (hole % 32 == 0 && !marks[hole / 32]) hole += 31;
        if (!is_marked(marks, hole)) continue;
        while (is_marked(marks, source)) source++;
        sources[moves] = (u32)source++;
        targets[moves++] = (u32)hole;
        if (moves < most) continue;
        RD_TRY(move_rows(store, queue, sources, targets, moves));
        moves = 0;
    }
    if (moves) RD_TRY(move_rows(store, queue, sources, targets, moves));
    RD_TRY(rd_queue_finish(queue));
    store->count = left;
    rd_store_trim(store, queue);
    return RADDLE_OK;
}

/* All memory is taken before the first row moves. */
raddle_status rd_store_remove(rd_store *store, rd_queue *queue, const raddle_id_set *ids,
                              const raddle_change_options *options) {
    const int64_t most = rd_min(store->count, MOST_MOVES), list_bytes = most * (int64_t)sizeof(u32);
    const int64_t scratch[RD_SCRATCH_SLOTS] = {[MEMBERS_SLOT] = rd_id_set_bytes(ids),
                                               [MARKS_SLOT] = rd_marks_bytes(store->count),
                                               [SOURCES_SLOT] = list_bytes,
                                               [TARGETS_SLOT] = list_bytes};
    RD_TRY(rd_queue_reserve(queue, scratch, INT64_MAX));
    RD_TRY(rd_mark_rows(queue, &store->arrays[RD_IDS], store->count, ids, &queue->scratch[MEMBERS_SLOT],
                        &queue->scratch[MARKS_SLOT]));
    uint32_t *marks = rd_allocate_aligned(scratch[MARKS_SLOT] + 2 * list_bytes);
    if (!marks) return RADDLE_NO_MEMORY;
    raddle_status status = rd_download(queue, marks, &queue->scratch[MARKS_SLOT], 0, scratch[MARKS_SLOT]);
    if (status == RADDLE_OK) status = rd_report_progress(options->progress, options->progress_context, 0.5);
    if (status == RADDLE_OK) status = close_holes(store, queue, marks, marks + scratch[MARKS_SLOT] / 4, most);
    free(marks);
    return status;
}
