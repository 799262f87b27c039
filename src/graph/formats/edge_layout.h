/* How an edge list is laid out, judged from its first rows. docs/graphs.md gives the rules. */
#ifndef RD_GRAPH_FORMATS_EDGE_LAYOUT_H
#define RD_GRAPH_FORMATS_EDGE_LAYOUT_H

#include "graph/formats/format.h"
#include "io/table.h"

enum { RD_FROM, RD_TO, RD_WEIGHT, RD_DIRECTION, RD_ROLES, RD_NO_COLUMN = -1 };

/* Empty if there is none, or if it is longer than this. */
typedef struct {
    char text[128];
    int64_t length;
} rd_heading;

typedef struct {
    char separator;
    int64_t width;
    int64_t columns[RD_ROLES]; /* from 0 */
    bool has_names;
    bool has_attributes; /* NetworkX's {'weight': 2}, from the third column on */
    bool is_undirected;  /* as a comment says */
    int64_t header_line; /* or 0 */
    rd_heading ends[2];  /* what the header calls RD_FROM and RD_TO */
} rd_edge_layout;

/* Also moves the input to the first arc, and describes the layout in the graph. */
raddle_status rd_find_edge_layout(rd_graph_reader *reader, rd_edge_layout *out);

/* Moves to the next row that is no comment, and cuts off any comment at its end. */
raddle_status rd_next_edge_row(rd_table *table, bool has_names);

/* Whether the field is a whole number that surely means an id: 7, 7.0 or 1e+05, but not 1.000 or 1.23E+11. */
bool rd_field_id(const rd_field *field, int64_t *out);

/* Whether the field is digits that are no amount: they have a zero in front, or need more than 64 bits. */
bool rd_field_is_code(const rd_field *field);

/* Whether the field is this text, perhaps behind the byte-order mark of a file that was joined on. */
bool rd_field_repeats(const rd_field *field, const char *text, int64_t length);

/* The weight among a row's attributes; empty if it has none. */
rd_field rd_weight_attribute(const rd_table *table);

raddle_status rd_write_edge_list(rd_graph_writer *writer);

#endif
