#include "plan.h"

#include "views.h"

static const raddle_scalar zero = {0, 0}, one = {1, 0};

static bool equals(raddle_scalar scalar, double real) { return scalar.real == real && scalar.imaginary == 0; }

/* Operands follow, in the order in which the action takes them. */
static void begin(blas_plan *plan, blas_action action, bool is_idle, raddle_scalar alpha, raddle_scalar beta) {
    plan->action = is_idle ? BLAS_NOTHING : action;
    plan->faults = 0;
    plan->factors[0] = alpha;
    plan->factors[1] = beta;
    plan->options = (raddle_blas_options){.size = sizeof plan->options};
    plan->operand_count = 0;
}

/* The same for levels 2 and 3, which check their options and sizes. */
static void begin_checked(const blas_call *call, blas_plan *plan, blas_action action, bool is_idle, raddle_scalar alpha,
                          raddle_scalar beta) {
    begin(plan, action, is_idle, alpha, beta);
    blas_require(plan, (uint64_t)call->layout <= BLAS_COLUMN_MAJOR, BLAS_BAD_LAYOUT);
    blas_require(plan, (uint64_t)call->trans <= BLAS_ADJOINT, BLAS_BAD_TRANS);
    blas_require(plan, (uint64_t)call->transb <= BLAS_ADJOINT, BLAS_BAD_TRANSB);
    blas_require(plan, (uint64_t)call->uplo <= BLAS_LOWER, BLAS_BAD_UPLO);
    blas_require(plan, (uint64_t)call->diag <= BLAS_UNIT, BLAS_BAD_DIAG);
    blas_require(plan, (uint64_t)call->side <= BLAS_RIGHT, BLAS_BAD_SIDE);
    blas_require(plan, call->m >= 0, BLAS_BAD_M);
    blas_require(plan, call->n >= 0, BLAS_BAD_N);
    blas_require(plan, call->k >= 0, BLAS_BAD_K);
    blas_require(plan, call->kl >= 0, BLAS_BAD_KL);
    blas_require(plan, call->ku >= 0, BLAS_BAD_KU);
}

/* C = alpha A B + beta C, where each element of A B is a sum of `terms`. */
static void begin_product(const blas_call *call, blas_plan *plan, bool is_empty, int64_t terms, raddle_scalar beta) {
    const bool changes_nothing = (terms == 0 || equals(call->alpha, 0)) && equals(beta, 1);
    begin_checked(call, plan, BLAS_MULTIPLY, is_empty || changes_nothing, call->alpha, beta);
}

static void repeat_operand(blas_plan *plan, int which) {
    plan->operands[plan->operand_count++] = plan->operands[which];
}

/* How a factor's mirror image is made. CONJUGATE marks GERC and DOTC. */
static int64_t mirror_of(const blas_call *call) {
    return call->structure & (RADDLE_HERMITIAN | RADDLE_CONJUGATE) ? BLAS_ADJOINT : BLAS_TRANSPOSED;
}

static void pair_vectors(const blas_call *call, blas_plan *plan, blas_action action, bool is_idle, raddle_scalar alpha,
                         raddle_scalar beta) {
    begin(plan, action, is_idle || call->n <= 0, alpha, beta);
    blas_vector(call, plan, 'x', call->n);
    blas_vector(call, plan, 'y', call->n);
}

static void rotate(const blas_call *call, blas_plan *plan, bool is_idle, const double h[4]) {
    pair_vectors(call, plan, BLAS_ROTATE, is_idle, zero, zero);
    for (int i = 0; i < 4; i++) plan->factors[i] = (raddle_scalar){h[i], 0};
}

void blas_plan_swap(const blas_call *call, blas_plan *plan) { rotate(call, plan, false, (double[]){0, 1, 1, 0}); }

void blas_plan_rot(const blas_call *call, blas_plan *plan) {
    const double cosine = call->alpha.real, sine = call->beta.real;
    rotate(call, plan, false, (double[]){cosine, sine, -sine, cosine});
}

void blas_plan_rotm(const blas_call *call, const double parameters[5], blas_plan *plan) {
    const double form = parameters[0]; /* says which elements are implied; the rest come by columns */
    const double h[4] = {form == 0 ? 1 : parameters[1], form > 0 ? 1 : parameters[3], form > 0 ? -1 : parameters[2],
                         form == 0 ? 1 : parameters[4]};
    rotate(call, plan, form == -2, h);
}

