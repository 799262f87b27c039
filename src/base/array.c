#include "base/array.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/float_mode.h"
#include "base/half.h"
#include "base/sizes.h"

static const struct {
    const char *name;
    int bytes;
    double lowest, past_highest; /* of an integer type */
} types[] = {[RADDLE_F32] = {"f32", 4, 0, 0},
             [RADDLE_F16] = {"f16", 2, 0, 0},
             [RADDLE_BF16] = {"bf16", 2, 0, 0},
             [RADDLE_U8] = {"u8", 1, 0, 256},
             [RADDLE_I8] = {"i8", 1, -128, 128},
             [RADDLE_F64] = {"f64", 8, 0, 0},
             [RADDLE_I32] = {"i32", 4, -0x1p31, 0x1p31},
             [RADDLE_I64] = {"i64", 8, -0x1p63, 0x1p63},
             [RADDLE_C32] = {"c32", 8, 0, 0},
             [RADDLE_C64] = {"c64", 16, 0, 0}};

static bool is_type(raddle_type type) { return (unsigned)type < (unsigned)RD_COUNT(types); }

const char *raddle_type_name(raddle_type type) { return is_type(type) ? types[type].name : NULL; }

int64_t raddle_type_bytes(raddle_type type) { return is_type(type) ? types[type].bytes : 0; }

raddle_status rd_array_read_anywhere(const raddle_array *given, const char *what, raddle_array *out) {
    if (!given) return rd_fail(RADDLE_INVALID, "the array of %s is NULL", what);
    RD_TRY(rd_read_sized(out, sizeof *out, given, "raddle_array"));
    if (!is_type(out->type)) return rd_fail(RADDLE_INVALID, "the %s have unknown type %d", what, (int)out->type);
    if (out->type == RADDLE_C32 || out->type == RADDLE_C64)
        return rd_fail(RADDLE_INVALID, "the %s are %s; only the BLAS takes complex types", what, types[out->type].name);
    int64_t packed, bytes;
    if (!rd_multiply(out->columns, types[out->type].bytes, &packed) ||
        !rd_multiply(out->rows, rd_max(packed, out->row_bytes), &bytes))
        return rd_fail(RADDLE_INVALID, "the %s have an impossible shape, %" PRId64 " by %" PRId64, what, out->rows,
                       out->columns);
    if (out->row_bytes == 0) out->row_bytes = packed;
    if (out->row_bytes < packed)
        return rd_fail(RADDLE_INVALID, "the %s have row_bytes %" PRId64 ", but a row takes %" PRId64, what,
                       out->row_bytes, packed);
    if (out->buffer ? out->data != NULL : out->offset != 0)
        return rd_fail(RADDLE_INVALID, "the %s must have either data, or a buffer and an offset", what);
    if (!out->data && !out->buffer && out->rows > 0 && packed > 0)
        return rd_fail(RADDLE_INVALID, "the %s have NULL data", what);
    return RADDLE_OK;
}

raddle_status rd_array_read(const raddle_array *given, const char *what, raddle_array *out) {
    RD_TRY(rd_array_read_anywhere(given, what, out));
    return out->buffer ? rd_fail(RADDLE_INVALID, "this call takes the %s only in host memory", what) : RADDLE_OK;
}

static raddle_status check_shape(const raddle_array *array, const char *what, int64_t rows, int64_t columns) {
    if (array->rows == rows && array->columns == columns) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "the %s are %" PRId64 " by %" PRId64 "; they must be %" PRId64 " by %" PRId64, what,
                   array->rows, array->columns, rows, columns);
}

raddle_status rd_array_check_result(const raddle_array *array, const char *what, raddle_type type, int64_t rows,
                                    int64_t columns) {
    RD_TRY(check_shape(array, what, rows, columns));
    if (array->type == type) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "the %s are %s; they must be %s", what, types[array->type].name, types[type].name);
}

raddle_status rd_array_read_shaped(const raddle_array *given, const char *what, int64_t rows, int64_t columns,
                                   raddle_array *out) {
    RD_TRY(rd_array_read(given, what, out));
    return check_shape(out, what, rows, columns);
}

raddle_status rd_array_read_result(const raddle_array *given, const char *what, raddle_type type, int64_t rows,
                                   int64_t columns, raddle_array *out) {
    RD_TRY(rd_array_read(given, what, out));
    return rd_array_check_result(out, what, type, rows, columns);
}

raddle_array rd_array_rows(const raddle_array *array, int64_t first, int64_t count) {
    raddle_array piece = *array;
    if (array->buffer) piece.offset += first * array->row_bytes;
    else if (first) piece.data = (char *)array->data + first * array->row_bytes;
    piece.rows = count;
    return piece;
}

bool rd_array_is_packed(const raddle_array *array) {
    return array->rows <= 1 || array->row_bytes == array->columns * types[array->type].bytes;
}

typedef union {
    float f32;
    double f64;
    uint16_t u16;
    uint8_t u8;
    int8_t i8;
    int32_t i32;
    int64_t i64;
} element;

