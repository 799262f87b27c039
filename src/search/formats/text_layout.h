/* Works out, from a text table's first rows, where its vectors begin and what each column holds.
 * docs/files.md gives the rules. */
#ifndef RD_SEARCH_FORMATS_TEXT_LAYOUT_H
#define RD_SEARCH_FORMATS_TEXT_LAYOUT_H

#include "io/table.h"
#include "search/formats/format.h"

typedef enum {
    RD_COLUMN_EMPTY,
    RD_COLUMN_VALUE,
    RD_COLUMN_LABEL,
    RD_COLUMN_INDEX /* pandas' row numbers, where another column has the labels */
} rd_column_role;

typedef struct {
    rd_column_role *roles; /* release with free */
    int64_t width;         /* columns, up to the last that is not empty */
    int64_t values;        /* how many of them make the vector */
    int64_t first_label;   /* a column; -1 if there is none */
    rd_place start;        /* the first vector */
    int64_t header_line;   /* 0 if there is no header */
    int64_t typical_line;  /* one that has the usual number of columns */
    int64_t promised_rows; /* by the first line of word2vec's format; else -1 */
} rd_text_layout;

/* Fails with the file's name and the line of the table's current row. */
#define rd_bad_line(table, format, ...)                                                                                \
    rd_fail(RADDLE_BAD_FILE, "%s:%" PRId64 ": " format, (table)->path, (table)->row.line, __VA_ARGS__)

raddle_status rd_text_layout_find(rd_table *table, const raddle_vector_file_options *options, rd_text_layout *out);

/* Whether the current row is a comment. One that begins with '#' is, unless that is a vector's label or an error. */
bool rd_text_at_comment(const rd_table *table, const rd_text_layout *layout);

#endif
