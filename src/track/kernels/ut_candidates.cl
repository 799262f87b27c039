/* The UT hits near each track's line. Tracks differ widely in how many they have, so a group pools those of a whole
 * lot of tracks, and shares out the layers or the pairs, not the tracks. */
#include "track/kernels/lanes_of_hits.cl"
#include "track/kernels/ut_fit.cl"

#define TAKEN 0                                   /* a claim that no bid beats */
#define SEARCH_REACH (1.45F * RD_DEFLECTION_UNIT) /* scattering adds to the field's deflection */
enum { NUMBER_BITS = 6, LAST_NUMBER = RD_MOST_CANDIDATES - 1, NUMBERS = (1 << 2 * NUMBER_BITS) - 1 };
RD_REQUIRE(RD_MOST_CANDIDATES == 1 << NUMBER_BITS)

enum { LOT = 192, POOL = 3072 };

/* The hits of a UT layer that are near a track's line. */
typedef struct {
    u16 first, count;
} candidates;

/* What the tracks of a lot have found. They are known by their places in it. */
typedef struct {
    float offsets[POOL + 2 * RD_MOST_CANDIDATES]; /* of the candidates, from their track's line */
    u16 hits[POOL + 2 * RD_MOST_CANDIDATES];
    candidates layers[LOT][RD_UT_LAYERS];
    rd_atomic bids[LOT]; /* of each track's likeliest pair */
    rd_atomic pooled, pair_counts[2], is_crowded, narrowed;
} findings;

typedef struct {
    ut_hits hits;
    RD_GLOBAL const u16 *bins;
    RD_GLOBAL const rd_track_constants *detector;
    RD_GLOBAL rd_atomic *claims;
    RD_GLOBAL rd_ut_match *tracks;
    RD_GLOBAL u32 *pairs; /* a track's place, and the numbers of two of its candidates */
    RD_LOCAL findings *found;
    rd_track_cuts cuts;
} matcher;

/* Where a track's candidates in a layer lie. A hit's offset is its x, less `middle`, less `lean` times its way in z. */
typedef struct {
    float middle, lean, reach, low_y, high_y;
    int first_bin, last_bin;
} gate;

RD_FUNCTION gate gate_of(const matcher *job, RD_GLOBAL const rd_ut_match *track, int layer) {
    const float tilt = job->detector->dx_dy[layer], way = job->detector->ut_z[layer] - RD_UT_MIDDLE_Z;
    const float reach =
        SEARCH_REACH * track->most_per_p * inverse_of(job->detector->deflection[track->deflection_row][layer]);
    const float lean = track->tx - tilt * track->ty, middle = track->x - tilt * track->y;
    /* Sectors are staggered by up to 8 mm in z. */
    const float x = middle + lean * way, x_reach = reach + 8 * rd_abs(lean);
    const float y = track->y + track->ty * way, y_reach = 5 * track->most_per_p + 8 * rd_abs(track->ty);
    const gate made = {
        middle, lean, reach, y - y_reach, y + y_reach, strip_bin(layer, x - x_reach), strip_bin(layer, x + x_reach)};
    return made;
}

RD_FUNCTION float offset_at(const matcher *job, const gate *within, i64 hit) {
    return job->hits.x[hit] - within->middle - within->lean * (job->hits.z[hit] - RD_UT_MIDDLE_Z);
}

RD_FUNCTION int is_candidate(const matcher *job, const gate *within, i64 hit, float offset, int is_first) {
    return (rd_abs(offset) < within->reach) & (is_first || ((RD_GLOBAL const u32 *)job->claims)[hit] != TAKEN);
}

RD_FUNCTION candidates listed(const matcher *job, u32 first, u32 count) {
    if (count > RD_MOST_CANDIDATES) rd_atomic_store(&job->found->is_crowded, 1, RD_RELAXED, RD_GROUP);
    const candidates found = {(u16)first, (u16)count};
    return found;
}

