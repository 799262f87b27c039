/* Rank-1 and rank-2 updates. */
#include "base/error.h"
#include "blas/shares.h"
#include "blas/vectors.h"

/* Copying a strided or conjugate vector pays once it is this long, and meets this many columns. */
enum { GATHERED_ROWS = 16, GATHERED_COLUMNS = 4 };

static void choose_tile(const raddle_device *device, const rd_kernel *kernel, raddle_type type, int64_t bytes,
                        rd_ger_job *job) {
    enum { LEAST_TILE_KIB = 8 };
    if (!rd_has_lone_threads(device)) {
        const int64_t work = rd_kernel_parameter(kernel, "WORK", 1);
        const int64_t width = rd_kernel_parameter(kernel, "WIDTH", 1), each = work * rd_pack_elements(type);
        job->team = rd_team_for(rd_divide_up(job->c.rows, rd_pack_elements(type)), width);
        job->tile_rows = job->team * each;
        job->tile_columns = width / job->team * rd_kernel_parameter(kernel, "HEIGHT", 1) * work;
    } else if (bytes <= LEAST_TILE_KIB * RD_KIB) {
        job->tile_rows = job->c.rows;
        job->tile_columns = job->c.columns;
    } else {
        job->tile_rows = rd_kernel_parameter(kernel, "TILE_KIB", 1) * RD_KIB / rd_bytes_of(type);
        const int64_t strips = rd_parts(rd_tasks_for(device, kernel, bytes), rd_parts(job->c.rows, job->tile_rows));
        job->tile_columns = rd_parts(job->c.columns, strips);
    }
    job->row_tiles = rd_parts(job->c.rows, job->tile_rows);
}

raddle_status rd_ger(rd_queue *queue, const rd_blas_call *call) {
    raddle_device *device = queue->device;
    const raddle_type type = call->c.type;
    const bool turns = rd_lies_in_rows(&call->c.layout);
    const rd_layout c = turns ? rd_transposed(call->c.layout) : call->c.layout;
    rd_operand x = turns ? call->b : call->a, y = turns ? call->a : call->b;
    rd_transpose(turns ? &x : &y);
    if ((x.layout.row_step != 1 || (x.layout.flags & RD_CONJUGATE)) && c.rows >= GATHERED_ROWS &&
        c.columns >= GATHERED_COLUMNS)
        RD_TRY(rd_gather_vector(queue, (raddle_scalar){1, 0}, &x, &x));
    const int64_t bytes = c.rows * c.columns * rd_bytes_of(type);
    const rd_kernel *kernel;
    RD_TRY(rd_typed_kernel(device, rd_has_lone_threads(device) ? rd_ger_cpu_sources : rd_ger_sources, type, "ger",
                           rd_size_class_for(bytes), &kernel));
    rd_ger_job job = {c,
                      rd_vector_of(&x),
                      rd_vector_of(&y),
                      rd_factor_of(call->alpha, type),
                      rd_factor_of(call->beta, type),
                      .adds_mirror = (call->flags & RADDLE_ADD_MIRROR) != 0};
    choose_tile(device, kernel, type, bytes, &job);
    return rd_launch(queue, kernel, job.row_tiles * rd_parts(c.columns, job.tile_columns), RD_VALUE(job),
                     RD_BUFFER(x.memory), RD_BUFFER(y.memory), RD_BUFFER(call->c.memory));
}
