#include "outcome.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "progress.h"

void cli_note(const char *format, ...) {
    cli_progress_hide();
    (void)fflush(stdout); /* so that a summary follows its rows */
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
}

void *cli_allocate(int64_t rows, int64_t columns, int64_t size, const char *what) {
    const double bytes = (double)rows * (double)columns * (double)size;
    const double machine = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    void *memory = bytes <= machine ? malloc((size_t)cli_max(rows * columns * size, 1)) : NULL;
    if (!memory) cli_note("raddle: out of memory: %s would take %.4g GB", what, bytes / 1e9);
    return memory;
}

cli_outcome cli_new_array(raddle_type type, int64_t rows, int64_t columns, const char *what, raddle_array *out) {
    *out = raddle_host_array(cli_allocate(rows, columns, raddle_type_bytes(type), what), type, rows, columns);
    return out->data ? CLI_OK : CLI_FAILED;
}

double cli_seconds(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
