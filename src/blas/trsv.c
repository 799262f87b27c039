/* Triangular solutions for one vector: small blocks on the diagonal, with products for all that lies between. */
#include "base/error.h"
#include "blas/shares.h"
#include "blas/vectors.h"

/* The `count` unknowns that are found after `before` others. */
static rd_range unknowns_of(const rd_layout *a, int64_t before, int64_t count) {
    const int64_t first = a->flags & RD_LOWER ? before : a->rows - before - count;
    return (rd_range){first, first + count};
}

/* `update` subtracts a times the unknowns from the unknowns. Its products follow the stored lines: found unknowns are
 * sent down their columns at once, or else fetched along each row when it is due. Fetching rounds 16 bits least. */
static raddle_status substitute(rd_queue *queue, const rd_blas_call *update) {
    const rd_layout *a = &update->a.layout;
    const raddle_type type = update->a.type;
    const bool sends = a->row_step == 1 && !rd_is_16_bit(type);
    const int64_t reach = rd_max(a->below, a->above);
    const int64_t block =
        rd_has_lone_threads(queue->device) ? RD_SOLVED_ALONE : RD_SOLVED_AT_ONCE / (type == RADDLE_C64 ? 2 : 1);
    const rd_kernel *kernel;
    RD_TRY(rd_typed_kernel(queue->device, rd_trsv_sources, type, "trsv", NULL, &kernel));
    for (int64_t done = 0; done < a->rows; done += block) {
        const int64_t count = rd_min(block, a->rows - done);
        const int64_t earlier = rd_min(done, reach), later = rd_min(a->rows - done - count, reach);
        const rd_range unknowns = unknowns_of(a, done, count);
        if (!sends && earlier) RD_TRY(rd_gemv_part(queue, update, unknowns, unknowns_of(a, done - earlier, earlier)));
        RD_TRY(rd_launch(queue, kernel, 1, RD_VALUE(*a), RD_VALUE(unknowns), RD_VALUE(update->c.layout.offset),
                         RD_BUFFER(update->a.memory), RD_BUFFER(update->c.memory)));
        if (sends && later) RD_TRY(rd_gemv_part(queue, update, unknowns_of(a, done + count, later), unknowns));
    }
    return RADDLE_OK;
}

raddle_status rd_trsv(rd_queue *queue, const rd_blas_call *call) {
    const bool is_strided = rd_vector_of(&call->c).step != 1;
    rd_operand unknowns = call->c;
    if (is_strided) RD_TRY(rd_gather_vector(queue, call->alpha, &call->c, &unknowns));
    else RD_TRY(rd_scale(queue, call));
    const rd_blas_call update = {{-1, 0}, {1, 0}, call->a, unknowns, unknowns, .batch = 1};
    RD_TRY(substitute(queue, &update));
    if (!is_strided) return RADDLE_OK;
    return rd_add(queue, &(rd_blas_call){.alpha = {1, 0}, .a = unknowns, .c = call->c, .batch = 1});
}
