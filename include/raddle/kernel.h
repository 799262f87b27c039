/* Kernels of your own, for cuda and opencl. docs/dialect.md describes their language, and how to tune them. */
#ifndef RADDLE_KERNEL_H
#define RADDLE_KERNEL_H

#include <raddle/queue.h>

typedef struct raddle_kernel raddle_kernel;

typedef struct {
    uint32_t size;
    uint32_t reserved;      /* must be 0 */
    const char *size_class; /* whose tuned values to use; default: that of the file's first RD_SIZE */
    const char *text;       /* the file's content, so that `path` only names it */
} raddle_kernel_options;

/* A buffer for a pointer parameter, or else the `bytes` at `value`. */
typedef struct {
    const raddle_buffer *buffer;
    const void *value;
    int64_t bytes;
} raddle_argument;

static inline raddle_argument raddle_buffer_argument(const raddle_buffer *buffer) {
    raddle_argument argument = {buffer, 0, 0};
    return argument;
}

static inline raddle_argument raddle_value_argument(const void *value, int64_t bytes) {
    raddle_argument argument = {0, value, bytes};
    return argument;
}

/* Compiles the kernel `name` of a file, with its tuned values. If it does not compile, the message is the compiler's.
 */
RADDLE_API raddle_status raddle_kernel_create(raddle_device *device, const char *path, const char *name,
                                              const raddle_kernel_options *options, raddle_kernel **out);

/* Its work must have finished. */
RADDLE_API void raddle_kernel_free(raddle_kernel *kernel);

/* Owned by the kernel. The library may add fields at the end. */
typedef struct {
    const char *name;
    const char
        *type; /* of the value or a buffer's elements, as the dialect spells it; NULL for one of the file's own */
    int32_t is_buffer;
    int32_t is_const; /* the kernel does not write the buffer */
} raddle_argument_info;

/* What the kernel takes as argument `number`, from 0; NULL past the last. */
RADDLE_API const raddle_argument_info *raddle_kernel_argument(const raddle_kernel *kernel, int32_t number);

/* The value in use of one of the file's RD_TUNE or RD_SETTING parameters. */
RADDLE_API raddle_status raddle_kernel_parameter(const raddle_kernel *kernel, const char *name, int64_t *value);

/* Queues `groups` groups of the size that the kernel declares. Values are copied at once. Any thread may launch. */
RADDLE_API raddle_status raddle_kernel_launch(raddle_queue *queue, const raddle_kernel *kernel, int64_t groups,
                                              const raddle_argument *arguments, int32_t count);

#endif
