/* Arrays in a device's buffers. */
#ifndef TESTS_BUFFERS_H
#define TESTS_BUFFERS_H

#include "support/harness.h"

static inline int64_t packed_bytes(const raddle_array *array) {
    return array->rows * array->columns * raddle_type_bytes(array->type);
}

/* A copy of packed rows, `offset` bytes into a new buffer. */
static inline raddle_array in_buffer(raddle_device *on, raddle_array host, int64_t offset) {
    raddle_array moved = host;
    raddle_queue *queue;
    moved.data = NULL, moved.offset = offset;
    OK(raddle_buffer_create(on, offset + packed_bytes(&host), &moved.buffer));
    OK(raddle_queue_create(on, &queue));
    OK(raddle_buffer_write(queue, moved.buffer, offset, host.data, packed_bytes(&host)));
    raddle_queue_free(queue);
    return moved;
}

static inline void fetch_and_free(raddle_device *on, raddle_array array, void *to) {
    raddle_queue *queue;
    OK(raddle_queue_create(on, &queue));
    OK(raddle_buffer_read(queue, to, array.buffer, array.offset, packed_bytes(&array)));
    raddle_queue_free(queue);
    raddle_buffer_free(array.buffer);
}

#endif
