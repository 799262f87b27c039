/* Which kernels a product goes to. */
#include "base/error.h"
#include "blas/shares.h"
#include "blas/vectors.h"

/* Whether a call is a dot product, a product with a vector or an update of rank 1. */
static bool is_for_vectors(const rd_blas_call *call) {
    const rd_layout *a = &call->a.layout, *b = &call->b.layout, *c = &call->c.layout;
    if (a->columns == 1 && rd_is_general(*a) && rd_is_general(*b) && call->c.type == call->a.type) return true;
    return rd_is_general(*c) && ((c->columns == 1 && rd_is_general(*b)) || (c->rows == 1 && rd_is_general(*a)));
}

static raddle_status multiply_vectors(rd_queue *queue, rd_blas_call *call) {
    const rd_layout *a = &call->a.layout, *b = &call->b.layout, *c = &call->c.layout;
    const bool are_general = rd_is_general(*a) && rd_is_general(*b);
    if (a->columns == 1 && are_general && call->c.type == call->a.type) return rd_ger(queue, call);
    if (c->rows == 1 && c->columns == 1 && are_general) {
        rd_transpose(&call->a);
        return rd_reduce(queue, RD_DOT, call);
    }
    if (c->columns > 1 || !rd_is_general(*b)) {
        const rd_operand matrix = rd_operand_transposed(call->b);
        call->b = rd_operand_transposed(call->a);
        call->a = matrix;
        rd_transpose(&call->c);
    }
    return rd_gemv(queue, call);
}

static raddle_status multiply_each(rd_queue *queue, const rd_blas_call *call) {
    for (int64_t number = 0; number < call->batch; number++) {
        rd_blas_call one = rd_member_call(call, number);
        RD_TRY(rd_equals(one.alpha, 0) ? rd_add(queue, &one) : multiply_vectors(queue, &one));
    }
    return RADDLE_OK;
}

raddle_status rd_dispatch_product(rd_queue *queue, rd_blas_call *call) {
    enum { WORTH_A_LAUNCH = 1 << 18 }; /* multiplications */
    if (!is_for_vectors(call)) return rd_multiply_matrices(queue, call);
    if (call->batch == 1 && !call->host_members) return multiply_vectors(queue, call);
    const double work = (double)call->c.layout.rows * (double)call->c.layout.columns * (double)call->a.layout.columns;
    const bool widens = call->c.type == RADDLE_F64 && call->a.type == RADDLE_F32;
    if (widens || work >= WORTH_A_LAUNCH || rd_has_lone_threads(queue->device)) return multiply_each(queue, call);
    return rd_multiply_matrices(queue, call);
}
