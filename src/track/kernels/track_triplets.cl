/* Search by triplet (Cámpora Pérez, Neufeld and Riscos Núñez, J. Comput. Sci. 54, 2021).
 *
 * A straight track from the beam keeps its angle about it, so its hits lie in narrow windows of each sorted layer. The
 * sweep starts at the sparse far end. At each layer it first follows the live tracks, which flags their hits, and then
 * seeds triplets from the hits without a flag. A hit seeds at most one, and tracks are numbered by that hit, so nothing
 * depends on the order of threads. */
RD_TUNE(GROUP, 128, 64, 96, 192)
RD_TUNE(PACKED, 1280, 768, 1024, 1536) /* threads on a compute unit */
#include "track/kernels/velo_seeds.cl"

typedef struct {
    RD_GLOBAL rd_chain *all;
    RD_LOCAL rd_atomic *count;
    u32 room;
} chain_store;

/* Where a bunch of live tracks are heading, from their newest hits. */
typedef struct {
    float x[BUNCH], y[BUNCH], z[BUNCH], tx[BUNCH], ty[BUNCH], most[BUNCH];
    windows within;
} courses;

RD_FUNCTION void set_courses(const search *job, RD_GLOBAL const rd_live_track *tracks, int size, int layer,
                             courses *ahead) {
    const float most_scatter = job->most_scatter, most_miss = square_root(most_scatter);
    const float left_z = job->module_z[2 * (i64)layer], right_z = job->module_z[2 * (i64)layer + 1];
    float older_x[BUNCH], older_y[BUNCH], older_z[BUNCH];
    int lows[BUNCH], highs[BUNCH];
    for (int at = 0; at < size; at++) {
        const point older = point_of(job->hits, tracks[at].older), newer = point_of(job->hits, tracks[at].newer);
        older_x[at] = older.x, older_y[at] = older.y, older_z[at] = older.z;
        ahead->x[at] = newer.x, ahead->y[at] = newer.y, ahead->z[at] = newer.z;
    }
    for (int at = 0; at < size; at++) {
        const point older = {older_x[at], older_y[at], older_z[at]}, newer = {ahead->x[at], ahead->y[at], ahead->z[at]};
        const bearing last = bearing_of(older, newer);
        const float way = (newer.x > 0 ? right_z : left_z) - newer.z;
        const float x = newer.x + last.tx * way, y = newer.y + last.ty * way, per_mm = bins_per_mm(x, y);
        const float angle = angle_of(x, y, per_mm), reach = rd_smaller(most_miss * per_mm, 0.125F * RD_ANGLE_BINS);
        ahead->tx[at] = last.tx, ahead->ty[at] = last.ty;
        ahead->most[at] =
            rd_smaller(allowance(way * inverse_of(last.way), way, last.tx, last.ty, 0.006F, 0.01F), most_scatter);
        lows[at] = bin_of(angle - reach), highs[at] = bin_of(angle + reach);
    }
    find_hits(job, layer, lows, highs, size, &ahead->within);
}

enum { NAME_BITS = 13 }; /* for a quarter of a layer */

/* The bid of the hit that is nearest to a course. */
RD_FUNCTION u32 nearest_hit(const search *job, const courses *ahead, int at) {
    const window within = window_of(&ahead->within, at);
    const int is_plain = LANES > 1 && within.count <= LANES && within.first + within.count <= within.end;
    u32 bids[LANES];
    FOR_LANES (lane) bids[lane] = NO_BID;
    int number = 0;
    do {
        const int hit = is_plain ? within.first : place_in(within, number);
        const int width =
            is_plain ? within.count
                     : rd_least(LANES, LANES == 1 ? within.count : rd_least(within.count - number, within.end - hit));
        FOR_LANES (lane) {
            const point place = point_of(job->hits, (i64)hit + lane);
            const float back = ahead->z[at] - place.z;
            const float scatter = length_squared(multiply_add(ahead->tx[at], back, place.x - ahead->x[at]),
                                                 multiply_add(ahead->ty[at], back, place.y - ahead->y[at]));
            bids[lane] = lower_bid(bids[lane], bid_if(lane < width, bid_of(scatter, NAME_BITS, (u32)(number + lane))));
        }
        number += width;
    } while (!is_plain && number < within.count);
    return best_bid(bids);
}

