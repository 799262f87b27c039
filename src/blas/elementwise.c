/* Operations that treat each element alone. */
#include "base/error.h"
#include "blas/shares.h"
#include "blas/vectors.h"

static void orient(rd_layout *x, rd_layout *y, rd_layout *z) {
    if (!rd_lies_in_rows(z)) return;
    *x = rd_transposed(*x);
    *y = rd_transposed(*y);
    *z = rd_transposed(*z);
}

static bool has_no_gaps(const rd_layout *matrix) {
    return matrix->row_step == 1 && matrix->column_step == matrix->rows;
}

static void join_columns(rd_elementwise_job *job) {
    if (!has_no_gaps(&job->x) || !has_no_gaps(&job->y) || !has_no_gaps(&job->z)) return;
    job->z.rows *= job->z.columns;
    job->z.columns = 1;
}

static void cut_into_pieces(const raddle_device *device, const rd_kernel *kernel, const rd_blas_call *call,
                            int64_t bytes, rd_elementwise_job *job) {
    enum { CACHE_LINE = 64 };
    const bool writes_x = job->steps & (RD_ROTATES | RD_SWAPS), is_alone = rd_has_lone_threads(device);
    const int64_t rows = job->z.rows, lines = job->z.columns * call->batch;
    const int64_t group = is_alone ? 1 : rd_kernel_parameter(kernel, "GROUP", 1);
    if (rows > 1 && (job->z.row_step == 0 || (writes_x && job->x.row_step == 0))) { /* one thread, in order */
        job->team = (int32_t)group;
        job->piece_rows = 1;
        job->column_pieces = rows;
        job->group_pieces = rows * lines;
    } else if (is_alone) {
        const int64_t tasks = rd_tasks_for(device, kernel, bytes);
        job->piece_rows = tasks <= lines ? rows : rd_round_up(rd_divide_up(rows, tasks), CACHE_LINE);
        job->column_pieces = rd_parts(rows, job->piece_rows);
        job->group_pieces = rd_parts(job->column_pieces * lines, tasks);
    } else {
        const int64_t each = rd_kernel_parameter(kernel, "WORK", 1) * rd_pack_elements(call->c.type);
        job->team = rd_team_for(rd_divide_up(rows, each), group);
        job->piece_rows = job->team * each;
        job->column_pieces = rd_divide_up(rows, job->piece_rows);
        job->group_pieces = group / job->team;
    }
    job->pieces = job->column_pieces * lines;
}

/* The job has its layouts and its steps. */
static raddle_status walk_columns(rd_queue *queue, const rd_blas_call *call, const rd_buffer *x,
                                  rd_elementwise_job *job) {
    const raddle_type type = call->c.type;
    const int64_t bytes = job->z.rows * job->z.columns * call->batch * rd_bytes_of(type);
    const rd_kernel *kernel;
    RD_TRY(
        rd_typed_kernel(queue->device, rd_elementwise_sources, type, "elementwise", rd_size_class_for(bytes), &kernel));
    orient(&job->x, &job->y, &job->z);
    join_columns(job);
    cut_into_pieces(queue->device, kernel, call, bytes, job);
    return rd_launch(queue, kernel, rd_parts(job->pieces, job->group_pieces), RD_VALUE(*job), RD_BUFFER(call->members),
                     RD_BUFFER(*x), RD_BUFFER(call->b.memory), RD_BUFFER(call->c.memory));
}

static void describe(const rd_blas_call *call, const rd_operand *x, const rd_operand *y, uint32_t steps,
                     rd_elementwise_job *job) {
    job->x = x->layout;
    job->y = y->layout;
    job->z = call->c.layout;
    job->alpha = rd_factor_of(call->alpha, call->c.type);
    job->beta = rd_factor_of(call->beta, call->c.type);
    job->gamma = job->delta = (rd_factor){0, 0};
    job->team = 1;
    job->steps = steps;
    job->is_sum = !(steps & RD_READS_X);
    job->unused = 0;
}

