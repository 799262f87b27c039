#include "graph/algorithms/run.h"

#include "base/float_mode.h"
#include "base/process.h"
#include "base/sizes.h"

/* On a CPU a task should outlast the pool's cost of handing it out. */
enum { TASK_VERTICES = 2048 };

const rd_source *const rd_algorithm_sources[] = {&rd_betweenness_source,
                                                 &rd_color_heavy_source,
                                                 &rd_color_light_source,
                                                 &rd_components_source,
                                                 &rd_graph_build_source,
                                                 &rd_graph_results_source,
                                                 &rd_independent_set_source,
                                                 &rd_levels_source,
                                                 &rd_paths_source,
                                                 &rd_pagerank_sources[RADDLE_F32],
                                                 &rd_pagerank_sources[RADDLE_F64],
                                                 &rd_all_pairs_sources[RADDLE_F32],
                                                 &rd_all_pairs_sources[RADDLE_F64],
                                                 NULL};

raddle_status rd_run_pause(rd_graph_run *run) {
    if (run->is_paused) return RADDLE_OK;
    RD_TRY(rd_queue_finish(run->queue));
    run->seconds += rd_seconds() - run->since;
    run->is_paused = true;
    return RADDLE_OK;
}

void rd_run_resume(rd_graph_run *run) { run->since = rd_seconds(), run->is_paused = false; }

raddle_status rd_run_view(rd_graph_run *run, rd_direction direction, const rd_view **out) {
    const double before = rd_seconds();
    RD_TRY(rd_view_get(run->graph, run->queue, direction, out));
    run->since += rd_seconds() - before;
    return RADDLE_OK;
}

raddle_status rd_run_scratch(rd_graph_run *run, int slot, int64_t count, int64_t size, const rd_buffer **out) {
    int64_t bytes;
    *out = &run->queue->scratch[slot];
    return rd_queue_reserve_slot(run->queue, slot, rd_multiply(count, size, &bytes) ? bytes : INT64_MAX);
}

int64_t rd_groups_for_vertices(const rd_graph_run *run, const rd_kernel *kernel) {
    if (!raddle_device_describe(run->device)->is_gpu) return rd_divide_up(run->vertices, TASK_VERTICES);
    const int64_t groups = rd_groups_for(kernel, run->vertices);
    return rd_kernel_parameter(kernel, "GROUPS_PER_UNIT", 0) ? rd_min(groups, rd_groups_to_fill(run, kernel)) : groups;
}

int64_t rd_groups_to_fill(const rd_graph_run *run, const rd_kernel *kernel) {
    return raddle_device_describe(run->device)->compute_units * rd_kernel_parameter(kernel, "GROUPS_PER_UNIT", 1);
}

raddle_status rd_run_sweeps(rd_graph_run *run, const rd_kernel *kernel, const rd_view *view, const rd_buffer *states,
                            const rd_buffer *unfinished, const u32 *extra) {
    const u32 each = raddle_device_describe(run->device)->is_gpu ? (u32)rd_kernel_parameter(kernel, "SWEEPS", 1) : 1;
    for (u32 number = 1;; number++) {
        const rd_argument arguments[] = {
            RD_ARCS(view), RD_VALUE(number), RD_BUFFER(*states), RD_BUFFER(*unfinished), {NULL, extra, sizeof *extra}};
        RD_TRY(rd_launch_array(run->queue, kernel, rd_groups_for_vertices(run, kernel), arguments,
                               RD_COUNT(arguments) - !extra));
        if (number % each) continue;
        u32 last;
        RD_TRY(rd_download(run->queue, &last, unfinished, 0, sizeof last));
        if (last < number) return RADDLE_OK;
        RD_TRY(rd_progress_report(&run->progress, number / (number + 16.0)));
    }
}

raddle_status rd_require_f64(const rd_graph_run *run, const char *what) {
    if (rd_device_can(run->device, RD_CAN_F64)) return RADDLE_OK;
    return rd_fail(RADDLE_UNAVAILABLE, "%s has no f64, which is needed for %s",
                   raddle_device_describe(run->device)->name, what);
}

static raddle_status compute(rd_graph_run *run) {
    static raddle_status (*const algorithms[])(rd_graph_run *) = {[RADDLE_COLORING] = rd_color,
                                                                  [RADDLE_INDEPENDENT_SET] = rd_find_independent_set,
                                                                  [RADDLE_COMPONENTS] = rd_find_components,
                                                                  [RADDLE_BFS] = rd_search_breadth_first,
                                                                  [RADDLE_SHORTEST_PATHS] = rd_find_shortest_paths,
                                                                  [RADDLE_PAGERANK] = rd_rank_pages,
                                                                  [RADDLE_BETWEENNESS] = rd_find_betweenness,
                                                                  [RADDLE_ALL_PAIRS] = rd_find_all_pairs};
    RD_TRY(rd_progress_report(&run->progress, 0));
    RD_TRY(rd_queue_take(run->device, &run->queue));
    rd_run_resume(run);
    return algorithms[run->task->is.algorithm](run);
}

raddle_status raddle_graph_run(raddle_graph *graph, const raddle_graph_task *task, const raddle_array *values,
                               const raddle_array *predecessors, raddle_graph_summary *summary) {
    RD_REQUIRE_POINTER(graph);
    RD_REQUIRE_POINTER(task);
    const uint64_t mode = rd_float_mode_enter();
    rd_task checked;
    raddle_status status = rd_task_read(graph, task, values, predecessors, &checked);
    rd_graph_run run = {graph, &checked, .device = graph->device, .vertices = (u32)graph->forward.vertices,
                        .progress = rd_progress_of(checked.is.progress, checked.is.progress_context)};
    if (status == RADDLE_OK && checked.rows) status = compute(&run);
    status = rd_queue_return(run.queue, status);
    rd_task_free(&checked);
    rd_float_mode_leave(mode);
    const raddle_graph_summary filled = {sizeof filled, 0, run.count, run.seconds};
    return status == RADDLE_OK && summary ? rd_write_sized(summary, &filled, sizeof filled, "raddle_graph_summary")
                                          : status;
}