static double load(const char *at, raddle_type type) {
    element e;
    switch (type) {
    case RADDLE_F32: memcpy(&e, at, 4); return e.f32;
    case RADDLE_F16: memcpy(&e, at, 2); return rd_half_to_float(e.u16);
    case RADDLE_BF16: memcpy(&e, at, 2); return rd_bfloat_to_float(e.u16);
    case RADDLE_U8: memcpy(&e, at, 1); return e.u8;
    case RADDLE_I8: memcpy(&e, at, 1); return e.i8;
    case RADDLE_F64: memcpy(&e, at, 8); return e.f64;
    case RADDLE_I32: memcpy(&e, at, 4); return e.i32;
    default: memcpy(&e, at, 8); return (double)e.i64;
    }
}

/* An i64 that a double cannot hold is rounded to odd, so that a narrower type still gets the nearest value. */
static double load_to_round_again(const char *at) {
    int64_t value;
    memcpy(&value, at, sizeof value);
    const bool is_wide = value > INT64_C(1) << 53 || value < -(INT64_C(1) << 53);
    return (double)(is_wide && (value & 0x3ff) ? (value & ~INT64_C(0x3ff)) | 0x400 : value);
}

/* Rounds once, to nearest even, into a 16-bit format with `fraction` stored bits. */
static uint16_t narrow(double value, int fraction) {
    const int bias = (1 << (14 - fraction)) - 1, infinity = (2 * bias + 1) << fraction;
    const int sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value)) return (uint16_t)(sign | infinity | (isnan(value) ? 1 << (fraction - 1) : 0));
    const int exponent = (int)rd_max(value == 0 ? -bias : ilogb(value), 1 - bias);
    const int64_t steps = llrint(ldexp(fabs(value), fraction - exponent)); /* a carry moves into the exponent */
    return (uint16_t)(sign | rd_min(((int64_t)(exponent + bias - 1) << fraction) + steps, infinity));
}

static bool store(char *at, raddle_type type, double value) {
    const bool is_integer = types[type].past_highest > 0;
    if (is_integer && !(value >= types[type].lowest && value < types[type].past_highest && value == trunc(value)))
        return false;
    element e;
    switch (type) {
    case RADDLE_F32: e.f32 = (float)value, memcpy(at, &e, 4); break;
    case RADDLE_F16: e.u16 = narrow(value, 10), memcpy(at, &e, 2); break;
    case RADDLE_BF16: e.u16 = narrow(value, 7), memcpy(at, &e, 2); break;
    case RADDLE_U8: e.u8 = (uint8_t)value, memcpy(at, &e, 1); break;
    case RADDLE_I8: e.i8 = (int8_t)value, memcpy(at, &e, 1); break;
    case RADDLE_F64: memcpy(at, &value, 8); break;
    case RADDLE_I32: e.i32 = (int32_t)value, memcpy(at, &e, 4); break;
    default: e.i64 = (int64_t)value, memcpy(at, &e, 8); break;
    }
    return true;
}

static raddle_status convert_row(const raddle_array *from, const raddle_array *to, int64_t row, int64_t first_row) {
    const char *source = (const char *)from->data + row * from->row_bytes;
    char *target = (char *)to->data + row * to->row_bytes;
    if (from->type == to->type) {
        memcpy(target, source, (size_t)(from->columns * types[from->type].bytes));
        return RADDLE_OK;
    }
    for (int64_t j = 0; j < from->columns; j++) {
        const char *at = source + j * types[from->type].bytes;
        const double value =
            from->type == RADDLE_I64 && to->type != RADDLE_F64 ? load_to_round_again(at) : load(at, from->type);
        if (!store(target + j * types[to->type].bytes, to->type, value))
            return rd_fail(RADDLE_INVALID, "%.17g, in row %" PRId64 " and column %" PRId64 " (from 0), does not fit %s",
                           value, first_row + row, j, types[to->type].name);
    }
    return RADDLE_OK;
}

raddle_status rd_array_convert(const raddle_array *from, const raddle_array *to, int64_t first_row) {
    raddle_array source, target;
    RD_TRY(rd_array_read(from, "values to convert", &source));
    RD_TRY(rd_array_read(to, "converted values", &target));
    if (source.rows != target.rows || source.columns != target.columns)
        return rd_fail(RADDLE_INVALID, "cannot convert %" PRId64 " by %" PRId64 " values into %" PRId64 " by %" PRId64,
                       source.rows, source.columns, target.rows, target.columns);
    raddle_status status = RADDLE_OK;
    const uint64_t mode = rd_float_mode_enter();
    for (int64_t row = 0; row < source.rows && source.columns > 0 && status == RADDLE_OK; row++)
        status = convert_row(&source, &target, row, first_row);
    rd_float_mode_leave(mode);
    return status;
}

raddle_status raddle_array_convert(const raddle_array *from, const raddle_array *to) {
    return rd_array_convert(from, to, 0);
}

void rd_normalise(float *values, int64_t count) {
    double square = 0;
    for (int64_t j = 0; j < count; j++) square += (double)values[j] * values[j];
    for (int64_t j = 0; j < count && square > 0; j++) values[j] = (float)(values[j] / sqrt(square));
}
