/* Each vertex points along the arc that offers it the least distance, and those pointers are searched for a cycle
 * (Cherkassky and Goldberg, "Negative-cycle detection algorithms", 1999). */
#include "graph/algorithms/negative_cycle.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"

typedef struct {
    double offer, weight;
    int64_t from; /* -1 for none */
    int64_t walk; /* the start of the walk that passed here, plus 1 */
} pointer;

raddle_status rd_fail_for_negative_cycle(const raddle_graph *graph, int64_t vertex_or_none) {
    return rd_fail(RADDLE_INVALID, "there are no shortest paths: a cycle of negative weight can be reached%s%s%s",
                   vertex_or_none < 0 ? "" : ", by way of vertex ",
                   vertex_or_none < 0 ? "" : rd_name_vertex(graph, vertex_or_none).text,
                   graph->kind == RADDLE_DIRECTED ? "" : " (an undirected edge of negative weight is one)");
}

static double weight_around(const pointer *pointers, int64_t vertex) {
    double sum = pointers[vertex].weight;
    for (int64_t at = pointers[vertex].from; at != vertex; at = pointers[at].from) sum += pointers[at].weight;
    return sum;
}

static int64_t find_cycle(const rd_csr *csr, const double *distances, pointer *pointers) {
    for (int64_t vertex = 0; vertex < csr->vertices; vertex++) pointers[vertex] = (pointer){INFINITY, 0, -1, 0};
    for (int64_t vertex = 0; vertex < csr->vertices; vertex++)
        RD_FOR_ARCS (arc, csr, vertex) {
            const double weight = rd_weight(csr, arc);
            pointer *end = &pointers[csr->neighbours[arc]];
            if (distances[vertex] + weight < end->offer)
                *end = (pointer){distances[vertex] + weight, weight, vertex, 0};
        }
    for (int64_t start = 0; start < csr->vertices; start++) {
        int64_t at = start;
        for (; at >= 0 && !pointers[at].walk; at = pointers[at].from) pointers[at].walk = start + 1;
        if (at >= 0 && pointers[at].walk == start + 1 && weight_around(pointers, at) < 0) return at;
    }
    return -1;
}

raddle_status rd_look_for_negative_cycle(const raddle_graph *graph, const double *distances) {
    pointer *pointers = rd_allocate(graph->forward.vertices, sizeof *pointers);
    if (!pointers) return RADDLE_NO_MEMORY;
    const int64_t vertex = find_cycle(&graph->forward, distances, pointers);
    free(pointers);
    return vertex < 0 ? RADDLE_OK : rd_fail_for_negative_cycle(graph, vertex);
}
