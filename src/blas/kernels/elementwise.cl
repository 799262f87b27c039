/* Copying, swapping, scaling, adding, rotating and multiplying element by element, for general matrices and batches of
 * them. All are one walk down the columns with some of its steps left out, and memory alone limits them (Lawson,
 * Hanson, Kincaid and Krogh, "Basic linear algebra subprograms for Fortran usage", 1979). */
#include "blas/kernels/lines.h"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 64, 128, 512)
RD_TUNE(WORK, 2, 1, 4) /* packs for each thread */

enum { BATCH = RD_IS_ALONE ? 4 : WORK };

#include "blas/kernels/combine.h"

RD_FUNCTION rd_line column_from(RD_GLOBAL rd_element *data, rd_layout matrix, i64 further, i64 i, i64 j) {
    const rd_vector column = {matrix.offset + further + j * matrix.column_step, matrix.row_step,
                              RD_PARTS == 2 ? matrix.flags & RD_CONJUGATE : 0};
    return rd_line_from(data, column, i);
}

RD_FUNCTION u32 steps_of_sum(rd_number alpha, rd_number beta) {
    if (rd_is_zero(alpha)) return rd_steps_for_z(beta);
    const u32 steps = RD_READS_X | rd_steps_for_z(beta);
    return steps == RD_READS_X && rd_is_one(alpha) ? steps : steps | RD_SCALES_X;
}

/* A lone thread would feel the tests of the steps, so the commonest have loops of their own. */
RD_FUNCTION void combine(u32 steps, rd_walk walk, const rd_combination *it) {
    enum { SCALE = RD_READS_X | RD_SCALES_X, SWAP = RD_READS_X | RD_READS_Z | RD_SWAPS };
    enum { ROTATE = RD_AXPY | RD_SCALES_Z | RD_ROTATES, HAS_OWN_LOOPS = RD_IS_ALONE && RD_ELEMENT_BYTES > 2 };
    if (HAS_OWN_LOOPS && steps == RD_AXPY) rd_combine(RD_AXPY, walk, it);
    else if (HAS_OWN_LOOPS && steps == RD_READS_X) rd_combine(RD_READS_X, walk, it);
    else if (HAS_OWN_LOOPS && steps == SCALE) rd_combine(SCALE, walk, it);
    else if (HAS_OWN_LOOPS && steps == SWAP) rd_combine(SWAP, walk, it);
    else if (HAS_OWN_LOOPS && steps == ROTATE) rd_combine(ROTATE, walk, it);
    else rd_combine(steps & ~(RD_PLUS_Y | RD_IN_FULL), walk, it);
}

RD_KERNEL(GROUP)
void elementwise(rd_elementwise_job job, RD_GLOBAL const rd_member *members, RD_GLOBAL rd_element *x,
                 RD_GLOBAL rd_element *y, RD_GLOBAL rd_element *z) {
    const int team = RD_THREADS(job.team), shift = rd_lowest_bit((u32)team), teams = rd_local_size() >> shift;
    const i64 first = rd_group_id() * job.group_pieces, end = rd_earlier(first + job.group_pieces, job.pieces);
    for (i64 piece = first + (rd_local_id() >> shift); piece < end; piece += teams) {
        const i64 line = piece < job.column_pieces ? 0 : piece / job.column_pieces;
        const i64 number = line < job.z.columns ? 0 : line / job.z.columns;
        const i64 i = (piece - line * job.column_pieces) * job.piece_rows, j = line - number * job.z.columns;
        const rd_member member =
            rd_member_of(members, number, job.x.batch_step, job.y.batch_step, job.z.batch_step, job.alpha, job.beta);
        rd_combination it;
        it.alpha = rd_from_factor(member.alpha);
        it.beta = rd_from_factor(member.beta);
        it.gamma = rd_from_factor(job.gamma);
        it.delta = rd_from_factor(job.delta);
        const u32 steps = job.is_sum ? job.steps | steps_of_sum(it.alpha, it.beta) : job.steps;
        it.z = column_from(z, job.z, member.c, i, j);
        it.x = steps & RD_READS_X ? column_from(x, job.x, member.a, i, j) : it.z;
        it.y = steps & RD_TIMES_Y ? column_from(y, job.y, member.b, i, j) : it.z;
        const rd_walk walk = {rd_earlier(job.piece_rows, job.z.rows - i), rd_local_id() & (team - 1), team};
        combine(steps, walk, &it);
    }
}
