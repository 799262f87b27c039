#include <math.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "graph/algorithms/results.h"

enum { OUTFLOWS_SLOT = RD_FIRST_OWN_SLOT, TELEPORTS_SLOT, SHARES_SLOT, SUMS_SLOT = SHARES_SLOT + 2 };

/* A look at the change costs a GPU as much as a small graph's round, so it looks once in a window. */
enum { WINDOW = 4, GROUP_VERTICES = 128, CPU_GROUPS_A_THREAD = 32, MOST_GROUPS = 4096 };

typedef struct {
    rd_graph_run *run;
    raddle_type type;
    int64_t size, groups;
    rd_view outward, inward; /* copies, without their weights if those do not count */
    const rd_buffer *outflows, *teleports, *shares[2], *sums[2];
    u32 has_teleports;
} ranking;

static raddle_status get_kernel(const ranking *job, const char *name, const rd_kernel **out) {
    const rd_build build = {.precision = raddle_type_name(job->type)};
    return rd_kernel_get(job->run->device, &rd_pagerank_sources[job->type], name, &build, out);
}

static raddle_status take_views(ranking *job) {
    rd_graph_run *run = job->run;
    const rd_view *outward, *inward;
    RD_TRY(rd_run_view(run, RD_OUTWARD, &outward));
    RD_TRY(rd_run_view(run, RD_INWARD, &inward));
    job->outward = *outward, job->inward = *inward;
    if (!run->task->is.is_weighted) job->outward.shape.weight_bytes = job->inward.shape.weight_bytes = 0;
    else if (outward->facts.least < 0)
        return rd_fail(RADDLE_INVALID, "PageRank cannot follow a negative weight, such as %g", outward->facts.least);
    return job->type == RADDLE_F64 || job->outward.shape.weight_bytes == 8 ? rd_require_f64(run, "PageRank in f64")
                                                                           : RADDLE_OK;
}

static raddle_status upload_teleports(const ranking *job) {
    const rd_graph_run *run = job->run;
    const raddle_array given = rd_packed_array(run->task->teleports, RADDLE_F64, run->vertices, 1);
    const raddle_array rounded = rd_packed_array(rd_allocate(run->vertices, job->size), job->type, run->vertices, 1);
    raddle_status status = rounded.data ? raddle_array_convert(&given, &rounded) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK) status = rd_upload(run->queue, job->teleports, 0, rounded.data, run->vertices * job->size);
    free(rounded.data);
    return status;
}

static raddle_status start(ranking *job) {
    rd_graph_run *run = job->run;
    const raddle_device_info *device = raddle_device_describe(run->device);
    const rd_kernel *kernel;
    RD_TRY(get_kernel(job, "start", &kernel));
    job->groups = device->is_gpu ? rd_min(rd_groups_to_fill(run, kernel),
                                          rd_divide_up(run->vertices, GROUP_VERTICES) + job->inward.shape.heavy)
                                 : rd_min((int64_t)CPU_GROUPS_A_THREAD * device->compute_units,
                                          rd_groups_for_vertices(run, kernel));
    job->groups = rd_min(job->groups, MOST_GROUPS);
    RD_TRY(rd_run_scratch(run, OUTFLOWS_SLOT, run->vertices, job->size, &job->outflows));
    RD_TRY(rd_run_scratch(run, TELEPORTS_SLOT, job->has_teleports ? run->vertices : 0, job->size, &job->teleports));
    for (int turn = 0; turn < 2; turn++) {
        RD_TRY(rd_run_scratch(run, SHARES_SLOT + turn, run->vertices, job->size, &job->shares[turn]));
        RD_TRY(rd_run_scratch(run, SUMS_SLOT + turn, 2 * job->groups, job->size, &job->sums[turn]));
    }
    if (job->has_teleports) RD_TRY(upload_teleports(job));
    return rd_launch(run->queue, kernel, job->groups, RD_VALUE(job->outward.shape), RD_BUFFER(job->outward.offsets),
                     RD_BUFFER(job->outward.weights), RD_VALUE(job->has_teleports), RD_BUFFER(*job->teleports),
                     RD_BUFFER(*job->outflows), RD_BUFFER(*job->shares[0]), RD_BUFFER(*job->sums[0]));
}

