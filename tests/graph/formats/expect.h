/* Assertions on what a graph file gives. */
#ifndef TESTS_GRAPH_FORMATS_EXPECT_H
#define TESTS_GRAPH_FORMATS_EXPECT_H

#include <inttypes.h>

#include "graph/graph.h"
#include "io/scratch.h"

static inline char *show_vertex(char *at, const raddle_graph *graph, int64_t vertex) {
    int64_t id;
    const char *name;
    OK(raddle_graph_label(graph, vertex, &id, &name));
    return at + (name ? sprintf(at, "%s", name) : sprintf(at, "%" PRId64, id));
}

/* Such as "1>2=0.5,3=1|2>|3>": each vertex and its arcs, with '-' in place of '>' unless the graph is directed. This
 * frees the graph. The text is valid until the next call. */
static inline const char *show(raddle_graph *graph) {
    static char text[4096];
    const rd_csr *csr = &graph->forward;
    assert_true(csr->vertices + csr->arcs < 100);
    char *at = text;
    for (int64_t v = 0; v < csr->vertices; v++) {
        if (v > 0) *at++ = '|';
        at = show_vertex(at, graph, v);
        *at++ = graph->kind == RADDLE_DIRECTED ? '>' : '-';
        RD_FOR_ARCS (arc, csr, v) {
            if (arc > rd_first_arc(csr, v)) *at++ = ',';
            at = show_vertex(at, graph, csr->neighbours[arc]);
            if (csr->weight_bytes) at += sprintf(at, "=%.16g", rd_weight(csr, arc));
        }
    }
    *at = '\0';
    raddle_graph_free(graph);
    return text;
}

#define WITH(...) (&(raddle_graph_options){.size = sizeof(raddle_graph_options), __VA_ARGS__})

static inline raddle_graph *opened(const char *name, const raddle_graph_options *options) {
    raddle_graph *graph;
    OK(raddle_graph_open(device, name, options, &graph));
    return graph;
}

static inline raddle_status try_open(const char *name, const raddle_graph_options *options) {
    raddle_graph *graph;
    const raddle_status status = raddle_graph_open(device, name, options, &graph);
    assert_true((status == RADDLE_OK) == (graph != NULL));
    raddle_graph_free(graph);
    return status;
}

#define GIVES_WITH(name, options, expected) assert_string_equal(show(opened(name, options)), expected)
#define GIVES(name, expected) GIVES_WITH(name, NULL, expected)
#define REFUSED(name, words) FAILS(try_open(name, NULL), RADDLE_BAD_FILE, words)

#define RUN_ON_THREADS(tests, threads)                                                                                 \
    if (raddle_device_open("cpu", &(raddle_device_options){sizeof(raddle_device_options), threads, 0}, &device))       \
        return 1;                                                                                                      \
    const int failures = cmocka_run_group_tests(tests, enter_scratch, leave_scratch);                                  \
    raddle_device_close(device);                                                                                       \
    return failures != 0

#endif
