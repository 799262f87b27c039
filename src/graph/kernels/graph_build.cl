/* From columns of arcs to compressed rows. An arc becomes one key, with its start above its end, and the keys are
 * sorted from their lowest digit up. In each pass the groups count the digits of their shares, the counts are summed,
 * and each group moves its keys in order (Satish, Harris and Garland, "Designing efficient sorting algorithms for
 * manycore GPUs", 2009). One more pass, whose digit is an arc's fate, puts repeats and self-loops behind the rest.
 * The work is divided by arcs, so degrees do not matter, and no group waits for another. */
#include "graph/kernels/columns.cl"

#define GROUP 256

enum { WORDS = (RD_THREADS(GROUP) + 31) / 32 };

/* Weights are kept as words that order as they do. */
RD_FUNCTION u64 rank_of(u64 value) { return value > SIGN_BIT ? ~value : value | SIGN_BIT; }
RD_FUNCTION u64 value_of(u64 rank) { return rank & SIGN_BIT ? rank ^ SIGN_BIT : ~rank; }

RD_FUNCTION u64 end_of(rd_arc_keys list, u64 key) { return key & ((1UL << list.vertex_bits) - 1); }

/* The first of the sorted keys that is not below this one. */
RD_FUNCTION i64 seek(RD_GLOBAL const u64 *keys, i64 count, u64 key) {
    i64 low = 0;
    for (i64 high = count; low < high;) {
        const i64 middle = (low + high) / 2;
        if (keys[middle] < key) low = middle + 1;
        else high = middle;
    }
    return low;
}

/* The last row that starts at or before the arc. Whatever the offsets hold, it is a vertex. */
RD_FUNCTION u64 row_of(rd_column column, RD_GLOBAL const u8 *offsets, i64 vertices, i64 arc) {
    i64 low = 0;
    for (i64 high = vertices; high - low > 1;) {
        const i64 middle = (low + high) / 2;
        if (load_index(column, offsets, middle) <= (u64)arc) low = middle;
        else high = middle;
    }
    return (u64)low;
}

RD_FUNCTION int is_bad_offset(rd_arc_keys list, rd_column column, RD_GLOBAL const u8 *offsets, i64 vertex) {
    const u64 first = load_index(column, offsets, vertex);
    if (vertex == list.vertices) return first != (u64)list.count;
    return first > load_index(column, offsets, vertex + 1) || (vertex == 0 && first != 0);
}

/* `starts` may be offsets. Weights are checked if their column has a size, even if the list keeps none. */
RD_KERNEL(GROUP)
void make_keys(rd_arc_keys list, RD_GLOBAL u64 *keys, RD_GLOBAL u64 *ranks, u32 has_offsets, rd_column start_column,
               RD_GLOBAL const u8 *starts, rd_column end_column, RD_GLOBAL const u8 *ends, rd_column weight_column,
               RD_GLOBAL const u8 *weights, RD_GLOBAL rd_atomic *has_fault) {
    int is_bad = 0;
    RD_FOR_GRID (vertex, has_offsets ? list.vertices + 1 : 0)
        is_bad |= is_bad_offset(list, start_column, starts, vertex);
    RD_FOR_GRID (arc, list.count) {
        const u64 start =
            has_offsets ? row_of(start_column, starts, list.vertices, arc) : load_index(start_column, starts, arc);
        const u64 end = load_index(end_column, ends, arc);
        const u64 weight = weight_column.bytes ? load_value(weight_column, weights, arc) : 0;
        is_bad |= start >= (u64)list.vertices || end >= (u64)list.vertices || (weight & ~SIGN_BIT) >= INFINITE_BITS;
        keys[arc] = start << list.vertex_bits | end;
        if (list.is_weighted) ranks[arc] = rank_of(weight);
    }
    if (is_bad) rd_atomic_store(has_fault, 1U, RD_RELAXED, RD_DEVICE);
}

