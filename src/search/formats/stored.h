/* Arrays as binary files store them, and the way between those and raddle_array. */
#ifndef RD_SEARCH_FORMATS_STORED_H
#define RD_SEARCH_FORMATS_STORED_H

#include "search/formats/format.h"

enum { RD_MAX_AXES = 32 };

/* An element, in NumPy's terms: 'f' is a float, 'i' and 'u' are integers, and 'V' is a bfloat16. */
typedef struct {
    char kind;
    int bytes;
} rd_element;

/* The first axis counts the vectors; the others, such as an image's height and width, make up one vector. */
typedef struct {
    rd_element element;
    bool big_endian, first_axis_fastest;
    int axes;
    int64_t shape[RD_MAX_AXES];
} rd_stored;

rd_element rd_element_of(raddle_type type);

/* The type that holds such elements; false if there is none. */
bool rd_element_type(rd_element element, raddle_type *type);

/* Sets the shape and type of the file's vectors, and gives the bytes that they take in the file. */
raddle_status rd_stored_measure(const rd_reading *reading, const rd_stored *stored, int64_t *bytes);

/* Gives measured vectors their values: a view of `data` if that can be used as it is, else a copy. */
raddle_status rd_stored_take(const rd_reading *reading, const rd_stored *stored, const char *data);

/* Both steps, for an array that must fill the file from `offset` to its end. */
raddle_status rd_stored_read(const rd_reading *reading, const rd_stored *stored, int64_t offset);

/* Gives measured vectors memory of their own, unless they are too large for the machine. */
raddle_status rd_values_allocate(const rd_reading *reading);

/* Calls `write` with each row in turn, converted to `type`, and reports progress. It may change the values. */
typedef raddle_status rd_row_fn(const rd_writing *writing, int64_t row, void *values, void *context);
raddle_status rd_write_each_row(const rd_writing *writing, raddle_type type, rd_row_fn *write, void *context);

/* Writes all rows, packed and little-endian. */
raddle_status rd_write_packed(const rd_writing *writing);

/* Fails if the format cannot count so many rows or columns. */
raddle_status rd_check_counts(const rd_writing *writing, int64_t most_rows, int64_t most_columns);

void rd_reverse_bytes(void *element, int64_t bytes);

#endif
