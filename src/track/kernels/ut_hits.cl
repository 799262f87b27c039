/* An event's UT hits. Each layer's are sorted by the x at which their strips would cross y = 0. */
#include "track/kernels/bins.cl"

typedef struct {
    RD_GLOBAL float *x, *z, *y_begin, *y_end, *weight;
    RD_GLOBAL u32 *id;
    RD_GLOBAL u8 *layer;
} ut_hits;

RD_FUNCTION ut_hits ut_hits_at(RD_GLOBAL u32 *buffer, rd_ut_spots spots) {
    const ut_hits hits = {RD_AT(float, buffer, spots.x),       RD_AT(float, buffer, spots.z),
                          RD_AT(float, buffer, spots.y_begin), RD_AT(float, buffer, spots.y_end),
                          RD_AT(float, buffer, spots.weight),  RD_AT(u32, buffer, spots.id),
                          RD_AT(u8, buffer, spots.layer)};
    return hits;
}

RD_FUNCTION void copy_ut_hit(ut_hits to, u32 place, ut_hits from, int hit) {
    to.x[place] = from.x[hit];
    to.z[place] = from.z[hit];
    to.y_begin[place] = from.y_begin[hit];
    to.y_end[place] = from.y_end[hit];
    to.weight[place] = from.weight[hit];
    to.id[place] = from.id[hit];
    to.layer[place] = from.layer[hit];
}

/* Bins are 4 mm wide. */
RD_FUNCTION int strip_bin(int layer, float x) {
    return layer * RD_STRIP_BINS + bin_at(0.25F * x + 0.5F * RD_STRIP_BINS, RD_STRIP_BINS);
}
