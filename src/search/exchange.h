/* Between an index and plain arrays on the host. */
#ifndef RD_SEARCH_EXCHANGE_H
#define RD_SEARCH_EXCHANGE_H

#include "search/index.h"

/* The contents have been checked. rd_index_hand_over must follow. */
raddle_status rd_index_assemble(raddle_device *device, const rd_contents *contents, const char *variant,
                                raddle_index **out);

/* Free `out`, which comes as zeros, even if this fails. Only with `to_leave` does an exact index of cosines give unit
 * vectors, as other formats need. */
raddle_status rd_index_take_apart(const raddle_index *index, bool to_leave, rd_contents *out);

/* Adds the contents of another index, if that is of the same kind and training. */
raddle_status rd_index_merge(raddle_index *index, const rd_contents *contents, const raddle_change_options *options);

/* The arrays have been checked. */
raddle_status rd_index_reconstruct(const raddle_index *index, rd_queue *queue, const raddle_array *ids,
                                   const raddle_array *vectors, const rd_progress *progress);

#endif
