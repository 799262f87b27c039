/* CLBlast's calls that compute nothing. */
#include <string.h>

#include "run.h"

BLAS_EXPORT clblast_status CLBlastClearCache(void) {
    clblast_trim_lanes(0);
    return CLBLAST_SUCCESS;
}

enum { SIDE = 64, LARGEST_ELEMENT = 16, OPERANDS = 3 };

/* One small call for each family of kernels. The memory's content does not matter. */
static clblast_status use_kernels(raddle_type type, cl_mem memory, cl_command_queue queue) {
    static blas_planner *const planners[] = {blas_plan_axpy, blas_plan_swap, blas_plan_dot,  blas_plan_gemv,
                                             blas_plan_trsv, blas_plan_gemm, blas_plan_trsm, blas_plan_ger};
    const int64_t area = (int64_t)SIDE * SIDE;
    const blas_call call = {type,
                            .m = SIDE,
                            .n = SIDE,
                            .k = SIDE,
                            .alpha = {1, 0},
                            .a = {memory, 0, SIDE},
                            .b = {memory, area, SIDE},
                            .c = {memory, 2 * area, SIDE},
                            .x = {memory, area, 1},
                            .y = {memory, area + SIDE, 1}};
    for (size_t i = 0; i < sizeof planners / sizeof *planners; i++)
        CLBLAST_TRY(clblast_run(planners[i], &call, NULL, &queue, NULL));
    return clblast_reduce(RADDLE_NORM, &call, &queue, NULL);
}

/* What lasts is Raddle's cache on disk, which serves every context. */
BLAS_EXPORT clblast_status CLBlastFillCache(cl_device_id device) {
    static const raddle_type types[] = {RADDLE_F32, RADDLE_C32, RADDLE_F64, RADDLE_C64};
    const opencl_functions *cl = opencl();
    if (!cl) return CLBLAST_UNKNOWN_ERROR;
    int result;
    cl_context context = cl->clCreateContext(NULL, 1, &device, NULL, NULL, &result);
    CLBLAST_TRY(result);
    cl_command_queue queue = cl->clCreateCommandQueue(context, device, 0, &result);
    const size_t bytes = (size_t)OPERANDS * SIDE * SIDE * LARGEST_ELEMENT;
    cl_mem memory = result ? NULL : cl->clCreateBuffer(context, 0, bytes, NULL, &result);
    for (size_t i = 0; i < sizeof types / sizeof *types && !result; i++) result = use_kernels(types[i], memory, queue);
    clblast_trim_lanes(0);
    if (memory) (void)cl->clReleaseMemObject(memory);
    if (queue) (void)cl->clReleaseCommandQueue(queue);
    (void)cl->clReleaseContext(context);
    return result == CLBLAST_NO_DOUBLE_PRECISION ? CLBLAST_SUCCESS : result;
}

/* The values describe CLBlast's kernels and change only speed. So a sound request succeeds, and has no effect. */
BLAS_EXPORT clblast_status CLBlastOverrideParameters(cl_device_id device, const char *kernel, int precision,
                                                     size_t count, const char **names, const size_t *values) {
    static const struct {
        const char *name;
        size_t parameters;
    } kernels[] = {{"Xaxpy", 3},        {"Xdot", 2},        {"Xgemv", 2},       {"XgemvFast", 3},
                   {"XgemvFastRot", 3}, {"Xger", 3},        {"Xgemm", 16},      {"Copy", 4},
                   {"XgemmDirect", 10}, {"Xconvgemm", 8},   {"Transpose", 4},   {"Padtranspose", 3},
                   {"Invert", 1},       {"GemmRoutine", 1}, {"TrsvRoutine", 1}, {"Pad", 4}};
    (void)precision;
    if (!device || !kernel || (count && (!names || !values))) return CLBLAST_INVALID_VALUE;
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        if (!strcmp(kernel, kernels[i].name))
            return count < kernels[i].parameters ? CLBLAST_MISSING_OVERRIDE_PARAMETER : CLBLAST_SUCCESS;
    return CLBLAST_INVALID_OVERRIDE_KERNEL;
}
