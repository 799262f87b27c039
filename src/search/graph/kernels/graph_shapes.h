/* What the host and the graph's kernels agree on. docs/graph-index.md explains the terms. */
#ifndef RD_GRAPH_SHAPES_H
#define RD_GRAPH_SHAPES_H

#include "search/kernels/shapes.h"

enum {
    RD_PIECE = 64,         /* rows that are measured together */
    RD_MOST_KEPT = 256,    /* links that pruning can leave */
    RD_NARROW_BEAM = 256,  /* the widest beam that shared memory holds */
    RD_FANOUT = 16,        /* of the entry tree */
    RD_TREE_LEVELS = 4,    /* at most */
    RD_STARTS = 8,         /* rows that a walk starts from */
    RD_TICKET_BYTES = 128, /* at the start of interleaved walks' scratch, for the count of probes taken */
    RD_BEAM_GUARD = 4,     /* zeros before an interleaved walk's beam */
    RD_SEEN_TAG_BITS = 15, /* of a row, in its table of those seen; the bucket gives the others */
    RD_INTERLEAVED = 3     /* walks that a CPU's thread takes turns at */
};

/* A record is a vector's codes and then these. In the frame, the vector is near scale * codes. */
typedef struct {
    float scale;
    float square; /* of the rounded vector's length; infinity or NaN if the vector holds one */
    float bias;   /* a row's estimate from a query is the product of their biases, less that of their vectors */
    float weight; /* two rows' squared distance is multiplied by both of their weights */
} rd_record_terms;

typedef struct {
    i32 metric;
    i32 depth;                    /* the padded dimension */
    i32 code_bytes, record_bytes; /* of a row */
    i32 degree;
    i32 levels; /* of the entry tree */
    u32 rows;
    float unit; /* the frame is vector * unit - centre */
} rd_graph_shape;

/* The vectors that a launch measures from: the first `count` records of a buffer of queries, or listed rows. */
typedef struct {
    u32 first, count; /* in the list */
    i32 are_rows;
} rd_probes;

typedef struct {
    u32 width;         /* of the beam */
    u32 ties;          /* a row is turned away if the beam has this many with its key */
    u32 candidates;    /* written for each probe */
    u32 least;         /* a walk that ends with fewer is followed by a scan */
    u32 seen_log2;     /* of the buckets in an interleaved walk's table */
    u32 first_written; /* the place of the first probe among the lists of candidates */
    i32 has_filter, only_scans;
    i32 is_ordered; /* the list has the order in which to take the queries */
} rd_walk_plan;

/* The u64 words of scratch for one interleaved walk. */
#define RD_INTERLEAVED_WORDS(plan) (RD_BEAM_GUARD + (i64)(plan).width + 1 + ((i64)1 << (plan).seen_log2))

typedef struct {
    i32 most;     /* links */
    float margin; /* a link is dropped if a kept row is nearer to its end by this factor, in squared distance */
} rd_pruning;

/* Entries with higher keys are NaN. */
#define RD_INFINITE_KEY 0xff800000U

#endif
