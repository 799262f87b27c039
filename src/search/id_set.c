#include "search/id_set.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"

_Static_assert((int)RD_ID_LIST == RADDLE_ID_LIST && (int)RD_ID_RANGE == RADDLE_ID_RANGE &&
                   (int)RD_ID_BITMAP == RADDLE_ID_BITMAP,
               "kinds");

raddle_status rd_id_set_read(const raddle_id_set *given, raddle_id_set *out) {
    RD_TRY(rd_read_sized(out, sizeof *out, given, "raddle_id_set"));
    if ((unsigned)out->kind > RADDLE_ID_BITMAP)
        return rd_fail(RADDLE_INVALID, "the id set has unknown kind %d", (int)out->kind);
    if (out->count < 0 || (out->kind == RADDLE_ID_LIST && out->count > INT64_MAX / (int64_t)sizeof(int64_t)))
        return rd_fail(RADDLE_INVALID, "the id set has an impossible count, %" PRId64, out->count);
    if (!out->data && rd_id_set_bytes(out)) return rd_fail(RADDLE_INVALID, "the id set has NULL data");
    return RADDLE_OK;
}

int64_t rd_id_set_bytes(const raddle_id_set *set) {
    if (set->kind == RADDLE_ID_LIST) return set->count * (int64_t)sizeof(int64_t);
    return set->kind == RADDLE_ID_BITMAP ? rd_divide_up(set->count, 8) : 0;
}

int64_t rd_marks_bytes(int64_t rows) { return rd_round_up(rows, RD_TILE_ROWS) / 8; }

int64_t rd_count_marks(const uint32_t *marks, int64_t rows) {
    int64_t count = 0;
    for (int64_t word = 0; word < rd_divide_up(rows, 32); word++) count += __builtin_popcount(marks[word]);
    return count;
}

static int compare_ids(const void *a, const void *b) {
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static raddle_status upload_members(rd_queue *queue, const raddle_id_set *set, const rd_buffer *members) {
    const int64_t bytes = rd_id_set_bytes(set), *ids = set->data;
    bool ready = true;
    for (int64_t i = 1; set->kind == RADDLE_ID_LIST && i < set->count && ready; i++) ready = ids[i - 1] <= ids[i];
    if (ready) return rd_upload(queue, members, 0, set->data, bytes);
    int64_t *sorted = rd_allocate_aligned(bytes);
    if (!sorted) return RADDLE_NO_MEMORY;
    memcpy(sorted, ids, (size_t)bytes);
    qsort(sorted, (size_t)set->count, sizeof *sorted, compare_ids);
    const raddle_status status = rd_upload(queue, members, 0, sorted, bytes);
    free(sorted);
    return status;
}

raddle_status rd_mark_rows(rd_queue *queue, const rd_buffer *ids, int64_t count, const raddle_id_set *set,
                           const rd_buffer *members, const rd_buffer *marks) {
    const rd_kernel *mark;
    RD_TRY(rd_kernel_get(queue->device, &rd_rows_source, "mark_rows", NULL, &mark));
    RD_TRY(upload_members(queue, set, members));
    const rd_id_test test = {set->first, set->count, (i32)set->kind, set->complement != 0};
    const u32 rows = (u32)count;
    return rd_launch(queue, mark, rd_divide_up(count, RD_TILE_ROWS), RD_VALUE(test), RD_VALUE(rows),
                     RD_BUFFER(*members), RD_BUFFER(*ids), RD_BUFFER(*marks));
}
