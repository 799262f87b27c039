/* The search for tracks' UT hits. A pair from the outer layers, whose strips are upright, fixes a line in x and leaves
 * narrow windows in the inner ones. A track that finds no four hits so tries pairs from the inner layers. */
#include "track/kernels/ut_candidates.cl"

/* The bid of the candidate that is nearest to an offset. */
RD_FUNCTION u32 nearest(const matcher *job, candidates layer, float offset) {
    u32 bids[LANES];
    FOR_LANES (lane) bids[lane] = NO_BID;
    RD_UNROLL_BY(1)
    for (int first = 0; first < layer.count; first += LANES) {
        FOR_LANES (lane) {
            const float miss = rd_abs(job->found->offsets[(i64)layer.first + first + lane] - offset);
            bids[lane] = lower_bid(bids[lane],
                                   bid_if(first + lane < layer.count, bid_of(miss, NUMBER_BITS, (u32)(first + lane))));
        }
    }
    return best_bid(bids);
}

RD_FUNCTION float offset_of(const matcher *job, candidates layer, u32 number) {
    return job->found->offsets[layer.first + (number & LAST_NUMBER)];
}

/* Lists the pairs of this layer and its mirror whose offsets grow about as the field makes them. */
RD_FUNCTION void list_pairs(const matcher *job, int deflection_row, u32 place, int layer, u32 from, u32 step) {
    enum { SPAN = LANES == 1 ? 32 : LANES };
    const candidates firsts = job->found->layers[place][layer], seconds = job->found->layers[place][3 - layer];
    const float growth = job->detector->deflection[deflection_row][layer] *
                         inverse_of(job->detector->deflection[deflection_row][3 - layer]);
    for (u32 first = from; first < firsts.count; first += step) {
        const float offset = offset_of(job, firsts, first), reach = 1.2F + 0.12F * rd_abs(offset);
        for (int second = 0; second < seconds.count; second += SPAN) {
            const int width = rd_least(SPAN, seconds.count - second);
            u32 fits = 0;
            FOR_WIDTH (at, width)
                fits |= (u32)((at < width) &
                              (rd_abs(job->found->offsets[(i64)seconds.first + second + at] - growth * offset) < reach))
                        << at;
            for (; fits; fits &= fits - 1)
                job->pairs[lower_bid(take_one(job->found->pair_counts + layer), RD_MOST_PAIRS)] =
                    (place << NUMBER_BITS | first) << NUMBER_BITS | (u32)(second + rd_lowest_bit(fits));
        }
    }
}

RD_FUNCTION float metres_to(const matcher *job, int layer) {
    return 0.001F * (job->detector->ut_z[layer] - RD_UT_MIDDLE_Z);
}

/* A candidate's number in each layer, in a word's lowest bits, or NO_BID. */
typedef struct {
    int count;
    u32 numbers[RD_UT_LAYERS];
} combination;

/* Adds the hits of the other two layers that suit a pair best. The count is 2 if none does. */
RD_FUNCTION combination complete(const matcher *job, RD_LOCAL const candidates *layers, float kick, int layer,
                                 u32 pair) {
    const u32 first = pair >> NUMBER_BITS & LAST_NUMBER, second = pair & LAST_NUMBER;
    const float offset = offset_of(job, layers[layer], first), z = metres_to(job, layer);
    const float bend = (offset_of(job, layers[3 - layer], second) - offset) * inverse_of(metres_to(job, 3 - layer) - z);
    const float y_reach = 1.5F + 12 * rd_abs(bend * inverse_of(kick)), reach = 0.2F + (layer ? 0.15F : 0.09F) * y_reach;
    const float on_front = offset + bend * (metres_to(job, 1 - layer) - z),
                on_back = offset + bend * (metres_to(job, 2 + layer) - z);
    u32 front = nearest(job, layers[1 - layer], on_front), back = nearest(job, layers[2 + layer], on_back);
    int count = 2 + (rd_as_float(lower_bid(front, back)) < reach);
    if (!layer && count == 3 && rd_as_float(front ^ back ^ lower_bid(front, back)) < 2 * reach) {
        /* The tilted layers stray from the line by the same amount, each its own way. Either's nearest may be wrong. */
        const u32 for_front = bid_if(rd_as_float(front) < reach,
                                     nearest(job, layers[2], on_front + on_back - offset_of(job, layers[1], front)));
        const u32 for_back = bid_if(rd_as_float(back) < reach,
                                    nearest(job, layers[1], on_front + on_back - offset_of(job, layers[2], back)));
        count += rd_as_float(lower_bid(for_front, for_back)) < 0.35F + 0.05F * y_reach;
        if (count == 4 && for_front <= for_back) back = for_front;
        else if (count == 4) front = for_back;
    }
    const int has_front = count == 4 || front <= back, has_back = count == 4 || front > back;
    front = bid_if(has_front, front), back = bid_if(has_back, back);
    const combination made = {
        count, {layer ? front : first, layer ? first : front, layer ? second : back, layer ? back : second}};
    return made;
}

