/* Finds the VELO hits near an angle: all of a layer's, or only those that no track has flagged. */
#include "track/kernels/lanes_of_hits.cl"
#include "track/kernels/velo_hits.cl"

/* Each layer's free hits are copied into a list, after which its first RD_MOST_LANES come again. */
typedef struct {
    RD_GLOBAL float *x, *y, *z;
    RD_GLOBAL u16 *hit;
    RD_GLOBAL u16 *before; /* for each hit, how many of its layer's before it are free */
} free_lists;

typedef struct {
    velo_hits hits;
    RD_GLOBAL const u16 *bins;
    RD_GLOBAL const float *module_z;
    RD_LOCAL rd_atomic *flags;
    free_lists lists;
    RD_GLOBAL rd_seed *seeds; /* by their middle hits, which `seeded` lists */
    RD_GLOBAL u16 *seeded;
    RD_LOCAL rd_atomic *seeded_count;
    float most_scatter;
    int listed_from; /* every step uses the start of the lists and of `before`, which therefore stays in the cache */
} search;

RD_FUNCTION int first_hit_of(const search *job, int layer) { return job->bins[(i64)layer * RD_ANGLE_BINS]; }
RD_FUNCTION int list_of(const search *job, int layer) {
    return first_hit_of(job, layer) + RD_MOST_LANES * layer - job->listed_from;
}
RD_FUNCTION RD_GLOBAL u16 *before_in(const search *job, int layer) {
    return job->lists.before + (RD_MOST_LANES * layer - job->listed_from);
}
RD_FUNCTION int free_count_of(const search *job, int layer) {
    return before_in(job, layer)[first_hit_of(job, layer + 1)];
}
RD_FUNCTION int is_flagged(const search *job, u32 hit) {
    return (int)(value_of(job->flags + hit / 32) >> hit % 32 & 1);
}
RD_FUNCTION void flag(const search *job, u32 hit) {
    (void)rd_atomic_or(job->flags + hit / 32, 1U << hit % 32, RD_RELAXED, RD_GROUP);
}

RD_FUNCTION int count_free(const search *job, u32 first, u32 end) {
    int count = (int)(end - first) + rd_popcount(value_of(job->flags + first / 32) & ~(NO_BID << first % 32));
    RD_UNROLL_BY(1)
    for (u32 word = first / 32; word < end / 32; word++) count -= rd_popcount(value_of(job->flags + word));
    return count - rd_popcount(value_of(job->flags + end / 32) & ~(NO_BID << end % 32));
}

RD_FUNCTION void enlist(const search *job, i64 place, i64 hit) {
    job->lists.x[place] = job->hits.x[hit], job->lists.y[place] = job->hits.y[hit],
    job->lists.z[place] = job->hits.z[hit];
    job->lists.hit[place] = (u16)hit;
}

