/* Rank-1 and rank-2 updates on the CPU, as in ger.cl. A tile is short enough for its part of x to stay in a cache. */
RD_VERSION(1)
RD_SETTING(TILE_KIB, 64, 8, 16, 256)
RD_SETTING(TASK_KIB, 256, 64, 1024, 4096) /* the least that is worth a thread */

enum { BATCH = 4 };

#include "blas/kernels/ger_tile.h"

/* Short columns would feel the tests for a structure. */
RD_FUNCTION void update_general_tile(rd_ger_job job, rd_element *xs, rd_element *ys, rd_element *c) {
    const ger_tile tile = tile_of_group(job);
    const rd_line y = rd_line_from(ys, job.y, 0);
    const rd_walk walk = {tile.rows.end - tile.rows.first, 0, 1};
    rd_combination it;
    it.x = it.y = rd_line_from(xs, (rd_vector){job.x.offset, 1, 0}, tile.rows.first);
    it.beta = it.gamma = it.delta = rd_zero();
    for (i64 j = tile.columns.first; j < tile.columns.end; j++) {
        it.alpha = rd_scaled(rd_from_factor(job.alpha), rd_number_at(y, j));
        it.z = rd_line_from(c, (rd_vector){job.c.offset + j * job.c.column_step, 1, 0}, tile.rows.first);
        rd_combine(RD_AXPY | RD_IN_FULL, walk, &it);
    }
}

RD_KERNEL(1) void ger(rd_ger_job job, rd_element *x, rd_element *y, rd_element *c) {
    const u32 steps = steps_of_update(job);
    const int is_usual = RD_ELEMENT_BYTES > 2 && job.x.step == 1 && !job.x.is_conjugate && job.c.row_step == 1;
    if (is_usual && steps == RD_AXPY && rd_is_general(job.c)) update_general_tile(job, x, y, c);
    else if (is_usual && steps == (RD_AXPY | RD_PLUS_Y)) update_tile(RD_AXPY | RD_PLUS_Y, job, 1, x, y, c);
    else update_tile(steps, job, 1, x, y, c);
}
