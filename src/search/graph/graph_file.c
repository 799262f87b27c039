/* A graph's sections, which docs/graph-index.md describes. An empty graph has none. */
#include <math.h>

#include "search/graph/tree.h"

enum { CODE_BITS, UNIT_EXPONENT, LEVELS, FRAMED, CHANGES, STATE_FIELDS };

static rd_section state_section(const char *prefix) {
    return rd_section_named(prefix, "state", RADDLE_I64, 1, STATE_FIELDS);
}

static rd_section array_section(const rd_graph *graph, const char *prefix, int array) {
    const rd_graph_shape shape = rd_graph_shape_of(graph);
    switch (array) {
    case RD_GRAPH_CENTRE: return rd_section_named(prefix, "centre", RADDLE_F32, 1, shape.depth);
    case RD_GRAPH_RECORDS: return rd_section_named(prefix, "records", RADDLE_U8, graph->count, shape.record_bytes);
    case RD_GRAPH_LINKS: return rd_section_named(prefix, "links", RADDLE_I32, graph->count, graph->degree);
    default: return rd_section_named(prefix, "tree", RADDLE_I32, rd_tree_nodes(graph->levels) / RD_FANOUT, RD_FANOUT);
    }
}

raddle_status rd_graph_save(const rd_graph *graph, rd_saver *saver, const char *prefix) {
    if (graph->count == 0) return RADDLE_OK;
    const int64_t state[STATE_FIELDS] = {[CODE_BITS] = 8,
                                         [UNIT_EXPONENT] = ilogbf(graph->unit),
                                         [LEVELS] = graph->levels,
                                         [FRAMED] = graph->framed,
                                         [CHANGES] = graph->changes};
    RD_TRY(rd_save_host(saver, state_section(prefix), state));
    for (int array = 0; array < RD_GRAPH_ARRAYS; array++)
        RD_TRY(rd_save_buffer(saver, array_section(graph, prefix, array), &graph->arrays[array]));
    return RADDLE_OK;
}

static raddle_status load_sections(rd_graph *graph, rd_loader *loader, const char *prefix) {
    int64_t state[STATE_FIELDS];
    RD_TRY(rd_load_host(loader, state_section(prefix), state));
    const int64_t limits[STATE_FIELDS][2] = {[CODE_BITS] = {8, 8},
                                             [UNIT_EXPONENT] = {-126, 126},
                                             [LEVELS] = {1, RD_TREE_LEVELS},
                                             [FRAMED] = {1, graph->count},
                                             [CHANGES] = {0, UINT32_MAX}};
    for (int field = 0; field < STATE_FIELDS; field++)
        if (state[field] < limits[field][0] || state[field] > limits[field][1])
            return rd_fail(RADDLE_BAD_FILE, "field %d of the section %s is %" PRId64 ", which is out of range", field,
                           state_section(prefix).name, state[field]);
    graph->unit = ldexpf(1, (int)state[UNIT_EXPONENT]);
    graph->levels = (int32_t)state[LEVELS], graph->framed = state[FRAMED], graph->changes = state[CHANGES];
    for (int array = 0; array < RD_GRAPH_ARRAYS; array++)
        RD_TRY(rd_load_buffer(loader, array_section(graph, prefix, array), &graph->arrays[array]));
    return RADDLE_OK;
}

raddle_status rd_graph_load(rd_graph *graph, rd_loader *loader, const char *prefix, int64_t count) {
    if (count == 0) return RADDLE_OK;
    graph->count = count;
    const raddle_status status = load_sections(graph, loader, prefix);
    if (status == RADDLE_OK) return status;
    const raddle_status settled = rd_queue_settle(loader->queue, status);
    rd_graph_free(graph);
    return settled;
}
