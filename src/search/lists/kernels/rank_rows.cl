/* Ranks given rows by their canonical distances: the second stage of Jégou et al., "Searching in one billion vectors:
 * re-rank with source coding" (2011). The rows come from a coarser codec, a graph or a filter. A group takes a query.
 */
#include "search/lists/kernels/best.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 128, 32, 64, 256)

/* Candidates are distinct rows, or -1. */
RD_KERNEL_PACKED(GROUP, 1024 / GROUP)
void rank_rows(rd_list_shape shape, RD_GLOBAL const u8 *whole, RD_GLOBAL const u32 *blocks, RD_GLOBAL const u32 *places,
               RD_GLOBAL const u32 *owners, RD_GLOBAL const float *centroids, RD_GLOBAL const float *tables,
               rd_list_task task, RD_GLOBAL const float *queries, RD_GLOBAL const i64 *row_ids, RD_GLOBAL u32 *keys,
               RD_GLOBAL i64 *ids, RD_GLOBAL u32 *measured, RD_GLOBAL const i64 *candidates) {
    RD_SHARED bench work;
    const rows_view view = {shape, whole, blocks, places, owners, centroids, tables};
    const i64 query = rd_group_id();
    const int most = TEAM == 1 && task.k < 32 ? 32 : MOST_CHOSEN; /* a lone thread sorts in quadratic time */
    best_rows best;
    best.counted = 0;
    clear_bench(&work);
    start_query(&best, task, query, shape.depth, queries, keys, ids);
    for (i64 first = 0; first < task.candidates; first += most) {
        RD_FOR_GROUP (at, (int)(task.candidates - first < most ? task.candidates - first : most)) {
            const i64 row = candidates[query * task.pitch + first + at];
            if (row < 0 || row >= shape.rows) continue;
            const int place = count_up(&best, &work, 1);
            work.rows[place] = (u32)row, work.slots[place] = slot_of(view, (u32)row);
        }
        measure_chosen(view, task, row_ids, take_count(&best, &work), &best, &work);
    }
    finish_query(&best, task, shape.metric, measured + query);
}
