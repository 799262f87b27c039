#include "search/dense.h"

#include "base/error.h"
#include "base/sizes.h"
#include "search/variants.h"

raddle_status rd_dense_reserve(rd_queue *queue, rd_buffer *buffer, int64_t size, int64_t held, int64_t rows) {
    if (!buffer->is_borrowed && rows * size <= buffer->bytes) return RADDLE_OK;
    const int64_t room = rows > held ? rd_max(rows, held + held / 4) : rows;
    const raddle_status status = rd_buffer_resize(queue, buffer, room * size, held * size);
    return status == RADDLE_NO_MEMORY && room > rows ? rd_buffer_resize(queue, buffer, rows * size, held * size)
                                                     : status;
}

/* It leaves half of the spare room, so that changes back and forth do not resize each time. */
void rd_dense_trim(rd_queue *queue, rd_buffer *buffer, int64_t size, int64_t rows) {
    if (buffer->bytes > (rows + rows / 4) * size)
        (void)rd_buffer_resize(queue, buffer, (rows + rows / 8) * size, rows * size);
}

raddle_status rd_dense_move(rd_queue *queue, const rd_buffer *buffer, int64_t size, int64_t count,
                            const rd_buffer *sources, const rd_buffer *targets) {
    const i32 words = (i32)(size / 4);
    const u32 rows = (u32)count;
    const rd_kernel *move;
    if (words == 0 || rows == 0) return RADDLE_OK;
    RD_TRY(rd_kernel_get(queue->device, &rd_rows_source, "move_rows", NULL, &move));
    return rd_launch(queue, move, rd_groups_for(move, count * RD_LANES), RD_VALUE(words), RD_VALUE(rows),
                     RD_BUFFER(*sources), RD_BUFFER(*targets), RD_BUFFER(*buffer));
}

raddle_status rd_buffer_of(rd_queue *queue, const void *data, int64_t count, int64_t size, rd_buffer *out) {
    RD_TRY(rd_buffer_create(queue->device, count, size, out));
    return rd_upload(queue, out, 0, data, out->bytes);
}
