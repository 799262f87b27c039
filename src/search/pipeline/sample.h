/* The vectors that a pipeline learns from: finite f32 rows on the host, packed. Any number of the first are a fair
 * sample too. */
#ifndef RD_SEARCH_PIPELINE_SAMPLE_H
#define RD_SEARCH_PIPELINE_SAMPLE_H

#include "search/transform/transform.h"

/* Names the first of the vectors that holds NaN or infinity. Here and below they may be in a buffer. */
raddle_status rd_sample_check(rd_pool *pool, const raddle_array *vectors);

/* Takes up to `wanted` of the vectors, none of which may hold NaN or infinity. u8 rows of fewer than `dim` columns
 * are bits. Release the data with free, even if this fails. */
raddle_status rd_sample_take(rd_pool *pool, const raddle_array *vectors, int64_t dim, int64_t wanted, uint64_t seed,
                             raddle_array *out);

raddle_status rd_sample_transform(raddle_array *sample, rd_queue *queue, const rd_transform *transform);

/* At most `count` of its rows. */
raddle_array rd_sample_front(const raddle_array *sample, int64_t count);

#endif