RD_FUNCTION int digit_of(rd_arc_keys list, RD_GLOBAL const u64 *keys, i32 shift, i64 arc) {
    const u64 key = keys[arc];
    if (shift != RD_BY_FATE) return (int)(key >> shift & (RD_DIGITS - 1));
    if (key >> list.vertex_bits == end_of(list, key)) return RD_SELF_LOOP;
    return arc > 0 && keys[arc - 1] == key ? RD_REPEAT : RD_KEPT;
}

RD_FUNCTION i64 share_start(rd_arc_keys list, i64 group) { return list.count * group / rd_group_count(); }

/* `counts` has a row for each digit, and a column for each group. */
RD_KERNEL(GROUP) void count_digits(rd_arc_keys list, RD_GLOBAL const u64 *keys, i32 shift, RD_GLOBAL u32 *counts) {
    RD_SHARED rd_atomic seen[RD_DIGITS];
    const i64 first = share_start(list, rd_group_id()), end = share_start(list, rd_group_id() + 1);
    RD_FOR_GROUP (digit, RD_DIGITS) rd_atomic_store(seen + digit, 0U, RD_RELAXED, RD_GROUP);
    rd_barrier();
    for (i64 arc = first + rd_local_id(); arc < end; arc += rd_local_size())
        rd_atomic_add(seen + digit_of(list, keys, shift, arc), 1U, RD_RELAXED, RD_GROUP);
    rd_barrier();
    RD_FOR_GROUP (digit, RD_DIGITS)
        counts[digit * rd_group_count() + rd_group_id()] = rd_atomic_load(seen + digit, RD_RELAXED, RD_GROUP);
}

/* A group takes a digit, and makes each count the sum of those before it. */
RD_KERNEL(GROUP) void sum_counts(i32 groups, RD_GLOBAL u32 *counts, RD_GLOBAL u32 *totals) {
    RD_SHARED u32 sums[RD_THREADS(GROUP)];
    RD_GLOBAL u32 *row = counts + rd_group_id() * groups;
    const int me = rd_local_id(), each = (groups + rd_local_size() - 1) / rd_local_size();
    const int first = me * each, end = rd_least(first + each, groups);
    u32 sum = 0;
    for (int group = first; group < end; group++) sum += row[group];
    sums[me] = sum;
    rd_barrier();
    if (first >= groups) return;
    sum = 0;
    for (int other = 0; other < me; other++) sum += sums[other];
    for (int group = first; group < end; group++) {
        const u32 count = row[group];
        row[group] = sum;
        sum += count;
    }
    if (end == groups) totals[rd_group_id()] = sum;
}

/* In a round each thread has one key, and sets its own bit under that key's digit. The bits below its own say how many
 * keys of the round go before it. */
RD_KERNEL(GROUP)
void move_keys(rd_arc_keys list, RD_GLOBAL const u64 *keys, RD_GLOBAL const u64 *ranks, i32 shift,
               RD_GLOBAL const u32 *counts, RD_GLOBAL const u32 *totals, RD_GLOBAL u64 *moved_keys,
               RD_GLOBAL u64 *moved_ranks) {
    RD_SHARED u32 places[RD_DIGITS];
    RD_SHARED rd_atomic holders[WORDS][RD_DIGITS];
    const int me = rd_local_id();
    const i64 end = share_start(list, rd_group_id() + 1);
    RD_FOR_GROUP (digit, RD_DIGITS) {
        u32 place = counts[digit * rd_group_count() + rd_group_id()];
        for (int lower = 0; lower < digit; lower++) place += totals[lower];
        places[digit] = place;
        for (int word = 0; word < WORDS; word++) rd_atomic_store(&holders[word][digit], 0U, RD_RELAXED, RD_GROUP);
    }
    for (i64 first = share_start(list, rd_group_id()); first < end; first += rd_local_size()) {
        const i64 arc = first + me;
        const int digit = arc < end ? digit_of(list, keys, shift, arc) : 0;
        const u32 own_bit = arc < end ? 1U << me % 32 : 0;
        rd_barrier();
        rd_atomic_or(&holders[me / 32][digit], own_bit, RD_RELAXED, RD_GROUP);
        const u32 start = places[digit];
        rd_barrier();
        int before = 0, all = 0;
        for (int word = 0; word < WORDS; word++) {
            const u32 bits = rd_atomic_load(&holders[word][digit], RD_RELAXED, RD_GROUP);
            if (word == me / 32) before = all + rd_popcount(bits & (own_bit - 1));
            all += rd_popcount(bits);
        }
        rd_barrier();
        if (own_bit) {
            rd_atomic_store(&holders[me / 32][digit], 0U, RD_RELAXED, RD_GROUP);
            if (before == 0) places[digit] = start + (u32)all;
            moved_keys[start + (u32)before] = keys[arc];
            if (list.is_weighted) moved_ranks[start + (u32)before] = ranks[arc];
        }
    }
}

