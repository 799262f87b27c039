/* The rounds of one batch of queries. */
#include "search/scan.h"

#include <math.h>

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/import.h"

/* Products between reports of progress, for each compute unit: some hundredths of a second. */
#define CPU_REPORT_WORK 4e9
#define GPU_REPORT_WORK 1e11

enum { MOST_WAVES = 8, GROWTH_IN_LATER_PIECES = 16 };

/* A step near the golden section spreads every run of turns evenly over so many tiles or pieces. */
static uint32_t scattering_step(int64_t count) {
    for (int64_t step = count * 618 / 1000;; step++) {
        int64_t a = count, b = step;
        while (b) {
            const int64_t rest = a % b;
            a = b, b = rest;
        }
        if (a == 1) return (uint32_t)step;
    }
}

static const rd_buffer *queries_of(const rd_scan *scan, const rd_buffer *scratch) {
    if (scan->queries) return &scratch[RD_SCAN_QUERIES];
    return scan->resident ? scan->resident->queries : &scan->assignment->vectors;
}

static rd_round before_rounds(int64_t rows, int64_t queries) {
    const int64_t tiles = rd_divide_up(rows, RD_TILE_ROWS);
    return (rd_round){
        .rows = (u32)rows, .tiles = (u32)tiles, .tile_step = scattering_step(tiles), .queries = (u32)queries};
}

raddle_status rd_batch_start(const rd_scan *scan, rd_queue *queue, int64_t first_query, uint32_t cutoff_key,
                             rd_batch *out) {
    const rd_store *store = scan->store;
    const rd_buffer *scratch = queue->scratch;
    const int64_t count = rd_min(scan->batch, scan->query_count - first_query), pieces = scan->stream.pieces;
    *out = (rd_batch){queue, scratch, first_query, before_rounds(pieces ? 0 : store->count, count), pieces, 0};
    if (pieces) RD_TRY(rd_queue_finish(scan->queues[1])); /* the batch before this may have ended there */
    const rd_import_target target = {queries_of(scan, scratch), RADDLE_F32, store->space.depth, false};
    const u32 first = scan->queries ? 0 : (u32)first_query;
    if (scan->queries) {
        const raddle_array queries = rd_array_rows(scan->queries, first_query, count);
        RD_TRY(rd_import_rows(queue, &queries, &scratch[RD_SCAN_RAW_QUERIES], &target, 0));
    }
    return rd_launch(queue, scan->encode, rd_divide_up(count, RD_ENCODE_ROWS), RD_VALUE(store->space),
                     RD_VALUE(store->variant->queries), RD_VALUE(first), RD_VALUE(out->round.queries),
                     RD_VALUE(cutoff_key), RD_BUFFER(*target.buffer), RD_BUFFER(store->centre),
                     RD_BUFFER(scratch[RD_SCAN_QUERY_CODES]), RD_BUFFER(scratch[RD_SCAN_QUERY_TERMS]),
                     RD_BUFFER(scratch[RD_SCAN_STATES]));
}

static int64_t places_in(const rd_round *round) { return (int64_t)round->tiles * RD_TILE_ROWS; }

bool rd_batch_has_rounds_left(const rd_batch *batch) {
    return batch->round.end < places_in(&batch->round) || batch->pieces_left > 0;
}

/* Where the round that starts at `first` ends. A short remainder joins the round before it. A later piece starts with
 * cutoffs, but sorted data may put far better rows there. */
static int64_t end_of_round(const rd_scan *scan, const rd_batch *batch, int64_t first, int64_t places) {
    int64_t end = places;
    if (scan->filter && !scan->starts_with_cutoffs) {
        const int64_t opening = rd_max(scan->sink.k, rd_kernel_parameter(scan->refine, "FIRST_ROWS", 0));
        const double growth = batch->rows_before ? fmax(scan->growth, GROWTH_IN_LATER_PIECES) : scan->growth;
        end = first ? (int64_t)((double)first * growth) : opening;
        end = rd_round_up(end, end < RD_TILE_ROWS || !first ? 32 : RD_TILE_ROWS);
        if (end + (end - first) / 2 >= places) end = places;
    }
    return rd_min(end, (first / RD_TILE_ROWS + scan->most_tiles) * RD_TILE_ROWS);
}

