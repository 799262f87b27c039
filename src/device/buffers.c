/* Buffers, and the count of what they hold. */
#include "base/error.h"
#include "base/sizes.h"
#include "device/backend.h"

/* For scratch memory, the driver and other programs. */
#define MOST_HEADROOM (2048 * RD_MIB)

bool rd_host_has_more_room(const raddle_device *device) {
    return device->is_capped || !rd_device_can(device, RD_CAN_BORROW);
}

int64_t rd_device_room(raddle_device *device) {
    return device->info.memory_bytes - atomic_load(&device->held_bytes) + rd_idle_scratch_bytes(device);
}

bool rd_device_can_hold(const raddle_device *device, rd_demand demand) {
    const int64_t memory = device->info.memory_bytes;
    const int64_t spare = memory - atomic_load(&device->held_bytes) + atomic_load(&device->scratch_bytes);
    if (device->largest_buffer && demand.largest > (double)device->largest_buffer) return false;
    return demand.lasting <= (double)(spare - rd_min(memory / 4, MOST_HEADROOM)) &&
           demand.briefly <= (double)(spare - rd_min(memory / 8, MOST_HEADROOM));
}

int64_t rd_scratch_allowance(const raddle_device *device, int64_t wanted) {
    return rd_min(wanted, device->info.memory_bytes / 8);
}

int64_t rd_piece_rows(const raddle_device *device, int64_t wanted, int64_t row_bytes, int64_t rows) {
    return rd_max(rd_min(rd_scratch_allowance(device, wanted) / row_bytes, rows), 1);
}

/* Counts `bytes` more as held, if any cap allows that. */
static bool claim(raddle_device *device, int64_t bytes) {
    const int64_t held = atomic_fetch_add(&device->held_bytes, bytes) + bytes;
    if (!device->is_capped || held <= device->info.memory_bytes) return true;
    atomic_fetch_sub(&device->held_bytes, bytes);
    return false;
}

static raddle_status allocate(raddle_device *device, int64_t bytes, void **handle) {
    if (!claim(device, bytes)) return RADDLE_NO_MEMORY;
    const raddle_status status = device->backend->allocate(device, bytes, handle);
    if (status != RADDLE_OK) atomic_fetch_sub(&device->held_bytes, bytes);
    return status;
}

static raddle_status fail_for_room(const raddle_device *device, double bytes) {
    if (device->is_capped)
        return rd_fail(RADDLE_NO_MEMORY,
                       "out of memory on %s: no room for a buffer of %.4g MB, with %.4g MB held of a cap of %.4g MB",
                       device->name, bytes / 1e6, (double)atomic_load(&device->held_bytes) / 1e6,
                       (double)device->info.memory_bytes / 1e6);
    return rd_fail(RADDLE_NO_MEMORY,
                   "out of memory on %s: no room for a buffer of %.1f MiB (the largest possible is %" PRId64 " MiB)",
                   device->name, bytes / (double)RD_MIB,
                   (device->largest_buffer ? device->largest_buffer : device->info.memory_bytes) / RD_MIB);
}

raddle_status rd_buffer_create(raddle_device *device, int64_t count, int64_t size, rd_buffer *out) {
    *out = (rd_buffer){0};
    RD_TRY(rd_device_check(device));
    int64_t bytes;
    raddle_status status = RADDLE_NO_MEMORY;
    if (rd_multiply(count, size, &bytes) && bytes <= device->info.memory_bytes) {
        if (bytes == 0) return RADDLE_OK;
        status = allocate(device, bytes, &out->handle);
        if (status == RADDLE_NO_MEMORY) {
            rd_free_idle_queues(device);
            status = allocate(device, bytes, &out->handle);
        }
    }
    if (status == RADDLE_NO_MEMORY) return fail_for_room(device, (double)count * (double)size);
    if (status == RADDLE_OK) out->bytes = bytes;
    return status;
}

raddle_status rd_buffer_borrow(raddle_device *device, const void *memory, int64_t bytes, rd_buffer *out) {
    *out = (rd_buffer){0};
    if (!rd_device_can(device, RD_CAN_BORROW))
        return rd_fail(RADDLE_UNAVAILABLE, "%s cannot use host memory in place", device->name);
    if (bytes > 0) *out = (rd_buffer){device->backend->borrow(memory), bytes, true};
    return RADDLE_OK;
}

void rd_buffer_free(raddle_device *device, rd_buffer *buffer) {
    if (buffer->handle && !buffer->is_borrowed && rd_device_is_ours(device)) {
        device->backend->release(device, buffer);
        atomic_fetch_sub(&device->held_bytes, buffer->bytes);
    }
    *buffer = (rd_buffer){0};
}

/* The new handle, or NULL if this needs a copy. */
static void *resize_in_place(raddle_device *device, const rd_buffer *buffer, int64_t bytes) {
    if (!device->backend->resize || buffer->is_borrowed || bytes > device->info.memory_bytes) return NULL;
    if (!claim(device, bytes - buffer->bytes)) return NULL;
    void *handle = device->backend->resize(buffer, bytes);
    if (!handle) atomic_fetch_sub(&device->held_bytes, bytes - buffer->bytes);
    return handle;
}

raddle_status rd_buffer_resize(rd_queue *queue, rd_buffer *buffer, int64_t bytes, int64_t kept) {
    raddle_device *device = queue->device;
    RD_TRY(rd_queue_finish(queue));
    rd_buffer resized = {resize_in_place(device, buffer, bytes), bytes, false};
    raddle_status status = RADDLE_OK;
    if (!resized.handle) {
        RD_TRY(rd_buffer_create(device, bytes, 1, &resized));
        status = rd_copy(queue, &resized, 0, buffer, 0, rd_min(kept, buffer->bytes));
        if (status == RADDLE_OK) status = rd_queue_finish(queue);
        rd_buffer_free(device, status == RADDLE_OK ? buffer : &resized);
    }
    if (status == RADDLE_OK) *buffer = resized;
    return status;
}
