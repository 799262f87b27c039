/* What a back end provides, and the parts of a device that only src/device sees. */
#ifndef RD_DEVICE_BACKEND_H
#define RD_DEVICE_BACKEND_H

#include <stdatomic.h>

#include "base/lock.h"
#include "device/clock.h"
#include "device/program.h"

typedef struct rd_backend rd_backend;
typedef struct rd_variant_choice rd_variant_choice;

enum { RD_NAME_BYTES = 256, RD_PROGRAM_LISTS = 64 };

struct raddle_device {
    const rd_backend *backend;
    int number;
    void *adopted_context, *adopted_id; /* the caller's, if it gave them */
    raddle_device_info info;            /* its strings are the arrays below */
    char name[32], model[RD_NAME_BYTES], vendor[RD_NAME_BYTES], architecture[RD_NAME_BYTES], driver[RD_NAME_BYTES];
    uint32_t abilities;
    int64_t largest_buffer; /* 0 if only the memory limits it */
    void *state;            /* the back end's own, once open */
    uint32_t generation;
    rd_pool *pool;
    raddle_device *pool_owner;                 /* if it is not its own */
    bool is_capped;                            /* at info.memory_bytes */
    _Atomic int64_t held_bytes, scratch_bytes; /* the second is a part of the first */
    atomic_int references;
    /* These change under rd_runtime_lock. */
    char *user_tuning;
    rd_program *_Atomic programs[RD_PROGRAM_LISTS];
    rd_variant_choice *_Atomic variants;
    rd_queue *idle_queues;
};

struct rd_kernel {
    char name[64];
    void *handle;
    int group_size;
    int shared_bytes; /* to ask for at each launch */
    const rd_program *program;
    rd_kernel *next;
};

struct rd_program {
    const rd_source *source;
    char *precision, *size_class, *constants;
    rd_tunables tunables;
    void *handle;
    atomic_bool is_outdated; /* by newer tuning results */
    rd_kernel *_Atomic kernels;
    rd_program *next;
};

/* Arguments have been checked, and sizes are above zero. */
struct rd_backend {
    const char *name;
    bool survives_fork;
    bool compiles; /* at run time, so that it can vary compile-time parameters */

    /* Fails, saying why, if there is no device. */
    raddle_status (*count)(int *devices);
    /* Fills in the description, cheaply. Fails, saying why, if the device cannot be used. */
    raddle_status (*describe)(raddle_device *device);
    /* close follows every open, even one that failed. */
    raddle_status (*open)(raddle_device *device);
    void (*close)(raddle_device *device);

    raddle_status (*allocate)(raddle_device *device, int64_t bytes, void **handle);
    void (*release)(raddle_device *device, const rd_buffer *buffer);
    /* Optional. Gives the buffer's new handle, with the same content, or NULL if this needs a copy after all. */
    void *(*resize)(const rd_buffer *buffer, int64_t bytes);
    /* With RD_CAN_BORROW only. The handle is never released. */
    void *(*borrow)(const void *memory);

    /* Optional. Fails if the caller's memory is not this device's, or is smaller than it says. */
    raddle_status (*check_adopted)(raddle_device *device, void *native, int64_t bytes);

    raddle_status (*create_queue)(rd_queue *queue);
    /* Optional: create_queue on the caller's own. destroy_queue follows both, even if they failed. */
    raddle_status (*adopt_queue)(rd_queue *queue, void *native);
    void (*destroy_queue)(rd_queue *queue);
    raddle_status (*finish)(rd_queue *queue);
    raddle_status (*time)(rd_queue *queue, rd_work_fn *work, void *context, double *seconds);
    raddle_status (*upload)(rd_queue *queue, void *to, int64_t offset, const void *from, int64_t bytes);
    raddle_status (*download)(rd_queue *queue, void *to, void *from, int64_t offset, int64_t bytes);
    raddle_status (*copy)(rd_queue *queue, void *to, int64_t to_offset, void *from, int64_t from_offset, int64_t bytes);
    raddle_status (*fill)(rd_queue *queue, void *to, int64_t offset, uint8_t value, int64_t bytes);

    /* Optional, as a set: without them host memory is plain, and upload and download serve. pin is told the size. */
    raddle_status (*pin)(raddle_device *device, rd_pinned *pinned);
    void (*unpin)(raddle_device *device, const rd_pinned *pinned);
    raddle_status (*send)(rd_queue *queue, void *to, const void *from, int64_t bytes);
    raddle_status (*receive)(rd_queue *queue, void *to, void *from, int64_t bytes);

    /* `defines` is the text that goes between the dialect and the source. */
    raddle_status (*load_program)(raddle_device *device, const rd_source *source, const char *defines, bool is_cached,
                                  void **handle);
    void (*unload_program)(raddle_device *device, void *handle);
    raddle_status (*find_kernel)(raddle_device *device, rd_kernel *kernel);
    void (*release_kernel)(rd_kernel *kernel);
    raddle_status (*launch)(rd_queue *queue, const rd_kernel *kernel, int64_t groups, const rd_argument *arguments,
                            int count);
};

extern const rd_backend rd_cpu_backend, rd_cuda_backend, rd_opencl_backend;

/* The number of a cl_device_id, once the devices are counted; -1 for one that is not listed, such as a sub-device. */
int rd_opencl_number(const void *id);

/* Fails for a GPU that was opened before a fork. */
raddle_status rd_device_check(const raddle_device *device);

/* Gives the queue's back end some work, as RD_OVERWRITE describes. */
#define RD_SUBMIT(queue, operation, ...)                                                                               \
    ((queue)->overwrites && rd_is_accepted(queue, (queue)->device->backend->operation(queue, __VA_ARGS__))             \
         ? RADDLE_OK                                                                                                   \
         : (queue)->device->backend->operation(queue, __VA_ARGS__))
bool rd_is_accepted(rd_queue *queue, raddle_status status);

void rd_free_programs(raddle_device *device);
void rd_free_idle_queues(raddle_device *device);
int64_t rd_idle_scratch_bytes(const raddle_device *device);

/* The text for a driver's compiler. Release with free. */
char *rd_program_text(const char *dialect, const char *defines, const rd_source *source);

#endif
