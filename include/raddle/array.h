/* A view of the caller's two-dimensional array. It owns nothing. */
#ifndef RADDLE_ARRAY_H
#define RADDLE_ARRAY_H

#include <raddle/queue.h>

typedef enum {
    RADDLE_F32 = 0,
    RADDLE_F16 = 1,
    RADDLE_BF16 = 2,
    RADDLE_U8 = 3,
    RADDLE_I8 = 4,
    RADDLE_F64 = 5,
    RADDLE_I32 = 6,
    RADDLE_I64 = 7,
    RADDLE_C32 = 8, /* a real and an imaginary F32; only the BLAS takes complex types */
    RADDLE_C64 = 9, /* likewise of F64 */
    RADDLE_TYPE_MAX_ENUM = 0x7fffffff
} raddle_type;

typedef struct {
    uint32_t size;
    raddle_type type;
    void *data; /* host memory, of any alignment; written only where the array is a call's result */
    int64_t rows;
    int64_t columns;
    int64_t row_bytes; /* from the start of one row to the start of the next; 0 if the rows are packed */

    /* In place of `data`, for the calls that say so: packed rows, `offset` bytes into a buffer of the call's device.
     * Vectors there have one of the first five types, and ids are i64; a graph's arrays have any but the complex ones.
     * Work that uses them must have finished, as the call's has on return. */
    raddle_buffer *buffer;
    int64_t offset;
} raddle_array;

/* A view of packed rows in host memory. */
static inline raddle_array raddle_host_array(const void *data, raddle_type type, int64_t rows, int64_t columns) {
    raddle_array array = {sizeof(raddle_array), type, (void *)data, rows, columns, 0, 0, 0};
    return array;
}

/* "f32", "bf16" and so on; NULL for a value that is no type. */
RADDLE_API const char *raddle_type_name(raddle_type type);

/* Bytes in one element; 0 for a value that is no type. */
RADDLE_API int64_t raddle_type_bytes(raddle_type type);

/* Copies between arrays of one shape that do not overlap. A floating-point target gets the nearest value. An integer
 * target must hold every value exactly: otherwise the call fails, naming the first that does not fit, and the target's
 * content is unspecified. */
RADDLE_API raddle_status raddle_array_convert(const raddle_array *from, const raddle_array *to);

#endif
