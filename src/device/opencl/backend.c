/* The opencl back end: memory, queues and kernels. Devices are in platforms.c. */
#include <pthread.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/process.h"
#include "device/cache.h"
#include "device/opencl/driver.h"
#include "device/opencl/log.h"

#define NO_EVENTS 0, NULL, NULL

extern const char rd_opencl_dialect[];

/* A cl_kernel holds its arguments until it is queued, so launches take turns. */
typedef struct {
    cl_kernel kernel;
    pthread_mutex_t lock;
} guarded_kernel;

/* Drivers put off allocating until first use. Touching the buffer makes a full device fail here, not mid-operation. */
static raddle_status allocate(raddle_device *device, int64_t bytes, void **handle) {
    const rd_opencl_device *own = device->state;
    const char zero = 0;
    cl_int result;
    cl_mem memory = rd_cl.clCreateBuffer(own->context, own->memory_flags, (size_t)bytes, NULL, &result);
    if (!result) result = rd_cl.clEnqueueFillBuffer(own->service, memory, &zero, 1, 0, 1, NO_EVENTS);
    if (!result) result = rd_cl.clFinish(own->service);
    if (!result) *handle = memory;
    else if (memory) (void)rd_cl.clReleaseMemObject(memory);
    if (result == CL_INVALID_BUFFER_SIZE || result == CL_OUT_OF_RESOURCES) result = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return rd_opencl_check(result, "allocate");
}

static void release(raddle_device *device, const rd_buffer *buffer) {
    (void)device;
    (void)rd_cl.clReleaseMemObject(buffer->handle);
}

static raddle_status check_adopted(raddle_device *device, void *native, int64_t bytes) {
    const rd_opencl_device *own = device->state;
    void *context = NULL;
    size_t size = 0;
    cl_int result = rd_cl.clGetMemObjectInfo(native, CL_MEM_CONTEXT, sizeof context, &context, NULL);
    if (!result) result = rd_cl.clGetMemObjectInfo(native, CL_MEM_SIZE, sizeof size, &size, NULL);
    RD_TRY(rd_opencl_check(result, "examine the cl_mem"));
    if (context != own->context) return rd_fail(RADDLE_INVALID, "the cl_mem is not of the device's context");
    if (size < (size_t)bytes) return rd_fail(RADDLE_INVALID, "the cl_mem has %zu bytes, not %" PRId64, size, bytes);
    return RADDLE_OK;
}

