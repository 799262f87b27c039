#include "blas/level3/panels.h"

#include "base/error.h"
#include "base/sizes.h"
#include "blas/level3/scratch.h"
#include "blas/level3/simd/gemm_blocks.h"

enum {
    THREAD_WORK = 1 << 20, /* multiplications of floats that repay waking a thread */
    PACKING_COST = 24,     /* of one element, in multiplications */
    A_KIB = 4096,          /* a block of A */
    PACKED_FROM = 128,     /* with fewer columns, the rows of A are read where they lie */
    LEAST_SLICE = 2048,
    LEAST_PIECE = 96 /* the side below which a thread had better take a slice of the depth */
};

static int64_t threads_for(const raddle_device *device, raddle_type type, double products) {
    const double work = products * (double)raddle_type_bytes(type) / (rd_is_complex(type) ? 2 : 4) / THREAD_WORK;
    const int64_t most = rd_pool_threads(rd_device_pool(device));
    return work < (double)most ? rd_max((int64_t)work, 1) : most;
}

/* The size of the fewest parts of at most about `most`, made as equal as whole units allow. */
static int64_t even_part(int64_t whole, int64_t most, int64_t unit) {
    return rd_round_up(rd_divide_up(whole, rd_divide_up(whole, rd_max(rd_round_down(most, unit), unit))), unit);
}

/* A program's sizes often creep up, and memory that is never touched costs nothing. */
static raddle_status reserve_panels(rd_queue *queue, int64_t bytes) {
    if (queue->scratch[RD_SLOT_PANELS].bytes >= bytes) return RADDLE_OK;
    return rd_queue_reserve_slot(queue, RD_SLOT_PANELS, bytes + bytes / 2);
}

static bool has_zeros(const rd_layout *matrix) {
    return !(matrix->flags & RD_MIRRORED) && (matrix->below < matrix->rows - 1 || matrix->above < matrix->columns - 1);
}

/* Tries each grid of about one, two or four pieces a thread. More pieces pack more, and balance better where a triangle
 * makes them unequal. */
static void cut_for_threads(rd_gemm_shape *shape, int64_t threads, int64_t column_unit) {
    const int64_t rows = shape->c.rows, columns = shape->c.columns, tallest = shape->piece_rows;
    double best = 0;
    for (int64_t each = 1; each <= 4; each *= 2) {
        const int64_t wanted = rd_divide_up(each * threads, shape->items);
        for (int64_t down = 1; down <= wanted; down++) {
            const int64_t height = even_part(
                rows, rd_min(tallest, rd_round_up(rd_divide_up(rows, down), RD_TILE_ROW_UNIT)), RD_TILE_ROW_UNIT);
            const int64_t width = rd_round_up(rd_divide_up(columns, wanted / down), column_unit);
            const int64_t pieces = rd_divide_up(rows, height) * rd_divide_up(columns, width) * shape->items;
            const bool is_uneven = (height < rows && (has_zeros(&shape->a) || shape->c.flags)) ||
                                   (width < columns && (has_zeros(&shape->b) || shape->c.flags));
            const double rounds =
                is_uneven ? (double)pieces / (double)threads + 1 : (double)rd_divide_up(pieces, threads);
            const double cost = rounds * (double)((height + PACKING_COST) * (width + PACKING_COST));
            if (best == 0 || cost < best) best = cost, shape->piece_rows = height, shape->piece_columns = width;
        }
    }
}

static int64_t depth_of(const rd_kernel *kernel, int64_t bytes) {
    return rd_kernel_parameter(kernel, "DEPTH", 1) * 8 / rd_max(bytes, 8);
}

typedef struct {
    const rd_kernel *kernel;
    int64_t threads;
} crew;

