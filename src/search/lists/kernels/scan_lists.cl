/* Finds the k best rows in a query's lists. Integer products give lower bounds, and rows are measured in the order of
 * those until none can beat the k-th (Seidl and Kriegel, "Optimal multi-step k-nearest neighbor search", 1998).
 * Given the blocks' minima it reads only the k most promising blocks, and then those that might still matter.
 * A group takes one query at a time. */
#include "device/dialect/intricate.h"
#include "search/lists/kernels/best.cl"
#include "search/lists/kernels/lookup.cl"
#include "search/lists/kernels/lows.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 128, 64, 256)
RD_TUNE(THREADS_PER_UNIT, 1024, 512, 768)
RD_SETTING(GROUPS_PER_UNIT, 16, 4, 8, 32)
RD_SETTING(BATCH, 5120, 1024, 2560, 3584, 10240) /* most queries in flight on one queue */

enum { MOST_WAITING = 1024, MOST_LISTED = 256, STEP = RD_THREADS(8) /* blocks that are bounded at a time */ };

#define TAKEN 0xffffffffU

typedef struct {
    bench bench;
    u32 keys[MOST_WAITING], slots[MOST_WAITING]; /* of rows whose bounds do not rule them out */
    u32 blocks[MOST_LISTED];
    float starts[MOST_LISTED];
} workspace;

typedef struct {
    rd_probe_terms terms;
    RD_GLOBAL const u8 *rounded; /* its codes, or its look-up table */
    RD_GLOBAL const rd_probe *probes;
    RD_GLOBAL const float *minima;
    RD_GLOBAL const u32 *allowed;
    u32 blocks;
} query_scan;

RD_FUNCTION u32 key_of_low(float low) { return rd_key_of(rd_as_u32(low), RD_L2); }

/* NaN while there is none, and no bound is above that. */
RD_FUNCTION float cutoff_of(const best_rows *best) { return rd_as_float(rd_distance_bits_of(best->cutoff_key, RD_L2)); }

RD_FUNCTION void keep_waiting(rows_view view, rd_list_task task, query_scan scan, u32 slot, float low, int waiting,
                              const best_rows *best, RD_LOCAL workspace *work) {
    const u32 row = rd_as_u32(term_of(view.shape, view.blocks + first_word_of(view.shape, slot), RD_SLOT_ROW));
    if (row >= view.shape.rows || (task.has_filter && !(scan.allowed[row / 32] >> row % 32 & 1))) return;
    const int place = waiting + count_up(best, &work->bench, 1);
    work->keys[place] = key_of_low(low), work->slots[place] = slot;
}

#if RD_THREADS(2) == 1
#include "search/lists/simd/product_codes.h"
#include "search/lists/simd/scalar_codes.h"

/* Bounds listed blocks from `first` on, until `room` rows have passed, and gives the number after the last. */
RD_FUNCTION int bound_blocks(rows_view view, rd_list_task task, query_scan scan, int first, int listed, int waiting,
                             int room, const best_rows *best, workspace *work) {
    const int block_words = view.shape.columns * RD_BLOCK_SLOTS;
    const float cutoff = cutoff_of(best);
    const u32 *codes = (const u32 *)scan.rounded;
    const rd_probe_terms *terms = &scan.terms;
    for (; first < listed && count_up(best, &work->bench, 0) < room; first++) {
        const u32 *block = view.blocks + (i64)work->blocks[first] * block_words;
        const int ahead = first + (block_words < 512 ? 4 : 1);
        if (ahead < listed)
            rd_prefetch(view.blocks + (i64)work->blocks[ahead] * block_words, rd_least(4 * block_words, 4608));
        floats lows[1][BLOCK_VECTORS];
        if (view.shape.kind == RD_KIND_PRODUCT) {
            ints sums[BLOCK_VECTORS] = {{0}};
            add_entries(view.shape, block, scan.rounded, sums);
            UNROLLED
            for (i64 at = 0; at < BLOCK_VECTORS; at++)
                lows[0][at] = lows_of(view.shape, block + at * WIDTH, sums[at], terms);
        } else {
            bound_scalar_codes(view.shape, block, 1, &codes, &terms, lows);
        }
        u32 above = 0;
        UNROLLED
        for (int at = 0; at < BLOCK_VECTORS; at++)
            above |= bits_above(lows[0][at] + work->starts[first], cutoff) << at * WIDTH;
        for (u32 left = ~above; left; left &= left - 1) {
            const int slot = __builtin_ctz(left);
            keep_waiting(view, task, scan, work->blocks[first] * RD_BLOCK_SLOTS + (u32)slot,
                         with_start(((const float *)lows)[slot], work->starts[first]), waiting, best, work);
        }
    }
    return first;
}

