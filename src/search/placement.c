/* Whether an index lives on its device or, for want of room there, on the host. It is decided by the sizes, and never
 * by a failure, so that a passing shortage cannot leave an index slow. */
#include "base/memory.h"
#include "base/sizes.h"
#include "search/footprint.h"
#include "search/index.h"

/* Keeps the first of the two if `status` is OK, and frees the other. */
static raddle_status replace(rd_store *spilt, rd_store *store, raddle_status status) {
    rd_store_free(status == RADDLE_OK ? store : spilt);
    if (status == RADDLE_OK) *store = *spilt;
    return status;
}

static raddle_status place_store(raddle_index *index, const raddle_index_options *options, rd_expected expected) {
    raddle_index_options flat = *options;
    flat.dim = (uint32_t)index->recipe.dim, flat.metric = index->recipe.metric, flat.storage = index->recipe.storage;
    RD_TRY(rd_store_init(&index->store, index->device, &flat));
    if (expected.is_lent ? rd_store_has_room(&index->store, expected.rows)
                         : !rd_store_should_spill(&index->store, expected.rows))
        return RADDLE_OK;
    rd_store spilt;
    return replace(&spilt, &index->store, rd_store_spill(&index->store, 0, &spilt));
}

/* Free `out` even if this fails. */
static raddle_status init_on_host(raddle_index *index, const rd_recipe *recipe, raddle_index_options options,
                                  rd_pipeline *out) {
    options.variant = NULL;
    if (!index->host) RD_TRY(rd_device_open_host(index->device, &index->host));
    RD_TRY(rd_pipeline_init(out, index->host, recipe, &options));
    index->list_stream.scanner = index->device, index->list_stream.turn = &index->stream_turn;
    out->stream = &index->list_stream;
    return RADDLE_OK;
}

static raddle_status place_pipeline(raddle_index *index, const raddle_index_options *options, rd_expected expected) {
    const rd_recipe *recipe = &index->recipe;
    const double bytes = expected.file_bytes ? (double)expected.file_bytes : rd_building_bytes(recipe, expected.rows);
    const rd_demand demand = {bytes, .largest = rd_largest_array_bytes(recipe, expected.rows)};
    if (!rd_host_has_more_room(index->device) || rd_device_can_hold(index->device, demand))
        return rd_pipeline_init(&index->pipeline, index->device, recipe, options);
    const rd_variant *variant;
    RD_TRY(rd_variant_find(index->device, options->variant, &variant));
    return init_on_host(index, recipe, *options, &index->pipeline);
}

raddle_status rd_index_new(raddle_device *device, const rd_recipe *recipe, const raddle_index_options *options,
                           rd_expected expected, raddle_index **out) {
    raddle_index *index = *out = rd_allocate(1, sizeof *index);
    if (!index) return RADDLE_NO_MEMORY;
    rd_lock_init(&index->lock);
    rd_lock_init(&index->stream_turn);
    index->device = rd_device_retain(device);
    index->recipe = *recipe;
    index->is_flat = rd_recipe_is_flat(recipe);
    return index->is_flat ? place_store(index, options, expected) : place_pipeline(index, options, expected);
}

raddle_status rd_index_borrow(raddle_device *device, const rd_recipe *recipe, const raddle_index_options *options,
                              const raddle_array *vectors, const raddle_array *ids, const rd_progress *progress,
                              raddle_index **out) {
    const rd_expected expected = {.rows = vectors->rows, .is_lent = !vectors->buffer};
    RD_TRY(rd_index_new(device, recipe, options, expected, out));
    if ((*out)->store.scanner && expected.is_lent) (*out)->store.lent = *vectors;
    const raddle_change_options adding = {
        .size = sizeof adding, .progress = rd_progress_forward, .progress_context = (void *)progress};
    RD_TRY(raddle_index_add(*out, vectors, ids, &adding));
    (*out)->only_searches = true;
    return RADDLE_OK;
}

