/* The processors that Raddle computes on. A device may be used from many threads at once. */
#ifndef RADDLE_DEVICE_H
#define RADDLE_DEVICE_H

#include <raddle/base.h>

typedef struct raddle_device raddle_device;

/* Owned by the library, which may add fields at the end. No string is NULL but `problem`. */
typedef struct {
    const char *name;         /* what raddle_device_open takes: "cpu", "cuda:0", "opencl:1" */
    const char *problem;      /* why it cannot be used; NULL if it can */
    const char *model;        /* "NVIDIA H100 80GB HBM3" */
    const char *vendor;       /* "nvidia", "amd", "intel", "arm" or the driver's own word */
    const char *architecture; /* "sm_90", "gfx942", "avx2"; empty if unknown */
    const char *driver;       /* its version; empty for the CPU */
    int64_t memory_bytes;     /* or the cap that it was opened with, if that is less */
    int32_t compute_units;    /* multiprocessors, or the CPU's threads */
    int32_t is_gpu;
    int32_t flushes_denormals; /* if so, results that involve values under 2^-126 may differ from other devices' */
} raddle_device_info;

typedef struct {
    uint32_t size;
    uint32_t threads;     /* host threads, the caller's included; default: every CPU that the process may run on */
    int64_t memory_bytes; /* the most that Raddle's buffers may hold there; default: all that the device has */
} raddle_device_options;

/* Calls `visit` for each device, and once for each back end that has none, with the reason in `problem`.
 * `info` is valid during the visit only. */
RADDLE_API raddle_status raddle_device_list(void (*visit)(void *context, const raddle_device_info *info),
                                            void *context);

/* `name` is "cpu", "cuda[:N]" or "opencl[:N]". NULL or "" takes the environment's RADDLE_DEVICE or, if that is unset,
 * the best GPU that works, else the CPU. */
RADDLE_API raddle_status raddle_device_open(const char *name, const raddle_device_options *options,
                                            raddle_device **out);

/* Opens the caller's cl_device_id in the caller's cl_context, which it retains. Its queues and memory can then be
 * adopted (queue.h). CUDA needs no such call, since Raddle works in the primary context. */
RADDLE_API raddle_status raddle_device_adopt_opencl(void *context, void *id, const raddle_device_options *options,
                                                    raddle_device **out);

/* Objects made on the device keep it alive, so they may be freed before or after this call. */
RADDLE_API void raddle_device_close(raddle_device *device);

/* Valid until the device is closed. */
RADDLE_API const raddle_device_info *raddle_device_describe(const raddle_device *device);

#endif
