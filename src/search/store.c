#include "search/store.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/frame.h"
#include "search/import.h"

_Static_assert((int)RD_L2 == RADDLE_L2 && (int)RD_INNER_PRODUCT == RADDLE_INNER_PRODUCT &&
                   (int)RD_COSINE == RADDLE_COSINE,
               "metrics");
_Static_assert((int)RD_F32 == RADDLE_F32 && (int)RD_F16 == RADDLE_F16 && (int)RD_BF16 == RADDLE_BF16 &&
                   (int)RD_U8 == RADDLE_U8 && (int)RD_I8 == RADDLE_I8,
               "types");

#define PIECE_BYTES (32 * RD_MIB)

int64_t rd_store_row_bytes(const rd_store *store) {
    return store->space.depth * raddle_type_bytes((raddle_type)store->space.storage);
}

static int64_t bytes_per_row(const rd_store *store, rd_store_array array) {
    switch (array) {
    case RD_VECTORS: return rd_store_row_bytes(store);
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
    *store = (rd_store){.device = rd_device_retain(device), .dim = (int32_t)options->dim};
    store->space = (rd_space){.metric = (i32)options->metric,
                              .storage = (i32)options->storage,
                              .depth = (i32)rd_round_up(options->dim, RD_LANES)};
    return rd_variant_find(device, options->variant, &store->variant);
}

void rd_store_free(rd_store *store) {
    if (!store->device) return;
    for (int array = 0; array < RD_STORE_ARRAYS; array++) rd_buffer_free(store->device, &store->arrays[array]);
    rd_buffer_free(store->device, &store->centre);
    rd_bytes_release(&store->mapping);
    raddle_device_close(store->device);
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

raddle_status rd_store_resize(rd_store *store, rd_queue *queue, rd_store_array array, int64_t rows) {
    const int64_t size = bytes_per_row(store, array), used = rows_to_hold(array, store->count) * size;
    rd_buffer *old = &store->arrays[array], resized;
    RD_TRY(rd_buffer_create(store->device, rows_to_hold(array, rows), size, &resized));
    raddle_status status = rd_copy(queue, &resized, 0, old, 0, rd_min(used, old->bytes));
    if (status == RADDLE_OK) status = rd_queue_finish(queue);
    rd_buffer_free(store->device, status == RADDLE_OK ? old : &resized);
    if (status == RADDLE_OK) *old = resized;
    return status;
}

/* Arrays grow by a quarter, which keeps f32 vectors and their codes within 1.6 times the vectors alone. */
raddle_status rd_store_reserve(rd_store *store, rd_queue *queue, int64_t rows) {
    if (rows > RD_MAX_ROWS)
        return rd_fail(RADDLE_INVALID, "%" PRId64 " vectors are too many: an index holds at most %" PRId64, rows,
                       RD_MAX_ROWS);
    const int64_t ample = rows > store->count ? rd_max(rows, store->count + store->count / 4) : store->count;
    for (rd_store_array array = 0; array < RD_STORE_ARRAYS; array++) {
        const rd_buffer *held = &store->arrays[array];
        if (!held->is_borrowed && rows_to_hold(array, rows) * bytes_per_row(store, array) <= held->bytes) continue;
        raddle_status status = rd_store_resize(store, queue, array, ample);
        if (status == RADDLE_NO_MEMORY && ample > rd_max(rows, store->count))
            status = rd_store_resize(store, queue, array, rows);
        RD_TRY(status);
    }
    rd_bytes_release(&store->mapping);
    return RADDLE_OK;
}

raddle_status rd_store_encode(const rd_store *store, rd_queue *queue, int64_t first, int64_t count,
                              const rd_buffer *list) {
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

static raddle_status write_vectors(const rd_store *store, rd_queue *queue, const raddle_array *vectors,
                                   const raddle_change_options *options) {
    const int64_t piece = rd_clamp(PIECE_BYTES / (store->space.depth * (int64_t)sizeof(float)), 1, vectors->rows);
    const rd_import_target target = {&store->arrays[RD_VECTORS], (raddle_type)store->space.storage, store->space.depth};
    const int64_t scratch[RD_SCRATCH_SLOTS] = {piece * rd_import_scratch_per_row(vectors, &target)};
    RD_TRY(rd_queue_reserve(queue, scratch, INT64_MAX));
    for (int64_t first = 0; first < vectors->rows; first += piece) {
        RD_TRY(rd_report_progress(options->progress, options->progress_context, (double)first / (double)vectors->rows));
        const raddle_array rows = rd_array_rows(vectors, first, rd_min(piece, vectors->rows - first));
        RD_TRY(rd_import_rows(queue, &rows, &queue->scratch[0], &target, store->count + first));
    }
    return rd_report_progress(options->progress, options->progress_context, 1);
}

static raddle_status number_rows(const rd_store *store, rd_queue *queue, int64_t count, int64_t first_id) {
    const rd_kernel *number;
    RD_TRY(rd_kernel_get(store->device, &rd_rows_source, "number_rows", NULL, &number));
    const u32 first = (u32)store->count, rows = (u32)count;
    return rd_launch(queue, number, rd_groups_for(number, count), RD_VALUE(first), RD_VALUE(rows), RD_VALUE(first_id),
                     RD_BUFFER(store->arrays[RD_IDS]));
}

static raddle_status write_id_piece(const rd_store *store, rd_queue *queue, const raddle_array *ids, int64_t first,
                                    const raddle_array *room) {
    const raddle_array given = rd_array_rows(ids, first, rd_min(room->rows, ids->rows - first));
    const raddle_array wide = rd_array_rows(room, 0, given.rows);
    RD_TRY(rd_array_convert(&given, &wide, first));
    for (int64_t row = 0; row < wide.rows; row++)
        if (((const int64_t *)wide.data)[row] == RADDLE_NO_ID)
            return rd_fail(RADDLE_INVALID, "vector %" PRId64 " has id -1, which stands for no result", first + row);
    return rd_upload(queue, &store->arrays[RD_IDS], (store->count + first) * wide.row_bytes, wide.data,
                     wide.rows * wide.row_bytes);
}

static raddle_status write_ids(const rd_store *store, rd_queue *queue, const raddle_array *ids) {
    raddle_array room = raddle_host_array(NULL, RADDLE_I64, rd_min(ids->rows, RD_MIB), 1);
    room.row_bytes = sizeof(int64_t);
    room.data = rd_allocate(room.rows, room.row_bytes);
    raddle_status status = room.data ? RADDLE_OK : RADDLE_NO_MEMORY;
    for (int64_t first = 0; first < ids->rows && status == RADDLE_OK; first += room.rows)
        status = write_id_piece(store, queue, ids, first, &room);
    free(room.data);
    return status;
}

/* New rows lie past `count`, and a new frame in a buffer of its own, so the store is unchanged until they are encoded.
 * The frame is fitted again whenever as many rows have been added as it was fitted to. That follows drifting data, and
 * costs a constant for each row. */
raddle_status rd_store_add(rd_store *store, rd_queue *queue, const raddle_array *vectors, const raddle_array *ids,
                           int64_t first_id, const raddle_change_options *options) {
    RD_TRY(rd_store_reserve(store, queue, store->count + rd_min(vectors->rows, INT64_MAX - store->count)));
    RD_TRY(ids ? write_ids(store, queue, ids) : number_rows(store, queue, vectors->rows, first_id));
    RD_TRY(write_vectors(store, queue, vectors, options));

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
    if (status == RADDLE_OK) status = rd_queue_finish(queue);
    if (refit) rd_buffer_free(store->device, status == RADDLE_OK ? &store->centre : &grown.centre);
    if (status == RADDLE_OK) *store = grown;
    return status;
}
