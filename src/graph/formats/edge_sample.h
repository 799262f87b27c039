/* The first rows of an edge list: their separator, and where titles and a header give way to arcs. */
#ifndef RD_GRAPH_FORMATS_EDGE_SAMPLE_H
#define RD_GRAPH_FORMATS_EDGE_SAMPLE_H

#include "base/sizes.h"
#include "graph/formats/edge_layout.h"

enum { RD_SAMPLE_ROWS = 128, RD_SAMPLE_COLUMNS = 128, RD_SAMPLE_TITLES = 32 };

typedef struct {
    rd_place place;
    int64_t filled;
    bool has_weight_attribute;
    rd_field fields[RD_SAMPLE_COLUMNS];
} rd_sample_row;

/* Its later half is taken to be arcs, whatever titles come before. */
typedef struct {
    rd_table table;
    rd_place start;
    int count;
    rd_sample_row rows[RD_SAMPLE_ROWS];
    int first_arc;
    const rd_sample_row *header; /* or NULL */
    int64_t shift;               /* 1 under R's header, which does not name the column of row numbers */
} rd_sample;

/* Empty if there is no such row or column. */
static inline const rd_field *rd_cell_at(const rd_sample_row *own, int64_t column) {
    static const rd_field empty = {"", 0, false};
    return own && column >= 0 && column < rd_min(own->filled, RD_SAMPLE_COLUMNS) ? &own->fields[column] : &empty;
}

static inline bool rd_opens_attributes(const rd_sample_row *own) {
    return rd_cell_at(own, 2)->length > 0 && *rd_cell_at(own, 2)->text == '{';
}

raddle_status rd_take_sample(rd_sample *s, char separator, bool has_names);

/* The separator that splits a known header and all below it, or else most rows, best of all into numbers. Blanks lose
 * a tie, as names may hold spaces. */
raddle_status rd_choose_separator(rd_sample *s);

int64_t rd_usual_width(const rd_sample *s);

/* In half of the rows from `first` on, or more. */
bool rd_has_numbers(const rd_sample *s, int first, int64_t column);

int64_t rd_column_in_role(const rd_sample_row *header, int role);
bool rd_names_both_ends(const rd_sample_row *own);

/* Whether rows follow, and none has either of this row's first two fields. */
bool rd_has_lone_words(const rd_sample *s, const rd_sample_row *own);

/* Sets `header` and `first_arc`. */
void rd_find_header(rd_sample *s, raddle_file_header asked, int64_t width);

#endif
