/* Writing an edge list, under the graph's own ids or names. */
#include <string.h>

#include "base/memory.h"
#include "graph/formats/edge_layout.h"
#include "graph/formats/print.h"

static raddle_status write_label(const rd_graph_writer *writer, int64_t vertex, char after) {
    int64_t id;
    const char *name;
    char text[RD_LINE_BYTES];
    RD_TRY(raddle_graph_label(writer->graph, vertex, &id, &name));
    if (!name) RD_TRY(rd_output_write(writer->output, text, rd_print_integer(text, id) - text));
    else RD_TRY(rd_output_cell(writer->output, name, "\t\n\r\",;|#%"));
    return rd_output_write(writer->output, &after, 1);
}

static raddle_status write_row(const rd_graph_writer *writer, char separator, int64_t from, int64_t to, double weight) {
    const bool is_weighted = writer->graph->forward.weight_bytes > 0;
    RD_TRY(write_label(writer, from, separator));
    RD_TRY(write_label(writer, to, (char)(is_weighted ? separator : '\n')));
    if (!is_weighted) return RADDLE_OK;
    char text[RD_LINE_BYTES], *end = rd_print_weight(text, weight);
    *end++ = '\n';
    return rd_output_write(writer->output, text, end - text);
}

/* Where a name could pass for an id or for a heading, the headings are longer and say that it is a name. */
static raddle_status write_header(const rd_graph_writer *writer, char separator) {
    const rd_csr *csr = &writer->graph->forward;
    const char *ending = "", *name;
    rd_number number;
    for (int64_t v = 0; v < csr->vertices && writer->graph->labels.names && !*ending; v++) {
        RD_TRY(raddle_graph_label(writer->graph, v, NULL, &name));
        if (rd_number_read(name, (int64_t)strlen(name), &number) || !strcmp(name, "source")) ending = "_name";
    }
    RD_TRY(rd_print(writer, "source%s%ctarget%s", ending, separator, ending));
    return csr->weight_bytes ? rd_print(writer, "%cweight\n", separator) : rd_print(writer, "\n");
}

/* A vertex with no arcs is kept by a self-loop. Tables have no comments, so they get both arcs of an edge. */
static raddle_status write_rows(const rd_graph_writer *writer, bool *has_arcs) {
    const raddle_graph *graph = writer->graph;
    const rd_csr *csr = &graph->forward;
    const char separator = rd_name_ends_with(writer->path, ".csv") ? ',' : '\t';
    const bool is_table = separator == ',' || rd_name_ends_with(writer->path, ".tsv");
    const bool lists_once = !is_table && graph->kind == RADDLE_UNDIRECTED;
    if (!is_table) RD_TRY(rd_print(writer, "# %s graph\n", lists_once ? "Undirected" : "Directed"));
    if (is_table || graph->labels.names) RD_TRY(write_header(writer, separator));
    for (int64_t arc = 0; arc < csr->arcs; arc++) has_arcs[csr->neighbours[arc]] = true;
    for (int64_t v = 0; v < csr->vertices; v++) {
        RD_TRY(rd_report_vertex(writer, v));
        if (!has_arcs[v] && rd_degree(csr, v) == 0) RD_TRY(write_row(writer, separator, v, v, 0));
        RD_FOR_ARCS (arc, csr, v)
            if (!lists_once || csr->neighbours[arc] > v)
                RD_TRY(write_row(writer, separator, v, csr->neighbours[arc], rd_weight(csr, arc)));
    }
    return RADDLE_OK;
}

raddle_status rd_write_edge_list(rd_graph_writer *writer) {
    bool *has_arcs = rd_allocate(writer->graph->forward.vertices, sizeof *has_arcs);
    const raddle_status status = has_arcs ? write_rows(writer, has_arcs) : RADDLE_NO_MEMORY;
    free(has_arcs);
    return status;
}
