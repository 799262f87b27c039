/* Chosen rows of the caller's arrays, which may be on the host or in a buffer. */
#ifndef RD_SEARCH_GATHER_H
#define RD_SEARCH_GATHER_H

#include <raddle/array.h>

#include "device/device.h"

/* A packed copy of the listed rows, on the host. rd_gathered_free must follow, even after a failure. */
raddle_status rd_gather_to_host(const raddle_array *from, const int64_t *rows, int64_t count, raddle_array *out);

/* The same, but rows of a buffer stay on its device if that has room. */
raddle_status rd_gather(const raddle_array *from, const int64_t *rows, int64_t count, raddle_array *out);

void rd_gathered_free(raddle_array *gathered);

/* Queues the copy of rows that lie `pitch` bytes apart into `to`, which is in a buffer of the queue's device. */
raddle_status rd_pack_rows(rd_queue *queue, const rd_buffer *from, int64_t pitch, const raddle_array *to);

#endif
