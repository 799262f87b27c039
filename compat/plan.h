/* Each classic routine as one of Raddle's calls, with the reference BLAS's checks and quick returns. */
#ifndef COMPAT_PLAN_H
#define COMPAT_PLAN_H

#include "call.h"

typedef enum {
    BLAS_NOTHING,
    BLAS_MULTIPLY,
    BLAS_SOLVE,
    BLAS_ADD,
    BLAS_SCALE,
    BLAS_HADAMARD,
    BLAS_ROTATE,
    BLAS_REDUCE
} blas_action;

/* The arguments that can be wrong, options first. */
typedef enum {
    BLAS_BAD_LAYOUT,
    BLAS_BAD_TRANS,
    BLAS_UNSUITED_TRANS, /* 'C' for a symmetric update, or 'T' for a Hermitian one */
    BLAS_BAD_TRANSB,
    BLAS_BAD_UPLO,
    BLAS_BAD_DIAG,
    BLAS_BAD_SIDE,
    BLAS_BAD_M,
    BLAS_BAD_N,
    BLAS_BAD_K,
    BLAS_BAD_KL,
    BLAS_BAD_KU,
    BLAS_BAD_LDA,
    BLAS_BAD_LDB,
    BLAS_BAD_LDC,
    BLAS_BAD_INCX,
    BLAS_BAD_INCY,
    BLAS_FAULT_COUNT
} blas_fault;

enum { BLAS_MOST_OPERANDS = 3 };

typedef struct {
    raddle_matrix view; /* its data is the array's memory */
    char name;          /* of the array: 'a', 'b', 'c', 'x' or 'y', or 'r' for a result of one element */
    int64_t step;       /* the array's */
    double end;         /* how many elements that memory must have; real, so that it cannot overflow */
} blas_operand;

typedef struct {
    blas_action action;
    uint32_t faults; /* a bit for each blas_fault; with any, the plan must not be run */
    raddle_reduction reduction;
    raddle_scalar factors[4]; /* alpha and beta, or a rotation */
    raddle_blas_options options;
    int operand_count;
    blas_operand operands[BLAS_MOST_OPERANDS];
} blas_plan;

typedef void blas_planner(const blas_call *call, blas_plan *plan);

/* Level 1. A result of one element goes to `c`, and has the call's type until the front says otherwise. */
blas_planner blas_plan_swap, blas_plan_scal, blas_plan_copy, blas_plan_axpy, blas_plan_rot, blas_plan_dot;
void blas_plan_rotm(const blas_call *call, const double parameters[5], blas_plan *plan);
void blas_plan_reduction(const blas_call *call, raddle_reduction reduction, blas_plan *plan);

/* Levels 2 and 3. Each also serves the Hermitian, banded and packed routines of its shape. */
blas_planner blas_plan_gemv, blas_plan_symv, blas_plan_trmv, blas_plan_trsv, blas_plan_ger, blas_plan_syr,
    blas_plan_syr2;
blas_planner blas_plan_gemm, blas_plan_gemmtr, blas_plan_symm, blas_plan_syrk, blas_plan_syr2k, blas_plan_trmm,
    blas_plan_trsm;

/* CLBlast's extras. The z of `had` is `c`. */
blas_planner blas_plan_had, blas_plan_omatcopy;

raddle_status blas_run(raddle_queue *queue, const blas_plan *plan);

#endif
