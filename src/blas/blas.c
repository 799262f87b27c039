/* The public calls, and what each asks of its operands. */
#include "base/error.h"
#include "blas/request.h"
#include "blas/vectors.h"

static const char *name_of(const rd_request *request, rd_role role) { return request->parties[role].name; }

static raddle_status check_type(rd_request *request, rd_role role) {
    const raddle_type type = rd_operand_in(request, role)->type;
    if (type == RADDLE_F32 || type == RADDLE_F64 || rd_is_complex(type) || rd_is_16_bit(type)) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "%s is %s; it must be f32, f64, c32, c64, f16 or bf16", name_of(request, role),
                   raddle_type_name(type));
}

static raddle_status check_same_type(rd_request *request, rd_role role, rd_role other) {
    const raddle_type type = rd_operand_in(request, role)->type, wanted = rd_operand_in(request, other)->type;
    if (type == wanted) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "%s is %s, but %s is %s", name_of(request, role), raddle_type_name(type),
                   name_of(request, other), raddle_type_name(wanted));
}

static raddle_status misfit(rd_request *request, rd_role role, rd_role other) {
    const rd_layout *one = &rd_operand_in(request, role)->layout, *another = &rd_operand_in(request, other)->layout;
    return rd_fail(
        RADDLE_INVALID, "%s is %" PRId64 " by %" PRId64 ", which does not fit %s, of %" PRId64 " by %" PRId64,
        name_of(request, role), one->rows, one->columns, name_of(request, other), another->rows, another->columns);
}

static raddle_status check_general(rd_request *request, rd_role role) {
    if (rd_is_general(rd_operand_in(request, role)->layout)) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "%s has a structure, which this call does not take", name_of(request, role));
}

static raddle_status take_result(rd_request *request, rd_role role, const char *name, const raddle_matrix *given) {
    RD_TRY(rd_request_take(request, role, name, given));
    if (!(rd_operand_in(request, role)->layout.flags & (RD_CONJUGATE | RD_UNIT_DIAGONAL | RD_BANDED))) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "%s is written, so it cannot be conjugate or banded, or have a unit diagonal", name);
}

/* A sum needs a place of its own for each element. */
static raddle_status check_distinct_results(rd_request *request) {
    const rd_layout *c = &request->call.c.layout;
    if (!rd_is_vector(c) || rd_is_empty(c) || (c->row_step != 0 && c->column_step != 0)) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "%s has a step of 0, so its elements overlap", name_of(request, RD_C));
}

static raddle_status read_factors(rd_request *request, raddle_scalar alpha, raddle_scalar beta) {
    RD_TRY(rd_read_scalar(alpha, "alpha", request->call.c.type, &request->call.alpha));
    return rd_read_scalar(beta, "beta", request->call.c.type, &request->call.beta);
}

static bool reads_inputs(const rd_request *request) { return request->alphas || !rd_equals(request->call.alpha, 0); }

static int use_of_result(const rd_request *request) {
    return request->betas || !rd_equals(request->call.beta, 0) ? RD_IS_READ | RD_IS_WRITTEN : RD_IS_WRITTEN;
}

/* c = beta c, for a call that reads no input. */
static raddle_status weigh_result(rd_request *request) {
    if (!request->betas && rd_equals(request->call.beta, 1)) return RADDLE_OK;
    request->alphas = NULL;
    request->call.alpha = (raddle_scalar){0, 0};
    RD_TRY(rd_request_bind(request, 0, 0, use_of_result(request)));
    request->call.a = request->call.c;
    return rd_add(request->queue, &request->call);
}

