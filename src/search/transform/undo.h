/* What rd_transform_undo works out on its first call and keeps. */
#ifndef RD_SEARCH_UNDO_H
#define RD_SEARCH_UNDO_H

#include "base/pool.h"

typedef struct rd_undoer {
    rd_pool *pool;
    /* The pseudo-inverse's transpose, which has the matrix's shape and for a rotation is the matrix itself. */
    float *_Atomic inverse;
} rd_undoer;

#endif
