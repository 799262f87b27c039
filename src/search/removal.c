#include "search/removal.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/id_set.h"

enum { MEMBERS_SLOT, MARKS_SLOT };

raddle_status rd_removal_plan(rd_queue *queue, const rd_buffer *row_ids, int64_t count, const raddle_id_set *ids,
                              rd_removal *out) {
    const int64_t bytes = rd_marks_bytes(count);
    *out = (rd_removal){.before = count, .after = count, .marks = rd_allocate(bytes, 1)};
    if (!out->marks) return RADDLE_NO_MEMORY;
    RD_TRY(rd_queue_reserve_slot(queue, MEMBERS_SLOT, rd_id_set_bytes(ids)));
    RD_TRY(rd_queue_reserve_slot(queue, MARKS_SLOT, bytes));
    RD_TRY(rd_mark_rows(queue, row_ids, count, ids, &queue->scratch[MEMBERS_SLOT], &queue->scratch[MARKS_SLOT]));
    RD_TRY(rd_download(queue, out->marks, &queue->scratch[MARKS_SLOT], 0, bytes));
    out->after -= rd_count_marks(out->marks, count);
    const int64_t most_moves = rd_min(out->before - out->after, out->after);
    out->sources = rd_allocate(most_moves, sizeof *out->sources);
    out->targets = rd_allocate(most_moves, sizeof *out->targets);
    if (!out->sources || !out->targets) return RADDLE_NO_MEMORY;
    for (int64_t source = out->after, hole = 0; source < out->before; source++) {
        if (rd_is_removed(out, source)) continue;
        while (!rd_is_removed(out, hole)) hole += out->marks[hole / 32] >> hole % 32 ? 1 : 32 - hole % 32;
        out->sources[out->moves] = (uint32_t)source;
        out->targets[out->moves++] = (uint32_t)hole++;
    }
    return RADDLE_OK;
}

void rd_removal_free(rd_removal *removal) {
    free(removal->marks);
    free(removal->sources);
    free(removal->targets);
}
