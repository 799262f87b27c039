/* Compiled kernels on disk. A damaged, read-only or missing cache costs time and nothing else. */
#ifndef RD_DEVICE_CACHE_H
#define RD_DEVICE_CACHE_H

#include "device/backend.h"
#include "io/file.h"

/* How one back end turns text into a binary, and a binary into a program. */
typedef struct {
    const char *dialect;
    const char *options; /* whatever changes the binary, beside the text, the device and its driver */
    /* Gives the program and, if it can, its binary on the heap. */
    raddle_status (*compile)(raddle_device *device, const char *text, void **handle, rd_bytes *binary);
    raddle_status (*load)(raddle_device *device, const rd_bytes *binary, void **handle);
} rd_compiler;

/* Loads the program from the cache, or compiles it and stores it there. Without `is_cached` it only compiles. */
raddle_status rd_load_cached(raddle_device *device, const rd_compiler *compiler, const rd_source *source,
                             const char *defines, bool is_cached, void **handle);

#endif
