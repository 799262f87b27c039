/* Pinned host memory, and the copies that do not wait. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "device/backend.h"

raddle_status rd_pinned_reserve(raddle_device *device, rd_pinned *pinned, int64_t bytes, int64_t kept) {
    if (bytes <= pinned->bytes) return RADDLE_OK;
    RD_TRY(rd_device_check(device));
    rd_pinned larger = {.bytes = rd_max(bytes + bytes / 8, 2 * pinned->bytes)}; /* pinning takes milliseconds */
    if (device->backend->pin) RD_TRY(device->backend->pin(device, &larger));
    else larger.data = rd_allocate_aligned(larger.bytes);
    if (!larger.data) return RADDLE_NO_MEMORY;
    if (kept) memcpy(larger.data, pinned->data, (size_t)kept);
    rd_pinned_free(device, pinned);
    *pinned = larger;
    return RADDLE_OK;
}

void rd_pinned_free(raddle_device *device, rd_pinned *pinned) {
    if (!device->backend->pin) free(pinned->data);
    else if (pinned->data && rd_device_is_ours(device)) device->backend->unpin(device, pinned);
    *pinned = (rd_pinned){0};
}

static raddle_status check_size(const rd_buffer *buffer, const rd_pinned *pinned, int64_t bytes) {
    if (bytes >= 0 && bytes <= rd_min(buffer->bytes, pinned->bytes)) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID,
                   "%" PRId64 " bytes do not lie in both a buffer of %" PRId64 " and host memory of %" PRId64, bytes,
                   buffer->bytes, pinned->bytes);
}

raddle_status rd_send(rd_queue *queue, const rd_buffer *to, const rd_pinned *from, int64_t bytes) {
    const rd_backend *backend = queue->device->backend;
    RD_TRY(check_size(to, from, bytes));
    return backend->pin && bytes ? backend->send(queue, to->handle, from->data, bytes)
                                 : rd_upload(queue, to, 0, from->data, bytes);
}

raddle_status rd_receive(rd_queue *queue, const rd_pinned *to, const rd_buffer *from, int64_t bytes) {
    const rd_backend *backend = queue->device->backend;
    RD_TRY(check_size(from, to, bytes));
    return backend->pin && bytes ? backend->receive(queue, to->data, from->handle, bytes)
                                 : rd_download(queue, to->data, from, 0, bytes);
}
