#include "graph/verify/verify.h"

#include <math.h>

#include "base/array.h"
#include "base/float_mode.h"
#include "base/memory.h"
#include "graph/columns.h"

static raddle_status check_all_pairs(const rd_check *check) {
    const raddle_array wide = rd_packed_array(check->values, RADDLE_F64, 1, check->vertices);
    for (int64_t source = 0; source < check->vertices; source++) {
        const raddle_array row = rd_array_rows(&check->task->values, source, 1);
        RD_TRY(raddle_array_convert(&row, &wide));
        const raddle_status status = rd_check_distances(check, source);
        if (status != RADDLE_OK)
            return rd_fail(status, "%s (from vertex %s)", raddle_last_error(), RD_NAME(check, source));
        RD_TRY(rd_progress_report(&check->progress, (double)source / (double)check->vertices));
    }
    return RADDLE_OK;
}

static raddle_status check_values(rd_check *check) {
    const rd_task *task = check->task;
    const raddle_array wide = rd_packed_array(check->values, RADDLE_F64, task->rows, 1);
    const raddle_array before = rd_packed_array(check->predecessors, RADDLE_I64, task->rows, 1);
    if (task->is.algorithm == RADDLE_ALL_PAIRS) return check_all_pairs(check);
    RD_TRY(raddle_array_convert(&task->values, &wide));
    if (check->predecessors) RD_TRY(raddle_array_convert(&task->predecessors, &before));
    switch (task->is.algorithm) {
    case RADDLE_COLORING: return rd_check_coloring(check);
    case RADDLE_INDEPENDENT_SET: return rd_check_independent_set(check);
    case RADDLE_COMPONENTS: return rd_check_components(check);
    case RADDLE_PAGERANK: return rd_check_pagerank(check);
    case RADDLE_BETWEENNESS: return rd_check_betweenness(check);
    case RADDLE_BFS:
        check->outward.weight_bytes = 0;
        for (int64_t vertex = 0; vertex < check->vertices; vertex++)
            if (check->values[vertex] == -1) check->values[vertex] = INFINITY;
        return rd_check_distances(check, task->is.source);
    default: return rd_check_distances(check, task->is.source);
    }
}

static raddle_status verify(rd_check *check) {
    const raddle_graph *graph = check->graph;
    const rd_task *task = check->task;
    rd_pool *pool = rd_device_pool(graph->device);
    if (!graph->is_checked) RD_TRY(rd_csr_check(pool, &graph->forward));
    if (graph->kind == RADDLE_DIRECTED && task->is.algorithm <= RADDLE_COMPONENTS)
        RD_TRY(rd_csr_transpose(pool, &graph->forward, &check->inward));
    check->values = rd_allocate(check->vertices, sizeof *check->values);
    check->marks = rd_allocate(3 * (check->vertices + 1), sizeof *check->marks);
    if (!check->values || !check->marks) return RADDLE_NO_MEMORY;
    check->queue = check->marks + check->vertices + 1;
    if (task->predecessors.data) check->predecessors = check->queue + check->vertices + 1;
    return check_values(check);
}

raddle_status raddle_graph_verify(raddle_graph *graph, const raddle_graph_task *task, const raddle_array *values,
                                  const raddle_array *predecessors) {
    RD_REQUIRE_POINTER(graph);
    RD_REQUIRE_POINTER(task);
    RD_REQUIRE_POINTER(values);
    const uint64_t mode = rd_float_mode_enter();
    rd_task checked;
    raddle_status status = rd_task_read(graph, task, values, predecessors, &checked);
    rd_check check = {graph, &checked, graph->forward, .vertices = graph->forward.vertices,
                      .progress = rd_progress_of(checked.is.progress, checked.is.progress_context)};
    void *copies[2] = {NULL, NULL};
    if (status == RADDLE_OK) status = rd_bring_to_host(&checked.values, &copies[0]);
    if (status == RADDLE_OK) status = rd_bring_to_host(&checked.predecessors, &copies[1]);
    if (status == RADDLE_OK && checked.rows) status = verify(&check);
    free(copies[0]);
    free(copies[1]);
    rd_csr_free(&check.inward);
    free(check.values);
    free(check.marks);
    rd_task_free(&checked);
    rd_float_mode_leave(mode);
    return status;
}