/* The repeats lie behind the list. Not every device has atomics of 64 bits, so they lower the high words of their arcs'
 * weights in one launch, and the low words in the next. */
RD_KERNEL(GROUP)
void take_least(rd_arc_keys list, RD_GLOBAL const u64 *keys, RD_GLOBAL rd_atomic *ranks, i64 repeats, u32 is_high) {
    RD_FOR_GRID (repeat, repeats) {
        RD_GLOBAL rd_atomic *own = ranks + 2 * (list.count + repeat);
        RD_GLOBAL rd_atomic *kept = ranks + 2 * seek(keys, list.count, keys[list.count + repeat]);
        const u32 high = rd_atomic_load(own + 1, RD_RELAXED, RD_DEVICE);
        const u32 least = rd_atomic_load(kept + 1, RD_RELAXED, RD_DEVICE);
        if (is_high && high < least) {
            rd_atomic_min(kept + 1, high, RD_RELAXED, RD_DEVICE);
            rd_atomic_store(kept, 0xffffffffU, RD_RELAXED, RD_DEVICE);
        }
        if (!is_high && high == least)
            rd_atomic_min(kept, rd_atomic_load(own, RD_RELAXED, RD_DEVICE), RD_RELAXED, RD_DEVICE);
    }
}

RD_KERNEL(GROUP)
void find_wide_weight(rd_arc_keys list, RD_GLOBAL const u64 *ranks, rd_column single, RD_GLOBAL rd_atomic *has_wide) {
    int is_wide = 0;
    RD_FOR_GRID (arc, list.count)
        is_wide |= widen(single, narrow(single, value_of(ranks[arc]))) != value_of(ranks[arc]);
    if (is_wide) rd_atomic_store(has_wide, 1U, RD_RELAXED, RD_DEVICE);
}

RD_KERNEL(GROUP) void add_reverses(rd_arc_keys list, RD_GLOBAL u64 *keys, RD_GLOBAL u64 *ranks) {
    RD_FOR_GRID (arc, list.count) {
        keys[list.count + arc] = end_of(list, keys[arc]) << list.vertex_bits | keys[arc] >> list.vertex_bits;
        if (list.is_weighted) ranks[list.count + arc] = ranks[arc];
    }
}

RD_KERNEL(GROUP)
void write_rows(rd_arc_keys list, RD_GLOBAL const u64 *keys, RD_GLOBAL const u64 *ranks, rd_column offset_column,
                RD_GLOBAL u8 *offsets, RD_GLOBAL u32 *neighbours, rd_column weight_column, RD_GLOBAL u8 *weights) {
    RD_FOR_GRID (vertex, list.vertices + 1)
        store_bits(offset_column, offsets, vertex, (u64)seek(keys, list.count, (u64)vertex << list.vertex_bits));
    RD_FOR_GRID (arc, list.count) {
        neighbours[arc] = (u32)end_of(list, keys[arc]);
        if (list.is_weighted) store_bits(weight_column, weights, arc, narrow(weight_column, value_of(ranks[arc])));
    }
}
