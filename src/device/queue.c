/* Queues with their scratch memory, and transfers. */
#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "device/backend.h"

/* The most scratch memory that a device keeps between calls. */
#define IDLE_SCRATCH_BYTES (240 * RD_MIB)

static void free_slot(rd_queue *queue, int slot) {
    atomic_fetch_sub(&queue->device->scratch_bytes, queue->scratch[slot].bytes);
    rd_buffer_free(queue->device, &queue->scratch[slot]);
}

static raddle_status fill_slot(rd_queue *queue, int slot, int64_t bytes) {
    RD_TRY(rd_buffer_create(queue->device, bytes, 1, &queue->scratch[slot]));
    atomic_fetch_add(&queue->device->scratch_bytes, bytes);
    return RADDLE_OK;
}

static int64_t scratch_bytes(const rd_queue *queue) {
    int64_t bytes = 0;
    for (int slot = 0; slot < RD_SCRATCH_SLOTS; slot++) bytes += queue->scratch[slot].bytes;
    return bytes;
}

static void destroy(rd_queue *queue) {
    for (int slot = 0; slot < RD_SCRATCH_SLOTS; slot++) free_slot(queue, slot);
    queue->device->backend->destroy_queue(queue);
    free(queue);
}

static rd_queue *take_idle(raddle_device *device) {
    rd_runtime_lock();
    rd_queue *queue = device->idle_queues;
    if (queue) device->idle_queues = queue->next_idle;
    rd_runtime_unlock();
    return queue;
}

void rd_free_idle_queues(raddle_device *device) {
    for (rd_queue *queue; (queue = take_idle(device));) destroy(queue);
}

static raddle_status create(raddle_device *device, rd_queue kind, void *native, rd_queue **out) {
    rd_queue *queue = rd_allocate(1, sizeof *queue);
    if (!queue) return RADDLE_NO_MEMORY;
    *queue = kind;
    queue->device = device;
    const raddle_status status =
        kind.is_adopted ? device->backend->adopt_queue(queue, native) : device->backend->create_queue(queue);
    if (status == RADDLE_OK) *out = queue;
    else destroy(queue);
    return status;
}

raddle_status rd_queue_take_as_left(raddle_device *device, rd_queue **out) {
    *out = NULL;
    RD_TRY(rd_device_check(device));
    *out = take_idle(device);
    return *out ? RADDLE_OK : create(device, (rd_queue){0}, NULL, out);
}

raddle_status rd_queue_take(raddle_device *device, rd_queue **out) {
    RD_TRY(rd_queue_take_as_left(device, out));
    if (scratch_bytes(*out) > rd_scratch_allowance(device, IDLE_SCRATCH_BYTES))
        for (int slot = 0; slot < RD_SCRATCH_SLOTS; slot++) free_slot(*out, slot);
    return RADDLE_OK;
}

raddle_status rd_queue_take_timed(raddle_device *device, rd_queue **out) {
    *out = NULL;
    RD_TRY(rd_device_check(device));
    return create(device, (rd_queue){.is_timed = true}, NULL, out);
}

raddle_status rd_queue_time(rd_queue *queue, rd_work_fn *work, void *context, double *seconds) {
    return queue->device->backend->time(queue, work, context, seconds);
}

raddle_status rd_queue_adopt(raddle_device *device, void *native, rd_queue **out) {
    *out = NULL;
    RD_TRY(rd_device_check(device));
    if (!device->backend->adopt_queue) return rd_fail(RADDLE_INVALID, "%s has no queues to adopt", device->name);
    return create(device, (rd_queue){.is_adopted = true}, native, out);
}

static int64_t idle_scratch_bytes(const raddle_device *device) {
    int64_t bytes = 0;
    for (const rd_queue *idle = device->idle_queues; idle; idle = idle->next_idle) bytes += scratch_bytes(idle);
    return bytes;
}

int64_t rd_idle_scratch_bytes(const raddle_device *device) {
    rd_runtime_lock();
    const int64_t bytes = idle_scratch_bytes(device);
    rd_runtime_unlock();
    return bytes;
}

raddle_status rd_queue_return(rd_queue *queue, raddle_status status) {
    if (!queue) return status;
    raddle_device *device = queue->device;
    rd_failure first;
    rd_keep_failure(&first, status);
    const raddle_status finished = rd_queue_finish(queue);
    rd_runtime_lock();
    const bool keep = finished == RADDLE_OK && !queue->has_torn && !queue->is_adopted && !queue->is_timed &&
                      scratch_bytes(queue) + idle_scratch_bytes(device) <= IDLE_SCRATCH_BYTES;
    if (keep) {
        queue->next_idle = device->idle_queues;
        device->idle_queues = queue;
    }
    rd_runtime_unlock();
    if (!keep) destroy(queue);
    return status != RADDLE_OK ? rd_restore_failure(&first) : finished;
}

