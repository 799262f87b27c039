/* What the graph's files share. */
#ifndef RD_SEARCH_GRAPH_PARTS_H
#define RD_SEARCH_GRAPH_PARTS_H

#include "base/sizes.h"
#include "device/kernel.h"
#include "search/graph/graph.h"
#include "search/graph/kernels/graph_shapes.h"
#include "search/slots.h"

extern const rd_source rd_graph_encode_source, rd_graph_route_source, rd_graph_link_source, rd_graph_renumber_source,
    rd_graph_walk_narrow_source, rd_graph_walk_wide_source, rd_graph_walk_interleaved_source;

/* The portable ones, and then NULL. */
extern const rd_source *const rd_graph_sources[];

enum {
    RD_GRAPH_SLOT_VECTORS, /* f32 rows, or the records of queries */
    RD_GRAPH_SLOT_STARTS,
    RD_GRAPH_SLOT_NODES,
    RD_GRAPH_SLOT_ORDER,
    RD_GRAPH_SLOT_COUNTER,
    RD_GRAPH_SLOT_BEAMS,
    RD_GRAPH_SLOT_CANDIDATES,
    RD_GRAPH_SLOT_TURNS,
    RD_GRAPH_SLOT_LENGTHS,
    RD_GRAPH_SLOT_OFFERS,
    RD_GRAPH_SLOTS
};

_Static_assert((int)RD_GRAPH_SLOTS <= (int)RD_FIRST_PIPELINE_SLOT, "a graph has only a stage's slots");

rd_graph_shape rd_graph_shape_of(const rd_graph *graph);

static inline int64_t rd_link_bytes(const rd_graph *graph) { return graph->degree * (int64_t)sizeof(u32); }

/* Rows in a scrambled order: `count` of them, from a list or, without one, from `first` on. */
typedef struct {
    const u32 *list;
    int64_t first, count;
    uint64_t step, origin;
} rd_shuffle;

rd_shuffle rd_shuffle_of(const u32 *list, int64_t first, int64_t count, uint64_t seed);

static inline u32 rd_shuffled(const rd_shuffle *rows, int64_t turn) {
    const int64_t place = (int64_t)((rows->origin + (uint64_t)turn * rows->step) % (uint64_t)rows->count);
    return rows->list ? rows->list[place] : (u32)(rows->first + place);
}

#endif