static raddle_status read_change(const ranking *job, const rd_buffer *sums, double *out) {
    union {
        float single[MOST_GROUPS];
        double wide[MOST_GROUPS];
    } changes;
    RD_TRY(rd_download(job->run->queue, &changes, sums, 0, job->groups * job->size));
    *out = 0;
    for (int64_t group = 0; group < job->groups; group++)
        *out += job->type == RADDLE_F32 ? changes.single[group] : changes.wide[group];
    return isfinite(*out) ? RADDLE_OK
                          : rd_fail(RADDLE_INVALID, "the weights are too large or too small for PageRank in %s",
                                    raddle_type_name(job->type));
}

/* Momentum is best for a real spectrum, as an undirected graph's is. It is tried once, when plain rounds are slower
 * than it would then be, and dropped if it does worse than they are sure to. */
typedef struct {
    double momentum, earlier_change;
    int windows; /* since it was first tried */
} pace;

static void adjust_pace(pace *now, double damping, double change) {
    const double best_rate = damping / (1 + sqrt(1 - damping * damping)),
                 rate = pow(change / now->earlier_change, 1.0 / WINDOW);
    if (!now->windows && rate > (3 * best_rate + damping) / 4) now->momentum = best_rate * best_rate;
    else if (now->windows > 1 && rate > damping) now->momentum = 0;
    now->windows += now->momentum > 0, now->earlier_change = change;
}

static raddle_status queue_round(const ranking *job, const rd_kernel *flow, double momentum) {
    const int64_t turn = job->run->count % 2;
    const double damping = job->run->task->is.damping;
    const float singles[] = {(float)damping, (float)momentum};
    const bool is_single = job->type == RADDLE_F32;
    return rd_launch(job->run->queue, flow, job->groups, RD_ARCS(&job->inward),
                     is_single ? RD_VALUE(singles[0]) : RD_VALUE(damping),
                     is_single ? RD_VALUE(singles[1]) : RD_VALUE(momentum), RD_VALUE(job->has_teleports),
                     RD_BUFFER(*job->teleports), RD_BUFFER(*job->outflows), RD_BUFFER(*job->shares[turn]),
                     RD_BUFFER(*job->sums[turn]), RD_BUFFER(*job->shares[!turn]), RD_BUFFER(*job->sums[!turn]));
}

/* It ends on a plain round, since only that one's change bounds the error. A set number of rounds are all plain. */
static raddle_status iterate(const ranking *job) {
    rd_graph_run *run = job->run;
    const raddle_graph_task *task = &run->task->is;
    const int64_t rounds_a_look = raddle_device_describe(run->device)->is_gpu ? WINDOW : 1;
    const rd_kernel *flow;
    RD_TRY(get_kernel(job, "flow", &flow));
    pace now = {.earlier_change = INFINITY};
    double change = 2, least = 2;
    while (run->count < task->most_rounds) {
        RD_TRY(queue_round(job, flow, now.momentum));
        if (++run->count % rounds_a_look && run->count < task->most_rounds) continue;
        RD_TRY(read_change(job, job->sums[run->count % 2], &change));
        least = fmin(least, change);
        RD_TRY(rd_progress_report(&run->progress, fmin(log(least / 2) / log(task->tolerance / 2), 1)));
        if (change < task->tolerance && now.momentum == 0) break;
        if (change < task->tolerance) now.momentum = 0;
        else if (run->task->must_converge && run->count % WINDOW == 0) adjust_pace(&now, task->damping, change);
    }
    if (change < task->tolerance || !run->task->must_converge) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "after %" PRId64 " rounds PageRank still changes by %g, and the tolerance is %g",
                   run->count, change, task->tolerance);
}

raddle_status rd_rank_pages(rd_graph_run *run) {
    ranking job = {run, run->task->is_single ? RADDLE_F32 : RADDLE_F64, .has_teleports = run->task->teleports != NULL};
    job.size = raddle_type_bytes(job.type);
    const rd_kernel *to_ranks;
    RD_TRY(take_views(&job));
    RD_TRY(start(&job));
    RD_TRY(iterate(&job));
    RD_TRY(get_kernel(&job, "to_ranks", &to_ranks));
    const rd_buffer *shares = job.shares[run->count % 2];
    RD_TRY(rd_launch(run->queue, to_ranks, rd_groups_for_vertices(run, to_ranks), RD_VALUE(run->vertices),
                     RD_BUFFER(*job.outflows), RD_BUFFER(*shares)));
    return rd_give_values(run, shares, job.type);
}
