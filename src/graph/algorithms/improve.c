/* First fit in other orders: smallest-last (Matula and Beck, "Smallest-last ordering and clustering and graph coloring
 * algorithms", 1983), and largest-first with ties by number, which suits meshes. The best is then refined by iterated
 * greedy (Culberson, "Iterated greedy graph coloring and the difficulty landscape", 1992): first fit that takes whole
 * colour classes in any order needs no more colours than there were classes. */
#include "graph/algorithms/improve.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"

/* Iterated greedy ends after so many rounds without gain, or so many visits to arcs. */
enum { FRUITLESS_ROUNDS = 200, LEAST_ROUNDS = 6, MOST_VISITS = 1 << 28 };

typedef struct {
    rd_coloring *best;
    int64_t visits;
    uint32_t *order, *keys, *starts, *marks; /* each has room for all the graph's vertices and two more */
    int32_t *trial;
} improver;

static void mark_neighbours(improver *job, int64_t vertex, uint32_t mark) {
    const rd_csr *csr = job->best->csr;
    RD_FOR_ARCS (arc, csr, vertex) job->marks[job->trial[csr->neighbours[arc]] + 1] = mark;
    job->visits += 1 + rd_degree(csr, vertex);
}

/* Colours the vertices in their order, and keeps that if it is no worse. True if it is better. */
static bool try_order(improver *job) {
    rd_coloring *best = job->best;
    const rd_csr *csr = best->csr;
    int64_t count = 0;
    memset(job->trial, -1, (size_t)csr->vertices * sizeof *job->trial);
    memset(job->marks, 0, (size_t)(best->count + 2) * sizeof *job->marks);
    for (uint32_t at = 0; at < best->vertices && count <= best->count; at++) {
        const uint32_t vertex = job->order[at];
        mark_neighbours(job, vertex, at + 1);
        if (best->distance == 2)
            RD_FOR_ARCS (arc, csr, vertex) mark_neighbours(job, csr->neighbours[arc], at + 1);
        int32_t color = 0;
        while (job->marks[color + 1] == at + 1) color++;
        job->trial[vertex] = color;
        count = rd_max(count, color + 1);
    }
    if (count > best->count) return false;
    const bool is_better = count < best->count;
    memcpy(best->colors, job->trial, (size_t)best->vertices * sizeof *job->trial);
    best->count = count;
    return is_better;
}

/* A stable sort by keys below `end`. It leaves in `starts` where each key's vertices end. */
static void order_by_keys(const improver *job, int64_t end) {
    memset(job->starts, 0, (size_t)(end + 1) * sizeof *job->starts);
    for (int64_t vertex = 0; vertex < job->best->vertices; vertex++) job->starts[job->keys[vertex] + 1]++;
    for (int64_t key = 0; key < end; key++) job->starts[key + 1] += job->starts[key];
    for (uint32_t vertex = 0; vertex < job->best->vertices; vertex++)
        job->order[job->starts[job->keys[vertex]]++] = vertex;
}

static void order_largest_first(const improver *job) {
    const rd_csr *csr = job->best->csr;
    for (int64_t vertex = 0; vertex < job->best->vertices; vertex++)
        job->keys[vertex] = (uint32_t)(csr->vertices - 1 - rd_degree(csr, vertex));
    order_by_keys(job, csr->vertices);
}

/* Takes away a vertex of the least degree, again and again, and puts it last. The rest stay sorted by falling degree:
 * one that loses a neighbour changes places with the last of its degree. */
static void order_smallest_last(const improver *job) {
    const rd_csr *csr = job->best->csr;
    uint32_t *places = job->marks, *ends = job->starts;
    order_largest_first(job);
    for (uint32_t at = 0; at < csr->vertices; at++) places[job->order[at]] = at;
    for (uint32_t left = (uint32_t)csr->vertices; left-- > 0;)
        RD_FOR_ARCS (arc, csr, job->order[left]) {
            const uint32_t other = csr->neighbours[arc];
            if (places[other] >= left) continue;
            const uint32_t key = job->keys[other]++, last = (uint32_t)rd_min(ends[key], left) - 1,
                           moved = job->order[last];
            job->order[places[other]] = moved, places[moved] = places[other];
            job->order[last] = other, places[other] = last;
            ends[key] = last;
        }
}

/* The classes in reverse in most rounds, and shuffled in the others. */
static void order_by_classes(const improver *job, int64_t round) {
    const rd_coloring *best = job->best;
    uint32_t *ranks = job->marks;
    for (uint32_t color = 0; color < best->count; color++) {
        const uint64_t other = round % 3 == 2 ? rd_mix((uint64_t)round << 32 | color) % (color + 1) : color;
        ranks[color] = ranks[other], ranks[other] = (uint32_t)best->count - 1 - color;
    }
    for (int64_t vertex = 0; vertex < best->vertices; vertex++) job->keys[vertex] = ranks[best->colors[vertex]];
    order_by_keys(job, best->count);
}

static raddle_status improve(improver *job, const rd_progress *progress) {
    order_largest_first(job);
    (void)try_order(job);
    if (job->best->distance == 1) {
        order_smallest_last(job);
        (void)try_order(job);
    }
    const double budget = (double)rd_max(MOST_VISITS, job->visits * LEAST_ROUNDS / 2);
    job->visits = 0;
    for (int64_t round = 0, gained = 0;
         round < gained + FRUITLESS_ROUNDS && (double)job->visits < budget && job->best->count > 2; round++) {
        RD_TRY(rd_progress_report(progress, (double)job->visits / budget));
        order_by_classes(job, round);
        if (try_order(job)) gained = round;
    }
    return RADDLE_OK;
}

raddle_status rd_improve_coloring(rd_coloring *coloring, const rd_progress *progress) {
    const int64_t room = coloring->csr->vertices + 2;
    uint32_t *words = rd_allocate(5 * room, sizeof *words);
    if (!words) return RADDLE_NO_MEMORY;
    improver job = {
        coloring, 0, words, words + room, words + 2 * room, words + 3 * room, (int32_t *)(words + 4 * room)};
    const raddle_status status = improve(&job, progress);
    free(words);
    return status;
}
