/* VELO decoding: exact clusters, sorted by layer and angle.
 *
 * The pixels of a superpixel form at most two parts, each a run of rows. Parts that touch are joined in a lock-free
 * union-find (Jaiganesh and Burtscher, "A high-performance connected components implementation for GPUs", HPDC 2018),
 * so a cluster may have any size. The words ascend, so a word's earlier neighbours lie just before it. Nearly always it
 * touches at most one of them, which is then its parent, and that takes neither a branch nor an atomic. */
RD_TUNE(GROUP, 256, 128, 512, 1024)
RD_TUNE(PACKED, 1024, 1536, 2048) /* threads on a compute unit */
#include "track/kernels/lanes_of_hits.cl"
#include "track/kernels/velo_hits.cl"

#define IS_TANGLED 0x80000000U

/* Word n's lower part is part n, and its upper part is `count` further on. A root gathers its cluster's sums. */
typedef struct {
    RD_GLOBAL const u32 *words;
    RD_GLOBAL u32 *parents, *pixels, *columns, *rows;
    int count;
} forest;

RD_FUNCTION u32 rows_of(u32 pixels) { return (pixels | pixels >> 4) & 15; }
RD_FUNCTION int row_of(u32 word) { return (int)(word >> 8 & 63); }
RD_FUNCTION int column_of(u32 word) { return (int)(word >> 14); } /* those of different sensors are far apart */
RD_FUNCTION int may_touch(u32 earlier, u32 later) { return column_of(earlier) + 1 >= column_of(later); }

RD_FUNCTION u32 lower_part(u32 word) {
    const u32 rows = rows_of(word & 255), run = rows & ~(rows + (rows & (0 - rows)));
    return word & (run | run << 4);
}

RD_FUNCTION u32 upper_part(u32 word) { return (word & 255) ^ lower_part(word); }

/* Whether these pixels of a word touch those of an earlier one. */
RD_FUNCTION int touch(u32 word, u32 mine, u32 earlier, u32 theirs) {
    const int is_beside = column_of(earlier) != column_of(word), rise = row_of(word) - row_of(earlier);
    const u32 edge = is_beside ? mine & 15 : rows_of(mine), facing = is_beside ? theirs >> 4 : rows_of(theirs);
    const u32 reached =
        (rise == 0 ? edge | edge << 1 | edge >> 1 : 0) | (rise == 1 ? edge << 3 : 0) | (rise == -1 ? edge >> 3 : 0);
    return may_touch(earlier, word) & ((reached & facing) != 0);
}

RD_FUNCTION u32 count_bits(u32 byte) {
    const u32 pairs = byte - (byte >> 1 & 0x55), nibbles = (pairs & 0x33) + (pairs >> 2 & 0x33);
    return LANES == 1 ? (u32)rd_popcount(byte) : (nibbles + (nibbles >> 4)) & 15; /* vectors have no such count */
}

RD_FUNCTION void plant(forest trees, i64 part, u32 word, u32 pixels) {
    const u32 count = trees.pixels[part] = count_bits(pixels);
    trees.columns[part] = 2 * (u32)(column_of(word) & 511) * count + count_bits(pixels & 0xf0);
    trees.rows[part] = 4 * (u32)row_of(word) * count + count_bits(pixels & 0xaa) + 2 * count_bits(pixels & 0xcc);
}

/* Gives the word's parent or, if that is not simple, itself with IS_TANGLED. */
RD_FUNCTION u32 hook(RD_GLOBAL const u32 *words, int at) {
    const u32 word = words[at];
    u32 back = 0, touched = 0, uppers = upper_part(word);
    RD_UNROLL
    for (int step = 1; step < RD_LEADING_WORDS; step++) {
        const u32 other = words[(i64)at - step], touches = 0 - (u32)touch(word, word & 255, other, other & 255);
        back |= (u32)step & touches, touched -= touches, uppers |= upper_part(other) & touches;
    }
    return (touched > 1) | (uppers != 0) | may_touch(words[(i64)at - RD_LEADING_WORDS], word) ? (u32)at | IS_TANGLED
                                                                                              : (u32)at - back;
}

RD_FUNCTION u32 root_of(RD_GLOBAL rd_atomic *parents, u32 part) {
    for (u32 parent = rd_atomic_load(parents + part, RD_RELAXED, RD_GROUP); parent != part;) {
        const u32 above = rd_atomic_load(parents + parent, RD_RELAXED, RD_GROUP);
        if (above != parent) rd_atomic_store(parents + part, above, RD_RELAXED, RD_GROUP);
        part = parent, parent = above;
    }
    return part;
}

