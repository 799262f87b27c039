#include "base/hash.h"
#include "search/graph/parts.h"

const rd_source *const rd_graph_sources[] = {&rd_graph_encode_source,
                                             &rd_graph_route_source,
                                             &rd_graph_link_source,
                                             &rd_graph_renumber_source,
                                             &rd_graph_walk_narrow_source,
                                             &rd_graph_walk_wide_source,
                                             NULL};

void rd_graph_init(rd_graph *graph, raddle_device *device, int32_t dim, raddle_metric metric, int32_t degree,
                   uint64_t seed) {
    *graph = (rd_graph){.device = device, .dim = dim, .degree = degree, .metric = metric, .seed = seed, .unit = 1};
}

void rd_graph_free(rd_graph *graph) {
    for (int array = 0; array < RD_GRAPH_ARRAYS; array++) rd_buffer_free(graph->device, &graph->arrays[array]);
    rd_graph_init(graph, graph->device, graph->dim, graph->metric, graph->degree, graph->seed);
}

void rd_graph_measure(const rd_graph *graph, int64_t *bytes, int64_t *borrowed) {
    for (int array = 0; array < RD_GRAPH_ARRAYS; array++) {
        *bytes += graph->arrays[array].bytes;
        if (graph->arrays[array].is_borrowed) *borrowed += graph->arrays[array].bytes;
    }
}

raddle_status rd_graph_read_links(const rd_graph *graph, rd_queue *queue, uint32_t *links) {
    RD_TRY(rd_download(queue, links, &graph->arrays[RD_GRAPH_LINKS], 0, graph->count * rd_link_bytes(graph)));
    for (int64_t i = 0; i < graph->count * graph->degree; i++)
        if (links[i] >= graph->count) links[i] = RD_NO_ROW;
    return RADDLE_OK;
}

rd_graph_shape rd_graph_shape_of(const rd_graph *graph) {
    const i32 depth = (i32)rd_round_up(graph->dim, RD_LANES);
    return (rd_graph_shape){.metric = (i32)graph->metric,
                            .depth = depth,
                            .code_bytes = depth,
                            .record_bytes = depth + (i32)sizeof(rd_record_terms),
                            .degree = graph->degree,
                            .levels = graph->levels,
                            .rows = (u32)graph->count,
                            .unit = graph->unit};
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        const uint64_t rest = a % b;
        a = b, b = rest;
    }
    return a;
}

/* Steps of the golden ratio spread any run of turns evenly over the rows. */
rd_shuffle rd_shuffle_of(const u32 *list, int64_t first, int64_t count, uint64_t seed) {
    uint64_t step = (uint64_t)count * 0x9e3779b9U >> 32;
    while (greatest_common_divisor(step, (uint64_t)count) != 1) step++;
    return (rd_shuffle){list, first, count, step, rd_mix(seed) >> 32};
}
