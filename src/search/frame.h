/* Chooses the centre and the unit in which a store's vectors are rounded. Any choice gives the same results; a good
 * one lets the filter drop more. */
#ifndef RD_SEARCH_FRAME_H
#define RD_SEARCH_FRAME_H

#include "search/store.h"

/* Fits to a sample of the store's rows. `centre` is a new buffer, to be freed even if this fails. */
raddle_status rd_fit_frame(const rd_store *store, rd_queue *queue, rd_space *space, rd_buffer *centre);

typedef struct {
    const rd_buffer *vectors;
    int64_t count;
    i32 storage, depth;
} rd_padded_rows;

/* Only the centre, on the host, for rows that are in no store. */
raddle_status rd_find_centre(rd_queue *queue, const rd_padded_rows *from, int dim, float *centre);

#endif