/* Gives RD_NO_HIT if there is no room, which the count of chains then shows. */
RD_FUNCTION u16 start_chain(const search *job, chain_store chains, int middle) {
    const u32 number = take_one(chains.count);
    if (number >= chains.room) return RD_NO_HIT;
    RD_GLOBAL rd_chain *chain = chains.all + number;
    chain->hits[0] = job->seeds[middle].far, chain->hits[1] = (u16)middle, chain->hits[2] = job->seeds[middle].near;
    chain->count = 3;
    return job->seeds[middle].chain = (u16)number;
}

/* False if there was no room. */
RD_FUNCTION int grow(const search *job, chain_store chains, rd_live_track *track, int hit) {
    if (track->chain == RD_NO_HIT) {
        track->chain = start_chain(job, chains, track->seed);
        if (track->chain == RD_NO_HIT) return 0;
        flag(job, job->seeds[track->seed].far), flag(job, track->older), flag(job, track->newer);
        track->seed = 3;
    }
    flag(job, (u32)hit);
    RD_GLOBAL rd_chain *chain = chains.all + track->chain;
    chain->hits[track->seed++] = (u16)hit;
    chain->count = track->seed;
    track->older = track->newer, track->newer = (u16)hit;
    return 1;
}

/* A track may miss one layer at a time. */
RD_FUNCTION void follow(const search *job, chain_store chains, live_list live, live_list next, int layer) {
    const int count = (int)value_of(live.count), missed_from = first_hit_of(job, layer + 2);
    FOR_BUNCHES (first, count) {
        const int size = rd_least(BUNCH, count - first);
        courses ahead;
        u32 hits[BUNCH];
        set_courses(job, live.tracks + first, size, layer, &ahead);
        for (int at = 0; at < size; at++) hits[at] = nearest_hit(job, &ahead, at);
        for (int at = 0; at < size; at++) {
            const int hit = place_in(window_of(&ahead.within, at), (int)(hits[at] & ((1 << NAME_BITS) - 1)));
            hits[at] = rd_as_float(hits[at]) < ahead.most[at] ? (u32)hit : RD_NO_HIT;
        }
        for (int at = 0; at < size; at++) {
            rd_live_track track = live.tracks[first + at];
            const int lives =
                hits[at] == RD_NO_HIT ? track.newer < missed_from : grow(job, chains, &track, (int)hits[at]);
            if (lives || rd_local_size() == 1) next.tracks[take_if(next.count, lives)] = track;
        }
    }
}

/* A triplet that never grew is a track only if it is very straight, and more so if it shares a hit. */
RD_FUNCTION int stands_alone(const search *job, int middle) {
    const rd_seed seed = job->seeds[middle];
    const int shared = is_flagged(job, seed.far) + is_flagged(job, (u32)middle) + is_flagged(job, seed.near);
    const point at = point_of(job->hits, middle);
    const bearing behind = bearing_of(at, point_of(job->hits, seed.far)),
                  ahead = bearing_of(at, point_of(job->hits, seed.near));
    const float scatter = length_squared(ahead.tx - behind.tx, ahead.ty - behind.ty) * ahead.way * ahead.way;
    return (shared <= 1) &
           (scatter * (float)(1 + 5 * shared) <
            allowance(-ahead.way * inverse_of(behind.way), ahead.way, behind.tx, behind.ty, 0.004F, 0.0002F));
}

/* Makes chains of the triplets that stand alone, and flags only the hits that have seeded a chain. */
RD_FUNCTION void mark_seeds(const search *job, chain_store chains, int hit_count) {
    RD_GLOBAL const u16 *seeded = job->seeded;
    const int count = (int)value_of(job->seeded_count);
    RD_FOR_GROUP (at, count) {
        const int hit = (int)seeded[at];
        if ((job->seeds[hit].chain == RD_NO_HIT) & stands_alone(job, hit)) (void)start_chain(job, chains, hit);
    }
    rd_barrier();
    clear_counters(job->flags, hit_count / 32 + 1);
    rd_barrier();
    RD_FOR_GROUP (at, count)
        if (job->seeds[seeded[at]].chain != RD_NO_HIT) flag(job, seeded[at]);
    rd_barrier();
}

