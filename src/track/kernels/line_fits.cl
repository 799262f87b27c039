/* Straight lines through VELO tracks' hits: by least squares, and by a Kalman filter that allows for scattering
 * (Frühwirth, Nucl. Instrum. Methods A 262, 1987). Both treat x and y alike and apart, and take a track in each lane.
 */
#include "track/kernels/lanes_of_hits.cl"
#include "track/kernels/velo_hits.cl"

#define HIT_VARIANCE (1 / 6400.0F)

/* Tracks' hits, in the order in which they are to be taken. Only a CPU gains by copying them side by side. */
typedef struct {
    int counts[LANES], longest;
    float tx[LANES], ty[LANES]; /* of the chord between the ends */
#if RD_THREADS(2) == 1
    float x[RD_VELO_LAYERS][LANES], y[RD_VELO_LAYERS][LANES], z[RD_VELO_LAYERS][LANES];
#else
    velo_hits hits;
    RD_GLOBAL const u16 *first;
    int step;
#endif
} bundle;

RD_FUNCTION point hit_of(const bundle *tracks, int at, int lane) {
#if RD_THREADS(2) == 1
    const point hit = {tracks->x[at][lane], tracks->y[at][lane], tracks->z[at][lane]};
    return hit;
#else
    return point_of(tracks->hits, tracks->first[at * tracks->step]);
#endif
}

/* `across` is the bearing of either end from the other. Lanes are filled from 0. */
RD_FUNCTION void fill_lane(bundle *tracks, int lane, velo_hits hits, RD_GLOBAL const rd_chain *chain, int is_rising,
                           bearing across) {
    const int count = chain->count, step = is_rising ? -1 : 1;
    RD_GLOBAL const u16 *first = chain->hits + (is_rising ? count - 1 : 0);
    tracks->counts[lane] = count, tracks->tx[lane] = across.tx, tracks->ty[lane] = across.ty;
    tracks->longest = lane == 0 || count > tracks->longest ? count : tracks->longest;
#if RD_THREADS(2) == 1
    for (i64 at = 0; at < count; at++) {
        const point hit = point_of(hits, first[at * step]);
        tracks->x[at][lane] = hit.x, tracks->y[at][lane] = hit.y, tracks->z[at][lane] = hit.z;
    }
#else
    tracks->hits = hits, tracks->first = first, tracks->step = step;
#endif
}

RD_FUNCTION float zero_unless(int is_kept, float value) { return rd_as_float(rd_as_u32(value) & (0 - (u32)is_kept)); }

/* The chi2 of each least-squares line. Sums are of the hits' offsets from the chord, so they stay small. */
RD_FUNCTION void fit_lines(const bundle *tracks, float *chi2) {
    float x[LANES] = {0}, y[LANES] = {0}, z[LANES] = {0}, xz[LANES] = {0}, yz[LANES] = {0}, zz[LANES] = {0},
          squares[LANES] = {0};
    for (int at = 1; at < tracks->longest; at++) {
        FOR_LANES (lane) {
            const point first = hit_of(tracks, 0, lane), hit = hit_of(tracks, at, lane);
            const int is_there = at < tracks->counts[lane];
            const float dz = zero_unless(is_there, hit.z - first.z);
            const float dx = zero_unless(is_there, hit.x - first.x - tracks->tx[lane] * dz),
                        dy = zero_unless(is_there, hit.y - first.y - tracks->ty[lane] * dz);
            x[lane] += dx, y[lane] += dy, z[lane] += dz, squares[lane] += length_squared(dx, dy);
            xz[lane] += dx * dz, yz[lane] += dy * dz, zz[lane] += dz * dz;
        }
    }
    FOR_LANES (lane) {
        const float each = inverse_of((float)tracks->counts[lane]), mean_z = z[lane] * each;
        const float leaning = length_squared(xz[lane] - x[lane] * mean_z, yz[lane] - y[lane] * mean_z) *
                              inverse_of(zz[lane] - z[lane] * mean_z);
        chi2[lane] =
            rd_larger(squares[lane] - length_squared(x[lane], y[lane]) * each - leaning, 0) * (1 / HIT_VARIANCE);
    }
}

typedef struct {
    float x[LANES], y[LANES], z[LANES], tx[LANES], ty[LANES];
    float of_position[LANES], of_both[LANES], of_slope[LANES]; /* the covariance */
} states;

RD_FUNCTION void move_by(states *now, int lane, float dz) {
    now->x[lane] += dz * now->tx[lane], now->y[lane] += dz * now->ty[lane], now->z[lane] += dz;
    now->of_position[lane] += dz * (2 * now->of_both[lane] + dz * now->of_slope[lane]);
    now->of_both[lane] += dz * now->of_slope[lane];
}

/* The variance that a module adds to each slope, at a typical pt. */
RD_FUNCTION float scattering_of(const bundle *tracks, int lane) {
    return 1e-8F + 7e-6F * length_squared(tracks->tx[lane], tracks->ty[lane]);
}

/* The states just past the last hits. */
RD_FUNCTION void filter(const bundle *tracks, states *now) {
    /* Two hits give a state exactly, which spares single precision the loss of starting from a vague one. */
    FOR_LANES (lane) {
        const point second = hit_of(tracks, 1, lane);
        const bearing first_step = bearing_of(hit_of(tracks, 0, lane), second);
        const float per_dz = inverse_of(first_step.way);
        now->x[lane] = second.x, now->y[lane] = second.y, now->z[lane] = second.z, now->tx[lane] = first_step.tx,
        now->ty[lane] = first_step.ty;
        now->of_position[lane] = HIT_VARIANCE, now->of_both[lane] = HIT_VARIANCE * per_dz;
        now->of_slope[lane] = 2 * HIT_VARIANCE * per_dz * per_dz + scattering_of(tracks, lane);
    }
    for (int at = 2; at < tracks->longest; at++) {
        FOR_LANES (lane) {
            const point hit = hit_of(tracks, at, lane);
            const int is_there = at < tracks->counts[lane];
            move_by(now, lane, zero_unless(is_there, hit.z - now->z[lane]));
            const float weight = inverse_of(now->of_position[lane] + HIT_VARIANCE),
                        kept = is_there ? HIT_VARIANCE * weight : 1;
            const float dx = zero_unless(is_there, hit.x - now->x[lane]),
                        dy = zero_unless(is_there, hit.y - now->y[lane]);
            const float position_gain = now->of_position[lane] * weight, slope_gain = now->of_both[lane] * weight;
            now->x[lane] += dx * position_gain, now->y[lane] += dy * position_gain;
            now->tx[lane] += dx * slope_gain, now->ty[lane] += dy * slope_gain;
            now->of_slope[lane] += zero_unless(is_there, scattering_of(tracks, lane) - now->of_both[lane] * slope_gain);
            now->of_position[lane] *= kept, now->of_both[lane] *= kept;
        }
    }
}