#if RD_THREADS(2) == 1
/* Pools the free hits within a gate. */
RD_FUNCTION candidates gather(const matcher *job, const gate *within, int is_first) {
    enum { SPAN = 32 };
    const int end = job->bins[within->last_bin + 1];
    const u32 begin = lower_bid(value_of(&job->found->pooled), POOL);
    u32 count = 0;
    (void)is_first;
    for (int first = job->bins[within->first_bin]; first < end && count <= RD_MOST_CANDIDATES; first += SPAN) {
        float offsets[SPAN];
        u32 passed = 0;
        for (int at = 0; at < SPAN; at++) {
            const i64 hit = (i64)first + at;
            offsets[at] = offset_at(job, within, hit);
            passed |= (u32)(is_candidate(job, within, hit, offsets[at], 0) & (job->hits.y_begin[hit] < within->high_y) &
                            (job->hits.y_end[hit] > within->low_y))
                      << at;
        }
        for (passed &= NO_BID >> -rd_least(end - first - SPAN, 0); passed; passed &= passed - 1, count++) {
            const int at = __builtin_ctz(passed);
            job->found->offsets[begin + count] = offsets[at], job->found->hits[begin + count] = (u16)(first + at);
        }
    }
    (void)rd_atomic_add(&job->found->pooled, count, RD_RELAXED, RD_GROUP);
    return listed(job, begin, count);
}
#else
/* A bit for each of the 32 strips from `first`, a multiple of 4, that is before `end` and overlaps the gate in y. */
RD_FUNCTION u32 overlaps(const matcher *job, const gate *within, int first, int end) {
    u32 bits = 0;
    for (int at = 0; at < 32 && first + at < end; at += 4) {
        const rd_u32x4 begins = *(RD_GLOBAL const rd_u32x4 *)(job->hits.y_begin + first + at);
        const rd_u32x4 ends = *(RD_GLOBAL const rd_u32x4 *)(job->hits.y_end + first + at);
        u32 four = 0;
        RD_UNROLL
        for (int lane = 0; lane < 4; lane++)
            four |= rd_as_float(begins.at[lane]) < within->high_y && rd_as_float(ends.at[lane]) > within->low_y
                        ? 1U << lane
                        : 0;
        bits |= four << at;
    }
    return first < end ? bits & NO_BID >> -rd_least(end - first - 32, 0) : 0;
}

/* The same among other threads, which must first take room for as many as it may find. */
RD_FUNCTION candidates gather(const matcher *job, const gate *within, int is_first) {
    const int start = job->bins[within->first_bin], end = job->bins[within->last_bin + 1];
    const u32 opening = overlaps(job, within, start & ~3, end) & NO_BID << (start & 3);
    u32 room = (u32)rd_popcount(opening), count = 0;
    for (int first = (start & ~3) + 32; first < end; first += 32)
        room += (u32)rd_popcount(overlaps(job, within, first, end));
    room = lower_bid(room, RD_MOST_CANDIDATES + 1);
    const u32 begin = rd_atomic_add(&job->found->pooled, room, RD_RELAXED, RD_GROUP);
    for (int first = start & ~3; first < end && begin + room <= POOL; first += 32) {
        for (u32 passed = first <= start ? opening : overlaps(job, within, first, end); passed; passed &= passed - 1) {
            const int hit = first + rd_lowest_bit(passed);
            const u32 place = begin + lower_bid(count, RD_MOST_CANDIDATES);
            const float offset = offset_at(job, within, hit);
            job->found->offsets[place] = offset, job->found->hits[place] = (u16)hit;
            count += (u32)is_candidate(job, within, hit, offset, is_first);
        }
    }
    return listed(job, begin, count);
}
#endif

/* A CPU sets a track's four gates as one vector. */
RD_FUNCTION void gather_all(const matcher *job, RD_GLOBAL const u32 *lot, int size, int is_first) {
    enum { GATES = LANES == 1 ? 1 : RD_UT_LAYERS };
    RD_FOR_GROUP (item, RD_UT_LAYERS / GATES * size) {
        const int place = item * GATES / RD_UT_LAYERS, layer = item * GATES % RD_UT_LAYERS;
        float middle[GATES], lean[GATES], reach[GATES], low_y[GATES], high_y[GATES];
        int first_bin[GATES], last_bin[GATES];
        FOR_SOME_LANES (at, GATES) {
            const gate made = gate_of(job, job->tracks + lot[place], layer + at);
            middle[at] = made.middle, lean[at] = made.lean, reach[at] = made.reach, low_y[at] = made.low_y,
            high_y[at] = made.high_y;
            first_bin[at] = made.first_bin, last_bin[at] = made.last_bin;
        }
        for (int at = 0; at < GATES; at++) {
            const gate within = {middle[at], lean[at], reach[at], low_y[at], high_y[at], first_bin[at], last_bin[at]};
            job->found->layers[place][layer + at] = gather(job, &within, is_first);
        }
    }
}
