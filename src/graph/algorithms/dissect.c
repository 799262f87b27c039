/* Nested dissection by level structures (George and Liu, "An automatic nested dissection algorithm for irregular finite
 * element problems", 1978): a narrow level of a breadth-first search cuts a component, and comes after its parts. */
#include "graph/algorithms/dissect.h"

#include <math.h>

#include "base/memory.h"
#include "graph/kernels/graph_terms.h"

enum { LARGEST_UNCUT = RD_APSP_TILE / 2 };

typedef struct {
    const rd_csr *csr;
    uint32_t *places; /* RD_NO_VERTEX until it has one */
    uint32_t *levels; /* from 1 during a search, else 0 */
    uint32_t *queue;
    uint32_t *pending; /* a stack of vertices whose components are to be cut, so that parts stay together */
    int64_t pending_count, unplaced;
} dissection;

/* Searches the vertices that have no place yet, and gives how many it reached. */
static int64_t search_from(const dissection *job, uint32_t root) {
    int64_t tail = 1;
    job->queue[0] = root, job->levels[root] = 1;
    for (int64_t head = 0; head < tail; head++)
        RD_FOR_ARCS (arc, job->csr, job->queue[head]) {
            const uint32_t other = job->csr->neighbours[arc];
            if (job->levels[other] || job->places[other] != RD_NO_VERTEX) continue;
            job->levels[other] = job->levels[job->queue[head]] + 1, job->queue[tail++] = other;
        }
    return tail;
}

static void forget_search(const dissection *job, int64_t count) {
    for (int64_t at = 0; at < count; at++) job->levels[job->queue[at]] = 0;
}

static bool leads_on(const dissection *job, uint32_t vertex) {
    RD_FOR_ARCS (arc, job->csr, vertex)
        if (job->levels[job->csr->neighbours[arc]] > job->levels[vertex]) return true;
    return false;
}

/* The level that parts the most pairs for each vertex of the cut; 0 if none is worth cutting at. */
static uint32_t choose_level(const dissection *job, int64_t count) {
    uint32_t best = 0;
    double best_gain = (double)count / 4;
    for (int64_t begin = 0, end = 0; begin < count && count > LARGEST_UNCUT; begin = end) {
        const uint32_t level = job->levels[job->queue[begin]];
        int64_t cut = 0;
        for (; end < count && job->levels[job->queue[end]] == level; end++) cut += leads_on(job, job->queue[end]);
        const double gain = (double)(end - cut) * (double)(count - end) / fmax((double)cut, 1);
        if (gain > best_gain) best = level, best_gain = gain;
    }
    return best;
}

static void cut_component(dissection *job, uint32_t vertex) {
    int64_t count = search_from(job, vertex);
    const uint32_t farthest = job->queue[count - 1];
    forget_search(job, count);
    count = search_from(job, farthest);
    const uint32_t level = choose_level(job, count);
    for (int64_t at = 0; at < count; at++) {
        const uint32_t member = job->queue[at];
        if (!level || (job->levels[member] == level && leads_on(job, member)))
            job->places[member] = (uint32_t)--job->unplaced;
        else if (job->levels[member] == level + 1 && job->pending_count < job->csr->vertices)
            job->pending[job->pending_count++] = member;
    }
    if (level && job->pending_count < job->csr->vertices) job->pending[job->pending_count++] = farthest;
    forget_search(job, count);
}

raddle_status rd_dissect(const rd_csr *csr, uint32_t *places) {
    uint32_t *words = rd_allocate(3 * csr->vertices, sizeof *words);
    if (!words) return RADDLE_NO_MEMORY;
    dissection job = {csr, places, words, words + csr->vertices, words + 2 * csr->vertices, 0, csr->vertices};
    for (int64_t vertex = 0; vertex < csr->vertices; vertex++) places[vertex] = RD_NO_VERTEX;
    for (uint32_t next = 0; job.unplaced;) {
        while (job.pending_count && places[job.pending[job.pending_count - 1]] != RD_NO_VERTEX) job.pending_count--;
        while (places[next] != RD_NO_VERTEX) next++;
        cut_component(&job, job.pending_count ? job.pending[job.pending_count - 1] : next);
    }
    free(words);
    return RADDLE_OK;
}
