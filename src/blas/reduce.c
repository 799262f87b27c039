/* Reductions of a vector, and dot products. */
#include "base/error.h"
#include "blas/shares.h"
#include "blas/vectors.h"

_Static_assert((int)RD_SUM == RADDLE_SUM && (int)RD_SMALLEST == RADDLE_INDEX_OF_SMALLEST,
               "kernels read the public values");

static int32_t result_kind(raddle_type type, raddle_type result) {
    if (result == RADDLE_I32) return RD_TO_I32;
    if (result == RADDLE_I64) return RD_TO_I64;
    return result == type ? RD_TO_ELEMENT : RD_TO_REAL;
}

static int64_t piece_for(const raddle_device *device, const rd_kernel *kernel, raddle_type type, int64_t count) {
    enum { CACHE_LINE = 64 };
    if (rd_has_lone_threads(device))
        return rd_round_up(rd_parts(count, rd_tasks_for(device, kernel, count * rd_bytes_of(type))), CACHE_LINE);
    const int64_t round =
        rd_kernel_parameter(kernel, "GROUP", 1) * rd_kernel_parameter(kernel, "WORK", 1) * rd_pack_elements(type);
    const int64_t groups = rd_kernel_parameter(kernel, "GROUPS_PER_UNIT", 1) * rd_units(device);
    return rd_round_up(rd_divide_up(count, groups), 2 * round); /* less than two rounds is not worth a second launch */
}

raddle_status rd_reduce(rd_queue *queue, int reduction, const rd_blas_call *call) {
    const bool widens = call->a.type == RADDLE_F32 && call->c.type == RADDLE_F64;
    const raddle_type type = widens ? RADDLE_F64 : call->a.type;
    const int64_t count = call->a.layout.rows;
    const rd_kernel *kernel;
    RD_TRY(rd_typed_kernel(queue->device, rd_reduce_sources, type, "reduce",
                           rd_size_class_for(count * rd_bytes_of(type)), &kernel));
    const rd_operand *y = reduction == RD_DOT ? &call->b : &call->a;
    rd_reduce_job job = {.x = rd_vector_of(&call->a),
                         .y = rd_vector_of(y),
                         .count = count,
                         .piece = piece_for(queue->device, kernel, type, rd_max(count, 1)),
                         .result = call->c.layout.offset,
                         .alpha = rd_factor_of(call->alpha, type),
                         .beta = rd_factor_of(call->beta, type),
                         .reduction = widens ? RD_DOT_OF_FLOATS : reduction,
                         .result_kind = result_kind(type, call->c.type)};
    const int64_t groups = rd_parts(count, job.piece);
    const rd_argument arguments[] = {RD_VALUE(job), RD_BUFFER(call->a.memory), RD_BUFFER(y->memory),
                                     RD_BUFFER(queue->scratch[RD_SLOT_PARTIAL]), RD_BUFFER(call->c.memory)};
    if (groups > 1) {
        RD_TRY(rd_queue_reserve_slot(queue, RD_SLOT_PARTIAL, groups * RD_PARTIAL_BYTES));
        RD_TRY(rd_launch_array(queue, kernel, groups, arguments, RD_COUNT(arguments)));
        job.partials = groups;
    }
    return rd_launch_array(queue, kernel, 1, arguments, RD_COUNT(arguments));
}
