/* The tuner's checks of level 3 without cmocka, so that they can be cross-compiled and run under an emulator. */
#include <stdio.h>

#include "tune/operation.h"

extern const rd_operation rd_gemm_operation, rd_trsm_operation;

static bool passes(raddle_device *device, raddle_queue *queue, const rd_problem *problem) {
    void *state = NULL;
    raddle_status status = problem->operation->set_up(device, queue, problem, &state);
    if (status == RADDLE_OK) status = problem->operation->check(state);
    if (state) problem->operation->tear_down(state);
    printf("%s %s: %s\n", problem->operation->name, raddle_type_name(problem->type),
           status == RADDLE_OK ? "passed" : raddle_last_error());
    return status == RADDLE_OK;
}

int main(void) {
    static const rd_operation *const operations[] = {&rd_gemm_operation, &rd_trsm_operation};
    static const raddle_type types[] = {RADDLE_F32, RADDLE_F64, RADDLE_C32, RADDLE_C64};
    raddle_device *device;
    raddle_queue *queue;
    if (raddle_device_open("cpu", NULL, &device) != RADDLE_OK || raddle_queue_create(device, &queue) != RADDLE_OK) {
        printf("%s\n", raddle_last_error());
        return 1;
    }
    int failed = 0;
    for (int at = 0; at < 8; at++) {
        const rd_operation *operation = operations[at / 4];
        const rd_problem problem = {operation, types[at % 4], operation->size_classes,
                                    .sizes = operation->ragged[at % 2]};
        failed += !passes(device, queue, &problem);
    }
    raddle_queue_free(queue);
    raddle_device_close(device);
    return failed != 0;
}
