#include "search/graph/tree.h"

#include <string.h>

#include "base/memory.h"

enum { ROWS_A_LEAF = 8, SAMPLES_A_NODE = 2, ROUTED_AT_ONCE = 1 << 16 };

int64_t rd_tree_nodes(int32_t levels) {
    int64_t nodes = 0;
    for (int level = 0; level < levels; level++) nodes = RD_FANOUT * (1 + nodes);
    return nodes;
}

int32_t rd_tree_levels(int64_t rows) {
    int32_t levels = 1;
    while (levels < RD_TREE_LEVELS && rd_tree_nodes(levels + 1) * ROWS_A_LEAF <= rows) levels++;
    return levels;
}

raddle_status rd_tree_route(const rd_graph *graph, rd_queue *queue, rd_probes probes, const rd_buffer *list) {
    const rd_graph_shape shape = rd_graph_shape_of(graph);
    const rd_buffer *records = &graph->arrays[RD_GRAPH_RECORDS], *scratch = queue->scratch;
    const rd_kernel *kernel;
    RD_TRY(rd_kernel_get(graph->device, &rd_graph_route_source, "route", NULL, &kernel));
    RD_TRY(rd_queue_reserve_slot(queue, RD_GRAPH_SLOT_STARTS, probes.count * (int64_t)sizeof(u32[RD_STARTS])));
    RD_TRY(rd_queue_reserve_slot(queue, RD_GRAPH_SLOT_NODES, probes.count * (int64_t)sizeof(u32)));
    return rd_launch(queue, kernel, probes.count, RD_VALUE(shape), RD_VALUE(probes),
                     RD_BUFFER(*(probes.are_rows ? records : &scratch[RD_GRAPH_SLOT_VECTORS])), RD_BUFFER(*list),
                     RD_BUFFER(*records), RD_BUFFER(graph->arrays[RD_GRAPH_TREE]),
                     RD_BUFFER(scratch[RD_GRAPH_SLOT_STARTS]), RD_BUFFER(scratch[RD_GRAPH_SLOT_NODES]));
}

static raddle_status find_nodes(const rd_graph *graph, rd_queue *queue, const u32 *rows, int64_t count,
                                const rd_buffer *list, u32 *nodes) {
    RD_TRY(rd_upload(queue, list, 0, rows, count * (int64_t)sizeof *rows));
    for (int64_t first = 0; first < count; first += ROUTED_AT_ONCE) {
        const rd_probes probes = {(u32)first, (u32)rd_min(ROUTED_AT_ONCE, count - first), true};
        RD_TRY(rd_tree_route(graph, queue, probes, list));
        RD_TRY(rd_download(queue, nodes + first, &queue->scratch[RD_GRAPH_SLOT_NODES], 0,
                           probes.count * (int64_t)sizeof *nodes));
    }
    return RADDLE_OK;
}

/* A stable counting sort of `given`, or of the numbers from 0 if that is NULL. */
static raddle_status sort_by_node(const rd_graph *graph, const u32 *nodes, const u32 *given, int64_t count,
                                  u32 *sorted) {
    const int64_t last = rd_tree_nodes(graph->levels);
    u32 *places = rd_allocate(last + 2, sizeof *places);
    if (!places) return RADDLE_NO_MEMORY;
    for (int64_t i = 0; i < count; i++) places[rd_min(nodes[i], last) + 1]++;
    for (int64_t node = 0; node < last; node++) places[node + 1] += places[node];
    for (int64_t i = 0; i < count; i++) sorted[places[rd_min(nodes[i], last)]++] = given ? given[i] : (u32)i;
    free(places);
    return RADDLE_OK;
}

