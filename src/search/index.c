/* The public face of an index, for making, describing and changing one: it checks arguments and takes the lock. */
#include "search/index.h"

#include "base/array.h"
#include "base/memory.h"
#include "search/arguments.h"
#include "search/exchange.h"
#include "search/id_set.h"
#include "search/ids.h"

raddle_status rd_index_hand_over(raddle_index **index, raddle_status status) {
    if (status == RADDLE_OK) return status;
    raddle_index_free(*index);
    *index = NULL;
    return status;
}

raddle_status rd_index_end_work(raddle_index *index, rd_queue *queue, raddle_status status) {
    index->lock.is_lost = queue->has_torn;
    if (queue->has_torn)
        status = rd_fail(RADDLE_DEVICE_FAILED, "the index's content is lost, as %s failed during a change: %s",
                         raddle_device_describe(index->device)->name, raddle_last_error());
    return rd_queue_return(queue, status);
}

raddle_status rd_index_check_owner(const raddle_index *index) {
    if (!index->only_searches) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "the index has borrowed its vectors, and can only be searched");
}

static raddle_status start(raddle_index *index, int64_t capacity) {
    rd_queue *queue;
    RD_TRY(rd_queue_take(rd_index_home(index), &queue));
    return rd_queue_return(queue, index->is_flat ? rd_store_reserve(&index->store, queue, capacity)
                                                 : rd_pipeline_start(&index->pipeline, queue));
}

raddle_status raddle_index_create(raddle_device *device, const raddle_index_options *given, raddle_index **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(device);
    raddle_index_options options;
    rd_recipe recipe;
    RD_TRY(rd_read_sized(&options, sizeof options, given, "raddle_index_options"));
    RD_TRY(rd_recipe_read(&options, &recipe));
    if (options.capacity < 0)
        return rd_fail(RADDLE_INVALID, "capacity is %" PRId64 "; it must not be negative", options.capacity);
    const raddle_status status = rd_index_new(device, &recipe, &options, (rd_expected){.rows = options.capacity}, out);
    return rd_index_hand_over(out, status == RADDLE_OK ? start(*out, options.capacity) : status);
}

void raddle_index_free(raddle_index *index) {
    if (!index || rd_lock_is_spoilt(&index->lock)) return;
    rd_store_free(&index->store);
    rd_pipeline_free(&index->pipeline);
    rd_bytes_release(&index->mapping);
    rd_list_stream_free(&index->list_stream);
    raddle_device_close(index->host);
    raddle_device_close(index->device);
    rd_lock_destroy(&index->stream_turn);
    rd_lock_destroy(&index->lock);
    free(index);
}

static raddle_index_info info_of(const raddle_index *index) {
    const rd_recipe *recipe = &index->recipe;
    const rd_pipeline *pipeline = &index->pipeline;
    raddle_index_info info = {.dim = (uint32_t)recipe->dim,
                              .metric = recipe->metric,
                              .storage = recipe->storage,
                              .count = rd_index_count(index),
                              .memory_bytes = rd_store_bytes(&index->store),
                              .variant = (index->is_flat ? index->store.variant : pipeline->variant)->name,
                              .factory = recipe->name,
                              .mapped_bytes = rd_store_borrowed_bytes(&index->store),
                              .is_trained = index->is_flat || pipeline->is_trained,
                              .lists = recipe->lists,
                              .centroid_dim = recipe->lists ? recipe->codec.dim : 0,
                              .probes = pipeline->settings.probes,
                              .breadth = pipeline->settings.breadth,
                              .refine_factor = pipeline->settings.refine_factor,
                              .is_on_host = rd_index_home(index) != index->device};
    info.memory_bytes += index->store.lent.rows * index->store.lent.row_bytes;
    if (!index->is_flat) rd_pipeline_measure(pipeline, &info.memory_bytes, &info.mapped_bytes);
    return info;
}

