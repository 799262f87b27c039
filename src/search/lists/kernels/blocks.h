/* What the host and the kernels of inverted lists agree on. docs/inverted-lists.md explains the terms. */
#ifndef RD_SEARCH_LISTS_BLOCKS_H
#define RD_SEARCH_LISTS_BLOCKS_H

#include "search/kernels/keys.h"

/* A block is columns of one word for each of its slots: first the codes, then as many of these as the codec needs. */
enum { RD_BLOCK_SLOTS = 32 };
enum { RD_SLOT_ROW, RD_SLOT_BIAS, RD_SLOT_ERROR, RD_SLOT_SCALE, RD_SLOT_CORRECTION };
enum { RD_RABITQ_FACTORS = 2 }; /* the last of those, which its codes do not imply */

/* The values of rd_codec_kind. */
enum { RD_KIND_WHOLE, RD_KIND_SCALAR, RD_KIND_RABITQ, RD_KIND_PRODUCT };

/* Rows of `depth` floats that begin a codec's tables. A product quantiser's codebook follows, and then its codewords
 * less the middle of their box, as [component][entry]. */
enum { RD_ZEROS, RD_CENTRE, RD_OFFSETS, RD_WIDTHS, RD_LOWEST, RD_INVERSE_WIDTHS, RD_TABLE_ROWS };

typedef struct {
    i32 kind, storage, metric; /* the metric is L2 or the inner product */
    i32 dim, depth;
    i32 fields, bits;
    i32 field_bits;     /* that a product quantiser's field takes up: 4, 8 or 16 */
    i32 part;           /* and its components */
    i32 words, columns; /* of a block */
    i32 by_residual;    /* a code stands for a vector less its list's centroid */
    i32 is_anchored;    /* a scan measures from that centroid, and not from the centre */
    i32 is_binary;      /* vectors and queries are 0 or 1 in each component */
    u32 rows, slots, lists;
    float slack;  /* a relative error that covers any sum of `depth` terms, eight times over */
    float weight; /* a typical ratio of a row's rounding error to its length */
} rd_list_shape;

/* A look-up table has this many entries for each field that a slot's words have room for. */
RD_KEY_FUNCTION int rd_table_entries(rd_list_shape shape) {
    return 1 << (shape.field_bits == 16 ? shape.bits : shape.field_bits);
}

RD_KEY_FUNCTION i64 rd_table_bytes(rd_list_shape shape) {
    return (i64)shape.words * (32 / shape.field_bits) * rd_table_entries(shape) * (shape.field_bits == 4 ? 1 : 2);
}

/* What a query becomes: a table, or 8-bit codes. */
RD_KEY_FUNCTION i64 rd_rounded_bytes(rd_list_shape shape) {
    return shape.kind == RD_KIND_PRODUCT ? rd_table_bytes(shape) : shape.depth;
}

typedef struct {
    u32 first, blocks;
} rd_extent;

/* No distance is below  start + bias_factor * bias - product_factor * scale * product - error_factor * error. */
typedef struct {
    float bias_factor, product_factor, error_factor;
    i32 first_sum;             /* the integer product starts here */
    i32 code_sum;              /* of the query; for a CPU's binary one, what a differing bit takes from the product */
    float reach, inverse_step; /* of a look-up table */
} rd_probe_terms;

/* One list of one query. A query's blocks are numbered through its lists, in order. */
typedef struct {
    u32 list, first_block;
    u32 end; /* the number after its last block's */
    float start;
} rd_probe;

typedef struct {
    u32 queries, probes;
    u32 k, cutoff_key; /* only lower keys are results */
    u32 pitch;         /* from one query's minima, or candidates, to the next's */
    u32 candidates;    /* to rank, for each query */
    i32 has_minima, has_filter;
    i32 gives_rows, is_cosine;
    i32 largest_code;    /* of a query */
    u32 first_query;     /* among the caller's queries and results; scratch memory starts with it */
    i32 resumes, pauses; /* between the two, results are keys, and an empty place has RD_NO_CUTOFF */
} rd_list_task;

/* A group finds the minima of this many blocks of a list, for this many of the queries that probe it. */
enum { RD_TILE_BLOCKS = 16, RD_TILE_QUERIES = 32 };

/* Where a list's probes and tiles begin, among all. */
typedef struct {
    u32 probe, tile;
} rd_list_start;

#endif