#else

RD_FUNCTION i32 multiply(int bits, int depth, RD_GLOBAL const u32 *words, RD_GLOBAL const rd_u32x4 *codes, i32 sum) {
    RD_UNROLL_BY(2)
    for (int step = 0; step < depth / RD_LANES; step++, words += bits * RD_BLOCK_SLOTS) {
        const rd_u32x4 query[2] = {codes[2 * step], codes[2 * step + 1]};
        RD_UNROLL
        for (int quad = 0; quad < 8; quad++)
            sum = rd_dot4(quad_of(words, bits, quad) ^ SIGNED_CODES, query[quad / 4].at[quad % 4], sum);
    }
    return sum;
}

RD_FUNCTION int bound_blocks(rows_view view, rd_list_task task, query_scan scan, int first, int listed, int waiting,
                             int room, const best_rows *best, RD_LOCAL workspace *work) {
    const rd_list_shape shape = view.shape;
    const int count = rd_least(listed - first, task.has_minima ? (room + RD_BLOCK_SLOTS - 1) / RD_BLOCK_SLOTS : STEP);
    RD_GLOBAL const rd_u32x4 *codes = (RD_GLOBAL const rd_u32x4 *)scan.rounded;
    RD_FOR_GROUP (item, count * RD_BLOCK_SLOTS) {
        const int at = first + item / RD_BLOCK_SLOTS;
        const u32 slot = work->blocks[at] * RD_BLOCK_SLOTS + (u32)(item % RD_BLOCK_SLOTS);
        RD_GLOBAL const u32 *words = view.blocks + first_word_of(shape, slot);
        const slot_terms terms = terms_of_slot(shape, words);
        const i32 product = shape.kind == RD_KIND_PRODUCT ? look_up(shape, words, scan.rounded)
                            : shape.bits == 8
                                ? multiply(8, shape.depth, words, codes, first_signed_sum(scan.terms))
                                : multiply(shape.bits & 7, shape.depth, words, codes, first_signed_sum(scan.terms));
        const float low = with_start(low_of(product, terms, scan.terms), work->starts[at]);
        if (!(low > cutoff_of(best))) keep_waiting(view, task, scan, slot, low, waiting, best, work);
    }
    return first + count;
}

#endif

RD_FUNCTION int count_up_to(u32 limit, int count, best_rows *best, RD_LOCAL workspace *work) {
    int mine = 0;
    RD_FOR_GROUP (at, count) mine += work->keys[at] <= limit;
    if (mine) (void)count_up(best, &work->bench, mine);
    return take_count(best, &work->bench);
}

