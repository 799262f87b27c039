/* The ids of an index's rows: an i64 for each, on the device. */
#ifndef RD_SEARCH_IDS_H
#define RD_SEARCH_IDS_H

#include <raddle/array.h>

#include "device/device.h"

/* Writes `count` ids from row `first` on: the checked array `given`, or without one the numbers from `first_id` on. */
raddle_status rd_write_ids(rd_queue *queue, const rd_buffer *ids, int64_t first, int64_t count,
                           const raddle_array *given, int64_t first_id);

/* Finds a row among `held` for each id in `wanted`, which is a checked array. An absent id is an error. */
raddle_status rd_find_rows(rd_queue *queue, const rd_buffer *ids, int64_t held, const raddle_array *wanted,
                           uint32_t *rows);

/* Puts the checked array `given` in a new buffer of the same size. */
raddle_status rd_replace_ids(rd_queue *queue, rd_buffer *ids, const raddle_array *given);

#endif