static raddle_status check_product(rd_request *request) {
    const rd_blas_call *call = &request->call;
    const rd_layout *a = &call->a.layout, *b = &call->b.layout, *c = &call->c.layout;
    RD_TRY(check_type(request, RD_A));
    RD_TRY(check_same_type(request, RD_B, RD_A));
    if (a->columns != b->rows) return misfit(request, RD_B, RD_A);
    if (c->rows != a->rows) return misfit(request, RD_C, RD_A);
    if (c->columns != b->columns) return misfit(request, RD_C, RD_B);
    const int structures = !rd_is_general(*a) + !rd_is_general(*b) + !rd_is_general(*c);
    if (structures > 1) return rd_fail(RADDLE_INVALID, "at most one of a, b and c may have a structure");
    const bool is_dot = c->rows == 1 && c->columns == 1 && structures == 0;
    if (!(rd_is_16_bit(call->a.type) && call->c.type == RADDLE_F32) &&
        !(is_dot && call->a.type == RADDLE_F32 && call->c.type == RADDLE_F64))
        RD_TRY(check_same_type(request, RD_C, RD_A));
    if ((call->flags & RADDLE_ADD_MIRROR) && !(c->flags & RD_MIRRORED))
        return rd_fail(RADDLE_INVALID, "RADDLE_ADD_MIRROR needs a c that is symmetric or Hermitian");
    return check_distinct_results(request);
}

static raddle_status multiply(rd_request *request, raddle_scalar alpha, const raddle_matrix *a, const raddle_matrix *b,
                              raddle_scalar beta, const raddle_matrix *c) {
    rd_blas_call *call = &request->call;
    RD_TRY(rd_request_take(request, RD_A, "a", a));
    RD_TRY(rd_request_take(request, RD_B, "b", b));
    RD_TRY(take_result(request, RD_C, "c", c));
    RD_TRY(check_product(request));
    RD_TRY(read_factors(request, alpha, beta));
    if (rd_is_empty(&call->c.layout)) return RADDLE_OK;
    if (call->a.layout.columns == 0 || !reads_inputs(request)) return weigh_result(request);
    RD_TRY(rd_request_bind(request, rd_is_triangular(&call->b.layout) ? RD_IS_READ | RD_MAY_BE_RESULT : RD_IS_READ,
                           rd_is_triangular(&call->a.layout) ? RD_IS_READ | RD_MAY_BE_RESULT : RD_IS_READ,
                           use_of_result(request)));
    return rd_dispatch_product(request->queue, call);
}

raddle_status raddle_blas_multiply(raddle_queue *queue, raddle_scalar alpha, const raddle_matrix *a,
                                   const raddle_matrix *b, raddle_scalar beta, const raddle_matrix *c,
                                   const raddle_blas_options *options) {
    rd_request request;
    raddle_status status =
        rd_request_open(&request, queue, options, RD_TAKES_BATCH | RADDLE_ADD_MIRROR | RADDLE_SPLIT_PRODUCTS);
    if (status == RADDLE_OK) status = multiply(&request, alpha, a, b, beta, c);
    return rd_request_close(&request, __func__, status);
}

static raddle_status solve(rd_request *request, raddle_scalar alpha, const raddle_matrix *a, const raddle_matrix *b) {
    rd_blas_call *call = &request->call;
    RD_TRY(rd_request_take(request, RD_A, "a", a));
    RD_TRY(take_result(request, RD_C, "b", b));
    RD_TRY(check_type(request, RD_A));
    RD_TRY(check_same_type(request, RD_C, RD_A));
    if (!rd_is_triangular(&call->a.layout)) return rd_fail(RADDLE_INVALID, "a must be triangular");
    RD_TRY(check_general(request, RD_C));
    if (call->c.layout.rows != call->a.layout.rows) return misfit(request, RD_C, RD_A);
    RD_TRY(check_distinct_results(request));
    RD_TRY(read_factors(request, alpha, (raddle_scalar){0, 0}));
    if (rd_is_empty(&call->c.layout)) return RADDLE_OK;
    if (!reads_inputs(request)) return weigh_result(request);
    RD_TRY(rd_request_bind(request, RD_IS_READ, 0, RD_IS_READ | RD_IS_WRITTEN));
    if (call->c.layout.columns == 1) return rd_trsv(request->queue, call);
    return rd_solve_matrices(request->queue, call->alpha, &call->a, &call->c);
}

raddle_status raddle_blas_solve(raddle_queue *queue, raddle_scalar alpha, const raddle_matrix *a,
                                const raddle_matrix *b, const raddle_blas_options *options) {
    rd_request request;
    raddle_status status = rd_request_open(&request, queue, options, 0);
    if (status == RADDLE_OK) status = solve(&request, alpha, a, b);
    return rd_request_close(&request, __func__, status);
}

