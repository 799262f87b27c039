#include "blas/level3/scratch.h"

#include "base/error.h"
#include "base/sizes.h"

extern const rd_source rd_gemm_sum_sources[RD_TYPE_COUNT];

enum { ALIGNED_ELEMENTS = 8, SLICE_UNIT = 32 };

/* General matrices with a column step of 1, whose rows start where the widest loads can read them. */
static raddle_status reserve(rd_queue *queue, int slot, raddle_type type, int64_t rows, int64_t columns, int64_t count,
                             rd_operand *out) {
    const int64_t pitch = rd_round_up(columns, ALIGNED_ELEMENTS);
    int64_t elements, bytes;
    if (!rd_multiply(rows, pitch, &elements) || !rd_multiply(elements, count * raddle_type_bytes(type), &bytes))
        return rd_fail(RADDLE_NO_MEMORY, "no memory for %" PRId64 " matrices of %" PRId64 " by %" PRId64, count, rows,
                       columns);
    RD_TRY(rd_queue_reserve_slot(queue, slot, bytes));
    *out = rd_general_operand(queue->scratch[slot], type, rows, columns, 1);
    out->layout.row_step = pitch;
    out->layout.batch_step = count > 1 ? elements : 0;
    return RADDLE_OK;
}

raddle_status rd_gemm_expand(rd_queue *queue, int slot, raddle_type type, int64_t batch, rd_operand *operand) {
    const rd_layout given = operand->layout;
    const bool is_turned = given.column_step != 1; /* the copy keeps the direction of the step of 1 */
    rd_blas_call copy = {.alpha = {1, 0}, .a = *operand, .batch = given.batch_step ? batch : 1};
    RD_TRY(reserve(queue, slot, type, is_turned ? given.columns : given.rows, is_turned ? given.rows : given.columns,
                   copy.batch, &copy.c));
    if (is_turned) copy.c = rd_operand_transposed(copy.c);
    RD_TRY(rd_add(queue, &copy));
    *operand = copy.c;
    if (!(given.flags & RD_MIRRORED)) operand->layout.below = given.below, operand->layout.above = given.above;
    return RADDLE_OK;
}

rd_gemm_shape rd_gemm_shape_of(const rd_gemm *gemm) {
    return (rd_gemm_shape){.a = gemm->a.layout,
                           .b = gemm->b.layout,
                           .c = gemm->c.layout,
                           .alpha = rd_factor_of(gemm->alpha, gemm->a.type),
                           .beta = rd_factor_of(gemm->beta, gemm->a.type),
                           .slice_depth = gemm->a.layout.columns,
                           .piece_rows = gemm->c.layout.rows,
                           .piece_columns = gemm->c.layout.columns,
                           .items = (u32)gemm->batch,
                           .slices = 1,
                           .pieces_down = 1,
                           .pieces_across = 1,
                           .is_wide = gemm->c.type != gemm->a.type,
                           .is_swapped = gemm->is_swapped && gemm->members.handle};
}

raddle_status rd_gemm_make_sums(rd_queue *queue, int slot, const rd_gemm *gemm, int64_t slices, rd_gemm *sums) {
    const rd_layout *c = &gemm->c.layout;
    *sums = *gemm;
    sums->alpha = (raddle_scalar){1, 0}, sums->beta = (raddle_scalar){0, 0};
    RD_TRY(reserve(queue, slot, rd_number_type(gemm->a.type), c->rows, c->columns, gemm->batch * slices, &sums->c));
    if (c->flags & RD_TRIANGLE) {
        sums->c.layout.flags = c->flags & RD_TRIANGLE;
        sums->c.layout.below = c->below, sums->c.layout.above = c->above;
    }
    return RADDLE_OK;
}

raddle_status rd_gemm_add_sums(rd_queue *queue, const rd_gemm *gemm, const rd_gemm *sums, int64_t slices) {
    const rd_kernel *kernel;
    RD_TRY(rd_typed_kernel(queue->device, rd_gemm_sum_sources, gemm->a.type, "gemm_sum", NULL, &kernel));
    rd_gemm_shape shape = rd_gemm_shape_of(gemm);
    shape.a = sums->c.layout;
    shape.slices = (u32)slices, shape.items *= shape.slices;
    return rd_launch(queue, kernel, rd_groups_for(kernel, gemm->batch * shape.c.rows * shape.c.columns),
                     RD_VALUE(shape), RD_BUFFER(sums->c.memory), RD_BUFFER(gemm->c.memory));
}

raddle_status rd_gemm_in_slices(rd_queue *queue, const rd_gemm *gemm, int64_t slices, rd_gemm_launch_fn *launch,
                                const void *context) {
    rd_gemm_shape shape;
    if (slices <= 1 || gemm->members.handle) {
        shape = rd_gemm_shape_of(gemm);
        return launch(queue, gemm, &shape, context);
    }
    const int64_t depth = gemm->a.layout.columns, slice_depth = rd_round_up(rd_divide_up(depth, slices), SLICE_UNIT);
    slices = rd_divide_up(depth, slice_depth);
    rd_gemm sums;
    RD_TRY(rd_gemm_make_sums(queue, RD_SLOT_SLICES, gemm, slices, &sums));
    shape = rd_gemm_shape_of(&sums);
    shape.slice_depth = slice_depth;
    shape.slices = (u32)slices, shape.items *= shape.slices;
    RD_TRY(launch(queue, &sums, &shape, context));
    return rd_gemm_add_sums(queue, gemm, &sums, slices);
}
