#include "search/formats/stored.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/sizes.h"

/* The first row of each type is the element that it is written as. */
static const struct {
    rd_element element;
    raddle_type type;
} elements[] = {{{'f', 4}, RADDLE_F32}, {{'f', 2}, RADDLE_F16}, {{'V', 2}, RADDLE_BF16}, {{'u', 1}, RADDLE_U8},
                {{'i', 1}, RADDLE_I8},  {{'f', 8}, RADDLE_F64}, {{'i', 4}, RADDLE_I32},  {{'i', 8}, RADDLE_I64},
                {{'i', 2}, RADDLE_I32}, {{'u', 2}, RADDLE_I32}, {{'u', 4}, RADDLE_I64},  {{'u', 8}, RADDLE_I64}};

rd_element rd_element_of(raddle_type type) {
    int i = 0;
    while (elements[i].type != type) i++;
    return elements[i].element;
}

bool rd_element_type(rd_element element, raddle_type *type) {
    for (int i = 0; i < RD_COUNT(elements); i++)
        if (elements[i].element.kind == element.kind && elements[i].element.bytes == element.bytes) {
            *type = elements[i].type;
            return true;
        }
    return false;
}

void rd_reverse_bytes(void *element, int64_t bytes) {
    for (char *low = element, *high = low + bytes - 1; low < high; low++, high--) {
        const char kept = *low;
        *low = *high;
        *high = kept;
    }
}

raddle_status rd_stored_measure(const rd_reading *reading, const rd_stored *stored, int64_t *bytes) {
    raddle_type type;
    if (!rd_element_type(stored->element, &type))
        return rd_bad_file(reading, "its values are %d bytes wide, which Raddle does not read", stored->element.bytes);
    if (stored->axes == 0) return rd_bad_file(reading, "%s", "it holds a single value, not an array");
    const bool one_row = stored->axes == 1 && reading->options.part == RADDLE_PART_QUERIES;
    const int64_t rows = one_row ? 1 : stored->shape[0];
    int64_t columns = 1, row_bytes = 0;
    bool fits = true;
    for (int axis = one_row ? 0 : 1; axis < stored->axes; axis++)
        fits &= rd_multiply(columns, stored->shape[axis], &columns);
    if (!fits || !rd_multiply(columns, raddle_type_bytes(type), &row_bytes) || !rd_multiply(rows, row_bytes, bytes))
        return rd_bad_file(reading, "%s", "its header gives a shape too large to be true");
    if (columns == 0) return rd_bad_file(reading, "%s", "its header gives vectors of 0 dimensions");
    *bytes = rows * columns * stored->element.bytes;
    reading->file->vectors = raddle_host_array(NULL, type, rows, columns);
    reading->file->vectors.row_bytes = row_bytes;
    return RADDLE_OK;
}

raddle_status rd_values_allocate(const rd_reading *reading) {
    raddle_vector_file *file = reading->file;
    if (file->vectors.rows > rd_host_memory_bytes() / file->vectors.row_bytes)
        return rd_fail(RADDLE_NO_MEMORY, "%s: its %" PRId64 " by %" PRId64 " values are more than memory can hold",
                       reading->path, file->vectors.rows, file->vectors.columns);
    file->vectors.data = file->values = rd_allocate(file->vectors.rows, file->vectors.row_bytes);
    return file->values ? RADDLE_OK : rd_fail(RADDLE_NO_MEMORY, "%s: %s", reading->path, raddle_last_error());
}

/* Where value `column` of the first vector lies when the first axis varies fastest, in elements. */
static int64_t transposed_offset(const rd_stored *stored, int64_t column) {
    int64_t offset = 0;
    for (int axis = stored->axes - 1; axis > 0; axis--) {
        offset = offset * stored->shape[axis] + column % stored->shape[axis];
        column /= stored->shape[axis];
    }
    return offset * stored->shape[0];
}

/* False if the value does not fit. */
static bool copy_element(const rd_stored *stored, const char *from, char *to, int64_t to_bytes) {
    const int bytes = stored->element.bytes;
    memcpy(to, from, (size_t)bytes);
    if (stored->big_endian) rd_reverse_bytes(to, bytes);
    const bool top_bit = to[bytes - 1] & 0x80;
    if (to_bytes > bytes && top_bit && stored->element.kind == 'i')
        memset(to + bytes, 0xff, (size_t)(to_bytes - bytes));
    return !(top_bit && stored->element.kind == 'u' && bytes == 8);
}

static raddle_status copy_values(const rd_reading *reading, const rd_stored *stored, const char *data) {
    enum { TILE_ROWS = 64 }; /* so that a transposed array is read and written in whole cache lines */
    RD_TRY(rd_values_allocate(reading));
    const raddle_array *to = &reading->file->vectors;
    const bool transposed = stored->first_axis_fastest && stored->axes > 1;
    const int64_t to_bytes = raddle_type_bytes(to->type), row_step = transposed ? 1 : to->columns;
    for (int64_t first = 0; first < to->rows; first += TILE_ROWS)
        for (int64_t column = 0; column < to->columns; column++) {
            const int64_t offset = transposed ? transposed_offset(stored, column) : column;
            for (int64_t row = first; row < rd_min(first + TILE_ROWS, to->rows); row++)
                if (!copy_element(stored, data + (offset + row * row_step) * stored->element.bytes,
                                  (char *)to->data + row * to->row_bytes + column * to_bytes, to_bytes))
                    return rd_bad_file(reading, "row %" PRId64 " (from 0) has an integer of 2^63 or more", row);
        }
    return RADDLE_OK;
}

