#include "graph/formats/print.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/sizes.h"

char *rd_print_integer(char *at, int64_t value) {
    char digits[20], *end = digits + sizeof digits, *first = end;
    uint64_t left = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do *--first = (char)('0' + left % 10);
    while (left /= 10);
    if (value < 0) *at++ = '-';
    return mempcpy(at, first, (size_t)(end - first));
}

char *rd_print_weight(char *at, double weight) {
    if (fabs(weight) < 0x1p63 && weight == trunc(weight)) return rd_print_integer(at, (int64_t)weight);
    return at + rd_number_write(weight, false, at);
}

raddle_status rd_print(const rd_graph_writer *writer, const char *format, ...) {
    char text[2 * RD_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return rd_output_write(writer->output, text, rd_clamp(length, 0, sizeof text - 1));
}

raddle_status rd_report_vertex(const rd_graph_writer *writer, int64_t vertex) {
    if (vertex % 1024) return RADDLE_OK;
    const rd_csr *csr = &writer->graph->forward;
    return rd_progress_report(&writer->progress,
                              (double)(vertex + rd_first_arc(csr, vertex)) / (double)(csr->vertices + csr->arcs));
}

raddle_status rd_print_arcs(const rd_graph_writer *writer, rd_arc_lines style) {
    const rd_csr *csr = &writer->graph->forward;
    char line[RD_LINE_BYTES] = {style.letter, ' '};
    for (int64_t v = style.first_row; v < csr->vertices; v++) {
        RD_TRY(rd_report_vertex(writer, v));
        char *second = rd_print_integer(line + (style.letter ? 2 : 0), v - style.first_row + 1);
        *second++ = ' ';
        RD_FOR_ARCS (arc, csr, v) {
            if (style.is_triangle && csr->neighbours[arc] > v) break;
            char *at = rd_print_integer(second, csr->neighbours[arc] + 1);
            if (style.has_weights) *at = ' ', at = rd_print_weight(at + 1, rd_weight(csr, arc));
            *at++ = '\n';
            RD_TRY(rd_output_write(writer->output, line, at - line));
        }
    }
    return RADDLE_OK;
}
