#include "search/results.h"

#include <string.h>

#include <raddle/search.h>

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "device/handles.h"
#include "search/kernels/keys.h"

raddle_status rd_read_result(const raddle_device *device, const raddle_array *given, const char *what, raddle_type type,
                             int64_t rows, int64_t columns, raddle_array *out) {
    if (!given) return RADDLE_OK;
    RD_TRY(rd_array_read_on(device, given, what, out));
    return rd_array_check_result(out, what, type, rows, columns);
}

static int64_t place_of(const raddle_array *array, int64_t row, int64_t column) {
    return array->offset + row * array->row_bytes + column * raddle_type_bytes(array->type);
}

static raddle_status write_cells(const raddle_array *array, int64_t row, int64_t column, const void *values,
                                 int64_t count) {
    if (!array || !count) return RADDLE_OK;
    const int64_t at = place_of(array, row, column), bytes = count * raddle_type_bytes(array->type);
    if (!array->buffer) {
        memcpy((char *)array->data + at, values, (size_t)bytes);
        return RADDLE_OK;
    }
    rd_queue *queue;
    RD_TRY(rd_queue_take(array->buffer->device, &queue));
    return rd_queue_return(queue, rd_upload(queue, &array->buffer->inner, at, values, bytes));
}

raddle_status rd_write_result(const void *from, const raddle_array *to) {
    if (to->buffer || rd_array_is_packed(to)) return write_cells(to, 0, 0, from, to->rows * to->columns);
    const raddle_array packed = rd_packed_array(from, to->type, to->rows, to->columns);
    return raddle_array_convert(&packed, to);
}

raddle_status rd_results_set(const rd_results *out, int64_t query, int64_t found, const int64_t *ids,
                             const float *distances) {
    if (ids) RD_TRY(write_cells(out->ids, query, 0, ids, found));
    if (ids) RD_TRY(write_cells(out->distances, query, 0, distances, found));
    int64_t no_ids[256];
    uint32_t worst[RD_COUNT(no_ids)];
    const int64_t most = rd_min(RD_COUNT(no_ids), out->k - found);
    for (int64_t i = 0; i < most; i++)
        no_ids[i] = RADDLE_NO_ID, worst[i] = rd_distance_bits_of(RD_WORST_KEY, out->metric);
    for (int64_t rank = found; rank < out->k && (out->ids || out->distances); rank += most) {
        RD_TRY(write_cells(out->ids, query, rank, no_ids, rd_min(most, out->k - rank)));
        RD_TRY(write_cells(out->distances, query, rank, worst, rd_min(most, out->k - rank)));
    }
    return RADDLE_OK;
}

static raddle_status copy_to_buffer(rd_queue *queue, const rd_buffer *lists, const raddle_array *target) {
    const int64_t copies = rd_array_is_packed(target) ? 1 : target->rows;
    const int64_t bytes = target->rows / copies * target->columns * raddle_type_bytes(target->type);
    const bool is_from_host = target->buffer->device != queue->device; /* where the index has spilt */
    for (int64_t i = 0; i < copies; i++)
        RD_TRY(is_from_host ? write_cells(target, i, 0, (const char *)rd_buffer_memory(lists) + i * bytes,
                                          target->rows / copies * target->columns)
                            : rd_copy(queue, &target->buffer->inner, place_of(target, i, 0), lists, i * bytes, bytes));
    return rd_queue_finish(queue);
}

static raddle_status download(rd_queue *queue, const rd_buffer *lists, const raddle_array *all, int64_t first_query,
                              int64_t queries, int64_t length) {
    if (!all) return RADDLE_OK;
    raddle_array target = rd_array_rows(all, first_query, queries);
    target.columns = length;
    if (target.buffer) return copy_to_buffer(queue, lists, &target);
    const int64_t bytes = queries * length * raddle_type_bytes(target.type);
    if (rd_array_is_packed(&target)) return rd_download(queue, target.data, lists, 0, bytes);
    const raddle_array packed = raddle_host_array(rd_allocate_aligned(bytes), target.type, queries, length);
    raddle_status status = packed.data ? rd_download(queue, packed.data, lists, 0, bytes) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK) status = raddle_array_convert(&packed, &target);
    free(packed.data);
    return status;
}

raddle_status rd_results_download(const rd_results *out, rd_queue *queue, int64_t first_query, int64_t queries,
                                  int64_t length, const rd_buffer *ids, const rd_buffer *distances) {
    RD_TRY(download(queue, ids, out->ids, first_query, queries, length));
    return download(queue, distances, out->distances, first_query, queries, length);
}
