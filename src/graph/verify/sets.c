/* Checks of the algorithms that ignore direction. */
#include <math.h>

#include "graph/kernels/graph_terms.h"
#include "graph/verify/verify.h"

/* The neighbours either way, each once, by a merge of the two rising rows. */
typedef struct {
    const uint32_t *out, *out_end, *in, *in_end;
    int64_t at;
} around;

static around neighbours_of(const rd_check *check, int64_t vertex) {
    const rd_csr *outward = &check->outward, *inward = check->inward.offsets ? &check->inward : outward;
    return (around){
        outward->neighbours + rd_first_arc(outward, vertex), outward->neighbours + rd_first_arc(outward, vertex + 1),
        inward->neighbours + rd_first_arc(inward, vertex), inward->neighbours + rd_first_arc(inward, vertex + 1), 0};
}

/* False after the last. */
static bool advance(around *rows) {
    const uint32_t out = rows->out < rows->out_end ? *rows->out : RD_NO_VERTEX,
                   in = rows->in < rows->in_end ? *rows->in : RD_NO_VERTEX;
    if (out == RD_NO_VERTEX && in == RD_NO_VERTEX) return false;
    rows->out += out <= in, rows->in += in <= out;
    rows->at = out < in ? out : in;
    return true;
}

#define FOR_NEIGHBOURS(other, check, vertex)                                                                           \
    for (around other = neighbours_of(check, vertex); advance(&(other));) /* NOLINT(bugprone-macro-parentheses) */

/* Marks the colours that first fit would have found taken. `queue` has the degrees. */
static raddle_status compare_colors(const rd_check *check, int64_t vertex, int64_t other) {
    if (other == vertex || other >= check->task->rows) return RADDLE_OK;
    if (check->values[other] == check->values[vertex])
        return rd_wrong(check, vertex, "shares colour %.0f with vertex %s", check->values[vertex],
                        RD_NAME(check, other));
    const int64_t lead = check->queue[other] - check->queue[vertex];
    if (lead > 0 || (lead == 0 && rd_vertex_hash((u32)other) > rd_vertex_hash((u32)vertex)))
        check->marks[(int64_t)check->values[other]] = vertex + 1;
    return RADDLE_OK;
}

static raddle_status check_color(const rd_check *check, int64_t vertex) {
    const raddle_graph_task *task = &check->task->is;
    FOR_NEIGHBOURS(near, check, vertex) {
        RD_TRY(compare_colors(check, vertex, near.at));
        if (task->distance == 2) FOR_NEIGHBOURS(far, check, near.at) RD_TRY(compare_colors(check, vertex, far.at));
    }
    int64_t first_free = 0;
    while (check->marks[first_free] == vertex + 1) first_free++;
    if (task->method != RADDLE_COLOR_LARGEST_FIRST || task->improves || check->values[vertex] == (double)first_free)
        return RADDLE_OK;
    return rd_wrong(check, vertex, "has colour %.0f, where largest-first gives %" PRId64, check->values[vertex],
                    first_free);
}

raddle_status rd_check_coloring(const rd_check *check) {
    for (int64_t vertex = 0; vertex < check->task->rows; vertex++) {
        const double color = check->values[vertex];
        if (!(color >= 0 && color < (double)check->vertices && color == floor(color)))
            return rd_wrong(check, vertex, "has %g, which is no colour", color);
        FOR_NEIGHBOURS(other, check, vertex) check->queue[vertex]++;
    }
    for (int64_t vertex = 0; vertex < check->task->rows; vertex++) RD_TRY(check_color(check, vertex));
    return RADDLE_OK;
}

raddle_status rd_check_independent_set(const rd_check *check) {
    for (int64_t vertex = 0; vertex < check->vertices; vertex++) {
        const double value = check->values[vertex];
        int64_t member = -1;
        FOR_NEIGHBOURS(other, check, vertex) member = check->values[other.at] == 1 ? other.at : member;
        if (value != 0 && value != 1) return rd_wrong(check, vertex, "has %g, and not 0 or 1", value);
        if (value == 1 && member >= 0)
            return rd_wrong(check, vertex, "is in the set with its neighbour %s", RD_NAME(check, member));
        if (value == 0 && member < 0) return rd_wrong(check, vertex, "%s", "could join the set");
    }
    return RADDLE_OK;
}

raddle_status rd_check_components(const rd_check *check) {
    for (int64_t lowest = 0; lowest < check->vertices; lowest++) {
        if (check->marks[lowest]) continue;
        check->marks[lowest] = 1, check->queue[0] = lowest;
        for (int64_t head = 0, tail = 1; head < tail; head++) {
            const int64_t vertex = check->queue[head];
            if (check->values[vertex] != (double)lowest)
                return rd_wrong(check, vertex, "belongs to the component of vertex %s", RD_NAME(check, lowest));
            FOR_NEIGHBOURS(other, check, vertex)
            if (!check->marks[other.at]++) check->queue[tail++] = other.at;
        }
    }
    return RADDLE_OK;
}
