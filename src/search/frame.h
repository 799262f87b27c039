/* Chooses the centre and the unit in which a store's vectors are rounded. Any choice gives the same results; a good
 * one lets the filter drop more. */
#ifndef RD_SEARCH_FRAME_H
#define RD_SEARCH_FRAME_H

#include "search/store.h"

/* Fits to a sample of the store's rows. `centre` is a new buffer, to be freed even if this fails. */
raddle_status rd_fit_frame(const rd_store *store, rd_queue *queue, rd_space *space, rd_buffer *centre);

#endif
