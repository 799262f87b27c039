/* Brings lists of neighbours from the device to the caller's arrays. */
#ifndef RD_SEARCH_RESULTS_H
#define RD_SEARCH_RESULTS_H

#include <raddle/array.h>

#include "device/device.h"

/* Checks an array for results, on the host or in a buffer of `device`, unless it is NULL. */
raddle_status rd_read_result(const raddle_device *device, const raddle_array *given, const char *what, raddle_type type,
                             int64_t rows, int64_t columns, raddle_array *out);

/* Copies packed rows from the host to such an array of their type and shape. */
raddle_status rd_write_result(const void *from, const raddle_array *to);

typedef struct {
    const raddle_array *ids, *distances; /* either may be NULL */
    int64_t k;
    int metric;
} rd_results;

/* Copies a query's first `found` results from the host, unless `ids` is NULL, and pads the rest. */
raddle_status rd_results_set(const rd_results *out, int64_t query, int64_t found, const int64_t *ids,
                             const float *distances);

/* The device's lists have `length` columns, which may be fewer than the caller's. */
raddle_status rd_results_download(const rd_results *out, rd_queue *queue, int64_t first_query, int64_t queries,
                                  int64_t length, const rd_buffer *ids, const rd_buffer *distances);

#endif
