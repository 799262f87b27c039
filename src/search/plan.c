/* Planning a scan: its kernels, the size of its batches and rounds, and its scratch memory. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "search/id_set.h"
#include "search/import.h"
#include "search/scan.h"

#define SCRATCH_BYTES (232 * RD_MIB)
#define SMALLEST_SCRATCH_BYTES (512 * RD_KIB)
#define PLAIN_ROUND_BYTES (8 * RD_MIB) /* so that all the queries find a round's rows in cache */

enum { FEW_QUERIES = 64, SOME_QUERIES = 512, LONG_LIST = 128, POOL_ENTRY_BYTES = 16, LIST_ENTRY_BYTES = 12 };

static int64_t setting(const rd_kernel *kernel, const char *name) { return rd_kernel_parameter(kernel, name, 0); }

static const char *refine_class(int64_t queries, int64_t k) {
    if (queries <= SOME_QUERIES) return queries <= FEW_QUERIES ? "few" : "some";
    return k >= LONG_LIST ? "long" : "many";
}

static raddle_status choose_kernels(rd_scan *scan) {
    const rd_store *store = scan->store;
    const rd_variant *variant = store->variant;
    const int64_t queries = scan->query_count;
    const rd_build for_refine = {.size_class = refine_class(queries, scan->sink.k)};
    RD_TRY(rd_kernel_get(store->device, &rd_encode_source, "encode_queries", NULL, &scan->encode));
    RD_TRY(scan->assignment ? rd_kernel_get(store->device, &rd_assign_source, "assign", NULL, &scan->refine)
                            : rd_kernel_get(store->device, &rd_refine_source, "refine", &for_refine, &scan->refine));
    if (!variant->filter) return RADDLE_OK;
    char depth[32] = "";
    if (variant->needs_depth) (void)snprintf(depth, sizeof depth, "#define DEPTH %d", store->space.depth);
    const rd_build for_filter = {.size_class = queries <= FEW_QUERIES                            ? "few"
                                               : store->space.depth <= RD_DEEPEST_SHALLOW_FILTER ? "shallow"
                                                                                                 : "deep",
                                 .constants = depth};
    return rd_kernel_get(store->device, variant->filter, queries <= variant->few_queries ? "filter_few" : "filter",
                         &for_filter, &scan->filter);
}

/* A round that multiplies the rows seen by g lets about k (g - 1) through, and also has a fixed cost. */
static double choose_growth(const rd_scan *scan) {
    static const double choices[] = {1.5, 2, 3, 4, 6, 8, 12, 16, 32, 64};
    const int64_t units = raddle_device_describe(scan->store->device)->compute_units;
    const int64_t fixed = RD_KIB * setting(scan->refine, "ROUND_KIB_PER_QUERY") +
                          RD_KIB * setting(scan->refine, "ROUND_KIB_PER_UNIT") * units / rd_max(scan->batch, units);
    const double measuring = (double)scan->sink.k * (double)rd_store_row_bytes(scan->store);
    double best = 0, least = INFINITY;
    for (int i = 0; i < RD_COUNT(choices); i++) {
        const double cost = ((double)fixed + measuring * (choices[i] - 1)) / log(choices[i]);
        if (cost < least) least = cost, best = choices[i];
    }
    return best;
}

/* With a spare tile, since a round makes its width odd. */
static int64_t bits_bytes(const rd_scan *scan) {
    return scan->filter ? scan->batch * (scan->most_tiles + 1) * RD_TILE_WORDS * (int64_t)sizeof(u32) : 0;
}

