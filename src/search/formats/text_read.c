/* Reads the rows of a text table whose layout is known. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "io/cell.h"
#include "search/formats/text_layout.h"

typedef struct {
    rd_table table;
    rd_text_layout layout;
    raddle_vector_file *file;
    raddle_type type; /* f32, or i64 */
    int64_t rows, last_line, value_capacity, label_bytes, label_capacity;
    bool all_whole, any_rounded, any_unmarked;
    int64_t point_line, comma_line; /* the first with each decimal mark; else 0 */
    bool marks_are_decimal;         /* some mark could not have been grouping thousands */
} reader;

/* Gives `memory` with room for `needed` bytes, or NULL and leaves it as it was. */
static void *with_room(void *memory, int64_t *capacity, int64_t needed) {
    if (needed <= *capacity) return memory;
    const int64_t larger = rd_max(needed, *capacity + *capacity / 2);
    memory = rd_reallocate(memory, larger, 1);
    if (memory) *capacity = larger;
    return memory;
}

/* Until a vector has been read, the row at fault may be a heading that was not recognised as one. */
static raddle_status with_hint(const reader *r, raddle_status status) {
    if (r->rows > 0 || r->layout.header_line > 0) return status;
    return rd_fail(status, "%s; if this line is a title or a header, put # before it", raddle_last_error());
}

static raddle_status refuse_cell(const reader *r, int64_t column) {
    const rd_field *cell = &r->table.fields[column];
    const rd_cell_kind kind = rd_cell_classify(cell);
    if (kind == RD_CELL_EMPTY || kind == RD_CELL_MISSING)
        return rd_bad_line(&r->table, "column %" PRId64 " has no value%s%s%s; fill it in or remove the row", column + 1,
                           cell->length ? " (\"" : "", rd_field_excerpt(cell).text, cell->length ? "\")" : "");
    return with_hint(r, rd_bad_line(&r->table,
                                    "\"%s\", in column %" PRId64 ", is not a number; if that column holds labels, give "
                                    "it in the label columns option (--labels %" PRId64 ")",
                                    rd_field_excerpt(cell).text, column + 1, column + 1));
}

/* In a list of words between blanks, a word may itself hold a space. */
static void join_spaced_label(reader *r) {
    rd_table *table = &r->table;
    const int64_t extra = table->count - r->layout.width;
    if (extra <= 0 || table->separator != RD_BLANKS || r->layout.roles[0] != RD_COLUMN_LABEL) return;
    const rd_field *last = &table->fields[extra];
    if (rd_cell_classify(last) != RD_CELL_WORD) return;
    table->fields[0].length = last->text + last->length - table->fields[0].text;
    memmove(table->fields + 1, last + 1, (size_t)(r->layout.width - 1) * sizeof *last);
    table->count = table->filled = r->layout.width;
}

static raddle_status note_mark(reader *r, const rd_field *cell, char mark) {
    int64_t *own = mark == '.' ? &r->point_line : &r->comma_line;
    const int64_t other = mark == '.' ? r->comma_line : r->point_line;
    if (other)
        return rd_bad_line(&r->table,
                           "\"%s\" has a %s, but a number on line %" PRId64
                           " has a %s; use one decimal mark, and no separator of thousands",
                           rd_field_excerpt(cell).text, mark == '.' ? "point" : "comma", other,
                           mark == '.' ? "comma" : "point");
    if (!*own) *own = r->table.row.line;
    r->marks_are_decimal |= !rd_cell_may_group(cell, mark);
    return RADDLE_OK;
}

