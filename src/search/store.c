#include "search/store.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/frame.h"
#include "search/ids.h"
#include "search/import.h"

_Static_assert((int)RD_L2 == RADDLE_L2 && (int)RD_INNER_PRODUCT == RADDLE_INNER_PRODUCT &&
                   (int)RD_COSINE == RADDLE_COSINE,
               "metrics");
_Static_assert((int)RD_F32 == RADDLE_F32 && (int)RD_F16 == RADDLE_F16 && (int)RD_BF16 == RADDLE_BF16 &&
                   (int)RD_U8 == RADDLE_U8 && (int)RD_I8 == RADDLE_I8,
               "types");

int64_t rd_store_row_bytes(const rd_store *store) {
    return store->space.depth * raddle_type_bytes((raddle_type)store->space.storage);
}

static int64_t bytes_per_row(const rd_store *store, rd_store_array array) {
    if (store->scanner && array > RD_IDS) return 0;
    switch (array) {
    case RD_VECTORS: return store->lent.data ? 0 : rd_store_row_bytes(store);
    case RD_IDS: return sizeof(int64_t);
    case RD_NORMS: return store->space.metric == RD_COSINE ? sizeof(rd_norm) : 0;
    case RD_CODES: return store->space.depth;
    default: return RD_ROW_TERMS * sizeof(float);
    }
}

/* Filters read whole tiles. */
static int64_t rows_to_hold(rd_store_array array, int64_t rows) {
    return array == RD_CODES || array == RD_TERMS ? rd_round_up(rows, RD_TILE_ROWS) : rows;
}

raddle_status rd_store_init(rd_store *store, raddle_device *device, const raddle_index_options *options) {
    *store = (rd_store){
        .device = rd_device_retain(device), .dim = (int32_t)options->dim, .asked_capacity = options->capacity};
    store->space = (rd_space){.metric = (i32)options->metric,
                              .storage = (i32)options->storage,
                              .depth = (i32)rd_round_up(options->dim, RD_LANES)};
    if (options->variant) return rd_variant_find(device, options->variant, &store->variant);
    store->variant = rd_variant_for(device, store->space.depth);
    return RADDLE_OK;
}

void rd_store_free(rd_store *store) {
    if (!store->device) return;
    for (int array = 0; array < RD_STORE_ARRAYS; array++) rd_buffer_free(store->device, &store->arrays[array]);
    rd_buffer_free(store->device, &store->centre);
    raddle_device_close(store->device);
    raddle_device_close(store->scanner);
}

int64_t rd_store_bytes(const rd_store *store) {
    int64_t bytes = store->centre.bytes;
    for (int array = 0; array < RD_STORE_ARRAYS; array++) bytes += store->arrays[array].bytes;
    return bytes;
}

int64_t rd_store_borrowed_bytes(const rd_store *store) {
    int64_t bytes = 0;
    for (int array = 0; array < RD_STORE_ARRAYS; array++)
        if (store->arrays[array].is_borrowed) bytes += store->arrays[array].bytes;
    return bytes;
}

int64_t rd_store_array_bytes(const rd_store *store, rd_store_array array, int64_t rows) {
    return rows_to_hold(array, rows) * bytes_per_row(store, array);
}

raddle_status rd_store_resize(rd_store *store, rd_queue *queue, rd_store_array array, int64_t rows) {
    return rd_buffer_resize(queue, &store->arrays[array], rd_store_array_bytes(store, array, rows),
                            rd_store_array_bytes(store, array, store->count));
}

static int64_t capacity_of(const rd_store *store) { return store->arrays[RD_IDS].bytes / bytes_per_row(store, RD_IDS); }

/* Gives back the room past `rows` where it can, and then gives `status`, with its message. */
static raddle_status shrink(rd_store *store, rd_queue *queue, int64_t rows, raddle_status status) {
    rd_failure kept;
    rd_keep_failure(&kept, status);
    for (int array = RD_STORE_ARRAYS - 1; array >= 0; array--)
        if (store->arrays[array].bytes > rd_store_array_bytes(store, array, rows))
            (void)rd_store_resize(store, queue, array, rows);
    return rd_restore_failure(&kept);
}

/* Each array that cannot take `rows` gets room for `room`. */
static raddle_status grow(rd_store *store, rd_queue *queue, int64_t rows, int64_t room) {
    const int64_t before = capacity_of(store);
    for (rd_store_array array = 0; array < RD_STORE_ARRAYS; array++) {
        const rd_buffer *held = &store->arrays[array];
        if (!held->is_borrowed && rd_store_array_bytes(store, array, rows) <= held->bytes) continue;
        const raddle_status status = rd_store_resize(store, queue, array, room);
        if (status != RADDLE_OK) return shrink(store, queue, before, status);
    }
    return RADDLE_OK;
}

/* Up to a quarter to spare keeps f32 vectors and their codes within 1.6 times the vectors alone. */
static int64_t ample_for(int64_t rows) { return rows + rows / 4; }

raddle_status rd_check_row_count(int64_t rows) {
    if (rows <= RD_MAX_ROWS) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "%" PRId64 " vectors are too many: an index holds at most %" PRId64, rows,
                   RD_MAX_ROWS);
}

