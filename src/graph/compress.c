/* From a list of arcs to compressed rows, with little more memory than the list. Arcs are swapped in place into buckets
 * of neighbouring rows, as in American flag sort (McIlroy, Bostic and McIlroy, 1993). Each bucket then fits a cache,
 * where one thread sorts and cleans it. A list that is in order already skips both sorts. */
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "graph/arcs.h"

enum { MOST_BUCKETS = 1024, ARCS_PER_BUCKET = 1 << 14, DIGIT_BITS = 11 };

typedef struct {
    int64_t first, end; /* in the list */
    int64_t place;      /* where its next arc goes: in the list, and later in the rows */
    rd_dropped dropped;
} bucket;

typedef struct {
    rd_arcs *arcs;
    rd_csr *csr;
    int vertex_bits, shift; /* a row's bucket is its number >> shift */
    int64_t vertices, count;
    atomic_bool lacks_memory, needs_doubles;
    bucket buckets[MOST_BUCKETS];
} sorter;

static void swap_arcs(const rd_arcs *arcs, int64_t i, int64_t j) {
    const uint32_t from = arcs->from[i], to = arcs->to[i];
    arcs->from[i] = arcs->from[j], arcs->to[i] = arcs->to[j];
    arcs->from[j] = from, arcs->to[j] = to;
    if (!arcs->is_weighted) return;
    const double weight = arcs->weights[i];
    arcs->weights[i] = arcs->weights[j], arcs->weights[j] = weight;
}

/* Whether the arcs lie in their buckets already. */
static bool measure_buckets(sorter *job) {
    const uint32_t *from = job->arcs->from;
    const int shift = job->shift;
    int64_t sizes[MOST_BUCKETS] = {0}, i = 0;
    for (uint32_t b = 0; b < job->count; b++) {
        const int64_t first = i;
        while (i < job->arcs->count && from[i] >> shift == b) i++;
        sizes[b] = i - first;
    }
    const bool is_in_order = i == job->arcs->count;
    for (; i < job->arcs->count; i++) sizes[from[i] >> shift]++;
    for (int64_t b = 0, first = 0; b < job->count; first += sizes[b++])
        job->buckets[b] = (bucket){.first = first, .end = first + sizes[b], .place = first};
    return is_in_order;
}

/* An arc that is swapped in waits for the next sweep, so that no swap depends on the one before. */
static void fill_buckets(sorter *job) {
    enum { AHEAD = 16 };
    const rd_arcs arcs = *job->arcs;
    const int shift = job->shift;
    for (bool is_done = false; !is_done;) {
        is_done = true;
        for (bucket *own = job->buckets; own < job->buckets + job->count; own++) {
            for (int64_t i = own->place; i < own->end; i++) {
                const int64_t place = job->buckets[arcs.from[i] >> shift].place++;
                const int64_t later = rd_min(place + AHEAD, arcs.count - 1);
                __builtin_prefetch(arcs.from + later, 1);
                __builtin_prefetch(arcs.to + later, 1);
                swap_arcs(&arcs, i, place);
            }
            is_done &= own->place == own->end;
        }
    }
}

/* One pass of a radix sort. Weights, unless NULL, move with their keys. */
static void sort_digit(int64_t count, int shift, int bits, const uint64_t *keys, const double *weights,
                       uint64_t *sorted_keys, double *sorted_weights) {
    int64_t places[1 << DIGIT_BITS];
    const uint64_t mask = (UINT64_C(1) << bits) - 1;
    memset(places, 0, sizeof *places << bits);
    for (int64_t i = 0; i < count; i++) places[keys[i] >> shift & mask]++;
    for (int64_t digit = (int64_t)mask, end = count; digit >= 0; digit--) places[digit] = end -= places[digit];
    for (int64_t i = 0; i < count; i++) {
        const int64_t place = places[keys[i] >> shift & mask]++;
        sorted_keys[place] = keys[i];
        if (weights) sorted_weights[place] = weights[i];
    }
}

static bool sort_bucket(const sorter *job, const bucket *own) {
    const int64_t count = own->end - own->first;
    const int low_bits = job->vertex_bits, bits = low_bits + job->shift;
    const int passes = (int)rd_divide_up(bits, DIGIT_BITS), step = (int)rd_divide_up(bits, passes);
    uint32_t *from = job->arcs->from + own->first, *to = job->arcs->to + own->first;
    uint64_t *room = rd_reallocate(NULL, count, job->arcs->is_weighted ? 24 : 16);
    if (!room) return false;
    uint64_t *keys[2] = {room, room + count};
    double *weights[2] = {NULL, NULL};
    if (job->arcs->is_weighted) weights[0] = job->arcs->weights + own->first, weights[1] = (double *)room + 2 * count;
    for (int64_t i = 0; i < count; i++) room[i] = (uint64_t)from[i] << low_bits | to[i];
    for (int pass = 0, in = 0; pass < passes; pass++, in ^= 1)
        sort_digit(count, pass * step, step, keys[in], weights[in], keys[in ^ 1], weights[in ^ 1]);
    for (int64_t i = 0; i < count; i++) {
        from[i] = (uint32_t)(keys[passes % 2][i] >> low_bits);
        to[i] = (uint32_t)(keys[passes % 2][i] & ((UINT64_C(1) << low_bits) - 1));
    }
    if (weights[0] && passes % 2) memcpy(weights[0], weights[1], (size_t)count * sizeof(double));
    free(room);
    return true;
}

