/* Finding, describing and opening OpenCL devices. They are numbered across all platforms, in the loader's order. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/sizes.h"
#include "device/opencl/driver.h"

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64, NVIDIA_ID = 0x10de };

#define RD_TABLE rd_opencl_table
static const rd_symbol symbols[] = {RD_OPENCL_FUNCTIONS(RD_AS_SYMBOL)};

rd_opencl_table rd_cl;

static char load_problem[RD_MESSAGE_BYTES];
static cl_device_id found[MOST_DEVICES];
static cl_uint found_count;

raddle_status rd_opencl_check(cl_int result, const char *action) {
    if (!result) return RADDLE_OK;
    if (result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY)
        return rd_fail(RADDLE_NO_MEMORY, "OpenCL could not %s: out of memory (error %d)", action, (int)result);
    return rd_fail(RADDLE_DEVICE_FAILED, "OpenCL could not %s (error %d)", action, (int)result);
}

static void find_devices(void) {
    if (rd_load_library("libOpenCL.so.1", symbols, RD_COUNT(symbols), &rd_cl) != RADDLE_OK) {
        (void)snprintf(load_problem, sizeof load_problem, "no OpenCL loader (package ocl-icd-libopencl1): %s",
                       raddle_last_error());
        return;
    }
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (rd_cl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count)) platform_count = 0;
    for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS && found_count < MOST_DEVICES; i++) {
        cl_uint more = 0;
        if (!rd_cl.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR,
                                  MOST_DEVICES - found_count, found + found_count, &more))
            found_count = (cl_uint)rd_min(found_count + more, MOST_DEVICES);
    }
    if (!found_count)
        (void)snprintf(load_problem, sizeof load_problem, "%s",
                       platform_count ? "the OpenCL drivers found no device" : "no OpenCL driver is installed");
}

static void start_drivers(void) {
    rd_shield shield;
    rd_shield_raise(&shield);
    find_devices();
    rd_shield_lower(&shield);
}

raddle_status rd_opencl_count(int *devices) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, start_drivers);
    *devices = (int)found_count;
    return found_count ? RADDLE_OK : rd_fail(RADDLE_UNAVAILABLE, "%s", load_problem);
}

int rd_opencl_number(const void *id) {
    int number = (int)found_count - 1;
    while (number >= 0 && found[number] != id) number--;
    return number;
}

static cl_device_id id_of(const raddle_device *device) {
    return device->adopted_id ? device->adopted_id : found[device->number];
}

/* 0 if the device does not know the property. Both sizes of number fit, since every target is little-endian. */
static cl_ulong number_of(cl_device_id device, cl_uint property) {
    cl_ulong value = 0;
    return rd_cl.clGetDeviceInfo(device, property, sizeof value, &value, NULL) ? 0 : value;
}

static void text_of(cl_device_id device, cl_uint property, char text[RD_NAME_BYTES]) {
    if (rd_cl.clGetDeviceInfo(device, property, RD_NAME_BYTES, text, NULL)) *text = '\0';
    for (size_t length = strlen(text); length > 0 && text[length - 1] == ' ';) text[--length] = '\0';
}

/* 12 for "OpenCL 1.2 ..." and "OpenCL C 1.2 ...". */
static int version_of(cl_device_id device, cl_uint property) {
    char text[RD_NAME_BYTES];
    text_of(device, property, text);
    const char *at = strpbrk(text, "123456789");
    return at && at[1] == '.' && at[2] ? 10 * (at[0] - '0') + at[2] - '0' : 0;
}

