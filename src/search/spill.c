/* A store that moves to the host, since its device has no room. */
#include "base/array.h"
#include "base/error.h"
#include "search/store.h"

static raddle_status copy_rows(const rd_store *store, rd_queue *queue, rd_store *out) {
    for (rd_store_array array = RD_VECTORS; array <= RD_IDS; array++)
        RD_TRY(rd_download(queue, rd_buffer_memory(&out->arrays[array]), &store->arrays[array], 0,
                           rd_store_array_bytes(store, array, store->count)));
    out->count = store->count;
    return RADDLE_OK;
}

raddle_status rd_store_spill(const rd_store *store, int64_t rows, rd_store *out) {
    *out = (rd_store){
        .variant = store->variant, .dim = store->dim, .space = store->space, .asked_capacity = store->asked_capacity};
    RD_TRY(rd_device_open_host(store->device, &out->device));
    out->scanner = rd_device_retain(store->device);
    rd_queue *queue;
    RD_TRY(rd_queue_take(out->device, &queue));
    RD_TRY(rd_queue_return(queue, rd_store_reserve(out, queue, rows)));
    RD_TRY(rd_queue_take(store->device, &queue));
    return rd_queue_return(queue, copy_rows(store, queue, out));
}

raddle_array rd_spilt_rows(const rd_store *store) {
    if (store->lent.data) return store->lent;
    return rd_packed_array(rd_buffer_memory(&store->arrays[RD_VECTORS]), (raddle_type)store->space.storage,
                           store->count, store->space.depth);
}
