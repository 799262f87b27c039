/* The k nearest. Batches take turns on two queues, so that one is copied while the other is searched. */
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/kernels/keys.h"
#include "search/queries.h"
#include "search/scan.h"

typedef struct {
    const raddle_array *ids, *distances;
    int64_t k;
    int metric;
} results;

static char *cell(const raddle_array *array, int64_t row, int64_t column) {
    return (char *)array->data + row * array->row_bytes + column * raddle_type_bytes(array->type);
}

static void pad(const results *out, int64_t query, int64_t found) {
    const int64_t no_id = RADDLE_NO_ID;
    const uint32_t worst = rd_distance_bits_of(RD_WORST_KEY, out->metric);
    for (int64_t rank = found; rank < out->k; rank++) {
        if (out->ids) memcpy(cell(out->ids, query, rank), &no_id, sizeof no_id);
        if (out->distances) memcpy(cell(out->distances, query, rank), &worst, sizeof worst);
    }
}

/* The device's lists have `length` columns, which may be fewer than the caller's. */
static raddle_status download_lists(const rd_batch *batch, int slot, int64_t length, const raddle_array *all) {
    if (!all) return RADDLE_OK;
    raddle_array target = rd_array_rows(all, batch->first_query, batch->round.queries);
    target.columns = length;
    const int64_t bytes = target.rows * length * raddle_type_bytes(target.type);
    const rd_buffer *lists = &batch->queue->scratch[slot];
    if (rd_array_is_packed(&target)) return rd_download(batch->queue, target.data, lists, 0, bytes);
    const raddle_array packed = raddle_host_array(rd_allocate_aligned(bytes), target.type, target.rows, length);
    raddle_status status = packed.data ? rd_download(batch->queue, packed.data, lists, 0, bytes) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK) status = raddle_array_convert(&packed, &target);
    free(packed.data);
    return status;
}

static raddle_status search_batches(rd_scan *scan, const results *out) {
    const int64_t batches = rd_divide_up(scan->query_count, scan->batch);
    rd_batch in_flight[RD_SCAN_QUEUES] = {0};
    for (int64_t number = 0; number < batches + scan->queue_count; number++) {
        const int64_t turn = number % scan->queue_count;
        rd_batch *batch = &in_flight[turn];
        if (batch->queue) {
            RD_TRY(download_lists(batch, RD_SCAN_IDS, scan->sink.k, out->ids));
            RD_TRY(download_lists(batch, RD_SCAN_KEYS, scan->sink.k, out->distances));
            RD_TRY(rd_batch_end(scan, batch));
        }
        if (number >= batches) continue;
        RD_TRY(rd_batch_start(scan, scan->queues[turn], number * scan->batch, RD_NO_CUTOFF, batch));
        while (rd_batch_has_rounds_left(batch)) {
            RD_TRY(rd_batch_filter(scan, batch));
            RD_TRY(rd_batch_refine(scan, batch, &batch->round));
        }
    }
    return RADDLE_OK;
}

/* Merging into a list costs time in proportion to k squared. Past this point, sorting every distance is quicker. */
static bool is_full_ranking(int64_t k, int64_t rows) { return k / 128 * (k / 128) > rows; }

static raddle_status rank_everything(const rd_store *store, const raddle_array *queries, const results *out,
                                     const raddle_search_options *options) {
    raddle_search_options quiet = *options;
    quiet.progress = NULL;
    for (int64_t query = 0; query < queries->rows; query++) {
        RD_TRY(rd_report_progress(options->progress, options->progress_context, (double)query / (double)queries->rows));
        const raddle_array one = rd_array_rows(queries, query, 1);
        raddle_matches *all;
        RD_TRY(rd_search_within(store, &one, RD_NO_CUTOFF, &quiet, &all));
        const int64_t found = rd_min(all->offsets[1], out->k);
        if (out->ids) memcpy(cell(out->ids, query, 0), all->ids, (size_t)found * sizeof *all->ids);
        if (out->distances) memcpy(cell(out->distances, query, 0), all->distances, (size_t)found * sizeof(float));
        pad(out, query, found);
        raddle_matches_free(all);
    }
    return RADDLE_OK;
}

raddle_status rd_search_nearest(const rd_store *store, const raddle_array *queries, int64_t k, const raddle_array *ids,
                                const raddle_array *distances, const raddle_search_options *options) {
    const results out = {ids, distances, k, store->space.metric};
    const int64_t length = rd_min(k, store->count);
    if (is_full_ranking(length, store->count)) return rank_everything(store, queries, &out, options);
    for (int64_t query = 0; query < queries->rows && length < k && (ids || distances); query++)
        pad(&out, query, length);
    if (length == 0 || queries->rows == 0) return RADDLE_OK;
    rd_scan scan;
    raddle_status status = rd_scan_open(&scan, store, queries, length, options);
    if (status == RADDLE_OK) status = search_batches(&scan, &out);
    return rd_scan_close(&scan, status);
}
