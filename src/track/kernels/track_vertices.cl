/* Primary vertices from the tracks' closest approaches to the beam (Reiss, "Fast parallel primary vertex reconstruction
 * for the LHCb upgrade", Connecting the Dots 2020).
 *
 * Each track adds a bump of its own width to a histogram of z, whose peaks are the seeds. A seed is then fitted to the
 * tracks near it, which it shares with its rivals. The histogram holds integers and the tracks are sorted, so sums do
 * not depend on the order of threads. */
RD_TUNE(GROUP, 128, 32, 64, 256)
#include "track/kernels/vertex_fit.cl"

#define PER_MM 4                 /* bins of the histogram */
#define ONE_TRACK 16384.0F       /* in its units */
#define WIDEST 1.5F              /* a track's error in z, if it is to be in the histogram */
#define MOST_RADIUS_SQUARED 0.1F /* and likewise its distance from the beam */
#define LEAST_PEAK 0.25F         /* these three are in tracks */
#define LEAST_DIP 0.5F
#define LEAST_SEED_TRACKS 2.5F
enum { HISTOGRAM_BINS = PER_MM * SLICES };

/* The integral of a bump that is nearly Gaussian and ends at -1 and 1, which is sqrt(7) standard deviations. */
RD_FUNCTION i32 bump_below(float s) {
    s = rd_smaller(rd_larger(s, -1), 1);
    const float e = 1 - s * s;
    return (i32)(ONE_TRACK * (0.5F + s * (0.5F + e * (0.25F + 0.1875F * e))) + 0.5F);
}

RD_FUNCTION void add_bump(RD_LOCAL rd_atomic *histogram, float z, float sigma) {
    const float centre = (z - LOWEST_Z) * PER_MM, reach = sigma * (2.6457513F * PER_MM), per_bin = inverse_of(reach);
    const int first = 1 + bin_at(centre - reach - 1, HISTOGRAM_BINS - 2),
              last = 1 + bin_at(centre + reach - 1, HISTOGRAM_BINS - 2);
    for (int block = first; block <= last; block += LANES) {
        i32 parts[LANES];
        FOR_LANES (lane) {
            const float edge = (float)(block + lane) - centre;
            parts[lane] = bump_below((edge + 1) * per_bin) - bump_below(edge * per_bin);
        }
        FOR_LANES (lane)
            (void)rd_atomic_add(histogram + block + lane,
                                parts[lane] > 0 && block + lane <= last ? (u32)parts[lane] : 0, RD_RELAXED, RD_GROUP);
    }
}

RD_FUNCTION float height_at(RD_LOCAL rd_atomic *histogram, int bin) {
    return (float)value_of(histogram + bin) * (1 / ONE_TRACK);
}

RD_FUNCTION float z_of_peak(RD_LOCAL rd_atomic *histogram, int bin) {
    const float top = height_at(histogram, bin);
    const float before = top - height_at(histogram, bin - 1), after = top - height_at(histogram, bin + 1);
    const float shift = before + after > 0 ? 0.5F * (before - after) / (before + after) : 0;
    return LOWEST_Z + ((float)bin + 0.5F + shift) * (1.0F / PER_MM);
}

/* A peak is a seed if, on both sides, the histogram dips well below it before it meets a higher one, and enough tracks
 * lie between those dips. */
RD_FUNCTION int is_seed(RD_LOCAL rd_atomic *histogram, int bin) {
    if (value_of(histogram + bin) < (u32)(LEAST_PEAK * ONE_TRACK)) return 0;
    const float top = height_at(histogram, bin);
    if (top <= height_at(histogram, bin - 1) || top < height_at(histogram, bin + 1)) return 0;
    float tracks = top;
    for (int step = -1; step <= 1; step += 2) {
        float lowest = top, passed = 0;
        for (int at = bin + step;; at += step) { /* the end bins are empty */
            const float height = height_at(histogram, at);
            if (height < 1 / 60.0F) break;
            const int has_dipped = lowest < top - LEAST_DIP;
            if (height > top || (height == top && step < 0)) {
                if (!has_dipped) return 0;
                break;
            }
            if (has_dipped && height > lowest + LEAST_DIP) break;
            passed += height;
            if (height < lowest) lowest = height, tracks += passed, passed = 0;
        }
    }
    return tracks > LEAST_SEED_TRACKS;
}

/* Drops those that are small or off the beam, and the weaker of two that are too close to tell apart, and sorts the
 * rest. */
RD_FUNCTION u32 weed(RD_GLOBAL rd_primary_vertex *vertices, int count, float least_tracks,
                     RD_GLOBAL const rd_track_constants *detector) {
    int kept = 0;
    for (int number = 0; number < count; number++) {
        rd_primary_vertex next = vertices[number];
        int place = kept,
            is_kept = next.tracks > 0 && next.tracks + 0.5F >= least_tracks && length_squared(next.x, next.y) < 0.05F;
        next.x += detector->beam_x, next.y += detector->beam_y;
        for (; is_kept && place > 0; place--) {
            const rd_primary_vertex last = vertices[place - 1];
            const float gap = next.z - last.z;
            if (gap > 0 && gap * gap >= 25 * (next.covariance[5] + last.covariance[5])) break;
            is_kept = next.tracks > last.tracks;
        }
        if (is_kept) vertices[place] = next, kept = place + 1;
    }
    return (u32)kept;
}

RD_FUNCTION beam_track beam_track_of(rd_velo_track fit, RD_GLOBAL const rd_track_constants *detector) {
    const beam_track track = {
        fit.x - detector->beam_x, fit.y - detector->beam_y, fit.z, fit.tx, fit.ty, inverse_of(fit.covariance[0]), 0};
    return track;
}

