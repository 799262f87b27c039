/* How a step of a command ends, and the lines that it writes to standard error. */
#ifndef CLI_OUTCOME_H
#define CLI_OUTCOME_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>

#include <raddle/raddle.h>

/* The exit status. Whoever first gives a failure has told the user why. */
typedef enum { CLI_OK = 0, CLI_FAILED = 1, CLI_USAGE = 2 } cli_outcome;

#define CLI_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define CLI_TRY(call)                                                                                                  \
    do {                                                                                                               \
        const cli_outcome outcome_ = (call);                                                                           \
        if (outcome_ != CLI_OK) return outcome_;                                                                       \
    } while (0)

/* A line on standard error. */
void cli_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Macros, so that static analysis sees that the result is a failure. */
#define cli_fail(...) (cli_note("raddle: " __VA_ARGS__), CLI_FAILED)
#define cli_misuse(...) (cli_note("raddle: " __VA_ARGS__), CLI_USAGE)

/* Tells the user of a library call's failure. A cancelled call is left to the interruption that caused it. */
static inline cli_outcome cli_library(raddle_status status) {
    if (status == RADDLE_OK) return CLI_OK;
    return status == RADDLE_CANCELLED ? CLI_FAILED : cli_fail("%s", raddle_last_error());
}

/* Room for `rows` by `columns` things of `size` bytes, not zeroed. On failure, tells the user and gives NULL. */
void *cli_allocate(int64_t rows, int64_t columns, int64_t size, const char *what);

/* The same as an array. Release its data with free. */
cli_outcome cli_new_array(raddle_type type, int64_t rows, int64_t columns, const char *what, raddle_array *out);

/* Seconds on a clock that never goes back. */
double cli_seconds(void);

static inline int64_t cli_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t cli_max(int64_t a, int64_t b) { return a > b ? a : b; }

#endif
