/* How work that memory limits is shared among groups. */
#ifndef RD_BLAS_SHARES_H
#define RD_BLAS_SHARES_H

#include "base/sizes.h"
#include "blas/operand.h"

/* Up to this size a launch's own time counts, so operations are tuned apart on each side of it. */
#define RD_SMALL_BYTES (32 * RD_MIB)

/* A device that works in the host's memory has groups of one thread. */
static inline bool rd_has_lone_threads(const raddle_device *device) { return rd_device_can(device, RD_CAN_BORROW); }

static inline int64_t rd_units(const raddle_device *device) { return raddle_device_describe(device)->compute_units; }

/* The elements in a GPU's pack. */
static inline int64_t rd_pack_elements(raddle_type type) { return 16 / rd_bytes_of(type); }

static inline const char *rd_size_class_for(int64_t bytes) { return bytes <= RD_SMALL_BYTES ? "small" : "large"; }

/* Tasks for lone threads: one while waking a thread would cost more than it saves, and then a few for each. */
static inline int64_t rd_tasks_for(const raddle_device *device, const rd_kernel *kernel, int64_t bytes) {
    enum { LEAST_KIB = 64, USUAL_KIB = 256, TASKS_PER_THREAD = 4 };
    if (bytes < 2 * RD_KIB * LEAST_KIB || rd_units(device) == 1) return 1;
    const int64_t least = rd_kernel_parameter(kernel, "TASK_KIB", USUAL_KIB) * RD_KIB, threads = rd_units(device);
    const int64_t tasks = rd_clamp(bytes / least, 1, TASKS_PER_THREAD * threads);
    return tasks < threads ? tasks : rd_round_down(tasks, threads);
}

/* The threads that share `items`: a power of two, up to `most`, which is one too. */
static inline int32_t rd_team_for(int64_t items, int64_t most) {
    int32_t team = 1;
    while (team < items && team < most) team *= 2;
    return team;
}

/* rd_divide_up, without the division's delay for a call that is too small to share. */
static inline int64_t rd_parts(int64_t count, int64_t size) {
    if (size == 1) return count;
    return count > 0 && count <= size ? 1 : rd_divide_up(count, size);
}

#endif
