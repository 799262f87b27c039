/* Checks on the caller's arrays. */
#ifndef RD_BASE_ARRAY_H
#define RD_BASE_ARRAY_H

#include <stdbool.h>

#include <raddle/array.h>

/* Checks `given` and copies it, with row_bytes filled in. `what` names it in messages. */
raddle_status rd_array_read(const raddle_array *given, const char *what, raddle_array *out);

/* The same, but it may be in a buffer, which the caller checks. */
raddle_status rd_array_read_anywhere(const raddle_array *given, const char *what, raddle_array *out);

/* rd_array_read for an array that must have this shape, and for a result, which must also have this type. */
raddle_status rd_array_read_shaped(const raddle_array *given, const char *what, int64_t rows, int64_t columns,
                                   raddle_array *out);
raddle_status rd_array_read_result(const raddle_array *given, const char *what, raddle_type type, int64_t rows,
                                   int64_t columns, raddle_array *out);

/* Those tests alone. */
raddle_status rd_array_check_result(const raddle_array *array, const char *what, raddle_type type, int64_t rows,
                                    int64_t columns);

/* Rows `first` to `first + count` of an array that rd_array_read gave. */
raddle_array rd_array_rows(const raddle_array *array, int64_t first, int64_t count);

/* Packed rows on the host, as rd_array_read would give them. */
static inline raddle_array rd_packed_array(const void *data, raddle_type type, int64_t rows, int64_t columns) {
    raddle_array array = raddle_host_array(data, type, rows, columns);
    array.row_bytes = columns * raddle_type_bytes(type);
    return array;
}

bool rd_array_is_packed(const raddle_array *array);

/* raddle_array_convert for a piece of a larger array: messages count rows from `first_row`. */
raddle_status rd_array_convert(const raddle_array *from, const raddle_array *to, int64_t first_row);

/* Scales the values to length 1, unless they are all 0. */
void rd_normalise(float *values, int64_t count);

#endif
