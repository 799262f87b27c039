#include "base/sizes.h"
#include "graph/algorithms/levels.h"
#include "graph/algorithms/results.h"

enum { COUNTS_SLOT = RD_FIRST_OWN_SLOT, SCORES_SLOT, QUEUES_SLOT, SOURCES_SLOT };

enum {
    COUNT_BYTES = 16,
    GROUP_BYTES = COUNT_BYTES + 20, /* for each vertex */
    MEMORY_PART = 4,                /* of the device's, that the groups may take */
    VISITS_A_LAUNCH = 1 << 24,      /* by a group, between reports of progress */
    SWEEP_PART = 8                  /* looking at a vertex's level costs this part of following an arc */
};

typedef struct {
    rd_graph_run *run;
    const rd_view *outward, *inward;
    const rd_buffer *counts, *scores;
    u32 copies; /* of the scores */
} scoring;

static raddle_status take_scratch(scoring *job, int64_t copies) {
    rd_graph_run *run = job->run;
    job->copies = (u32)copies;
    RD_TRY(rd_run_scratch(run, COUNTS_SLOT, copies * run->vertices, COUNT_BYTES, &job->counts));
    RD_TRY(rd_run_scratch(run, SCORES_SLOT, copies * run->vertices, sizeof(double), &job->scores));
    return rd_fill(run->queue, job->scores, 0, 0, copies * run->vertices * (int64_t)sizeof(double));
}

static raddle_status take_level(const scoring *job, const rd_kernel *kernel, u32 level, u32 is_returning) {
    const rd_graph_run *run = job->run;
    const rd_view *view = is_returning ? job->outward : job->inward;
    const int64_t groups = rd_groups_for(kernel, run->vertices); /* many, since a level's work is uneven */
    return rd_launch(run->queue, kernel, groups, RD_ARCS(view), RD_VALUE(level), RD_VALUE(is_returning),
                     RD_BUFFER(run->queue->scratch[RD_LEVELS_SLOT]), RD_BUFFER(*job->counts), RD_BUFFER(*job->scores));
}

static bool is_shallow(const scoring *job, rd_levels levels) {
    return (int64_t)levels.count * job->run->vertices <= SWEEP_PART * job->outward->csr.arcs;
}

/* All groups take each source. `levels` are the first's. */
static raddle_status share_sources(scoring *job, rd_levels levels) {
    rd_graph_run *run = job->run;
    const rd_kernel *kernel;
    RD_TRY(rd_kernel_get(run->device, &rd_betweenness_source, "take_level", NULL, &kernel));
    RD_TRY(take_scratch(job, 1));
    for (int64_t at = 0; at < run->count; at++) {
        const rd_progress progress =
            rd_progress_part(&run->progress, (double)at / (double)run->count, (double)(at + 1) / (double)run->count);
        if (at) RD_TRY(rd_find_levels(run, run->task->sources[at], NULL, &progress, &levels));
        for (u32 level = 0; level < levels.count; level++) RD_TRY(take_level(job, kernel, level, false));
        for (u32 level = levels.count - 1; level > 0; level--) RD_TRY(take_level(job, kernel, level, true));
    }
    return RADDLE_OK;
}

static raddle_status divide_sources(scoring *job, const rd_kernel *kernel, int64_t groups) {
    rd_graph_run *run = job->run;
    const rd_buffer *levels, *queues, *sources;
    const u32 is_directed = run->graph->kind == RADDLE_DIRECTED;
    RD_TRY(take_scratch(job, groups));
    RD_TRY(rd_run_scratch(run, RD_LEVELS_SLOT, groups * run->vertices, sizeof(u32), &levels));
    RD_TRY(rd_run_scratch(run, QUEUES_SLOT, groups * run->vertices, 2 * sizeof(u32), &queues));
    RD_TRY(rd_run_scratch(run, SOURCES_SLOT, run->count, sizeof(u32), &sources));
    RD_TRY(rd_upload(run->queue, sources, 0, run->task->sources, run->count * (int64_t)sizeof(u32)));
    RD_TRY(rd_fill(run->queue, levels, 0, 0xff, groups * run->vertices * (int64_t)sizeof(u32)));
    const int64_t batch = groups * rd_divide_up(VISITS_A_LAUNCH, job->outward->csr.arcs + run->vertices);
    for (u32 first = 0, count; first < run->count; first += count) {
        count = (u32)rd_min(batch, run->count - first);
        RD_TRY(rd_launch(run->queue, kernel, groups, RD_VALUE(job->outward->shape), RD_BUFFER(job->outward->offsets),
                         RD_BUFFER(job->outward->neighbours), RD_VALUE(job->inward->shape),
                         RD_BUFFER(job->inward->offsets), RD_BUFFER(job->inward->neighbours), RD_VALUE(is_directed),
                         RD_VALUE(first), RD_VALUE(count), RD_BUFFER(*sources), RD_BUFFER(*levels),
                         RD_BUFFER(*job->counts), RD_BUFFER(*job->scores), RD_BUFFER(*queues)));
        if (run->progress.callback) RD_TRY(rd_queue_finish(run->queue));
        RD_TRY(rd_progress_report(&run->progress, (double)(first + count) / (double)run->count));
    }
    return RADDLE_OK;
}

/* Sharing pays where groups with sources of their own would leave most of the device idle, unless levels are many. */
static raddle_status score(scoring *job) {
    rd_graph_run *run = job->run;
    const raddle_device_info *device = raddle_device_describe(run->device);
    const rd_kernel *kernel;
    if (run->count == 0) return take_scratch(job, 1);
    RD_TRY(rd_kernel_get(run->device, &rd_betweenness_source, "take_sources", NULL, &kernel));
    const int64_t affordable = device->memory_bytes / MEMORY_PART / GROUP_BYTES / run->vertices;
    const int64_t wanted = device->is_gpu ? rd_groups_to_fill(run, kernel) : device->compute_units;
    const int64_t groups = rd_clamp(affordable, 1, rd_min(wanted, run->count));
    if (groups < device->compute_units) {
        const rd_progress waiting = rd_progress_part(&run->progress, 0, 0);
        rd_levels levels;
        RD_TRY(rd_find_levels(run, run->task->sources[0], NULL, &waiting, &levels));
        if (is_shallow(job, levels)) return share_sources(job, levels);
    }
    return divide_sources(job, kernel, groups);
}

raddle_status rd_find_betweenness(rd_graph_run *run) {
    scoring job = {.run = run};
    const rd_kernel *add;
    run->count = run->task->source_count;
    RD_TRY(rd_require_f64(run, "betweenness"));
    RD_TRY(rd_run_view(run, RD_OUTWARD, &job.outward));
    RD_TRY(rd_run_view(run, RD_INWARD, &job.inward));
    RD_TRY(score(&job));
    RD_TRY(rd_kernel_get(run->device, &rd_betweenness_source, "add_scores", NULL, &add));
    RD_TRY(rd_launch(run->queue, add, rd_groups_for_vertices(run, add), RD_VALUE(run->vertices), RD_VALUE(job.copies),
                     RD_VALUE(run->task->source_factor), RD_BUFFER(*job.scores)));
    return rd_give_values(run, job.scores, RADDLE_F64);
}
