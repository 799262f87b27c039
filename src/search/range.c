/* Range search. The device appends matches to a pool in any order; the host empties it after each round, and sorts
 * each batch's matches at the end. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/kernels/keys.h"
#include "search/queries.h"
#include "search/scan.h"

/* The matches of one batch, as they came. */
typedef struct {
    uint32_t *keys, *owners;
    int64_t *ids;
    int64_t count, capacity;
} heap;

typedef struct {
    int64_t id;
    uint32_t key;
} match;

static raddle_status resize(void *pointer, int64_t count, int64_t size) {
    void *array;
    memcpy(&array, pointer, sizeof array);
    array = rd_reallocate(array, count, size);
    if (!array) return RADDLE_NO_MEMORY;
    memcpy(pointer, &array, sizeof array);
    return RADDLE_OK;
}

static raddle_status empty_pool(const rd_batch *batch, int64_t count, heap *found) {
    rd_queue *queue = batch->queue;
    if (count == 0) return RADDLE_OK;
    if (found->count + count > found->capacity) {
        const int64_t capacity = rd_max(found->count + count, 2 * found->capacity);
        RD_TRY(resize(&found->keys, capacity, sizeof(uint32_t)));
        RD_TRY(resize(&found->owners, capacity, sizeof(uint32_t)));
        RD_TRY(resize(&found->ids, capacity, sizeof(int64_t)));
        found->capacity = capacity;
    }
    const int64_t at = found->count;
    found->count += count;
    RD_TRY(rd_download(queue, found->keys + at, &batch->scratch[RD_SCAN_KEYS], 0, count * (int64_t)sizeof(uint32_t)));
    RD_TRY(
        rd_download(queue, found->owners + at, &batch->scratch[RD_SCAN_OWNERS], 0, count * (int64_t)sizeof(uint32_t)));
    return rd_download(queue, found->ids + at, &batch->scratch[RD_SCAN_IDS], 0, count * (int64_t)sizeof(int64_t));
}

/* If a part of the round overflows the pool, it is done again in smaller parts. 32 places always fit. */
static raddle_status collect_round(const rd_scan *scan, const rd_batch *batch, heap *found) {
    const rd_buffer *counter = &batch->scratch[RD_SCAN_POOLED];
    rd_round part = batch->round;
    for (int64_t places = part.end - part.first; part.first < batch->round.end;) {
        part.end = (u32)rd_min(part.first + places, batch->round.end);
        uint32_t count;
        RD_TRY(rd_fill(batch->queue, counter, 0, 0, sizeof count));
        RD_TRY(rd_batch_refine(scan, batch, &part));
        RD_TRY(rd_download(batch->queue, &count, counter, 0, sizeof count));
        if (count <= scan->sink.capacity) {
            RD_TRY(empty_pool(batch, count, found));
            part.first = part.end;
        } else {
            places =
                rd_max(rd_round_down((int64_t)(part.end - part.first) * scan->sink.capacity / count * 3 / 4, 32), 32);
        }
    }
    return RADDLE_OK;
}

static int compare_matches(const void *a, const void *b) {
    const match *x = a, *y = b;
    return x->key != y->key ? (x->key > y->key) - (x->key < y->key) : (x->id > y->id) - (x->id < y->id);
}

typedef struct {
    match *grouped;
    const int64_t *offsets; /* of the batch's first query */
    raddle_matches *out;
    int metric;
} sorting;

static void sort_query(void *context, int64_t query) {
    const sorting *job = context;
    const int64_t first = job->offsets[query], count = job->offsets[query + 1] - first;
    match *matches = job->grouped + (first - job->offsets[0]);
    qsort(matches, (size_t)count, sizeof *matches, compare_matches);
    for (int64_t i = 0; i < count; i++) {
        const uint32_t bits = rd_distance_bits_of(matches[i].key, job->metric);
        job->out->ids[first + i] = matches[i].id;
        memcpy(&job->out->distances[first + i], &bits, sizeof bits);
    }
}

