#include "run.h"

#include <stdlib.h>

raddle_scalar clblast_scalar_at(raddle_type type, const void *element) {
    if (type != RADDLE_F16) return blas_scalar_at(type, element);
    raddle_scalar scalar = {0, 0};
    const raddle_array from = raddle_host_array(element, type, 1, 1);
    const raddle_array to = raddle_host_array(&scalar.real, RADDLE_F64, 1, 1);
    (void)raddle_array_convert(&from, &to);
    return scalar;
}

static bool is_vector(const blas_operand *operand) { return operand->name == 'x' || operand->name == 'y'; }

/* The operand's own code, out of a family's codes for A, for X and for a result. */
static clblast_status code_for(const blas_operand *operand, int of_a, int of_x, int of_result) {
    if (operand->name == 'r') return of_result;
    return is_vector(operand) ? of_x + operand->name - 'x' : of_a + operand->name - 'a';
}

/* Unlike the reference BLAS, CLBlast refuses empty operands and increments of zero. It takes 'T' and 'C' alike for
 * the updates that have only one of them. */
static clblast_status check_shapes(const blas_plan *plan) {
    if (plan->faults & ((1U << BLAS_BAD_M) - 1) & ~(1U << BLAS_UNSUITED_TRANS)) return CLBLAST_INVALID_VALUE;
    for (int i = 0; i < plan->operand_count; i++)
        if (!plan->operands[i].view.rows || !plan->operands[i].view.columns) return CLBLAST_INVALID_DIMENSION;
    for (int which = 0; which < 3; which++)
        if (plan->faults >> (BLAS_BAD_LDA + which) & 1) return CLBLAST_INVALID_LD_A + which;
    for (int i = 0; i < plan->operand_count; i++) {
        const blas_operand *operand = &plan->operands[i];
        if (is_vector(operand) && !operand->step) return CLBLAST_INVALID_INCREMENT_X + operand->name - 'x';
    }
    return CLBLAST_SUCCESS;
}

clblast_status clblast_adopt(const clblast_lane *lane, const blas_operand *operand, raddle_buffer **out) {
    cl_mem memory = operand->view.data;
    const clblast_status invalid =
        code_for(operand, CLBLAST_INVALID_MATRIX_A, CLBLAST_INVALID_VECTOR_X, CLBLAST_INVALID_SCALAR);
    size_t bytes = 0;
    if (!memory || opencl()->clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL)) return invalid;
    if (operand->end * (double)raddle_type_bytes(operand->view.type) > (double)bytes)
        return code_for(operand, CLBLAST_TOO_SMALL_A, CLBLAST_TOO_SMALL_X, CLBLAST_TOO_SMALL_SCALAR);
    const raddle_status status = raddle_buffer_adopt(lane->device, memory, (int64_t)bytes, out);
    return status == RADDLE_INVALID ? invalid : clblast_status_of(status);
}

static clblast_status read_factors(raddle_type type, const void *elements, size_t count, raddle_scalar **out) {
    *out = calloc(count, sizeof **out);
    if (!*out) return CLBLAST_NO_HOST_MEMORY;
    for (size_t i = 0; i < count; i++)
        (*out)[i] = clblast_scalar_at(type, (const char *)elements + i * (size_t)raddle_type_bytes(type));
    return CLBLAST_SUCCESS;
}