void blas_plan_scal(const blas_call *call, blas_plan *plan) {
    begin(plan, BLAS_SCALE, call->n <= 0 || call->x.step <= 0 || equals(call->alpha, 1), call->alpha, zero);
    blas_vector(call, plan, 'x', call->n);
}

void blas_plan_copy(const blas_call *call, blas_plan *plan) { pair_vectors(call, plan, BLAS_ADD, false, one, zero); }

void blas_plan_axpy(const blas_call *call, blas_plan *plan) {
    pair_vectors(call, plan, BLAS_ADD, equals(call->alpha, 0), call->alpha, one);
}

void blas_plan_had(const blas_call *call, blas_plan *plan) {
    pair_vectors(call, plan, BLAS_HADAMARD, false, call->alpha, call->beta);
    blas_vector(call, plan, 'c', call->n);
}

void blas_plan_dot(const blas_call *call, blas_plan *plan) {
    pair_vectors(call, plan, BLAS_MULTIPLY, false, one, zero);
    blas_turn(mirror_of(call), &plan->operands[0].view);
    blas_vector(call, plan, 'r', 1);
}

void blas_plan_reduction(const blas_call *call, raddle_reduction reduction, blas_plan *plan) {
    begin(plan, BLAS_REDUCE, call->n <= 0 || (call->x.step <= 0 && reduction != RADDLE_NORM), zero, zero);
    plan->reduction = reduction;
    blas_vector(call, plan, 'x', call->n);
    blas_vector(call, plan, 'r', 1);
}

void blas_plan_gemv(const blas_call *call, blas_plan *plan) {
    begin_product(call, plan, !call->m || !call->n, 1, call->beta); /* unlike GEMM, an empty sum leaves y alone */
    raddle_matrix *a = call->structure & RADDLE_BANDED ? blas_band(call, plan, call->m, call->n, call->kl, call->ku)
                                                       : blas_dense(call, plan, 'a', call->m, call->n);
    blas_turn(call->trans, a);
    blas_moving_vector(call, plan, 'x', a->columns);
    blas_moving_vector(call, plan, 'y', a->rows);
}

void blas_plan_symv(const blas_call *call, blas_plan *plan) {
    begin_product(call, plan, !call->n, call->n, call->beta);
    blas_triangle(call, plan, 'a', call->n);
    blas_moving_vector(call, plan, 'x', call->n);
    blas_moving_vector(call, plan, 'y', call->n);
}

static void triangle_and_vector(const blas_call *call, blas_plan *plan, blas_action action) {
    begin_checked(call, plan, action, !call->n, one, zero);
    blas_turn(call->trans, blas_triangle(call, plan, 'a', call->n));
    blas_moving_vector(call, plan, 'x', call->n);
}

void blas_plan_trmv(const blas_call *call, blas_plan *plan) {
    triangle_and_vector(call, plan, BLAS_MULTIPLY);
    repeat_operand(plan, 1);
}

void blas_plan_trsv(const blas_call *call, blas_plan *plan) { triangle_and_vector(call, plan, BLAS_SOLVE); }

static void outer_product(const blas_call *call, blas_plan *plan, int64_t rows, char second) {
    begin_product(call, plan, !rows || !call->n, 1, one);
    blas_moving_vector(call, plan, 'x', rows);
    blas_turn(mirror_of(call), blas_moving_vector(call, plan, second, call->n));
}

void blas_plan_ger(const blas_call *call, blas_plan *plan) {
    outer_product(call, plan, call->m, 'y');
    blas_dense(call, plan, 'a', call->m, call->n);
}

void blas_plan_syr(const blas_call *call, blas_plan *plan) {
    outer_product(call, plan, call->n, 'x');
    blas_triangle(call, plan, 'a', call->n);
}

void blas_plan_syr2(const blas_call *call, blas_plan *plan) {
    outer_product(call, plan, call->n, 'y');
    blas_triangle(call, plan, 'a', call->n);
    plan->options.flags = RADDLE_ADD_MIRROR;
}

void blas_plan_omatcopy(const blas_call *call, blas_plan *plan) {
    begin_checked(call, plan, BLAS_ADD, !call->m || !call->n, call->alpha, zero);
    const raddle_matrix *a = blas_turn(call->trans, blas_dense(call, plan, 'a', call->m, call->n));
    blas_dense(call, plan, 'b', a->rows, a->columns);
}

