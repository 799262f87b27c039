/* What the host and the search kernels agree on. docs/exact-search.md explains the terms. */
#ifndef RD_SEARCH_SHAPES_H
#define RD_SEARCH_SHAPES_H

#include "device/dialect/types.h"

enum {
    RD_LANES = 32, /* accumulators of the canonical distance; vectors are padded with zeros to a multiple */
    RD_TILE_ROWS = 256,
    RD_TILE_WORDS = RD_TILE_ROWS / 32,
    RD_ENCODE_ROWS = 32 /* vectors that one group encodes */
};

/* The values of raddle_metric, raddle_type and raddle_id_set_kind. */
enum { RD_L2, RD_INNER_PRODUCT, RD_COSINE };
enum { RD_F32, RD_F16, RD_BF16, RD_U8, RD_I8, RD_BITS };
enum { RD_ID_LIST, RD_ID_RANGE, RD_ID_BITMAP };

/* A tile has one array of RD_TILE_ROWS floats for each term of its rows. */
enum { RD_TERM_SCALE, RD_TERM_BIAS, RD_TERM_ERROR, RD_ROW_TERMS };

/* The vectors of an index, and the frame in which they are rounded: (vector - centre) * unit. */
typedef struct {
    i32 metric, storage;
    i32 depth;    /* the padded dimension */
    float unit;   /* a power of two that makes a typical centred vector's length about 1 */
    float reach;  /* a longer vector, in the frame, is never filtered out */
    float slack;  /* a relative error that covers any sum of `depth` terms, and more */
    float weight; /* for inner products: a typical rounding error over length */
} rd_space;

/* Where 8-bit codes lie. A panel holds the first chunk of each of its vectors, then the second, and so on. */
typedef struct {
    i32 panel;       /* vectors */
    i32 chunk_log2;  /* of its bytes, which are at least 4 */
    i32 largest;     /* codes run from -largest to largest */
    i32 offset;      /* added to each code */
    i32 interleaved; /* rows take the places that give each thread of a matrix unit 32 consecutive ones */
} rd_code_layout;

/* Part of a scan. Tiles are visited in a scrambled order, and `place` counts rows in that order. */
typedef struct {
    u32 rows, tiles;
    u32 tile_step;  /* coprime with `tiles` */
    u32 first, end; /* places */
    u32 origin;     /* the turn of the tile at which each query's survivor bits start */
    u32 words;      /* from one query's bits to the next's; 0 if there are none, and every row survives */
    u32 queries;
    u32 block_queries, splits; /* a filter's group takes one block of queries and one split of the tiles */
} rd_round;

/* A pair survives unless  product * row scale + bias_factor * row bias + error_factor * row error + allowance < 0. */
typedef struct {
    float bias_factor, error_factor, allowance;
    i32 code_sum;
} rd_query_terms;

/* For cosines: a power of two that brings the largest component near 1, and the inverse length after it. */
typedef struct {
    float power, inverse_length;
} rd_norm;

/* Two kinds of query would defeat any filter: one that has no results, and one for which every row scores 0. */
enum { RD_ORDINARY_QUERY, RD_NAN_QUERY, RD_ZERO_QUERY };

typedef struct {
    i64 cutoff_id; /* a result must precede this entry */
    u32 cutoff_key;
    u32 found;
    i64 measured;
    i32 kind;
    rd_norm norm;
    float inverse_scale; /* 0 if the query is beyond the frame's reach */
    float square, error; /* the rounded query's squared length, and how far it is from the true one */
    float along_centre, at_centre, reach_product; /* for inner products: alpha, Q.C and |Q||C| */
} rd_query_state;

/* What becomes of the rows that precede a query's cutoff. */
typedef struct {
    u32 k;        /* they are merged into its list of this length, */
    u32 capacity; /* or, if k is 0, appended to a pool of this size */
    u32 is_last;  /* the lists are then padded and their keys turned into distances */
    u32 has_filter;
} rd_sink;

typedef struct {
    i64 first, count;
    i32 kind, complement;
} rd_id_test;

/* Some of one cluster's members, in the list of all. */
typedef struct {
    u32 first, length;
    float inverse_length;
} rd_run;

#define RD_NO_ROW 0xffffffffU
#define RD_NO_CUTOFF 0xffffffffU
#define RD_LOWEST_ID (-0x7fffffffffffffffL - 1)

/* Rows to copy between buffers. The rest are in bytes. */
typedef struct {
    i64 count, bytes, pitch;
    i64 from_offset, to_offset;
    i64 is_listed; /* or they are the first */
} rd_picking;

#endif
