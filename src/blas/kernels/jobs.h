/* What the host tells the kernels of levels 1 and 2. */
#ifndef RD_BLAS_JOBS_H
#define RD_BLAS_JOBS_H

#include "blas/kernels/layout.h"

typedef struct {
    i64 offset, step;
    u64 is_conjugate;
} rd_vector;

/* The steps that make z = alpha x + beta z and its relatives. A factor that no step names is not used. */
enum {
    RD_READS_X = 1 << 0,
    RD_SCALES_X = 1 << 1, /* by alpha */
    RD_READS_Z = 1 << 2,
    RD_SCALES_Z = 1 << 3, /* by beta */
    RD_TIMES_Y = 1 << 4,  /* x is first multiplied by y */
    RD_PLUS_Y = 1 << 5,   /* gamma y is added too */
    RD_ROTATES = 1 << 6,  /* x becomes gamma x + delta z */
    RD_SWAPS = 1 << 7,    /* x becomes z */
    RD_IN_FULL = 1 << 8,  /* a real alpha or gamma is multiplied as any other */
    RD_AXPY = RD_READS_X | RD_SCALES_X | RD_READS_Z
};

/* Columns are cut into pieces. Each group takes `group_pieces` of them, and a team of its threads takes each. */
typedef struct {
    rd_layout x, y, z;
    rd_factor alpha, beta, gamma, delta;
    i64 piece_rows, column_pieces, pieces, group_pieces;
    i32 team;
    u32 steps; /* to which a member's own factors add those of raddle_blas_add, if `is_sum` */
    i32 is_sum, unused;
} rd_elementwise_job;

enum { RD_TILE = 32 };

typedef struct {
    rd_layout x, z;
    rd_factor alpha, beta;
    i64 row_tiles, column_tiles, tiles;
    i32 zero_multiplies, is_wide;
} rd_tiles_job;

/* After the values of raddle_reduction. */
enum {
    RD_SUM,
    RD_SUM_OF_MAGNITUDES,
    RD_NORM,
    RD_LARGEST_MAGNITUDE,
    RD_SMALLEST_MAGNITUDE,
    RD_LARGEST,
    RD_SMALLEST,
    RD_DOT,
    RD_DOT_OF_FLOATS /* in the build for doubles */
};

enum { RD_TO_ELEMENT, RD_TO_REAL, RD_TO_I32, RD_TO_I64 };
enum { RD_PARTIAL_BYTES = 32 };

typedef struct {
    rd_vector x, y;
    i64 count, piece;      /* each group takes one piece */
    i64 partials;          /* or there is one group, which merges this many */
    i64 result;            /* its offset */
    rd_factor alpha, beta; /* of a dot product */
    i32 reduction, result_kind;
} rd_reduce_job;

/* C = alpha x y' + beta C, where C has a row step of 1 or one column. Each group takes one tile. */
typedef struct {
    rd_layout c;
    rd_vector x, y;
    rd_factor alpha, beta;
    i64 tile_rows, tile_columns, row_tiles;
    i32 team, adds_mirror;
} rd_ger_job;

typedef struct {
    i64 first, end;
} rd_range;

/* y = alpha A x + beta y, where A has a row step of 1 and x a step of 1. A kernel that goes `down` the columns has a
 * result for each row; one that goes `along` them has one for each column, and so multiplies by the transpose.
 *
 * Each group takes `tile` results, and one of `splits` shares of their terms. It delivers them to y or, if there are
 * `partials`, to the partial sums of its share, which start at `first_partial`. */
typedef struct {
    rd_layout a; /* a unit or mirrored diagonal is not among its stored ones, and is added last */
    rd_vector x, y;
    rd_range results, terms; /* the part of A that counts */
    rd_factor alpha, beta;
    i64 tile, tiles, splits, first_partial, partials;
    i32 team, is_wide;
} rd_gemv_job;

/* The most results of a tile on the CPU, in bytes of numbers. */
enum { RD_GEMV_TILE_BYTES = 32768 };

/* The results whose partial sums one group adds up, on a GPU. */
enum { RD_GEMV_MERGED = 32 };

/* The most unknowns that one group solves for, when a number has up to 8 bytes. It is halved for 16. */
enum { RD_SOLVED_AT_ONCE = 64 };

/* The same for a lone thread. */
enum { RD_SOLVED_ALONE = 16 };

#endif
