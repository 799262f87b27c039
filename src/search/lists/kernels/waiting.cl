/* What the steps of scan_lists share: listed blocks, and the rows that wait to be measured. */
#ifndef RD_SEARCH_LISTS_WAITING_CL
#define RD_SEARCH_LISTS_WAITING_CL

#include "search/lists/kernels/best.cl"
#include "search/lists/kernels/lookup.cl"
#include "search/lists/kernels/lows.cl"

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

RD_FUNCTION int is_wanted(rd_list_shape shape, rd_list_task task, query_scan scan, u32 row) {
    return row < shape.rows && (!task.has_filter || scan.allowed[row / 32] >> row % 32 & 1);
}

RD_FUNCTION void list_block(query_scan scan, u32 number, int place, u32 *probe, RD_LOCAL workspace *work) {
    while (scan.probes[*probe].end <= number) ++*probe;
    work->blocks[place] = scan.probes[*probe].first_block + number - (*probe ? scan.probes[*probe - 1].end : 0);
    work->starts[place] = scan.probes[*probe].start;
}

RD_FUNCTION void choose_row(rows_view view, int at, int place, RD_LOCAL workspace *work) {
    const u32 slot = work->slots[at];
    work->bench.rows[place] =
        rd_as_u32(term_of(view.shape, view.blocks + first_word_of(view.shape, slot), RD_SLOT_ROW));
    work->bench.slots[place] = slot, work->keys[at] = TAKEN;
}

/* The steps that scan_alone.h and scan_together.cl each provide.
 * bound_blocks bounds listed blocks from `first` on, until `room` rows have passed, and gives the number after the
 * last. list_blocks lists those of `count` blocks from `first` on whose minima are from `low` to `high`, or all without
 * minima. choose_rows moves waiting rows that meet the limit to the bench, as far as there is room, and counts them
 * all. narrow_limits may bring `low` up to the least key, and `top` down to the greatest that is no higher. */

#endif
