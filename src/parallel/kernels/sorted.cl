/* Sorting and selecting within one group. An entry is a 32-bit key and a 64-bit id; the id breaks ties.
 * Every thread of the group calls these together, after a barrier that follows the last write to their input.
 * They end with a barrier.
 *
 * rd_group_sort sorts up to RD_MOST_SORTED entries. rd_group_merge merges `fresh` > 0 sorted entries into a sorted list
 * of `length`, in place, keeps the first `limit`, and gives the new length; `ranks` is room for `fresh` words. */
#ifndef RD_PARALLEL_SORTED_CL
#define RD_PARALLEL_SORTED_CL

RD_FUNCTION int rd_precedes(u32 key, i64 id, u32 other_key, i64 other_id) {
    return (key < other_key) | ((key == other_key) & (id < other_id));
}

enum { RD_MOST_SORTED = 1024 };

#if RD_THREADS(2) == 1
#include "parallel/kernels/sorted_alone.cl"
#else

/* Each of `count` threads counts the entries before its own. */
RD_FUNCTION void rd_group_sort_by_rank(RD_LOCAL u32 *keys, RD_LOCAL i64 *ids, int count) {
    const int me = rd_local_id();
    const u32 key = me < count ? keys[me] : 0;
    const i64 id = me < count ? ids[me] : 0;
    int rank = 0;
    for (int other = 0; other < count && me < count; other++)
        rank += keys[other] == key ? ids[other] < id || (ids[other] == id && other < me) : keys[other] < key;
    rd_barrier();
    if (me < count) keys[rank] = key, ids[rank] = id;
    rd_barrier();
}

/* Batcher's bitonic network ("Sorting networks and their applications", 1968), in the form whose comparators all point
 * one way: entries past the end then behave as infinities, so `count` need not be a power of two. */
RD_FUNCTION void rd_group_sort_bitonic(RD_LOCAL u32 *keys, RD_LOCAL i64 *ids, int count) {
    int pairs = 1;
    while (2 * pairs < count) pairs *= 2;
    for (int run = 1; run < count; run *= 2)
        for (int span = run; span > 0; span /= 2) {
            RD_FOR_GROUP (pair, pairs) {
                const int low = 2 * pair - (pair & (span - 1)), high = low ^ (span == run ? 2 * span - 1 : span);
                if (high < count) {
                    const u32 low_key = keys[low], high_key = keys[high];
                    const i64 low_id = ids[low], high_id = ids[high];
                    const i64 swap = -(i64)rd_precedes(high_key, high_id, low_key, low_id);
                    const u32 key_change = (low_key ^ high_key) & (u32)swap;
                    const i64 id_change = (low_id ^ high_id) & swap;
                    keys[low] = low_key ^ key_change, keys[high] = high_key ^ key_change;
                    ids[low] = low_id ^ id_change, ids[high] = high_id ^ id_change;
                }
            }
            rd_barrier();
        }
}

RD_FUNCTION void rd_group_sort(RD_LOCAL u32 *keys, RD_LOCAL i64 *ids, int count) {
    if (count <= rd_least(rd_local_size(), 64)) rd_group_sort_by_rank(keys, ids, count);
    else rd_group_sort_bitonic(keys, ids, count);
}

RD_FUNCTION u32 rd_group_merge(RD_GLOBAL u32 *list_keys, RD_GLOBAL i64 *list_ids, u32 length, u32 limit,
                               RD_LOCAL const u32 *keys, RD_LOCAL const i64 *ids, int fresh, RD_LOCAL u32 *ranks) {
    RD_FOR_GROUP (entry, fresh) {
        u32 low = 0;
        for (u32 high = length; low < high;) {
            const u32 middle = low + (high - low) / 2, key = list_keys[middle];
            if (keys[entry] < key || (keys[entry] == key && ids[entry] < list_ids[middle])) high = middle;
            else low = middle + 1;
        }
        ranks[entry] = low;
    }
    rd_barrier();

    /* Old entries move up by the number of new ones before them; from the back, so that none is overwritten unread. */
    int before = fresh;
    const i64 first_to_move = ranks[0];
    for (i64 end = length; end > first_to_move; end -= rd_local_size()) {
        const i64 from = end - 1 - rd_local_id();
        const int moves = from >= first_to_move;
        const u32 key = moves ? list_keys[from] : 0;
        const i64 id = moves ? list_ids[from] : 0;
        for (int low = 1; moves && ranks[before - 1] > from;) {
            const int middle = (low + before - 1) / 2;
            if (ranks[middle] > from) before = middle;
            else low = middle + 1;
        }
        rd_barrier();
        if (moves && from + before < limit) list_keys[from + before] = key, list_ids[from + before] = id;
    }

    RD_FOR_GROUP (entry, fresh) {
        const i64 to = (i64)ranks[entry] + entry;
        if (to < limit) list_keys[to] = keys[entry], list_ids[to] = ids[entry];
    }
    rd_barrier();
    return (i64)length + fresh < limit ? length + (u32)fresh : limit;
}

#endif
#endif
