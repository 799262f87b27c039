/* The public face of an index, for asking it things: it checks arguments and takes the lock. */
#include <math.h>

#include "base/array.h"
#include "base/half.h"
#include "base/memory.h"
#include "device/handles.h"
#include "search/arguments.h"
#include "search/exchange.h"
#include "search/id_set.h"
#include "search/queries.h"

/* What both searches are asked, checked. */
typedef struct {
    raddle_array queries;
    raddle_search_options options;
    raddle_id_set filter;
    raddle_search_settings settings;
} request;

static raddle_status read_request(const raddle_index *index, const raddle_array *queries,
                                  const raddle_search_options *options, request *out) {
    RD_TRY(rd_read_vectors(&index->recipe, index->device, queries, "queries", &out->queries));
    RD_TRY(rd_read_sized_reserved(&out->options, sizeof out->options, options, "raddle_search_options"));
    if (out->options.distances_computed) *out->options.distances_computed = 0;
    RD_TRY(rd_read_settings(out->options.settings, &out->settings));
    out->options.settings = &out->settings;
    if (!out->options.filter) return RADDLE_OK;
    RD_TRY(rd_id_set_read(out->options.filter, &out->filter));
    out->options.filter = &out->filter;
    return RADDLE_OK;
}

/* Takes the locks for a search, which end_search gives back. */
static raddle_status begin_search(const raddle_index *index) {
    RD_TRY(rd_lock_to_read(rd_lock_of(index)));
    const raddle_status status = index->store.scanner ? rd_lock_for_turn((rd_lock *)&index->stream_turn) : RADDLE_OK;
    return status == RADDLE_OK ? status : rd_unlock(rd_lock_of(index), status);
}

static raddle_status end_search(const raddle_index *index, raddle_status status) {
    if (index->store.scanner) (void)rd_unlock((rd_lock *)&index->stream_turn, status);
    return rd_unlock(rd_lock_of(index), status);
}

raddle_status raddle_index_search(const raddle_index *index, const raddle_array *queries, int64_t k,
                                  const raddle_array *given_ids, const raddle_array *given_distances,
                                  const raddle_search_options *options) {
    RD_REQUIRE_POINTER(index);
    if (k < 1) return rd_fail(RADDLE_INVALID, "k is %" PRId64 "; it must be at least 1", k);
    request asked;
    raddle_array ids, distances;
    RD_TRY(read_request(index, queries, options, &asked));
    RD_TRY(rd_read_result(index->device, given_ids, "result ids", RADDLE_I64, asked.queries.rows, k, &ids));
    RD_TRY(rd_read_result(index->device, given_distances, "distances", RADDLE_F32, asked.queries.rows, k, &distances));
    const rd_results out = {given_ids ? &ids : NULL, given_distances ? &distances : NULL, k,
                            (int)rd_plain_metric(&index->recipe)};
    RD_TRY(begin_search(index));
    return end_search(index,
                      index->is_flat
                          ? rd_search_nearest(&index->store, &asked.queries, k, out.ids, out.distances, &asked.options)
                          : rd_pipeline_search(&index->pipeline, &asked.queries, RD_NO_CUTOFF, &out, &asked.options));
}

raddle_status raddle_index_search_range(const raddle_index *index, const raddle_array *queries, float radius,
                                        const raddle_search_options *options, raddle_matches **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(index);
    if (isnan(radius)) return rd_fail(RADDLE_INVALID, "the radius is NaN");
    request asked;
    RD_TRY(read_request(index, queries, options, &asked));
    const uint32_t cutoff = rd_key_of(rd_float_to_bits(radius), (int)rd_plain_metric(&index->recipe));
    RD_TRY(begin_search(index));
    return end_search(index,
                      index->is_flat
                          ? rd_search_within(&index->store, &asked.queries, cutoff, &asked.options, out)
                          : rd_pipeline_search_within(&index->pipeline, &asked.queries, cutoff, &asked.options, out));
}

