/* Seeds: the straightest triplet of free hits through each hit of the middle layer. Seen from there, the other two have
 * the same slopes. The nearest hits in angle are tried, however wide that is, so the work does not grow with the crowd.
 */
#include "track/kernels/velo_windows.cl"

enum { FARS = 4, NUMBER_BITS = 9 }; /* of a hit among those of two bins */

RD_FUNCTION point listed_point(const search *job, i64 place) {
    const point at = {job->lists.x[place], job->lists.y[place], job->lists.z[place]};
    return at;
}

/* The best bid, which is named by the numbers of its far and near hits. */
RD_FUNCTION u32 best_triplet(const search *job, point middle, window fars, window nears) {
    u32 bids[LANES];
    FOR_LANES (lane) bids[lane] = NO_BID;
    int far = 0;
    do {
        const i64 far_place = place_in(fars, far);
        float far_tx[FARS], far_ty[FARS];
        FOR_SOME_LANES (lane, FARS) {
            const bearing seen = bearing_of(middle, listed_point(job, far_place + lane));
            far_tx[lane] = rd_as_float(bid_if(lane < fars.count - far, rd_as_u32(seen.tx))), far_ty[lane] = seen.ty;
        }
        int near = 0;
        do {
            const i64 place = place_in(nears, near);
            FOR_SOME_LANES (lane, RD_MOST_LANES) {
                const bearing seen = bearing_of(middle, listed_point(job, place + lane));
                u32 bend = NO_BID;
                RD_UNROLL
                for (int other = 0; other < FARS; other++)
                    bend = lower_bid(
                        bend, bid_of(length_squared(seen.tx - far_tx[other], seen.ty - far_ty[other]), 2, (u32)other));
                const u32 name = (bend & (FARS - 1)) << NUMBER_BITS | (u32)((far << NUMBER_BITS | near) + lane);
                const u32 bid = bid_of(rd_as_float(bend) * seen.way * seen.way, 2 * NUMBER_BITS, name);
                bids[lane % LANES] = lower_bid(bids[lane % LANES], bid_if(lane < nears.count - near, bid));
            }
        } while ((near += RD_MOST_LANES) < nears.count);
    } while ((far += FARS) < fars.count);
    return best_bid(bids);
}

/* Makes a live track of the bid, if it is straight enough. */
RD_FUNCTION void accept_seed(const search *job, int place, u32 bid, window fars, window nears, live_list next) {
    enum { LAST_NUMBER = (1 << NUMBER_BITS) - 1 };
    const int near = place_in(nears, (int)(bid & LAST_NUMBER)),
              far = place_in(fars, (int)(bid >> NUMBER_BITS & LAST_NUMBER));
    const point middle = listed_point(job, place);
    const bearing ahead = bearing_of(middle, listed_point(job, near));
    const float lever = ahead.way * inverse_of(middle.z - job->lists.z[far]);
    if (!(rd_as_float(bid) < allowance(lever, ahead.way, ahead.tx, ahead.ty, 0.004F, 0.003F))) return;
    const rd_seed found = {job->lists.hit[far], job->lists.hit[near], RD_NO_HIT};
    const u16 hit = job->lists.hit[place];
    const rd_live_track track = {hit, RD_NO_HIT, hit, found.near};
    job->seeds[hit] = found, job->seeded[take_one(job->seeded_count)] = hit;
    next.tracks[take_one(next.count)] = track;
}

/* `layer` is that of the near hits. */
RD_FUNCTION void seed(const search *job, live_list next, int layer) {
    /* A track that passes beside the beam turns faster as it nears it. At the far end it has no second chance. */
    const int blocks = layer == RD_VELO_LAYERS - 3 ? 3 : layer >= RD_VELO_LAYERS - 5 ? 2 : 1;
    const int list = list_of(job, layer + 1), count = free_count_of(job, layer + 1);
    FOR_BUNCHES (first, count) {
        const int size = rd_least(BUNCH, count - first);
        windows fars, nears;
        int lows[BUNCH], highs[BUNCH], hopeful[BUNCH + 1], hopes = 0;
        u32 bids[BUNCH];
        for (int at = 0; at < size; at++) {
            const point middle = listed_point(job, (i64)list + first + at);
            const float angle = angle_of(middle.x, middle.y, bins_per_mm(middle.x, middle.y));
            lows[at] = bin_of(angle - 0.25F), highs[at] = bin_of(angle + 0.25F);
        }
        find_free_hits(job, layer + 2, lows, highs, size, blocks * FARS, &fars);
        find_free_hits(job, layer, lows, highs, size, blocks * RD_MOST_LANES, &nears);
        for (int at = 0; at < size; at++)
            bids[at] = best_triplet(job, listed_point(job, (i64)list + first + at), window_of(&fars, at),
                                    window_of(&nears, at));
        for (int at = 0; at < size; at++) hopeful[hopes] = at, hopes += rd_as_float(bids[at]) < job->most_scatter;
        for (int number = 0; number < hopes; number++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.*): `hopes` grows only past a place that has been written */
            const int at = BUNCH == 1 ? 0 : hopeful[number];
            accept_seed(job, list + first + at, bids[at], window_of(&fars, at), window_of(&nears, at), next);
        }
    }
}
