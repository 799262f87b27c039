/* Rank-1 and rank-2 updates on the CPU, as in ger.cl. A tile is short enough for its part of x to stay in a cache. */
RD_VERSION(1)
RD_SETTING(TILE_KIB, 64, 8, 16, 256)
RD_SETTING(TASK_KIB, 256, 64, 1024, 4096) /* the least that is worth a thread */

enum { BATCH = 4 };

#include "blas/kernels/ger_tile.h"

RD_KERNEL(1) void ger(rd_ger_job job, rd_element *x, rd_element *y, rd_element *c) {
    const u32 steps = steps_of_update(job);
    if (RD_ELEMENT_BYTES > 2 && steps == RD_AXPY) update_tile(RD_AXPY, job, 1, x, y, c);
    else update_tile(steps, job, 1, x, y, c);
}
