/* Fits vertices by Gauss-Newton steps on their tracks' chi2, each weighted by its share. x and y are measured from the
 * beam. A vertex's sums are made in a fixed number of parts, whatever the group's size. */
#include "track/kernels/bins.cl"
#include "track/kernels/lanes_of_hits.cl"

#define LOWEST_Z (-260.0F)
#define REACH 5.0F /* from a seed to its tracks */
#define MOST_CHI2 12.0F
#define ELSEWHERE 0.01F /* the likelihood that a track comes from no vertex */
enum { SLICES = 520, ROUNDS = 7, FITS = 8, PARTS = RD_THREADS(16) };
enum { XX, XZ, YZ, ZZ, PULL_X, PULL_Y, PULL_Z, CHI2, SHARES, SUMS };

/* A track at its closest approach to the beam. */
typedef struct {
    float x, y, z, tx, ty, weight, rivalry;
} beam_track;

typedef struct {
    RD_GLOBAL float *x, *y, *z, *tx, *ty, *weight, *rivalry;
} beam_tracks;

/* Tracks are sorted into slices of 1 mm. */
RD_FUNCTION int slice_of(float z) { return bin_at(z - LOWEST_Z, SLICES); }

/* Close to exp(-chi2 / 2), and the same on every device. */
RD_FUNCTION float likelihood(float chi2) {
    float power = rd_larger(1 - chi2 * (1 / 128.0F), 0.5F); /* which ends at 5e-20, well above denormals */
    for (int times = 0; times < 6; times++) power *= power;
    return power;
}

RD_FUNCTION float chi2_on_beam(beam_track track, float z) {
    const float dx = track.x + track.tx * (z - track.z), dy = track.y + track.ty * (z - track.z);
    return track.weight * (dx * dx + dy * dy);
}

/* A track's rivalry sums its likelihoods at all seeds. */
RD_FUNCTION float rivals_of(beam_track track, float seed) {
    return rd_larger(track.rivalry - likelihood(chi2_on_beam(track, seed)), 0);
}

typedef struct {
    float sums[FITS][PARTS][SUMS];
    rd_primary_vertex vertices[FITS];
    int is_settled[FITS];
} fitting_room;

RD_FUNCTION void add_up(beam_tracks tracks, u32 first, u32 end, float seed, rd_primary_vertex at, RD_LOCAL float *out) {
    float sums[SUMS][LANES] = {{0}};
    for (i64 block = first; block < end; block += (i64)PARTS * LANES) {
        const int width = (int)(end - block);
        FOR_LANES (lane) {
            const i64 number = block + lane;
            const beam_track track = {tracks.x[number],      tracks.y[number],  tracks.z[number],
                                      tracks.tx[number],     tracks.ty[number], tracks.weight[number],
                                      tracks.rivalry[number]};
            const float dx = track.x + track.tx * (at.z - track.z) - at.x,
                        dy = track.y + track.ty * (at.z - track.z) - at.y;
            const float chi2 = track.weight * length_squared(dx, dy), mine = likelihood(chi2);
            const float share = mine * inverse_of(mine + rivals_of(track, seed) + ELSEWHERE),
                        weight = share * track.weight;
            const float terms[SUMS] = {weight,
                                       -weight * track.tx,
                                       -weight * track.ty,
                                       weight * length_squared(track.tx, track.ty),
                                       weight * dx,
                                       weight * dy,
                                       -weight * (dx * track.tx + dy * track.ty),
                                       share * chi2,
                                       share};
            const u32 is_used = 0 - (u32)((lane < width) & (chi2 < MOST_CHI2));
            RD_UNROLL
            for (int sum = 0; sum < SUMS; sum++) sums[sum][lane] += rd_as_float(rd_as_u32(terms[sum]) & is_used);
        }
    }
    for (int sum = 0; sum < SUMS; sum++) {
        float total = 0;
        for (int lane = 0; lane < LANES; lane++) total += sums[sum][lane];
        out[sum] = total;
    }
}

/* Whether it has settled. A fit that fails has no tracks. */
RD_FUNCTION int take_step(RD_LOCAL const float *sums, RD_LOCAL rd_primary_vertex *at) {
    const float of_x = inverse_of(sums[XX]), lean_x = sums[XZ] * of_x, lean_y = sums[YZ] * of_x;
    const float firmness = sums[ZZ] - lean_x * sums[XZ] - lean_y * sums[YZ], of_z = inverse_of(firmness);
    at->tracks = 0;
    if (!(sums[SHARES] > 1 && firmness > 0)) return 1;
    const float step = of_z * (sums[PULL_Z] - lean_x * sums[PULL_X] - lean_y * sums[PULL_Y]);
    const rd_primary_vertex next = {at->x + sums[PULL_X] * of_x - lean_x * step,
                                    at->y + sums[PULL_Y] * of_x - lean_y * step,
                                    at->z + step,
                                    {of_x + lean_x * lean_x * of_z, lean_x * lean_y * of_z,
                                     of_x + lean_y * lean_y * of_z, -lean_x * of_z, -lean_y * of_z, of_z},
                                    sums[CHI2],
                                    sums[SHARES]};
    *at = next;
    return step * step < 1e-3F * of_z;
}

RD_FUNCTION void fit_vertices(beam_tracks tracks, RD_LOCAL rd_atomic *slices, RD_LOCAL const float *seeds, int count,
                              RD_LOCAL fitting_room *room, RD_GLOBAL rd_primary_vertex *out) {
    RD_FOR_GROUP (fit, count) {
        const rd_primary_vertex start = {0, 0, seeds[fit], {0, 0, 0, 0, 0, 0}, 0, 0};
        room->vertices[fit] = start, room->is_settled[fit] = 0;
    }
    rd_barrier();
    for (int round = 0, settled = 0; round < ROUNDS && settled < count; round++) {
        RD_FOR_GROUP (item, count * PARTS) {
            const int fit = item / PARTS, part = item % PARTS;
            if (room->is_settled[fit]) continue;
            const u32 first = value_of(slices + slice_of(seeds[fit] - REACH)),
                      end = value_of(slices + slice_of(seeds[fit] + REACH) + 1);
            add_up(tracks, first + (u32)part, end, seeds[fit], room->vertices[fit], room->sums[fit][part]);
        }
        rd_barrier();
        RD_FOR_GROUP (item, count * SUMS) {
            const int fit = item / SUMS, sum = item % SUMS;
            float total = 0;
            for (int part = 0; part < PARTS; part++) total += room->sums[fit][part][sum];
            room->sums[fit][0][sum] = total;
        }
        rd_barrier();
        RD_FOR_GROUP (fit, count)
            if (!room->is_settled[fit]) room->is_settled[fit] = take_step(room->sums[fit][0], room->vertices + fit);
        rd_barrier();
        settled = 0;
        for (int fit = 0; fit < count; fit++) settled += room->is_settled[fit];
    }
    RD_FOR_GROUP (fit, count) out[fit] = room->vertices[fit];
    rd_barrier();
}
