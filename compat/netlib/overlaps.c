/* Raddle refuses a result that overlaps an input, as Fortran does. But programs do it, and the reference lets them. */
#include <stdlib.h>
#include <string.h>

#include "netlib.h"

/* As the reference's loop goes, so that a copy can shift an array. */
static raddle_status run_by_element(raddle_queue *queue, blas_plan *plan) {
    raddle_matrix *x = &plan->operands[0].view, *y = &plan->operands[1].view;
    const int64_t count = x->rows;
    raddle_status status = RADDLE_OK;
    x->rows = y->rows = 1;
    for (int64_t i = 0; i < count && status == RADDLE_OK; i++) {
        status = blas_run(queue, plan);
        x->offset += x->row_step;
        y->offset += y->row_step;
    }
    return status;
}

static raddle_status run_on_copies(raddle_queue *queue, blas_plan *plan) {
    void *copies[BLAS_MOST_OPERANDS] = {0};
    bool has_room = true;
    for (int i = 0; i < plan->operand_count - 1 && has_room; i++) {
        raddle_matrix *input = &plan->operands[i].view;
        const size_t bytes = (size_t)plan->operands[i].end * (size_t)raddle_type_bytes(input->type);
        if (!input->data || !bytes) continue;
        copies[i] = malloc(bytes);
        has_room = copies[i] != NULL;
        if (has_room) input->data = memcpy(copies[i], input->data, bytes);
    }
    const raddle_status status = has_room ? blas_run(queue, plan) : RADDLE_NO_MEMORY;
    for (int i = 0; i < BLAS_MOST_OPERANDS; i++) free(copies[i]);
    return status;
}

raddle_status netlib_run_overlapping(raddle_queue *queue, blas_plan plan) {
    const bool is_elementwise = plan.action == BLAS_ADD || plan.action == BLAS_ROTATE;
    return is_elementwise ? run_by_element(queue, &plan) : run_on_copies(queue, &plan);
}
