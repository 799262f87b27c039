/* Writing a graph as text. */
#ifndef RD_GRAPH_FORMATS_PRINT_H
#define RD_GRAPH_FORMATS_PRINT_H

#include "graph/formats/format.h"
#include "io/number.h"

enum { RD_LINE_BYTES = 128 }; /* enough for two ids and a weight */

/* Each writes at `at` and gives the end. A whole weight is written as an integer. */
char *rd_print_integer(char *at, int64_t value);
char *rd_print_weight(char *at, double weight);

raddle_status rd_print(const rd_graph_writer *writer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Reports progress now and then, for a writer that has come to `vertex`. */
raddle_status rd_report_vertex(const rd_graph_writer *writer, int64_t vertex);

/* Lines of "from to" or "from to weight", counted from 1. */
typedef struct {
    char letter; /* before each, unless 0 */
    bool has_weights;
    bool is_triangle;  /* leaves out arcs to higher vertices */
    int64_t first_row; /* the vertex that is written as 1 in the first column */
} rd_arc_lines;
raddle_status rd_print_arcs(const rd_graph_writer *writer, rd_arc_lines style);

#endif