static raddle_status read_value(reader *r, int64_t column, int64_t slot) {
    const rd_field *cell = &r->table.fields[column];
    rd_number number;
    if (!rd_field_number(cell, &number)) return refuse_cell(r, column);
    if (!number.mark) r->any_unmarked = true;
    else if (!r->marks_are_decimal || (number.mark == '.' ? r->comma_line : r->point_line))
        RD_TRY(note_mark(r, cell, number.mark));
    const float single = (float)number.value;
    if (isinf(single) && cell->text[cell->length - 1] <= '9')
        return rd_bad_line(&r->table, "%s, in column %" PRId64 ", is too large for a 32-bit float",
                           rd_field_excerpt(cell).text, column + 1);
    if (r->all_whole) {
        if (!number.is_integer) { /* NumPy's savetxt writes integers with an exponent */
            r->all_whole = fabs(number.value) <= 0x1p53 && number.value == trunc(number.value);
            number.integer = r->all_whole ? (int64_t)number.value : 0;
        }
        r->any_rounded |= !(fabsf(single) < 0x1p63F) || (int64_t)single != number.integer;
    }
    if (r->type == RADDLE_I64) ((int64_t *)r->file->values)[slot] = number.integer;
    else ((float *)r->file->values)[slot] = single;
    return RADDLE_OK;
}

/* A row's labels are joined by spaces, and end with a zero. */
static raddle_status read_labels(reader *r) {
    const int64_t start = r->label_bytes;
    for (int64_t i = r->layout.first_label; i < r->layout.width; i++) {
        if (r->layout.roles[i] != RD_COLUMN_LABEL) continue;
        const rd_field *cell = &r->table.fields[i];
        if (memchr(cell->text, 0, (size_t)cell->length))
            return rd_bad_line(&r->table, "column %" PRId64 " has a zero byte", i + 1);
        char *text = with_room(r->file->label_text, &r->label_capacity, r->label_bytes + cell->length + 2);
        if (!text) return RADDLE_NO_MEMORY;
        r->file->label_text = text;
        if (r->label_bytes > start && cell->length > 0) text[r->label_bytes++] = ' ';
        r->label_bytes += rd_field_copy(cell, text + r->label_bytes);
        text[r->label_bytes] = '\0';
    }
    r->label_bytes++;
    return RADDLE_OK;
}

static raddle_status read_row(reader *r) {
    const rd_table *table = &r->table;
    const rd_text_layout *layout = &r->layout;
    join_spaced_label(r);
    if (table->count < layout->width || table->filled > layout->width)
        return with_hint(r, rd_bad_line(table, "this row has %" PRId64 " column%s, but line %" PRId64 " has %" PRId64,
                                        table->filled, table->filled == 1 ? "" : "s", layout->typical_line,
                                        layout->width));
    int64_t slot = r->rows * layout->values;
    void *values = with_room(r->file->values, &r->value_capacity, (slot + layout->values) * raddle_type_bytes(r->type));
    if (!values) return RADDLE_NO_MEMORY;
    r->file->values = values;
    for (int64_t i = 0; i < layout->width; i++)
        if (layout->roles[i] == RD_COLUMN_VALUE) RD_TRY(read_value(r, i, slot++));
        else if (layout->roles[i] == RD_COLUMN_EMPTY && table->fields[i].length > 0)
            return rd_bad_line(table, "column %" PRId64 " holds \"%s\", but is empty in the first rows", i + 1,
                               rd_field_excerpt(&table->fields[i]).text);
    if (layout->first_label >= 0 && !r->file->labels) RD_TRY(read_labels(r));
    r->rows++;
    r->last_line = table->row.line;
    return RADDLE_OK;
}

static raddle_status read_rows(reader *r, raddle_type type) {
    r->type = type;
    r->rows = 0;
    r->all_whole = true;
    r->table.next = r->layout.start;
    for (;;) {
        RD_TRY(rd_table_next(&r->table));
        if (r->table.count == 0) return RADDLE_OK;
        if (!rd_text_at_comment(&r->table, &r->layout)) RD_TRY(read_row(r));
    }
}

/* A spreadsheet's row of sums would pass for a vector with a label. */
static bool ends_with_total(const reader *r) {
    const char *label = r->file->labels ? r->file->labels[r->rows - 1] : "";
    if (!strcasestr(label, "total") && strncasecmp(label, "sum", 3) != 0) return false;
    const float *values = r->file->values;
    for (int64_t j = 0; j < r->layout.values; j++) {
        double sum = 0, size = 0;
        for (int64_t row = 0; row < r->rows - 1; row++) {
            sum += values[row * r->layout.values + j];
            size += fabsf(values[row * r->layout.values + j]);
        }
        if (!(fabs(sum - values[(r->rows - 1) * r->layout.values + j]) <= 1e-3 * size)) return false;
    }
    return r->rows > 2;
}

