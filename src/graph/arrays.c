/* Checking and listing arcs that come as arrays, from a caller or a binary file. */
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/sizes.h"
#include "graph/arcs.h"

enum { ROWS_PER_TASK = 1 << 16 };

/* NaN for an integer that a double cannot hold. */
static inline double value_at(const raddle_array *column, int64_t row) {
    const char *at = (const char *)column->data + row * column->row_bytes;
    union {
        int32_t i32;
        int64_t i64;
        float f32;
        double f64;
    } item;
    switch (column->type) {
    case RADDLE_I32: memcpy(&item, at, 4); return item.i32;
    case RADDLE_F32: memcpy(&item, at, 4); return item.f32;
    case RADDLE_F64: memcpy(&item, at, 8); return item.f64;
    case RADDLE_I64: memcpy(&item, at, 8); return rd_double_holds(item.i64) ? (double)item.i64 : NAN;
    default: {
        double value = NAN;
        const raddle_array from = rd_array_rows(column, row, 1), to = rd_packed_array(&value, RADDLE_F64, 1, 1);
        (void)rd_array_convert(&from, &to, row);
        return value;
    }
    }
}

static inline bool is_index(double value, int64_t limit) {
    return value >= 0 && value < (double)limit && value == (double)(int64_t)value;
}

/* Fills `ends` with numbers below `limit`, or else `weights`. */
typedef struct {
    raddle_array column;
    int64_t limit;
    uint32_t *ends;
    double *weights;
    _Atomic int64_t first_fault;
} reading;

static void read_rows(void *context, int64_t task) {
    reading *job = context;
    const raddle_array column = job->column;
    for (int64_t row = task * ROWS_PER_TASK, end = rd_min(row + ROWS_PER_TASK, column.rows); row < end; row++) {
        const double value = value_at(&column, row);
        if (job->ends ? !is_index(value, job->limit) : !isfinite(value)) {
            for (int64_t seen = job->first_fault; row < seen;)
                if (atomic_compare_exchange_weak(&job->first_fault, &seen, row)) break;
            return;
        }
        if (job->ends) job->ends[row] = (uint32_t)value;
        else job->weights[row] = value + 0.0;
    }
}

static int64_t first_fault(rd_pool *pool, reading *job) {
    job->first_fault = job->column.rows;
    rd_pool_run(pool, rd_divide_up(job->column.rows, ROWS_PER_TASK), read_rows, job);
    return job->first_fault;
}

static raddle_status read_ends(rd_pool *pool, const raddle_array *given, const char *what, int64_t count, reading job) {
    RD_TRY(rd_array_read_shaped(given, what, count, 1, &job.column));
    const int64_t row = first_fault(pool, &job);
    if (row == count) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "entry %" PRId64 " of the %s is %.17g; it must be a whole number from 0 to %" PRId64,
                   row, what, value_at(&job.column, row), job.limit - 1);
}

static raddle_status read_weights(rd_pool *pool, const raddle_array *given, const rd_arcs *arcs) {
    reading job = {.weights = arcs->weights};
    RD_TRY(rd_array_read_shaped(given, "weights", arcs->count, 1, &job.column));
    const int64_t row = first_fault(pool, &job);
    if (row == arcs->count) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "entry %" PRId64 " of the weights is %s", row,
                   given->type == RADDLE_I64 ? "an integer that a double cannot hold exactly" : "not finite");
}

raddle_status rd_arcs_of_ends(rd_pool *pool, const raddle_array *given, const char *what, const raddle_array *weights,
                              int64_t columns, rd_arcs *out) {
    *out = (rd_arcs){.is_weighted = weights != NULL};
    raddle_array heads;
    RD_TRY(rd_array_read(given, what, &heads));
    RD_TRY(rd_array_read_shaped(given, what, heads.rows, 1, &heads));
    RD_TRY(rd_arcs_reserve(out, heads.rows));
    out->count = heads.rows;
    RD_TRY(read_ends(pool, given, what, out->count, (reading){.limit = columns, .ends = out->to}));
    return weights ? read_weights(pool, weights, out) : RADDLE_OK;
}

raddle_status rd_arcs_add_starts(rd_pool *pool, const raddle_array *from, int64_t rows, const rd_arcs *out) {
    return read_ends(pool, from, "arcs' starts", out->count, (reading){.limit = rows, .ends = out->from});
}

raddle_status rd_arcs_add_offsets(const raddle_array *offsets, const rd_arcs *out) {
    raddle_array column;
    RD_TRY(rd_array_read(offsets, "offsets", &column));
    RD_TRY(rd_array_read_shaped(offsets, "offsets", column.rows, 1, &column));
    int64_t arc = 0;
    for (int64_t v = 0; v < column.rows; v++) {
        const double end = value_at(&column, v);
        if (!is_index(end, out->count + 1) || end < (double)arc || (v == 0 && end != 0) ||
            (v == column.rows - 1 && end != (double)out->count))
            return rd_fail(RADDLE_INVALID,
                           "entry %" PRId64 " of the offsets is %.17g; they must rise from 0 to the %" PRId64
                           " neighbours",
                           v, end, out->count);
        for (; arc < (int64_t)end; arc++) out->from[arc] = (uint32_t)(v - 1);
    }
    return RADDLE_OK;
}
