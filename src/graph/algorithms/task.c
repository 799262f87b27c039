#include "graph/algorithms/task.h"

#include <math.h>

#include "base/array.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "graph/columns.h"

#define DAMPING 0.85
#define TOLERANCE 1e-9
#define SINGLE_TOLERANCE 1e-6

enum { MOST_ROUNDS = 10000 };

static raddle_status read_coloring(const raddle_graph *graph, rd_task *task) {
    raddle_graph_task *is = &task->is;
    if ((uint32_t)is->method > RADDLE_COLOR_MAX_MIN)
        return rd_fail(RADDLE_INVALID, "method is %d, which is no way of colouring", (int)is->method);
    if (is->distance > 2) return rd_fail(RADDLE_INVALID, "distance is %" PRIu32 "; it must be 1 or 2", is->distance);
    if (graph->kind == RADDLE_MATRIX) is->distance = 2, task->rows = graph->columns;
    if (is->distance == 2 && is->method != RADDLE_COLOR_LARGEST_FIRST)
        return rd_fail(RADDLE_INVALID, "only largest-first can colour at distance 2, or a matrix's columns");
    if (!is->distance) is->distance = 1;
    return RADDLE_OK;
}

static raddle_status read_teleports(const raddle_graph *graph, rd_task *task) {
    raddle_array given;
    RD_TRY(rd_array_read_shaped_on(graph->device, task->is.teleports, "teleports", task->rows, 1, &given));
    task->teleports = rd_allocate(task->rows, sizeof *task->teleports);
    if (!task->teleports) return RADDLE_NO_MEMORY;
    const raddle_array wide = rd_packed_array(task->teleports, RADDLE_F64, task->rows, 1);
    void *copy;
    raddle_status status = rd_bring_to_host(&given, &copy);
    if (status == RADDLE_OK) status = raddle_array_convert(&given, &wide);
    free(copy);
    RD_TRY(status);
    double sum = 0;
    for (int64_t vertex = 0; vertex < task->rows; vertex++) {
        if (!(task->teleports[vertex] >= 0))
            return rd_fail(RADDLE_INVALID, "vertex %s's share of the teleports is %g; it must be 0 or more",
                           rd_name_vertex(graph, vertex).text, task->teleports[vertex]);
        sum += task->teleports[vertex];
    }
    if (task->rows && !isnormal(sum))
        return rd_fail(RADDLE_INVALID, "the teleports sum to %g; it must be above 0, and finite", sum);
    for (int64_t vertex = 0; vertex < task->rows; vertex++) task->teleports[vertex] /= sum;
    return RADDLE_OK;
}

static raddle_status read_pagerank(const raddle_graph *graph, rd_task *task) {
    raddle_graph_task *is = &task->is;
    if (!(is->damping >= 0 && is->damping < 1))
        return rd_fail(RADDLE_INVALID, "damping is %g; it must be between 0 and 1", is->damping);
    if (!(is->tolerance >= 0)) return rd_fail(RADDLE_INVALID, "tolerance is %g; it must be above 0", is->tolerance);
    if (is->most_rounds < 0)
        return rd_fail(RADDLE_INVALID, "most_rounds is %" PRId64 "; it must be above 0", is->most_rounds);
    task->must_converge = !is->most_rounds;
    if (is->damping == 0) is->damping = DAMPING;
    if (is->tolerance == 0) is->tolerance = task->is_single ? SINGLE_TOLERANCE : TOLERANCE;
    if (!is->most_rounds) is->most_rounds = MOST_ROUNDS;
    return is->teleports ? read_teleports(graph, task) : RADDLE_OK;
}

static raddle_status check_source(const rd_task *task, int64_t source) {
    if (source >= 0 && source < task->rows) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID,
                   "source %" PRId64 " is not among the graph's %" PRId64 " vertices, which count from 0", source,
                   task->rows);
}

static raddle_status copy_sources(const raddle_array *given, rd_task *task) {
    for (int64_t at = 0, source = 0; at < given->rows; at++) {
        const raddle_array from = rd_array_rows(given, at, 1), to = rd_packed_array(&source, RADDLE_I64, 1, 1);
        RD_TRY(rd_array_convert(&from, &to, at));
        RD_TRY(check_source(task, source));
        task->sources[at] = (uint32_t)source;
    }
    return RADDLE_OK;
}