/* Bisects for a limit, no higher than the cutoff, that `wanted` of the first `count` keys meet, or a few more. */
RD_FUNCTION u32 choose_limit(int wanted, int count, best_rows *best, RD_LOCAL workspace *work) {
    u32 low = 0, high = best->cutoff_key < RD_WORST_KEY ? best->cutoff_key : RD_WORST_KEY;
    u32 top = high;
    if (RD_THREADS(2) == 1) { /* a lone thread can afford to find where the keys lie */
        u32 least = TAKEN, most = 0;
        for (int at = 0; at < count; at++) {
            const u32 key = work->keys[at], eligible = key <= high ? key : 0;
            least = key < least ? key : least, most = eligible > most ? eligible : most;
        }
        low = least, top = most;
    }
    for (u32 limit = high; low < high; limit = low + ((top < high ? top : high) - low) / 2) {
        const int met = count_up_to(limit, count, best, work);
        if (met < wanted) low = limit + 1;
        else high = limit;
        if (met >= wanted ? met <= wanted + wanted / 4 + 2 : limit >= top) low = high;
    }
    return high;
}

/* Folds the minima into the waiting rows' keys. Each key is some block's, so k of them mean k blocks. */
RD_FUNCTION int fold_minima(query_scan scan, RD_LOCAL workspace *work) {
    const int count = scan.blocks < MOST_WAITING ? (int)scan.blocks : MOST_WAITING;
    RD_FOR_GROUP (at, count) work->keys[at] = key_of_low(scan.minima[at]);
    for (u32 first = MOST_WAITING; first < scan.blocks; first += MOST_WAITING)
        RD_FOR_GROUP (at, rd_least(MOST_WAITING, (int)(scan.blocks - first))) {
            const u32 key = key_of_low(scan.minima[first + (u32)at]);
            work->keys[at] = key < work->keys[at] ? key : work->keys[at];
        }
    rd_barrier();
    return count;
}

/* Lists those of the next MOST_LISTED blocks whose minima are from `low` to `high`. Each thread keeps its own place
 * among the probes. */
RD_FUNCTION void list_blocks(rd_list_task task, query_scan scan, u32 first, u32 low, u32 high, u32 *probe,
                             const best_rows *best, RD_LOCAL workspace *work) {
    RD_FOR_GROUP (at, rd_least(MOST_LISTED, (int)(scan.blocks - first))) {
        const u32 number = first + (u32)at, key = task.has_minima ? key_of_low(scan.minima[number]) : low;
        if (key < low || key > high) continue;
        while (scan.probes[*probe].end <= number) ++*probe;
        const int place = task.has_minima ? count_up(best, &work->bench, 1) : at;
        work->blocks[place] = scan.probes[*probe].first_block + number - (*probe ? scan.probes[*probe - 1].end : 0);
        work->starts[place] = scan.probes[*probe].start;
    }
}

/* Moves waiting rows that meet the limit to the bench, as far as there is room. */
RD_FUNCTION void choose_rows(rows_view view, u32 limit, int waiting, const best_rows *best, RD_LOCAL workspace *work) {
    RD_FOR_GROUP (at, waiting) {
        if (work->keys[at] > limit) continue;
        const int place = count_up(best, &work->bench, 1);
        if (place >= MOST_CHOSEN) continue;
        const u32 slot = work->slots[at];
        work->bench.rows[place] =
            rd_as_u32(term_of(view.shape, view.blocks + first_word_of(view.shape, slot), RD_SLOT_ROW));
        work->bench.slots[place] = slot, work->keys[at] = TAKEN;
    }
}

/* Measures waiting rows, the most promising first, until the rest cannot matter. */
RD_FUNCTION void settle(rows_view view, rd_list_task task, RD_GLOBAL const i64 *row_ids, int waiting, best_rows *best,
                        RD_LOCAL workspace *work) {
    for (int is_settled = waiting == 0; !is_settled;) {
        const u32 lacking = task.k - best->found, some = lacking > task.k / 2 ? lacking : task.k / 2;
        const int wanted = some > MOST_CHOSEN * 3 / 4 ? MOST_CHOSEN * 3 / 4 : some < 8 ? 8 : (int)some;
        const u32 limit = choose_limit(wanted, waiting, best, work);
        choose_rows(view, limit, waiting, best, work);
        const int chosen = take_count(best, &work->bench);
        measure_chosen(view, task, row_ids, rd_least(chosen, MOST_CHOSEN), best, &work->bench);
        is_settled = chosen <= MOST_CHOSEN && (limit >= best->cutoff_key || limit == RD_WORST_KEY);
    }
}