/* The one that fits the track best, or -1. */
RD_FUNCTION int vertex_of(rd_velo_track track, RD_GLOBAL const rd_primary_vertex *vertices, int count) {
    u32 best = NO_BID;
    RD_UNROLL_BY(1)
    for (int number = 0; number < count; number++) {
        const float way = vertices[number].z - track.z;
        const float miss = length_squared(track.x + track.tx * way - vertices[number].x,
                                          track.y + track.ty * way - vertices[number].y);
        best = lower_bid(best, bid_of(miss, 8, (u32)number));
    }
    return rd_as_float(best) < MOST_CHI2 * track.covariance[0] ? (int)(best & 255) : -1;
}

RD_KERNEL(GROUP)
void track_vertices(rd_track_cuts cuts, RD_GLOBAL const rd_track_constants *detector,
                    RD_GLOBAL const rd_event_plan *plans, RD_GLOBAL u32 *work, RD_GLOBAL rd_event_tally *tallies) {
    RD_SHARED rd_atomic histogram[HISTOGRAM_BINS + LANES];
    RD_SHARED rd_atomic slices[SLICES + 2]; /* the last bin is for tracks from elsewhere */
    RD_SHARED rd_atomic seed_count;
    RD_SHARED float found[RD_MOST_VERTICES];
    RD_SHARED float seeds[RD_MOST_VERTICES];
    RD_SHARED fitting_room room;
    RD_SHARED u32 sums[GROUP];
    RD_GLOBAL const rd_event_plan *plan = plans + rd_group_id();
    RD_GLOBAL rd_event_tally *tally = tallies + rd_group_id();
    RD_GLOBAL rd_velo_track *fits = RD_AT(rd_velo_track, work, plan->fits);
    RD_GLOBAL rd_primary_vertex *vertices = RD_AT(rd_primary_vertex, work, plan->vertices);
    const sorter sort = sorter_of(plan, work, slices, sums);
    const int count = (int)tally->velo_tracks;
    RD_GLOBAL float *columns = RD_AT(float, work, plan->beam_tracks);
    const i64 length = count;
    const beam_tracks tracks = {columns,
                                columns + length,
                                columns + 2 * length,
                                columns + 3 * length,
                                columns + 4 * length,
                                columns + 5 * length,
                                columns + 6 * length};
    clear_counters(histogram, HISTOGRAM_BINS + LANES);
    clear_counters(slices, SLICES + 2);
    clear_counters(&seed_count, 1);
    rd_barrier();
    RD_FOR_GROUP (number, count) {
        const beam_track track = beam_track_of(fits[number], detector);
        const int is_inside = rd_abs(track.z) < -LOWEST_Z && track.weight > 0;
        const float firmness = track.weight * (track.tx * track.tx + track.ty * track.ty);
        enter_item(sort, number, (u32)(is_inside ? slice_of(track.z) : SLICES));
        sort.sources[number] = (u32)number;
        if (is_inside && track.x * track.x + track.y * track.y <= MOST_RADIUS_SQUARED &&
            firmness > 1 / (WIDEST * WIDEST))
            add_bump(histogram, track.z, inverse_of(square_root(firmness)));
    }
    rd_barrier();
    for (int first = 1 + LANES * rd_local_id(); first < HISTOGRAM_BINS - 1; first += LANES * rd_local_size()) {
        u32 highest = 0;
        FOR_LANES (lane) highest |= value_of(histogram + first + lane); /* no less than any of them */
        for (int bin = first; highest >= (u32)(LEAST_PEAK * ONE_TRACK) && bin < first + LANES; bin++) {
            if (!is_seed(histogram, bin)) continue;
            const u32 number = take_one(&seed_count);
            if (number < RD_MOST_VERTICES) found[number] = z_of_peak(histogram, bin);
        }
    }
    (void)sort_items(sort, count, SLICES + 1, RD_NO_HIT);
    const int seed_total = (int)value_of(&seed_count);
    if (seed_total > RD_MOST_VERTICES) {
        if (rd_local_id() == 0) tally->fault = RD_TOO_MANY_VERTICES;
        return;
    }
    RD_FOR_GROUP (seed, seed_total) {
        int place = 0;
        for (int other = 0; other < seed_total; other++) place += found[other] < found[seed];
        seeds[place] = found[seed];
    }
    rd_barrier();
    RD_FOR_GROUP (number, count) {
        beam_track track = beam_track_of(fits[number], detector);
        for (int seed = 0; seed < seed_total; seed++)
            if (rd_abs(seeds[seed] - track.z) < 2 * REACH)
                track.rivalry += likelihood(chi2_on_beam(track, seeds[seed]));
        const u32 place = place_of(sort, number);
        tracks.x[place] = track.x, tracks.y[place] = track.y, tracks.z[place] = track.z, tracks.tx[place] = track.tx,
        tracks.ty[place] = track.ty;
        tracks.weight[place] = track.weight, tracks.rivalry[place] = track.rivalry;
    }
    rd_barrier();
    for (int first = 0; first < seed_total; first += FITS)
        fit_vertices(tracks, slices, seeds + first, rd_least(FITS, seed_total - first), &room, vertices + first);
    if (rd_local_id() == 0) tally->vertices = weed(vertices, seed_total, cuts.least_vertex_tracks, detector);
    rd_barrier();
    const int kept = (int)tally->vertices;
    RD_FOR_GROUP (number, count) fits[number].vertex = vertex_of(fits[number], vertices, kept);
}
