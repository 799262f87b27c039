/* The canonical distance's 32 accumulators, spread over a team of threads: each holds SPAN neighbouring lanes.
 * The lanes and their tree are the same whatever the team's size, so every device rounds alike. */
#ifndef RD_SEARCH_LANES_CL
#define RD_SEARCH_LANES_CL

#include "search/kernels/keys.h"

enum {
    TEAM = RD_THREADS(8),
    SPAN = RD_LANES / TEAM,
    LANE_PITCH = RD_LANES + (TEAM > 1) /* between teams' lanes in shared memory, to keep them in different banks */
};

#define FOR_SPAN(lane)                                                                                                 \
    RD_UNROLL                                                                                                          \
    for (int lane = 0; lane < SPAN; lane++)

typedef struct RD_ALIGNED(16) {
    float at[SPAN];
} span;

typedef struct RD_ALIGNED(8) {
    u16 at[SPAN];
} span16;

typedef struct RD_ALIGNED(4) {
    u8 at[SPAN];
} span8;

RD_FUNCTION int bytes_of(int type) { return type == RD_F32 ? 4 : type == RD_F16 || type == RD_BF16 ? 2 : 1; }

#if RD_THREADS(2) == 1

#if defined(__AVX512F__)
typedef float register_of_floats __attribute__((vector_size(64), aligned(4)));
#elif defined(__AVX__)
typedef float register_of_floats __attribute__((vector_size(32), aligned(4)));
#else
typedef float register_of_floats __attribute__((vector_size(16), aligned(4)));
#endif

RD_FUNCTION register_of_floats fma_each(register_of_floats a, register_of_floats b, register_of_floats sums) {
#if defined(__FMA__) && defined(__x86_64__)
    __asm__("vfmadd231ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
#else
    RD_UNROLL_FULLY
    for (int at = 0; at < (int)(sizeof sums / sizeof(float)); at++) sums[at] = rd_fma(a[at], b[at], sums[at]);
#endif
    return sums;
}

/* Components j to j + SPAN of a padded vector. GCC would copy a struct or an array in narrower pieces than it then
 * loads, which stalls the processor. */
RD_FUNCTION void load_span(const void *vector, int type, int j, float *out) {
    const u16 *halves = (const u16 *)vector + j;
    const u8 *bytes = (const u8 *)vector + j;
    if (type == RD_F32) {
        RD_UNROLL_FULLY
        for (int at = 0; at < (int)(sizeof(span) / sizeof(register_of_floats)); at++)
            ((register_of_floats *)out)[at] = ((const register_of_floats *)((const float *)vector + j))[at];
    } else if (type == RD_F16) {
        FOR_SPAN(lane) out[lane] = rd_from_f16(halves[lane]);
    } else if (type == RD_BF16) {
        FOR_SPAN(lane) out[lane] = rd_from_bf16(halves[lane]);
    } else {
        FOR_SPAN(lane) out[lane] = type == RD_U8 ? (float)bytes[lane] : (float)(i8)bytes[lane];
    }
}

#else

/* Copying a whole struct is what gets a GPU one wide load. */
RD_FUNCTION void load_span(RD_GLOBAL const void *vector, int type, int j, float *out) {
    if (type == RD_F32) {
        const span stored = *(RD_GLOBAL const span *)((RD_GLOBAL const float *)vector + j);
        FOR_SPAN(lane) out[lane] = stored.at[lane];
    } else if (bytes_of(type) == 2) {
        const span16 stored = *(RD_GLOBAL const span16 *)((RD_GLOBAL const u16 *)vector + j);
        FOR_SPAN(lane) out[lane] = type == RD_F16 ? rd_from_f16(stored.at[lane]) : rd_from_bf16(stored.at[lane]);
    } else {
        const span8 stored = *(RD_GLOBAL const span8 *)((RD_GLOBAL const u8 *)vector + j);
        FOR_SPAN(lane) out[lane] = type == RD_U8 ? (float)stored.at[lane] : (float)(i8)stored.at[lane];
    }
}

#endif

RD_FUNCTION float total_of(const float *lanes) {
    float total = 0;
    FOR_SPAN(lane) total += lanes[lane];
    return total;
}

/* One component's step, for L2 or a product. */
RD_FUNCTION float take_in(int metric, float q, float x, float sum) {
    return metric == RD_L2 ? rd_fma(q - x, q - x, sum) : rd_fma(q, x, sum);
}

/* The fixed tree: lane l takes in lane l + 16, then l + 8, l + 4, l + 2 and l + 1. This is all but its first level. */
RD_FUNCTION float add_sixteen(const float *sums) {
    float eight[8], four[4];
    RD_UNROLL
    for (int l = 0; l < 8; l++) eight[l] = sums[l] + sums[l + 8];
    RD_UNROLL
    for (int l = 0; l < 4; l++) four[l] = eight[l] + eight[l + 4];
    return (four[0] + four[2]) + (four[1] + four[3]);
}

RD_FUNCTION float add_lanes(RD_LOCAL const float *lanes) {
    float sums[16];
    RD_UNROLL
    for (int l = 0; l < 16; l++) sums[l] = lanes[l] + lanes[l + 16];
    return add_sixteen(sums);
}

/* NaN gets a key that precedes no cutoff. */
RD_FUNCTION u32 key_of(float distance, int metric) {
    return rd_is_nan(distance) ? RD_NO_CUTOFF : rd_key_of(rd_as_u32(distance), metric);
}

#endif
