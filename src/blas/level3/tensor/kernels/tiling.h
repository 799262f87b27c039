/* What the host tells the CUDA products and their packing.
 *
 * They all work on reals. A complex C is a real matrix twice as wide, and so is A; an element x + iy of B becomes the
 * block [x y; -y x] (Van Zee, "Implementing high-performance complex matrix multiplication via the 1m method", 2020).
 * A line is a row of A or a column of B. A panel is RD_PANEL_LINES lines, padded with zeros and stored by depth. */
#ifndef RD_BLAS_TILING_H
#define RD_BLAS_TILING_H

#include "blas/kernels/layout.h"

enum {
    RD_PANEL_LINES = 64,
    RD_BLOCK_DEPTH = 64, /* a panel's depth is a multiple of this */
    RD_SPLIT_PARTS = 3,
    RD_SPLIT_BYTES = 2 * RD_SPLIT_PARTS,
    RD_SPLIT_DEPTH = 32,
    RD_LARGEST_SIDE = 1 << 29 /* of one launch, which counts rows, columns and depth in 32 bits */
};

/* Where an input is read from: its panels, or its own memory, which runs along the depth or across the lines. */
enum { RD_FROM_PANELS, RD_FROM_ALONG, RD_FROM_ACROSS };

/* The lines of one input to pack, which are rows of `matrix`. */
typedef struct {
    rd_layout matrix;
    i64 first_line, end_line;
    i64 panels, members;
} rd_packing;

/* Line i of an input is zero outside the depths from i - before to i + after. */
typedef struct {
    i32 before, after;
} rd_reach;

/* An item is one slice of the depth of one member of the batch, and has a C of its own. */
typedef struct {
    i64 offset, row_step, item_step; /* of C, in its elements */
    i32 rows, columns;
    i32 below, above;  /* C(i, j) is stored if i - j <= below and j - i <= above */
    i32 real_diagonal; /* and real if j - i is this */
    i32 depth;         /* in reals */
    rd_reach a_reach, b_reach;
    u32 tiles_down, tiles_across, items, slices;
    i32 a_panels, b_panels; /* from one member to the next; 0 if all share the input */
    i64 panel_bytes;
    rd_factor alpha, beta;
} rd_tiling;

#endif