void blas_plan_gemm(const blas_call *call, blas_plan *plan) {
    begin_product(call, plan, !call->m || !call->n, call->k, call->beta);
    blas_turned(call, plan, 'a', call->trans, call->m, call->k);
    blas_turned(call, plan, 'b', call->transb, call->k, call->n);
    blas_dense(call, plan, 'c', call->m, call->n);
}

void blas_plan_gemmtr(const blas_call *call, blas_plan *plan) {
    begin_product(call, plan, !call->n, call->k, call->beta);
    blas_turned(call, plan, 'a', call->trans, call->n, call->k);
    blas_turned(call, plan, 'b', call->transb, call->k, call->n);
    blas_triangle(call, plan, 'c', call->n);
}

/* The square A and the dense B, in the order of `side`. */
static void factors_by_side(const blas_call *call, blas_plan *plan) {
    if (call->side == BLAS_RIGHT) blas_dense(call, plan, 'b', call->m, call->n);
    blas_turn(call->trans, blas_triangle(call, plan, 'a', call->side == BLAS_RIGHT ? call->n : call->m));
    if (call->side != BLAS_RIGHT) blas_dense(call, plan, 'b', call->m, call->n);
}

void blas_plan_symm(const blas_call *call, blas_plan *plan) {
    begin_product(call, plan, !call->m || !call->n, 1, call->beta);
    factors_by_side(call, plan);
    blas_dense(call, plan, 'c', call->m, call->n);
}

void blas_plan_trmm(const blas_call *call, blas_plan *plan) {
    begin_product(call, plan, !call->m || !call->n, 1, zero);
    factors_by_side(call, plan);
    repeat_operand(plan, call->side == BLAS_RIGHT ? 0 : 1);
}

void blas_plan_trsm(const blas_call *call, blas_plan *plan) {
    begin_checked(call, plan, BLAS_SOLVE, !call->m || !call->n, call->alpha, zero);
    const int64_t side_turn = call->side == BLAS_RIGHT ? BLAS_TRANSPOSED : BLAS_AS_STORED;
    raddle_matrix *a = blas_triangle(call, plan, 'a', call->side == BLAS_RIGHT ? call->n : call->m);
    blas_turn(side_turn, blas_turn(call->trans, a));
    blas_turn(side_turn, blas_dense(call, plan, 'b', call->m, call->n));
}

static void rank_update(const blas_call *call, blas_plan *plan, char second) {
    const int64_t mirror = mirror_of(call), trans = call->trans == BLAS_AS_STORED ? BLAS_AS_STORED : mirror;
    begin_product(call, plan, !call->n, call->k, call->beta);
    blas_require(plan, trans == call->trans || !blas_is_complex(call->type), BLAS_UNSUITED_TRANS);
    blas_turned(call, plan, 'a', trans, call->n, call->k);
    blas_turn(mirror, blas_turned(call, plan, second, trans, call->n, call->k));
    blas_triangle(call, plan, 'c', call->n);
}

void blas_plan_syrk(const blas_call *call, blas_plan *plan) { rank_update(call, plan, 'a'); }

void blas_plan_syr2k(const blas_call *call, blas_plan *plan) {
    rank_update(call, plan, 'b');
    plan->options.flags = RADDLE_ADD_MIRROR;
}

raddle_status blas_run(raddle_queue *queue, const blas_plan *plan) {
    const raddle_matrix *first = &plan->operands[0].view, *second = &plan->operands[1].view,
                        *third = &plan->operands[2].view;
    const raddle_scalar alpha = plan->factors[0], beta = plan->factors[1];
    const raddle_blas_options *options = &plan->options;
    switch (plan->action) {
    case BLAS_MULTIPLY: return raddle_blas_multiply(queue, alpha, first, second, beta, third, options);
    case BLAS_SOLVE: return raddle_blas_solve(queue, alpha, first, second, options);
    case BLAS_ADD: return raddle_blas_add(queue, alpha, first, beta, second, options);
    case BLAS_SCALE: return raddle_blas_scale(queue, alpha, first, options);
    case BLAS_HADAMARD: return raddle_blas_hadamard(queue, alpha, first, second, beta, third, options);
    case BLAS_ROTATE: return raddle_blas_rotate(queue, plan->factors, first, second, options);
    case BLAS_REDUCE: return raddle_blas_reduce(queue, plan->reduction, first, second, options);
    default: return RADDLE_OK;
    }
}