/* Sets the blocks and the shape's pieces, and says whether A is packed. */
static bool plan_blocks(const crew *team, int64_t bytes, rd_gemm_shape *shape, rd_gemm_blocks *blocks) {
    const int64_t column_unit = RD_TILE_BYTE_UNIT / bytes;
    const int64_t deepest = depth_of(team->kernel, bytes);
    blocks->depth = even_part(shape->slice_depth, deepest, RD_TILE_ROW_UNIT / 3);
    const int64_t line_bytes = rd_max(blocks->depth, deepest / 2) * bytes;
    /* Where B is narrow it costs little to pack again, and A's block can stay in a nearer cache. */
    const int64_t tallest = rd_min(A_KIB * RD_KIB / line_bytes, 8 * rd_max(shape->c.columns, RD_TILE_ROW_UNIT));
    shape->piece_rows = even_part(shape->c.rows, tallest, RD_TILE_ROW_UNIT);
    if (team->threads > 1) cut_for_threads(shape, team->threads, column_unit);
    shape->pieces_down = (u32)rd_divide_up(shape->c.rows, shape->piece_rows);
    shape->pieces_across = (u32)rd_divide_up(shape->c.columns, shape->piece_columns);
    blocks->columns = even_part(shape->piece_columns,
                                rd_kernel_parameter(team->kernel, "B_KIB", 1) * RD_KIB / line_bytes, column_unit);
    return shape->a.column_step != 1 || shape->piece_columns >= PACKED_FROM;
}

static raddle_status launch(rd_queue *queue, const rd_gemm *gemm, rd_gemm_shape *shape, const void *context) {
    const crew *team = context;
    const int64_t bytes = raddle_type_bytes(gemm->a.type);
    rd_gemm_blocks blocks = {.depth = shape->slice_depth, .columns = shape->c.columns};
    const bool is_tiny = rd_max(rd_max(shape->c.rows, shape->c.columns), blocks.depth) <= RD_TINY_SIZE;
    if ((!is_tiny && plan_blocks(team, bytes, shape, &blocks)) || shape->a.flags)
        blocks.a_bytes = rd_round_up(rd_round_up(shape->piece_rows, RD_TILE_ROW_UNIT) * blocks.depth * bytes, 64);
    blocks.b_bytes = rd_round_up(blocks.columns * bytes, RD_TILE_BYTE_UNIT) * blocks.depth;

    const int64_t groups = rd_min(team->threads, (int64_t)shape->items * shape->pieces_down * shape->pieces_across);
    RD_TRY(reserve_panels(queue, RD_COUNTER_BYTES + groups * (blocks.a_bytes + blocks.b_bytes)));
    const rd_buffer *scratch = &queue->scratch[RD_SLOT_PANELS];
    if (groups > 1) RD_TRY(rd_fill(queue, scratch, 0, 0, RD_COUNTER_BYTES));
    return rd_launch(queue, team->kernel, groups, RD_VALUE(*shape), RD_BUFFER(gemm->a.memory),
                     RD_BUFFER(gemm->b.memory), RD_BUFFER(gemm->c.memory), RD_BUFFER(gemm->members), RD_VALUE(blocks),
                     RD_BUFFER(*scratch));
}

static raddle_status run(rd_queue *queue, const rd_gemm *gemm) {
    const rd_layout *a = &gemm->a.layout, *b = &gemm->b.layout;
    const double results = (double)a->rows * (double)b->columns * (double)gemm->batch;
    crew team = {.threads = threads_for(queue->device, gemm->a.type, results * (double)a->columns)};
    RD_TRY(rd_typed_kernel(queue->device, rd_gemm_panels_sources, gemm->a.type, "gemm_panels", NULL, &team.kernel));
    int64_t slices = 1;
    if (a->columns >= INT64_C(2) * LEAST_SLICE && !has_zeros(a) && !has_zeros(b)) {
        const int64_t pieces = rd_divide_up(a->rows, LEAST_PIECE) * rd_divide_up(b->columns, LEAST_PIECE) * gemm->batch;
        slices = rd_min(team.threads / pieces, a->columns / LEAST_SLICE);
    }
    return rd_gemm_in_slices(queue, gemm, slices, launch, &team);
}

/* Sums must stay floats from one block of the depth to the next, so 16-bit results are rounded afterwards. */
static raddle_status run_widened(rd_queue *queue, const rd_gemm *gemm) {
    const bool is_rounded = gemm->c.type != RADDLE_F32;
    rd_gemm wide = *gemm;
    if (is_rounded) RD_TRY(rd_gemm_make_sums(queue, RD_SLOT_WIDE_RESULT, gemm, 1, &wide));
    RD_TRY(rd_gemm_expand(queue, RD_SLOT_LEFT, RADDLE_F32, gemm->batch, &wide.a));
    RD_TRY(rd_gemm_expand(queue, RD_SLOT_RIGHT, RADDLE_F32, gemm->batch, &wide.b));
    RD_TRY(run(queue, &wide));
    return is_rounded ? rd_gemm_add_sums(queue, gemm, &wide, 1) : RADDLE_OK;
}

