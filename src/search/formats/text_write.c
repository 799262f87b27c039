/* Writes text that the reader takes back with no option: .csv with commas, the others with tabs. */
#include <stdio.h>
#include <string.h>

#include "io/compression.h"
#include "io/number.h"
#include "search/formats/stored.h"

typedef struct {
    char separator;
    bool integers;
} style;

static raddle_status write_label(rd_output *output, const char *label) {
    return rd_output_cell(output, label, "\"#,;| \t\r\n");
}

/* A header is what marks the first column as labels when those are numbers. */
static raddle_status write_header(const rd_writing *writing, char separator) {
    RD_TRY(write_label(writing->output, "label"));
    for (int64_t j = 0; j < writing->vectors.columns; j++) {
        char name[RD_NUMBER_BYTES];
        RD_TRY(rd_output_write(writing->output, name, snprintf(name, sizeof name, "%c%" PRId64, separator, j)));
    }
    return rd_output_write(writing->output, "\n", 1);
}

static bool counts_from_zero(const int64_t *values, int64_t count) {
    for (int64_t j = 0; j < count; j++)
        if (values[j] != j) return false;
    return count > 1;
}

static raddle_status write_row(const rd_writing *writing, int64_t row, void *values, void *context) {
    const style *how = context;
    const int64_t columns = writing->vectors.columns;
    if (writing->options.labels) {
        if (!writing->options.labels[row])
            return rd_fail(RADDLE_INVALID, "%s: the label of row %" PRId64 " is NULL", writing->path, row);
        RD_TRY(write_label(writing->output, writing->options.labels[row]));
        RD_TRY(rd_output_write(writing->output, &how->separator, 1));
    } else if (row == 0 && how->integers && counts_from_zero(values, columns))
        RD_TRY(rd_output_write(writing->output, "+", 1)); /* a bare 0, 1, 2 could be pandas' header */
    for (int64_t j = 0; j < columns; j++) {
        char text[RD_NUMBER_BYTES];
        const int length = how->integers
                               ? snprintf(text, sizeof text, "%" PRId64, ((const int64_t *)values)[j])
                               : rd_number_write(((const double *)values)[j], writing->type != RADDLE_F64, text);
        text[length] = (char)(j + 1 < columns ? how->separator : '\n');
        RD_TRY(rd_output_write(writing->output, text, length + 1));
    }
    return RADDLE_OK;
}

raddle_status rd_text_write(const rd_writing *writing) {
    const char kind = rd_element_of(writing->type).kind;
    style how = {rd_name_ends_with(writing->path, ".csv") ? ',' : '\t', kind == 'i' || kind == 'u'};
    if (writing->options.labels) RD_TRY(write_header(writing, how.separator));
    return rd_write_each_row(writing, how.integers ? RADDLE_I64 : RADDLE_F64, write_row, &how);
}