raddle_status rd_index_add_flat(raddle_index *index, const raddle_array *vectors, const raddle_array *ids,
                                int64_t first_id, const raddle_change_options *options) {
    rd_store *store = &index->store, spilt;
    const int64_t rows = store->count + rd_min(vectors->rows, INT64_MAX - store->count);
    rd_queue *queue;
    if (!rd_store_should_spill(store, rows)) {
        RD_TRY(rd_queue_take(store->device, &queue));
        return rd_index_end_work(index, queue, rd_store_add(store, queue, vectors, ids, first_id, options));
    }
    raddle_status status = rd_store_spill(store, rows, &spilt);
    if (status == RADDLE_OK) status = rd_queue_take(spilt.device, &queue);
    if (status == RADDLE_OK)
        status = rd_queue_return(queue, rd_store_add(&spilt, queue, vectors, ids, first_id, options));
    return replace(&spilt, store, status);
}

/* Arrays that grow are copied into larger ones, one at a time. Lists may be so at any addition, which is why there must
 * be room for that until the next time that the ids grow. */
static bool has_room_for(const rd_pipeline *pipeline, rd_pipeline_change change) {
    const rd_recipe *recipe = &pipeline->recipe;
    if (change.training_rows)
        return pipeline->count || !rd_pipeline_sample_size(recipe) || /* it will refuse them, or pass them over */
               rd_device_can_hold(pipeline->device,
                                  (rd_demand){.briefly = rd_training_bytes(recipe, change.training_rows)});
    const int64_t added = rd_min(change.added_rows, RD_MAX_ROWS), rows = pipeline->count + added;
    if (!pipeline->is_trained) return true; /* it will refuse them */
    if (!pipeline->ids.is_borrowed && rows * (int64_t)sizeof(int64_t) <= pipeline->ids.bytes) return true;
    int64_t held = 0, borrowed = 0;
    rd_pipeline_measure(pipeline, &held, &borrowed);
    const int64_t room = rd_max(rows, pipeline->count + pipeline->count / 4);
    const double more = (double)borrowed + rd_growth_bytes(recipe, room - pipeline->count);
    const double largest = rd_largest_array_bytes(recipe, room);
    return rd_device_can_hold(pipeline->device, (rd_demand){more, largest, pipeline->count ? more + largest : more});
}

static raddle_status apply(raddle_index *index, rd_pipeline *pipeline, rd_pipeline_change change) {
    rd_queue *queue;
    RD_TRY(rd_queue_take(pipeline->device, &queue));
    const raddle_status status = change.make(pipeline, queue, change.context);
    return pipeline == &index->pipeline ? rd_index_end_work(index, queue, status) : rd_queue_return(queue, status);
}

raddle_status rd_index_change_pipeline(raddle_index *index, rd_pipeline_change change) {
    rd_pipeline *pipeline = &index->pipeline, spilt = {0};
    if (pipeline->stream || !rd_host_has_more_room(index->device) || has_room_for(pipeline, change))
        return apply(index, pipeline, change);
    const raddle_index_options options = {.capacity = pipeline->asked_capacity, .seed = pipeline->seed};
    raddle_status status = init_on_host(index, &pipeline->recipe, options, &spilt);
    if (status == RADDLE_OK) status = rd_pipeline_copy(pipeline, &spilt);
    if (status == RADDLE_OK) status = apply(index, &spilt, change);
    rd_pipeline_free(status == RADDLE_OK ? pipeline : &spilt);
    if (status == RADDLE_OK) *pipeline = spilt;
    return status;
}

raddle_status rd_index_return_to_device(raddle_index *index, const char *variant) {
    rd_pipeline *pipeline = &index->pipeline, resident;
    if (!pipeline->stream) return RADDLE_OK;
    int64_t held = 0, borrowed = 0;
    rd_pipeline_measure(pipeline, &held, &borrowed);
    const rd_demand demand = {(double)held, .largest = rd_largest_array_bytes(&pipeline->recipe, pipeline->count)};
    if (!rd_device_can_hold(index->device, demand)) return RADDLE_OK;
    const raddle_index_options options = {
        .capacity = pipeline->asked_capacity, .variant = variant, .seed = pipeline->seed};
    raddle_status status = rd_pipeline_init(&resident, index->device, &pipeline->recipe, &options);
    if (status == RADDLE_OK) status = rd_pipeline_copy(pipeline, &resident);
    rd_pipeline_free(status == RADDLE_OK ? pipeline : &resident);
    if (status == RADDLE_OK) *pipeline = resident;
    return status == RADDLE_NO_MEMORY ? RADDLE_OK : status; /* other programs may hold the room */
}
