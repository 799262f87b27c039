/* Finds the rows whose ids are in a set. */
#ifndef RD_SEARCH_ID_SET_H
#define RD_SEARCH_ID_SET_H

#include "search/store.h"

raddle_status rd_id_set_read(const raddle_id_set *given, raddle_id_set *out);

/* What rd_mark_rows needs in `members` and in `marks`. */
int64_t rd_id_set_bytes(const raddle_id_set *set);
int64_t rd_marks_bytes(const rd_store *store);

/* Queues the setting of one bit in `marks` for each row whose id is in the set. */
raddle_status rd_mark_rows(const rd_store *store, rd_queue *queue, const raddle_id_set *set, const rd_buffer *members,
                           const rd_buffer *marks);

#endif
