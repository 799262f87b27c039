/* The steps of scan_lists for a group of many threads, which take a row each. */
#include "search/lists/kernels/waiting.cl"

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
        if (low > cutoff_of(best) || !is_wanted(shape, task, scan, rd_as_u32(term_of(shape, words, RD_SLOT_ROW))))
            continue;
        const int place = waiting + count_up(best, &work->bench, 1);
        work->keys[place] = key_of_low(low), work->slots[place] = slot;
    }
    return first + count;
}

/* Each thread keeps its own place among the probes. */
RD_FUNCTION void list_blocks(rd_list_task task, query_scan scan, u32 first, int count, u32 low, u32 high, u32 *probe,
                             const best_rows *best, RD_LOCAL workspace *work) {
    RD_FOR_GROUP (at, count) {
        const u32 number = first + (u32)at, key = task.has_minima ? key_of_low(scan.minima[number]) : low;
        if (key < low || key > high) continue;
        list_block(scan, number, task.has_minima ? count_up(best, &work->bench, 1) : at, probe, work);
    }
}

RD_FUNCTION void choose_rows(rows_view view, u32 limit, int waiting, const best_rows *best, RD_LOCAL workspace *work) {
    RD_FOR_GROUP (at, waiting) {
        if (work->keys[at] > limit) continue;
        const int place = count_up(best, &work->bench, 1);
        if (place < MOST_CHOSEN) choose_row(view, at, place, work);
    }
}

#define narrow_limits(count, low, top, work) ((void)0)
