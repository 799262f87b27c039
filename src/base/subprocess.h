/* Runs another program to its end, as a filter. */
#ifndef RD_BASE_SUBPROCESS_H
#define RD_BASE_SUBPROCESS_H

#include <stdbool.h>

#include <raddle/base.h>

typedef struct {
    bool has_succeeded;
    char *output, *errors; /* each ends with a zero byte */
} rd_subprocess;

/* `arguments` ends with NULL, and starts with a path or a name in $PATH. RADDLE_UNAVAILABLE if that cannot be started.
 * rd_subprocess_release follows, even after a failure. */
raddle_status rd_subprocess_run(const char *const *arguments, const char *input, rd_subprocess *out);
void rd_subprocess_release(rd_subprocess *ended);

#endif
