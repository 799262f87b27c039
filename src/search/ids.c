#include "search/ids.h"

#include <raddle/search.h>

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/variants.h"

enum { ID_BYTES = sizeof(int64_t), PIECE_IDS = 1 << 17, FEW_IDS = 256 };

static raddle_array wide_ids(int64_t *data, int64_t count) {
    raddle_array array = raddle_host_array(data, RADDLE_I64, count, 1);
    array.row_bytes = ID_BYTES;
    return array;
}

static raddle_status number_rows(rd_queue *queue, const rd_buffer *ids, u32 first, u32 count, int64_t first_id) {
    const rd_kernel *number;
    RD_TRY(rd_kernel_get(queue->device, &rd_rows_source, "number_rows", NULL, &number));
    return rd_launch(queue, number, rd_groups_for(number, count), RD_VALUE(first), RD_VALUE(count), RD_VALUE(first_id),
                     RD_BUFFER(*ids));
}

static raddle_status write_pieces(rd_queue *queue, const rd_buffer *ids, int64_t first, const raddle_array *given,
                                  int64_t *room) {
    for (int64_t done = 0; done < given->rows; done += PIECE_IDS) {
        const raddle_array some = rd_array_rows(given, done, rd_min(PIECE_IDS, given->rows - done));
        const raddle_array wide = wide_ids(room, some.rows);
        RD_TRY(rd_array_convert(&some, &wide, done));
        for (int64_t row = 0; row < some.rows; row++)
            if (room[row] == RADDLE_NO_ID)
                return rd_fail(RADDLE_INVALID, "vector %" PRId64 " has id -1, which stands for no result", done + row);
        RD_TRY(rd_upload(queue, ids, (first + done) * ID_BYTES, room, some.rows * ID_BYTES));
    }
    return RADDLE_OK;
}

raddle_status rd_write_ids(rd_queue *queue, const rd_buffer *ids, int64_t first, int64_t count,
                           const raddle_array *given, int64_t first_id) {
    if (!given) return number_rows(queue, ids, (u32)first, (u32)count, first_id);
    int64_t *room = rd_allocate(rd_min(count, PIECE_IDS), ID_BYTES);
    const raddle_status status = room ? write_pieces(queue, ids, first, given, room) : RADDLE_NO_MEMORY;
    free(room);
    return status;
}

typedef struct {
    int64_t id, place;
} sought;

static int compare_sought(const void *a, const void *b) {
    const int64_t x = ((const sought *)a)->id, y = ((const sought *)b)->id;
    return (x > y) - (x < y);
}

static raddle_status search_all(rd_queue *queue, const rd_buffer *ids, int64_t held, const sought *sorted,
                                int64_t count, int64_t *room, uint32_t *rows) {
    for (int64_t first = 0, lacking = count; first < held && lacking; first += PIECE_IDS) {
        const int64_t some = rd_min(PIECE_IDS, held - first);
        RD_TRY(rd_download(queue, room, ids, first * ID_BYTES, some * ID_BYTES));
        for (int64_t row = 0; row < some; row++) {
            int64_t at = 0;
            for (int64_t left = count; left > 1; left -= left / 2)
                at += sorted[at + left / 2].id <= room[row] ? left / 2 : 0;
            for (; at >= 0 && sorted[at].id == room[row] && rows[sorted[at].place] == RD_NO_ROW; at--, lacking--)
                rows[sorted[at].place] = (uint32_t)(first + row);
        }
    }
    return RADDLE_OK;
}

/* An id is often its own row, which spares a look at every other. */
static raddle_status find_rows(rd_queue *queue, const rd_buffer *ids, int64_t held, const raddle_array *wanted,
                               sought *missing, int64_t *room, uint32_t *rows) {
    int64_t count = 0;
    for (int64_t place = 0; place < wanted->rows; place++) {
        int64_t id = 0, there = RADDLE_NO_ID;
        const raddle_array one = rd_array_rows(wanted, place, 1), wide = wide_ids(&id, 1);
        RD_TRY(rd_array_convert(&one, &wide, place));
        if (wanted->rows <= FEW_IDS && id >= 0 && id < held)
            RD_TRY(rd_download(queue, &there, ids, id * ID_BYTES, ID_BYTES));
        rows[place] = id >= 0 && there == id ? (uint32_t)id : RD_NO_ROW;
        if (rows[place] == RD_NO_ROW) missing[count++] = (sought){id, place};
    }
    qsort(missing, (size_t)count, sizeof *missing, compare_sought);
    RD_TRY(search_all(queue, ids, held, missing, count, room, rows));
    for (int64_t i = 0; i < count; i++)
        if (rows[missing[i].place] == RD_NO_ROW)
            return rd_fail(RADDLE_INVALID, "the index has no vector with id %" PRId64, missing[i].id);
    return RADDLE_OK;
}

raddle_status rd_find_rows(rd_queue *queue, const rd_buffer *ids, int64_t held, const raddle_array *wanted,
                           uint32_t *rows) {
    sought *missing = rd_allocate(wanted->rows, sizeof *missing);
    int64_t *room = rd_allocate_aligned(rd_min(held, PIECE_IDS) * ID_BYTES);
    const raddle_status status =
        missing && room ? find_rows(queue, ids, held, wanted, missing, room, rows) : RADDLE_NO_MEMORY;
    free(missing);
    free(room);
    return status;
}

raddle_status rd_replace_ids(rd_queue *queue, rd_buffer *ids, const raddle_array *given) {
    rd_buffer next;
    RD_TRY(rd_buffer_create(queue->device, ids->bytes, 1, &next));
    const raddle_status status = rd_queue_settle(queue, rd_write_ids(queue, &next, 0, given->rows, given, 0));
    rd_buffer_free(queue->device, status == RADDLE_OK ? ids : &next);
    if (status == RADDLE_OK) *ids = next;
    return status;
}