raddle_status raddle_index_describe(const raddle_index *index, raddle_index_info *info) {
    RD_REQUIRE_POINTER(index);
    RD_REQUIRE_POINTER(info);
    RD_TRY(rd_lock_to_read(rd_lock_of(index)));
    const raddle_index_info filled = info_of(index);
    return rd_unlock(rd_lock_of(index), rd_write_sized(info, &filled, sizeof filled, "raddle_index_info"));
}

/* A change copies what it needs of a file, which may then be let go. */
static raddle_status end_change(raddle_index *index, raddle_status status) {
    if (index->mapping.data && info_of(index).mapped_bytes == 0) rd_bytes_release(&index->mapping);
    return rd_unlock(&index->lock, status);
}

raddle_status raddle_index_configure(raddle_index *index, const raddle_search_settings *given) {
    RD_REQUIRE_POINTER(index);
    raddle_search_settings settings;
    RD_TRY(rd_read_settings(given, &settings));
    RD_TRY(rd_lock_to_write(&index->lock));
    index->pipeline.settings = rd_settings_with(&index->pipeline, &settings);
    return end_change(index, RADDLE_OK);
}

/* The arguments of training or adding. */
typedef struct {
    const raddle_array *vectors, *centroids, *ids;
    int64_t first_id;
    rd_progress progress;
} intake;

static raddle_status train_pipeline(rd_pipeline *pipeline, rd_queue *queue, const void *context) {
    const intake *given = context;
    return rd_pipeline_train(pipeline, queue, given->vectors, given->centroids, &given->progress);
}

raddle_status raddle_index_train(raddle_index *index, const raddle_array *given_vectors,
                                 const raddle_train_options *given) {
    RD_REQUIRE_POINTER(index);
    raddle_train_options options;
    raddle_array vectors, centroids;
    RD_TRY(rd_read_sized_reserved(&options, sizeof options, given, "raddle_train_options"));
    RD_TRY(rd_read_vectors(&index->recipe, index->device, given_vectors, "vectors", &vectors));
    if (options.centroids) RD_TRY(rd_read_centroids(&index->recipe, options.centroids, &centroids));
    const intake training = {&vectors, options.centroids ? &centroids : NULL,
                             .progress = rd_progress_of(options.progress, options.progress_context)};
    const rd_pipeline_change change = {train_pipeline, &training, .training_rows = vectors.rows};
    RD_TRY(rd_lock_to_write(&index->lock));
    return end_change(index, index->is_flat ? RADDLE_OK : rd_index_change_pipeline(index, change));
}

static raddle_status add_to_pipeline(rd_pipeline *pipeline, rd_queue *queue, const void *context) {
    const intake *given = context;
    return rd_pipeline_add(pipeline, queue, given->vectors, given->ids, given->first_id, &given->progress);
}

static raddle_status add(raddle_index *index, const raddle_array *vectors, const raddle_array *ids,
                         const raddle_change_options *options) {
    const intake added = {vectors, NULL, ids, index->ever_added,
                          rd_progress_of(options->progress, options->progress_context)};
    const rd_pipeline_change change = {add_to_pipeline, &added, .added_rows = vectors->rows};
    if (vectors->rows == 0) return RADDLE_OK;
    RD_TRY(index->is_flat ? rd_index_add_flat(index, vectors, ids, index->ever_added, options)
                          : rd_index_change_pipeline(index, change));
    index->ever_added += vectors->rows;
    return RADDLE_OK;
}

raddle_status raddle_index_add(raddle_index *index, const raddle_array *given_vectors, const raddle_array *given_ids,
                               const raddle_change_options *given) {
    RD_REQUIRE_POINTER(index);
    RD_TRY(rd_index_check_owner(index));
    const raddle_type storage = index->recipe.storage;
    raddle_change_options options;
    raddle_array vectors, ids;
    RD_TRY(rd_read_sized_reserved(&options, sizeof options, given, "raddle_change_options"));
    RD_TRY(rd_read_vectors(&index->recipe, index->device, given_vectors, "vectors", &vectors));
    if (storage != RADDLE_F32 && vectors.type != storage)
        return rd_fail(RADDLE_INVALID, "the vectors are %s, but the index stores %s: convert them first",
                       raddle_type_name(vectors.type), raddle_type_name(storage));
    if (given_ids) RD_TRY(rd_read_ids(given_ids, vectors.rows, &ids));
    RD_TRY(rd_lock_to_write(&index->lock));
    return end_change(index, add(index, &vectors, given_ids ? &ids : NULL, &options));
}