/* Fits the scan into `budget`, unless one query alone needs more, and says what each queue needs. */
static void fit_budget(rd_scan *scan, int64_t budget, int64_t bytes[RD_SCRATCH_SLOTS]) {
    const rd_store *store = scan->store;
    const int64_t depth = store->space.depth, k = scan->sink.k, queries = scan->query_count;
    const rd_import_target target = {NULL, RADDLE_F32, store->space.depth, false};
    const int64_t raw = scan->queries ? rd_import_scratch_per_row(scan->queries, &target) : 0;
    const int64_t wide = scan->queries ? depth * (int64_t)sizeof(float) : 0;
    const int64_t per_query =
        raw + wide + depth + (int64_t)(sizeof(rd_query_terms) + sizeof(rd_query_state)) + k * LIST_ENTRY_BYTES;
    const bool streams = scan->stream.pieces > 0;
    const int queues = k && !streams && rd_device_can(store->device, RD_CAN_OVERLAP) ? RD_SCAN_QUEUES : 1;
    const int64_t block = scan->filter ? setting(scan->filter, "QUERIES") : 1;

    int64_t most = setting(scan->refine, "BATCH");
    if (wide) most = rd_min(most, rd_max(RD_MIB * setting(scan->refine, "BATCH_MIB") / wide, block));
    if (streams) most = queries; /* each batch has the whole store copied */
    most = scan->resident ? queries : rd_clamp(budget / queues / 2 / per_query, 1, most);
    scan->batch = rd_divide_up(queries, rd_divide_up(queries, most));
    if (scan->batch < queries && scan->batch > block) scan->batch = rd_round_up(scan->batch, block);
    scan->queue_count = scan->batch < queries ? queues : 1;
    scan->growth = choose_growth(scan);
    if (!k)
        scan->sink.capacity =
            (u32)rd_clamp(scan->batch * store->count, 1, rd_max(budget / 8 / POOL_ENTRY_BYTES, 32 * scan->batch));

    const int64_t entries = scan->resident ? 0 : k ? scan->batch * k : scan->sink.capacity;
    const int64_t spare = budget / scan->queue_count - scan->batch * per_query - (k ? 0 : entries * POOL_ENTRY_BYTES);
    const int64_t for_bits = rd_min(spare, RD_MIB * setting(scan->refine, "BITS_MIB"));
    const int64_t tiles_for_bits = for_bits / (scan->batch * RD_TILE_ROWS / 8) - 1;
    const int64_t tiles_for_cache =
        scan->filter || queries == 1 ? INT64_MAX : PLAIN_ROUND_BYTES / (RD_TILE_ROWS * rd_store_row_bytes(store));
    scan->most_tiles = rd_clamp(rd_min(tiles_for_bits, tiles_for_cache), 1, rd_divide_up(store->count, RD_TILE_ROWS));

    bytes[RD_SCAN_RAW_QUERIES] = scan->batch * raw;
    bytes[RD_SCAN_QUERIES] = scan->batch * wide;
    bytes[RD_SCAN_QUERY_CODES] = rd_round_up(scan->batch, store->variant->queries.panel) * depth;
    bytes[RD_SCAN_QUERY_TERMS] = scan->batch * (int64_t)sizeof(rd_query_terms);
    bytes[RD_SCAN_STATES] = scan->batch * (int64_t)sizeof(rd_query_state);
    bytes[RD_SCAN_BITS] = bits_bytes(scan);
    bytes[RD_SCAN_KEYS] = entries * (int64_t)sizeof(u32);
    bytes[RD_SCAN_IDS] = entries * (int64_t)sizeof(i64);
    bytes[RD_SCAN_OWNERS] = k ? 0 : entries * (int64_t)sizeof(u32);
    bytes[RD_SCAN_POOLED] = k ? 0 : (int64_t)sizeof(u32);
    bytes[RD_SCAN_MEMBERS] = scan->options->filter && !streams ? rd_id_set_bytes(scan->options->filter) : 0;
    bytes[RD_SCAN_ALLOWED] = scan->options->filter ? rd_marks_bytes(store->count) : 0;
}

static raddle_status take_memory(rd_scan *scan, int64_t budget) {
    int64_t bytes[RD_SCRATCH_SLOTS] = {0};
    fit_budget(scan, budget, bytes);
    for (int i = 0; i < scan->queue_count; i++) {
        if (!scan->queues[i]) RD_TRY(rd_queue_take(scan->store->device, &scan->queues[i]));
        RD_TRY(rd_queue_reserve(scan->queues[i], bytes, budget / scan->queue_count));
    }
    return RADDLE_OK;
}

