/* A kernel file as the build embeds it: cmake/embed.cmake writes one rd_source for each. */
#ifndef RD_DEVICE_SOURCE_H
#define RD_DEVICE_SOURCE_H

#include <stdint.h>

#include <raddle/array.h>

enum { RD_MAX_ARGUMENTS = 24, RD_MAX_LEVELS = 3, RD_TYPE_COUNT = RADDLE_C64 + 1 };

/* One kernel, compiled for the CPU. `arguments` points at each argument's value. */
typedef struct {
    const char *name;
    void (*run)(void *const *arguments);
    int group_size;
    int argument_count;
    int argument_bytes[RD_MAX_ARGUMENTS]; /* 0 for a buffer */
} rd_cpu_kernel;

typedef struct {
    const char *name;
    const char *text; /* with its includes in place */
    struct {
        uint32_t needs;               /* RD_ISA_ bits */
        const rd_cpu_kernel *kernels; /* ends with a NULL name */
    } levels[RD_MAX_LEVELS];          /* lowest first; none if the file is not for the CPU */
    const char *preamble;             /* or NULL; in a file built for several types, it names this one */
} rd_source;

/* The group that this thread is running, on the CPU. */
typedef struct {
    int64_t id, count;
} rd_cpu_group;

extern _Thread_local rd_cpu_group rd_this_group;

#endif
