#include <math.h>

#include "base/memory.h"
#include "graph/algorithms/levels.h"
#include "graph/algorithms/negative_cycle.h"
#include "graph/algorithms/results.h"
#include "graph/algorithms/weights.h"

enum { KEYS_SLOT = RD_FIRST_OWN_SLOT, STAMPS_SLOT, QUEUES_SLOT, STATE_SLOT };

/* With negative weights, the round in which a cycle is first looked for. That doubles each time. */
enum { FIRST_LOOK = 32 };

/* A CPU gains less from wide steps than it loses by visiting vertices again. */
#define CPU_DELTA_SHARE 0.125

typedef struct {
    rd_graph_run *run;
    const rd_view *view;
    const rd_buffer *keys, *stamps, *queues, *state;
} search;

static raddle_status count_hops(rd_graph_run *run) {
    const raddle_type type = rd_device_can(run->device, RD_CAN_F64) ? RADDLE_F64 : RADDLE_F32;
    const rd_buffer *distances;
    const rd_kernel *kernel;
    rd_levels levels;
    RD_TRY(rd_find_levels(run, (u32)run->task->is.source, NULL, &run->progress, &levels));
    if (levels.count > RD_EXACT_IN_F32) RD_TRY(rd_require_f64(run, "such long paths"));
    run->count = levels.reached;
    if (rd_is_wanted(&run->task->predecessors)) RD_TRY(rd_find_predecessors(run, NULL));
    RD_TRY(rd_run_scratch(run, KEYS_SLOT, run->vertices, raddle_type_bytes(type), &distances));
    RD_TRY(rd_kernel_get(run->device, &rd_levels_source, "to_distances", NULL, &kernel));
    RD_TRY(rd_launch(run->queue, kernel, rd_groups_for_vertices(run, kernel), RD_VALUE(run->vertices),
                     RD_BUFFER(run->queue->scratch[RD_LEVELS_SLOT]), RD_BUFFER(*distances)));
    return rd_give_values(run, distances, type);
}

static raddle_status convert_keys(const search *job, const rd_buffer *to) {
    const rd_graph_run *run = job->run;
    const rd_kernel *kernel;
    RD_TRY(rd_kernel_get(run->device, &rd_paths_source, "to_distances", NULL, &kernel));
    return rd_launch(run->queue, kernel, rd_groups_for_vertices(run, kernel), RD_VALUE(run->vertices),
                     RD_BUFFER(*job->keys), RD_BUFFER(*to));
}

static raddle_status look_for_cycle(const search *job) {
    rd_graph_run *run = job->run;
    const rd_buffer *copy;
    RD_TRY(rd_run_scratch(run, RD_LEVELS_SLOT, run->vertices, sizeof(double), &copy));
    RD_TRY(convert_keys(job, copy));
    double *distances = rd_allocate(run->vertices, sizeof *distances);
    if (!distances) return RADDLE_NO_MEMORY;
    raddle_status status = rd_download(run->queue, distances, copy, 0, run->vertices * (int64_t)sizeof *distances);
    if (status == RADDLE_OK) status = rd_look_for_negative_cycle(run->graph, distances);
    free(distances);
    return status;
}

static double choose_delta(const search *job, const rd_kernel *kernel) {
    const rd_view *view = job->view;
    if (view->facts.least < 0) return INFINITY;
    const double share = raddle_device_describe(job->run->device)->is_gpu ? 1 : CPU_DELTA_SHARE;
    const double mean_degree = fmax(1, (double)view->csr.arcs / (double)view->csr.vertices);
    return share * (double)rd_kernel_parameter(kernel, "DELTA", 1) * view->facts.mean /
           sqrt(mean_degree * view->typical_degree);
}

/* Around a cycle such as 0.4, -0.4 a sum may come back one unit in the last place lower. */
static raddle_status fail_for_rounding(void) {
    return rd_fail(RADDLE_INVALID, "a cycle that can be reached has negative weight, or a weight so near 0 that "
                                   "rounding makes it so; scale the weights to whole numbers, which add up exactly");
}

