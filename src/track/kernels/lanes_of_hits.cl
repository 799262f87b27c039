/* Searching a few neighbouring hits for the best. A CPU cannot predict how many there are, nor hide the wait for each
 * answer, so it tries a vector of hits at a time and takes a bunch of searches through each step together. On any other
 * device both are 1, and the many threads do that work. */
#ifndef RD_TRACK_LANES_OF_HITS_CL
#define RD_TRACK_LANES_OF_HITS_CL

#include "track/kernels/layout.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): they declare their arguments */
#if RD_THREADS(2) == 1
#define LANES RD_MOST_LANES
#define BUNCH 128
#define FOR_SOME_LANES(lane, count) _Pragma("GCC unroll 1") for (int lane = 0; lane < (count); lane++)
#define FOR_WIDTH(lane, width) FOR_SOME_LANES (lane, LANES) /* which may go past it */
#else
#define LANES 1
#define BUNCH 1
#define FOR_SOME_LANES(lane, count)                                                                                    \
    RD_UNROLL                                                                                                          \
    for (int lane = 0; lane < (count); lane++)
#define FOR_WIDTH(lane, width)                                                                                         \
    RD_UNROLL_BY(1)                                                                                                    \
    for (int lane = 0; lane < (width); lane++)
#endif
#define FOR_LANES(lane) FOR_SOME_LANES (lane, LANES)

/* The group's threads share `count` items, in bunches. */
#define FOR_BUNCHES(first, count)                                                                                      \
    for (int first = BUNCH * rd_local_id(); first < (count); first += BUNCH * rd_local_size())

/* For a loop whose turns touch nothing that another writes, which the compiler cannot tell from its pointers. */
#if RD_THREADS(2) == 1 && defined(__clang__)
#define APART _Pragma("clang loop vectorize(assume_safety)")
#elif RD_THREADS(2) == 1
#define APART _Pragma("GCC ivdep")
#else
#define APART
#endif
#define FOR_GROUP_APART(i, count) APART RD_FOR_GROUP (i, count)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A bid is a cost that is not negative, whose lowest bits have made way for a name. The least bid wins. */
#define NO_BID 0xffffffffU
RD_FUNCTION u32 bid_of(float cost, int name_bits, u32 name) { return (rd_as_u32(cost) & NO_BID << name_bits) | name; }
RD_FUNCTION u32 lower_bid(u32 a, u32 b) { return a < b ? a : b; }
RD_FUNCTION u32 bid_if(int is_valid, u32 bid) { return bid | ((u32)is_valid - 1); }

RD_FUNCTION u32 best_bid(const u32 *bids) {
    u32 best = NO_BID;
    FOR_LANES (lane) best = lower_bid(best, bids[lane]);
    return best;
}

#endif