/* Combinations on their way to a verdict, as arrays that a CPU takes a vector at a time. */
typedef struct {
    float offsets[RD_UT_LAYERS][BUNCH], z[RD_UT_LAYERS][BUNCH], weights[RD_UT_LAYERS][BUNCH];
    float tx[BUNCH], ty[BUNCH], kick[BUNCH];
    u16 hits[RD_UT_LAYERS][BUNCH];
    u32 pairs[BUNCH];
    float likelihoods[BUNCH], qops[BUNCH], chi2s[BUNCH], shifts[BUNCH], bends[BUNCH], y_shifts[BUNCH];
    int count;
} docket;

RD_FUNCTION void enter_pair(const matcher *job, RD_GLOBAL const u32 *lot, int pair_layer, u32 pair, docket *cases) {
    const u32 place = pair >> 2 * NUMBER_BITS;
    RD_GLOBAL const rd_ut_match *track = job->tracks + lot[place];
    RD_LOCAL const candidates *layers = job->found->layers[place];
    const combination tried = complete(job, layers, track->kick, pair_layer, pair);
    if (tried.count == 2) return;
    const int at = BUNCH == 1 ? 0 : cases->count;
    cases->count++;
    cases->pairs[at] = pair, cases->tx[at] = track->tx, cases->ty[at] = track->ty, cases->kick[at] = track->kick;
    RD_UNROLL
    for (int layer = 0; layer < RD_UT_LAYERS; layer++) {
        const int is_there = tried.numbers[layer] != NO_BID;
        const u32 stand_in = layers[pair_layer].first,
                  pooled = is_there ? layers[layer].first + (tried.numbers[layer] & LAST_NUMBER) : stand_in;
        const u16 hit = job->found->hits[pooled];
        cases->offsets[layer][at] = job->found->offsets[pooled], cases->z[layer][at] = job->hits.z[hit];
        cases->weights[layer][at] = (float)is_there * job->hits.weight[hit],
        cases->hits[layer][at] = (u16)bid_if(is_there, hit);
    }
}

RD_FUNCTION void judge_all(const matcher *job, docket *cases) {
    RD_GLOBAL const float *dx_dy = job->detector->dx_dy;
    const float tilts[RD_UT_LAYERS] = {dx_dy[0], dx_dy[1], dx_dy[2], dx_dy[3]}, most_chi2 = job->cuts.most_ut_chi2;
    for (int at = 0; at < rd_least(cases->count, BUNCH); at++) {
        ut_point points[RD_UT_LAYERS];
        FOR_LAYERS (layer) {
            const ut_point made = {cases->offsets[layer][at], 0.001F * (cases->z[layer][at] - RD_UT_MIDDLE_Z),
                                   tilts[layer], cases->weights[layer][at]};
            points[layer] = made;
        }
        const verdict found = judge(cases->tx[at], cases->ty[at], cases->kick[at], points, most_chi2);
        cases->likelihoods[at] = found.likelihood, cases->qops[at] = found.qop, cases->chi2s[at] = found.chi2;
        cases->shifts[at] = found.line.shift, cases->bends[at] = found.line.bend,
        cases->y_shifts[at] = found.line.y_shift;
    }
}

/* Gives each track of the lot that lacks four hits its likeliest pair of this layer and its mirror. It does nothing if
 * there is no room for the pairs. */
