/* What one cell of a text table seems to be. */
#ifndef RD_IO_CELL_H
#define RD_IO_CELL_H

#include "io/table.h"

typedef enum {
    RD_CELL_EMPTY,
    RD_CELL_NUMBER,
    RD_CELL_MISSING,   /* "NA" and the like */
    RD_CELL_LOOKALIKE, /* perhaps meant as numbers: "1,234.5", "12%", "3 kg", "[1, 2]", a date */
    RD_CELL_WORD,
    RD_CELL_KINDS
} rd_cell_kind;

rd_cell_kind rd_cell_classify(const rd_field *cell);

/* Whether a column of this name identifies its rows, even if it holds numbers: "id", "label", "user_id". */
bool rd_cell_names_labels(const rd_field *cell);

/* Whether it is what pandas calls its index: nothing, or "Unnamed: 0" once that has been read and saved again. */
bool rd_cell_names_index(const rd_field *cell);

/* Whether it reads as a spreadsheet's error, in any language: "#DIV/0!", "#N/A", "#WERT!", "#####". */
bool rd_cell_is_error(const rd_field *cell);

/* Whether a number's decimal mark could as well group thousands, as in "1,234" or "1.234". */
bool rd_cell_may_group(const rd_field *cell, char mark);

#endif
