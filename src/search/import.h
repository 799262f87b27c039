/* Brings the caller's rows onto a device, padded with zeros. */
#ifndef RD_SEARCH_IMPORT_H
#define RD_SEARCH_IMPORT_H

#include <raddle/array.h>

#include "device/device.h"

typedef struct {
    const rd_buffer *buffer;
    raddle_type type; /* f32, or the rows' own */
    int32_t depth;
} rd_import_target;

/* What rd_import_rows needs in `scratch`. */
int64_t rd_import_scratch_per_row(const raddle_array *rows, const rd_import_target *target);

/* Writes the rows from row `first` of the target on. */
raddle_status rd_import_rows(rd_queue *queue, const raddle_array *rows, const rd_buffer *scratch,
                             const rd_import_target *target, int64_t first);

#endif
