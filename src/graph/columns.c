#include "graph/columns.h"

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"

raddle_status rd_array_read_shaped_on(const raddle_device *device, const raddle_array *given, const char *what,
                                      int64_t rows, int64_t columns, raddle_array *out) {
    RD_TRY(rd_array_read_on(device, given, what, out));
    return rd_array_check_result(out, what, out->type, rows, columns);
}

raddle_status rd_bring_to_host(raddle_array *array, void **copy) {
    const raddle_buffer *buffer = array->buffer;
    const int64_t offset = array->offset, bytes = array->rows * array->columns * raddle_type_bytes(array->type);
    *copy = NULL;
    if (!buffer) return RADDLE_OK;
    *array = rd_packed_array(NULL, array->type, array->rows, array->columns);
    if (bytes == 0) return RADDLE_OK;
    if (rd_device_can(buffer->device, RD_CAN_BORROW)) {
        array->data = (char *)rd_buffer_memory(&buffer->inner) + offset;
        return RADDLE_OK;
    }
    array->data = *copy = rd_allocate_aligned(bytes);
    if (!*copy) return RADDLE_NO_MEMORY;
    rd_queue *queue;
    RD_TRY(rd_queue_take(buffer->device, &queue));
    return rd_queue_return(queue, rd_download(queue, *copy, &buffer->inner, offset, bytes));
}

rd_column rd_column_of(raddle_type type, int64_t offset) {
    static const i32 fraction_bits[RADDLE_I64 + 1] = {
        [RADDLE_F32] = 23, [RADDLE_F16] = 10, [RADDLE_BF16] = 7, [RADDLE_F64] = 52};
    return (rd_column){offset, (i32)raddle_type_bytes(type), fraction_bits[type], type != RADDLE_U8, 0};
}