/* Half is for the pieces, and half for the queries. */
static raddle_status take_memory_to_stream(rd_scan *scan, int64_t budget) {
    int64_t bytes[RD_SCAN_QUEUES][RD_SCRATCH_SLOTS] = {0};
    rd_stream_fit(&scan->stream, budget / 2, bytes[0], bytes[1]);
    fit_budget(scan, budget / 2, bytes[0]);
    for (int i = 0; i < RD_SCAN_QUEUES; i++)
        if (!scan->queues[i]) RD_TRY(rd_queue_take_as_left(scan->store->device, &scan->queues[i]));
    RD_TRY(rd_queue_reserve(scan->queues[1], bytes[1], 0));
    RD_TRY(rd_queue_reserve(scan->queues[0], bytes[0], 0));
    return rd_stream_start(&scan->stream, scan->queues[0]);
}

/* On a device that is nearly full, it makes do with less. */
static raddle_status take_most(rd_scan *scan, raddle_status (*take)(rd_scan *scan, int64_t budget), int64_t budget) {
    raddle_status status = take(scan, budget);
    while (status == RADDLE_NO_MEMORY && (budget /= 4) >= SMALLEST_SCRATCH_BYTES) status = take(scan, budget);
    return status;
}

/* It leaves half of the room to other calls. */
static raddle_status plan_stream(rd_scan *scan) {
    RD_TRY(rd_stream_open(&scan->stream, scan->store, scan->options->filter));
    scan->store = &scan->stream.piece;
    RD_TRY(choose_kernels(scan));
    return take_most(scan, take_memory_to_stream,
                     rd_clamp(rd_device_room(scan->store->device) / 2, 0, 2 * SCRATCH_BYTES));
}

static raddle_status plan(rd_scan *scan) {
    const rd_store *store = scan->store;
    const raddle_search_options *options = scan->options;
    scan->sink.has_filter = options->filter != NULL;
    if (store->scanner) return plan_stream(scan);
    RD_TRY(choose_kernels(scan));
    raddle_status status = take_most(scan, take_memory, rd_scratch_allowance(store->device, SCRATCH_BYTES));
    for (int i = 0; i < scan->queue_count && options->filter && status == RADDLE_OK; i++) {
        const rd_buffer *scratch = scan->queues[i]->scratch;
        status = rd_mark_rows(scan->queues[i], &store->arrays[RD_IDS], store->count, options->filter,
                              &scratch[RD_SCAN_MEMBERS], &scratch[RD_SCAN_ALLOWED]);
    }
    return status;
}

raddle_status rd_scan_open(rd_scan *scan, const rd_store *store, const raddle_array *queries, int64_t k,
                           const raddle_search_options *options) {
    *scan = (rd_scan){.store = store,
                      .queries = queries,
                      .query_count = queries->rows,
                      .starts_with_cutoffs = k == 0,
                      .options = options,
                      .sink.k = (u32)k};
    return plan(scan);
}

raddle_status rd_scan_open_to_assign(rd_scan *scan, const rd_store *store, const rd_assignment *assignment,
                                     const raddle_search_options *options) {
    *scan = (rd_scan){.store = store,
                      .assignment = assignment,
                      .query_count = assignment->count,
                      .starts_with_cutoffs = assignment->has_guesses,
                      .options = options,
                      .sink.k = 1};
    return plan(scan);
}

raddle_status rd_scan_plan_resident(rd_scan *scan, const rd_store *store, rd_queue *queue,
                                    const rd_resident_search *search, const raddle_search_options *options) {
    *scan = (rd_scan){
        .store = store, .resident = search, .query_count = search->count, .options = options, .sink.k = (u32)search->k};
    int64_t bytes[RD_SCRATCH_SLOTS] = {0};
    RD_TRY(choose_kernels(scan));
    fit_budget(scan, rd_scratch_allowance(store->device, SCRATCH_BYTES) / 4, bytes);
    for (int slot = 0; slot <= RD_SCAN_ALLOWED; slot++) RD_TRY(rd_queue_reserve_slot(queue, slot, bytes[slot]));
    return RADDLE_OK;
}

raddle_status rd_scan_close(rd_scan *scan, raddle_status status) {
    for (int i = RD_SCAN_QUEUES - 1; i >= 0; i--) status = rd_queue_return(scan->queues[i], status);
    rd_stream_close(&scan->stream);
    if (status == RADDLE_OK && scan->options->distances_computed) *scan->options->distances_computed += scan->measured;
    return status;
}