raddle_status rd_tree_order(const rd_graph *graph, rd_queue *queue, int64_t count) {
    const int64_t bytes = count * (int64_t)sizeof(u32);
    RD_TRY(rd_queue_reserve_slot(queue, RD_GRAPH_SLOT_ORDER, bytes));
    u32 *nodes = rd_allocate(2, bytes);
    if (!nodes) return RADDLE_NO_MEMORY;
    raddle_status status = rd_download(queue, nodes, &queue->scratch[RD_GRAPH_SLOT_NODES], 0, bytes);
    if (status == RADDLE_OK) status = sort_by_node(graph, nodes, NULL, count, nodes + count);
    if (status == RADDLE_OK) status = rd_upload(queue, &queue->scratch[RD_GRAPH_SLOT_ORDER], 0, nodes + count, bytes);
    free(nodes);
    return status;
}

raddle_status rd_tree_sort(const rd_graph *graph, rd_queue *queue, u32 *rows, int64_t count, const rd_buffer *list) {
    const int64_t bytes = count * (int64_t)sizeof(u32);
    u32 *nodes = rd_allocate(2, bytes);
    if (!nodes) return RADDLE_NO_MEMORY;
    const u32 *given = memcpy(nodes + count, rows, (size_t)bytes);
    raddle_status status = find_nodes(graph, queue, rows, count, list, nodes);
    if (status == RADDLE_OK) status = sort_by_node(graph, nodes, given, count, rows);
    free(nodes);
    return status == RADDLE_OK ? rd_upload(queue, list, 0, rows, bytes) : status;
}

typedef struct {
    int64_t settled;
    const rd_shuffle *others;
    rd_shuffle order; /* of all those */
    int64_t drawn;
    u32 *tree, *sample, *nodes;
    rd_buffer list;
} growth;

/* Sampled rows go down the tree as it stands, and become the children of the nodes that they reach. */
static raddle_status add_level(rd_graph *graph, rd_queue *queue, growth *job) {
    const int64_t nodes = rd_tree_nodes(graph->levels + 1), count = rd_min(SAMPLES_A_NODE * nodes, job->order.count);
    for (int64_t i = 0; i < count; i++) {
        const int64_t place = rd_shuffled(&job->order, job->drawn++ % job->order.count);
        job->sample[i] = place < job->settled ? (u32)place : rd_shuffled(job->others, place - job->settled);
    }
    RD_TRY(find_nodes(graph, queue, job->sample, count, &job->list, job->nodes));
    for (int64_t i = 0; i < count; i++) {
        if (job->nodes[i] == RD_NO_ROW) continue;
        u32 *children = job->tree + (int64_t)job->nodes[i] * RD_FANOUT;
        int child = 0;
        while (child < RD_FANOUT && children[child] != RD_NO_ROW) child++;
        if (child < RD_FANOUT) children[child] = job->sample[i];
    }
    graph->levels++;
    return rd_upload(queue, &graph->arrays[RD_GRAPH_TREE], 0, job->tree, nodes * (int64_t)sizeof(u32));
}

raddle_status rd_tree_grow(rd_graph *graph, rd_queue *queue, int64_t settled, const rd_shuffle *others, int64_t taken) {
    const int32_t levels = rd_tree_levels(settled + taken);
    const int64_t nodes = rd_tree_nodes(levels), samples = SAMPLES_A_NODE * nodes;
    growth job = {.settled = settled, .others = others, .order = rd_shuffle_of(NULL, 0, settled + taken, ~graph->seed)};
    job.tree = rd_allocate(nodes + 2 * samples, sizeof(u32));
    if (!job.tree) return RADDLE_NO_MEMORY;
    memset(job.tree, 0xff, (size_t)nodes * sizeof(u32));
    job.sample = job.tree + nodes, job.nodes = job.sample + samples;
    raddle_status status = rd_buffer_create(graph->device, samples, sizeof(u32), &job.list);
    for (graph->levels = 0; status == RADDLE_OK && graph->levels < levels;) status = add_level(graph, queue, &job);
    status = rd_queue_settle(queue, status);
    graph->changes = 0;
    rd_buffer_free(graph->device, &job.list);
    free(job.tree);
    return status;
}
