/* Finds the rows whose ids are in a set. */
#ifndef RD_SEARCH_ID_SET_H
#define RD_SEARCH_ID_SET_H

#include "search/store.h"

raddle_status rd_id_set_read(const raddle_id_set *given, raddle_id_set *out);

/* What rd_mark_rows needs in `members` and in `marks`. */
int64_t rd_id_set_bytes(const raddle_id_set *set);
int64_t rd_marks_bytes(int64_t rows);

int64_t rd_count_marks(const uint32_t *marks, int64_t rows);

/* Queues the setting of one bit in `marks` for each row whose id is in the set. */
raddle_status rd_mark_rows(rd_queue *queue, const rd_buffer *ids, int64_t count, const raddle_id_set *set,
                           const rd_buffer *members, const rd_buffer *marks);

#endif
