/* The public face of an index: it checks arguments and takes the lock. */
#include <math.h>
#include <strings.h>

#include "base/array.h"
#include "base/error.h"
#include "base/half.h"
#include "base/lock.h"
#include "base/memory.h"
#include "search/id_set.h"
#include "search/kernels/keys.h"
#include "search/queries.h"
#include "search/saved.h"

struct raddle_index {
    rd_lock lock;
    rd_store store;
    int64_t ever_added;
};

static rd_lock *lock_of(const raddle_index *index) { return (rd_lock *)&index->lock; }

static raddle_status read_index_options(const raddle_index_options *given, raddle_index_options *out) {
    RD_TRY(rd_read_sized(out, sizeof *out, given, "raddle_index_options"));
    if (out->dim == 0 || out->dim > RADDLE_MAX_DIM)
        return rd_fail(RADDLE_INVALID, "the dimension is %" PRIu32 "; it must be from 1 to %d", out->dim,
                       RADDLE_MAX_DIM);
    if ((unsigned)out->metric > RADDLE_COSINE) return rd_fail(RADDLE_INVALID, "metric %d is unknown", (int)out->metric);
    if ((unsigned)out->storage > RADDLE_I8) return rd_fail(RADDLE_INVALID, "storage must be f32, f16, bf16, u8 or i8");
    if (out->capacity < 0)
        return rd_fail(RADDLE_INVALID, "capacity is %" PRId64 "; it must not be negative", out->capacity);
    if (out->factory && strcasecmp(out->factory, RD_FLAT) != 0)
        return rd_fail(RADDLE_UNAVAILABLE, "Raddle %s has no index \"%s\"; it has " RD_FLAT, raddle_version(),
                       out->factory);
    return RADDLE_OK;
}

static raddle_index *new_index(void) {
    raddle_index *index = rd_allocate(1, sizeof *index);
    if (index) rd_lock_init(&index->lock);
    return index;
}

static raddle_status hand_over(raddle_index *index, raddle_status status, raddle_index **out) {
    if (status == RADDLE_OK) *out = index;
    else raddle_index_free(index);
    return status;
}

static raddle_status start(raddle_index *index, raddle_device *device, const raddle_index_options *options) {
    RD_TRY(rd_store_init(&index->store, device, options));
    rd_queue *queue;
    RD_TRY(rd_queue_take(device, &queue));
    return rd_queue_return(queue, rd_store_reserve(&index->store, queue, options->capacity));
}

raddle_status raddle_index_create(raddle_device *device, const raddle_index_options *given, raddle_index **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(device);
    raddle_index_options options;
    RD_TRY(read_index_options(given, &options));
    raddle_index *index = new_index();
    if (!index) return RADDLE_NO_MEMORY;
    return hand_over(index, start(index, device, &options), out);
}

raddle_status raddle_index_open(raddle_device *device, const char *path, const raddle_index_open_options *given,
                                raddle_index **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(device);
    RD_REQUIRE_POINTER(path);
    raddle_index_open_options options;
    RD_TRY(rd_read_sized_reserved(&options, sizeof options, given, "raddle_index_open_options"));
    raddle_index *index = new_index();
    if (!index) return RADDLE_NO_MEMORY;
    return hand_over(index, rd_store_open(&index->store, &index->ever_added, device, path, &options), out);
}

raddle_status raddle_index_save(const raddle_index *index, const char *path, const raddle_index_save_options *given) {
    RD_REQUIRE_POINTER(index);
    RD_REQUIRE_POINTER(path);
    raddle_index_save_options options;
    RD_TRY(rd_read_sized(&options, sizeof options, given, "raddle_index_save_options"));
    if (options.check_only) return rd_container_check_path(path);
    RD_TRY(rd_lock_to_read(lock_of(index)));
    rd_container_writer writer;
    const raddle_status status =
        rd_unlock(lock_of(index), rd_store_save(&index->store, index->ever_added, path, &options, &writer));
    return rd_container_finish(&writer, status); /* changes need not wait for the disk */
}

void raddle_index_free(raddle_index *index) {
    if (!index || rd_lock_is_spoilt(&index->lock)) return;
    rd_store_free(&index->store);
    rd_lock_destroy(&index->lock);
    free(index);
}

raddle_status raddle_index_describe(const raddle_index *index, raddle_index_info *info) {
    RD_REQUIRE_POINTER(index);
    RD_REQUIRE_POINTER(info);
    const rd_store *store = &index->store;
    RD_TRY(rd_lock_to_read(lock_of(index)));
    const raddle_index_info filled = {.dim = (uint32_t)store->dim,
                                      .metric = (raddle_metric)store->space.metric,
                                      .storage = (raddle_type)store->space.storage,
                                      .count = store->count,
                                      .memory_bytes = rd_store_bytes(store),
                                      .variant = store->variant->name,
                                      .factory = RD_FLAT,
                                      .mapped_bytes = rd_store_borrowed_bytes(store)};
    return rd_unlock(lock_of(index), rd_write_sized(info, &filled, sizeof filled, "raddle_index_info"));
}

static raddle_status read_vectors(const rd_store *store, const raddle_array *given, const char *what,
                                  raddle_array *out) {
    RD_TRY(rd_array_read(given, what, out));
    if (out->columns != store->dim)
        return rd_fail(RADDLE_INVALID, "the dimensions differ: the %s have %" PRId64 " components and the index has %d",
                       what, out->columns, (int)store->dim);
    return RADDLE_OK;
}

