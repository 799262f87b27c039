/* sorted.cl for a group of one thread, which gains nothing from a network and loses much to each wrong guess at a
 * branch. So it counts each key's rank with vector instructions, and merges by selection: Knuth's
 * comparison counting and two-way merge ("The art of computer programming", volume 3, sections 5.2 and 5.2.4). */

enum { RD_RANKED_AT_ONCE = 16, RD_MOVED_AT_ONCE = 16 };

RD_FUNCTION void rd_group_sort(u32 *keys, i64 *ids, int count) {
    i32 given[RD_MOST_SORTED + RD_RANKED_AT_ONCE], ranks[RD_MOST_SORTED + RD_RANKED_AT_ONCE], tied[RD_MOST_SORTED];
    i64 given_ids[RD_MOST_SORTED];
    for (int i = 0; i < count; i++) given[i] = (i32)(keys[i] ^ 0x80000000U), given_ids[i] = ids[i], tied[i] = 0;
    for (int i = 0; i < RD_RANKED_AT_ONCE; i++) given[count + i] = 0;
    for (int first = 0; first < count; first += RD_RANKED_AT_ONCE) {
        typedef i32 block __attribute__((vector_size(32), aligned(4)));
        const block low = *(const block *)(given + first), high = *(const block *)(given + first + 8);
        block low_ranks = {0}, high_ranks = {0};
        for (int other = 0; other < count; other++) low_ranks -= low > given[other], high_ranks -= high > given[other];
        *(block *)(ranks + first) = low_ranks, *(block *)(ranks + first + 8) = high_ranks;
    }
    for (int i = 0; i < count; i++) { /* equal keys share a rank, and are inserted by id */
        int at = ranks[i] + tied[ranks[i]]++;
        keys[at] = (u32)given[i] ^ 0x80000000U;
        for (; at > ranks[i] && ids[at - 1] > given_ids[i]; at--) ids[at] = ids[at - 1];
        ids[at] = given_ids[i];
    }
}

/* For a list so long that many of its entries lie between two new ones: they move in blocks. */
static __attribute__((noinline, unused)) void rd_merge_into_long_list(u32 *list_keys, i64 *list_ids, i64 old, u32 limit,
                                                                      const u32 *keys, const i64 *ids, i64 added) {
    typedef u32 key_block __attribute__((vector_size(4 * RD_MOVED_AT_ONCE), aligned(4)));
    typedef i64 id_block __attribute__((vector_size(8 * RD_MOVED_AT_ONCE), aligned(8)));
    for (; added > 0; added--) {
        const u32 key = keys[added - 1];
        const i64 id = ids[added - 1];
        while (old > 0 && rd_precedes(key, id, list_keys[old - 1], list_ids[old - 1])) {
            const i64 first = old - RD_MOVED_AT_ONCE;
            if (first >= 0 && old + added <= limit && key < list_keys[first]) {
                const key_block some_keys = *(const key_block *)(list_keys + first);
                const id_block some_ids = *(const id_block *)(list_ids + first);
                *(key_block *)(list_keys + first + added) = some_keys;
                *(id_block *)(list_ids + first + added) = some_ids;
                old = first;
            } else if (--old + added < limit) {
                list_keys[old + added] = list_keys[old], list_ids[old + added] = list_ids[old];
            }
        }
        if (old + added <= limit) list_keys[old + added - 1] = key, list_ids[old + added - 1] = id;
    }
}

RD_FUNCTION u32 rd_group_merge(u32 *list_keys, i64 *list_ids, u32 length, u32 limit, const u32 *keys, const i64 *ids,
                               int fresh, const u32 *ranks) {
    (void)ranks;
    i64 old = length, added = fresh;
    if (old > added * RD_MOVED_AT_ONCE) {
        rd_merge_into_long_list(list_keys, list_ids, old, limit, keys, ids, added);
        added = 0;
    }
    while (old > 0 && added > 0) { /* from the back, so that no entry is overwritten unread */
        const u32 old_key = list_keys[old - 1], key = keys[added - 1];
        const i64 old_id = list_ids[old - 1], id = ids[added - 1], to = old + added - 1;
        i64 old_is_later = key < old_key;
        if (key == old_key) old_is_later = id < old_id;
        if (to < limit)
            list_keys[to] = key > old_key ? key : old_key, list_ids[to] = id ^ ((id ^ old_id) & -old_is_later);
        old -= old_is_later;
        added -= 1 - old_is_later;
    }
    for (i64 to = 0; to < added && to < limit; to++) list_keys[to] = keys[to], list_ids[to] = ids[to];
    return (i64)length + fresh < limit ? length + (u32)fresh : limit;
}
