/* The cpu back end. Kernels were compiled with the library; queues do their work at once, on the thread pool. */
#include "device/backend.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/sizes.h"

#define PAGED_BYTES (4 * RD_MIB)

_Thread_local rd_cpu_group rd_this_group;

static raddle_status count_cpus(int *devices) {
    *devices = 1;
    return RADDLE_OK;
}

static raddle_status describe(raddle_device *device) {
    const char *vendor;
    rd_cpu_model(device->model, sizeof device->model, &vendor);
    (void)snprintf(device->vendor, sizeof device->vendor, "%s", vendor);
    device->info.memory_bytes = rd_host_memory_bytes();
    device->info.compute_units = rd_available_cpus();
    rd_isa isa;
    RD_TRY(rd_isa_choose(&isa));
    (void)snprintf(device->architecture, sizeof device->architecture, "%s", isa.name);
    device->abilities = isa.features | RD_CAN_F64 | RD_CAN_BORROW;
    return RADDLE_OK;
}

static raddle_status open_cpu(raddle_device *device) {
    device->info.compute_units = rd_pool_threads(device->pool);
    return RADDLE_OK;
}

static void close_cpu(raddle_device *device) { (void)device; }

static raddle_status allocate(raddle_device *device, int64_t bytes, void **handle) {
    (void)device;
    *handle = bytes >= PAGED_BYTES ? rd_pages_allocate(bytes) : rd_allocate_aligned(bytes);
    return *handle ? RADDLE_OK : RADDLE_NO_MEMORY;
}

static void release(raddle_device *device, const rd_buffer *buffer) {
    (void)device;
    if (buffer->bytes >= PAGED_BYTES) rd_pages_free(buffer->handle, buffer->bytes);
    else free(buffer->handle);
}

static void *resize(const rd_buffer *buffer, int64_t bytes) {
    return rd_min(buffer->bytes, bytes) >= PAGED_BYTES ? rd_pages_resize(buffer->handle, buffer->bytes, bytes) : NULL;
}

static void *borrow(const void *memory) { return (void *)memory; }

static raddle_status nothing_to_do(rd_queue *queue) {
    (void)queue;
    return RADDLE_OK;
}

static void destroy_queue(rd_queue *queue) { (void)queue; }

static raddle_status time_work(rd_queue *queue, rd_work_fn *work, void *context, double *seconds) {
    (void)queue;
    const double start = rd_seconds();
    RD_TRY(work(context));
    *seconds = rd_seconds() - start;
    return RADDLE_OK;
}

static raddle_status upload(rd_queue *queue, void *to, int64_t offset, const void *from, int64_t bytes) {
    rd_pool_copy(queue->device->pool, (char *)to + offset, from, bytes);
    return RADDLE_OK;
}

static raddle_status download(rd_queue *queue, void *to, void *from, int64_t offset, int64_t bytes) {
    return upload(queue, to, 0, (char *)from + offset, bytes);
}

static raddle_status copy(rd_queue *queue, void *to, int64_t to_offset, void *from, int64_t from_offset,
                          int64_t bytes) {
    return upload(queue, to, to_offset, (char *)from + from_offset, bytes);
}

static raddle_status fill(rd_queue *queue, void *to, int64_t offset, uint8_t value, int64_t bytes) {
    (void)queue;
    memset((char *)to + offset, value, (size_t)bytes);
    return RADDLE_OK;
}

static raddle_status load_program(raddle_device *device, const rd_source *source, const char *defines, bool is_cached,
                                  void **handle) {
    (void)defines, (void)is_cached;
    for (int level = 0; level < RD_MAX_LEVELS; level++)
        if (source->levels[level].kernels && rd_device_can(device, source->levels[level].needs))
            *handle = (void *)source->levels[level].kernels;
    return *handle ? RADDLE_OK : rd_fail(RADDLE_UNAVAILABLE, "%s was not compiled for this CPU", source->name);
}

static void unload_program(raddle_device *device, void *handle) {
    (void)device;
    (void)handle;
}

static raddle_status find_kernel(raddle_device *device, rd_kernel *kernel) {
    (void)device;
    for (const rd_cpu_kernel *entry = kernel->program->handle; entry->name; entry++)
        if (!strcmp(entry->name, kernel->name)) {
            kernel->handle = (void *)entry;
            kernel->group_size = entry->group_size;
            return RADDLE_OK;
        }
    return rd_fail(RADDLE_INVALID, "there is no such kernel");
}

static void release_kernel(rd_kernel *kernel) { (void)kernel; }

typedef struct {
    const rd_cpu_kernel *kernel;
    int64_t groups;
    void *arguments[RD_MAX_ARGUMENTS];
} launch_job;

static void run_group(void *context, int64_t group) {
    const launch_job *job = context;
    rd_this_group = (rd_cpu_group){group, job->groups};
    job->kernel->run(job->arguments);
}

static raddle_status launch(rd_queue *queue, const rd_kernel *kernel, int64_t groups, const rd_argument *arguments,
                            int count) {
    launch_job job; /* not cleared, which a tiny call would feel */
    job.kernel = kernel->handle;
    job.groups = groups;
    bool match = count == job.kernel->argument_count;
    for (int i = 0; i < count && match; i++) {
        match = arguments[i].bytes == job.kernel->argument_bytes[i];
        job.arguments[i] = arguments[i].buffer ? arguments[i].buffer->handle : (void *)arguments[i].value;
    }
    if (!match) return rd_fail(RADDLE_INVALID, "kernel %s was given other arguments than it declares", kernel->name);
    rd_pool_run(queue->device->pool, groups, run_group, &job);
    return RADDLE_OK;
}

const rd_backend rd_cpu_backend = {.name = "cpu",
                                   .survives_fork = true,
                                   .count = count_cpus,
                                   .describe = describe,
                                   .open = open_cpu,
                                   .close = close_cpu,
                                   .allocate = allocate,
                                   .release = release,
                                   .resize = resize,
                                   .borrow = borrow,
                                   .create_queue = nothing_to_do,
                                   .destroy_queue = destroy_queue,
                                   .finish = nothing_to_do,
                                   .time = time_work,
                                   .upload = upload,
                                   .download = download,
                                   .copy = copy,
                                   .fill = fill,
                                   .load_program = load_program,
                                   .unload_program = unload_program,
                                   .find_kernel = find_kernel,
                                   .release_kernel = release_kernel,
                                   .launch = launch};