/* An operand has the result's type and shape; a row may stand for a column. */
static raddle_status check_like_result(rd_request *request, rd_role role) {
    rd_operand *operand = rd_operand_in(request, role);
    const rd_layout *c = &request->call.c.layout;
    RD_TRY(check_type(request, role));
    RD_TRY(check_same_type(request, role, RD_C));
    if (operand->layout.rows == c->rows && operand->layout.columns == c->columns) return RADDLE_OK;
    if (!rd_is_vector(&operand->layout) || operand->layout.rows != c->columns || operand->layout.columns != c->rows)
        return misfit(request, role, RD_C);
    rd_transpose(operand);
    return RADDLE_OK;
}

static raddle_status add(rd_request *request, raddle_scalar alpha, const raddle_matrix *x, raddle_scalar beta,
                         const raddle_matrix *y) {
    RD_TRY(rd_request_take(request, RD_A, "x", x));
    RD_TRY(take_result(request, RD_C, "y", y));
    RD_TRY(check_like_result(request, RD_A));
    RD_TRY(read_factors(request, alpha, beta));
    if (rd_is_empty(&request->call.c.layout)) return RADDLE_OK;
    if (!reads_inputs(request)) return weigh_result(request);
    RD_TRY(rd_request_bind(request, RD_IS_READ | RD_MAY_BE_RESULT, 0, use_of_result(request)));
    return rd_add(request->queue, &request->call);
}

raddle_status raddle_blas_add(raddle_queue *queue, raddle_scalar alpha, const raddle_matrix *x, raddle_scalar beta,
                              const raddle_matrix *y, const raddle_blas_options *options) {
    rd_request request;
    raddle_status status = rd_request_open(&request, queue, options, RD_TAKES_BATCH);
    if (status == RADDLE_OK) status = add(&request, alpha, x, beta, y);
    return rd_request_close(&request, __func__, status);
}

static raddle_status scale(rd_request *request, raddle_scalar alpha, const raddle_matrix *x) {
    RD_TRY(take_result(request, RD_C, "x", x));
    RD_TRY(check_type(request, RD_C));
    RD_TRY(read_factors(request, alpha, (raddle_scalar){0, 0}));
    if (rd_is_empty(&request->call.c.layout)) return RADDLE_OK;
    RD_TRY(rd_request_bind(request, 0, 0, RD_IS_READ | RD_IS_WRITTEN));
    return rd_scale(request->queue, &request->call);
}

raddle_status raddle_blas_scale(raddle_queue *queue, raddle_scalar alpha, const raddle_matrix *x,
                                const raddle_blas_options *options) {
    rd_request request;
    raddle_status status = rd_request_open(&request, queue, options, 0);
    if (status == RADDLE_OK) status = scale(&request, alpha, x);
    return rd_request_close(&request, __func__, status);
}

static raddle_status hadamard(rd_request *request, raddle_scalar alpha, const raddle_matrix *x, const raddle_matrix *y,
                              raddle_scalar beta, const raddle_matrix *z) {
    RD_TRY(rd_request_take(request, RD_A, "x", x));
    RD_TRY(rd_request_take(request, RD_B, "y", y));
    RD_TRY(take_result(request, RD_C, "z", z));
    for (rd_role role = RD_A; role < RD_ROLES; role++) {
        RD_TRY(check_like_result(request, role));
        RD_TRY(check_general(request, role));
    }
    RD_TRY(read_factors(request, alpha, beta));
    if (rd_is_empty(&request->call.c.layout)) return RADDLE_OK;
    if (!reads_inputs(request)) return weigh_result(request);
    RD_TRY(
        rd_request_bind(request, RD_IS_READ | RD_MAY_BE_RESULT, RD_IS_READ | RD_MAY_BE_RESULT, use_of_result(request)));
    return rd_hadamard(request->queue, &request->call);
}

