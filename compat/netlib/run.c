/* From a call to its result, or to the report of its first bad argument. */
#include <string.h>

#include "givens.h"
#include "netlib.h"

/* The reference CBLAS's state, which handlers written for it read. If RowMajorStrg is set, they undo its swapping of
 * arguments. Ours are never swapped. */
BLAS_EXPORT int RowMajorStrg, CBLAS_CallFromC;

enum { LONGEST_NAME = 32 };

static const char *const argument_of[BLAS_FAULT_COUNT] = {
    [BLAS_BAD_LAYOUT] = "layout", [BLAS_BAD_TRANS] = "trans", [BLAS_UNSUITED_TRANS] = "trans",
    [BLAS_BAD_TRANSB] = "transb", [BLAS_BAD_UPLO] = "uplo",   [BLAS_BAD_DIAG] = "diag",
    [BLAS_BAD_SIDE] = "side",     [BLAS_BAD_M] = "m",         [BLAS_BAD_N] = "n",
    [BLAS_BAD_K] = "k",           [BLAS_BAD_KL] = "kl",       [BLAS_BAD_KU] = "ku",
    [BLAS_BAD_LDA] = "lda",       [BLAS_BAD_LDB] = "ldb",     [BLAS_BAD_LDC] = "ldc",
    [BLAS_BAD_INCX] = "incx",     [BLAS_BAD_INCY] = "incy"};

/* Gives its position, from 1, and sets netlib_bad_argument. */
static int find_first_fault(const char *signature, uint32_t faults) {
    for (int position = 1; *signature; position++) {
        const size_t length = strcspn(signature, ", ");
        for (int fault = 0; fault < BLAS_FAULT_COUNT; fault++) {
            const char *name = argument_of[fault];
            if (!(faults >> fault & 1) || strlen(name) != length || strncmp(name, signature, length) != 0) continue;
            netlib_bad_argument = name;
            return position;
        }
        signature += length + strspn(signature + length, ", ");
    }
    return 0;
}

static void report(const char *symbol, const char *signature, uint32_t faults) {
    const int position = find_first_fault(signature, faults);
    if (strncmp(symbol, "cblas_", strlen("cblas_")) == 0) {
        RowMajorStrg = 0;
        cblas_xerbla(position, symbol, "%s", "");
    } else {
        char routine[LONGEST_NAME] = "      "; /* shorter names are padded to six */
        for (int i = 0; symbol[i] != '_'; i++)
            routine[i] = (char)(symbol[i] >= 'a' ? symbol[i] - 'a' + 'A' : symbol[i]);
        xerbla_(routine, &position, strlen(routine));
    }
    netlib_bad_argument = NULL;
}

/* For languages that cannot pass a Fortran string. */
BLAS_EXPORT void xerbla_array_(const char *routine, const int *length, const int *position) {
    char padded[LONGEST_NAME];
    memset(padded, ' ', sizeof padded);
    for (int i = 0; i < *length && i < LONGEST_NAME; i++) padded[i] = routine[i];
    xerbla_(padded, position, sizeof padded);
}

void netlib_run(const char *symbol, const char *signature, blas_planner *planner, const blas_call *call) {
    blas_plan plan;
    planner(call, &plan);
    if (plan.faults) report(symbol, signature, plan.faults);
    else netlib_execute(&plan);
}

static void execute_into(blas_plan *plan, raddle_type type, void *result) {
    plan->operands[plan->operand_count - 1].view = raddle_host_matrix(result, type, 1, 1);
    netlib_execute(plan);
}

void *netlib_dot(const blas_call *call, void *result) {
    blas_plan plan;
    blas_plan_dot(call, &plan);
    if (plan.action == BLAS_NOTHING) memset(result, 0, (size_t)raddle_type_bytes(call->type));
    else execute_into(&plan, call->type, result);
    return result;
}

double netlib_wide_dot(const blas_call *call) {
    blas_plan plan;
    double sum = 0;
    blas_plan_dot(call, &plan);
    execute_into(&plan, RADDLE_F64, &sum);
    return call->alpha.real + sum;
}

double netlib_reduce(const blas_call *call, raddle_reduction reduction) {
    const raddle_type type = blas_real_type(call->type);
    blas_plan plan;
    float single = 0;
    double wide = 0;
    blas_plan_reduction(call, reduction, &plan);
    execute_into(&plan, type, type == RADDLE_F32 ? (void *)&single : (void *)&wide);
    return type == RADDLE_F32 ? single : wide;
}

int netlib_amax(const blas_call *call) {
    blas_plan plan;
    int32_t index = -1;
    blas_plan_reduction(call, RADDLE_INDEX_OF_LARGEST_MAGNITUDE, &plan);
    execute_into(&plan, RADDLE_I32, &index);
    return index + 1;
}

void netlib_rotm(const blas_call *call, const void *parameters) {
    blas_plan plan;
    double read[5];
    blas_read_rotm(call->type, parameters, read);
    blas_plan_rotm(call, read, &plan);
    netlib_execute(&plan);
}
