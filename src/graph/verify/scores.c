/* PageRank by pushing, and betweenness by Brandes's algorithm as he wrote it. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "graph/verify/verify.h"

static double teleport_of(const rd_check *check, int64_t vertex) {
    return check->task->teleports ? check->task->teleports[vertex] : 1 / (double)check->vertices;
}

static void push_ranks(const rd_check *check, const double *ranks, double *next) {
    const double damping = check->task->is.damping;
    rd_csr csr = check->outward;
    if (!check->task->is.is_weighted) csr.weight_bytes = 0;
    double jumping = 1 - damping;
    memset(next, 0, (size_t)csr.vertices * sizeof *next);
    for (int64_t vertex = 0; vertex < csr.vertices; vertex++) {
        double outflow = 0;
        RD_FOR_ARCS (arc, &csr, vertex) outflow += rd_weight(&csr, arc);
        if (outflow == 0) jumping += damping * ranks[vertex];
        else
            RD_FOR_ARCS (arc, &csr, vertex)
                next[csr.neighbours[arc]] += damping * ranks[vertex] * rd_weight(&csr, arc) / outflow;
    }
    for (int64_t vertex = 0; vertex < csr.vertices; vertex++) next[vertex] += jumping * teleport_of(check, vertex);
}

static raddle_status compare_ranks(const rd_check *check, const double *expected, double allowed) {
    double sum = 0, largest = 0;
    int64_t worst = 0;
    for (int64_t vertex = 0; vertex < check->vertices; vertex++) {
        const double error = fabs(expected[vertex] - check->values[vertex]);
        if (!(error <= largest)) largest = error, worst = vertex;
        sum += error;
    }
    if (sum <= allowed) return RADDLE_OK;
    return rd_wrong(check, worst, "has rank %.9g in place of %.9g, and the errors sum to %.3g", check->values[worst],
                    expected[worst], sum);
}

/* Ranks that have converged change by less than the tolerance in one more round. Others must be those of so many. */
raddle_status rd_check_pagerank(const rd_check *check) {
    const raddle_graph_task *task = &check->task->is;
    const double rounding = check->task->is_single ? 4e-6 : 1e-13 + 1e-16 * (double)check->vertices;
    double *ranks = rd_allocate(2 * check->vertices, sizeof *ranks);
    if (!ranks) return RADDLE_NO_MEMORY;
    push_ranks(check, check->values, ranks);
    raddle_status status = compare_ranks(check, ranks, task->tolerance + rounding);
    if (status != RADDLE_OK && !check->task->must_converge) {
        double *turns[] = {ranks, ranks + check->vertices};
        for (int64_t vertex = 0; vertex < check->vertices; vertex++) ranks[vertex] = teleport_of(check, vertex);
        status = RADDLE_OK;
        for (int64_t round = 0; round < task->most_rounds && status == RADDLE_OK; round++) {
            push_ranks(check, turns[round % 2], turns[1 - round % 2]);
            status = rd_progress_report(&check->progress, (double)round / (double)task->most_rounds);
        }
        if (status == RADDLE_OK) status = compare_ranks(check, turns[task->most_rounds % 2], rounding);
    }
    free(ranks);
    return status;
}

typedef struct {
    long double paths; /* up to 10^4932 */
    double dependency, score;
} tally;

/* `marks` has each vertex's level plus 1, and is cleared again. */
static void take_source(const rd_check *check, int64_t source, tally *tallies) {
    const rd_csr *csr = &check->outward;
    int64_t *levels = check->marks, tail = 1;
    levels[source] = 1, tallies[source].paths = 1, check->queue[0] = source;
    for (int64_t head = 0; head < tail; head++)
        RD_FOR_ARCS (arc, csr, check->queue[head]) {
            const int64_t from = check->queue[head], to = csr->neighbours[arc];
            if (!levels[to]) levels[to] = levels[from] + 1, tallies[to].paths = 0, check->queue[tail++] = to;
            if (levels[to] == levels[from] + 1) tallies[to].paths += tallies[from].paths;
        }
    for (int64_t at = tail - 1; at > 0; at--) {
        tally *from = &tallies[check->queue[at]];
        from->dependency = 0;
        RD_FOR_ARCS (arc, csr, check->queue[at]) {
            const tally *to = &tallies[csr->neighbours[arc]];
            if (levels[csr->neighbours[arc]] == levels[check->queue[at]] + 1)
                from->dependency += (double)(from->paths / to->paths) * (1 + to->dependency);
        }
        from->score += from->dependency;
    }
    for (int64_t at = 0; at < tail; at++) levels[check->queue[at]] = 0;
}

static raddle_status compare_scores(const rd_check *check, tally *tallies) {
    const rd_task *task = check->task;
    for (int64_t at = 0; at < task->source_count; at++) {
        take_source(check, task->sources[at], tallies);
        RD_TRY(rd_progress_report(&check->progress, (double)at / (double)task->source_count));
    }
    for (int64_t vertex = 0; vertex < check->vertices; vertex++) {
        const double expected = tallies[vertex].score * task->source_factor;
        if (!(fabs(check->values[vertex] - expected) <= (task->is_single ? 1e-6 : 1e-9) * (1 + expected)))
            return rd_wrong(check, vertex, "has betweenness %.12g in place of %.12g", check->values[vertex], expected);
    }
    return RADDLE_OK;
}

raddle_status rd_check_betweenness(const rd_check *check) {
    tally *tallies = rd_allocate(check->vertices, sizeof *tallies);
    const raddle_status status = tallies ? compare_scores(check, tallies) : RADDLE_NO_MEMORY;
    free(tallies);
    return status;
}
