/* Adds UT hits and a momentum to VELO tracks, after Compass (Fernandez Declara et al., IEEE Access 7, 2019).
 *
 * Each track looks for its likeliest hits. Most ghosts are slow tracks that
 * have taken a fast one's hits, so the likeliest claimant gets each hit, and the others search again without it. */
RD_TUNE(GROUP, 256, 128, 192, 384, 512)
RD_TUNE(PACKED, 1024, 768, 1280, 1536) /* threads on a compute unit */
#include "track/kernels/line_fits.cl"
#include "track/kernels/ut_search.cl"

RD_FUNCTION float between(RD_GLOBAL const float *values, i64 stride, float position, int points) {
    const int below = bin_at(position, points - 1);
    const float low = values[below * stride];
    return low + (values[(below + 1) * stride] - low) * rd_smaller(rd_larger(position - (float)below, 0), 1);
}

/* The field integral from z on, in T m. It is kept from 0, which it passes at the very edge. */
RD_FUNCTION float field_integral(RD_GLOBAL const rd_track_constants *detector, float ty, float z, float origin_z) {
    const int start = bin_at(z * (1 / 80.0F), RD_FIELD_STARTS - 1),
              origin = bin_at(0.02F * origin_z + 5.5F, RD_FIELD_ORIGINS);
    const float slope = 50 * ty + 15, part = rd_smaller(rd_larger(z * (1 / 80.0F) - (float)start, 0), 1);
    const float low = between(detector->field_integral[start][origin], 1, slope, RD_FIELD_SLOPES);
    const float high = between(detector->field_integral[start + 1][origin], 1, slope, RD_FIELD_SLOPES);
    return rd_larger(low + part * (high - low), 0.01F);
}

RD_FUNCTION int heads_for_ut(rd_velo_track fit) {
    const float x = fit.x + fit.tx * (RD_UT_MIDDLE_Z - fit.z), y = fit.y + fit.ty * (RD_UT_MIDDLE_Z - fit.z);
    const float across = rd_abs(fit.tx), up = rd_abs(fit.ty);
    return (fit.is_backward == 0) & (across <= 0.35F) & (up <= 0.3F) & (x * x + y * y >= RD_BEAM_HOLE * RD_BEAM_HOLE);
}

/* The field is already bending a track, whose slope is therefore that at the middle of its hits. */
RD_FUNCTION void aim(const matcher *job, const states *last, int lane, float first_z, float origin_z,
                     RD_GLOBAL rd_ut_match *track) {
    const float tx = last->tx[lane], ty = last->ty[lane], way = RD_UT_MIDDLE_Z - last->z[lane];
    const float slope = rd_larger(square_root(length_squared(tx, ty)), 0.002F);
    const float least_p = rd_larger(job->cuts.least_search_p, job->cuts.least_search_pt * inverse_of(slope));
    const float field = field_integral(job->detector, ty, 0.5F * (first_z + last->z[lane]), origin_z);
    track->x = last->x[lane] + tx * way, track->y = last->y[lane] + ty * way, track->tx = tx, track->ty = ty;
    track->most_per_p = 1000 * inverse_of(rd_larger(least_p, 100));
    track->kick = -job->detector->polarity * RD_KICK * field * (1 + tx * tx) * square_root(1 + length_squared(tx, ty));
    track->is_narrowed = 0, track->deflection_row = bin_at(100 * rd_abs(ty) + 0.5F, RD_DEFLECTION_POINTS);
}

/* Filters the listed tracks away from the collision. */
RD_FUNCTION void aim_all(const matcher *job, RD_GLOBAL const rd_event_plan *plan, RD_GLOBAL u32 *work,
                         RD_GLOBAL const u32 *open, int count) {
    RD_GLOBAL const rd_chain *chains = RD_AT(rd_chain, work, plan->chains);
    RD_GLOBAL const u16 *chain_of_track = RD_AT(u16, work, plan->chain_of_track);
    RD_GLOBAL const rd_velo_track *fits = RD_AT(rd_velo_track, work, plan->fits);
    const velo_hits hits = velo_hits_at(work, plan->velo);
    bundle tracks = {0};
    for (int first = LANES * rd_local_id(); first < count; first += LANES * rd_local_size()) {
        const int size = rd_least(LANES, count - first);
        states last;
        for (int lane = 0; lane < size; lane++) {
            const bearing across = {fits[open[first + lane]].tx, fits[open[first + lane]].ty, 0};
            fill_lane(&tracks, lane, hits, chains + chain_of_track[open[first + lane]], 1, across);
        }
        filter(&tracks, &last);
        for (int lane = 0; lane < size; lane++)
            aim(job, &last, lane, hit_of(&tracks, 0, lane).z, fits[open[first + lane]].z,
                job->tracks + open[first + lane]);
    }
}

RD_FUNCTION u32 claim_of(RD_GLOBAL const rd_ut_match *track, u32 number) {
    return bid_of(inverse_of(track->likelihood), 16, number) | 0x80000000U;
}

RD_FUNCTION void set_claims(const matcher *job, RD_GLOBAL const rd_ut_match *track, u32 claim) {
    for (int at = 0; at < RD_UT_LAYERS; at++)
        if (track->hits[at] != RD_NO_HIT)
            (void)rd_atomic_min(job->claims + track->hits[at], claim, RD_RELAXED, RD_GROUP);
}