RD_FUNCTION void match_pairs(const matcher *job, RD_GLOBAL const u32 *lot, int size, int layer) {
    enum { SHARERS = RD_THREADS(4) }; /* of a track's pairs */
    RD_FOR_GROUP (place, size) rd_atomic_store(job->found->bids + place, NO_BID, RD_RELAXED, RD_GROUP);
    RD_FOR_GROUP (item, SHARERS * size) {
        RD_GLOBAL const rd_ut_match *track = job->tracks + lot[item / SHARERS];
        if (track->hit_count < RD_UT_LAYERS)
            list_pairs(job, track->deflection_row, (u32)item / SHARERS, layer, (u32)item % SHARERS, SHARERS);
    }
    rd_barrier();
    const int pair_count = (int)value_of(job->found->pair_counts + layer);
    docket cases;
    FOR_BUNCHES (first, pair_count > RD_MOST_PAIRS ? 0 : pair_count) {
        cases.count = 0;
        for (int at = first; at < rd_least(first + BUNCH, pair_count); at++)
            enter_pair(job, lot, layer, job->pairs[at], &cases);
        judge_all(job, &cases);
        for (int at = 0; at < rd_least(cases.count, BUNCH); at++) {
            const u32 place = cases.pairs[at] >> 2 * NUMBER_BITS;
            const u32 bid = bid_of(inverse_of(cases.likelihoods[at]), 2 * NUMBER_BITS, cases.pairs[at] & NUMBERS);
            (void)rd_atomic_min(job->found->bids + place,
                                bid_if(cases.likelihoods[at] > job->tracks[lot[place]].likelihood, bid), RD_RELAXED,
                                RD_GROUP);
        }
    }
    rd_barrier();
    FOR_BUNCHES (first, size) {
        cases.count = 0;
        for (int place = first; place < rd_least(first + BUNCH, size); place++) {
            const u32 bid = value_of(job->found->bids + place);
            if (bid != NO_BID) enter_pair(job, lot, layer, (u32)place << 2 * NUMBER_BITS | (bid & NUMBERS), &cases);
        }
        judge_all(job, &cases);
        for (int at = 0; at < rd_least(cases.count, BUNCH); at++) {
            RD_GLOBAL rd_ut_match *track = job->tracks + lot[cases.pairs[at] >> 2 * NUMBER_BITS];
            track->likelihood = cases.likelihoods[at], track->qop = cases.qops[at], track->chi2 = cases.chi2s[at];
            track->shift = cases.shifts[at], track->bend = cases.bends[at], track->y_shift = cases.y_shifts[at];
            int hit_count = 0;
            FOR_LAYERS (held) track->hits[held] = cases.hits[held][at], hit_count += cases.hits[held][at] != RD_NO_HIT;
            track->hit_count = hit_count;
        }
    }
    rd_barrier();
}

RD_FUNCTION void forget_hits(RD_GLOBAL rd_ut_match *track) {
    track->likelihood = LEAST_LIKELIHOOD, track->hit_count = 0;
    for (int at = 0; at < RD_UT_LAYERS; at++) track->hits[at] = RD_NO_HIT;
}

/* Halves the windows of the tracks that have too many candidates. */
RD_FUNCTION void narrow(const matcher *job, RD_GLOBAL const u32 *lot, int size) {
    RD_FOR_GROUP (place, size) {
        RD_GLOBAL rd_ut_match *track = job->tracks + lot[place];
        int is_crowded = 0;
        FOR_LAYERS (layer) is_crowded |= job->found->layers[place][layer].count > RD_MOST_CANDIDATES;
        if (!is_crowded) continue;
        if (!track->is_narrowed) (void)take_one(&job->found->narrowed);
        track->is_narrowed = 1, track->most_per_p = track->most_per_p > 1e-3F ? 0.5F * track->most_per_p : 0;
    }
}

/* A lot that runs out of room starts again with fewer tracks. One track always has room. */
RD_FUNCTION void find_hits(const matcher *job, RD_GLOBAL const u32 *open, int count, int is_first) {
    RD_LOCAL findings *found = job->found;
    const int hits_for_each = job->bins[RD_UT_BINS] / 64 + 1; /* about as many candidates as a track will have */
    for (int first = 0, most = rd_least(LOT, POOL / hits_for_each); first < count;) {
        const int size = rd_least(most, count - first);
        clear_counters(&found->pooled, 1), clear_counters(found->pair_counts, 2), clear_counters(&found->is_crowded, 1);
        rd_barrier();
        gather_all(job, open + first, size, is_first);
        rd_barrier();
        int has_room = value_of(&found->pooled) <= POOL;
        const int is_crowded = has_room && value_of(&found->is_crowded);
        if (is_crowded) narrow(job, open + first, size);
        for (int layer = 0; layer < 2 && has_room && !is_crowded; layer++) {
            match_pairs(job, open + first, size, layer);
            has_room = value_of(found->pair_counts + layer) <= RD_MOST_PAIRS;
        }
        RD_FOR_GROUP (place, has_room ? 0 : size) forget_hits(job->tracks + open[first + place]);
        if (has_room) first += is_crowded ? 0 : size;
        else most = (size + 1) / 2;
        rd_barrier();
    }
}