static bool has_16_bits(const rd_gemm *gemm) { return rd_is_16_bit(gemm->a.type); }
static bool has_more_bits(const rd_gemm *gemm) { return !rd_is_16_bit(gemm->a.type); }

const rd_gemm_variant rd_gemm_panels = {"panels", 0, has_more_bits, NULL, run, rd_gemm_panels_sources, true, true};
const rd_gemm_variant rd_gemm_widened = {"widened", 0, has_16_bits, NULL, run_widened, NULL, false, true};

bool rd_is_tiny_product(const raddle_device *device, const rd_blas_call *call) {
    const rd_layout *a = &call->a.layout, *b = &call->b.layout;
    const bool is_turned = call->c.layout.column_step != 1;
    const int64_t rows = is_turned ? b->columns : a->rows, columns = is_turned ? a->rows : b->columns;
    return rows <= RD_TINY_SIZE && a->columns <= RD_TINY_SIZE && rows * a->columns * columns < THREAD_WORK &&
           call->batch == 1 && !call->host_members && !(a->flags | b->flags | call->c.layout.flags) &&
           !rd_is_16_bit(call->a.type) && rd_device_can(device, RD_CAN_BORROW);
}

raddle_status rd_multiply_tiny(rd_queue *queue, const rd_blas_call *call) {
    const raddle_type type = call->a.type;
    const int64_t bytes = raddle_type_bytes(type);
    const bool is_turned = call->c.layout.column_step != 1;
    const rd_operand *left = is_turned ? &call->b : &call->a, *right = is_turned ? &call->a : &call->b;
    const rd_layout *a = &left->layout, *b = &right->layout, *c = &call->c.layout;
    rd_tiny_product product = {.a = (const char *)left->memory.handle + a->offset * bytes,
                               .b = (const char *)right->memory.handle + b->offset * bytes,
                               .c = (char *)call->c.memory.handle + c->offset * bytes,
                               .rows = is_turned ? c->columns : c->rows,
                               .columns = is_turned ? c->rows : c->columns,
                               .depth = call->a.layout.columns,
                               .a_row_step = is_turned ? a->column_step : a->row_step,
                               .a_depth_step = is_turned ? a->row_step : a->column_step,
                               .b_depth_step = is_turned ? b->column_step : b->row_step,
                               .b_column_step = is_turned ? b->row_step : b->column_step,
                               .c_row_step = is_turned ? c->column_step : c->row_step,
                               .alpha = rd_factor_of(call->alpha, type),
                               .beta = rd_factor_of(call->beta, type)};
    const rd_buffer described = {&product, sizeof product, true};
    const rd_kernel *kernel;
    RD_TRY(rd_typed_kernel(queue->device, rd_gemm_panels_sources, type, "gemm_tiny", NULL, &kernel));
    return rd_launch(queue, kernel, 1, RD_BUFFER(described));
}

int64_t rd_order_in_panels(const rd_kernel *kernel, raddle_type type) {
    return rd_round_down(depth_of(kernel, raddle_type_bytes(type)), RD_TILE_ROW_UNIT);
}

raddle_status rd_solve_in_panels(rd_queue *queue, const rd_kernel *kernel, raddle_scalar alpha, const rd_operand *a,
                                 const rd_operand *b) {
    const int64_t order = a->layout.rows, columns = b->layout.columns, bytes = raddle_type_bytes(a->type);
    const int64_t threads = threads_for(queue->device, a->type, (double)(order * order) * (double)columns);
    const int64_t groups = rd_min(threads, rd_divide_up(columns * bytes, RD_TILE_BYTE_UNIT));
    const rd_gemm_blocks blocks = {.a_bytes = rd_round_up(rd_round_up(order, RD_TILE_ROW_UNIT) * order * bytes, 64),
                                   .b_bytes = order * RD_TILE_BYTE_UNIT};
    const rd_factor factor = rd_factor_of(alpha, a->type);
    RD_TRY(reserve_panels(queue, groups * (blocks.a_bytes + blocks.b_bytes)));
    return rd_launch(queue, kernel, groups, RD_VALUE(a->layout), RD_VALUE(b->layout), RD_VALUE(factor),
                     RD_VALUE(blocks), RD_BUFFER(a->memory), RD_BUFFER(b->memory),
                     RD_BUFFER(queue->scratch[RD_SLOT_PANELS]));
}
