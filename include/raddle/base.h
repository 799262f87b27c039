/* Versions, errors and the conventions that the whole API follows.
 *
 * - The library never prints, exits or aborts. A call that fails leaves its object as it was, and sets the handle that
 *   it would have made to NULL.
 * - A struct whose first field is `size` can grow. Start from {.size = sizeof x}; zero means "default" in every other
 *   field, and a NULL options pointer means all defaults. A non-zero field that this release does not know is refused.
 * - An enum can gain values. Its MAX_ENUM member only keeps room for them.
 * - Functions that free or close accept NULL. */
#ifndef RADDLE_BASE_H
#define RADDLE_BASE_H

#include <stdint.h>

#define RADDLE_VERSION_MAJOR 0
#define RADDLE_VERSION_MINOR 1
#define RADDLE_VERSION_PATCH 0

#ifdef __cplusplus
#define RADDLE_API extern "C" __attribute__((visibility("default")))
#else
#define RADDLE_API __attribute__((visibility("default")))
#endif

/* Later releases may add values: treat any that is not RADDLE_OK as a failure. */
typedef enum {
    RADDLE_OK = 0,
    RADDLE_INVALID = 1,       /* a bad argument, or a size past a limit */
    RADDLE_NO_MEMORY = 2,     /* on the host or the device */
    RADDLE_DEVICE_FAILED = 3, /* a driver or its compiler reported an error */
    RADDLE_UNAVAILABLE = 4,   /* no such device, or a feature that this build or device lacks */
    RADDLE_IO_FAILED = 5,     /* a file could not be opened, read or written */
    RADDLE_BAD_FILE = 6,      /* a file's content is damaged, ambiguous or of another format */
    RADDLE_CANCELLED = 7,     /* a progress callback asked to stop */
    RADDLE_TOO_BUSY = 8,      /* an event has more in it than tracking can take */
    RADDLE_STATUS_MAX_ENUM = 0x7fffffff
} raddle_status;

/* The version of the library that is loaded, such as "0.1.0". */
RADDLE_API const char *raddle_version(void);

/* Why this thread's latest failing call failed. Never NULL; valid until the thread's next Raddle call. */
RADDLE_API const char *raddle_last_error(void);

/* Called now and then during a long call, on the caller's thread, with `done` from 0 to 1. Return non-zero to cancel.
 * It must not use the object that the call works on. */
typedef int (*raddle_progress_fn)(void *context, double done);

#endif
