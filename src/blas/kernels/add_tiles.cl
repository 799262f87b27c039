/* Z = alpha X + beta Z, where X lies the other way or either has a structure. A tile is read along X's lines and
 * written along Z's, with a padded copy in shared memory between (Ruetsch and Micikevicius, "Optimizing matrix
 * transpose in CUDA", 2009). Z has a row step of 1. */
#include "blas/kernels/jobs.h"
#include "blas/kernels/pack.h"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 64, 128, 512)

/* The places of a tile that this thread takes. On a GPU all threads make the same turns, as PoCL needs. */
#ifdef RD_DIALECT_CPU_H
#define FOR_MY_PLACES(line, lines, at, length)                                                                         \
    for (int line = 0; line < (lines); line++)                                                                         \
        for (int at = 0; at < (length); at++)
#else
#define FOR_MY_PLACES(line, lines, at, length)                                                                         \
    RD_UNROLL_BY(4)                                                                                                    \
    for (int turn = 0, line = rd_local_id() / RD_TILE, at = rd_local_id() % RD_TILE; turn < RD_TILE * RD_TILE / GROUP; \
         turn++, line += GROUP / RD_TILE)                                                                              \
        if (line < (lines) && at < (length))
#endif

RD_FUNCTION void add_tile(rd_tiles_job job, i64 tile, RD_GLOBAL const rd_member *members, RD_GLOBAL const rd_element *x,
                          RD_GLOBAL rd_element *z, RD_LOCAL rd_number (*held)[RD_TILE + 1]) {
    const i64 strip = tile / job.row_tiles, number = strip / job.column_tiles;
    const i64 top = (tile - strip * job.row_tiles) * RD_TILE, side = (strip - number * job.column_tiles) * RD_TILE;
    const int rows = (int)rd_earlier(RD_TILE, job.z.rows - top);
    const int columns = (int)rd_earlier(RD_TILE, job.z.columns - side);
    const rd_member member = rd_member_of(members, number, job.x.batch_step, 0, job.z.batch_step, job.alpha, job.beta);
    const rd_number alpha = rd_from_factor(member.alpha), beta = rd_from_factor(member.beta);
    const int reads_x = job.zero_multiplies || !rd_is_zero(alpha);
    rd_layout from = job.x, to = job.z;
    from.offset += member.a;
    to.offset += member.c;
    if (reads_x && from.row_step != 1 && rd_is_general(from)) {
        RD_GLOBAL const rd_element *corner = x + from.offset + top * from.row_step + side;
        FOR_MY_PLACES(i, rows, j, columns) {
            held[j][i] = rd_scaled(alpha, rd_conjugate_if(rd_widen(corner[i * from.row_step + j]), from.flags));
        }
    } else {
        FOR_MY_PLACES(j, columns, i, rows) {
            const int counts = reads_x && rd_is_stored(to, top + i, side + j);
            held[j][i] = counts ? rd_scaled(alpha, rd_entry(x, from, top + i, side + j)) : rd_zero();
        }
    }
    rd_barrier();
    if (rd_is_general(to) && rd_is_zero(beta) && !job.is_wide) {
        RD_GLOBAL rd_element *corner = z + to.offset + top + side * to.column_step;
        FOR_MY_PLACES(j, columns, i, rows) corner[i + j * to.column_step] = rd_narrow(held[j][i]);
    } else {
        FOR_MY_PLACES(j, columns, i, rows) rd_update(z, job.is_wide, to, top + i, side + j, held[j][i], beta);
    }
}

/* A lone thread takes a run of tiles, and any other group one. */
RD_KERNEL(GROUP)
void add_tiles(rd_tiles_job job, RD_GLOBAL const rd_member *members, RD_GLOBAL const rd_element *x,
               RD_GLOBAL rd_element *z) {
    RD_SHARED rd_number held[RD_TILE][RD_TILE + 1];
#ifdef RD_DIALECT_CPU_H
    RD_FOR_GRID (tile, job.tiles) add_tile(job, tile, members, x, z, held);
#else
    add_tile(job, rd_group_id(), members, x, z, held);
#endif
}
