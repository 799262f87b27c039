/* A back end that can fail, in front of a real one. */
#include "device/backend.h"
#include "base/error.h"
#include "faults/injection.h"

static const rd_backend *real;
static _Atomic int64_t objects, submissions_left = INT64_MAX;

void refuse_work_after(int64_t submissions) { submissions_left = submissions; }

int64_t count_device_objects(void) { return objects; }

static raddle_status outcome(fault_kind kind) {
    const bool is_down = kind >= LAUNCH && submissions_left-- <= 0;
    if (!is_down && !is_struck(kind)) return RADDLE_OK;
    return rd_fail(kind == DEVICE_MEMORY ? RADDLE_NO_MEMORY : RADDLE_DEVICE_FAILED, "an injected fault");
}

static raddle_status counted(raddle_status status) {
    objects += status == RADDLE_OK;
    return status;
}

static raddle_status allocate(raddle_device *on, int64_t bytes, void **handle) {
    RD_TRY(outcome(DEVICE_MEMORY));
    return counted(real->allocate(on, bytes, handle));
}

static void release(raddle_device *on, const rd_buffer *buffer) {
    objects--;
    real->release(on, buffer);
}

static raddle_status load_program(raddle_device *on, const rd_source *source, const char *defines, bool is_cached,
                                  void **handle) {
    RD_TRY(outcome(COMPILE));
    return counted(real->load_program(on, source, defines, is_cached, handle));
}

static void unload_program(raddle_device *on, void *handle) {
    objects--;
    real->unload_program(on, handle);
}

static raddle_status find_kernel(raddle_device *on, rd_kernel *kernel) {
    RD_TRY(outcome(COMPILE));
    return real->find_kernel(on, kernel);
}

static raddle_status launch(rd_queue *queue, const rd_kernel *kernel, int64_t groups, const rd_argument *arguments,
                            int count) {
    RD_TRY(outcome(LAUNCH));
    return real->launch(queue, kernel, groups, arguments, count);
}

static raddle_status upload(rd_queue *queue, void *to, int64_t offset, const void *from, int64_t bytes) {
    RD_TRY(outcome(TRANSFER));
    return real->upload(queue, to, offset, from, bytes);
}

static raddle_status download(rd_queue *queue, void *to, void *from, int64_t offset, int64_t bytes) {
    RD_TRY(outcome(TRANSFER));
    return real->download(queue, to, from, offset, bytes);
}

static raddle_status copy(rd_queue *queue, void *to, int64_t to_offset, void *from, int64_t from_offset,
                          int64_t bytes) {
    RD_TRY(outcome(TRANSFER));
    return real->copy(queue, to, to_offset, from, from_offset, bytes);
}

static raddle_status fill(rd_queue *queue, void *to, int64_t offset, uint8_t value, int64_t bytes) {
    RD_TRY(outcome(TRANSFER));
    return real->fill(queue, to, offset, value, bytes);
}

void make_fallible(raddle_device *opened) {
    static rd_backend fallible;
    real = opened->backend;
    fallible = *real;
    fallible.allocate = allocate, fallible.release = release;
    fallible.load_program = load_program, fallible.unload_program = unload_program, fallible.find_kernel = find_kernel;
    fallible.launch = launch;
    fallible.upload = upload, fallible.download = download, fallible.copy = copy, fallible.fill = fill;
    opened->backend = &fallible;
}
