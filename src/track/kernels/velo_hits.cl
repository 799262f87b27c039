/* An event's VELO hits, and the angle by which each layer's are sorted. */
#ifndef RD_TRACK_VELO_HITS_CL
#define RD_TRACK_VELO_HITS_CL

#include "track/kernels/bins.cl"

typedef struct {
    RD_GLOBAL float *x, *y, *z;
    RD_GLOBAL u32 *id;
    RD_GLOBAL u8 *module;
} velo_hits;

RD_FUNCTION velo_hits velo_hits_at(RD_GLOBAL u32 *buffer, rd_velo_spots spots) {
    const velo_hits hits = {RD_AT(float, buffer, spots.x), RD_AT(float, buffer, spots.y), RD_AT(float, buffer, spots.z),
                            RD_AT(u32, buffer, spots.id), RD_AT(u8, buffer, spots.module)};
    return hits;
}

RD_FUNCTION void copy_velo_hit(velo_hits to, u32 place, velo_hits from, int hit) {
    to.x[place] = from.x[hit];
    to.y[place] = from.y[hit];
    to.z[place] = from.z[hit];
    to.id[place] = from.id[hit];
    to.module[place] = from.module[hit];
}

typedef struct {
    float x, y, z;
} point;

RD_FUNCTION point point_of(velo_hits hits, i64 hit) {
    const point at = {hits.x[hit], hits.y[hit], hits.z[hit]};
    return at;
}

typedef struct {
    float tx, ty, way;
} bearing;

RD_FUNCTION bearing bearing_of(point from, point to) {
    const float way = to.z - from.z, per_way = inverse_of(way);
    const bearing made = {(to.x - from.x) * per_way, (to.y - from.y) * per_way, way};
    return made;
}

/* The angle is measured along the square |x| + |y| = 1, in bins, which needs no arctangent. Moving a point by 1 mm
 * changes it by at most this. */
RD_FUNCTION float bins_per_mm(float x, float y) {
    return 0.25F * RD_ANGLE_BINS * inverse_of(rd_abs(x) + rd_abs(y) + 1e-6F);
}

RD_FUNCTION float angle_of(float x, float y, float per_mm) {
    const float half_turn = 0.25F * RD_ANGLE_BINS - x * per_mm; /* from the x axis */
    return 0.5F * RD_ANGLE_BINS + rd_as_float(rd_as_u32(half_turn) ^ (rd_as_u32(y) & 0x80000000U));
}

#endif
