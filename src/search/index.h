/* What an index is made of. */
#ifndef RD_SEARCH_INDEX_H
#define RD_SEARCH_INDEX_H

#include "base/lock.h"
#include "search/pipeline/pipeline.h"

#define RD_MOST_EVER_ADDED (INT64_C(1) << 62)

struct raddle_index {
    rd_lock lock;
    rd_recipe recipe; /* which never changes */
    bool is_flat;
    rd_store store; /* if it is flat, and otherwise: */
    rd_pipeline pipeline;
    raddle_device *device;
    int64_t ever_added;
    rd_bytes mapping; /* the file that borrowed buffers lie in */
};

static inline rd_lock *rd_lock_of(const raddle_index *index) { return (rd_lock *)&index->lock; }

static inline int64_t rd_index_count(const raddle_index *index) {
    return index->is_flat ? index->store.count : index->pipeline.count;
}

static inline const rd_buffer *rd_index_ids(const raddle_index *index) {
    return index->is_flat ? &index->store.arrays[RD_IDS] : &index->pipeline.ids;
}

/* Sees to it that no vector that is added without an id gets this one. */
static inline void rd_index_pass_id(raddle_index *index, int64_t id) {
    if (id < RD_MOST_EVER_ADDED / 2 && id >= index->ever_added) index->ever_added = id + 1;
}

/* Returns the queue of a change. One that was torn would give wrong answers, so the index then refuses every call. */
raddle_status rd_index_end_work(raddle_index *index, rd_queue *queue, raddle_status status);

/* An empty index with nothing learnt. Of the options, only the capacity, variant and seed count. rd_index_hand_over
 * must follow, even after a failure. */
raddle_status rd_index_new(raddle_device *device, const rd_recipe *recipe, const raddle_index_options *options,
                           raddle_index **out);

/* Frees the index, and leaves NULL, unless `status` is OK. */
raddle_status rd_index_hand_over(raddle_index **index, raddle_status status);

#endif