static raddle_status append_sorted(const rd_scan *scan, const rd_batch *batch, const heap *found, raddle_matches *out) {
    int64_t *offsets = out->offsets + batch->first_query;
    const int64_t queries = batch->round.queries, start = offsets[0];
    RD_TRY(rd_matches_resize(out, start + found->count));
    sorting job = {rd_allocate(found->count, sizeof(match)), offsets, out, scan->store->space.metric};
    if (!job.grouped) return RADDLE_NO_MEMORY;
    /* A counting sort: offsets[q + 1] is q's count, then its start, and after the scatter its end. */
    for (int64_t i = 0; i < found->count; i++) offsets[found->owners[i] + 1]++;
    for (int64_t query = 0, next = start; query < queries; query++) {
        const int64_t count = offsets[query + 1];
        offsets[query + 1] = next;
        next += count;
    }
    for (int64_t i = 0; i < found->count; i++)
        job.grouped[offsets[found->owners[i] + 1]++ - start] = (match){found->ids[i], found->keys[i]};
    rd_pool_run(rd_device_pool(scan->store->device), queries, sort_query, &job);
    free(job.grouped);
    return RADDLE_OK;
}

static raddle_status search_batches(rd_scan *scan, uint32_t cutoff_key, heap *found, raddle_matches *out) {
    for (int64_t first = 0; first < scan->query_count; first += scan->batch) {
        rd_batch batch;
        found->count = 0;
        RD_TRY(rd_batch_start(scan, scan->queues[0], first, cutoff_key, &batch));
        while (rd_batch_has_rounds_left(&batch)) {
            RD_TRY(rd_batch_filter(scan, &batch));
            RD_TRY(rd_batch_fetch_ahead(scan, &batch));
            RD_TRY(collect_round(scan, &batch, found));
        }
        RD_TRY(rd_batch_end(scan, &batch));
        RD_TRY(append_sorted(scan, &batch, found, out));
    }
    return RADDLE_OK;
}

static raddle_status search(const rd_store *store, const raddle_array *queries, uint32_t cutoff_key,
                            const raddle_search_options *options, raddle_matches *out) {
    if (store->count == 0 || queries->rows == 0) return RADDLE_OK;
    rd_scan scan;
    heap found = {0};
    raddle_status status = rd_scan_open(&scan, store, queries, 0, options);
    if (status == RADDLE_OK) status = search_batches(&scan, cutoff_key, &found, out);
    free(found.keys);
    free(found.owners);
    free(found.ids);
    return rd_scan_close(&scan, status);
}

raddle_status rd_search_within(const rd_store *store, const raddle_array *queries, uint32_t cutoff_key,
                               const raddle_search_options *options, raddle_matches **out) {
    raddle_matches *matches;
    raddle_status status = rd_matches_new(queries->rows, &matches);
    if (status == RADDLE_OK) status = search(store, queries, cutoff_key, options, matches);
    if (status == RADDLE_OK) *out = matches;
    else raddle_matches_free(matches);
    return status;
}

raddle_status rd_matches_new(int64_t queries, raddle_matches **out) {
    *out = rd_allocate(1, sizeof **out);
    if (!*out) return RADDLE_NO_MEMORY;
    (*out)->offsets = rd_allocate(queries + 1, sizeof(int64_t));
    return (*out)->offsets ? rd_matches_resize(*out, 0) : RADDLE_NO_MEMORY;
}

raddle_status rd_matches_resize(raddle_matches *matches, int64_t count) {
    RD_TRY(resize(&matches->ids, count, sizeof *matches->ids));
    return resize(&matches->distances, count, sizeof *matches->distances);
}

const int64_t *raddle_matches_offsets(const raddle_matches *matches) { return matches ? matches->offsets : NULL; }

const int64_t *raddle_matches_ids(const raddle_matches *matches) { return matches ? matches->ids : NULL; }

const float *raddle_matches_distances(const raddle_matches *matches) { return matches ? matches->distances : NULL; }

void raddle_matches_free(raddle_matches *matches) {
    if (!matches) return;
    free(matches->offsets);
    free(matches->ids);
    free(matches->distances);
    free(matches);
}