/* Goes through the blocks whose minima are from `low` to `high`. */
RD_FUNCTION void scan_blocks(rows_view view, rd_list_task task, query_scan scan, RD_GLOBAL const i64 *row_ids, u32 low,
                             u32 high, best_rows *best, RD_LOCAL workspace *work) {
    const int full = MOST_WAITING - STEP * RD_BLOCK_SLOTS;
    const int enough = task.has_minima || task.k > full / 16 ? full : (int)task.k * 12 + 64;
    u32 first = 0, probe = 0;
    int next = 0, listed = 0, waiting = 0;
    for (int is_done = 0; !is_done;) {
        if (next < listed) {
            next = bound_blocks(view, task, scan, next, listed, waiting, enough - waiting, best, work);
            waiting += take_count(best, &work->bench);
        } else if (first < scan.blocks) {
            list_blocks(task, scan, first, low, high < best->cutoff_key ? high : best->cutoff_key, &probe, best, work);
            listed = take_count(best, &work->bench);
            if (!task.has_minima) listed = rd_least(MOST_LISTED, (int)(scan.blocks - first));
            next = 0, first += MOST_LISTED;
        } else {
            is_done = 1;
        }
        if (is_done || waiting >= enough) {
            settle(view, task, row_ids, waiting, best, work);
            waiting = 0;
        }
    }
}

/* `rounded` has each query's codes, or room for each group's look-up table. */
RD_KERNEL_PACKED(GROUP, THREADS_PER_UNIT / GROUP)
void scan_lists(rd_list_shape shape, RD_GLOBAL const u8 *whole, RD_GLOBAL const u32 *blocks,
                RD_GLOBAL const u32 *places, RD_GLOBAL const u32 *owners, RD_GLOBAL const float *centroids,
                RD_GLOBAL const float *tables, rd_list_task task, RD_GLOBAL const float *queries,
                RD_GLOBAL const i64 *row_ids, RD_GLOBAL u32 *keys, RD_GLOBAL i64 *ids, RD_GLOBAL u32 *measured,
                RD_GLOBAL const rd_probe *probes, RD_GLOBAL const rd_probe_terms *terms, RD_GLOBAL u8 *rounded,
                RD_GLOBAL const float *minima, RD_GLOBAL const u32 *allowed) {
    RD_SHARED workspace work;
    const rows_view view = {shape, whole, blocks, places, owners, centroids, tables};
    const int has_table = shape.kind == RD_KIND_PRODUCT;
    best_rows best;
    best.counted = 0;
    clear_bench(&work.bench);
    RD_FOR_GROUPS (query, task.queries) {
        RD_GLOBAL u8 *mine = rounded + (has_table ? rd_group_id() * rd_table_bytes(shape) : query * shape.depth);
        const query_scan scan = {terms[query],
                                 mine,
                                 probes + query * task.probes,
                                 task.has_minima ? minima + query * task.pitch : minima,
                                 allowed,
                                 probes[(query + 1) * task.probes - 1].end};
        start_query(&best, task, query, shape.depth, queries, keys, ids);
        if (has_table) fill_table(shape, scan.terms, best.query, tables, mine);
        u32 low = 0, high = RD_WORST_KEY;
        if (task.has_minima) high = choose_limit((int)task.k, fold_minima(scan, &work), &best, &work);
        rd_barrier();
        RD_UNROLL_BY(1)
        while (low <= RD_WORST_KEY && low <= best.cutoff_key) {
            scan_blocks(view, task, scan, row_ids, low, high, &best, &work);
            low = high + 1, high = RD_WORST_KEY;
        }
        finish_query(&best, task, shape.metric, measured + query);
    }
}
