/* The cuda back end: devices, memory and kernels. Queues and transfers are in stream.c. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/sizes.h"
#include "device/cache.h"
#include "device/cuda/driver.h"

#define RD_TABLE rd_cuda_table
static const rd_symbol symbols[] = {RD_CUDA_FUNCTIONS(RD_AS_SYMBOL)};

rd_cuda_table rd_cuda;

static char load_problem[RD_MESSAGE_BYTES];

raddle_status rd_cuda_check(CUresult result, const char *action) {
    if (!result) return RADDLE_OK;
    const char *text = NULL;
    (void)rd_cuda.cuGetErrorString(result, &text);
    return rd_fail(result == CUDA_ERROR_OUT_OF_MEMORY ? RADDLE_NO_MEMORY : RADDLE_DEVICE_FAILED,
                   "CUDA could not %s: %s (error %u)", action, text ? text : "unknown error", result);
}

raddle_status rd_cuda_enter(const raddle_device *device) {
    const rd_cuda_device *own = device->state;
    return rd_cuda_check(rd_cuda.cuCtxPushCurrent_v2(own->context), "enter its context");
}

raddle_status rd_cuda_leave(CUresult result, const char *action) {
    CUcontext ours;
    (void)rd_cuda.cuCtxPopCurrent_v2(&ours);
    return rd_cuda_check(result, action);
}

static void load_driver(void) {
    if (rd_load_library("libcuda.so.1", symbols, RD_COUNT(symbols), &rd_cuda) != RADDLE_OK)
        (void)snprintf(load_problem, sizeof load_problem, "no NVIDIA driver: %s", raddle_last_error());
    else if (rd_cuda_check(rd_cuda.cuInit(0), "start") != RADDLE_OK)
        (void)snprintf(load_problem, sizeof load_problem, "%s", raddle_last_error());
}

static raddle_status count_cards(int *devices) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load_driver);
    if (*load_problem) return rd_fail(RADDLE_UNAVAILABLE, "%s", load_problem);
    RD_TRY(rd_cuda_check(rd_cuda.cuDeviceGetCount(devices), "count its devices"));
    return *devices ? RADDLE_OK : rd_fail(RADDLE_UNAVAILABLE, "the NVIDIA driver found no GPU");
}

static raddle_status examine(raddle_device *device, rd_cuda_device *own) {
    int driver = 0, major = 0, minor = 0;
    size_t memory = 0;
    CUresult result = rd_cuda.cuDeviceGet(&own->device, device->number);
    const CUdevice card = own->device;
    if (!result) result = rd_cuda.cuDriverGetVersion(&driver);
    if (!result) result = rd_cuda.cuDeviceGetName(device->model, sizeof device->model, card);
    if (!result) result = rd_cuda.cuDeviceTotalMem_v2(&memory, card);
    if (!result) result = rd_cuda.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, card);
    if (!result) result = rd_cuda.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, card);
    if (!result)
        result =
            rd_cuda.cuDeviceGetAttribute(&device->info.compute_units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, card);
    RD_TRY(rd_cuda_check(result, "describe the device"));
    (void)snprintf(device->vendor, sizeof device->vendor, "nvidia");
    (void)snprintf(device->architecture, sizeof device->architecture, "sm_%d%d", major, minor);
    (void)snprintf(device->driver, sizeof device->driver, "CUDA %d.%d", driver / 1000, driver % 1000 / 10);
    device->info.memory_bytes = (int64_t)memory;
    device->info.is_gpu = 1;
    RD_TRY(rd_cuda_choose_target(driver / 1000, 10 * major + minor, &own->target));
    device->abilities = RD_CAN_F64 | RD_CAN_OVERLAP | (own->target.capability >= 80 ? RD_CAN_MMA : 0) |
                        (own->target.capability == 90 && !own->target.is_ptx ? RD_CAN_WGMMA : 0);
    return RADDLE_OK;
}

static raddle_status describe(raddle_device *device) {
    rd_cuda_device unused = {0};
    return examine(device, &unused);
}

static raddle_status open_card(raddle_device *device) {
    rd_cuda_device *own = device->state = rd_allocate(1, sizeof *own);
    if (!own) return RADDLE_NO_MEMORY;
    RD_TRY(examine(device, own));
    return rd_cuda_check(rd_cuda.cuDevicePrimaryCtxRetain(&own->context, own->device), "open the device");
}

static void close_card(raddle_device *device) {
    rd_cuda_device *own = device->state;
    if (own && own->context) (void)rd_cuda.cuDevicePrimaryCtxRelease_v2(own->device);
    free(own);
}

static raddle_status allocate(raddle_device *device, int64_t bytes, void **handle) {
    CUdeviceptr address = 0;
    RD_TRY(RD_CUDA_IN(device, "allocate", rd_cuda.cuMemAlloc_v2(&address, (size_t)bytes)));
    *handle = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr): CUDA's addresses are integers */
    return RADDLE_OK;
}

