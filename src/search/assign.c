#include "search/assign.h"

#include "base/error.h"
#include "search/scan.h"

static raddle_status measure(const rd_scan *scan, const rd_batch *batch) {
    const rd_store *store = scan->store;
    const rd_assignment *assignment = scan->assignment;
    const rd_buffer *scratch = batch->queue->scratch;
    const u32 first = (u32)batch->first_query;
    return rd_launch(
        batch->queue, scan->refine, rd_groups_for(scan->refine, batch->round.queries), RD_VALUE(store->space),
        RD_VALUE(batch->round), RD_VALUE(first), RD_BUFFER(store->arrays[RD_VECTORS]), RD_BUFFER(assignment->vectors),
        RD_BUFFER(scratch[RD_SCAN_BITS]), RD_BUFFER(scratch[RD_SCAN_STATES]), RD_BUFFER(scratch[RD_SCAN_QUERY_TERMS]),
        RD_BUFFER(assignment->nearest), RD_BUFFER(assignment->keys));
}

static raddle_status assign_batches(rd_scan *scan) {
    for (int64_t number = 0; number * scan->batch < scan->query_count; number++) {
        rd_batch batch;
        RD_TRY(
            rd_batch_start(scan, scan->queues[number % scan->queue_count], number * scan->batch, RD_NO_CUTOFF, &batch));
        if (scan->assignment->has_guesses) RD_TRY(measure(scan, &batch));
        while (rd_batch_has_rounds_left(&batch)) {
            RD_TRY(rd_batch_filter(scan, &batch));
            RD_TRY(measure(scan, &batch));
        }
    }
    return RADDLE_OK;
}

raddle_status rd_assign(const rd_store *store, const rd_assignment *assignment, const raddle_search_options *options) {
    rd_scan scan;
    raddle_status status = rd_scan_open_to_assign(&scan, store, assignment, options);
    if (status == RADDLE_OK) status = assign_batches(&scan);
    return rd_scan_close(&scan, status);
}
