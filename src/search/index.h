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
    raddle_device *device; /* the caller's */
    raddle_device *host;   /* for a pipeline which the device has no room for, or NULL */
    rd_lock stream_turn;   /* a search that streams takes the device's spare memory, and all of the bus */
    rd_list_stream list_stream;
    bool only_searches;
    int64_t ever_added;
    rd_bytes mapping; /* the file that borrowed buffers lie in */
};

static inline rd_lock *rd_lock_of(const raddle_index *index) { return (rd_lock *)&index->lock; }

/* The device that holds its arrays. */
static inline raddle_device *rd_index_home(const raddle_index *index) {
    return index->is_flat ? index->store.device : index->pipeline.device;
}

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

/* Fails for an index that has borrowed its vectors. */
raddle_status rd_index_check_owner(const raddle_index *index);

/* What a new index is about to be given, which decides whether it lives on the host. */
typedef struct {
    int64_t rows;
    int64_t file_bytes; /* if they come ready from a file */
    bool is_lent;
} rd_expected;

/* An empty index with nothing learnt. Of the options, only the capacity, variant and seed count. rd_index_hand_over
 * must follow, even after a failure. */
raddle_status rd_index_new(raddle_device *device, const rd_recipe *recipe, const raddle_index_options *options,
                           rd_expected expected, raddle_index **out);

/* A flat index of checked vectors, as raddle_build_options.borrows describes. Free it even if this fails. */
raddle_status rd_index_borrow(raddle_device *device, const rd_recipe *recipe, const raddle_index_options *options,
                              const raddle_array *vectors, const raddle_array *ids, const rd_progress *progress,
                              raddle_index **out);

/* rd_store_add for a flat index, which spills if its device is too small. */
raddle_status rd_index_add_flat(raddle_index *index, const raddle_array *vectors, const raddle_array *ids,
                                int64_t first_id, const raddle_change_options *options);

/* Training or an addition. */
typedef struct {
    raddle_status (*make)(rd_pipeline *pipeline, rd_queue *queue, const void *context);
    const void *context;
    int64_t training_rows, added_rows;
} rd_pipeline_change;

/* Makes it to the index's pipeline, which moves to the host if its device is too small. */
raddle_status rd_index_change_pipeline(raddle_index *index, rd_pipeline_change change);

/* For an index that nobody else has yet: it may have been too large to build on its device, and yet fit there now. */
raddle_status rd_index_return_to_device(raddle_index *index, const char *variant);

/* Frees the index, and leaves NULL, unless `status` is OK. */
raddle_status rd_index_hand_over(raddle_index **index, raddle_status status);

#endif
