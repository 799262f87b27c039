/* Delimited text, a row at a time and without copying: CSV, TSV, and columns between blanks. */
#ifndef RD_IO_TABLE_H
#define RD_IO_TABLE_H

#include "io/file.h"
#include "io/number.h"

enum {
    RD_BLANKS = ' ', /* as a separator: any run of spaces and tabs */
    RD_MAX_FIELDS = 1 << 22
};

/* A piece of the file, without the blanks and quotes around it. */
typedef struct {
    const char *text;
    int64_t length;
    bool quoted; /* if so, each quote within it is doubled */
} rd_field;

/* Where a row begins. */
typedef struct {
    const char *at;
    int64_t line; /* from 1 */
} rd_place;

typedef struct {
    const char *path, *end;
    char separator;
    rd_place row, next; /* assign an earlier `row` to `next` to go back */
    rd_field *fields;
    int64_t count;  /* fields in the row; 0 after the last row */
    int64_t filled; /* the same without the empty ones at its end */
    int64_t capacity;
} rd_table;

/* Starts before the first row of `bytes`, which must outlive the table; UTF-16 is replaced by UTF-8.
 * A `separator` of 0 takes the one that best splits the first rows into numbers. Close the table even if this fails. */
raddle_status rd_table_open(const char *path, rd_bytes *bytes, char separator, rd_table *out);
void rd_table_close(rd_table *table);

/* Makes UTF-8 of text that begins with UTF-16's byte-order mark. */
raddle_status rd_replace_utf16(const char *path, rd_bytes *bytes);

/* Moves to the next row that has something in a field. Lines end with LF, CRLF or CR.
 * A quote that is not closed at a field's end is an ordinary character. */
raddle_status rd_table_next(rd_table *table);

/* Whether the row begins with '#'. It is for the format to say whether that makes it a comment. */
static inline bool rd_table_at_hash(const rd_table *table) {
    return table->count > 0 && table->fields[0].length > 0 && !table->fields[0].quoted && *table->fields[0].text == '#';
}

static inline bool rd_field_number(const rd_field *field, rd_number *out) {
    return rd_number_read(field->text, field->length, out);
}

/* Whether a spreadsheet would run the text as a formula, once any apostrophes are taken from its front. */
bool rd_is_formula(const char *text, int64_t length);

/* Writes the field's own text, at most `length` bytes and no zero after them, and gives its size. That is without the
 * apostrophe that rd_output_cell puts before a formula. */
int64_t rd_field_copy(const rd_field *field, char *to);

/* The start of the field, fit to be shown in a message. */
typedef struct {
    char text[48];
} rd_excerpt;
rd_excerpt rd_field_excerpt(const rd_field *field);

#endif
