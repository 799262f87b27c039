/* Triangular systems. Blocks on the diagonal are solved by substitution, and the rest of the work is products, as deep
 * as halving the system again and again would make them (Elmroth, Gustavson, Jonsson and Kågström, "Recursive blocked
 * algorithms and hybrid data structures for dense matrix library software", 2004). */
#include "base/error.h"
#include "base/sizes.h"
#include "blas/level3/bands.h"
#include "blas/level3/panels.h"
#include "blas/level3/scratch.h"

extern const rd_source rd_solve_block_sources[RD_TYPE_COUNT];

typedef struct {
    rd_operand a, b;
    const rd_kernel *kernel;
    bool is_on_host;
    int64_t order, count; /* of the blocks on the diagonal */
} blocked_system;

static rd_operand part_of(const rd_operand *whole, rd_span rows, rd_span columns) {
    rd_operand part = *whole;
    rd_layout *layout = &part.layout;
    layout->offset += rows.first * layout->row_step + columns.first * layout->column_step;
    layout->below = layout->rows = rd_length(rows);
    layout->above = layout->columns = rd_length(columns);
    layout->flags &= RD_CONJUGATE;
    return part;
}

/* The rows of some blocks, which are counted in the order in which they are solved. */
static rd_span rows_of(const blocked_system *system, int64_t first, int64_t end) {
    const bool is_lower = system->a.layout.flags & RD_LOWER;
    const rd_span blocks = is_lower ? rd_span_of(first, end) : rd_span_of(system->count - end, system->count - first);
    return rd_overlap(rd_span_of(blocks.first * system->order, blocks.end * system->order),
                      rd_span_of(0, system->a.layout.rows));
}

static raddle_status solve_in_groups(rd_queue *queue, const rd_kernel *kernel, raddle_scalar alpha, const rd_operand *a,
                                     const rd_operand *b) {
    rd_layout triangle = a->layout, sides = b->layout;
    if (triangle.flags & RD_UPPER) {
        triangle.offset += (triangle.rows - 1) * (triangle.row_step + triangle.column_step);
        triangle.row_step = -triangle.row_step, triangle.column_step = -triangle.column_step;
        sides.offset += (sides.rows - 1) * sides.row_step;
        sides.row_step = -sides.row_step;
    }
    const rd_factor factor = rd_factor_of(alpha, a->type);
    return rd_launch(queue, kernel, rd_divide_up(sides.columns, rd_kernel_parameter(kernel, "COLUMNS", 1)),
                     RD_VALUE(triangle), RD_VALUE(sides), RD_VALUE(factor), RD_BUFFER(a->memory), RD_BUFFER(b->memory));
}

static raddle_status solve_block(rd_queue *queue, const blocked_system *system, raddle_scalar alpha, rd_span rows) {
    const rd_operand b = part_of(&system->b, rows, rd_span_of(0, system->b.layout.columns));
    rd_operand a = part_of(&system->a, rows, rows);
    a.layout.flags = system->a.layout.flags;
    *(a.layout.flags & RD_LOWER ? &a.layout.above : &a.layout.below) = 0;
    return (system->is_on_host ? rd_solve_in_panels : solve_in_groups)(queue, system->kernel, alpha, &a, &b);
}

/* Each row of B is multiplied by alpha when it is first written. */
static raddle_status solve_blocks(rd_queue *queue, const blocked_system *system, raddle_scalar alpha) {
    const raddle_scalar one = {1, 0};
    const rd_span all = {0, system->b.layout.columns};
    RD_TRY(solve_block(queue, system, alpha, rows_of(system, 0, 1)));
    for (int64_t done = 1; done < system->count; done++) {
        const int64_t half = done & -done;
        const rd_span known = rows_of(system, done - half, done), next = rows_of(system, done, done + half);
        const rd_blas_call update = {.alpha = {-1, 0},
                                     .beta = half == done ? alpha : one,
                                     .a = part_of(&system->a, next, known),
                                     .b = part_of(&system->b, known, all),
                                     .c = part_of(&system->b, next, all),
                                     .batch = 1};
        RD_TRY(rd_multiply_matrices(queue, &update));
        RD_TRY(solve_block(queue, system, one, rows_of(system, done, done + 1)));
    }
    return RADDLE_OK;
}

static raddle_status solve(rd_queue *queue, raddle_scalar alpha, blocked_system *system) {
    const raddle_type type = system->a.type;
    if (system->is_on_host) {
        RD_TRY(rd_typed_kernel(queue->device, rd_gemm_panels_sources, type, "solve_panels", NULL, &system->kernel));
        system->order = rd_order_in_panels(system->kernel, type);
    } else {
        RD_TRY(rd_typed_kernel(queue->device, rd_solve_block_sources, type, "solve_block", NULL, &system->kernel));
        const int64_t order = rd_kernel_parameter(system->kernel, "ORDER", 1);
        system->order = RD_ROWS_HELD(order, raddle_type_bytes(type));
    }
    system->count = rd_divide_up(system->a.layout.rows, system->order);
    return solve_blocks(queue, system, alpha);
}

/* 16-bit systems are solved in floats, and rounded once. */
raddle_status rd_solve_matrices(rd_queue *queue, raddle_scalar alpha, const rd_operand *a, const rd_operand *b) {
    if (rd_is_long_band(&a->layout)) return rd_solve_band(queue, alpha, a, b);
    blocked_system system = {*a, *b, .is_on_host = rd_device_can(queue->device, RD_CAN_BORROW)};
    const bool is_widened = rd_is_16_bit(a->type);
    if (is_widened || a->layout.flags & (RD_PACKED | RD_BANDED)) {
        RD_TRY(rd_gemm_expand(queue, RD_SLOT_UNPACKED, rd_number_type(a->type), 1, &system.a));
        system.a.layout.flags = a->layout.flags & (RD_TRIANGLE | RD_UNIT_DIAGONAL);
    }
    if (!is_widened) return solve(queue, alpha, &system);
    RD_TRY(rd_gemm_expand(queue, RD_SLOT_OVERWRITTEN, RADDLE_F32, 1, &system.b));
    RD_TRY(solve(queue, alpha, &system));
    const rd_gemm rounding = {.a = *a, .c = *b, .alpha = {1, 0}, .batch = 1}, sums = {.c = system.b};
    return rd_gemm_add_sums(queue, &rounding, &sums, 1);
}
