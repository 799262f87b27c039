#include "graph/algorithms/levels.h"

#include <math.h>

#include "base/sizes.h"
#include "graph/algorithms/results.h"

enum { QUEUE_SLOT = RD_LEVELS_SLOT + 1, STATE_SLOT };

/* Pulling pays once the frontier has this part of the arcs, and enough more to pay for a look at every vertex. */
enum { PULL_ARCS_PART = 14, PULL_VERTICES_PART = 8 };

/* A CPU's thread searches such a graph in less time than it takes to wake another. */
static bool is_tiny(const rd_graph_run *run, const rd_view *view) {
    return !raddle_device_describe(run->device)->is_gpu && view->csr.arcs < 1 << 15;
}

u32 rd_most_alone(const rd_graph_run *run, const rd_kernel *steer, const rd_view *view) {
    if (raddle_device_describe(run->device)->compute_units == 1 || is_tiny(run, view)) return UINT32_MAX;
    return (u32)((double)rd_kernel_parameter(steer, "ALONE_ARCS", 0) / view->typical_degree);
}

static u32 least_pull(const rd_view *view) {
    const double arcs = (double)view->csr.arcs / PULL_ARCS_PART + (double)view->csr.vertices / PULL_VERTICES_PART;
    return (u32)fmin(ceil(arcs / view->typical_degree), UINT32_MAX);
}

raddle_status rd_find_levels(rd_graph_run *run, u32 source, const rd_buffer *distances, const rd_progress *progress,
                             rd_levels *out) {
    const rd_view *outward, *inward = NULL;
    const rd_buffer *levels, *queue, *state, given = distances ? *distances : (rd_buffer){0};
    const rd_kernel *steer, *expand, *pull;
    RD_TRY(rd_run_view(run, RD_OUTWARD, &outward));
    if (rd_has_inward_arcs(run->graph) && !is_tiny(run, outward)) RD_TRY(rd_run_view(run, RD_INWARD, &inward));
    RD_TRY(rd_run_scratch(run, RD_LEVELS_SLOT, run->vertices, sizeof(u32), &levels));
    RD_TRY(rd_run_scratch(run, QUEUE_SLOT, run->vertices, sizeof(u32), &queue));
    RD_TRY(rd_run_scratch(run, STATE_SLOT, 1, sizeof(rd_levels_state), &state));
    RD_TRY(rd_kernel_get(run->device, &rd_levels_source, "steer", NULL, &steer));
    RD_TRY(rd_kernel_get(run->device, &rd_levels_source, "expand", NULL, &expand));
    RD_TRY(rd_kernel_get(run->device, &rd_levels_source, "pull", NULL, &pull));
    const rd_search_plan plan = {rd_most_alone(run, steer, outward), inward ? least_pull(outward) : UINT32_MAX};
    const u32 has_distances = distances != NULL;
    RD_TRY(rd_fill(run->queue, levels, 0, 0xff, run->vertices * (int64_t)sizeof(u32)));
    for (rd_levels_state now;; source = RD_NO_VERTEX) {
        RD_TRY(rd_launch(run->queue, steer, 1, RD_ARCS(outward), RD_BUFFER(*state), RD_BUFFER(*levels),
                         RD_BUFFER(*queue), RD_VALUE(has_distances), RD_BUFFER(given), RD_VALUE(plan),
                         RD_VALUE(source)));
        RD_TRY(rd_download(run->queue, &now, state, 0, sizeof now));
        *out = (rd_levels){now.tail, now.level};
        if (now.step == RD_STEP_DONE) return RADDLE_OK;
        RD_TRY(rd_progress_report(progress, (double)now.tail / run->vertices));
        if (now.step == RD_STEP_PAUSE) continue;
        const bool pulls = inward && now.step == RD_STEP_PULL;
        const rd_view *view = pulls ? inward : outward;
        RD_TRY(rd_launch(run->queue, pulls ? pull : expand, rd_groups_to_fill(run, expand), RD_ARCS(view),
                         RD_BUFFER(*state), RD_BUFFER(*levels), RD_BUFFER(*queue), RD_VALUE(has_distances),
                         RD_BUFFER(given)));
    }
}

raddle_status rd_find_predecessors(rd_graph_run *run, const rd_buffer *distances) {
    const rd_view *inward;
    const rd_kernel *kernel;
    const rd_buffer *scratch = run->queue->scratch, given = distances ? *distances : (rd_buffer){0};
    const u32 has_distances = distances != NULL;
    RD_TRY(rd_run_view(run, RD_INWARD, &inward));
    RD_TRY(rd_kernel_get(run->device, &rd_levels_source, "find_predecessors", NULL, &kernel));
    RD_TRY(rd_launch(run->queue, kernel, rd_groups_for_vertices(run, kernel), RD_ARCS(inward),
                     RD_BUFFER(scratch[RD_LEVELS_SLOT]), RD_BUFFER(scratch[QUEUE_SLOT]), RD_VALUE(has_distances),
                     RD_BUFFER(given)));
    RD_TRY(rd_give_predecessors(run, &scratch[QUEUE_SLOT]));
    rd_run_resume(run);
    return RADDLE_OK;
}

raddle_status rd_search_breadth_first(rd_graph_run *run) {
    rd_levels levels;
    RD_TRY(rd_find_levels(run, (u32)run->task->is.source, NULL, &run->progress, &levels));
    run->count = levels.reached;
    if (rd_is_wanted(&run->task->predecessors)) RD_TRY(rd_find_predecessors(run, NULL));
    return rd_give_values(run, &run->queue->scratch[RD_LEVELS_SLOT], RADDLE_I32);
}
