/* Running a plan on the caller's OpenCL buffers, under CLBlast's rules. */
#ifndef COMPAT_CLBLAST_RUN_H
#define COMPAT_CLBLAST_RUN_H

#include "lanes.h"
#include "plan.h"

/* Sizes are unsigned here. One that no buffer can hold stays so, and leaves room for sums. */
static inline int64_t clblast_size(size_t size) { return (int64_t)(size < (size_t)1 << 60 ? size : (size_t)1 << 60); }

/* Reads one element of any type. */
raddle_scalar clblast_scalar_at(raddle_type type, const void *element);

/* Its arrays follow the plan's operands. Each operand has offsets, or else a stride. */
typedef struct {
    size_t count;
    bool has_offsets;
    const size_t *offsets[BLAS_MOST_OPERANDS];
    size_t strides[BLAS_MOST_OPERANDS];
    const void *alphas, *betas; /* with offsets only; elements of the call's type */
} clblast_batch;

/* `batch` may be NULL. */
clblast_status clblast_run(blas_planner *planner, const blas_call *call, const clblast_batch *batch,
                           cl_command_queue *queue, cl_event *event);

clblast_status clblast_reduce(raddle_reduction reduction, const blas_call *call, cl_command_queue *queue,
                              cl_event *event);

/* These two wait for the queue, since their few numbers visit the host. The first is ROTG or ROTMG, by the count of
 * its arrays. */
clblast_status clblast_make_rotation(raddle_type type, const blas_array *arrays, int count, cl_command_queue *queue,
                                     cl_event *event);
clblast_status clblast_rotm(const blas_call *call, blas_array parameters, cl_command_queue *queue, cl_event *event);

/* The parts of those: checks the plan and queues it; checks a buffer for `end` elements and adopts it. */
clblast_status clblast_queue_plan(const clblast_lane *lane, blas_plan *plan, const clblast_batch *batch);
clblast_status clblast_adopt(const clblast_lane *lane, const blas_operand *operand, raddle_buffer **out);

#endif
