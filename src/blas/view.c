#include "blas/view.h"

#include "base/error.h"
#include "base/sizes.h"

static bool is_within_limit(int64_t value) { return value >= -RD_LARGEST_PLACE && value <= RD_LARGEST_PLACE; }

static bool product_is_within_limit(int64_t a, int64_t b) {
    int64_t product;
    return !__builtin_mul_overflow(a, b, &product) && is_within_limit(product);
}

static const char *fault_of_flags(uint64_t flags) {
    if ((flags & RD_TRIANGLE) == RD_TRIANGLE) return "is both RADDLE_LOWER and RADDLE_UPPER";
    if ((flags & RD_MIRRORED) == RD_MIRRORED) return "is both RADDLE_SYMMETRIC and RADDLE_HERMITIAN";
    if ((flags & RD_BANDED) && (flags & RD_PACKED)) return "is both RADDLE_BANDED and RADDLE_PACKED";
    if ((flags & RD_MIRRORED) && (flags & RD_UNIT_DIAGONAL)) return "has RADDLE_UNIT_DIAGONAL, but is not triangular";
    if ((flags & (RD_MIRRORED | RD_UNIT_DIAGONAL | RD_PACKED)) && !(flags & RD_TRIANGLE))
        return "has flags that need RADDLE_LOWER or RADDLE_UPPER too";
    return NULL;
}

static raddle_status read_structure(const raddle_matrix *given, const char *name, rd_layout *out) {
    if (given->flags >= 2 * (uint64_t)RD_PACKED)
        return rd_fail(RADDLE_UNAVAILABLE, "%s has a flag that Raddle %s does not have", name, raddle_version());
    const char *fault = fault_of_flags(given->flags);
    if (fault) return rd_fail(RADDLE_INVALID, "%s %s", name, fault);
    if ((given->flags & RD_TRIANGLE) && given->rows != given->columns)
        return rd_fail(RADDLE_INVALID, "%s is %" PRId64 " by %" PRId64 "; a triangle must be square", name, given->rows,
                       given->columns);
    if (given->flags & RD_BANDED) {
        if (given->below < 0 || given->above < 0)
            return rd_fail(RADDLE_INVALID, "%s has below %" PRId64 " and above %" PRId64 "; neither may be negative",
                           name, given->below, given->above);
        out->below = rd_min(given->below, given->rows);
        out->above = rd_min(given->above, given->columns);
    }
    if (given->flags & RD_LOWER) out->above = 0;
    if (given->flags & RD_UPPER) out->below = 0;
    return RADDLE_OK;
}

/* Whether the columns are contiguous, and too far apart to share an element. */
static bool has_columns(rd_layout matrix) {
    return matrix.row_step == 1 && matrix.column_step >= rd_min(matrix.rows, matrix.below + matrix.above);
}

static raddle_status read_steps(const char *name, rd_layout *matrix) {
    if (matrix->flags & RD_PACKED) {
        if ((matrix->row_step == 1 && matrix->column_step == 0) || (matrix->row_step == 0 && matrix->column_step == 1))
            return RADDLE_OK;
        return rd_fail(RADDLE_INVALID, "%s is packed, so its row_step and column_step must be 1 and 0, or 0 and 1",
                       name);
    }
    if (!(matrix->flags & RD_BANDED) && (matrix->rows == 1 || matrix->columns == 1)) { /* one step leads nowhere */
        if (matrix->rows == 1) matrix->row_step = 1;
        if (matrix->columns == 1) matrix->column_step = matrix->row_step == 1 ? matrix->rows : 1;
        return RADDLE_OK;
    }
    if (has_columns(*matrix) || has_columns(rd_transposed(*matrix))) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID,
                   "%s is %" PRId64 " by %" PRId64 " with row_step %" PRId64 " and column_step %" PRId64
                   "; one step must be 1, and the other must pass a whole row or column",
                   name, matrix->rows, matrix->columns, matrix->row_step, matrix->column_step);
}

static bool is_addressable(const rd_layout *matrix) {
    const int64_t width = rd_min(matrix->columns, matrix->below + matrix->above + 1);
    return is_within_limit(matrix->offset) && is_within_limit(matrix->batch_step) &&
           product_is_within_limit(matrix->rows, matrix->row_step) &&
           product_is_within_limit(matrix->columns, matrix->column_step) &&
           product_is_within_limit(matrix->rows, width);
}

raddle_status rd_view_read(const raddle_matrix *given, const char *name, rd_operand *out) {
    if ((unsigned)given->type >= RD_TYPE_COUNT)
        return rd_fail(RADDLE_INVALID, "%s has unknown type %d", name, (int)given->type);
    if (given->rows < 0 || given->columns < 0 || given->rows > RD_LARGEST_PLACE || given->columns > RD_LARGEST_PLACE)
        return rd_fail(RADDLE_INVALID, "%s has an impossible shape, %" PRId64 " by %" PRId64, name, given->rows,
                       given->columns);
    rd_layout *layout = &out->layout;
    out->memory = (rd_buffer){0};
    out->type = given->type;
    *layout = (rd_layout){given->offset, given->rows,    given->columns,    given->row_step, given->column_step,
                          given->rows,   given->columns, given->batch_step, given->flags};
    if (!rd_is_general(*layout)) RD_TRY(read_structure(given, name, layout));
    if (!rd_is_complex(given->type)) {
        layout->flags &= ~(uint64_t)RD_CONJUGATE;
        if (layout->flags & RD_HERMITIAN) layout->flags ^= RD_MIRRORED;
    }
    if (rd_is_empty(layout)) return RADDLE_OK;
    RD_TRY(read_steps(name, layout));
    if (is_addressable(layout)) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "%s has sizes, steps or an offset that lead beyond 2^56 elements", name);
}

static bool holds(const rd_layout *view, int64_t place) {
    const rd_range span = rd_span_of(view);
    if (place < span.first || place >= span.end) return false;
    if (view->flags & RD_PACKED) return !(view->flags & RD_UNIT_DIAGONAL);
    const int64_t distance = place - view->offset;
    if (rd_is_vector(view)) {
        const int64_t step = view->rows > 1 ? view->row_step : view->column_step;
        return step == 0 || step == 1 || distance % step == 0;
    }
    const rd_layout matrix = has_columns(*view) ? *view : rd_transposed(*view);
    /* A band's columns start one row further down each. */
    const bool is_skewed = matrix.column_step < matrix.rows;
    const int64_t j = is_skewed ? (distance + matrix.above) / (matrix.column_step + 1) : distance / matrix.column_step;
    const int64_t i = distance - j * matrix.column_step;
    return i >= 0 && i < matrix.rows && j < matrix.columns && rd_is_stored(matrix, i, j) &&
           !(i == j && (matrix.flags & RD_UNIT_DIAGONAL));
}

static bool holds_corner(const rd_layout *view, const rd_layout *other) {
    const rd_range span = rd_span_of(other);
    return !(other->flags & RD_UNIT_DIAGONAL) && (holds(view, span.first) || holds(view, span.end - 1));
}

bool rd_views_meet(const rd_layout *a, const rd_layout *b) { return holds_corner(a, b) || holds_corner(b, a); }
