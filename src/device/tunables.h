/* The parameters that a kernel file declares, each at the start of a line:
 *
 *     RD_VERSION(2)                 raise it when older tuning results stop applying
 *     RD_TUNE(GROUP, 128, 64, 256)  a compile-time constant: the default, then the other allowed values
 *     RD_SETTING(GROWTH, 2, 4, 8)   the same, but read by the host with rd_kernel_parameter */
#ifndef RD_DEVICE_TUNABLES_H
#define RD_DEVICE_TUNABLES_H

#include <stdbool.h>
#include <stddef.h>

#include <raddle/base.h>

#include "device/source.h"

enum { RD_MAX_TUNABLES = 24, RD_MAX_CHOICES = 16, RD_TUNABLE_NAME_BYTES = 32 };

typedef struct {
    char name[RD_TUNABLE_NAME_BYTES];
    bool is_compiled;
    int32_t value;
    int choice_count;
    int32_t choices[RD_MAX_CHOICES];
} rd_tunable;

typedef struct {
    int32_t version;
    int count;
    rd_tunable list[RD_MAX_TUNABLES];
} rd_tunables;

/* Reads the declarations, and sets each value to its default. */
raddle_status rd_tunables_read(const rd_source *source, rd_tunables *out);

/* Blanks the declarations for a driver's compiler. No macro could swallow them: OpenCL C has no variadic ones. */
void rd_tunables_erase(char *text);

/* The place in the list, or -1. */
int rd_tunables_find(const rd_tunables *tunables, const char *name, size_t length);

/* False if there is no such parameter, or the value is not among its choices. */
bool rd_tunables_set(rd_tunables *tunables, const char *name, size_t length, long value);

/* The CPU's kernels were compiled with the defaults. */
void rd_tunables_reset_compiled(rd_tunables *tunables);

/* `constants`, then a #define line for each compile-time parameter. Release with free. */
char *rd_tunables_define(const rd_tunables *tunables, const char *constants);

#endif
