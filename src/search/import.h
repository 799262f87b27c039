/* Brings the caller's rows onto a device, padded with zeros. */
#ifndef RD_SEARCH_IMPORT_H
#define RD_SEARCH_IMPORT_H

#include "search/store.h"

typedef struct {
    const rd_buffer *buffer;
    raddle_type type; /* f32, or the rows' own */
    int32_t depth;
    bool from_bits; /* each of the rows' bytes is eight components */
} rd_import_target;

/* What rd_import_rows needs in `scratch`. */
int64_t rd_import_scratch_per_row(const raddle_array *rows, const rd_import_target *target);

/* Writes the rows from row `first` of the target on. */
raddle_status rd_import_rows(rd_queue *queue, const raddle_array *rows, const rd_buffer *scratch,
                             const rd_import_target *target, int64_t first);

/* The same for any number of rows, in pieces, through an idle queue's first scratch slot. */
raddle_status rd_import_all(rd_queue *queue, const raddle_array *rows, const rd_import_target *target, int64_t first,
                            raddle_progress_fn progress, void *progress_context);

/* rd_array_read for rows to import. They may be in a buffer of `device`. */
raddle_status rd_read_rows(const raddle_device *device, const raddle_array *given, const char *what, raddle_array *out);

/* The same for vectors that no index has set the dimension of. */
raddle_status rd_read_collection(const raddle_device *device, const raddle_array *given, raddle_array *out);

#endif