static raddle_status adopt_queue(rd_queue *queue, void *native) {
    const rd_opencl_device *own = queue->device->state;
    void *context = NULL, *id = NULL;
    cl_ulong properties = 0;
    if (!native) return rd_fail(RADDLE_INVALID, "the cl_command_queue is NULL");
    cl_int result = rd_cl.clGetCommandQueueInfo(native, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    if (!result) result = rd_cl.clGetCommandQueueInfo(native, CL_QUEUE_DEVICE, sizeof id, &id, NULL);
    if (!result)
        result = rd_cl.clGetCommandQueueInfo(native, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    RD_TRY(rd_opencl_check(result, "examine the cl_command_queue"));
    if (context != own->context || id != own->device)
        return rd_fail(RADDLE_INVALID, "the cl_command_queue is not of this device and its context");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return rd_fail(RADDLE_INVALID, "the cl_command_queue runs its work out of order");
    RD_TRY(rd_opencl_check(rd_cl.clRetainCommandQueue(native), "retain the cl_command_queue"));
    queue->handle = native;
    return RADDLE_OK;
}

static raddle_status create_queue(rd_queue *queue) {
    const rd_opencl_device *own = queue->device->state;
    cl_int result;
    queue->handle =
        rd_cl.clCreateCommandQueue(own->context, own->device, queue->is_timed ? CL_QUEUE_PROFILING_ENABLE : 0, &result);
    return rd_opencl_check(result, "create a queue");
}

static void destroy_queue(rd_queue *queue) {
    if (queue->handle) (void)rd_cl.clReleaseCommandQueue(queue->handle);
}

static raddle_status finish(rd_queue *queue) {
    return rd_opencl_check(rd_cl.clFinish(queue->handle), "finish its work");
}

static raddle_status mark(rd_queue *queue, cl_event *event) {
    const cl_int result = rd_cl.clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, event);
    return rd_opencl_check(result ? result : rd_cl.clFlush(queue->handle), "read its clock");
}

static raddle_status time_work(rd_queue *queue, rd_work_fn *work, void *context, double *seconds) {
    cl_event marks[2] = {NULL, NULL};
    cl_ulong nanoseconds[2] = {0, 0};
    const double start = rd_seconds();
    raddle_status status = mark(queue, &marks[0]);
    if (status == RADDLE_OK) status = work(context);
    if (status == RADDLE_OK) status = mark(queue, &marks[1]);
    if (status == RADDLE_OK) status = finish(queue);
    *seconds = rd_seconds() - start; /* for a driver that gives markers no time */
    for (int i = 0; i < 2 && marks[i]; i++) {
        (void)rd_cl.clGetEventProfilingInfo(marks[i], CL_PROFILING_COMMAND_END, sizeof(cl_ulong), &nanoseconds[i],
                                            NULL);
        (void)rd_cl.clReleaseEvent(marks[i]);
    }
    if (nanoseconds[0] && nanoseconds[1] > nanoseconds[0]) *seconds = 1e-9 * (double)(nanoseconds[1] - nanoseconds[0]);
    return status;
}

static raddle_status upload(rd_queue *queue, void *to, int64_t offset, const void *from, int64_t bytes) {
    return rd_opencl_check(
        rd_cl.clEnqueueWriteBuffer(queue->handle, to, CL_TRUE, (size_t)offset, (size_t)bytes, from, NO_EVENTS),
        "upload");
}

static raddle_status download(rd_queue *queue, void *to, void *from, int64_t offset, int64_t bytes) {
    return rd_opencl_check(
        rd_cl.clEnqueueReadBuffer(queue->handle, from, CL_TRUE, (size_t)offset, (size_t)bytes, to, NO_EVENTS),
        "download");
}

static raddle_status copy(rd_queue *queue, void *to, int64_t to_offset, void *from, int64_t from_offset,
                          int64_t bytes) {
    return rd_opencl_check(rd_cl.clEnqueueCopyBuffer(queue->handle, from, to, (size_t)from_offset, (size_t)to_offset,
                                                     (size_t)bytes, NO_EVENTS),
                           "copy");
}

static raddle_status fill(rd_queue *queue, void *to, int64_t offset, uint8_t value, int64_t bytes) {
    return rd_opencl_check(
        rd_cl.clEnqueueFillBuffer(queue->handle, to, &value, 1, (size_t)offset, (size_t)bytes, NO_EVENTS), "fill");
}

/* OpenCL has no call to pin memory, but drivers pin what they are asked to allocate on the host. */
static raddle_status pin(raddle_device *device, rd_pinned *pinned) {
    const rd_opencl_device *own = device->state;
    const size_t bytes = (size_t)pinned->bytes;
    cl_int result;
    pinned->handle =
        rd_cl.clCreateBuffer(own->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &result);
    if (!result)
        pinned->data = rd_cl.clEnqueueMapBuffer(own->service, pinned->handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                bytes, NO_EVENTS, &result);
    if (result && pinned->handle) (void)rd_cl.clReleaseMemObject(pinned->handle);
    return rd_opencl_check(result == CL_INVALID_BUFFER_SIZE ? CL_OUT_OF_HOST_MEMORY : result, "pin host memory");
}

static void unpin(raddle_device *device, const rd_pinned *pinned) {
    const rd_opencl_device *own = device->state;
    (void)rd_cl.clEnqueueUnmapMemObject(own->service, pinned->handle, pinned->data, NO_EVENTS);
    (void)rd_cl.clFinish(own->service);
    (void)rd_cl.clReleaseMemObject(pinned->handle);
}

static raddle_status send_pinned(rd_queue *queue, void *to, const void *from, int64_t bytes) {
    return rd_opencl_check(rd_cl.clEnqueueWriteBuffer(queue->handle, to, CL_FALSE, 0, (size_t)bytes, from, NO_EVENTS),
                           "upload");
}

static raddle_status receive_pinned(rd_queue *queue, void *to, void *from, int64_t bytes) {
    const cl_int result = rd_cl.clEnqueueReadBuffer(queue->handle, from, CL_FALSE, 0, (size_t)bytes, to, NO_EVENTS);
    return rd_opencl_check(result ? result : rd_cl.clFlush(queue->handle), "download");
}

static raddle_status fail_with_log(const rd_opencl_device *own, cl_program program, cl_int result) {
    size_t size = 0;
    (void)rd_cl.clGetProgramBuildInfo(program, own->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = rd_allocate((int64_t)size + 1, 1);
    if (!log) return RADDLE_NO_MEMORY;
    (void)rd_cl.clGetProgramBuildInfo(program, own->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    rd_set_error("OpenCL error %d\n%s", (int)result, log);
    free(log);
    return RADDLE_DEVICE_FAILED;
}

/* Takes over the program. */
static raddle_status build(const rd_opencl_device *own, cl_program program, void **handle) {
    const cl_int result = rd_cl.clBuildProgram(program, 1, &own->device, own->options, NULL, NULL);
    const raddle_status status = result ? fail_with_log(own, program, result) : RADDLE_OK;
    if (status == RADDLE_OK) *handle = program;
    else (void)rd_cl.clReleaseProgram(program);
    return status;
}

static raddle_status load_binary(raddle_device *device, const rd_bytes *binary, void **handle) {
    const rd_opencl_device *own = device->state;
    const unsigned char *data = (const unsigned char *)binary->data;
    const size_t size = (size_t)binary->size;
    cl_int result;
    cl_program program = rd_cl.clCreateProgramWithBinary(own->context, 1, &own->device, &size, &data, NULL, &result);
    RD_TRY(rd_opencl_check(result, "load the code"));
    return build(own, program, handle);
}

static raddle_status compile(raddle_device *device, const char *text, void **handle, rd_bytes *binary) {
    const rd_opencl_device *own = device->state;
    cl_int result;
    cl_program program = rd_cl.clCreateProgramWithSource(own->context, 1, &text, NULL, &result);
    RD_TRY(rd_opencl_check(result, "take the source"));
    const raddle_status status = build(own, program, handle);
    if (status != RADDLE_OK) rd_opencl_place_errors(text);
    RD_TRY(status);
    cl_uint devices = 0; /* an adopted context may have several, and then there is a list of binaries */
    (void)rd_cl.clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof devices, &devices, NULL);
    size_t size = 0;
    if (devices != 1 || rd_cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL))
        return RADDLE_OK;
    char *data = rd_allocate((int64_t)size, 1);
    binary->data = data;
    if (data && !rd_cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof data, &data, NULL))
        binary->size = (int64_t)size;
    return RADDLE_OK;
}

