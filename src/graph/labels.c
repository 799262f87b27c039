#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "graph/graph.h"
#include "io/table.h"

void rd_labels_free(rd_labels *labels) {
    if (!labels->is_borrowed) {
        free((void *)labels->ids);
        free((void *)labels->names);
        free((void *)labels->name_offsets);
    }
    *labels = (rd_labels){0};
}

raddle_status raddle_graph_label(const raddle_graph *graph, int64_t vertex, int64_t *id, const char **name) {
    RD_REQUIRE_POINTER(graph);
    if (vertex < 0 || vertex >= graph->forward.vertices)
        return rd_fail(RADDLE_INVALID, "there is no vertex %" PRId64 " among %" PRId64, vertex,
                       graph->forward.vertices);
    const rd_labels *labels = &graph->labels;
    const int64_t place = vertex >= graph->columns ? vertex - graph->columns : vertex; /* a row is called as a column */
    if (id) *id = labels->ids ? labels->ids[place] : labels->first_id + place;
    if (id && labels->names) *id = vertex;
    if (name) *name = NULL;
    if (!name || !labels->names) return RADDLE_OK;
    const int64_t first = labels->name_offsets[place], end = labels->name_offsets[place + 1];
    if (first < 0 || end <= first || end > labels->name_bytes || labels->names[end - 1] != '\0')
        return rd_fail(RADDLE_BAD_FILE, "the graph's file is damaged: vertex %" PRId64 " has lost its name", vertex);
    *name = labels->names + first;
    return RADDLE_OK;
}

raddle_status raddle_graph_find(const raddle_graph *graph, const char *label, int64_t *vertex) {
    RD_REQUIRE_POINTER(graph);
    RD_REQUIRE_POINTER(label);
    RD_REQUIRE_POINTER(vertex);
    rd_number number = {0};
    const bool is_id = rd_number_read(label, (int64_t)strlen(label), &number) && number.is_integer;
    const int64_t count = graph->kind == RADDLE_MATRIX ? graph->columns : graph->forward.vertices;
    for (int64_t low = 0, high = count; low < high && (is_id || graph->labels.names);) {
        const int64_t middle = low + (high - low) / 2;
        int64_t id;
        const char *name;
        RD_TRY(raddle_graph_label(graph, middle, &id, &name));
        const int order = name ? strcmp(name, label) : (id > number.integer) - (id < number.integer);
        if (order == 0) {
            *vertex = middle;
            return RADDLE_OK;
        }
        if (order < 0) low = middle + 1;
        else high = middle;
    }
    if (count == 0) return rd_fail(RADDLE_INVALID, "there is no vertex \"%s\": the graph is empty", label);
    return rd_fail(RADDLE_INVALID, "there is no vertex \"%s\": the first is %s and the last is %s", label,
                   rd_name_vertex(graph, 0).text, rd_name_vertex(graph, count - 1).text);
}

rd_vertex_name rd_name_vertex(const raddle_graph *graph, int64_t vertex) {
    int64_t id = vertex;
    const char *name = NULL;
    (void)raddle_graph_label(graph, vertex, &id, &name);
    rd_vertex_name out;
    if (name)
        (void)snprintf(out.text, sizeof out.text, "\"%s\"",
                       rd_field_excerpt(&(rd_field){name, (int64_t)strlen(name), false}).text);
    else (void)snprintf(out.text, sizeof out.text, "%" PRId64, id);
    return out;
}