RD_FUNCTION void join(forest trees, int one_part, int other_part) {
    RD_GLOBAL rd_atomic *parents = (RD_GLOBAL rd_atomic *)trees.parents;
    for (u32 one = (u32)one_part, other = (u32)other_part;;) {
        one = root_of(parents, one), other = root_of(parents, other);
        const u32 low = one < other ? one : other, high = one ^ other ^ low;
        if (low == high || rd_atomic_compare_swap(parents + high, high, low, RD_RELAXED, RD_GROUP) == high) return;
    }
}

RD_FUNCTION void untangle(forest trees, int at) {
    const u32 word = trees.words[at];
    for (int before = at - 1; before >= 0 && may_touch(trees.words[before], word); before--) {
        const u32 other = trees.words[before];
        if ((u32)(row_of(word) - row_of(other) + 1) > 2) continue;
        RD_UNROLL_BY(1)
        for (int pair = 0; pair < (upper_part(word) | upper_part(other) ? 4 : 1); pair++)
            if (touch(word, pair & 1 ? upper_part(word) : lower_part(word), other,
                      pair & 2 ? upper_part(other) : lower_part(other)))
                join(trees, at + (pair & 1) * trees.count, before + pair / 2 * trees.count);
    }
}

enum { TANGLED, ROOTS, JOINED, LISTS };

RD_FUNCTION void list_part(forest trees, u32 part, int has_pixels, RD_GLOBAL u32 *roots, RD_GLOBAL u32 *joined,
                           RD_LOCAL rd_atomic *lists) {
    const int is_root = trees.parents[part] == part;
    append_if(is_root & has_pixels, roots, lists + ROOTS, part);
    append_if(!is_root, joined, lists + JOINED, part);
}

RD_FUNCTION void add_to(RD_GLOBAL u32 *sums, u32 root, u32 part) {
    (void)rd_atomic_add((RD_GLOBAL rd_atomic *)sums + root, sums[part], RD_RELAXED, RD_GROUP);
}

/* Lists the clusters' roots as the sorter's sources, and gives their number. Its other arrays serve as lists too. */
RD_FUNCTION int find_clusters(forest trees, sorter sort, RD_LOCAL rd_atomic *lists) {
    RD_GLOBAL u32 *tangles = sort.rivals, *joined = sort.tickets;
    FOR_GROUP_APART (at, trees.count) {
        plant(trees, at, trees.words[at], lower_part(trees.words[at]));
        trees.parents[at] = hook(trees.words, at);
    }
    RD_FOR_GROUP (at, trees.count) append_if((int)(trees.parents[at] / IS_TANGLED), tangles, lists + TANGLED, (u32)at);
    rd_barrier();
    const int tangled = (int)value_of(lists + TANGLED);
    RD_FOR_GROUP (number, tangled) {
        const u32 at = tangles[number], upper = at + (u32)trees.count;
        trees.parents[at] = at, trees.parents[upper] = upper;
        plant(trees, upper, trees.words[at], upper_part(trees.words[at]));
    }
    rd_barrier();
    RD_FOR_GROUP (number, tangled) untangle(trees, (int)tangles[number]);
    rd_barrier();
    RD_FOR_GROUP (at, trees.count) list_part(trees, (u32)at, (trees.words[at] & 255) != 0, sort.sources, joined, lists);
    RD_FOR_GROUP (number, tangled) {
        const u32 upper = tangles[number] + (u32)trees.count;
        list_part(trees, upper, trees.pixels[upper] != 0, sort.sources, joined, lists);
    }
    rd_barrier();
    const int joined_count = (int)value_of(lists + JOINED);
    RD_FOR_GROUP (number, joined_count) {
        const u32 part = joined[number];
        u32 root = trees.parents[trees.parents[part]];
        while (trees.parents[root] != root) root = trees.parents[root];
        add_to(trees.pixels, root, part), add_to(trees.columns, root, part), add_to(trees.rows, root, part);
    }
    rd_barrier();
    return (int)value_of(lists + ROOTS);
}

/* A sum over a count, whose inverse is at hand. */
RD_FUNCTION i32 quotient(i32 sum, i32 count, float each) {
    const i32 guess = (i32)((float)sum * each), left = sum - guess * count;
    return guess + (left >= count) - (left < 0);
}

