#include "search/gather.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "device/handles.h"
#include "search/variants.h"

#define PIECE_BYTES (32 * RD_MIB)

enum { LIST_SLOT, ROWS_SLOT };

static raddle_status pick(rd_queue *queue, rd_picking picking, const rd_buffer *list, const rd_buffer *from,
                          const rd_buffer *to) {
    const rd_kernel *kernel;
    RD_TRY(rd_kernel_get(queue->device, &rd_rows_source, "pick_rows", NULL, &kernel));
    return rd_launch(queue, kernel, rd_groups_for(kernel, picking.count * RD_LANES), RD_VALUE(picking),
                     RD_BUFFER(*list), RD_BUFFER(*from), RD_BUFFER(*to));
}

raddle_status rd_pack_rows(rd_queue *queue, const rd_buffer *from, int64_t pitch, const raddle_array *to) {
    const rd_picking picking = {.count = to->rows, .bytes = to->row_bytes, .pitch = pitch, .to_offset = to->offset};
    return pick(queue, picking, &(rd_buffer){0}, from, &to->buffer->inner);
}

static raddle_status gather_pieces(rd_queue *queue, const raddle_array *from, const int64_t *rows,
                                   const raddle_array *to) {
    const int64_t bytes = to->row_bytes, listing = sizeof *rows;
    const int64_t piece = rd_piece_rows(queue->device, PIECE_BYTES, bytes + listing, to->rows);
    const int64_t scratch[RD_SCRATCH_SLOTS] = {piece * listing, to->buffer ? 0 : piece * bytes};
    RD_TRY(rd_queue_reserve(queue, scratch, INT64_MAX));
    const rd_buffer *list = &queue->scratch[LIST_SLOT],
                    *target = to->buffer ? &to->buffer->inner : &queue->scratch[ROWS_SLOT];
    for (int64_t first = 0; first < to->rows; first += piece) {
        const raddle_array some = rd_array_rows(to, first, rd_min(piece, to->rows - first));
        const rd_picking picking = {some.rows, bytes, from->row_bytes, from->offset, some.offset, .is_listed = true};
        RD_TRY(rd_upload(queue, list, 0, rows + first, some.rows * listing));
        RD_TRY(pick(queue, picking, list, &from->buffer->inner, target));
        if (!to->buffer) RD_TRY(rd_download(queue, some.data, target, 0, some.rows * bytes));
    }
    return RADDLE_OK;
}

static raddle_status gather_from_buffer(const raddle_array *from, const int64_t *rows, const raddle_array *to) {
    if (to->rows == 0) return RADDLE_OK;
    rd_queue *queue;
    RD_TRY(rd_queue_take(from->buffer->device, &queue));
    return rd_queue_return(queue, gather_pieces(queue, from, rows, to));
}

raddle_status rd_gather_to_host(const raddle_array *from, const int64_t *rows, int64_t count, raddle_array *out) {
    *out = rd_packed_array(NULL, from->type, count, from->columns);
    out->data = rd_allocate_aligned(rd_max(count * out->row_bytes, 1));
    if (!out->data) return RADDLE_NO_MEMORY;
    if (from->buffer) return gather_from_buffer(from, rows, out);
    for (int64_t i = 0; i < count; i++)
        memcpy(rd_array_rows(out, i, 1).data, rd_array_rows(from, rows[i], 1).data, (size_t)out->row_bytes);
    return RADDLE_OK;
}

/* An index of the rows is to fit beside them. */
raddle_status rd_gather(const raddle_array *from, const int64_t *rows, int64_t count, raddle_array *out) {
    *out = rd_packed_array(NULL, from->type, count, from->columns);
    const int64_t bytes = count * out->row_bytes;
    const rd_demand demand = {4.0 * (double)bytes, .largest = (double)bytes};
    if (!from->buffer || !rd_device_can_hold(from->buffer->device, demand))
        return rd_gather_to_host(from, rows, count, out);
    RD_TRY(raddle_buffer_create(from->buffer->device, bytes, &out->buffer));
    return gather_from_buffer(from, rows, out);
}

void rd_gathered_free(raddle_array *gathered) {
    free(gathered->data);
    raddle_buffer_free(gathered->buffer);
    *gathered = (raddle_array){0};
}
