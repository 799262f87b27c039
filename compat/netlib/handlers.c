/* The default handlers of bad arguments. They print and return, and the routine does nothing.
 * Their callers are in another file, so that no compiler binds to them. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "netlib.h"

_Thread_local const char *netlib_bad_argument;

static void print(const char *routine, size_t length, int position) {
    const char *name = netlib_bad_argument;
    while (length > 0 && routine[length - 1] == ' ') length--;
    (void)fprintf(stderr, "%.*s: argument %d%s%s%s has an illegal value\n", (int)length, routine, position,
                  name ? " (" : "", name ? name : "", name ? ")" : "");
}

void xerbla_(const char *routine, const int *position, size_t routine_length) {
    enum { LONGEST = 32 }; /* callers in C often pass no length, or 32 bits of one */
    const size_t claimed = (uint32_t)routine_length;
    print(routine, strnlen(routine, claimed < LONGEST ? claimed : LONGEST), *position);
}

void cblas_xerbla(int position, const char *routine, const char *format, ...) {
    if (position) print(routine, strlen(routine), position);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
}