static raddle_status load_program(raddle_device *device, const rd_source *source, const char *defines, bool is_cached,
                                  void **handle) {
    const rd_opencl_device *own = device->state;
    const rd_compiler compiler = {rd_opencl_dialect, own->options, compile, load_binary};
    rd_shield shield;
    rd_shield_raise(&shield);
    const raddle_status status = rd_load_cached(device, &compiler, source, defines, is_cached, handle);
    rd_shield_lower(&shield);
    return status;
}

static void unload_program(raddle_device *device, void *handle) {
    (void)device;
    (void)rd_cl.clReleaseProgram(handle);
}

static raddle_status find_kernel(raddle_device *device, rd_kernel *kernel) {
    const rd_opencl_device *own = device->state;
    guarded_kernel *guarded = kernel->handle = rd_allocate(1, sizeof *guarded);
    if (!guarded) return RADDLE_NO_MEMORY;
    pthread_mutex_init(&guarded->lock, NULL);
    cl_int result;
    size_t shape[3] = {0};
    cl_ulong shared_bytes = 0;
    guarded->kernel = rd_cl.clCreateKernel(kernel->program->handle, kernel->name, &result);
    if (!result)
        result = rd_cl.clGetKernelWorkGroupInfo(guarded->kernel, own->device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                                sizeof shape, shape, NULL);
    if (!result)
        result = rd_cl.clGetKernelWorkGroupInfo(guarded->kernel, own->device, CL_KERNEL_LOCAL_MEM_SIZE,
                                                sizeof shared_bytes, &shared_bytes, NULL);
    RD_TRY(rd_opencl_check(result, "prepare it"));
    kernel->group_size = (int)shape[0];
    if (shape[0] > own->largest_group || shared_bytes > own->shared_bytes)
        return rd_fail(RADDLE_DEVICE_FAILED,
                       "its %zu threads and %" PRIu64 " bytes of shared memory do not fit the device", shape[0],
                       shared_bytes);
    return RADDLE_OK;
}