static raddle_status check_whole_file(const reader *r) {
    const char *path = r->table.path;
    if (r->layout.promised_rows >= 0 && r->layout.promised_rows != r->rows)
        return rd_fail(RADDLE_BAD_FILE,
                       "%s:%" PRId64 ": this line promises %" PRId64 " vectors, but %" PRId64 " follow%s", path,
                       r->layout.header_line, r->layout.promised_rows, r->rows,
                       r->rows < r->layout.promised_rows ? "; the file may be cut short" : "");
    /* Where semicolons separate columns, commas are decimal and it is points that group thousands. */
    const bool semicolons = r->table.separator == ';';
    const int64_t doubtful_line = semicolons ? r->point_line * r->any_unmarked : r->comma_line;
    if (doubtful_line && !r->marks_are_decimal)
        return rd_fail(RADDLE_BAD_FILE,
                       "%s:%" PRId64 ": a %s before three digits may be a decimal mark or separate thousands; save "
                       "the file with decimal %s and no separator of thousands",
                       path, doubtful_line, semicolons ? "point" : "comma", semicolons ? "commas" : "points");
    if (ends_with_total(r))
        return rd_fail(RADDLE_BAD_FILE, "%s:%" PRId64 ": this row is the total of those above, not a vector; remove it",
                       path, r->last_line);
    return RADDLE_OK;
}

static raddle_status list_labels(const reader *r) {
    raddle_vector_file *file = r->file;
    file->info.labels = file->labels = (const char **)rd_allocate(r->rows, sizeof *file->labels);
    if (!file->labels) return RADDLE_NO_MEMORY;
    const char *label = file->label_text;
    for (int64_t row = 0; row < r->rows; row++, label += strlen(label) + 1) file->labels[row] = label;
    return RADDLE_OK;
}

static void describe_layout(const reader *r) {
    const char separator = r->table.separator;
    const char *between = separator == ','    ? "commas"
                          : separator == ';'  ? "semicolons"
                          : separator == '\t' ? "tabs"
                          : separator == '|'  ? "bars"
                                              : "blanks";
    char header[40] = "no header", labels[48] = "";
    if (r->layout.header_line) (void)snprintf(header, sizeof header, "header on line %" PRId64, r->layout.header_line);
    if (r->layout.first_label >= 0)
        (void)snprintf(labels, sizeof labels, ", labels from column %" PRId64, r->layout.first_label + 1);
    (void)snprintf(r->file->layout, sizeof r->file->layout, "%s%s, %s, vectors from line %" PRId64 "%s", between,
                   r->comma_line ? ", decimal commas" : "", header, r->layout.start.line, labels);
}

static raddle_status read_table(reader *r, const rd_reading *reading) {
    RD_TRY(rd_table_open(reading->path, &r->file->bytes, 0, &r->table));
    RD_TRY(rd_text_layout_find(&r->table, &reading->options, &r->layout));
    RD_TRY(read_rows(r, RADDLE_F32));
    if (r->rows == 0) return rd_bad_file(reading, "%s", "it holds no vectors");
    if (r->layout.first_label >= 0) RD_TRY(list_labels(r));
    RD_TRY(check_whole_file(r));
    if (r->all_whole && r->any_rounded) RD_TRY(read_rows(r, RADDLE_I64)); /* ids must stay exact */
    r->file->vectors = raddle_host_array(r->file->values, r->type, r->rows, r->layout.values);
    r->file->vectors.row_bytes = r->layout.values * raddle_type_bytes(r->type);
    describe_layout(r);
    return RADDLE_OK;
}

raddle_status rd_text_read(const rd_reading *reading) {
    reader r = {.file = reading->file};
    const raddle_status status = read_table(&r, reading);
    rd_table_close(&r.table);
    free(r.layout.roles);
    return status;
}