RD_FUNCTION void measure(RD_GLOBAL const rd_track_constants *detector, forest trees, RD_GLOBAL const u32 *roots,
                         int count, velo_hits clusters) {
    FOR_BUNCHES (first, count) {
        const int size = rd_least(BUNCH, count - first);
        i32 pixels[BUNCH], columns[BUNCH], rows[BUNCH];
        u32 sensors[BUNCH];
        float beyond[BUNCH], v[BUNCH];
        for (int at = 0; at < size; at++) {
            const u32 root = roots[first + at];
            pixels[at] = (i32)trees.pixels[root], columns[at] = (i32)trees.columns[root],
            rows[at] = (i32)trees.rows[root];
            sensors[at] = trees.words[lower_bid(root, root - (u32)trees.count)] >> 23;
        }
        APART for (int at = 0; at < size; at++) {
            const float each = 1 / (float)pixels[at];
            const i32 column = quotient(columns[at], pixels[at], each);
            beyond[at] = (float)(columns[at] - column * pixels[at]) * each,
            v[at] = ((float)rows[at] * each + 0.5F) * RD_VELO_PITCH;
            columns[at] = column;
            clusters.id[(i64)first + at] =
                RD_VELO_ID | sensors[at] << 18 | (u32)(column << 8 | quotient(rows[at], pixels[at], each));
        }
        APART for (int at = 0; at < size; at++) clusters.module[(i64)first + at] = (u8)(sensors[at] / 4);
        for (i64 at = 0; at < size; at++) {
            const float u =
                multiply_add(beyond[at], detector->column_pitch[columns[at]], detector->column_u[columns[at]]);
            RD_GLOBAL const rd_velo_sensor *sensor = detector->sensors + sensors[at];
            clusters.x[first + at] =
                multiply_add(sensor->along_u[0], u, multiply_add(sensor->along_v[0], v[at], sensor->origin[0]));
            clusters.y[first + at] =
                multiply_add(sensor->along_u[1], u, multiply_add(sensor->along_v[1], v[at], sensor->origin[1]));
            clusters.z[first + at] =
                multiply_add(sensor->along_u[2], u, multiply_add(sensor->along_v[2], v[at], sensor->origin[2]));
        }
    }
}

RD_KERNEL_PACKED(GROUP, PACKED_GROUPS)
void track_clusters(RD_GLOBAL const rd_track_constants *detector, RD_GLOBAL const rd_event_plan *plans,
                    RD_GLOBAL u32 *input, RD_GLOBAL u32 *work, RD_GLOBAL rd_event_tally *tallies) {
    RD_SHARED rd_atomic counts[RD_VELO_BINS + 1];
    RD_SHARED rd_atomic lists[LISTS];
    RD_SHARED u32 sums[GROUP];
    RD_GLOBAL const rd_event_plan *plan = plans + rd_group_id();
    const sorter sort = sorter_of(plan, work, counts, sums);
    const forest trees = {RD_AT(u32, input, plan->velo_words),   RD_AT(u32, work, plan->parents),
                          RD_AT(u32, work, plan->pixel_sums[0]), RD_AT(u32, work, plan->pixel_sums[1]),
                          RD_AT(u32, work, plan->pixel_sums[2]), (int)plan->velo_word_count};
    clear_counters(counts, RD_VELO_BINS + 1);
    clear_counters(lists, LISTS);
    rd_barrier();
    const int given = (int)plan->velo_given_count, total = given + find_clusters(trees, sort, lists);
    const velo_hits unsorted = given ? velo_hits_at(input, plan->velo_given) : velo_hits_at(work, plan->clusters);
    const int count = total < RD_NO_HIT ? total : 0;
    measure(detector, trees, sort.sources, count - given, unsorted);
    RD_FOR_GROUP (hit, given) sort.sources[hit] = (u32)hit;
    FOR_GROUP_APART (hit, count) {
        const float x = unsorted.x[hit], y = unsorted.y[hit];
        sort.tickets[hit] =
            (u32)(unsorted.module[hit] / 2 * RD_ANGLE_BINS + bin_at(angle_of(x, y, bins_per_mm(x, y)), RD_ANGLE_BINS));
    }
    RD_FOR_GROUP (hit, count) enter_item(sort, hit, sort.tickets[hit]);
    rd_barrier();
    const int is_sorted = sort_items(sort, count, RD_VELO_BINS, RD_MOST_IN_BIN);
    const velo_hits sorted = velo_hits_at(work, plan->velo);
    RD_FOR_GROUP (hit, is_sorted ? count : 0) copy_velo_hit(sorted, place_of(sort, hit), unsorted, hit);
    keep_starts(sort, RD_VELO_BINS, RD_AT(u16, work, plan->velo_bins));
    if (rd_local_id() == 0) {
        const u32 fault = count != total ? RD_TOO_MANY_HITS : is_sorted ? 0 : RD_CROWDED_VELO;
        const rd_event_tally first = {fault, (u32)total, 0, 0, 0, 0, 0, 0};
        tallies[rd_group_id()] = first;
    }
}
