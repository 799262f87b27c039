/* Kernels: compiled on first use with their tuned parameters, kept with the device, launched on its queues. */
#ifndef RD_DEVICE_KERNEL_H
#define RD_DEVICE_KERNEL_H

#include "device/device.h"
#include "device/source.h"

typedef struct rd_kernel rd_kernel;

/* Which build of a file is wanted. A NULL string is "any", or no constants. */
typedef struct {
    const char *precision;  /* these two select tuned parameters */
    const char *size_class; /* a word of the operation's own choosing */
    const char *constants;  /* "#define" lines, for files that are not compiled for the CPU */
} rd_build;

/* `wanted` may be NULL. The kernel lives as long as the device, and any thread may launch it. */
raddle_status rd_kernel_get(raddle_device *device, const rd_source *source, const char *name, const rd_build *wanted,
                            const rd_kernel **out);

/* The name of the operation's variant that tuning chose for this precision and size class, or NULL. It may be one that
 * the caller does not know or the device cannot run. */
const char *rd_tuned_variant(raddle_device *device, const char *operation, const rd_build *wanted);

/* The value in use of one of the file's RD_TUNE or RD_SETTING parameters, or `otherwise` if it declares no such. */
int64_t rd_kernel_parameter(const rd_kernel *kernel, const char *name, int64_t otherwise);

/* OpenCL cannot point into a buffer, so a kernel that works on part of one takes the offset as a value. */
typedef struct {
    const rd_buffer *buffer; /* or NULL, for a value */
    const void *value;
    int bytes;
} rd_argument;

#define RD_BUFFER(buffer) ((rd_argument){&(buffer), NULL, 0})
#define RD_VALUE(variable) ((rd_argument){NULL, &(variable), (int)sizeof(variable)})

raddle_status rd_launch_array(rd_queue *queue, const rd_kernel *kernel, int64_t groups, const rd_argument *arguments,
                              int count);

/* Queues `groups` groups of the size that the kernel declares. Values are copied at once. */
#define rd_launch(queue, kernel, groups, ...)                                                                          \
    rd_launch_array(queue, kernel, groups, (const rd_argument[]){__VA_ARGS__},                                         \
                    (int)(sizeof((const rd_argument[]){__VA_ARGS__}) / sizeof(rd_argument)))

/* A good number of groups for a kernel that loops over `items` with RD_FOR_GRID. */
int64_t rd_groups_for(const rd_kernel *kernel, int64_t items);

#endif
