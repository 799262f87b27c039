/* Products of a matrix of any structure and a vector. */
#include "base/error.h"
#include "blas/shares.h"
#include "blas/vectors.h"

typedef enum { DOWN, ALONG, BOTH } way;

/* One launch. */
typedef struct {
    const rd_kernel *kernel;
    int64_t tile, tiles, splits;
    int32_t team;
} pass;

static int64_t length_of(rd_range range) { return range.end - range.first; }

/* The most terms that `results` neighbouring results have between them. */
static int64_t depth_of(const rd_gemv_job *job, int64_t results) {
    return rd_min(length_of(job->terms), results + job->a.below + job->a.above + 1);
}

static int64_t matrix_bytes(const rd_gemv_job *job, raddle_type type) {
    return length_of(job->results) * depth_of(job, 0) * rd_bytes_of(type);
}

static raddle_status get_kernel(raddle_device *device, const rd_gemv_job *job, raddle_type type, way going,
                                const char *name, const rd_kernel **out) {
    static const char *const classes[2][2] = {{"down_small", "down_large"}, {"along_small", "along_large"}};
    return rd_typed_kernel(device, rd_has_lone_threads(device) ? rd_gemv_cpu_sources : rd_gemv_sources, type, name,
                           classes[going == ALONG][matrix_bytes(job, type) > RD_SMALL_BYTES], out);
}

static void plan_for_lone_threads(const raddle_device *device, const rd_gemv_job *job, raddle_type type, way going,
                                  pass *plan) {
    enum { LEAST_TILE_KIB = 4, BUNDLE = 8, LEAST_SHARE = 32 };
    const int64_t results = length_of(job->results), size = rd_bytes_of(rd_number_type(type));
    const int64_t tasks = rd_tasks_for(device, plan->kernel, matrix_bytes(job, type));
    plan->tile = results;
    if (going == ALONG) plan->tile = rd_min(rd_round_up(rd_parts(results, tasks), BUNDLE), RD_GEMV_TILE_BYTES / 16);
    if (going == DOWN && results * size > LEAST_TILE_KIB * RD_KIB)
        plan->tile = rd_min(rd_kernel_parameter(plan->kernel, "TILE_KIB", 1) * RD_KIB, RD_GEMV_TILE_BYTES) / size;
    plan->tiles = rd_parts(results, plan->tile);
    if (plan->tiles >= tasks) return;
    plan->splits = rd_clamp(depth_of(job, going == BOTH ? 0 : plan->tile) / LEAST_SHARE, 1, tasks / plan->tiles);
}

static void plan_for_teams(const raddle_device *device, const rd_gemv_job *job, raddle_type type, way going,
                           pass *plan) {
    enum { LEAST_TEAM = 32, AMPLE_DEPTH = 4096, LEAST_TURNS = 4, MOST_SPLITS = 512 };
    const int64_t group = rd_kernel_parameter(plan->kernel, "GROUP", 1), pack = rd_pack_elements(type);
    const int64_t columns = rd_kernel_parameter(plan->kernel, "COLUMNS", 1), results = length_of(job->results);
    int64_t packs = rd_divide_up(going == DOWN ? results : depth_of(job, columns), pack);
    if (going == DOWN) /* with few columns to split, smaller tiles must fill the device */
        packs =
            rd_min(packs, rd_max(packs * rd_divide_up(depth_of(job, 0), AMPLE_DEPTH) / rd_units(device), LEAST_TEAM));
    plan->team = rd_team_for(packs, rd_min(group, rd_kernel_parameter(plan->kernel, "TEAM", 1)));
    const int64_t height = plan->team * pack, width = group / plan->team * columns;
    plan->tile = going == DOWN ? height : width;
    plan->tiles = rd_divide_up(results, plan->tile);
    const int64_t turns = depth_of(job, going == DOWN ? 0 : columns) / (going == DOWN ? width : height);
    const int64_t wanted = rd_kernel_parameter(plan->kernel, "GROUPS_PER_UNIT", 1) * rd_units(device) / plan->tiles;
    plan->splits = rd_clamp(rd_min(wanted, turns / LEAST_TURNS), 1, MOST_SPLITS);
}

static raddle_status plan_pass(raddle_device *device, const rd_gemv_job *job, raddle_type type, way going, pass *plan) {
    static const char *const names[] = {"gemv_down", "gemv_along", "gemv_both"};
    RD_TRY(get_kernel(device, job, type, going, names[going], &plan->kernel));
    plan->splits = plan->team = 1;
    if (rd_has_lone_threads(device)) plan_for_lone_threads(device, job, type, going, plan);
    else plan_for_teams(device, job, type, going, plan);
    return RADDLE_OK;
}