RD_FUNCTION void list_layer_alone(const search *job, int layer) {
    const int list = list_of(job, layer), end = first_hit_of(job, layer + 1);
    int count = 0;
    for (int first = first_hit_of(job, layer); first < end; first = (first | 31) + 1) {
        const int width = rd_least(end, (first | 31) + 1) - first;
        u32 are_free = ~value_of(job->flags + first / 32) >> first % 32 & NO_BID >> (32 - width);
        for (u32 at = 0; at < 32; at++) { /* layers are listed upwards, so going past this one spoils none in use */
            const u32 below = are_free & ~(NO_BID << at), pairs = below - (below >> 1 & 0x55555555),
                      nibbles = (pairs & 0x33333333) + (pairs >> 2 & 0x33333333);
            before_in(job, layer)[(i64)first + at] =
                (u16)((u32)count + (((nibbles + (nibbles >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24));
        }
        for (; are_free; are_free &= are_free - 1) enlist(job, list + count++, first + rd_lowest_bit(are_free));
    }
    before_in(job, layer)[end] = (u16)count;
    for (int at = 0; at < rd_least(count, RD_MOST_LANES); at++)
        enlist(job, list + count + at, job->lists.hit[list + at]);
}

/* Lists three layers from this one on. */
RD_FUNCTION void list_free_hits(const search *job, int lowest) {
    if (rd_local_size() == 1) {
        for (int layer = lowest; layer < lowest + 3; layer++) list_layer_alone(job, layer);
        return;
    }
    const int starts[] = {first_hit_of(job, lowest), first_hit_of(job, lowest + 1), first_hit_of(job, lowest + 2),
                          first_hit_of(job, lowest + 3)};
    RD_FOR_GROUP (at, starts[3] - starts[0] + 3) { /* each layer has one more entry than hits */
        const int step = (at > starts[1] - starts[0]) + (at > starts[2] - starts[0] + 1), hit = starts[0] + at - step;
        const int first = step == 0 ? starts[0] : step == 1 ? starts[1] : starts[2];
        const int end = step == 0 ? starts[1] : step == 1 ? starts[2] : starts[3];
        const int before = count_free(job, (u32)first, (u32)hit),
                  place = first + RD_MOST_LANES * (lowest + step) - job->listed_from + before;
        before_in(job, lowest + step)[hit] = (u16)before;
        if (hit == end || is_flagged(job, (u32)hit)) continue;
        enlist(job, place, hit);
        if (before < RD_MOST_LANES) enlist(job, place + count_free(job, (u32)first, (u32)end), hit);
    }
}

/* Places in a layer's hits or list, which run on from its last to its first. */
typedef struct {
    int first, count, end, size;
} window;

RD_FUNCTION int place_in(window within, int number) {
    const int place = within.first + number;
    return place - (within.size & -(place >= within.end));
}

/* The bin of an angle, or of one that has gone a little past either end. NaN has one too. */
RD_FUNCTION int bin_of(float angle) {
    return (int)rd_smaller(angle + RD_ANGLE_BINS, 3 * RD_ANGLE_BINS) & (RD_ANGLE_BINS - 1);
}

/* Those of a bunch of searches in one layer. */
typedef struct {
    int firsts[BUNCH], counts[BUNCH], end, size;
} windows;

RD_FUNCTION window window_of(const windows *all, int at) {
    const window one = {all->firsts[at], all->counts[at], all->end, all->size};
    return one;
}

/* The hits from the bins `lows` to the bins `highs`. */
RD_FUNCTION void find_hits(const search *job, int layer, const int *lows, const int *highs, int searches,
                           windows *found) {
    RD_GLOBAL const u16 *bins = job->bins + (i64)layer * RD_ANGLE_BINS;
    const int size = bins[RD_ANGLE_BINS] - bins[0];
    found->end = bins[RD_ANGLE_BINS], found->size = size;
    for (int at = 0; at < searches; at++)
        found->firsts[at] = bins[lows[at]], found->counts[at] = bins[(i64)highs[at] + 1];
    for (int at = 0; at < searches; at++) found->counts[at] += (highs[at] < lows[at] ? size : 0) - found->firsts[at];
}

/* The free hits in those bins, and then their neighbours until there are `least`. */
RD_FUNCTION void find_free_hits(const search *job, int layer, const int *lows, const int *highs, int searches,
                                int least, windows *found) {
    RD_GLOBAL const u16 *bins = job->bins + (i64)layer * RD_ANGLE_BINS, *before = before_in(job, layer);
    const int list = list_of(job, layer), size = free_count_of(job, layer);
    found->end = list + size, found->size = size;
    for (int at = 0; at < searches; at++)
        found->firsts[at] = before[bins[lows[at]]], found->counts[at] = before[bins[(i64)highs[at] + 1]];
    for (int at = 0; at < searches; at++) {
        const int count = found->counts[at] - found->firsts[at] + (highs[at] < lows[at] ? size : 0);
        const int extra = -rd_least(count - rd_least(least, size), 0), first = found->firsts[at] - extra / 2;
        found->firsts[at] = list + first + (first < 0 ? size : 0), found->counts[at] = count + extra;
    }
}

/* How far a hit may lie from the line through two others, squared. Measurement adds to it by the lever arm. Scattering
 * adds by the way across the beam, since at a given pt its angle grows as the slope does. */
RD_FUNCTION float allowance(float lever, float way, float tx, float ty, float of_measurement, float of_scattering) {
    return of_measurement * (1 + lever + lever * lever) + of_scattering * way * way * (length_squared(tx, ty) + 0.001F);
}

typedef struct {
    RD_GLOBAL rd_live_track *tracks;
    RD_LOCAL rd_atomic *count;
} live_list;