raddle_status rd_stored_take(const rd_reading *reading, const rd_stored *stored, const char *data) {
    raddle_array *vectors = &reading->file->vectors;
    const rd_element own = rd_element_of(vectors->type);
    if (own.kind != stored->element.kind || own.bytes != stored->element.bytes ||
        (stored->big_endian && own.bytes > 1) || (stored->first_axis_fastest && stored->axes > 1))
        return copy_values(reading, stored, data);
    vectors->data = (void *)data;
    return RADDLE_OK;
}

raddle_status rd_stored_read(const rd_reading *reading, const rd_stored *stored, int64_t offset) {
    int64_t bytes;
    RD_TRY(rd_stored_measure(reading, stored, &bytes));
    const raddle_vector_file *file = reading->file;
    const int64_t present = file->bytes.size - offset;
    if (present != bytes)
        return rd_bad_file(reading,
                           "it is %s: its header gives %" PRId64 " by %" PRId64 " %s values, which take %" PRId64
                           " bytes, but %" PRId64 " follow",
                           present < bytes ? "cut short" : "too long", file->vectors.rows, file->vectors.columns,
                           raddle_type_name(file->vectors.type), bytes, present);
    return rd_stored_take(reading, stored, file->bytes.data + offset);
}

raddle_status rd_check_counts(const rd_writing *writing, int64_t most_rows, int64_t most_columns) {
    const bool too_tall = writing->vectors.rows > most_rows;
    if (!too_tall && writing->vectors.columns <= most_columns) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "%s: this format holds at most %" PRId64 " %s; use .npy", writing->path,
                   too_tall ? most_rows : most_columns, too_tall ? "rows" : "columns");
}

/* Rounding a fraction is what a narrow type is for. An infinity or a changed id is a loss. */
static raddle_status check_rounding(const raddle_array *from, const raddle_array *to, int64_t row, double *scratch) {
    const char from_kind = rd_element_of(from->type).kind, to_kind = rd_element_of(to->type).kind;
    if (to_kind == 'i' || to_kind == 'u' || to->type == from->type || to->type == RADDLE_F64) return RADDLE_OK;
    double *before = scratch, *after = scratch + from->columns;
    const raddle_array wide_from = raddle_host_array(before, RADDLE_F64, 1, from->columns);
    const raddle_array wide_to = raddle_host_array(after, RADDLE_F64, 1, from->columns);
    RD_TRY(raddle_array_convert(from, &wide_from));
    RD_TRY(raddle_array_convert(to, &wide_to));
    for (int64_t j = 0; j < from->columns; j++)
        if (before[j] != after[j] && (from_kind == 'i' || isinf(after[j])))
            return rd_fail(RADDLE_INVALID, "%.17g, in row %" PRId64 " and column %" PRId64 " (from 0), does not fit %s",
                           before[j], row, j, raddle_type_name(to->type));
    return RADDLE_OK;
}

static raddle_status write_rows(const rd_writing *writing, const raddle_array *converted, double *scratch,
                                rd_row_fn *write, void *context) {
    const int64_t rows = writing->vectors.rows, rows_a_report = rd_divide_up(RD_MIB / 4, converted->columns);
    for (int64_t row = 0; row < rows; row++) {
        if (row % rows_a_report == 0)
            RD_TRY(rd_report_progress(writing->options.progress, writing->options.progress_context,
                                      (double)row / (double)rows));
        const raddle_array given = rd_array_rows(&writing->vectors, row, 1);
        if (rd_array_convert(&given, converted, row) != RADDLE_OK ||
            check_rounding(&given, converted, row, scratch) != RADDLE_OK)
            return rd_fail(RADDLE_INVALID, "%s: %s", writing->path, raddle_last_error());
        RD_TRY(write(writing, row, converted->data, context));
    }
    return RADDLE_OK;
}

raddle_status rd_write_each_row(const rd_writing *writing, raddle_type type, rd_row_fn *write, void *context) {
    if (writing->vectors.rows == 0) return RADDLE_OK;
    const int64_t columns = writing->vectors.columns;
    double *memory = rd_allocate(columns, 3 * sizeof *memory); /* one converted row, and two to compare */
    if (!memory) return RADDLE_NO_MEMORY;
    const raddle_array converted = raddle_host_array(memory, type, 1, columns);
    const raddle_status status = write_rows(writing, &converted, memory + columns, write, context);
    free(memory);
    return status;
}

static raddle_status write_as_is(const rd_writing *writing, int64_t row, void *values, void *context) {
    (void)row, (void)context;
    return rd_output_write(writing->output, values, writing->vectors.columns * raddle_type_bytes(writing->type));
}

raddle_status rd_write_packed(const rd_writing *writing) {
    return rd_write_each_row(writing, writing->type, write_as_is, NULL);
}