static raddle_status relax_all(const search *job, const rd_progress *progress) {
    rd_graph_run *run = job->run;
    const rd_kernel *start, *steer, *spread;
    RD_TRY(rd_kernel_get(run->device, &rd_paths_source, "start", NULL, &start));
    RD_TRY(rd_kernel_get(run->device, &rd_paths_source, "steer", NULL, &steer));
    RD_TRY(rd_kernel_get(run->device, &rd_paths_source, "spread", NULL, &spread));
    const double delta = choose_delta(job, steer);
    const u32 source = (u32)run->task->is.source, most_alone = rd_most_alone(run, steer, job->view);
    RD_TRY(rd_launch(run->queue, start, rd_groups_for_vertices(run, start), RD_VALUE(run->vertices), RD_VALUE(source),
                     RD_VALUE(delta), RD_BUFFER(*job->state), RD_BUFFER(*job->keys), RD_BUFFER(*job->stamps),
                     RD_BUFFER(*job->queues)));
    for (int64_t next_look = isinf(delta) ? FIRST_LOOK : INT64_MAX;;) {
        rd_paths_state now;
        RD_TRY(rd_launch(run->queue, steer, 1, RD_ARCS(job->view), RD_BUFFER(*job->state), RD_BUFFER(*job->keys),
                         RD_BUFFER(*job->stamps), RD_BUFFER(*job->queues), RD_VALUE(most_alone), RD_VALUE(delta)));
        RD_TRY(rd_download(run->queue, &now, job->state, 0, sizeof now));
        if (now.step == RD_STEP_DONE) return RADDLE_OK;
        if (now.round >= next_look || now.step == RD_STEP_NEGATIVE_CYCLE) {
            RD_TRY(look_for_cycle(job));
            next_look = 2 * (int64_t)now.round;
        }
        if (now.step == RD_STEP_NEGATIVE_CYCLE)
            return job->view->facts.are_whole ? rd_fail_for_negative_cycle(run->graph, -1) : fail_for_rounding();
        RD_TRY(rd_progress_report(progress, now.round / (now.round + sqrt(run->vertices))));
        if (now.step != RD_STEP_PAUSE)
            RD_TRY(rd_launch(run->queue, spread, rd_groups_to_fill(run, spread), RD_ARCS(job->view),
                             RD_BUFFER(*job->state), RD_BUFFER(*job->keys), RD_BUFFER(*job->stamps),
                             RD_BUFFER(*job->queues), RD_VALUE(now)));
    }
}

raddle_status rd_find_shortest_paths(rd_graph_run *run) {
    if (!run->graph->forward.weight_bytes) return count_hops(run);
    search job = {.run = run};
    const rd_progress relaxing = rd_progress_part(&run->progress, 0, 0.8),
                      tracing = rd_progress_part(&run->progress, 0.8, 1);
    RD_TRY(rd_require_f64(run, "shortest paths with weights"));
    RD_TRY(rd_run_view(run, RD_OUTWARD, &job.view));
    RD_TRY(rd_check_weights_add_up(job.view));
    RD_TRY(rd_run_scratch(run, KEYS_SLOT, run->vertices, sizeof(int64_t), &job.keys));
    RD_TRY(rd_run_scratch(run, STAMPS_SLOT, run->vertices, sizeof(u32), &job.stamps));
    RD_TRY(rd_run_scratch(run, QUEUES_SLOT, run->vertices, 4 * sizeof(u32), &job.queues));
    RD_TRY(rd_run_scratch(run, STATE_SLOT, 1, sizeof(rd_paths_state), &job.state));
    RD_TRY(relax_all(&job, &relaxing));
    const rd_buffer *distances = job.queues; /* which are no longer needed */
    RD_TRY(convert_keys(&job, distances));
    rd_levels levels = {0};
    if (rd_is_wanted(
            &run->task->predecessors)) { /* a search of the tight arcs, since those of weight 0 can form cycles */
        RD_TRY(rd_find_levels(run, (u32)run->task->is.source, distances, &tracing, &levels));
        RD_TRY(rd_find_predecessors(run, distances));
    }
    double largest;
    RD_TRY(rd_run_tally(run, distances, run->vertices, RD_FINITE_F64, &run->count, &largest));
    RD_TRY(rd_check_exact(job.view, largest));
    if (rd_is_wanted(&run->task->predecessors) && levels.reached < run->count) return fail_for_rounding();
    return rd_give_values(run, distances, RADDLE_F64);
}