/* The caller frees `factors`, which receives the alphas and the betas. */
static clblast_status spread(blas_plan *plan, const clblast_batch *batch, raddle_scalar *factors[2]) {
    if (batch->count == 0 || batch->count > INT64_MAX) return CLBLAST_INVALID_BATCH_COUNT;
    plan->options.batch = (int64_t)batch->count;
    for (int i = 0; i < plan->operand_count; i++) {
        blas_operand *operand = &plan->operands[i];
        if (batch->has_offsets && !batch->offsets[i]) return CLBLAST_INVALID_VALUE;
        size_t furthest = 0;
        for (size_t member = 0; batch->has_offsets && member < batch->count; member++)
            if (batch->offsets[i][member] > furthest) furthest = batch->offsets[i][member];
        operand->view.batch_offsets = (const int64_t *)batch->offsets[i];
        operand->view.batch_step = clblast_size(batch->strides[i]);
        operand->end += (double)furthest + (double)batch->strides[i] * (double)(batch->count - 1);
    }
    if (!batch->has_offsets) return CLBLAST_SUCCESS;
    const raddle_type type = plan->operands[0].view.type;
    if (!batch->alphas || (!batch->betas && plan->action == BLAS_MULTIPLY)) return CLBLAST_INVALID_VALUE;
    CLBLAST_TRY(read_factors(type, batch->alphas, batch->count, &factors[0]));
    if (batch->betas) CLBLAST_TRY(read_factors(type, batch->betas, batch->count, &factors[1]));
    plan->options.alphas = factors[0];
    plan->options.betas = factors[1];
    return CLBLAST_SUCCESS;
}

/* The caller frees `buffers`. Operands in one cl_mem share a buffer, by which Raddle knows work in place. */
static clblast_status bind_and_run(const clblast_lane *lane, blas_plan *plan, raddle_buffer *buffers[]) {
    for (int i = 0; i < plan->operand_count; i++) {
        CLBLAST_TRY(clblast_adopt(lane, &plan->operands[i], &buffers[i]));
        int first = 0;
        while (plan->operands[first].view.data != plan->operands[i].view.data) first++;
        plan->operands[i].view.buffer = buffers[first];
    }
    for (int i = 0; i < plan->operand_count; i++) plan->operands[i].view.data = NULL;
    const raddle_status status = blas_run(lane->queue, plan);
    const bool is_double = blas_real_type(plan->operands[0].view.type) == RADDLE_F64;
    return status == RADDLE_UNAVAILABLE && is_double ? CLBLAST_NO_DOUBLE_PRECISION : clblast_status_of(status);
}

clblast_status clblast_queue_plan(const clblast_lane *lane, blas_plan *plan, const clblast_batch *batch) {
    raddle_buffer *buffers[BLAS_MOST_OPERANDS] = {0};
    raddle_scalar *factors[2] = {0};
    clblast_status status = batch ? spread(plan, batch, factors) : CLBLAST_SUCCESS;
    if (status == CLBLAST_SUCCESS) status = check_shapes(plan);
    if (status == CLBLAST_SUCCESS) status = bind_and_run(lane, plan, buffers);
    for (int i = 0; i < BLAS_MOST_OPERANDS; i++) raddle_buffer_free(buffers[i]);
    free(factors[0]);
    free(factors[1]);
    return status;
}

static clblast_status run_plan(blas_plan *plan, const clblast_batch *batch, cl_command_queue *queue, cl_event *event) {
    clblast_lane *lane;
    CLBLAST_TRY(clblast_enter(queue, &lane));
    return clblast_leave(lane, clblast_queue_plan(lane, plan, batch), event);
}

clblast_status clblast_run(blas_planner *planner, const blas_call *call, const clblast_batch *batch,
                           cl_command_queue *queue, cl_event *event) {
    blas_plan plan;
    planner(call, &plan);
    return run_plan(&plan, batch, queue, event);
}

/* An index has 32 bits. The real result of a complex vector is the real part of a complex element. */
clblast_status clblast_reduce(raddle_reduction reduction, const blas_call *call, cl_command_queue *queue,
                              cl_event *event) {
    blas_plan plan;
    blas_plan_reduction(call, reduction, &plan);
    blas_operand *result = &plan.operands[1];
    const bool is_index = reduction >= RADDLE_INDEX_OF_LARGEST_MAGNITUDE;
    if (is_index) result->view.type = RADDLE_I32;
    else if (reduction != RADDLE_SUM && blas_is_complex(call->type)) {
        result->view.type = blas_real_type(call->type);
        result->view.offset *= 2;
        result->end *= 2;
    }
    return run_plan(&plan, NULL, queue, event);
}
