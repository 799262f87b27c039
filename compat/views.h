/* The classic storage schemes as Raddle's views. Each notes in the plan if its array's step is not allowed. */
#ifndef COMPAT_VIEWS_H
#define COMPAT_VIEWS_H

#include <math.h>

#include "plan.h"

static inline void blas_require(blas_plan *plan, bool holds, blas_fault fault) {
    plan->faults |= (uint32_t)!holds << fault;
}

static inline const blas_array *blas_array_of(const blas_call *call, char name) {
    switch (name) {
    case 'a': return &call->a;
    case 'b': return &call->b;
    case 'x': return &call->x;
    case 'y': return &call->y;
    default: return &call->c;
    }
}

/* The plan's next operand, in memory that has `lines` of `length` elements, each a step after the last. */
static inline blas_operand *blas_next_operand(const blas_call *call, blas_plan *plan, char name, int64_t lines,
                                              int64_t length) {
    const blas_array *array = blas_array_of(call, name);
    blas_operand *operand = &plan->operands[plan->operand_count++];
    operand->view = raddle_host_matrix(array->memory, call->type, 0, 0);
    operand->view.offset = array->offset;
    operand->name = name;
    operand->step = array->step;
    operand->end = (double)array->offset + fabs((double)array->step) * (double)(lines - 1) + (double)length;
    return operand;
}

/* A column. With a negative increment, its first element is the last in memory. */
static inline raddle_matrix *blas_vector(const blas_call *call, blas_plan *plan, char name, int64_t length) {
    const int64_t step = blas_array_of(call, name)->step;
    raddle_matrix *view = &blas_next_operand(call, plan, name, length, 1)->view;
    view->rows = length;
    view->columns = 1;
    view->row_step = step;
    if (step < 0) view->offset -= step * (length - 1);
    return view;
}

/* The same for level 2, which refuses an increment of zero. */
static inline raddle_matrix *blas_moving_vector(const blas_call *call, blas_plan *plan, char name, int64_t length) {
    blas_require(plan, blas_array_of(call, name)->step != 0, name == 'x' ? BLAS_BAD_INCX : BLAS_BAD_INCY);
    return blas_vector(call, plan, name, length);
}

static inline void blas_lay_out(const blas_call *call, int64_t rows, int64_t columns, int64_t step,
                                raddle_matrix *view) {
    view->rows = rows;
    view->columns = columns;
    view->row_step = call->layout == BLAS_ROW_MAJOR ? step : 1;
    view->column_step = call->layout == BLAS_ROW_MAJOR ? 1 : step;
}

static inline raddle_matrix *blas_dense(const blas_call *call, blas_plan *plan, char name, int64_t rows,
                                        int64_t columns) {
    const bool by_rows = call->layout == BLAS_ROW_MAJOR;
    const int64_t step = blas_array_of(call, name)->step, length = by_rows ? columns : rows;
    blas_require(plan, step >= length && step >= 1, (blas_fault)(BLAS_BAD_LDA + name - 'a'));
    raddle_matrix *view = &blas_next_operand(call, plan, name, by_rows ? rows : columns, length)->view;
    blas_lay_out(call, rows, columns, step, view);
    return view;
}

/* A band's lines start one element later each, so it is a dense matrix with a step of one less. */
static inline raddle_matrix *blas_band(const blas_call *call, blas_plan *plan, int64_t rows, int64_t columns,
                                       int64_t below, int64_t above) {
    const bool by_rows = call->layout == BLAS_ROW_MAJOR;
    blas_require(plan, call->a.step > below + above, BLAS_BAD_LDA);
    raddle_matrix *view = &blas_next_operand(call, plan, 'a', by_rows ? rows : columns, below + above + 1)->view;
    blas_lay_out(call, rows, columns, call->a.step - 1, view);
    view->offset += by_rows ? below : above;
    view->flags = RADDLE_BANDED;
    view->below = below;
    view->above = above;
    return view;
}

static inline raddle_matrix *blas_packed(const blas_call *call, blas_plan *plan, int64_t order) {
    blas_operand *operand = blas_next_operand(call, plan, 'a', 1, 0);
    operand->end += (double)order * (double)(order + 1) / 2;
    blas_lay_out(call, order, order, 0, &operand->view);
    return &operand->view;
}

/* The square matrix that the routine is named after, of which one triangle is stored. */
static inline raddle_matrix *blas_triangle(const blas_call *call, blas_plan *plan, char name, int64_t order) {
    const bool is_lower = call->uplo == BLAS_LOWER;
    raddle_matrix *view;
    if (call->structure & RADDLE_PACKED) view = blas_packed(call, plan, order);
    else if (!(call->structure & RADDLE_BANDED)) view = blas_dense(call, plan, name, order, order);
    else view = blas_band(call, plan, order, order, is_lower ? call->k : 0, is_lower ? 0 : call->k);
    view->flags = call->structure | (is_lower ? RADDLE_LOWER : RADDLE_UPPER);
    if (call->diag == BLAS_UNIT) view->flags |= RADDLE_UNIT_DIAGONAL;
    return view;
}

/* Applies a `trans` option to the view, and gives it back. */
static inline raddle_matrix *blas_turn(int64_t trans, raddle_matrix *view) {
    if (trans != BLAS_AS_STORED) *view = raddle_transposed(*view);
    if (trans == BLAS_ADJOINT && blas_is_complex(view->type)) view->flags ^= RADDLE_CONJUGATE;
    return view;
}

/* A dense matrix that has this shape once it is turned. */
static inline raddle_matrix *blas_turned(const blas_call *call, blas_plan *plan, char name, int64_t trans, int64_t rows,
                                         int64_t columns) {
    const bool is_turned = trans != BLAS_AS_STORED;
    return blas_turn(trans, blas_dense(call, plan, name, is_turned ? columns : rows, is_turned ? rows : columns));
}

#endif
