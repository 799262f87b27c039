#include "search/transform/matrix.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/kernels/shapes.h"

enum { LEFT_SLOT, RIGHT_SLOT, OUT_SLOT };

enum {
    MOST_DEPTH = 800, /* of one launch: a panel and its rows stay in the cache, and rounding errors stay small */
    FEW_TILES_PER_UNIT = 8,
    LONE_GROUP_WORK = 1 << 16 /* fma that are done before another thread could wake */
};

/* A matrix is copied in squares of RD_PANEL, and zeros fill what it does not cover of `rows` by `columns`. */
typedef struct {
    rd_matrix from;
    float *to;
    int64_t rows, columns;
    int64_t row_step, panel_step;
} layout;

static void copy_square(void *context, int64_t square) {
    const layout *plan = context;
    const rd_matrix *m = &plan->from;
    const int64_t across = rd_divide_up(plan->columns, RD_PANEL), top = square / across * RD_PANEL,
                  left = square % across * RD_PANEL;
    const int64_t rows = rd_clamp(m->rows - top, 0, RD_PANEL), columns = rd_clamp(m->columns - left, 0, RD_PANEL);
    float *to = plan->to + square % across * plan->panel_step + top * plan->row_step;
    if (rows < RD_PANEL || columns < RD_PANEL)
        for (int64_t i = 0; i < rd_min(RD_PANEL, plan->rows - top); i++)
            memset(to + i * plan->row_step, 0, (size_t)rd_min(RD_PANEL, plan->columns - left) * sizeof(float));
    if (!rows || !columns) return;
    const float *from = m->values + top * m->row_step + left * m->column_step;
    if (m->column_step == 1) {
        for (int64_t i = 0; i < rows; i++)
            memcpy(to + i * plan->row_step, from + i * m->row_step, (size_t)columns * sizeof(float));
        return;
    }
    int64_t j = 0;
    for (; j + 4 <= columns; j += 4)
        for (int64_t i = 0; i < rows; i++)
            for (int64_t k = j; k < j + 4; k++) to[i * plan->row_step + k] = from[k * m->column_step + i];
    for (; j < columns; j++)
        for (int64_t i = 0; i < rows; i++) to[i * plan->row_step + j] = from[j * m->column_step + i];
}

static void lay_out(rd_pool *pool, layout plan) {
    rd_pool_run(pool, rd_divide_up(plan.rows, RD_PANEL) * rd_divide_up(plan.columns, RD_PANEL), copy_square, &plan);
}

int64_t rd_panel_values(int64_t rows, int64_t columns) {
    return rd_round_up(rows, RD_DEPTH_STEP) * rd_round_up(columns, RD_PANEL);
}

void rd_make_panels(rd_pool *pool, rd_matrix right, float *panels) {
    const int64_t depth = rd_round_up(right.rows, RD_DEPTH_STEP);
    lay_out(pool, (layout){right, panels, depth, rd_round_up(right.columns, RD_PANEL), RD_PANEL, depth * RD_PANEL});
}

raddle_status rd_queue_multiply(rd_queue *queue, rd_multiplication shape, const rd_buffer *left, const rd_buffer *right,
                                const rd_buffer *out) {
    const int64_t panels = rd_divide_up(shape.columns, RD_PANEL),
                  units = raddle_device_describe(queue->device)->compute_units;
    const bool is_few =
        shape.addend == RD_ADD_BIAS && (shape.rows <= 2 || shape.rows * panels <= FEW_TILES_PER_UNIT * units);
    int64_t groups = (is_few ? shape.rows : rd_divide_up(shape.rows, RD_MULTIPLY_ROWS)) * panels;
    if (shape.rows * shape.columns * shape.depth <= LONE_GROUP_WORK && rd_device_can(queue->device, RD_CAN_BORROW))
        groups = rd_min(groups, 1);
    const rd_kernel *kernel;
    RD_TRY(rd_kernel_get(queue->device, &rd_multiply_source, is_few ? "multiply_few" : "multiply", NULL, &kernel));
    return rd_launch(queue, kernel, rd_min(groups, INT32_MAX), RD_VALUE(shape), RD_BUFFER(*left), RD_BUFFER(*right),
                     RD_BUFFER(*out));
}