/* The arrays grow in turn, and each is held twice while it does. */
bool rd_store_has_room(const rd_store *store, int64_t rows) {
    if (rows <= capacity_of(store) && !store->arrays[RD_IDS].is_borrowed) return true;
    rd_demand demand = {0};
    for (rd_store_array array = 0; array < RD_STORE_ARRAYS; array++) {
        const double bytes = (double)rd_store_array_bytes(store, array, rd_min(rows, RD_MAX_ROWS));
        demand.briefly = fmax(demand.briefly, demand.lasting + bytes);
        demand.lasting += bytes - (double)(store->arrays[array].is_borrowed ? 0 : store->arrays[array].bytes);
        demand.largest = fmax(demand.largest, bytes);
    }
    return rd_device_can_hold(store->device, demand);
}

bool rd_store_should_spill(const rd_store *store, int64_t rows) {
    return rd_host_has_more_room(store->device) && !rd_store_has_room(store, rows);
}

raddle_status rd_store_reserve(rd_store *store, rd_queue *queue, int64_t rows) {
    RD_TRY(rd_check_row_count(rows));
    const int64_t ample = rd_max(rows, ample_for(store->count));
    const int64_t room = rows > store->count && !rd_store_should_spill(store, ample) ? ample : rows;
    const raddle_status status = grow(store, queue, rows, room);
    return status == RADDLE_NO_MEMORY && room > rows ? grow(store, queue, rows, rows) : status;
}

/* It leaves half of the spare room, so that changes back and forth do not resize each time. */
void rd_store_trim(rd_store *store, rd_queue *queue) {
    if (capacity_of(store) > ample_for(store->count))
        (void)shrink(store, queue, rd_max(store->asked_capacity, (store->count + ample_for(store->count)) / 2),
                     RADDLE_OK);
}

raddle_status rd_store_encode(const rd_store *store, rd_queue *queue, int64_t first, int64_t count,
                              const rd_buffer *list) {
    if (store->scanner) return RADDLE_OK;
    const rd_kernel *encode;
    RD_TRY(rd_kernel_get(store->device, &rd_encode_source, "encode_rows", NULL, &encode));
    const u32 first_row = (u32)first, rows = (u32)count, listed = list != NULL;
    const rd_buffer rows_listed = list ? *list : (rd_buffer){0};
    return rd_launch(queue, encode, rd_divide_up(count, RD_ENCODE_ROWS), RD_VALUE(store->space),
                     RD_VALUE(store->variant->rows), RD_VALUE(first_row), RD_VALUE(rows), RD_VALUE(listed),
                     RD_BUFFER(rows_listed), RD_BUFFER(store->arrays[RD_VECTORS]), RD_BUFFER(store->centre),
                     RD_BUFFER(store->arrays[RD_CODES]), RD_BUFFER(store->arrays[RD_TERMS]),
                     RD_BUFFER(store->arrays[RD_NORMS]));
}

/* New rows lie past `count`, and a new frame in a buffer of its own, so the store is unchanged until they are encoded.
 * The frame is fitted again whenever as many rows have been added as it was fitted to. That follows drifting data, and
 * costs a constant for each row. */
static raddle_status append(rd_store *store, rd_queue *queue, const raddle_array *vectors, const raddle_array *ids,
                            int64_t first_id, const raddle_change_options *options) {
    const rd_import_target target = {&store->arrays[RD_VECTORS], (raddle_type)store->space.storage, store->space.depth,
                                     false};
    RD_TRY(rd_write_ids(queue, &store->arrays[RD_IDS], store->count, vectors->rows, ids, first_id));
    if (!store->lent.data)
        RD_TRY(rd_import_all(queue, vectors, &target, store->count, options->progress, options->progress_context));

    rd_store grown = *store;
    grown.count += vectors->rows;
    grown.added_since += vectors->rows;
    const bool refit = grown.added_since >= rd_min(store->framed, store->count);
    raddle_status status = RADDLE_OK;
    if (refit) {
        grown.framed = grown.count;
        grown.added_since = 0;
        status = rd_fit_frame(&grown, queue, &grown.space, &grown.centre);
    }
    const int64_t first = refit ? 0 : store->count;
    if (status == RADDLE_OK) status = rd_store_encode(&grown, queue, first, grown.count - first, NULL);
    if (status == RADDLE_OK) {
        status = rd_queue_finish(queue);
        queue->has_torn |= status != RADDLE_OK && first < store->count;
    }
    if (refit) rd_buffer_free(store->device, status == RADDLE_OK ? &store->centre : &grown.centre);
    if (status == RADDLE_OK) *store = grown;
    return status;
}

raddle_status rd_store_add(rd_store *store, rd_queue *queue, const raddle_array *vectors, const raddle_array *ids,
                           int64_t first_id, const raddle_change_options *options) {
    const int64_t before = capacity_of(store);
    RD_TRY(rd_store_reserve(store, queue, store->count + rd_min(vectors->rows, INT64_MAX - store->count)));
    const raddle_status status = append(store, queue, vectors, ids, first_id, options);
    return status == RADDLE_OK ? status : shrink(store, queue, before, status);
}
