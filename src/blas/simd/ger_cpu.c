/* Rank-1 and rank-2 updates on the CPU, as in ger.cl. A tile is short enough for its part of x to stay in a cache. */
RD_VERSION(1)
RD_SETTING(TILE_KIB, 64, 8, 16, 256)
RD_SETTING(TASK_KIB, 256, 64, 1024, 4096) /* the least that is worth a thread */

enum { BATCH = 4 };

#include "blas/kernels/ger_tile.h"

/* One stream of misses does not fill a core's share of the memory's bandwidth. Four are slower within the cache. */
enum { STREAMS = 2 };

/* Fetching ahead helps a Xeon, and costs a Zen 3 a tenth. */
#if defined(__AVX512F__)
enum { FETCH_AHEAD_BYTES = 1024 };
#else
enum { FETCH_AHEAD_BYTES = 0 };
#endif

RD_FUNCTION void update_packs(int is_whole, int packs, i64 at, int columns, rd_walk walk, const rd_combination *its) {
    rd_stored x[BATCH], c[STREAMS][BATCH];
    RD_UNROLLED
    for (int p = 0; p < packs; p++) x[p] = rd_take(is_whole, walk, its->x, at + p * RD_PACK);
    RD_UNROLLED
    for (int j = 0; j < columns; j++) {
        if (FETCH_AHEAD_BYTES > 0 && packs == BATCH)
            rd_prefetch((const char *)(its[j].z.start + at) + FETCH_AHEAD_BYTES, sizeof x);
        RD_UNROLLED
        for (int p = 0; p < packs; p++) c[j][p] = rd_take(is_whole, walk, its[j].z, at + p * RD_PACK);
    }
    RD_UNROLLED
    for (int j = 0; j < columns; j++) {
        RD_UNROLLED
        for (int p = 0; p < packs; p++)
            rd_put(is_whole, walk, its[j].z, at + p * RD_PACK,
                   combined(RD_AXPY | RD_IN_FULL, &its[j], x[p], x[p], c[j][p]));
    }
}

RD_FUNCTION void update_columns(int columns, i64 first, rd_range rows, rd_ger_job job, rd_element *xs, rd_line y,
                                rd_element *c) {
    const rd_walk walk = {rows.end - rows.first, 0, 1};
    rd_combination its[STREAMS];
    RD_UNROLLED
    for (int j = 0; j < columns; j++)
        its[j] = (rd_combination){
            .x = rd_line_from(xs, (rd_vector){job.x.offset, 1, 0}, rows.first),
            .z = rd_line_from(c, (rd_vector){job.c.offset + (first + j) * job.c.column_step, 1, 0}, rows.first),
            .alpha = rd_scaled(rd_from_factor(job.alpha), rd_number_at(y, first + j))};
#define UPDATE(is_whole, packs, at) update_packs(is_whole, packs, at, columns, walk, its)
    RD_WALK(walk, 1, BATCH, UPDATE);
}

/* Short columns would feel the tests for a structure. */
RD_FUNCTION void update_general_tile(rd_ger_job job, rd_element *xs, rd_element *ys, rd_element *c) {
    const ger_tile tile = tile_of_group(job);
    const rd_line y = rd_line_from(ys, job.y, 0);
    i64 j = tile.columns.first;
    for (; j + STREAMS <= tile.columns.end; j += STREAMS) update_columns(STREAMS, j, tile.rows, job, xs, y, c);
    for (; j < tile.columns.end; j++) update_columns(1, j, tile.rows, job, xs, y, c);
}

RD_KERNEL(1) void ger(rd_ger_job job, rd_element *x, rd_element *y, rd_element *c) {
    const u32 steps = steps_of_update(job);
    const int is_usual = RD_ELEMENT_BYTES > 2 && job.x.step == 1 && !job.x.is_conjugate && job.c.row_step == 1;
    if (is_usual && steps == RD_AXPY && rd_is_general(job.c)) update_general_tile(job, x, y, c);
    else if (is_usual && steps == (RD_AXPY | RD_PLUS_Y)) update_tile(RD_AXPY | RD_PLUS_Y, job, 1, x, y, c);
    else update_tile(steps, job, 1, x, y, c);
}
