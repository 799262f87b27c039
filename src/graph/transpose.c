/* Reversing arcs, and joining two sets of them. */
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "graph/csr.h"

enum { WORK_PER_PART = 1 << 16, MOST_SCANNERS = 16 };

/* Each task owns some rows of the result and scans all of the source for them. So it needs no atomics and no memory of
 * its own, and rows come out sorted. */
typedef struct {
    const rd_csr *from, *to;
    int64_t bounds[MOST_SCANNERS + 1];
} reversal;

static void count_reversed(void *context, int64_t part) {
    const reversal *job = context;
    const rd_csr from = *job->from, to = *job->to;
    const int64_t low = job->bounds[part], high = job->bounds[part + 1];
    for (int64_t v = 0; v < from.vertices; v++)
        for (int64_t arc = rd_csr_seek(&from, v, low), end = rd_csr_seek(&from, v, high); arc < end; arc++)
            rd_set_first_arc(&to, from.neighbours[arc], rd_first_arc(&to, from.neighbours[arc]) + 1);
}

/* Offsets start at their rows' ends and count down. */
static void place_reversed(void *context, int64_t part) {
    const reversal *job = context;
    const rd_csr from = *job->from, to = *job->to;
    const int64_t low = job->bounds[part], high = job->bounds[part + 1];
    for (int64_t v = from.vertices - 1; v >= 0; v--)
        for (int64_t arc = rd_csr_seek(&from, v, low), end = rd_csr_seek(&from, v, high); arc < end; arc++) {
            const int64_t place = rd_first_arc(&to, from.neighbours[arc]) - 1;
            rd_set_first_arc(&to, from.neighbours[arc], place);
            ((uint32_t *)to.neighbours)[place] = (uint32_t)v;
            rd_set_weight(&to, place, rd_weight(&from, arc));
        }
}

static void sum_offsets(const rd_csr *csr) {
    for (int64_t v = 1; v <= csr->vertices; v++)
        rd_set_first_arc(csr, v, rd_first_arc(csr, v - 1) + rd_first_arc(csr, v));
}

static raddle_status transpose(rd_pool *pool, const rd_csr *csr, rd_csr *out) {
    RD_TRY(rd_csr_allocate_offsets(csr->vertices, csr->arcs, out));
    RD_TRY(rd_csr_allocate_arcs(out, csr->arcs, csr->weight_bytes));
    memset((void *)out->offsets, 0, (size_t)((out->vertices + 1) * out->offset_bytes));
    const int64_t parts = rd_min(csr->arcs / WORK_PER_PART + 1, rd_min(rd_pool_threads(pool), MOST_SCANNERS));
    reversal job = {.from = csr, .to = out};
    for (int64_t part = 1; part <= parts; part++) job.bounds[part] = csr->vertices * part / parts;
    rd_pool_run(pool, parts, count_reversed, &job);
    sum_offsets(out);
    for (int64_t part = 1; part < parts; part++) job.bounds[part] = rd_csr_split(out, part, parts);
    rd_pool_run(pool, parts, place_reversed, &job);
    return RADDLE_OK;
}

raddle_status rd_csr_transpose(rd_pool *pool, const rd_csr *csr, rd_csr *out) {
    const raddle_status status = transpose(pool, csr, out);
    if (status != RADDLE_OK) rd_csr_free(out);
    return status;
}

typedef struct {
    const rd_csr *a, *b, *both;
    int64_t parts;
} merger;

/* Only counts, until `both` has room for its arcs. */
static int64_t merge_row(const rd_csr *a, const rd_csr *b, const rd_csr *both, int64_t v, int64_t place) {
    int64_t i = rd_first_arc(a, v), j = rd_first_arc(b, v);
    const int64_t a_end = rd_first_arc(a, v + 1), b_end = rd_first_arc(b, v + 1);
    for (; i < a_end || j < b_end; place++) {
        const uint32_t x = i < a_end ? a->neighbours[i] : UINT32_MAX, y = j < b_end ? b->neighbours[j] : UINT32_MAX;
        if (both->neighbours) ((uint32_t *)both->neighbours)[place] = x < y ? x : y;
        if (both->weight_bytes) {
            const bool takes_a = x < y || (x == y && rd_weight(a, i) < rd_weight(b, j));
            rd_set_weight(both, place, takes_a ? rd_weight(a, i) : rd_weight(b, j));
        }
        i += x <= y;
        j += y <= x;
    }
    return place;
}

static void merge_rows(void *context, int64_t part) {
    const merger *job = context;
    const rd_csr a = *job->a, b = *job->b, both = *job->both;
    for (int64_t v = rd_csr_split(&a, part, job->parts), end = rd_csr_split(&a, part + 1, job->parts); v < end; v++)
        if (both.neighbours) merge_row(&a, &b, &both, v, rd_first_arc(&both, v));
        else rd_set_first_arc(&both, v + 1, merge_row(&a, &b, &both, v, 0));
}

/* The union's offsets were made wide enough for no arc to be shared. */
static raddle_status narrow_offsets(rd_csr *csr, int64_t arcs) {
    if (csr->offset_bytes == 4 || arcs > rd_most_narrow_arcs) return RADDLE_OK;
    rd_csr narrow;
    RD_TRY(rd_csr_allocate_offsets(csr->vertices, arcs, &narrow));
    for (int64_t v = 0; v <= csr->vertices; v++) rd_set_first_arc(&narrow, v, rd_first_arc(csr, v));
    rd_csr_free(csr);
    *csr = narrow;
    return RADDLE_OK;
}

static raddle_status merge(rd_pool *pool, const rd_csr *a, const rd_csr *b, int weight_bytes, rd_csr *out) {
    RD_TRY(rd_csr_allocate_offsets(a->vertices, a->arcs + b->arcs, out));
    merger job = {a, b, out, (a->vertices + a->arcs) / WORK_PER_PART + 1};
    rd_pool_run(pool, job.parts, merge_rows, &job);
    rd_set_first_arc(out, 0, 0);
    sum_offsets(out);
    const int64_t arcs = rd_first_arc(out, out->vertices);
    raddle_status status = narrow_offsets(out, arcs);
    if (status == RADDLE_OK) status = rd_csr_allocate_arcs(out, arcs, weight_bytes);
    if (status == RADDLE_OK) rd_pool_run(pool, job.parts, merge_rows, &job);
    else rd_csr_free(out);
    return status;
}

raddle_status rd_csr_union(rd_pool *pool, const rd_csr *a, const rd_csr *b, rd_csr *out) {
    return merge(pool, a, b, 0, out);
}

raddle_status rd_csr_symmetrise(rd_pool *pool, const rd_csr *csr, rd_csr *out) {
    *out = (rd_csr){0};
    rd_csr reversed;
    RD_TRY(rd_csr_transpose(pool, csr, &reversed));
    const raddle_status status = merge(pool, csr, &reversed, csr->weight_bytes, out);
    rd_csr_free(&reversed);
    return status;
}
