/* One tile of C = alpha x y' + beta C, with its mirror image if that is wanted. A team takes each column, to which it
 * adds a multiple of x; the stored rows of a triangle are just a shorter line. */
#ifndef RD_BLAS_GER_TILE_H
#define RD_BLAS_GER_TILE_H

#include "blas/kernels/combine.h"

typedef struct {
    rd_range rows, columns;
} ger_tile;

RD_FUNCTION ger_tile tile_of_group(rd_ger_job job) {
    const i64 strip = job.row_tiles == 1 ? rd_group_id() : rd_group_id() / job.row_tiles;
    const i64 top = (rd_group_id() - strip * job.row_tiles) * job.tile_rows, side = strip * job.tile_columns;
    const ger_tile tile = {{top, rd_earlier(top + job.tile_rows, job.c.rows)},
                           {side, rd_earlier(side + job.tile_columns, job.c.columns)}};
    return tile;
}

RD_FUNCTION void update_tile(u32 steps, rd_ger_job job, int team, RD_GLOBAL rd_element *xs, RD_GLOBAL rd_element *ys,
                             RD_GLOBAL rd_element *c) {
    const ger_tile tile = tile_of_group(job);
    const u64 is_hermitian = RD_PARTS == 2 && (job.c.flags & RD_HERMITIAN);
    const rd_number alpha = rd_from_factor(job.alpha);
    const rd_line x = rd_line_from(xs, job.x, 0), y = rd_line_from(ys, job.y, 0);
    const int lane = rd_local_id() & (team - 1), shift = rd_lowest_bit((u32)team);
    rd_combination it;
    it.beta = rd_from_factor(job.beta);
    it.gamma = it.delta = rd_zero();
    for (i64 j = tile.columns.first + (rd_local_id() >> shift); j < tile.columns.end; j += rd_local_size() >> shift) {
        i64 first = rd_later(tile.rows.first, rd_first_row(job.c, j)),
            end = rd_earlier(tile.rows.end, rd_end_row(job.c, j));
        if (first >= end) continue;
        it.alpha = rd_scaled(alpha, rd_number_at(y, j));
        if (steps & RD_PLUS_Y) it.gamma = rd_conjugate_if(rd_scaled(alpha, rd_number_at(x, j)), is_hermitian);
        if (is_hermitian && first <= j && j < end) {
            const rd_number term = rd_times(it.alpha, rd_number_at(x, j));
            if (lane == 0) rd_update(c, 0, job.c, j, j, steps & RD_PLUS_Y ? rd_plus(term, term) : term, it.beta);
            if (job.c.flags & RD_LOWER) first++;
            else end--;
        }
        const rd_vector column = {rd_place(job.c, 0, j), job.c.row_step, 0};
        it.z = rd_line_from(c, column, first);
        it.x = rd_line_from(xs, job.x, first);
        it.y = steps & RD_PLUS_Y ? rd_line_from(ys, job.y, first) : it.z;
        it.y.is_conjugate ^= is_hermitian;
        const rd_walk walk = {end - first, lane, team};
        rd_combine(steps | RD_IN_FULL, walk, &it);
    }
}

RD_FUNCTION u32 steps_of_update(rd_ger_job job) {
    const u32 steps =
        RD_READS_X | RD_SCALES_X | (rd_steps_for_z(rd_from_factor(job.beta)) & (RD_READS_Z | RD_SCALES_Z));
    return job.adds_mirror ? steps | RD_PLUS_Y : steps;
}

#endif