static void release_kernel(rd_kernel *kernel) {
    guarded_kernel *guarded = kernel->handle;
    if (guarded->kernel) (void)rd_cl.clReleaseKernel(guarded->kernel);
    pthread_mutex_destroy(&guarded->lock);
    free(guarded);
}

static raddle_status launch(rd_queue *queue, const rd_kernel *kernel, int64_t groups, const rd_argument *arguments,
                            int count) {
    guarded_kernel *guarded = kernel->handle;
    const size_t local = (size_t)kernel->group_size, global = (size_t)groups * local;
    cl_int result = 0;
    pthread_mutex_lock(&guarded->lock);
    for (int i = 0; i < count && !result; i++) {
        const rd_buffer *buffer = arguments[i].buffer;
        result =
            buffer ? rd_cl.clSetKernelArg(guarded->kernel, (cl_uint)i, sizeof buffer->handle, &buffer->handle)
                   : rd_cl.clSetKernelArg(guarded->kernel, (cl_uint)i, (size_t)arguments[i].bytes, arguments[i].value);
    }
    if (!result)
        result = rd_cl.clEnqueueNDRangeKernel(queue->handle, guarded->kernel, 1, NULL, &global, &local, NO_EVENTS);
    pthread_mutex_unlock(&guarded->lock);
    if (!result) result = rd_cl.clFlush(queue->handle); /* or it may wait while the host attends to another queue */
    return rd_opencl_check(result, "launch a kernel");
}

const rd_backend rd_opencl_backend = {.name = "opencl",
                                      .compiles = true,
                                      .count = rd_opencl_count,
                                      .describe = rd_opencl_describe,
                                      .open = rd_opencl_open,
                                      .close = rd_opencl_close,
                                      .allocate = allocate,
                                      .release = release,
                                      .check_adopted = check_adopted,
                                      .create_queue = create_queue,
                                      .adopt_queue = adopt_queue,
                                      .destroy_queue = destroy_queue,
                                      .finish = finish,
                                      .time = time_work,
                                      .upload = upload,
                                      .download = download,
                                      .copy = copy,
                                      .fill = fill,
                                      .pin = pin,
                                      .unpin = unpin,
                                      .send = send_pinned,
                                      .receive = receive_pinned,
                                      .load_program = load_program,
                                      .unload_program = unload_program,
                                      .find_kernel = find_kernel,
                                      .release_kernel = release_kernel,
                                      .launch = launch};
