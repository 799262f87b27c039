/* A group's counting sort, whose result does not depend on the order of threads. The includer declares GROUP. */
#ifndef RD_TRACK_BINS_CL
#define RD_TRACK_BINS_CL

#include "device/dialect/intricate.h"
#include "track/kernels/layout.h"
#include "track/kernels/quick.cl"

#ifdef RD_PTX
/* A thread seldom has more than a few turns of these loops, so dividing to unroll them would cost more than they do. */
#undef rd_local_size
#undef RD_FOR_GROUP
#define rd_local_size() GROUP
#define RD_FOR_GROUP(i, count)                                                                                         \
    RD_UNROLL_BY(1)                                                                                                    \
    for (int i = rd_local_id(); i < (count); i += GROUP)
#endif

/* For a kernel that also declares PACKED. No GPU holds more than 32 groups on a compute unit. */
#define PACKED_GROUPS (PACKED / GROUP > 32 ? 32 : PACKED / GROUP)

RD_FUNCTION u32 value_of(RD_LOCAL rd_atomic *counter) { return rd_atomic_load(counter, RD_RELAXED, RD_GROUP); }
RD_FUNCTION u32 take_one(RD_LOCAL rd_atomic *counter) { return rd_atomic_add(counter, 1, RD_RELAXED, RD_GROUP); }

RD_FUNCTION void clear_counters(RD_LOCAL rd_atomic *counters, int count) {
    RD_FOR_GROUP (at, count) rd_atomic_store(counters + at, 0, RD_RELAXED, RD_GROUP);
}

/* A lone thread adds to a list without a branch, which a CPU would often mispredict: it always writes, and counts only
 * what is wanted. So lists have room for one more than they will hold. */
RD_FUNCTION u32 take_if(RD_LOCAL rd_atomic *counter, int is_wanted) {
    return rd_atomic_add(counter, rd_local_size() == 1 ? (u32)is_wanted : 1, RD_RELAXED, RD_GROUP);
}

RD_FUNCTION void append_if(int is_wanted, RD_GLOBAL u32 *list, RD_LOCAL rd_atomic *count, u32 value) {
    if (is_wanted || rd_local_size() == 1) list[take_if(count, is_wanted)] = value;
}

/* This thread's run of the values 0 to count - 1. */
typedef struct {
    int first, end;
} thread_share;

RD_FUNCTION thread_share share_of(int count) {
    const int each = (count + rd_local_size() - 1) / rd_local_size();
    const thread_share mine = {rd_least(each * rd_local_id(), count), rd_least(each * (rd_local_id() + 1), count)};
    return mine;
}

/* The sum of the values of the threads before this one. `sums` has a word for each thread. */
RD_FUNCTION u32 sum_before(u32 value, RD_LOCAL u32 *sums, u32 *total) {
    const int me = rd_local_id();
    u32 sum = value;
    for (int span = 1; span < rd_local_size(); span *= 2) {
        sums[me] = sum;
        rd_barrier();
        if (me >= span) sum += sums[me - span];
        rd_barrier();
    }
    sums[me] = sum;
    rd_barrier();
    *total = sums[rd_local_size() - 1];
    rd_barrier();
    return sum - value;
}

/* An item's ticket holds its bin and its number within it. Its source is any number that is its own in every run, and
 * that ascends in the order in which a lone thread meets the items. */
typedef struct {
    RD_LOCAL rd_atomic *counts; /* of each bin, and one more; cleared */
    RD_LOCAL u32 *sums;
    RD_GLOBAL u32 *tickets, *sources, *rivals;
} sorter;

RD_FUNCTION sorter sorter_of(RD_GLOBAL const rd_event_plan *plan, RD_GLOBAL u32 *work, RD_LOCAL rd_atomic *counts,
                             RD_LOCAL u32 *sums) {
    const sorter made = {counts, sums, RD_AT(u32, work, plan->tickets), RD_AT(u32, work, plan->sources),
                         RD_AT(u32, work, plan->rivals)};
    return made;
}

RD_FUNCTION void enter_item(sorter sort, int item, u32 bin) {
    sort.tickets[item] = bin << 16 | take_one(sort.counts + bin);
}

/* Turns counts into starts. If a bin holds more than `most` it gives 0, and items have no places. A barrier must come
 * before it. */
RD_FUNCTION int sort_items(sorter sort, int items, int bins, u32 most) {
    const thread_share mine = share_of(bins + 1);
    u32 count = 0, fullest = 0, total;
    for (int bin = mine.first; bin < mine.end; bin++) {
        const u32 held = value_of(sort.counts + bin);
        count += held;
        fullest = held > fullest ? held : fullest;
    }
    u32 start = sum_before(count | (u32)(fullest > most) << 16, sort.sums, &total);
    if (total >> 16) return 0;
    for (int bin = mine.first; bin < mine.end; bin++) {
        const u32 held = value_of(sort.counts + bin);
        rd_atomic_store(sort.counts + bin, start, RD_RELAXED, RD_GROUP);
        start += held;
    }
    rd_barrier();
    if (rd_local_size() == 1) return 1;
    RD_FOR_GROUP (item, items) {
        const u32 ticket = sort.tickets[item];
        sort.rivals[value_of(sort.counts + (ticket >> 16)) + (ticket & 0xffff)] = sort.sources[item];
    }
    rd_barrier();
    return 1;
}

/* By bin, and then by source. */
RD_FUNCTION u32 place_of(sorter sort, int item) {
    const u32 bin = sort.tickets[item] >> 16, first = value_of(sort.counts + bin);
    if (rd_local_size() == 1) return first + (sort.tickets[item] & 0xffff);
    const u32 source = sort.sources[item], end = value_of(sort.counts + bin + 1);
    u32 place = first;
    RD_UNROLL_BY(1)
    for (u32 rival = first; rival < end; rival++) place += sort.rivals[rival] < source;
    return place;
}

RD_FUNCTION void keep_starts(sorter sort, int bins, RD_GLOBAL u16 *starts) {
    RD_FOR_GROUP (bin, bins + 1) starts[bin] = (u16)value_of(sort.counts + bin);
}

/* Which of `bins` bins of width 1 holds `position`. The outer ones take what lies beyond, and the first takes NaN. */
RD_FUNCTION int bin_at(float position, int bins) { return (int)rd_smaller(rd_larger(position, 0), (float)(bins - 1)); }

#endif
