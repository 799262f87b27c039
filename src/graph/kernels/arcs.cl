/* A graph's compressed rows, as kernels read them. */
#ifndef RD_GRAPH_ARCS_CL
#define RD_GRAPH_ARCS_CL

#include "graph/kernels/graph_terms.h"

#define IS_CPU (RD_THREADS(2) == 1)

typedef struct {
    rd_arcs_shape shape;
    RD_GLOBAL const u32 *offsets, *neighbours, *weights;
    RD_GLOBAL const u32 *heavy; /* by falling degree */
} arcs;

RD_FUNCTION i64 first_arc(arcs graph, u32 vertex) {
    return graph.shape.offset_bytes == 8 ? ((RD_GLOBAL const i64 *)graph.offsets)[vertex] : (i64)graph.offsets[vertex];
}

/* A vertex's neighbours. */
typedef struct {
    i64 first;
    u32 degree;
    RD_GLOBAL const u32 *at;
} adjacent;

RD_FUNCTION adjacent adjacent_to(arcs graph, u32 vertex) {
    const i64 first = first_arc(graph, vertex);
    const adjacent row = {first, (u32)(first_arc(graph, vertex + 1) - first), graph.neighbours + first};
    return row;
}

#ifdef RD_HAS_F64
typedef double widest;

RD_FUNCTION double weight_of(arcs graph, i64 arc) {
    if (graph.shape.weight_bytes == 8) return ((RD_GLOBAL const double *)graph.weights)[arc];
    return graph.shape.weight_bytes ? rd_as_float(graph.weights[arc]) : 1;
}
#else
typedef float widest;

RD_FUNCTION float weight_of(arcs graph, i64 arc) {
    return graph.shape.weight_bytes ? rd_as_float(graph.weights[arc]) : 1;
}
#endif

/* Words that other threads change while they are read. Any value that they have had will do. */
#define PEEK(pointer) rd_atomic_load(pointer, RD_RELAXED, RD_DEVICE)
#define POKE(pointer, value) rd_atomic_store(pointer, value, RD_RELAXED, RD_DEVICE)

#endif
