/* The routines whose scalars lie in buffers. */
#include "givens.h"
#include "run.h"

enum { MOST_ARRAYS = 5, ROTM_PARAMETERS = 5 };

typedef union {
    float single[ROTM_PARAMETERS];
    double wide[ROTM_PARAMETERS];
} numbers;

typedef enum { TO_HOST, TO_DEVICE } direction;

static clblast_status move(const clblast_lane *lane, direction way, raddle_type type, blas_array array, int count,
                           numbers *host) {
    const blas_operand operand = {
        .view = raddle_host_matrix(array.memory, type, count, 1), .name = 'r', .end = (double)array.offset + count};
    const int64_t size = raddle_type_bytes(type);
    raddle_buffer *buffer;
    CLBLAST_TRY(clblast_adopt(lane, &operand, &buffer));
    const raddle_status status =
        way == TO_HOST ? raddle_buffer_read(lane->queue, host, buffer, array.offset * size, count * size)
                       : raddle_buffer_write(lane->queue, buffer, array.offset * size, host, count * size);
    raddle_buffer_free(buffer);
    return clblast_status_of(status);
}

/* ROTG has four arrays of one number. ROTMG has a fifth with its parameters, and only reads the fourth. */
static clblast_status make_rotation(const clblast_lane *lane, raddle_type type, const blas_array *arrays, int count) {
    const bool is_modified = count == MOST_ARRAYS;
    numbers host[MOST_ARRAYS];
    for (int i = 0; i < count; i++)
        CLBLAST_TRY(move(lane, TO_HOST, type, arrays[i], i == 4 ? ROTM_PARAMETERS : 1, &host[i]));
    if (is_modified) blas_rotmg(type, &host[0], &host[1], &host[2], blas_scalar_at(type, &host[3]).real, &host[4]);
    else blas_rotg(type, &host[0], &host[1], &host[2], &host[3]);
    for (int i = 0; i < count; i++)
        if (!is_modified || i != 3)
            CLBLAST_TRY(move(lane, TO_DEVICE, type, arrays[i], i == 4 ? ROTM_PARAMETERS : 1, &host[i]));
    return CLBLAST_SUCCESS;
}

clblast_status clblast_make_rotation(raddle_type type, const blas_array *arrays, int count, cl_command_queue *queue,
                                     cl_event *event) {
    clblast_lane *lane;
    CLBLAST_TRY(clblast_enter(queue, &lane));
    return clblast_leave(lane, make_rotation(lane, type, arrays, count), event);
}

static clblast_status apply_modified(const clblast_lane *lane, const blas_call *call, blas_array parameters) {
    numbers host;
    double read[ROTM_PARAMETERS];
    blas_plan plan;
    CLBLAST_TRY(move(lane, TO_HOST, call->type, parameters, ROTM_PARAMETERS, &host));
    blas_read_rotm(call->type, &host, read);
    blas_plan_rotm(call, read, &plan);
    return clblast_queue_plan(lane, &plan, NULL);
}

clblast_status clblast_rotm(const blas_call *call, blas_array parameters, cl_command_queue *queue, cl_event *event) {
    clblast_lane *lane;
    CLBLAST_TRY(clblast_enter(queue, &lane));
    return clblast_leave(lane, apply_modified(lane, call, parameters), event);
}
