/* The public queues and buffers. */
#include "device/handles.h"

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "device/backend.h"

static raddle_status wrap_queue(rd_queue *inner, raddle_queue **out) {
    *out = rd_allocate(1, sizeof **out);
    if (!*out) return rd_queue_return(inner, RADDLE_NO_MEMORY);
    (*out)->inner = inner;
    rd_device_retain(inner->device);
    return RADDLE_OK;
}

raddle_status raddle_queue_create(raddle_device *device, raddle_queue **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(device);
    rd_queue *inner;
    RD_TRY(rd_queue_take(device, &inner));
    return wrap_queue(inner, out);
}

raddle_status raddle_queue_adopt(raddle_device *device, void *native, raddle_queue **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(device);
    rd_queue *inner;
    RD_TRY(rd_queue_adopt(device, native, &inner));
    return wrap_queue(inner, out);
}

raddle_status raddle_queue_finish(raddle_queue *queue) {
    RD_REQUIRE_POINTER(queue);
    RD_TRY(rd_device_check(queue->inner->device));
    return rd_queue_finish(queue->inner);
}

void raddle_queue_free(raddle_queue *queue) {
    if (!queue) return;
    raddle_device *device = queue->inner->device;
    if (rd_device_is_ours(device)) (void)rd_queue_return(queue->inner, RADDLE_OK);
    raddle_device_close(device);
    free(queue);
}

static raddle_status wrap_buffer(raddle_buffer made, raddle_buffer **out) {
    *out = rd_allocate(1, sizeof **out);
    if (!*out) {
        if (!made.is_adopted) rd_buffer_free(made.device, &made.inner);
        return RADDLE_NO_MEMORY;
    }
    **out = made;
    rd_device_retain(made.device);
    return RADDLE_OK;
}

static raddle_status check_bytes(int64_t bytes) {
    return bytes < 0 ? rd_fail(RADDLE_INVALID, "bytes is %" PRId64 "; it cannot be negative", bytes) : RADDLE_OK;
}

raddle_status raddle_buffer_create(raddle_device *device, int64_t bytes, raddle_buffer **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(device);
    RD_TRY(check_bytes(bytes));
    raddle_buffer made = {.device = device};
    RD_TRY(rd_buffer_create(device, bytes, 1, &made.inner));
    return wrap_buffer(made, out);
}

raddle_status raddle_buffer_adopt(raddle_device *device, void *native, int64_t bytes, raddle_buffer **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(device);
    RD_TRY(check_bytes(bytes));
    if (bytes) RD_REQUIRE_POINTER(native);
    RD_TRY(rd_device_check(device));
    if (native && device->backend->check_adopted) RD_TRY(device->backend->check_adopted(device, native, bytes));
    return wrap_buffer((raddle_buffer){device, {.handle = native, .bytes = bytes}, .is_adopted = true}, out);
}

void raddle_buffer_free(raddle_buffer *buffer) {
    if (!buffer) return;
    if (!buffer->is_adopted) rd_buffer_free(buffer->device, &buffer->inner);
    raddle_device_close(buffer->device);
    free(buffer);
}

static raddle_status check_transfer(const raddle_queue *queue, const raddle_buffer *buffer) {
    if (buffer->device != queue->inner->device)
        return rd_fail(RADDLE_INVALID, "the buffer and the queue were not made on the same raddle_device");
    return rd_device_check(buffer->device);
}

raddle_status raddle_buffer_write(raddle_queue *queue, raddle_buffer *to, int64_t offset, const void *from,
                                  int64_t bytes) {
    RD_REQUIRE_POINTER(queue);
    RD_REQUIRE_POINTER(to);
    if (bytes) RD_REQUIRE_POINTER(from);
    RD_TRY(check_transfer(queue, to));
    return rd_upload(queue->inner, &to->inner, offset, from, bytes);
}

raddle_status raddle_buffer_read(raddle_queue *queue, void *to, const raddle_buffer *from, int64_t offset,
                                 int64_t bytes) {
    RD_REQUIRE_POINTER(queue);
    if (bytes) RD_REQUIRE_POINTER(to);
    RD_REQUIRE_POINTER(from);
    RD_TRY(check_transfer(queue, from));
    return rd_download(queue->inner, to, &from->inner, offset, bytes);
}

raddle_status rd_array_read_on(const raddle_device *device, const raddle_array *given, const char *what,
                               raddle_array *out) {
    RD_TRY(rd_array_read_anywhere(given, what, out));
    if (!out->buffer) return RADDLE_OK;
    if (out->buffer->device != device)
        return rd_fail(RADDLE_INVALID, "the buffer of the %s was made on another raddle_device", what);
    if (!rd_array_is_packed(out)) return rd_fail(RADDLE_INVALID, "the %s are in a buffer, so must be packed", what);
    const int64_t bytes = out->rows * out->columns * raddle_type_bytes(out->type), room = out->buffer->inner.bytes;
    if (out->offset >= 0 && out->offset <= room - bytes) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "the %s take %" PRId64 " bytes from %" PRId64 " on, and their buffer has %" PRId64,
                   what, bytes, out->offset, room);
}