static int nvidia_capability(cl_device_id device) {
    const bool own_driver = number_of(device, CL_DEVICE_VENDOR_ID) == NVIDIA_ID;
    return own_driver ? (int)(10 * number_of(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                              number_of(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV))
                      : 0;
}

raddle_status rd_opencl_describe(raddle_device *device) {
    static const struct {
        const char *part, *name;
    } vendors[] = {{"nvidia", "nvidia"}, {"amd", "amd"}, {"advanced micro", "amd"}, {"intel", "intel"}, {"arm", "arm"}};
    cl_device_id id = id_of(device);
    text_of(id, CL_DEVICE_NAME, device->model);
    text_of(id, CL_DRIVER_VERSION, device->driver);
    text_of(id, CL_DEVICE_VENDOR, device->vendor);
    for (int i = 0; i < RD_COUNT(vendors); i++)
        if (strcasestr(device->vendor, vendors[i].part))
            (void)snprintf(device->vendor, sizeof device->vendor, "%s", vendors[i].name);
    const int capability = nvidia_capability(id);
    if (capability) (void)snprintf(device->architecture, sizeof device->architecture, "sm_%d", capability);
    if (strncmp(device->model, "gfx", 3) == 0)
        memcpy(device->architecture, device->model, strcspn(device->model, ": "));
    device->info.memory_bytes = (int64_t)number_of(id, CL_DEVICE_GLOBAL_MEM_SIZE);
    device->largest_buffer = (int64_t)number_of(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    device->info.compute_units = (int32_t)number_of(id, CL_DEVICE_MAX_COMPUTE_UNITS);
    device->info.is_gpu = (number_of(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
    device->info.flushes_denormals = !(number_of(id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM);
    device->abilities = device->info.is_gpu ? RD_CAN_OVERLAP : 0;
    if (number_of(id, CL_DEVICE_DOUBLE_FP_CONFIG)) device->abilities |= RD_CAN_F64;
    if (!number_of(id, CL_DEVICE_AVAILABLE)) return rd_fail(RADDLE_UNAVAILABLE, "its driver says it is unavailable");
    if (!number_of(id, CL_DEVICE_COMPILER_AVAILABLE) || version_of(id, CL_DEVICE_OPENCL_C_VERSION) < 12)
        return rd_fail(RADDLE_UNAVAILABLE, "its driver has no compiler for OpenCL C 1.2");
    return RADDLE_OK;
}

raddle_status rd_opencl_open(raddle_device *device) {
    rd_opencl_device *own = device->state = rd_allocate(1, sizeof *own);
    if (!own) return RADDLE_NO_MEMORY;
    own->device = id_of(device);
    const int capability = nvidia_capability(own->device);
    const char *language = version_of(own->device, CL_DEVICE_VERSION) >= 30            ? "3.0"
                           : version_of(own->device, CL_DEVICE_OPENCL_C_VERSION) >= 20 ? "2.0"
                                                                                       : "1.2";
    if (capability) (void)snprintf(own->options, sizeof own->options, "-w -cl-std=CL1.2 -DRD_PTX=%d", capability);
    else (void)snprintf(own->options, sizeof own->options, "-w -cl-std=CL%s", language);
    own->memory_flags = CL_MEM_READ_WRITE; /* PoCL aborts if host memory that it takes later has run out */
    if (number_of(own->device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) own->memory_flags |= CL_MEM_ALLOC_HOST_PTR;
    own->shared_bytes = number_of(own->device, CL_DEVICE_LOCAL_MEM_SIZE);
    own->largest_group = number_of(own->device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    cl_int result;
    rd_shield shield;
    rd_shield_raise(&shield);
    if (!device->adopted_context) own->context = rd_cl.clCreateContext(NULL, 1, &own->device, NULL, NULL, &result);
    else result = rd_cl.clRetainContext(device->adopted_context);
    if (!result && device->adopted_context) own->context = device->adopted_context;
    if (!result) own->service = rd_cl.clCreateCommandQueue(own->context, own->device, 0, &result);
    rd_shield_lower(&shield);
    return rd_opencl_check(result, "open the device");
}

void rd_opencl_close(raddle_device *device) {
    rd_opencl_device *own = device->state;
    if (own && own->service) (void)rd_cl.clReleaseCommandQueue(own->service);
    if (own && own->context) (void)rd_cl.clReleaseContext(own->context);
    free(own);
}