raddle_status raddle_blas_hadamard(raddle_queue *queue, raddle_scalar alpha, const raddle_matrix *x,
                                   const raddle_matrix *y, raddle_scalar beta, const raddle_matrix *z,
                                   const raddle_blas_options *options) {
    rd_request request;
    raddle_status status = rd_request_open(&request, queue, options, 0);
    if (status == RADDLE_OK) status = hadamard(&request, alpha, x, y, beta, z);
    return rd_request_close(&request, __func__, status);
}

static raddle_status rotate(rd_request *request, const raddle_scalar h[4], const raddle_matrix *x,
                            const raddle_matrix *y) {
    raddle_scalar rounded[4];
    if (!h) return rd_fail(RADDLE_INVALID, "h is NULL");
    RD_TRY(take_result(request, RD_A, "x", x));
    RD_TRY(take_result(request, RD_C, "y", y));
    RD_TRY(check_like_result(request, RD_A));
    RD_TRY(check_general(request, RD_A));
    RD_TRY(check_general(request, RD_C));
    for (int at = 0; at < 4; at++) RD_TRY(rd_read_scalar(h[at], "h", request->call.c.type, &rounded[at]));
    if (rd_is_empty(&request->call.c.layout)) return RADDLE_OK;
    RD_TRY(rd_request_bind(request, RD_IS_READ | RD_IS_WRITTEN | RD_MAY_BE_RESULT, 0, RD_IS_READ | RD_IS_WRITTEN));
    return rd_rotate(request->queue, rounded, &request->call);
}

raddle_status raddle_blas_rotate(raddle_queue *queue, const raddle_scalar h[4], const raddle_matrix *x,
                                 const raddle_matrix *y, const raddle_blas_options *options) {
    rd_request request;
    raddle_status status = rd_request_open(&request, queue, options, 0);
    if (status == RADDLE_OK) status = rotate(&request, h, x, y);
    return rd_request_close(&request, __func__, status);
}

static raddle_status check_reduced_type(rd_request *request, raddle_reduction reduction) {
    const raddle_type type = request->call.a.type, result = request->call.c.type;
    const raddle_type real = rd_is_double(type) ? RADDLE_F64 : RADDLE_F32;
    if (reduction <= RADDLE_NORM) return result == real ? RADDLE_OK : check_same_type(request, RD_C, RD_A);
    if (result == RADDLE_I64 || (result == RADDLE_I32 && request->call.a.layout.rows <= INT32_MAX)) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "result is %s; an index must be i64, or i32 for under 2^31 elements",
                   raddle_type_name(result));
}

static raddle_status reduce(rd_request *request, raddle_reduction reduction, const raddle_matrix *x,
                            const raddle_matrix *result) {
    rd_blas_call *call = &request->call;
    const rd_layout *vector = &call->a.layout;
    if ((unsigned)reduction > RADDLE_INDEX_OF_SMALLEST)
        return rd_fail(RADDLE_INVALID, "reduction %d is unknown", (int)reduction);
    RD_TRY(rd_request_take(request, RD_A, "x", x));
    RD_TRY(take_result(request, RD_C, "result", result));
    RD_TRY(check_type(request, RD_A));
    if (!rd_is_vector(vector)) return rd_fail(RADDLE_INVALID, "x must be one row or one column, with no structure");
    if (call->c.layout.rows != 1 || call->c.layout.columns != 1)
        return rd_fail(RADDLE_INVALID, "result must have one row and one column");
    if (vector->columns != 1) rd_transpose(&call->a);
    RD_TRY(check_reduced_type(request, reduction));
    RD_TRY(rd_request_bind(request, rd_is_empty(vector) ? 0 : RD_IS_READ, 0, RD_IS_WRITTEN));
    return rd_reduce(request->queue, (int)reduction, call);
}

raddle_status raddle_blas_reduce(raddle_queue *queue, raddle_reduction reduction, const raddle_matrix *x,
                                 const raddle_matrix *result, const raddle_blas_options *options) {
    rd_request request;
    raddle_status status = rd_request_open(&request, queue, options, 0);
    if (status == RADDLE_OK) status = reduce(&request, reduction, x, result);
    return rd_request_close(&request, __func__, status);
}
