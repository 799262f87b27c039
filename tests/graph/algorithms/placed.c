#include "graph/algorithms/placed.h"

#include "device/backend.h"
#include "device/handles.h"
#include "support/buffers.h"

enum { GUARD = 0xa5, GUARD_BYTES = 16 };

static uint8_t *image_of(const raddle_array *array, const void *rows) {
    const size_t bytes = (size_t)(array->offset + packed_bytes(array) + GUARD_BYTES);
    uint8_t *image = memset(test_malloc(bytes), GUARD, bytes);
    if (rows) memcpy(image + array->offset, rows, (size_t)packed_bytes(array));
    return image;
}

raddle_array placed(raddle_device *on, raddle_array host, int64_t offset) {
    raddle_array array = {sizeof array, host.type, NULL, host.rows, host.columns, .offset = offset};
    const int64_t bytes = offset + packed_bytes(&array) + GUARD_BYTES;
    uint8_t *image = image_of(&array, host.data);
    array.buffer = in_buffer(on, raddle_host_array(image, RADDLE_U8, bytes, 1), 0).buffer;
    test_free(image);
    return array;
}

void expect_and_free(const raddle_array *array, const void *rows) {
    const int64_t bytes = array->buffer->inner.bytes;
    uint8_t *found = test_malloc((size_t)bytes);
    const raddle_array all = {sizeof all, RADDLE_U8, .rows = bytes, .columns = 1, .buffer = array->buffer};
    fetch_and_free(array->buffer->device, all, found);
    uint8_t *expected = image_of(array, rows ? rows : found + array->offset);
    assert_memory_equal(found, expected, (size_t)bytes);
    test_free(expected);
    test_free(found);
}

static const rd_backend *real;
static traffic seen;

static raddle_status upload(rd_queue *queue, void *to, int64_t offset, const void *from, int64_t bytes) {
    seen.uploaded += bytes;
    return real->upload(queue, to, offset, from, bytes);
}

static raddle_status download(rd_queue *queue, void *to, void *from, int64_t offset, int64_t bytes) {
    seen.downloaded += bytes;
    return real->download(queue, to, from, offset, bytes);
}

traffic traffic_of(raddle_device *on) {
    static rd_backend watching;
    if (on->backend != &watching) {
        watching = *(real = on->backend);
        watching.upload = upload, watching.download = download;
        on->backend = &watching;
    }
    const traffic so_far = seen;
    seen = (traffic){0};
    return so_far;
}