static void release(raddle_device *device, const rd_buffer *buffer) {
    (void)RD_CUDA_IN(device, "free memory", rd_cuda.cuMemFree_v2(rd_cuda_address(buffer->handle, 0)));
}

static raddle_status load_binary(raddle_device *device, const rd_bytes *binary, void **handle) {
    CUmodule module = NULL;
    RD_TRY(RD_CUDA_IN(device, "load the code", rd_cuda.cuModuleLoadData(&module, binary->data)));
    *handle = module;
    return RADDLE_OK;
}

static raddle_status compile(raddle_device *device, const char *text, void **handle, rd_bytes *binary) {
    const rd_cuda_device *own = device->state;
    RD_TRY(rd_cuda_compile(&own->target, text, binary));
    return load_binary(device, binary, handle);
}

static raddle_status load_program(raddle_device *device, const rd_source *source, const char *defines, bool is_cached,
                                  void **handle) {
    const rd_cuda_device *own = device->state;
    const rd_compiler compiler = {rd_cuda_dialect, own->target.options, compile, load_binary};
    return rd_load_cached(device, &compiler, source, defines, is_cached, handle);
}

static void unload_program(raddle_device *device, void *handle) {
    (void)RD_CUDA_IN(device, "unload code", rd_cuda.cuModuleUnload(handle));
}

/* The group's size comes from the kernel's launch bounds, and its shared memory from RD_DYNAMIC_SHARED. */
static CUresult read_kernel(rd_kernel *kernel) {
    CUmodule module = kernel->program->handle;
    CUfunction function = NULL;
    CUdeviceptr symbol;
    size_t size = 0;
    CUresult result = rd_cuda.cuModuleGetFunction(&function, module, kernel->name);
    kernel->handle = function;
    if (!result)
        result = rd_cuda.cuFuncGetAttribute(&kernel->group_size, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    if (result || !strstr(kernel->program->source->text, "\nRD_DYNAMIC_SHARED(")) return result;
    result = rd_cuda.cuModuleGetGlobal_v2(&symbol, &size, module, "rd_dynamic_shared_size");
    kernel->shared_bytes = (int)size;
    if (result) return result;
    return rd_cuda.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel->shared_bytes);
}

static raddle_status find_kernel(raddle_device *device, rd_kernel *kernel) {
    return RD_CUDA_IN(device, "prepare it", read_kernel(kernel));
}

static void release_kernel(rd_kernel *kernel) { (void)kernel; }

static raddle_status launch(rd_queue *queue, const rd_kernel *kernel, int64_t groups, const rd_argument *arguments,
                            int count) {
    void *values[RD_MAX_ARGUMENTS];
    for (int i = 0; i < count; i++)
        values[i] = arguments[i].buffer ? (void *)&arguments[i].buffer->handle : (void *)arguments[i].value;
    return RD_CUDA_IN(queue->device, "launch a kernel",
                      rd_cuda.cuLaunchKernel(kernel->handle, (unsigned)groups, 1, 1, (unsigned)kernel->group_size, 1, 1,
                                             (unsigned)kernel->shared_bytes, rd_cuda_stream(queue), values, NULL));
}

const rd_backend rd_cuda_backend = {.name = "cuda",
                                    .compiles = true,
                                    .count = count_cards,
                                    .describe = describe,
                                    .open = open_card,
                                    .close = close_card,
                                    .allocate = allocate,
                                    .release = release,
                                    .create_queue = rd_cuda_create_queue,
                                    .adopt_queue = rd_cuda_adopt_queue,
                                    .destroy_queue = rd_cuda_destroy_queue,
                                    .finish = rd_cuda_finish,
                                    .time = rd_cuda_time,
                                    .upload = rd_cuda_upload,
                                    .download = rd_cuda_download,
                                    .copy = rd_cuda_copy,
                                    .fill = rd_cuda_fill,
                                    .pin = rd_cuda_pin,
                                    .unpin = rd_cuda_unpin,
                                    .send = rd_cuda_send,
                                    .receive = rd_cuda_receive,
                                    .load_program = load_program,
                                    .unload_program = unload_program,
                                    .find_kernel = find_kernel,
                                    .release_kernel = release_kernel,
                                    .launch = launch};