/* Cuts the tiles so that the groups fill whole waves of the device, counting one tile's time to start a group. */
static int64_t choose_splits(const rd_scan *scan, int64_t queries, int64_t blocks, int64_t tiles) {
    const int64_t products = queries / blocks * tiles * RD_TILE_ROWS * scan->store->space.depth;
    const int64_t least_share = rd_max(1024 * rd_kernel_parameter(scan->filter, "LEAST_KILOPRODUCTS", 0), 1);
    const int64_t most = rd_clamp(products / least_share, 1, tiles);
    const int64_t wave = raddle_device_describe(scan->store->device)->compute_units *
                         rd_kernel_parameter(scan->filter, "GROUPS_PER_UNIT", 1);
    int64_t best = 1, least = INT64_MAX;
    for (int64_t waves = 1; waves <= MOST_WAVES; waves++) {
        const int64_t splits = rd_clamp(waves * wave / blocks, 1, most);
        const int64_t cost = rd_divide_up(blocks * splits, wave) * (rd_divide_up(tiles, splits) + 1);
        if (cost < least) least = cost, best = splits;
    }
    return best;
}

/* Waits for the queue first: a report must not run ahead of the device, nor a cancellation wait long for it. */
static raddle_status report_progress(rd_scan *scan, const rd_batch *batch) {
    const rd_round *round = &batch->round;
    if (!scan->options->progress) return RADDLE_OK;
    const raddle_device_info *device = raddle_device_describe(scan->store->device);
    const bool is_due =
        scan->unreported >= (device->is_gpu ? GPU_REPORT_WORK : CPU_REPORT_WORK) * device->compute_units;
    if (is_due) {
        RD_TRY(rd_queue_finish(batch->queue));
        scan->unreported = 0;
    }
    const double merging = (double)scan->sink.k * scan->sink.k / 8; /* the products that would take as long */
    scan->unreported += round->queries * ((double)(round->end - round->first) * scan->store->space.depth + merging);
    if (!is_due && round->first) return RADDLE_OK;
    const double pieces = (double)rd_max(scan->stream.pieces, 1);
    const double pieces_done = pieces - 1 - (double)batch->pieces_left + round->first / (double)places_in(round);
    const double queries_done = (double)batch->first_query + round->queries * pieces_done / pieces;
    return rd_report_progress(scan->options->progress, scan->options->progress_context,
                              queries_done / (double)scan->query_count);
}

static rd_queue *other_queue(const rd_scan *scan, const rd_batch *batch) {
    return scan->queues[batch->queue == scan->queues[0]];
}

raddle_status rd_batch_fetch_ahead(rd_scan *scan, const rd_batch *batch) {
    if (!batch->pieces_left) return RADDLE_OK;
    const int64_t pieces = scan->stream.pieces;
    return rd_stream_fetch(&scan->stream, other_queue(scan, batch),
                           batch->pieces_left * scattering_step(pieces) % pieces);
}

/* The upload comes before the wait, so that it runs beside the last piece's scan. */
static raddle_status start_piece(rd_scan *scan, rd_batch *batch) {
    RD_TRY(rd_batch_fetch_ahead(scan, batch));
    RD_TRY(rd_queue_finish(batch->queue));
    batch->queue = other_queue(scan, batch);
    batch->pieces_left--;
    batch->rows_before += batch->round.rows;
    RD_TRY(rd_stream_show(&scan->stream, batch->queue, batch->scratch, &batch->scratch[RD_SCAN_ALLOWED]));
    batch->round = before_rounds(scan->store->count, batch->round.queries);
    return RADDLE_OK;
}