void rd_multiplier_free(rd_multiplier *with) {
    free(with->stage);
    *with = (rd_multiplier){.queue = with->queue};
}

static int64_t bytes_of(int64_t values) { return values * (int64_t)sizeof(float); }

static raddle_status make_room(rd_multiplier *with, int64_t left, int64_t right, int64_t out) {
    RD_TRY(rd_queue_reserve_slot(with->queue, LEFT_SLOT, bytes_of(left)));
    RD_TRY(rd_queue_reserve_slot(with->queue, RIGHT_SLOT, bytes_of(right)));
    RD_TRY(rd_queue_reserve_slot(with->queue, OUT_SLOT, bytes_of(out)));
    const int64_t values = rd_max(rd_max(left, right), out);
    if (values <= with->stage_values) return RADDLE_OK;
    rd_multiplier_free(with);
    with->stage = rd_allocate_aligned(bytes_of(values));
    if (!with->stage) return RADDLE_NO_MEMORY;
    with->stage_values = values;
    return RADDLE_OK;
}

static raddle_status product(rd_multiplier *with, rd_matrix left, rd_matrix right, bool is_upper, float *out) {
    rd_queue *queue = with->queue;
    rd_pool *pool = rd_device_pool(queue->device);
    const rd_buffer *slots = queue->scratch;
    const int64_t depth = left.columns,
                  piece = rd_round_up(rd_divide_up(depth, rd_divide_up(depth, MOST_DEPTH)), RD_LANES);
    rd_multiplication shape = {.rows = left.rows,
                               .columns = (i32)right.columns,
                               .left_pitch = (i32)piece,
                               .out_pitch = (i32)rd_round_up(right.columns, RD_LANES),
                               .is_upper = is_upper};
    const int64_t out_values = shape.rows * shape.out_pitch;
    RD_TRY(make_room(with, shape.rows * piece, rd_panel_values(piece, right.columns), out_values));
    if (is_upper) RD_TRY(rd_fill(queue, &slots[OUT_SLOT], 0, 0, bytes_of(out_values)));
    for (int64_t first = 0; first < depth; first += piece) {
        rd_matrix some_left = left, some_right = right;
        some_left.values += first * left.column_step;
        some_right.values += first * right.row_step;
        some_left.columns = some_right.rows = rd_min(piece, depth - first);
        shape.depth = (i32)rd_round_up(some_right.rows, RD_DEPTH_STEP);
        shape.addend = first ? RD_ADD_OLD : RD_ADD_NOTHING;
        lay_out(pool, (layout){some_left, with->stage, shape.rows, piece, piece, RD_PANEL});
        RD_TRY(rd_upload(queue, &slots[LEFT_SLOT], 0, with->stage, bytes_of(shape.rows * piece)));
        rd_make_panels(pool, some_right, with->stage);
        RD_TRY(rd_upload(queue, &slots[RIGHT_SLOT], 0, with->stage,
                         bytes_of(rd_panel_values(shape.depth, right.columns))));
        RD_TRY(rd_queue_multiply(queue, shape, &slots[LEFT_SLOT], &slots[RIGHT_SLOT], &slots[OUT_SLOT]));
    }
    if (shape.out_pitch == shape.columns) return rd_download(queue, out, &slots[OUT_SLOT], 0, bytes_of(out_values));
    RD_TRY(rd_download(queue, with->stage, &slots[OUT_SLOT], 0, bytes_of(out_values)));
    const rd_matrix padded = {with->stage, shape.rows, shape.columns, shape.out_pitch, 1};
    lay_out(pool, (layout){padded, out, shape.rows, shape.columns, shape.columns, RD_PANEL});
    return RADDLE_OK;
}

raddle_status rd_matrix_product(rd_multiplier *with, rd_matrix left, rd_matrix right, float *out) {
    return product(with, left, right, false, out);
}

raddle_status rd_matrix_gram(rd_multiplier *with, rd_matrix rows, float *out) {
    RD_TRY(product(with, rows, rd_transposed(rows), true, out));
    const int64_t n = rows.rows, band = 16;
    for (int64_t top = 0; top < n; top += band)
        for (int64_t j = top + 1; j < n; j++)
            for (int64_t i = top; i < rd_min(top + band, j); i++) out[j * n + i] = out[i * n + j];
    return RADDLE_OK;
}
