#include "graph/csr.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"

enum { WORK_PER_PART = 1 << 16 };

int64_t rd_most_narrow_arcs = INT32_MAX;

raddle_status rd_csr_allocate_offsets(int64_t vertices, int64_t most_arcs, rd_csr *out) {
    *out = (rd_csr){.vertices = vertices, .offset_bytes = most_arcs > rd_most_narrow_arcs ? 8 : 4};
    out->offsets = rd_allocate_aligned((vertices + 1) * out->offset_bytes);
    return out->offsets ? RADDLE_OK : RADDLE_NO_MEMORY;
}

raddle_status rd_csr_allocate_arcs(rd_csr *csr, int64_t arcs, int weight_bytes) {
    csr->arcs = arcs;
    csr->weight_bytes = weight_bytes;
    csr->neighbours = rd_allocate_aligned(arcs * (int64_t)sizeof *csr->neighbours);
    if (weight_bytes) csr->weights = rd_allocate_aligned(arcs * weight_bytes);
    return csr->neighbours && (csr->weights || !weight_bytes) ? RADDLE_OK : RADDLE_NO_MEMORY;
}

void rd_csr_free(rd_csr *csr) {
    if (!csr->is_borrowed) {
        free((void *)csr->offsets);
        free((void *)csr->neighbours);
        free((void *)csr->weights);
    }
    *csr = (rd_csr){0};
}

int64_t rd_csr_seek(const rd_csr *csr, int64_t vertex, int64_t neighbour) {
    int64_t low = rd_first_arc(csr, vertex), high = rd_first_arc(csr, vertex + 1);
    if (low == high || csr->neighbours[low] >= neighbour) return low;
    if (csr->neighbours[high - 1] < neighbour) return high;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (csr->neighbours[middle] < neighbour) low = middle + 1;
        else high = middle;
    }
    return low;
}

int64_t rd_csr_split(const rd_csr *csr, int64_t part, int64_t parts) {
    const int64_t work = rd_divide_up(csr->vertices + csr->arcs, parts) * part;
    int64_t low = 0, high = csr->vertices;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (middle + rd_first_arc(csr, middle) < work) low = middle + 1;
        else high = middle;
    }
    return low;
}

typedef struct {
    const rd_csr *csr;
    int64_t parts;
    _Atomic uint64_t found;
} survey;

static uint64_t run_survey(rd_pool *pool, const rd_csr *csr, rd_task_fn *task) {
    survey job = {csr, (csr->vertices + csr->arcs) / WORK_PER_PART + 1, 0};
    rd_pool_run(pool, job.parts, task, &job);
    return job.found;
}

static void add_imbalance(void *context, int64_t part) {
    survey *job = context;
    const rd_csr *csr = job->csr;
    uint64_t sum = 0;
    for (int64_t v = rd_csr_split(csr, part, job->parts), end = rd_csr_split(csr, part + 1, job->parts); v < end; v++)
        RD_FOR_ARCS (arc, csr, v) {
            const int64_t other = csr->neighbours[arc];
            uint64_t hash = rd_mix((uint64_t)(rd_min(v, other) << 32 | rd_max(v, other))), bits;
            if (csr->weight_bytes) {
                const double weight = rd_weight(csr, arc);
                memcpy(&bits, &weight, sizeof bits);
                hash = rd_mix(hash ^ bits);
            }
            sum += v < other ? hash : 0 - hash;
        }
    atomic_fetch_add(&job->found, sum);
}

bool rd_csr_is_symmetric(rd_pool *pool, const rd_csr *csr) { return run_survey(pool, csr, add_imbalance) == 0; }

bool rd_csr_are_opposite(rd_pool *pool, const rd_csr *a, const rd_csr *b) {
    return run_survey(pool, a, add_imbalance) + run_survey(pool, b, add_imbalance) == 0;
}

static void find_falling_offset(void *context, int64_t part) {
    survey *job = context;
    const int64_t share = rd_divide_up(job->csr->vertices, job->parts);
    for (int64_t v = part * share; v < rd_min((part + 1) * share, job->csr->vertices); v++)
        if (rd_first_arc(job->csr, v + 1) < rd_first_arc(job->csr, v)) job->found = true;
}

static void find_bad_arc(void *context, int64_t part) {
    survey *job = context;
    const rd_csr *csr = job->csr;
    bool is_bad = false;
    for (int64_t v = rd_csr_split(csr, part, job->parts), end = rd_csr_split(csr, part + 1, job->parts); v < end; v++) {
        int64_t last = -1;
        RD_FOR_ARCS (arc, csr, v) {
            const int64_t other = csr->neighbours[arc];
            is_bad |= (other <= last) | (other == v) | !isfinite(rd_weight(csr, arc));
            last = other;
        }
        is_bad |= last >= csr->vertices;
    }
    if (is_bad) job->found = true;
}

raddle_status rd_csr_check(rd_pool *pool, const rd_csr *csr) {
    if (rd_first_arc(csr, 0) != 0 || rd_first_arc(csr, csr->vertices) != csr->arcs ||
        run_survey(pool, csr, find_falling_offset))
        return rd_fail(RADDLE_BAD_FILE, "the graph's file is damaged: its offsets do not rise from 0 to %" PRId64,
                       csr->arcs);
    if (run_survey(pool, csr, find_bad_arc))
        return rd_fail(RADDLE_BAD_FILE, "the graph's file is damaged: an arc's end or weight is impossible");
    return RADDLE_OK;
}