raddle_status rd_queue_reserve(rd_queue *queue, const int64_t bytes[RD_SCRATCH_SLOTS], int64_t budget) {
    int64_t total = 0;
    for (int slot = 0; slot < RD_SCRATCH_SLOTS; slot++) total += rd_max(bytes[slot], queue->scratch[slot].bytes);
    for (int slot = 0; slot < RD_SCRATCH_SLOTS; slot++) {
        const int64_t held = queue->scratch[slot].bytes;
        if (held < bytes[slot] || (held > bytes[slot] && total > budget)) free_slot(queue, slot);
    }
    for (int slot = 0; slot < RD_SCRATCH_SLOTS; slot++)
        if (queue->scratch[slot].bytes < bytes[slot]) RD_TRY(fill_slot(queue, slot, bytes[slot]));
    return RADDLE_OK;
}

raddle_status rd_queue_reserve_slot(rd_queue *queue, int slot, int64_t bytes) {
    if (queue->scratch[slot].bytes >= bytes) return RADDLE_OK;
    RD_TRY(rd_queue_finish(queue));
    free_slot(queue, slot);
    return fill_slot(queue, slot, bytes);
}

raddle_status rd_queue_finish(rd_queue *queue) { return queue->device->backend->finish(queue); }

raddle_status rd_queue_settle(rd_queue *queue, raddle_status status) {
    if (!queue) return status;
    if (status == RADDLE_OK) return rd_queue_finish(queue);
    rd_failure first;
    rd_keep_failure(&first, status);
    (void)rd_queue_finish(queue);
    return rd_restore_failure(&first);
}

bool rd_is_accepted(rd_queue *queue, raddle_status status) {
    queue->has_overwritten = true;
    if (status == RADDLE_OK) return true;
    queue->has_torn |= rd_queue_finish(queue) != RADDLE_OK;
    rd_free_idle_queues(queue->device);
    return false;
}

void rd_begin_overwrite(rd_queue *queue) { queue->overwrites++; }

raddle_status rd_end_overwrite(rd_queue *queue, raddle_status status) {
    status = rd_queue_settle(queue, status);
    queue->has_torn |= status != RADDLE_OK && queue->has_overwritten;
    if (--queue->overwrites == 0) queue->has_overwritten = false;
    return status;
}

static raddle_status check_range(const rd_buffer *buffer, int64_t offset, int64_t bytes) {
    if (offset >= 0 && bytes >= 0 && offset <= buffer->bytes - bytes) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "%" PRId64 " bytes at offset %" PRId64 " do not lie in a buffer of %" PRId64, bytes,
                   offset, buffer->bytes);
}

static raddle_status check_target(const rd_buffer *buffer, int64_t offset, int64_t bytes) {
    if (buffer->is_borrowed) return rd_fail(RADDLE_INVALID, "a borrowed buffer cannot be written");
    return check_range(buffer, offset, bytes);
}

raddle_status rd_upload(rd_queue *queue, const rd_buffer *to, int64_t offset, const void *from, int64_t bytes) {
    RD_TRY(check_target(to, offset, bytes));
    return bytes ? RD_SUBMIT(queue, upload, to->handle, offset, from, bytes) : RADDLE_OK;
}

raddle_status rd_download(rd_queue *queue, void *to, const rd_buffer *from, int64_t offset, int64_t bytes) {
    RD_TRY(check_range(from, offset, bytes));
    return bytes ? RD_SUBMIT(queue, download, to, from->handle, offset, bytes) : RADDLE_OK;
}

raddle_status rd_copy(rd_queue *queue, const rd_buffer *to, int64_t to_offset, const rd_buffer *from,
                      int64_t from_offset, int64_t bytes) {
    RD_TRY(check_target(to, to_offset, bytes));
    RD_TRY(check_range(from, from_offset, bytes));
    return bytes ? RD_SUBMIT(queue, copy, to->handle, to_offset, from->handle, from_offset, bytes) : RADDLE_OK;
}

raddle_status rd_fill(rd_queue *queue, const rd_buffer *to, int64_t offset, uint8_t value, int64_t bytes) {
    RD_TRY(check_target(to, offset, bytes));
    return bytes ? RD_SUBMIT(queue, fill, to->handle, offset, value, bytes) : RADDLE_OK;
}