static uint64_t key_of(const rd_arcs *arcs, int64_t i) { return (uint64_t)arcs->from[i] << 32 | arcs->to[i]; }

static void clean_bucket(void *context, int64_t number) {
    sorter *job = context;
    const rd_arcs arcs = *job->arcs;
    bucket own = job->buckets[number];
    bool is_sorted = true;
    for (int64_t i = own.first + 1; i < own.end && is_sorted; i++) is_sorted = key_of(&arcs, i - 1) <= key_of(&arcs, i);
    if (!is_sorted && !sort_bucket(job, &own)) job->lacks_memory = true;

    int64_t kept = own.first;
    uint64_t last = UINT64_MAX;
    for (int64_t i = own.first; i < own.end; i++) {
        const uint64_t key = key_of(&arcs, i);
        if (arcs.from[i] == arcs.to[i]) own.dropped.self_loops++;
        else if (key == last) {
            own.dropped.repeats++;
            if (arcs.is_weighted && arcs.weights[i] < arcs.weights[kept - 1]) arcs.weights[kept - 1] = arcs.weights[i];
        } else {
            if (kept < i) swap_arcs(&arcs, kept, i);
            kept++;
            last = key;
        }
    }
    own.end = kept;
    for (int64_t i = own.first; arcs.is_weighted && i < own.end && !job->needs_doubles; i++)
        if ((float)arcs.weights[i] != arcs.weights[i]) job->needs_doubles = true;
    job->buckets[number] = own;
}

static void write_offsets(void *context, int64_t number) {
    const sorter *job = context;
    const bucket own = job->buckets[number];
    const rd_csr csr = *job->csr;
    const uint32_t *from = job->arcs->from;
    int64_t i = own.first;
    for (int64_t v = number << job->shift, end = rd_min((number + 1) << job->shift, job->vertices); v < end; v++) {
        rd_set_first_arc(&csr, v, own.place + i - own.first);
        while (i < own.end && from[i] == v) i++;
    }
}

static void write_arcs(void *context, int64_t number) {
    const sorter *job = context;
    const bucket own = job->buckets[number];
    const rd_csr csr = *job->csr;
    memcpy((uint32_t *)csr.neighbours + own.place, job->arcs->to + own.first,
           (size_t)(own.end - own.first) * sizeof *csr.neighbours);
    for (int64_t i = own.first; csr.weight_bytes && i < own.end; i++)
        rd_set_weight(&csr, own.place + i - own.first, job->arcs->weights[i]);
}

static raddle_status compress(rd_pool *pool, sorter *job, rd_dropped *dropped) {
    const int64_t most_buckets = rd_min(job->arcs->count / ARCS_PER_BUCKET + 1, MOST_BUCKETS);
    job->vertex_bits = 64 - __builtin_clzll((uint64_t)rd_max(job->vertices - 1, 1));
    while ((job->count = rd_divide_up(job->vertices, INT64_C(1) << job->shift)) > most_buckets) job->shift++;
    if (!measure_buckets(job)) fill_buckets(job);
    rd_pool_run(pool, job->count, clean_bucket, job);
    if (job->lacks_memory) return rd_fail(RADDLE_NO_MEMORY, "out of host memory to sort the arcs");

    int64_t kept = 0;
    for (bucket *own = job->buckets; own < job->buckets + job->count; own++) {
        own->place = kept;
        kept += own->end - own->first;
        dropped->self_loops += own->dropped.self_loops;
        dropped->repeats += own->dropped.repeats;
    }
    RD_TRY(rd_csr_allocate_offsets(job->vertices, kept, job->csr));
    rd_pool_run(pool, job->count, write_offsets, job);
    rd_set_first_arc(job->csr, job->vertices, kept);
    rd_arcs_free_tails(job->arcs);
    const int weight_bytes = job->needs_doubles ? 8 : 4;
    RD_TRY(rd_csr_allocate_arcs(job->csr, kept, job->arcs->is_weighted ? weight_bytes : 0));
    if (kept > 0) rd_pool_run(pool, job->count, write_arcs, job);
    return RADDLE_OK;
}

raddle_status rd_arcs_compress(rd_pool *pool, rd_arcs *arcs, int64_t vertices, rd_csr *out, rd_dropped *dropped) {
    *out = (rd_csr){0};
    *dropped = (rd_dropped){0};
    sorter *job = rd_allocate(1, sizeof *job);
    if (!job) return RADDLE_NO_MEMORY;
    job->arcs = arcs, job->csr = out, job->vertices = vertices;
    const raddle_status status = compress(pool, job, dropped);
    free(job);
    rd_arcs_free(arcs);
    return status;
}
