/* The k nearest. Batches take turns on two queues, so that one is copied while the other is searched. */
#include "base/array.h"
#include "base/error.h"
#include "base/sizes.h"
#include "search/queries.h"
#include "search/results.h"
#include "search/scan.h"

static raddle_status run_rounds(rd_scan *scan, rd_batch *batch) {
    while (rd_batch_has_rounds_left(batch)) {
        RD_TRY(rd_batch_filter(scan, batch));
        RD_TRY(rd_batch_refine(scan, batch, &batch->round));
    }
    return RADDLE_OK;
}

raddle_status rd_scan_resident(const rd_store *store, rd_queue *queue, const rd_resident_search *search) {
    const raddle_search_options options = {0};
    rd_scan scan;
    rd_batch batch;
    RD_TRY(rd_scan_plan_resident(&scan, store, queue, search, &options));
    RD_TRY(rd_batch_start(&scan, queue, 0, RD_NO_CUTOFF, &batch));
    return run_rounds(&scan, &batch);
}

static raddle_status search_batches(rd_scan *scan, const rd_results *out) {
    const int64_t batches = rd_divide_up(scan->query_count, scan->batch);
    rd_batch in_flight[RD_SCAN_QUEUES] = {0};
    for (int64_t number = 0; number < batches + scan->queue_count; number++) {
        const int64_t turn = number % scan->queue_count;
        rd_batch *batch = &in_flight[turn];
        if (batch->queue) {
            RD_TRY(rd_results_download(out, batch->queue, batch->first_query, batch->round.queries, scan->sink.k,
                                       &batch->scratch[RD_SCAN_IDS], &batch->scratch[RD_SCAN_KEYS]));
            RD_TRY(rd_batch_end(scan, batch));
        }
        if (number >= batches) continue;
        RD_TRY(rd_batch_start(scan, scan->queues[turn], number * scan->batch, RD_NO_CUTOFF, batch));
        RD_TRY(run_rounds(scan, batch));
    }
    return RADDLE_OK;
}

/* Merging into a list costs time in proportion to k squared. Past this point, sorting every distance is quicker. */
static bool is_full_ranking(int64_t k, int64_t rows) { return k / 128 * (k / 128) > rows; }

static raddle_status rank_everything(const rd_store *store, const raddle_array *queries, const rd_results *out,
                                     const raddle_search_options *options) {
    raddle_search_options quiet = *options;
    quiet.progress = NULL;
    for (int64_t query = 0; query < queries->rows; query++) {
        RD_TRY(rd_report_progress(options->progress, options->progress_context, (double)query / (double)queries->rows));
        const raddle_array one = rd_array_rows(queries, query, 1);
        raddle_matches *all;
        RD_TRY(rd_search_within(store, &one, RD_NO_CUTOFF, &quiet, &all));
        const raddle_status status =
            rd_results_set(out, query, rd_min(all->offsets[1], out->k), all->ids, all->distances);
        raddle_matches_free(all);
        RD_TRY(status);
    }
    return RADDLE_OK;
}

raddle_status rd_search_nearest(const rd_store *store, const raddle_array *queries, int64_t k, const raddle_array *ids,
                                const raddle_array *distances, const raddle_search_options *options) {
    const rd_results out = {ids, distances, k, store->space.metric};
    const int64_t length = rd_min(k, store->count);
    if (is_full_ranking(length, store->count)) return rank_everything(store, queries, &out, options);
    for (int64_t query = 0; query < queries->rows && length < k; query++)
        RD_TRY(rd_results_set(&out, query, length, NULL, NULL));
    if (length == 0 || queries->rows == 0) return RADDLE_OK;
    rd_scan scan;
    raddle_status status = rd_scan_open(&scan, store, queries, length, options);
    if (status == RADDLE_OK) status = search_batches(&scan, &out);
    return rd_scan_close(&scan, status);
}