static raddle_status fetch_sources(raddle_array given, rd_task *task) {
    void *copy;
    raddle_status status = rd_bring_to_host(&given, &copy);
    if (status == RADDLE_OK) status = copy_sources(&given, task);
    free(copy);
    return status;
}

static raddle_status read_sources(const raddle_graph *graph, rd_task *task) {
    const raddle_graph_task *is = &task->is;
    if (is->samples < 0) return rd_fail(RADDLE_INVALID, "samples is %" PRId64 "; it must be above 0", is->samples);
    if (is->samples && is->sources) return rd_fail(RADDLE_INVALID, "give sources or samples, not both");
    raddle_array given = {.rows = is->samples && is->samples < task->rows ? is->samples : task->rows, .columns = 1};
    if (is->sources) RD_TRY(rd_array_read_on(graph->device, is->sources, "sources", &given));
    if (given.columns != 1 || given.rows > RD_MOST_VERTICES)
        return rd_fail(RADDLE_INVALID, "sources is %" PRId64 " by %" PRId64 "; it must be a column, of under 2^31",
                       given.rows, given.columns);
    task->source_count = given.rows;
    task->source_factor = is->sources || !given.rows ? 1 : (double)task->rows / (double)given.rows;
    task->sources = rd_allocate(given.rows, sizeof *task->sources);
    if (!task->sources) return RADDLE_NO_MEMORY;
    if (is->sources) return fetch_sources(given, task);
    /* Knuth's selection sampling. */
    for (int64_t vertex = 0, chosen = 0; chosen < given.rows; vertex++)
        if (rd_mix(rd_mix(is->seed + 1) + (uint64_t)vertex) % (uint64_t)(task->rows - vertex) <
            (uint64_t)(given.rows - chosen))
            task->sources[chosen++] = (uint32_t)vertex;
    return RADDLE_OK;
}

static raddle_status read_own_fields(const raddle_graph *graph, rd_task *task) {
    switch (task->is.algorithm) {
    case RADDLE_COLORING: return read_coloring(graph, task);
    case RADDLE_INDEPENDENT_SET:
    case RADDLE_COMPONENTS: return RADDLE_OK;
    case RADDLE_BFS:
    case RADDLE_SHORTEST_PATHS: return check_source(task, task->is.source);
    case RADDLE_PAGERANK: return read_pagerank(graph, task);
    case RADDLE_BETWEENNESS: return read_sources(graph, task);
    case RADDLE_ALL_PAIRS: task->columns = task->rows; return RADDLE_OK;
    default:
        return rd_fail(RADDLE_INVALID, "algorithm is %d, which is none of raddle_graph_algorithm",
                       (int)task->is.algorithm);
    }
}

raddle_status rd_task_read(const raddle_graph *graph, const raddle_graph_task *given, const raddle_array *values,
                           const raddle_array *predecessors, rd_task *out) {
    *out = (rd_task){.rows = graph->forward.vertices, .columns = 1};
    RD_TRY(rd_read_sized(&out->is, sizeof out->is, given, "raddle_graph_task"));
    if (values) RD_TRY(rd_array_read_on(graph->device, values, "values", &out->values));
    out->is_single = values && out->values.type == RADDLE_F32;
    RD_TRY(read_own_fields(graph, out));
    if (values) RD_TRY(rd_array_read_shaped_on(graph->device, values, "values", out->rows, out->columns, &out->values));
    if (!predecessors) return RADDLE_OK;
    if (out->is.algorithm != RADDLE_BFS && out->is.algorithm != RADDLE_SHORTEST_PATHS)
        return rd_fail(RADDLE_INVALID, "only BFS and shortest paths have predecessors");
    return rd_array_read_shaped_on(graph->device, predecessors, "predecessors", out->rows, 1, &out->predecessors);
}

void rd_task_free(rd_task *task) {
    free(task->teleports);
    free(task->sources);
}
