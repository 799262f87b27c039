/* What the host and the kernels of graph algorithms agree on. */
#ifndef RD_GRAPH_TERMS_H
#define RD_GRAPH_TERMS_H

#include "device/dialect/types.h"

#ifdef RD_FUNCTION
#define RD_TERM_FUNCTION RD_FUNCTION
#else
#define RD_TERM_FUNCTION static inline
#endif

/* One thread takes a light vertex, a team a heavy one, and a whole group a huge one. */
enum { RD_LIGHT_DEGREE = 31, RD_HUGE_DEGREE = 1024 };

#define RD_NO_VERTEX 0xffffffffU
#define RD_UNREACHED 0xffffffffU
#define RD_UNCOLORED 0x80000000U /* with the vertex's degree */

typedef struct {
    u32 vertices;
    u32 heavy, huge; /* how many there are; the huge are the first of the heavy */
    i32 offset_bytes, weight_bytes;
} rd_arcs_shape;

/* One to one, so that it breaks every tie. Colourings and independent sets depend on it, and it never changes. */
RD_TERM_FUNCTION u32 rd_vertex_hash(u32 vertex) {
    u32 hash = vertex * 0x9e3779b1U;
    hash = (hash ^ hash >> 16) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    return hash ^ hash >> 16;
}

/* A search's next step, which a single group chooses. */
enum { RD_STEP_DONE, RD_STEP_PAUSE, RD_STEP_EXPAND, RD_STEP_PULL, RD_STEP_REFILL, RD_STEP_NEGATIVE_CYCLE };

/* A breadth-first search's frontier is from `begin` to `end` of its queue, and the next grows at `tail`. */
typedef struct {
    u32 step, level, begin, end, tail;
    u32 before; /* the size of the frontier before this one */
} rd_levels_state;

typedef struct {
    u32 most_alone; /* a single group takes frontiers up to this size */
    u32 least_pull; /* a growing frontier of this size is met from the unreached side */
} rd_search_plan;

/* Shortest paths have two near queues and two far ones, which take turns. Keys order as their distances do. */
typedef struct {
    i64 threshold, old_threshold; /* a key up to this is near */
    i64 least_far;
    u32 step, round, refills;
    u32 count; /* that the step reads */
    u32 near_tail, far_tail;
} rd_paths_state;

enum { RD_APSP_TILE = 64 };

/* Numbers in a buffer. Integers have no fraction_bits. */
typedef struct {
    i64 offset;
    i32 bytes, fraction_bits, is_signed, unused;
} rd_column;

/* Arcs as keys, while a graph is made on its device. */
typedef struct {
    i64 count, vertices;
    i32 vertex_bits, is_weighted;
} rd_arc_keys;

/* Keys are sorted by the digit at a shift or, with RD_BY_FATE in its place, by what becomes of them. */
enum { RD_DIGIT_BITS = 8, RD_DIGITS = 1 << RD_DIGIT_BITS, RD_BY_FATE = -1 };
enum { RD_KEPT, RD_REPEAT, RD_SELF_LOOP };

/* The first two are of integers that are not negative. */
typedef enum { RD_NONZERO, RD_OWN_NUMBER, RD_FINITE_F32, RD_FINITE_F64 } rd_tallied;

typedef struct {
    i64 count;
    u64 largest; /* the bits of a size, which order as sizes do */
} rd_tally;

RD_TERM_FUNCTION rd_tally rd_add_tallies(rd_tally a, rd_tally b) {
    const rd_tally sum = {a.count + b.count, a.largest > b.largest ? a.largest : b.largest};
    return sum;
}

#endif
