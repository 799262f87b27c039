/* The steps of scan_lists for a CPU, which takes a vector of rows at a time. */
#include "search/lists/kernels/waiting.cl"
#include "search/lists/simd/product_codes.h"
#include "search/lists/simd/scalar_codes.h"

/* `is_product` is a constant. */
RD_FUNCTION void bound_block(rd_list_shape shape, int is_product, const u32 *block, const u8 *rounded,
                             const rd_probe_terms *terms, floats (*lows)[BLOCK_VECTORS]) {
    const u32 *codes = (const u32 *)rounded;
    if (is_product) bound_product_codes(shape, block, 1, &rounded, &terms, lows);
    else bound_scalar_codes(shape, block, 1, &codes, &terms, lows);
}

/* key_of_low(with_start()). */
RD_FUNCTION uints keys_of(floats lows, float start) {
    const ints bits = (ints)larger_of(lows + start, (floats){0} - RD_INFINITY), sign = bits >> 31;
    return (uints)(((bits & 0x7fffffff) ^ sign) - sign) + RD_SIGN_BIT;
}

/* Makes the block's rows that pass wait, from `place` on, and gives the place after them. */
RD_FUNCTION int keep_rows(const rows_view *view, const rd_list_task *task, const query_scan *scan, u32 number,
                          const floats *lows, float start, float cutoff, int place, workspace *work) {
    const u32 *rows = view->blocks + first_word_of(view->shape, number * RD_BLOCK_SLOTS) +
                      (i64)(view->shape.words + RD_SLOT_ROW) * RD_BLOCK_SLOTS;
    uints keys[BLOCK_VECTORS];
    u32 passed = 0;
    RD_UNROLL_FULLY
    for (int at = 0; at < BLOCK_VECTORS; at++) {
        const u32 vacant = bits_of(((const uints *)rows)[at] >= view->shape.rows);
        passed |= (~(bits_above(lows[at] + start, cutoff) | vacant) & ((1U << WIDTH) - 1)) << at * WIDTH;
        ((uints *)(work->keys + place))[at] = keys[at] = keys_of(lows[at], start);
    }
    if (passed == ~0U && !task->has_filter) {
        for (int slot = 0; slot < RD_BLOCK_SLOTS; slot++)
            work->slots[place + slot] = number * RD_BLOCK_SLOTS + (u32)slot;
        return place + RD_BLOCK_SLOTS;
    }
    for (; passed; passed &= passed - 1) {
        const int slot = __builtin_ctz(passed);
        work->keys[place] = ((const u32 *)keys)[slot], work->slots[place] = number * RD_BLOCK_SLOTS + (u32)slot;
        place += is_wanted(view->shape, *task, *scan, rows[slot]);
    }
    return place;
}

/* The processor fetches ahead within a list by itself. */
RD_FUNCTION int bound_blocks_of(int is_product, const rows_view *view, const rd_list_task *task, const query_scan *scan,
                                int first, int listed, int waiting, int room, const best_rows *best, workspace *work) {
    const rd_list_shape shape = view->shape;
    const rd_probe_terms terms = scan->terms;
    const int block_words = shape.columns * RD_BLOCK_SLOTS, lead = block_words < 512 ? 4 : 1;
    const float cutoff = cutoff_of(best);
    int place = waiting;
    for (; first < listed && place < waiting + room; first++) {
        /* NOLINTBEGIN(clang-analyzer-core.*): the caller has listed that many blocks */
        const u32 number = work->blocks[first];
        if (first + lead < listed && work->blocks[first + lead] != number + (u32)lead)
            rd_prefetch(view->blocks + (i64)work->blocks[first + lead] * block_words, rd_least(4 * block_words, 4608));
        /* NOLINTEND(clang-analyzer-core.*) */
        floats lows[1][BLOCK_VECTORS];
        bound_block(shape, is_product, view->blocks + (i64)number * block_words, scan->rounded, &terms, lows);
        if (bits_above(least_of_each(lows[0]) + work->starts[first], cutoff) != (1U << WIDTH) - 1)
            place = keep_rows(view, task, scan, number, lows[0], work->starts[first], cutoff, place, work);
    }
    (void)count_up(best, &work->bench, place - waiting);
    return first;
}

/* Out of line, its loops have the registers to themselves. */
static __attribute__((noinline)) int bound_listed(const rows_view *view, const rd_list_task *task,
                                                  const query_scan *scan, int first, int listed, int waiting, int room,
                                                  const best_rows *best, workspace *work) {
    if (view->shape.kind == RD_KIND_PRODUCT)
        return bound_blocks_of(1, view, task, scan, first, listed, waiting, room, best, work);
    return bound_blocks_of(0, view, task, scan, first, listed, waiting, room, best, work);
}

RD_FUNCTION int bound_blocks(rows_view view, rd_list_task task, query_scan scan, int first, int listed, int waiting,
                             int room, const best_rows *best, workspace *work) {
    return bound_listed(&view, &task, &scan, first, listed, waiting, room, best, work);
}

RD_FUNCTION void list_all_blocks(query_scan scan, u32 first, int count, u32 *probe, workspace *work) {
    for (int done = 0; done < count;) {
        list_block(scan, first + (u32)done, done, probe, work);
        const u32 block = work->blocks[done];
        const float start = work->starts[done];
        const int some = rd_least(count - done, (int)(scan.probes[*probe].end - first) - done);
        for (int at = 0; at < some; at++) work->blocks[done + at] = block + (u32)at, work->starts[done + at] = start;
        done += some;
    }
}

RD_FUNCTION void list_blocks(rd_list_task task, query_scan scan, u32 first, int count, u32 low, u32 high, u32 *probe,
                             const best_rows *best, workspace *work) {
    if (!task.has_minima) list_all_blocks(scan, first, count, probe, work);
    for (int at = 0; at < count && task.has_minima; at += WIDTH) {
        floats minima = {0};
        if (at + WIDTH <= count) minima = *(const floats *)(scan.minima + first + at);
        else
            for (int i = 0; at + i < count; i++) minima[i] = scan.minima[first + (u32)(at + i)];
        const uints keys = keys_of(minima, 0);
        for (u32 met = bits_of((keys >= low) & (keys <= high)) & ((1U << rd_least(count - at, WIDTH)) - 1); met;
             met &= met - 1)
            list_block(scan, first + (u32)(at + __builtin_ctz(met)), count_up(best, &work->bench, 1), probe, work);
    }
}

RD_FUNCTION void choose_rows(rows_view view, u32 limit, int waiting, const best_rows *best, workspace *work) {
    int place = 0;
    for (int first = 0; first < waiting; first += 64) {
        u64 met = 0;
        RD_UNROLL_FULLY
        for (int at = 0; at < 64; at += WIDTH)
            met |= (u64)bits_of(*(const uints *)(work->keys + first + at) <= limit) << at;
        for (met &= ~(u64)0 >> (64 - rd_least(waiting - first, 64)); met; met &= met - 1, place++)
            if (place < MOST_CHOSEN) choose_row(view, first + __builtin_ctzll(met), place, work);
    }
    (void)count_up(best, &work->bench, place);
}

RD_FUNCTION void narrow_limits(int count, u32 *low, u32 *top, const workspace *work) {
    u32 least = TAKEN, most = 0;
    for (int at = 0; at < count; at++) {
        const u32 key = work->keys[at], eligible = key & -(u32)(key <= *top);
        least = key < least ? key : least, most = eligible > most ? eligible : most;
    }
    *low = least, *top = most;
}
