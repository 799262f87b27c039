#include "search/import.h"

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "device/handles.h"
#include "search/variants.h"

#define PIECE_BYTES (32 * RD_MIB)

/* Narrow types cross the bus as they are. The others are rounded to f32 first. */
static raddle_type type_in_transit(const raddle_array *rows) {
    return rows->type <= RADDLE_I8 ? rows->type : RADDLE_F32;
}

int64_t rd_import_scratch_per_row(const raddle_array *rows, const rd_import_target *target) {
    const raddle_type type = type_in_transit(rows);
    const bool is_ready = type == target->type && rows->columns == target->depth && !target->from_bits;
    return is_ready ? 0 : rows->columns * raddle_type_bytes(type);
}

typedef struct {
    const raddle_array *from;
    raddle_array to;
    int64_t piece;
} packing;

static void pack_piece(void *context, int64_t task) {
    const packing *job = context;
    const int64_t first = task * job->piece, count = rd_min(job->piece, job->to.rows - first);
    const raddle_array from = rd_array_rows(job->from, first, count), to = rd_array_rows(&job->to, first, count);
    (void)rd_array_convert(&from, &to, first); /* every value fits its own type, and f32 */
}

/* For an index on the host, whose caller's buffers are on the device that had no room for it. */
static raddle_status fetch_buffer(const raddle_array *rows, void *to, int64_t bytes) {
    rd_queue *queue;
    RD_TRY(rd_queue_take(rows->buffer->device, &queue));
    return rd_queue_return(queue, rd_download(queue, to, &rows->buffer->inner, rows->offset, bytes));
}

static raddle_status upload_packed(rd_queue *queue, const raddle_array *rows, const rd_buffer *to, int64_t offset) {
    const raddle_type type = type_in_transit(rows);
    const int64_t row_bytes = rows->columns * raddle_type_bytes(type), bytes = rows->rows * row_bytes;
    if (rows->buffer && rows->buffer->device != queue->device)
        return fetch_buffer(rows, (char *)rd_buffer_memory(to) + offset, bytes);
    if (rows->buffer) return rd_copy(queue, to, offset, &rows->buffer->inner, rows->offset, bytes);
    if (type == rows->type && rd_array_is_packed(rows)) return rd_upload(queue, to, offset, rows->data, bytes);
    packing job = {rows, raddle_host_array(rd_allocate_aligned(bytes), type, rows->rows, rows->columns),
                   rd_divide_up(128 * RD_KIB, row_bytes)};
    if (!job.to.data) return RADDLE_NO_MEMORY;
    job.to.row_bytes = row_bytes;
    rd_pool_run(rd_device_pool(queue->device), rd_divide_up(rows->rows, job.piece), pack_piece, &job);
    const raddle_status status = rd_upload(queue, to, offset, job.to.data, bytes);
    free(job.to.data);
    return status;
}

raddle_status rd_import_rows(rd_queue *queue, const raddle_array *rows, const rd_buffer *scratch,
                             const rd_import_target *target, int64_t first) {
    const i32 type = target->from_bits ? RD_BITS : (i32)type_in_transit(rows);
    const i32 dim = (i32)rows->columns * (target->from_bits ? 8 : 1), size = (i32)raddle_type_bytes(target->type);
    const i32 bytes = dim * size, padded_bytes = target->depth * size;
    if (!rd_import_scratch_per_row(rows, target))
        return upload_packed(queue, rows, target->buffer, first * padded_bytes);
    const bool widens = target->type == RADDLE_F32;
    const u32 first_row = (u32)first, count = (u32)rows->rows;
    const rd_kernel *kernel;
    RD_TRY(rd_kernel_get(queue->device, &rd_rows_source, widens ? "widen_rows" : "pad_rows", NULL, &kernel));
    RD_TRY(upload_packed(queue, rows, scratch, 0));
    const int64_t groups = rd_groups_for(kernel, rows->rows * RD_LANES);
    if (widens)
        return rd_launch(queue, kernel, groups, RD_VALUE(type), RD_VALUE(dim), RD_VALUE(target->depth),
                         RD_VALUE(first_row), RD_VALUE(count), RD_BUFFER(*scratch), RD_BUFFER(*target->buffer));
    return rd_launch(queue, kernel, groups, RD_VALUE(bytes), RD_VALUE(padded_bytes), RD_VALUE(first_row),
                     RD_VALUE(count), RD_BUFFER(*scratch), RD_BUFFER(*target->buffer));
}

raddle_status rd_import_all(rd_queue *queue, const raddle_array *rows, const rd_import_target *target, int64_t first,
                            raddle_progress_fn progress, void *progress_context) {
    const int64_t piece = rd_piece_rows(queue->device, PIECE_BYTES, target->depth * (int64_t)sizeof(float), rows->rows);
    const int64_t scratch[RD_SCRATCH_SLOTS] = {piece * rd_import_scratch_per_row(rows, target)};
    RD_TRY(rd_queue_reserve(queue, scratch, INT64_MAX));
    for (int64_t done = 0; done < rows->rows; done += piece) {
        RD_TRY(rd_report_progress(progress, progress_context, (double)done / (double)rows->rows));
        const raddle_array some = rd_array_rows(rows, done, rd_min(piece, rows->rows - done));
        RD_TRY(rd_import_rows(queue, &some, &queue->scratch[0], target, first + done));
    }
    return rd_report_progress(progress, progress_context, 1);
}

raddle_status rd_read_rows(const raddle_device *device, const raddle_array *given, const char *what,
                           raddle_array *out) {
    RD_TRY(rd_array_read_on(device, given, what, out));
    if (!out->buffer || out->type == type_in_transit(out)) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "the %s are %s; in a buffer they must be f32, f16, bf16, u8 or i8", what,
                   raddle_type_name(out->type));
}

raddle_status rd_read_collection(const raddle_device *device, const raddle_array *given, raddle_array *out) {
    RD_TRY(rd_read_rows(device, given, "vectors", out));
    if (out->columns < 1 || out->columns > RADDLE_MAX_DIM)
        return rd_fail(RADDLE_INVALID, "the dimension is %" PRId64 "; it must be from 1 to %d", out->columns,
                       RADDLE_MAX_DIM);
    if (out->rows > RD_MAX_ROWS)
        return rd_fail(RADDLE_INVALID, "%" PRId64 " vectors are too many: the limit is %" PRId64, out->rows,
                       RD_MAX_ROWS);
    return RADDLE_OK;
}
