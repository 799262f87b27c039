/* Rows that are to go from an index. Rows from the end fill the holes, in every part of the index alike. */
#ifndef RD_SEARCH_REMOVAL_H
#define RD_SEARCH_REMOVAL_H

#include <raddle/search.h>

#include "device/device.h"

/* On the host. */
typedef struct {
    int64_t before, after;       /* rows */
    uint32_t *marks;             /* a bit for each row that goes */
    int64_t moves;               /* row sources[i], which is `after` or more, becomes row targets[i] */
    uint32_t *sources, *targets; /* both rising */
} rd_removal;

/* Finds which of `count` rows have one of the `ids`. Free the plan even if this fails. */
raddle_status rd_removal_plan(rd_queue *queue, const rd_buffer *row_ids, int64_t count, const raddle_id_set *ids,
                              rd_removal *out);
void rd_removal_free(rd_removal *removal);

static inline bool rd_is_removed(const rd_removal *removal, int64_t row) {
    return removal->marks[row / 32] >> row % 32 & 1;
}

#endif