RD_FUNCTION void number_tracks(const search *job, chain_store chains, RD_GLOBAL u16 *chain_of_track, RD_LOCAL u32 *sums,
                               RD_GLOBAL rd_event_tally *tally, int hit_count) {
    thread_share mine = share_of(hit_count / 32 + 1);
    u32 track = 0, hits = 0, all_tracks, all_hits;
    for (int word = mine.first; word < mine.end; word++) track += (u32)rd_popcount(value_of(job->flags + word));
    track = sum_before(track, sums, &all_tracks);
    for (int word = mine.first; word < mine.end; word++)
        for (u32 bits = value_of(job->flags + word); bits; bits &= bits - 1)
            chain_of_track[track++] = job->seeds[32 * word + rd_lowest_bit(bits)].chain;
    rd_barrier();
    mine = share_of((int)all_tracks);
    for (int at = mine.first; at < mine.end; at++) hits += chains.all[chain_of_track[at]].count;
    hits = sum_before(hits, sums, &all_hits);
    for (int at = mine.first; at < mine.end; at++) {
        RD_GLOBAL rd_chain *chain = chains.all + chain_of_track[at];
        chain->first_hit = hits;
        hits += chain->count;
    }
    if (rd_local_id() != 0) return;
    if (value_of(chains.count) > chains.room) tally->fault = RD_TOO_MANY_TRACKS;
    else tally->velo_tracks = all_tracks, tally->track_hits = all_hits;
}

RD_KERNEL_PACKED(GROUP, PACKED_GROUPS)
void track_triplets(rd_track_cuts cuts, RD_GLOBAL const rd_track_constants *detector,
                    RD_GLOBAL const rd_event_plan *plans, RD_GLOBAL u32 *work, RD_GLOBAL rd_event_tally *tallies) {
    RD_SHARED rd_atomic flags[RD_NO_HIT / 32 + 1];
    RD_SHARED rd_atomic live_counts[RD_VELO_LAYERS]; /* of the tracks that go on from each layer */
    RD_SHARED rd_atomic chain_count, seeded_count;
    RD_SHARED u32 sums[GROUP];
    RD_GLOBAL const rd_event_plan *plan = plans + rd_group_id();
    RD_GLOBAL rd_event_tally *tally = tallies + rd_group_id();
    if (tally->fault) return;
    const free_lists lists = {RD_AT(float, work, plan->free_x), RD_AT(float, work, plan->free_y),
                              RD_AT(float, work, plan->free_z), RD_AT(u16, work, plan->free_hits),
                              RD_AT(u16, work, plan->free_before)};
    search job = {velo_hits_at(work, plan->velo),
                  RD_AT(u16, work, plan->velo_bins),
                  detector->module_z,
                  flags,
                  lists,
                  RD_AT(rd_seed, work, plan->seeds),
                  RD_AT(u16, work, plan->seeded),
                  &seeded_count,
                  cuts.most_scatter,
                  0};
    const chain_store chains = {RD_AT(rd_chain, work, plan->chains), &chain_count, plan->track_room};
    const int hit_count = (int)tally->velo_hits;
    clear_counters(flags, hit_count / 32 + 1);
    clear_counters(live_counts, RD_VELO_LAYERS);
    clear_counters(&chain_count, 1), clear_counters(&seeded_count, 1);
    rd_barrier();
    for (int layer = RD_VELO_LAYERS - 3; layer >= 0; layer--) {
        const live_list live = {RD_AT(rd_live_track, work, plan->live[layer % 2]), live_counts + layer + 1};
        const live_list next = {RD_AT(rd_live_track, work, plan->live[1 - layer % 2]), live_counts + layer};
        follow(&job, chains, live, next, layer);
        rd_barrier();
        job.listed_from = first_hit_of(&job, layer) + RD_MOST_LANES * layer;
        list_free_hits(&job, layer);
        rd_barrier();
        seed(&job, next, layer);
        rd_barrier();
    }
    mark_seeds(&job, chains, hit_count);
    number_tracks(&job, chains, RD_AT(u16, work, plan->chain_of_track), sums, tally, hit_count);
}
