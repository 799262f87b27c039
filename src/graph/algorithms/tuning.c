/* The tuner's descriptors. Each algorithm is timed on one graph with both hard shapes: a grid, which is deep, joined to
 * a random part with hubs. Sizes are {the grid's side, the random part's vertices, its edges}. */
#include "base/array.h"
#include "base/hash.h"
#include "base/memory.h"
#include "graph/algorithms/run.h"
#include "tune/operation.h"

enum { SKEW = 3, HEAVIEST = 255, PAGERANK_ROUNDS = 16, SOURCES = 8 };

typedef struct {
    const rd_source *file; /* or the first of its types */
    raddle_graph_algorithm algorithm;
} subject;

typedef struct {
    raddle_graph *graph;
    raddle_graph_task task;
    raddle_array values;
    uint64_t verified; /* the hash of the last values that were; whole-number results then need no second check */
} trial;

typedef struct {
    int32_t from, to, weight;
} edge;

static int32_t skewed_vertex(uint64_t seed, int64_t vertices) {
    for (uint64_t draw = 0; draw < SKEW; draw++)
        vertices = 1 + (int64_t)(rd_mix(SKEW * seed + draw) % (uint64_t)vertices);
    return (int32_t)vertices - 1;
}

static raddle_status make_graph(raddle_device *device, const int64_t *sizes, bool is_weighted, raddle_graph **out) {
    const int32_t side = (int32_t)sizes[0], cells = side * side;
    const int64_t count = 2 * (int64_t)cells + sizes[2];
    edge *edges = rd_allocate(count, sizeof *edges);
    if (!edges) return RADDLE_NO_MEMORY;
    for (int32_t cell = 0; cell < cells; cell++) {
        edges[cell] = (edge){cell, cell % side ? cell - 1 : cell, 0};
        edges[cells + cell] = (edge){cell, cell + side, 0}; /* the last row leads to the hubs */
    }
    for (int64_t at = 2 * (int64_t)cells; at < count; at++)
        edges[at] = (edge){cells + skewed_vertex(2 * (uint64_t)at, sizes[1]),
                           cells + skewed_vertex(2 * (uint64_t)at + 1, sizes[1]), 0};
    for (int64_t at = 0; at < count; at++) edges[at].weight = 1 + (int32_t)(rd_mix((uint64_t)at) % HEAVIEST);
    raddle_array from = {sizeof from, RADDLE_I32, &edges->from, count, 1, .row_bytes = sizeof *edges}, to = from,
                 weights = from;
    to.data = &edges->to, weights.data = &edges->weight;
    const raddle_graph_options options = {.size = sizeof options, .kind = RADDLE_UNDIRECTED};
    const raddle_status status =
        raddle_graph_from_arcs(device, cells + sizes[1], &from, &to, is_weighted ? &weights : NULL, &options, out);
    free(edges);
    return status;
}

static raddle_status set_up(raddle_device *device, raddle_queue *queue, const rd_problem *problem, void **state) {
    const raddle_graph_algorithm algorithm = ((const subject *)problem->operation->detail)->algorithm;
    trial *it = *state = rd_allocate(1, sizeof *it);
    (void)queue;
    if (!it) return RADDLE_NO_MEMORY;
    it->task = (raddle_graph_task){sizeof it->task, algorithm, .most_rounds = PAGERANK_ROUNDS, .samples = SOURCES};
    RD_TRY(make_graph(device, problem->sizes, algorithm == RADDLE_SHORTEST_PATHS, &it->graph));
    const int64_t rows = it->graph->forward.vertices;
    const raddle_type type = algorithm <= RADDLE_BFS     ? RADDLE_I32
                             : problem->operation->types ? problem->type
                                                         : RADDLE_F64;
    it->values = rd_packed_array(NULL, type, rows, algorithm == RADDLE_ALL_PAIRS ? rows : 1);
    it->values.data = rd_allocate(rows, it->values.row_bytes);
    return it->values.data ? RADDLE_OK : RADDLE_NO_MEMORY;
}

static raddle_status run(void *state) {
    const trial *it = state;
    return raddle_graph_run(it->graph, &it->task, &it->values, NULL, NULL);
}

static raddle_status check(void *state) {
    trial *it = state;
    const int64_t bytes = it->values.rows * it->values.row_bytes;
    memset(it->values.data, 0xfe, (size_t)bytes);
    RD_TRY(run(state));
    const uint64_t hash = rd_hash(0, it->values.data, bytes);
    if (hash != it->verified) RD_TRY(raddle_graph_verify(it->graph, &it->task, &it->values, NULL));
    it->verified = hash;
    return RADDLE_OK;
}

static void tear_down(void *state) {
    trial *it = state;
    raddle_graph_free(it->graph);
    free(it->values.data);
    free(it);
}

static bool method(const raddle_device *device, const rd_problem *problem, int number, rd_method *out) {
    const rd_source *file = ((const subject *)problem->operation->detail)->file;
    (void)device;
    *out = (rd_method){NULL, problem->operation->types ? file + problem->type : file};
    return number == 0;
}

static const rd_size_class sparse[] = {{"any", 1, {700, 200000, 2000000}, {150, 10000, 100000}}, {0}};
static const rd_size_class dense[] = {{"any", 1, {20, 1100, 3000}, {10, 300, 900}}, {0}};

#define DESCRIPTOR(NAME, FILE, ALGORITHM, TYPES, CLASSES)                                                              \
    const rd_operation rd_##NAME##_operation = {                                                                       \
        #NAME,  "graph", 0.5, TYPES, CLASSES,  {{7, 151, 1501}}, &(const subject){FILE, ALGORITHM},                    \
        method, set_up,  run, check, tear_down}

DESCRIPTOR(color_light, &rd_color_light_source, RADDLE_COLORING, 0, sparse);
DESCRIPTOR(color_heavy, &rd_color_heavy_source, RADDLE_COLORING, 0, sparse);
DESCRIPTOR(independent_set, &rd_independent_set_source, RADDLE_INDEPENDENT_SET, 0, sparse);
DESCRIPTOR(components, &rd_components_source, RADDLE_COMPONENTS, 0, sparse);
DESCRIPTOR(levels, &rd_levels_source, RADDLE_BFS, 0, sparse);
DESCRIPTOR(paths, &rd_paths_source, RADDLE_SHORTEST_PATHS, 0, sparse);
DESCRIPTOR(betweenness, &rd_betweenness_source, RADDLE_BETWEENNESS, 0, sparse);
DESCRIPTOR(pagerank, rd_pagerank_sources, RADDLE_PAGERANK, RD_TYPE_BIT(RADDLE_F32) | RD_TYPE_BIT(RADDLE_F64), sparse);
/* Only weights that are large or not whole are in f64. */
DESCRIPTOR(all_pairs, rd_all_pairs_sources, RADDLE_ALL_PAIRS, RD_TYPE_BIT(RADDLE_F32), dense);
