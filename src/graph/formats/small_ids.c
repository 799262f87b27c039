/* Ranking ids that are not much larger than their number: a bit for each, and a running count for every 32. */
#include <stdatomic.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "graph/formats/dictionary.h"

enum { ARCS_PER_TASK = 1 << 16, BLOCK = 256, IDS_PER_ARC = 16, IDS_ALWAYS = 1 << 23 };

typedef struct {
    _Atomic uint32_t present;
    uint32_t before;
} word;

typedef struct {
    rd_arcs arcs;
    word *words;
    _Atomic uint32_t bits_used;
} ranking;

static int64_t task_end(const ranking *job, int64_t task) {
    return rd_min((task + 1) * ARCS_PER_TASK, job->arcs.count);
}

static void find_bits_used(void *context, int64_t task) {
    ranking *job = context;
    uint32_t bits = 0;
    for (int64_t i = task * ARCS_PER_TASK, end = task_end(job, task); i < end; i++)
        bits |= job->arcs.from[i] | job->arcs.to[i];
    atomic_fetch_or(&job->bits_used, bits);
}

static void mark(word *words, uint32_t id) {
    _Atomic uint32_t *present = &words[id / 32].present;
    if (!(atomic_load_explicit(present, memory_order_relaxed) >> id % 32 & 1))
        atomic_fetch_or_explicit(present, 1U << id % 32, memory_order_relaxed);
}

static void mark_ends(void *context, int64_t task) {
    const ranking *job = context;
    for (int64_t i = task * ARCS_PER_TASK, end = task_end(job, task); i < end; i++) {
        mark(job->words, job->arcs.from[i]);
        mark(job->words, job->arcs.to[i]);
    }
}

/* The baseline instruction set has no such count, and the compiler's own is a call. */
static uint32_t count_bits(uint32_t bits) {
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    bits = (bits + (bits >> 4)) & 0x0f0f0f0f;
    bits += bits >> 8;
    return (bits + (bits >> 16)) & 0x3f;
}

/* Bits are counted in a loop of their own, which is vectorised. */
static void rank_block(const word *words, uint32_t *ids, int64_t count) {
    uint32_t lower[BLOCK];
    for (int64_t i = 0; i < count; i++) {
        const word *own = &words[ids[i] / 32];
        lower[i] = atomic_load_explicit(&own->present, memory_order_relaxed) << 1 << (~ids[i] % 32);
        ids[i] = own->before;
    }
    for (int64_t i = 0; i < count; i++) ids[i] += count_bits(lower[i]);
}

static void rank_ends(void *context, int64_t task) {
    const ranking *job = context;
    for (int64_t i = task * ARCS_PER_TASK, end = task_end(job, task); i < end; i += BLOCK) {
        rank_block(job->words, job->arcs.from + i, rd_min(BLOCK, end - i));
        rank_block(job->words, job->arcs.to + i, rd_min(BLOCK, end - i));
    }
}

static raddle_status rank(rd_pool *pool, ranking *job, int64_t words, rd_listing *listing) {
    const int64_t tasks = rd_divide_up(job->arcs.count, ARCS_PER_TASK);
    rd_labels *labels = &listing->labels;
    int64_t last = -1;
    rd_pool_run(pool, tasks, mark_ends, job);
    for (int64_t w = 0; w < words; w++) {
        const uint32_t present = job->words[w].present;
        job->words[w].before = (uint32_t)labels->count;
        if (!present) continue;
        if (last < 0) labels->first_id = 32 * w + __builtin_ctz(present);
        last = 32 * w + 31 - __builtin_clz(present);
        labels->count += count_bits(present);
    }
    RD_TRY(rd_check_vertices(labels->count));
    listing->rows = listing->columns = labels->count;
    if (last >= labels->count) rd_pool_run(pool, tasks, rank_ends, job);
    if (last - labels->first_id < labels->count) return RADDLE_OK;

    int64_t *ids = rd_allocate(labels->count, sizeof *ids);
    if (!ids) return RADDLE_NO_MEMORY;
    labels->ids = ids;
    labels->first_id = 0;
    for (int64_t w = 0; w < words; w++)
        for (uint32_t left = job->words[w].present; left; left &= left - 1) *ids++ = 32 * w + __builtin_ctz(left);
    return RADDLE_OK;
}

raddle_status rd_rank_small_ids(rd_pool *pool, rd_listing *listing, bool *is_done) {
    ranking job = {.arcs = listing->arcs};
    rd_pool_run(pool, rd_divide_up(job.arcs.count, ARCS_PER_TASK), find_bits_used, &job);
    *is_done = job.bits_used <= IDS_ALWAYS + IDS_PER_ARC * job.arcs.count;
    if (!*is_done) return RADDLE_OK;
    const int64_t words = job.bits_used / 32 + 1;
    job.words = rd_allocate(words, sizeof *job.words);
    if (!job.words) return RADDLE_NO_MEMORY;
    const raddle_status status = rank(pool, &job, words, listing);
    free(job.words);
    return status;
}
