/* Failures: a status for the program and a message for its user, worded once where the cause is known. */
#ifndef RD_BASE_ERROR_H
#define RD_BASE_ERROR_H

#include <inttypes.h>
#include <raddle/base.h>

enum { RD_MESSAGE_BYTES = 2048 };

/* Sets this thread's message. An argument may be raddle_last_error(), to add context to it. */
void rd_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message and gives `status`. A macro, so that static analysis sees that the result is a failure. */
#define rd_fail(status, ...) (rd_set_error(__VA_ARGS__), (raddle_status)(status))

#define RD_TRY(call)                                                                                                   \
    do {                                                                                                               \
        const raddle_status rd_status_ = (call);                                                                       \
        if (rd_status_ != RADDLE_OK) return rd_status_;                                                                \
    } while (0)

#define RD_REQUIRE_POINTER(pointer)                                                                                    \
    do {                                                                                                               \
        if (!(pointer)) return rd_fail(RADDLE_INVALID, "%s: %s is NULL", __func__, #pointer);                          \
    } while (0)

/* A failure that is kept through tidying up, which may have failures of its own. */
typedef struct {
    raddle_status status;
    char message[RD_MESSAGE_BYTES];
} rd_failure;

void rd_keep_failure(rd_failure *kept, raddle_status status);
raddle_status rd_restore_failure(const rd_failure *kept);

/* Reads a public struct that starts with its size: a shorter one is zero-extended, NULL gives all zeros, and unknown
 * non-zero fields are refused. `what` names the struct in the message. */
raddle_status rd_read_sized(void *out, uint32_t size, const void *given, const char *what);

/* The same for a struct whose second field is `reserved`, which must be 0. */
raddle_status rd_read_sized_reserved(void *out, uint32_t size, const void *given, const char *what);

/* Fills as much of the caller's sized struct as both sides know, and zeroes the rest. */
raddle_status rd_write_sized(void *given, const void *filled, uint32_t size, const char *what);

/* Calls the callback, if there is one, and gives RADDLE_CANCELLED if it asks to stop. */
raddle_status rd_report_progress(raddle_progress_fn progress, void *context, double done);

#endif
