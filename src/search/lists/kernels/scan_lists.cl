/* Finds the k best rows in a query's lists. Integer products give lower bounds, and rows are measured in the order of
 * those until none can beat the k-th (Seidl and Kriegel, "Optimal multi-step k-nearest neighbor search", 1998).
 * Given the blocks' minima it reads only the k most promising blocks, and then those that might still matter.
 * A group takes one query at a time. */
#include "device/dialect/intricate.h"
#include "search/lists/kernels/waiting.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 128, 64, 256)
RD_TUNE(THREADS_PER_UNIT, 1024, 512, 768)
RD_SETTING(GROUPS_PER_UNIT, 16, 4, 8, 32)
RD_SETTING(BATCH, 5120, 1024, 2560, 3584, 10240) /* most queries in flight on one queue */

#if RD_THREADS(2) == 1
#include "search/lists/simd/scan_alone.h"
#else
#include "search/lists/kernels/scan_together.cl"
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
    narrow_limits(count, &low, &top, work);
    for (u32 limit = high; low < high; limit = low + ((top < high ? top : high) - low) / 2) {
        const int met = count_up_to(limit, count, best, work);
        if (met < wanted) low = limit + 1;
        else high = limit;
        if (met >= wanted && met <= wanted + wanted / 4 + 2) low = high;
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
            const int count = rd_least(MOST_LISTED, (int)(scan.blocks - first));
            list_blocks(task, scan, first, count, low, high < best->cutoff_key ? high : best->cutoff_key, &probe, best,
                        work);
            listed = take_count(best, &work->bench);
            if (!task.has_minima) listed = count;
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

/* `rounded` has each query's codes or table, or room for each group's look-up table. */
RD_KERNEL_PACKED(GROUP, THREADS_PER_UNIT / GROUP)
void scan_lists(rd_list_shape shape, RD_GLOBAL const u8 *whole, RD_GLOBAL const u32 *blocks,
                RD_GLOBAL const u32 *places, RD_GLOBAL const u32 *owners, RD_GLOBAL const float *centroids,
                RD_GLOBAL const float *tables, rd_list_task task, RD_GLOBAL const float *queries,
                RD_GLOBAL const i64 *row_ids, RD_GLOBAL u32 *keys, RD_GLOBAL i64 *ids, RD_GLOBAL u32 *measured,
                RD_GLOBAL const rd_probe *probes, RD_GLOBAL const rd_probe_terms *terms, RD_GLOBAL u8 *rounded,
                RD_GLOBAL const float *minima, RD_GLOBAL const u32 *allowed) {
    RD_SHARED workspace work;
    const rows_view view = {shape, whole, blocks, places, owners, centroids, tables};
    const int makes_table = shape.kind == RD_KIND_PRODUCT && !task.has_minima;
    best_rows best;
    best.counted = 0;
    clear_bench(&work.bench);
    RD_FOR_GROUPS (query, task.queries) {
        RD_GLOBAL u8 *mine = rounded + (makes_table ? rd_group_id() : query) * rd_rounded_bytes(shape);
        const query_scan scan = {terms[query],
                                 mine,
                                 probes + query * task.probes,
                                 task.has_minima ? minima + query * task.pitch : minima,
                                 allowed,
                                 probes[(query + 1) * task.probes - 1].end};
        start_query(&best, task, task.first_query + query, shape.depth, queries, keys, ids);
        if (task.resumes) resume_query(&best, task);
        if (makes_table && scan.blocks) fill_table(shape, scan.terms, best.query, tables, mine);
        u32 low = 0, high = RD_WORST_KEY;
        if (task.has_minima) high = choose_limit((int)task.k, fold_minima(scan, &work), &best, &work);
        rd_barrier();
        RD_UNROLL_BY(1)
        while (low <= RD_WORST_KEY && low <= best.cutoff_key) {
            scan_blocks(view, task, scan, row_ids, low, high, &best, &work);
            low = high + 1, high = RD_WORST_KEY;
        }
        finish_query(&best, task, shape.metric, measured + task.first_query + query);
    }
}