/* Settles the claims of the listed tracks. Those that lose hits go on to the next list. */
RD_FUNCTION void contest(const matcher *job, RD_GLOBAL const u32 *open, int count, RD_GLOBAL u32 *losers,
                         RD_LOCAL rd_atomic *loser_count) {
    RD_FOR_GROUP (at, count) set_claims(job, job->tracks + open[at], claim_of(job->tracks + open[at], open[at]));
    rd_barrier();
    RD_FOR_GROUP (at, count) {
        RD_GLOBAL rd_ut_match *track = job->tracks + open[at];
        const u32 claim = claim_of(track, open[at]);
        int held = 0;
        for (int layer = 0; layer < RD_UT_LAYERS; layer++)
            held +=
                track->hits[layer] != RD_NO_HIT && ((RD_GLOBAL const u32 *)job->claims)[track->hits[layer]] == claim;
        /* Two particles do sometimes fire one strip, so one hit of four may be another's. */
        if (held >= 3 || !track->hit_count) continue;
        forget_hits(track);
        losers[take_one(loser_count)] = open[at];
    }
    rd_barrier();
}

/* Leaves the winners' hits taken, and the others unclaimed. */
RD_FUNCTION void reset_claims(const matcher *job, int hit_count, RD_GLOBAL const u32 *open, int count) {
    RD_FOR_GROUP (hit, hit_count) ((RD_GLOBAL u32 *)job->claims)[hit] = NO_BID;
    rd_barrier();
    RD_FOR_GROUP (at, count) set_claims(job, job->tracks + open[at], TAKEN);
}

/* Tracks below these cuts were matched too, so that their hits would not make ghosts. */
RD_FUNCTION int is_wanted(const matcher *job, RD_GLOBAL const rd_ut_match *track) {
    if (!track->hit_count) return 0;
    const float per_p = rd_abs(track->qop), per_pt = per_p * job->cuts.least_pt,
                slope = track->tx * track->tx + track->ty * track->ty;
    return per_p * job->cuts.least_p < 1 && per_pt * per_pt * (1 + slope) <= slope;
}

/* Writes the matched tracks in order, and gives their number. */
RD_FUNCTION u32 write_tracks(const matcher *job, RD_GLOBAL const rd_ut_match *tracks, int count, RD_LOCAL u32 *sums,
                             RD_GLOBAL rd_ut_track *out) {
    const thread_share mine = share_of(count);
    u32 matched = 0, total;
    for (int number = mine.first; number < mine.end; number++) matched += (u32)is_wanted(job, tracks + number);
    out += sum_before(matched, sums, &total);
    for (int number = mine.first; number < mine.end; number++) {
        RD_GLOBAL const rd_ut_match *track = tracks + number;
        if (!is_wanted(job, track)) continue;
        out->velo_track = (u32)number, out->hit_count = (u32)track->hit_count, out->hits[3] = 0;
        out->qop = track->qop, out->chi2 = track->chi2;
        out->x = track->x + track->shift, out->y = track->y + track->y_shift,
        out->tx = track->tx + 0.001F * track->bend;
        for (int layer = 0, place = 0; layer < RD_UT_LAYERS; layer++)
            if (track->hits[layer] != RD_NO_HIT) out->hits[place++] = job->hits.id[track->hits[layer]];
        out++;
    }
    return total;
}

RD_KERNEL_PACKED(GROUP, PACKED_GROUPS)
void track_matches(rd_track_cuts cuts, RD_GLOBAL const rd_track_constants *detector,
                   RD_GLOBAL const rd_event_plan *plans, RD_GLOBAL u32 *work, RD_GLOBAL rd_event_tally *tallies) {
    enum { ROUNDS = 2 };
    RD_SHARED rd_atomic open_counts[ROUNDS + 1];
    RD_SHARED findings found;
    RD_SHARED u32 sums[GROUP];
    RD_GLOBAL const rd_event_plan *plan = plans + rd_group_id();
    RD_GLOBAL rd_event_tally *tally = tallies + rd_group_id();
    if (tally->fault || !tally->ut_hits) return;
    const matcher job = {ut_hits_at(work, plan->ut),
                         RD_AT(u16, work, plan->ut_bins),
                         detector,
                         RD_AT(rd_atomic, work, plan->claims),
                         RD_AT(rd_ut_match, work, plan->matches),
                         RD_AT(u32, work, plan->pairs),
                         &found,
                         cuts};
    RD_GLOBAL const rd_velo_track *fits = RD_AT(rd_velo_track, work, plan->fits);
    RD_GLOBAL rd_ut_match *tracks = job.tracks;
    RD_GLOBAL u32 *open = RD_AT(u32, work, plan->open[0]);
    const int count = (int)tally->velo_tracks, hit_count = (int)tally->ut_hits;
    clear_counters(open_counts, ROUNDS + 1);
    clear_counters(&found.narrowed, 1);
    rd_barrier();
    RD_FOR_GROUP (number, count) {
        forget_hits(tracks + number);
        append_if(heads_for_ut(fits[number]), open, open_counts, (u32)number);
    }
    rd_barrier();
    aim_all(&job, plan, work, open, (int)value_of(open_counts));
    for (int round = 0; round < ROUNDS; round++) {
        RD_GLOBAL const u32 *listed = RD_AT(u32, work, plan->open[round]);
        const int listed_count = (int)value_of(open_counts + round);
        reset_claims(&job, hit_count, open, round ? (int)value_of(open_counts) : 0);
        find_hits(&job, listed, listed_count, round == 0);
        contest(&job, listed, listed_count, RD_AT(u32, work, plan->open[1 - round]), open_counts + round + 1);
    }
    const u32 total = write_tracks(&job, tracks, count, sums, RD_AT(rd_ut_track, work, plan->ut_tracks));
    if (rd_local_id() == 0) tally->ut_tracks = total, tally->narrowed_tracks = value_of(&found.narrowed);
}