static raddle_status reconstruct(const raddle_index *index, const raddle_array *ids, const raddle_array *vectors,
                                 const rd_progress *progress) {
    if (ids->rows == 0) return RADDLE_OK;
    rd_queue *queue;
    RD_TRY(rd_queue_take(rd_index_home(index), &queue));
    return rd_queue_return(queue, rd_index_reconstruct(index, queue, ids, vectors, progress));
}

raddle_status raddle_index_reconstruct(const raddle_index *index, const raddle_array *given_ids,
                                       const raddle_array *given_vectors, const raddle_reconstruct_options *given) {
    RD_REQUIRE_POINTER(index);
    RD_TRY(rd_index_check_owner(index));
    raddle_reconstruct_options options;
    RD_TRY(rd_read_sized_reserved(&options, sizeof options, given, "raddle_reconstruct_options"));
    const rd_progress progress = rd_progress_of(options.progress, options.progress_context);
    raddle_array ids, vectors;
    RD_TRY(rd_array_read(given_ids, "ids", &ids));
    RD_TRY(rd_read_ids(given_ids, ids.rows, &ids));
    if (!given_vectors) return rd_fail(RADDLE_INVALID, "the array of vectors is NULL");
    RD_TRY(rd_read_result(index->device, given_vectors, "vectors",
                          index->recipe.metric == RADDLE_HAMMING ? RADDLE_U8 : RADDLE_F32, ids.rows,
                          rd_columns_of(&index->recipe), &vectors));
    RD_TRY(rd_lock_to_read(rd_lock_of(index)));
    return rd_unlock(rd_lock_of(index), reconstruct(index, &ids, &vectors, &progress));
}

/* `from` has rows of `row_bytes`. */
static raddle_status copy_out(const raddle_index *index, const rd_buffer *from, int64_t row_bytes,
                              const raddle_array *to) {
    raddle_array copy = rd_packed_array(NULL, to->type, to->rows, to->columns);
    copy.row_bytes = row_bytes;
    rd_queue *queue;
    RD_TRY(rd_queue_take(rd_index_home(index), &queue));
    copy.data = rd_allocate(to->rows, row_bytes);
    raddle_status status = copy.data ? rd_download(queue, copy.data, from, 0, to->rows * row_bytes) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK) status = raddle_array_convert(&copy, to);
    free(copy.data);
    return rd_queue_return(queue, status);
}

raddle_status raddle_index_ids(const raddle_index *index, const raddle_array *given, int64_t *count) {
    RD_REQUIRE_POINTER(index);
    RD_REQUIRE_POINTER(count);
    raddle_array ids;
    RD_TRY(rd_array_read(given, "ids", &ids));
    RD_TRY(rd_array_check_result(&ids, "ids", RADDLE_I64, ids.rows, 1));
    RD_TRY(rd_lock_to_read(rd_lock_of(index)));
    *count = rd_index_count(index);
    ids.rows = rd_min(ids.rows, *count);
    return rd_unlock(rd_lock_of(index), copy_out(index, rd_index_ids(index), sizeof(int64_t), &ids));
}

raddle_status raddle_index_centroids(const raddle_index *index, const raddle_array *given) {
    RD_REQUIRE_POINTER(index);
    raddle_array centroids;
    RD_TRY(rd_read_centroids(&index->recipe, given, &centroids));
    RD_TRY(rd_lock_to_read(rd_lock_of(index)));
    const rd_store *store = &index->pipeline.centroids.store;
    return rd_unlock(
        rd_lock_of(index),
        index->pipeline.is_trained
            ? copy_out(index, &store->arrays[RD_VECTORS], store->space.depth * (int64_t)sizeof(float), &centroids)
            : rd_fail(RADDLE_INVALID, "index \"%s\" has no centroids until it is trained", index->recipe.name));
}