static raddle_status add(raddle_index *index, const raddle_array *given_vectors, const raddle_array *given_ids,
                         const raddle_change_options *options) {
    rd_store *store = &index->store;
    const raddle_type storage = (raddle_type)store->space.storage;
    raddle_array vectors, ids;
    RD_TRY(read_vectors(store, given_vectors, "vectors", &vectors));
    if (storage != RADDLE_F32 && vectors.type != storage)
        return rd_fail(RADDLE_INVALID, "the vectors are %s, but the index stores %s: convert them first",
                       raddle_type_name(vectors.type), raddle_type_name(storage));
    if (given_ids) {
        RD_TRY(rd_array_read_shaped(given_ids, "ids", vectors.rows, 1, &ids));
        if (ids.type != RADDLE_I64 && ids.type != RADDLE_I32)
            return rd_fail(RADDLE_INVALID, "the ids are %s; they must be i64 or i32", raddle_type_name(ids.type));
    }
    if (vectors.rows == 0) return RADDLE_OK;
    rd_queue *queue;
    RD_TRY(rd_queue_take(store->device, &queue));
    RD_TRY(rd_queue_return(queue,
                           rd_store_add(store, queue, &vectors, given_ids ? &ids : NULL, index->ever_added, options)));
    index->ever_added += vectors.rows;
    return RADDLE_OK;
}

raddle_status raddle_index_add(raddle_index *index, const raddle_array *vectors, const raddle_array *ids,
                               const raddle_change_options *given) {
    RD_REQUIRE_POINTER(index);
    raddle_change_options options;
    RD_TRY(rd_read_sized_reserved(&options, sizeof options, given, "raddle_change_options"));
    RD_TRY(rd_lock_to_write(lock_of(index)));
    return rd_unlock(lock_of(index), add(index, vectors, ids, &options));
}

static raddle_status remove_ids(rd_store *store, const raddle_id_set *ids, int64_t *removed,
                                const raddle_change_options *options) {
    const int64_t before = store->count;
    if (before == 0) return RADDLE_OK;
    rd_queue *queue;
    RD_TRY(rd_queue_take(store->device, &queue));
    RD_TRY(rd_queue_return(queue, rd_store_remove(store, queue, ids, options)));
    if (removed) *removed = before - store->count;
    return RADDLE_OK;
}

raddle_status raddle_index_remove(raddle_index *index, const raddle_id_set *ids, int64_t *removed,
                                  const raddle_change_options *given) {
    if (removed) *removed = 0;
    RD_REQUIRE_POINTER(index);
    RD_REQUIRE_POINTER(ids);
    raddle_id_set set;
    raddle_change_options options;
    RD_TRY(rd_read_sized_reserved(&options, sizeof options, given, "raddle_change_options"));
    RD_TRY(rd_id_set_read(ids, &set));
    RD_TRY(rd_lock_to_write(lock_of(index)));
    return rd_unlock(lock_of(index), remove_ids(&index->store, &set, removed, &options));
}

/* What both searches are asked, checked. */
typedef struct {
    raddle_array queries;
    raddle_search_options options;
    raddle_id_set filter;
} request;

static raddle_status read_request(const rd_store *store, const raddle_array *queries,
                                  const raddle_search_options *options, request *out) {
    RD_TRY(read_vectors(store, queries, "queries", &out->queries));
    RD_TRY(rd_read_sized_reserved(&out->options, sizeof out->options, options, "raddle_search_options"));
    if (out->options.distances_computed) *out->options.distances_computed = 0;
    if (!out->options.filter) return RADDLE_OK;
    RD_TRY(rd_id_set_read(out->options.filter, &out->filter));
    out->options.filter = &out->filter;
    return RADDLE_OK;
}

static raddle_status search(const rd_store *store, const raddle_array *queries, int64_t k,
                            const raddle_array *given_ids, const raddle_array *given_distances,
                            const raddle_search_options *options) {
    request asked;
    raddle_array ids, distances;
    RD_TRY(read_request(store, queries, options, &asked));
    if (given_ids) RD_TRY(rd_array_read_result(given_ids, "result ids", RADDLE_I64, asked.queries.rows, k, &ids));
    if (given_distances)
        RD_TRY(rd_array_read_result(given_distances, "distances", RADDLE_F32, asked.queries.rows, k, &distances));
    return rd_search_nearest(store, &asked.queries, k, given_ids ? &ids : NULL, given_distances ? &distances : NULL,
                             &asked.options);
}

raddle_status raddle_index_search(const raddle_index *index, const raddle_array *queries, int64_t k,
                                  const raddle_array *ids, const raddle_array *distances,
                                  const raddle_search_options *options) {
    RD_REQUIRE_POINTER(index);
    if (k < 1) return rd_fail(RADDLE_INVALID, "k is %" PRId64 "; it must be at least 1", k);
    RD_TRY(rd_lock_to_read(lock_of(index)));
    return rd_unlock(lock_of(index), search(&index->store, queries, k, ids, distances, options));
}

static raddle_status search_range(const rd_store *store, const raddle_array *queries, float radius,
                                  const raddle_search_options *options, raddle_matches **out) {
    request asked;
    RD_TRY(read_request(store, queries, options, &asked));
    return rd_search_within(store, &asked.queries, rd_key_of(rd_float_to_bits(radius), store->space.metric),
                            &asked.options, out);
}

raddle_status raddle_index_search_range(const raddle_index *index, const raddle_array *queries, float radius,
                                        const raddle_search_options *options, raddle_matches **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(index);
    if (isnan(radius)) return rd_fail(RADDLE_INVALID, "the radius is NaN");
    RD_TRY(rd_lock_to_read(lock_of(index)));
    return rd_unlock(lock_of(index), search_range(&index->store, queries, radius, options, out));
}
