/* What the host agrees on with the kernels of product quantisers and transforms. */
#ifndef RD_SEARCH_PANELS_H
#define RD_SEARCH_PANELS_H

#include "device/dialect/types.h"

/* A panel is this many vectors turned on their side: a line of their first components, then one of their second... */
enum { RD_PANEL = 64 };

enum {
    RD_WORD_BLOCK = 4,  /* codewords lie in blocks, turned in the same way */
    RD_CODED_PANELS = 8 /* that one group codes, in one field */
};

/* Rows `first` to `end` of the panels are coded. `first` starts a panel. */
typedef struct {
    i64 first, end;
    i64 origin, row_step, field_step; /* a code goes to origin + row * row_step + field * field_step */
    i32 fields, width;
    i32 blocks; /* of codewords in each field */
    i32 unused;
} rd_coding;

enum {
    RD_DEPTH_STEP = 4,    /* a matrix product's inner dimension is padded to a multiple */
    RD_MULTIPLY_ROWS = 96 /* that one group multiplies by one panel */
};

enum { RD_ADD_NOTHING, RD_ADD_BIAS, RD_ADD_OLD };

/* out = left * right, where right's columns are in panels, which the bias follows. */
typedef struct {
    i64 rows;
    i32 columns, depth;
    i32 left_pitch, out_pitch; /* floats, and multiples of 32. Zeros fill out's rows. */
    i32 addend;
    i32 is_upper; /* tiles below the diagonal may be left out */
} rd_multiplication;

#endif
