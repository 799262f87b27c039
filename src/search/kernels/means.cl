/* The update step of k-means (Lloyd, "Least squares quantization in PCM", 1982), without atomics: each run of one
 * cluster's members is averaged in a fixed order, so every device gets the same bits. Summing differences from the
 * run's first member keeps a large common offset from swamping them. */
#include "search/kernels/lanes.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 128, 64, 256)

enum { AHEAD = 12 };

RD_KERNEL(GROUP)
void average_runs(i32 depth, u32 count, RD_GLOBAL const rd_run *restrict runs, RD_GLOBAL const u32 *restrict members,
                  RD_GLOBAL const float *restrict vectors, RD_GLOBAL float *restrict means) {
    const int spans = depth / SPAN;
    RD_FOR_GRID (item, (i64)count * spans) {
        const rd_run run = runs[item / spans];
        const int j = (int)(item % spans) * SPAN;
        float pivot[SPAN], values[SPAN], sums[SPAN] = {0};
        load_span(vectors + (i64)members[run.first] * depth, RD_F32, j, pivot);
        RD_UNROLL_BY(4)
        for (u32 member = 1; member < run.length; member++) {
            if (member + AHEAD < run.length)
                rd_prefetch(vectors + (i64)members[run.first + member + AHEAD] * depth + j, 4 * SPAN);
            load_span(vectors + (i64)members[run.first + member] * depth, RD_F32, j, values);
            FOR_SPAN(lane) sums[lane] += values[lane] - pivot[lane];
        }
        FOR_SPAN(lane) means[item * SPAN + lane] = rd_fma(sums[lane], run.inverse_length, pivot[lane]);
    }
}