static raddle_status launch(rd_queue *queue, const rd_blas_call *call, const rd_kernel *kernel, int64_t groups,
                            const rd_gemv_job *job) {
    return rd_launch(queue, kernel, groups, RD_VALUE(*job), RD_BUFFER(call->a.memory), RD_BUFFER(call->b.memory),
                     RD_BUFFER(queue->scratch[RD_SLOT_PARTIAL]), RD_BUFFER(call->c.memory));
}

/* Makes a pass each way from `first` to `last`. */
static raddle_status run(rd_queue *queue, const rd_blas_call *call, rd_gemv_job *job, way first, way last) {
    raddle_device *device = queue->device;
    const raddle_type type = call->a.type;
    pass passes[BOTH + 1];
    int64_t splits = 0;
    for (way going = first; going <= last; going++) {
        RD_TRY(plan_pass(device, job, type, going, &passes[going]));
        splits += passes[going].splits;
    }
    job->first_partial = 0;
    job->partials = splits > 1 || first == BOTH ? splits : 0;
    const int64_t partial_bytes = job->partials * length_of(job->results) * rd_bytes_of(rd_number_type(type));
    RD_TRY(rd_queue_reserve_slot(queue, RD_SLOT_PARTIAL, partial_bytes));
    for (way going = first; going <= last; going++) {
        const pass *plan = &passes[going];
        job->tile = plan->tile;
        job->tiles = plan->tiles;
        job->splits = plan->splits;
        job->team = plan->team;
        RD_TRY(launch(queue, call, plan->kernel, plan->tiles * plan->splits, job));
        job->first_partial += plan->splits;
    }
    if (splits == 1) return RADDLE_OK;
    const rd_kernel *merge;
    RD_TRY(get_kernel(device, job, type, first, "gemv_merge", &merge));
    const int64_t groups = rd_has_lone_threads(device) ? rd_tasks_for(device, merge, partial_bytes)
                                                       : rd_divide_up(length_of(job->results), RD_GEMV_MERGED);
    return launch(queue, call, merge, groups, job);
}

static raddle_status multiply(rd_queue *queue, const rd_blas_call *call, rd_range rows, rd_range columns,
                              uint64_t ignored_flags) {
    const bool turns = call->a.layout.row_step != 1;
    rd_gemv_job job; /* `run` fills in the rest */
    job.a = turns ? rd_transposed(call->a.layout) : call->a.layout;
    job.x = rd_vector_of(&call->b);
    job.y = rd_vector_of(&call->c);
    job.results = rows;
    job.terms = columns;
    job.alpha = rd_factor_of(call->alpha, call->a.type);
    job.beta = rd_factor_of(call->beta, call->a.type);
    job.is_wide = call->c.type != call->a.type;
    job.a.flags &= ~ignored_flags;
    if (job.a.flags & (RD_UNIT_DIAGONAL | RD_MIRRORED)) *(job.a.flags & RD_LOWER ? &job.a.above : &job.a.below) = -1;
    if (!(job.a.flags & RD_MIRRORED)) return run(queue, call, &job, turns ? ALONG : DOWN, turns ? ALONG : DOWN);
    if (turns && (job.a.flags & RD_HERMITIAN)) job.a.flags ^= RD_CONJUGATE;
    return rd_has_lone_threads(queue->device) ? run(queue, call, &job, BOTH, BOTH)
                                              : run(queue, call, &job, DOWN, ALONG);
}

raddle_status rd_gemv_part(rd_queue *queue, const rd_blas_call *call, rd_range rows, rd_range columns) {
    return multiply(queue, call, rows, columns, RD_UNIT_DIAGONAL);
}

raddle_status rd_gemv(rd_queue *queue, const rd_blas_call *call) {
    const rd_range rows = {0, call->a.layout.rows}, columns = {0, call->a.layout.columns};
    if (rd_vector_of(&call->b).step == 1 && !rd_is_same_view(&call->b, &call->c))
        return multiply(queue, call, rows, columns, 0);
    rd_blas_call gathered = *call;
    RD_TRY(rd_gather_vector(queue, (raddle_scalar){1, 0}, &call->b, &gathered.b));
    return multiply(queue, &gathered, rows, columns, 0);
}
