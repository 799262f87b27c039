/* Sums over a vector by a team of threads, and its length, with the same bits on every device and at any scale. */
#ifndef RD_SEARCH_NORMS_CL
#define RD_SEARCH_NORMS_CL

#include "search/kernels/lanes.cl"

#define FOR_MY_SPANS(j, depth) for (int j = rd_local_id() % TEAM * SPAN; j < (depth); j += RD_LANES)

/* `lanes` is the team's room in shared memory. The whole group must call these together. */
RD_FUNCTION void share_lanes(const float *mine, RD_LOCAL float *lanes) {
    rd_barrier();
    FOR_SPAN(lane) lanes[rd_local_id() % TEAM * SPAN + lane] = mine[lane];
    rd_barrier();
}

RD_FUNCTION float team_sum(const float *mine, RD_LOCAL float *lanes) {
    share_lanes(mine, lanes);
    return add_lanes(lanes);
}

/* Magnitudes order as their bits do. */
RD_FUNCTION float larger_magnitude(float magnitude, float value) {
    const i32 a = (i32)rd_as_u32(magnitude), b = (i32)rd_as_u32(rd_abs(value));
    return rd_as_float((u32)(a > b ? a : b));
}

RD_FUNCTION float team_largest(const float *mine, RD_LOCAL float *lanes) {
    share_lanes(mine, lanes);
    i32 largest = 0;
    for (int lane = 0; lane < RD_LANES; lane++) {
        const i32 bits = (i32)rd_as_u32(lanes[lane]);
        largest = bits > largest ? bits : largest;
    }
    return rd_as_float((u32)largest);
}

/* Newton's method from a fixed guess. Devices' own square roots and divisions differ; products do not. */
RD_FUNCTION float inverse_root(float square) {
    float root = rd_as_float(0x5f375a86U - (rd_as_u32(square) >> 1));
    for (int step = 0; step < 3; step++) root = rd_fma(0.5F * root, rd_fma(-(square * root), root, 1.0F), root);
    return square == 0 ? 0 : square < RD_INFINITY ? root : RD_NAN;
}

/* NaN if there is one. */
RD_FUNCTION float largest_of(RD_GLOBAL const void *vector, int type, int depth, RD_LOCAL float *lanes) {
    float values[SPAN], largest[SPAN] = {0};
    FOR_MY_SPANS(j, depth) {
        load_span(vector, type, j, values);
        FOR_SPAN(lane) largest[lane] = larger_magnitude(largest[lane], values[lane]);
    }
    return team_largest(largest, lanes);
}

RD_FUNCTION rd_norm norm_of(RD_GLOBAL const void *vector, int type, int depth, RD_LOCAL float *lanes) {
    float values[SPAN], squares[SPAN] = {0};
    const int exponent = (int)(rd_as_u32(largest_of(vector, type, depth, lanes)) >> 23);
    rd_norm norm;
    norm.power = rd_as_float((u32)(254 - rd_least(exponent, 253)) << 23);
    FOR_MY_SPANS(j, depth) {
        load_span(vector, type, j, values);
        FOR_SPAN(lane) squares[lane] = rd_fma(values[lane] * norm.power, values[lane] * norm.power, squares[lane]);
    }
    norm.inverse_length = inverse_root(team_sum(squares, lanes));
    return norm;
}

#endif