static raddle_status walk_tiles(rd_queue *queue, const rd_blas_call *call, const rd_operand *x, bool zero_multiplies) {
    const raddle_type type = x->type;
    rd_tiles_job job = {x->layout,
                        call->c.layout,
                        rd_factor_of(call->alpha, type),
                        rd_factor_of(call->beta, type),
                        .zero_multiplies = zero_multiplies,
                        .is_wide = call->c.type != type};
    rd_layout unused = job.z;
    orient(&job.x, &unused, &job.z);
    job.row_tiles = rd_divide_up(job.z.rows, RD_TILE);
    job.column_tiles = rd_divide_up(job.z.columns, RD_TILE);
    job.tiles = job.row_tiles * job.column_tiles * call->batch;
    const rd_kernel *kernel;
    RD_TRY(rd_typed_kernel(queue->device, rd_add_tiles_sources, type, "add_tiles", NULL, &kernel));
    const int64_t bytes = job.z.rows * job.z.columns * call->batch * rd_bytes_of(type);
    const int64_t groups = rd_has_lone_threads(queue->device) ? rd_tasks_for(queue->device, kernel, bytes) : job.tiles;
    return rd_launch(queue, kernel, rd_min(groups, job.tiles), RD_VALUE(job), RD_BUFFER(call->members),
                     RD_BUFFER(x->memory), RD_BUFFER(call->c.memory));
}

raddle_status rd_add(rd_queue *queue, const rd_blas_call *call) {
    const bool reads_x = call->host_members || !rd_equals(call->alpha, 0);
    if (!reads_x && rd_equals(call->beta, 1)) return RADDLE_OK;
    const rd_operand *x = reads_x ? &call->a : &call->c;
    const rd_layout *z = &call->c.layout;
    if (!rd_is_general(x->layout) || !rd_is_general(*z) || rd_lies_in_rows(&x->layout) != rd_lies_in_rows(z) ||
        x->type != call->c.type)
        return walk_tiles(queue, call, x, false);
    rd_elementwise_job job;
    describe(call, x, &call->c, 0, &job);
    return walk_columns(queue, call, &x->memory, &job);
}

raddle_status rd_scale(rd_queue *queue, const rd_blas_call *call) {
    if (rd_equals(call->alpha, 1)) return RADDLE_OK;
    if (!rd_is_general(call->c.layout)) return walk_tiles(queue, call, &call->c, true);
    rd_elementwise_job job;
    describe(call, &call->c, &call->c, RD_READS_X | RD_SCALES_X, &job);
    return walk_columns(queue, call, &call->c.memory, &job);
}

raddle_status rd_hadamard(rd_queue *queue, const rd_blas_call *call) {
    rd_elementwise_job job;
    describe(call, &call->a, &call->b, RD_TIMES_Y, &job);
    return walk_columns(queue, call, &call->a.memory, &job);
}

raddle_status rd_rotate(rd_queue *queue, const raddle_scalar h[4], const rd_blas_call *call) {
    const bool swaps = rd_equals(h[0], 0) && rd_equals(h[1], 1) && rd_equals(h[2], 1) && rd_equals(h[3], 0);
    rd_elementwise_job job;
    describe(call, &call->a, &call->c, swaps ? RD_READS_X | RD_READS_Z | RD_SWAPS : RD_AXPY | RD_SCALES_Z | RD_ROTATES,
             &job);
    job.gamma = rd_factor_of(h[0], call->c.type);
    job.delta = rd_factor_of(h[1], call->c.type);
    job.alpha = rd_factor_of(h[2], call->c.type);
    job.beta = rd_factor_of(h[3], call->c.type);
    return walk_columns(queue, call, &call->a.memory, &job);
}

raddle_status rd_gather_vector(rd_queue *queue, raddle_scalar alpha, const rd_operand *vector, rd_operand *out) {
    const int64_t count = vector->layout.rows;
    RD_TRY(rd_queue_reserve_slot(queue, RD_SLOT_VECTORS, count * rd_bytes_of(vector->type)));
    const rd_blas_call copy = {.alpha = alpha,
                               .a = *vector,
                               .c = rd_general_operand(queue->scratch[RD_SLOT_VECTORS], vector->type, count, 1, count),
                               .batch = 1};
    *out = copy.c;
    return rd_add(queue, &copy);
}
