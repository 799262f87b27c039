/* Distances are right if no arc shortens one, and each is attained by a path from the source. */
#include <math.h>
#include <string.h>

#include "graph/verify/verify.h"

/* A search adds as this check does, so its f64 distances must be exact. Other orders and types round otherwise. */
static double slack_of(const rd_check *check) {
    double largest = 0;
    bool are_whole = true;
    for (int64_t vertex = 0; vertex < check->vertices; vertex++) {
        const double size = fabs(check->values[vertex]);
        if (size < INFINITY) largest = fmax(largest, size), are_whole &= size == floor(size);
    }
    if (check->task->is_single) return are_whole && largest < 0x1p24 ? 0 : 1e-5 * largest;
    return check->task->is.algorithm == RADDLE_ALL_PAIRS && !(are_whole && largest < 0x1p53) ? 1e-12 * largest : 0;
}

/* Marks all that tight arcs lead to from the source, or only those that predecessors name. */
static raddle_status trace(const rd_check *check, int64_t source, const int64_t *predecessors) {
    const rd_csr *csr = &check->outward;
    const double slack = slack_of(check);
    memset(check->marks, 0, (size_t)check->vertices * sizeof *check->marks);
    check->marks[source] = 1, check->queue[0] = source;
    for (int64_t head = 0, tail = 1; head < tail; head++)
        RD_FOR_ARCS (arc, csr, check->queue[head]) {
            const int64_t from = check->queue[head], to = csr->neighbours[arc];
            const double offer = check->values[from] + rd_weight(csr, arc);
            if (!(check->values[to] <= offer + slack))
                return rd_wrong(check, to, "has distance %.17g, but %.17g by way of vertex %s", check->values[to],
                                offer, RD_NAME(check, from));
            if (check->values[to] >= offer - slack && (!predecessors || predecessors[to] == from) &&
                !check->marks[to]++)
                check->queue[tail++] = to;
        }
    return RADDLE_OK;
}

raddle_status rd_check_distances(const rd_check *check, int64_t source) {
    if (check->values[source] != 0)
        return rd_wrong(check, source, "is the source, but has distance %g", check->values[source]);
    RD_TRY(trace(check, source, NULL));
    for (int64_t vertex = 0; vertex < check->vertices; vertex++)
        if (!check->marks[vertex] && check->values[vertex] != INFINITY)
            return rd_wrong(check, vertex, "has distance %.17g, but no such path", check->values[vertex]);
    if (!check->predecessors) return RADDLE_OK;
    RD_TRY(trace(check, source, check->predecessors));
    for (int64_t vertex = 0; vertex < check->vertices; vertex++)
        if (vertex == source || check->values[vertex] == INFINITY ? check->predecessors[vertex] != -1
                                                                  : !check->marks[vertex])
            return rd_wrong(check, vertex, "%s", "has predecessors that are no shortest path from the source");
    return RADDLE_OK;
}
