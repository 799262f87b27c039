/* Products of f32 matrices, on the device. */
#ifndef RD_SEARCH_MATRIX_H
#define RD_SEARCH_MATRIX_H

#include "device/kernel.h"
#include "search/kernels/panels.h"

extern const rd_source rd_multiply_source;

/* A view of host memory. Steps count floats, and one of them is 1. */
typedef struct {
    const float *values;
    int64_t rows, columns, row_step, column_step;
} rd_matrix;

static inline rd_matrix rd_packed(const float *values, int64_t rows, int64_t columns) {
    return (rd_matrix){values, rows, columns, columns, 1};
}

static inline rd_matrix rd_transposed(rd_matrix m) {
    return (rd_matrix){m.values, m.columns, m.rows, m.column_step, m.row_step};
}

/* The floats of a product's right side, once its columns are in panels, and putting them there. */
int64_t rd_panel_values(int64_t rows, int64_t columns);
void rd_make_panels(rd_pool *pool, rd_matrix right, float *panels);

raddle_status rd_queue_multiply(rd_queue *queue, rd_multiplication shape, const rd_buffer *left, const rd_buffer *right,
                                const rd_buffer *out);

/* Multiplies host matrices, through three of the queue's scratch slots. Start from {queue}. */
typedef struct {
    rd_queue *queue;
    float *stage;
    int64_t stage_values;
} rd_multiplier;

void rd_multiplier_free(rd_multiplier *with);

/* `out` is packed, and may be where either side is. */
raddle_status rd_matrix_product(rd_multiplier *with, rd_matrix left, rd_matrix right, float *out);

/* The product of each row with each, for half the work. */
raddle_status rd_matrix_gram(rd_multiplier *with, rd_matrix rows, float *out);

#endif
