/* The tuner's descriptors of the approximate indexes. Sizes are {rows, dimensions, queries, k, lists, effort}. */
#include "search/graph/parts.h"
#include "search/lists/lists.h"
#include "search/product/codewords.h"
#include "search/tuning/workload.h"

#define DESCRIPTOR(NAME, WEIGHT, CLASSES, RAGGED, METHOD, ...)                                                         \
    const rd_operation rd_##NAME##_operation = {.name = #NAME,                                                         \
                                                .weight = (WEIGHT),                                                    \
                                                .size_classes = (CLASSES),                                             \
                                                .ragged = RAGGED,                                                      \
                                                .detail = &(const rd_workload){__VA_ARGS__},                           \
                                                .method = (METHOD),                                                    \
                                                RD_WORKLOAD_FUNCTIONS}

// clang-format off
/* The first of each probes every list; in the second, some are nearly empty. */
#define RAGGED_LISTS {{3001, 48, 53, 3, 7, 7}, {1203, 48, 3, 21, 13, 13}}
#define RAGGED_GRAPH {{1501, 45, 77, 7, 0, 37}}
/* A beam that is wide for its graph gives way to a scan. */
#define RAGGED_WIDE_GRAPH {{9001, 45, 19, 7, 0, 259}}

static const rd_size_class scanning[] = {{"scalar", 1, {250000, 128, 10000, 10, 256, 8}, {30000, 64, 600, 10, 32, 4}},
                                         {"product", 1, {250000, 128, 5000, 10, 256, 8}, {12000, 64, 300, 10, 16, 4}},
                                         {0}};
static const rd_size_class probing[] = {{"any", 1, {250000, 128, 10000, 10, 256, 8}, {30000, 64, 600, 10, 32, 4}}, {0}};
static const rd_size_class filling[] = {{"any", 1, {50000, 128, 16, 10, 32, 4}, {3000, 64, 16, 10, 8, 4}}, {0}};
/* A graph that fits the GPU's cache favours other values than a real one. */
static const rd_size_class walking[] = {{"shallow", 1, {500000, 128, 10000, 10, 0, 48}, {4000, 64, 200, 10, 0, 32}},
                                        {"deep", 0.5, {250000, 768, 5000, 10, 0, 48}, {1500, 544, 100, 10, 0, 32}},
                                        {0}};
static const rd_size_class walking_wide[] = {{"shallow", 1, {100000, 128, 1000, 10, 0, 800}, {9000, 64, 32, 10, 0, 260}},
                                             {"deep", 0.5, {30000, 768, 500, 10, 0, 800}, {9000, 544, 32, 10, 0, 260}},
                                             {0}};
static const rd_size_class routing[] = {{"any", 1, {100000, 128, 10000, 10, 0, 16}, {4000, 64, 200, 10, 0, 16}}, {0}};
static const rd_size_class linking[] = {{"any", 1, {20000, 128, 64, 10, 0, 32}, {1500, 64, 64, 10, 0, 32}}, {0}};
// clang-format on

static bool portable_minima(const raddle_device *device, const rd_problem *problem, int number, rd_method *out) {
    return (!device || !rd_device_can(device, RD_CAN_MMA)) && rd_workload_method(device, problem, number, out);
}

static bool tensor_minima(const raddle_device *device, const rd_problem *problem, int number, rd_method *out) {
    return (!device || rd_device_can(device, RD_CAN_MMA)) && rd_workload_method(device, problem, number, out);
}

/* A CPU with vector instructions has a walk of its own. */
static bool portable_walk(const raddle_device *device, const rd_problem *problem, int number, rd_method *out) {
    return (!device || !(rd_device_can(device, RD_ISA_AVX2) || rd_device_can(device, RD_ISA_NEON))) &&
           rd_workload_method(device, problem, number, out);
}

DESCRIPTOR(scan_lists, 2, scanning, RAGGED_LISTS, rd_workload_method, &rd_scan_lists_source, .codec = "SQ8",
           .product_codec = "PQ16");
DESCRIPTOR(minima, 1.5, probing, RAGGED_LISTS, portable_minima, &rd_minima_source, .codec = "SQ8");
DESCRIPTOR(minima_mma, 1.5, probing, RAGGED_LISTS, tensor_minima, &rd_minima_mma_source, .codec = "SQ8");
DESCRIPTOR(probes, 0.5, probing, RAGGED_LISTS, rd_workload_method, &rd_probes_source, .codec = "SQ8");
DESCRIPTOR(rank_rows, 0.25, probing, RAGGED_LISTS, rd_workload_method, &rd_rank_rows_source, .codec = "SQ4,RFlat");
DESCRIPTOR(slots, 0.1, filling, RAGGED_LISTS, rd_workload_method, &rd_slots_source, .codec = "SQ8",
           .times_building = true);
DESCRIPTOR(encode_codes, 0.1, filling, RAGGED_LISTS, rd_workload_method, &rd_encode_codes_source, .codec = "SQ8",
           .times_building = true);
DESCRIPTOR(nearest_codewords, 0.1, filling, RAGGED_LISTS, rd_workload_method, &rd_nearest_codewords_source,
           .codec = "PQ16x4", .times_building = true);

#define GRAPH .codec = "HNSW16,Flat", .is_graph = true
DESCRIPTOR(graph_walk_narrow, 1.5, walking, RAGGED_GRAPH, portable_walk, &rd_graph_walk_narrow_source, GRAPH);
DESCRIPTOR(graph_walk_wide, 0.25, walking_wide, RAGGED_WIDE_GRAPH, portable_walk, &rd_graph_walk_wide_source, GRAPH);
DESCRIPTOR(graph_route, 0.1, routing, RAGGED_GRAPH, rd_workload_method, &rd_graph_route_source, GRAPH);
DESCRIPTOR(graph_link, 0.1, linking, RAGGED_GRAPH, rd_workload_method, &rd_graph_link_source, GRAPH,
           .times_building = true);
DESCRIPTOR(graph_encode, 0.1, linking, RAGGED_GRAPH, rd_workload_method, &rd_graph_encode_source, GRAPH,
           .times_building = true);
DESCRIPTOR(graph_renumber, 0.05, routing, RAGGED_GRAPH, rd_workload_method, &rd_graph_renumber_source, GRAPH,
           .times_removing = true);
