/* Scales vectors to length 1 with the norms that cosines use. Those first bring the largest component near 1 by a power
 * of two, so that no square overflows or vanishes (Blue, "A portable Fortran program to find the Euclidean norm of a
 * vector", 1978). A team of threads takes each vector. */
#include "search/kernels/norms.cl"

RD_VERSION(1)

enum { GROUP = 256, TEAMS = RD_THREADS(GROUP) / TEAM };

RD_KERNEL(GROUP)
void unit_length(i64 count, i32 dim, i32 depth, RD_GLOBAL const float *from, RD_GLOBAL float *to) {
    RD_SHARED float all_lanes[TEAMS][LANE_PITCH];
    const int team = rd_local_id() / TEAM;
    RD_FOR_GROUPS (block, (count + RD_ENCODE_ROWS - 1) / RD_ENCODE_ROWS) {
        for (i64 turn = block * RD_ENCODE_ROWS; turn < count && turn < (block + 1) * RD_ENCODE_ROWS; turn += TEAMS) {
            const int is_real = turn + team < count;
            const i64 start = (is_real ? turn + team : count - 1) * depth;
            const rd_norm norm = norm_of(from + start, RD_F32, depth, all_lanes[team]);
            /* Idle teams loop too: PoCL miscompiles a loop here that some threads never enter. */
            FOR_MY_SPANS(j, depth) {
                span scaled;
                load_span(from + start, RD_F32, j, scaled.at);
                FOR_SPAN(lane) {
                    const float value = scaled.at[lane] * norm.power * norm.inverse_length;
                    scaled.at[lane] = j + lane < dim ? value : 0;
                }
                if (is_real) *(RD_GLOBAL span *)(to + start + j) = scaled;
            }
        }
    }
}