raddle_status rd_batch_filter(rd_scan *scan, rd_batch *batch) {
    rd_round *round = &batch->round;
    if (round->end == places_in(round)) RD_TRY(start_piece(scan, batch));
    round->first = round->end;
    round->end = (u32)end_of_round(scan, batch, round->first, places_in(round));
    round->origin = round->first / RD_TILE_ROWS;
    round->words = 0;
    RD_TRY(report_progress(scan, batch));
    const bool has_cutoffs = scan->starts_with_cutoffs || batch->rows_before + round->first >= scan->sink.k;
    if (!scan->filter || !has_cutoffs) return RADDLE_OK;

    const int64_t tiles = rd_divide_up(round->end, RD_TILE_ROWS) - round->origin;
    round->words = (u32)(tiles | 1) * RD_TILE_WORDS; /* rows of bits a power of two apart would share cache sets */
    round->block_queries = (u32)rd_kernel_parameter(scan->filter, "QUERIES", 1);
    const int64_t blocks = rd_divide_up(round->queries, round->block_queries);
    round->splits = (u32)choose_splits(scan, round->queries, blocks, tiles);
    const rd_store *store = scan->store;
    const rd_buffer *scratch = batch->scratch;
    return rd_launch(batch->queue, scan->filter, blocks * round->splits, RD_VALUE(*round), RD_VALUE(store->space.depth),
                     RD_BUFFER(store->arrays[RD_CODES]), RD_BUFFER(store->arrays[RD_TERMS]),
                     RD_BUFFER(scratch[RD_SCAN_QUERY_CODES]), RD_BUFFER(scratch[RD_SCAN_QUERY_TERMS]),
                     RD_BUFFER(scratch[RD_SCAN_BITS]));
}

raddle_status rd_batch_refine(const rd_scan *scan, const rd_batch *batch, const rd_round *part) {
    const rd_store *store = scan->store;
    const rd_buffer *scratch = batch->scratch;
    const rd_buffer *keys = scan->resident ? scan->resident->distances : &scratch[RD_SCAN_KEYS];
    const rd_buffer *ids = scan->resident ? scan->resident->ids : &scratch[RD_SCAN_IDS];
    rd_sink sink = scan->sink;
    sink.is_last = part->end == places_in(part) && !batch->pieces_left;
    return rd_launch(batch->queue, scan->refine, part->queries, RD_VALUE(store->space), RD_VALUE(*part), RD_VALUE(sink),
                     RD_BUFFER(store->arrays[RD_VECTORS]), RD_BUFFER(store->arrays[RD_NORMS]),
                     RD_BUFFER(store->arrays[RD_IDS]), RD_BUFFER(scratch[RD_SCAN_ALLOWED]),
                     RD_BUFFER(*queries_of(scan, scratch)), RD_BUFFER(scratch[RD_SCAN_BITS]),
                     RD_BUFFER(scratch[RD_SCAN_STATES]), RD_BUFFER(scratch[RD_SCAN_QUERY_TERMS]), RD_BUFFER(*keys),
                     RD_BUFFER(*ids), RD_BUFFER(scratch[RD_SCAN_OWNERS]), RD_BUFFER(scratch[RD_SCAN_POOLED]));
}

raddle_status rd_batch_end(rd_scan *scan, const rd_batch *batch) {
    if (!scan->options->distances_computed) return RADDLE_OK;
    const int64_t queries = batch->round.queries;
    rd_query_state *states = rd_allocate(queries, sizeof *states);
    if (!states) return RADDLE_NO_MEMORY;
    const raddle_status status =
        rd_download(batch->queue, states, &batch->scratch[RD_SCAN_STATES], 0, queries * (int64_t)sizeof *states);
    for (int64_t query = 0; query < queries && status == RADDLE_OK; query++) scan->measured += states[query].measured;
    free(states);
    return status;
}
