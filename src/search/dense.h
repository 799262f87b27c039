/* Buffers with an entry for each row of an index. */
#ifndef RD_SEARCH_DENSE_H
#define RD_SEARCH_DENSE_H

#include "device/device.h"

/* Makes room that may be written for `rows` of `size` bytes, and keeps the first `held`. */
raddle_status rd_dense_reserve(rd_queue *queue, rd_buffer *buffer, int64_t size, int64_t held, int64_t rows);

/* Gives back some of the room past `rows`, if there is much and that can be done. */
void rd_dense_trim(rd_queue *queue, rd_buffer *buffer, int64_t size, int64_t rows);

/* Queues the copying of the u32 rows `sources` over the rows `targets`. `size` is a multiple of 4. */
raddle_status rd_dense_move(rd_queue *queue, const rd_buffer *buffer, int64_t size, int64_t count,
                            const rd_buffer *sources, const rd_buffer *targets);

static inline void rd_measure_buffer(const rd_buffer *buffer, int64_t *bytes, int64_t *borrowed) {
    *bytes += buffer->bytes;
    if (buffer->is_borrowed) *borrowed += buffer->bytes;
}

/* A new buffer with a copy of the host's data. Free it even if this fails. */
raddle_status rd_buffer_of(rd_queue *queue, const void *data, int64_t count, int64_t size, rd_buffer *out);

#endif