static raddle_status remove_ids(raddle_index *index, const raddle_id_set *ids, int64_t *removed,
                                const raddle_change_options *options) {
    const rd_progress progress = rd_progress_of(options->progress, options->progress_context);
    const int64_t before = rd_index_count(index);
    if (before == 0) return RADDLE_OK;
    rd_queue *queue;
    RD_TRY(rd_queue_take(rd_index_home(index), &queue));
    RD_TRY(rd_index_end_work(index, queue,
                             index->is_flat ? rd_store_remove(&index->store, queue, ids, options)
                                            : rd_pipeline_remove(&index->pipeline, queue, ids, &progress)));
    if (removed) *removed = before - rd_index_count(index);
    return RADDLE_OK;
}

raddle_status raddle_index_remove(raddle_index *index, const raddle_id_set *ids, int64_t *removed,
                                  const raddle_change_options *given) {
    if (removed) *removed = 0;
    RD_REQUIRE_POINTER(index);
    RD_REQUIRE_POINTER(ids);
    RD_TRY(rd_index_check_owner(index));
    raddle_id_set set;
    raddle_change_options options;
    RD_TRY(rd_read_sized_reserved(&options, sizeof options, given, "raddle_change_options"));
    RD_TRY(rd_id_set_read(ids, &set));
    RD_TRY(rd_lock_to_write(&index->lock));
    return end_change(index, remove_ids(index, &set, removed, &options));
}

static raddle_status set_ids(raddle_index *index, const raddle_array *given) {
    raddle_array ids;
    rd_queue *queue;
    RD_TRY(rd_read_ids(given, rd_index_count(index), &ids));
    RD_TRY(rd_queue_take(rd_index_home(index), &queue));
    RD_TRY(rd_queue_return(queue, rd_replace_ids(queue, (rd_buffer *)rd_index_ids(index), &ids)));
    index->ever_added = ids.rows;
    for (int64_t row = 0; row < ids.rows; row++) {
        int64_t id = 0;
        const raddle_array one = rd_array_rows(&ids, row, 1), wide = rd_packed_array(&id, RADDLE_I64, 1, 1);
        (void)raddle_array_convert(&one, &wide); /* they have been read once */
        rd_index_pass_id(index, id);
    }
    return RADDLE_OK;
}

raddle_status raddle_index_set_ids(raddle_index *index, const raddle_array *ids) {
    RD_REQUIRE_POINTER(index);
    RD_TRY(rd_lock_to_write(&index->lock));
    return end_change(index, set_ids(index, ids));
}

/* One lock is held at a time, so that two indexes can be merged into each other at once. */
raddle_status raddle_index_merge(raddle_index *index, const raddle_index *other, const raddle_change_options *given) {
    RD_REQUIRE_POINTER(index);
    RD_REQUIRE_POINTER(other);
    RD_TRY(rd_index_check_owner(index));
    RD_TRY(rd_index_check_owner(other));
    raddle_change_options options;
    RD_TRY(rd_read_sized_reserved(&options, sizeof options, given, "raddle_change_options"));
    rd_contents contents = {0};
    RD_TRY(rd_lock_to_read(rd_lock_of(other)));
    raddle_status status = rd_unlock(rd_lock_of(other), rd_index_take_apart(other, false, &contents));
    if (status == RADDLE_OK) status = rd_lock_to_write(&index->lock);
    if (status == RADDLE_OK) status = end_change(index, rd_index_merge(index, &contents, &options));
    rd_contents_free(&contents);
    return status;
}
