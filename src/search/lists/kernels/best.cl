/* A group's list of the best rows for one query, by their canonical distances. */
#ifndef RD_SEARCH_LISTS_BEST_CL
#define RD_SEARCH_LISTS_BEST_CL

#include "parallel/kernels/sorted.cl"
#include "search/lists/kernels/decode.cl"

#if RD_THREADS(2) == 1
#include "search/lists/simd/codewords.h"
#else
#define take_in_codewords(view, query, slots, count, lanes) 0
#endif

enum { MEASURED = 16, MOST_CHOSEN = 256 };

typedef struct {
    float lanes[MEASURED][LANE_PITCH];
    i64 ids[MOST_CHOSEN];
    u32 keys[MOST_CHOSEN], ranks[MOST_CHOSEN];
    u32 rows[MOST_CHOSEN], slots[MOST_CHOSEN]; /* that are to be measured */
    rd_atomic counter;
} bench;

/* Every thread has the same. */
typedef struct {
    RD_GLOBAL const float *query;
    RD_GLOBAL u32 *keys;
    RD_GLOBAL i64 *ids;
    i64 cutoff_id;
    u32 cutoff_key, found, measured;
    u32 counted; /* the bench's counter only ever grows, which spares the barriers around a reset */
} best_rows;

RD_FUNCTION void clear_bench(RD_LOCAL bench *work) {
    if (rd_local_id() == 0) rd_atomic_store(&work->counter, 0, RD_RELAXED, RD_GROUP);
    rd_barrier();
}

/* Adds to the group's count, and gives what it was. */
RD_FUNCTION int count_up(const best_rows *best, RD_LOCAL bench *work, int more) {
    return (int)(rd_atomic_add(&work->counter, (u32)more, RD_RELAXED, RD_GROUP) - best->counted);
}

/* Gives the count once every thread has added to it, and starts it again. */
RD_FUNCTION int take_count(best_rows *best, RD_LOCAL bench *work) {
    rd_barrier();
    const u32 count = rd_atomic_load(&work->counter, RD_RELAXED, RD_GROUP) - best->counted;
    rd_barrier();
    best->counted += count;
    return (int)count;
}

RD_FUNCTION void start_query(best_rows *best, rd_list_task task, i64 query, int depth, RD_GLOBAL const float *queries,
                             RD_GLOBAL u32 *keys, RD_GLOBAL i64 *ids) {
    best->query = queries + query * depth, best->keys = keys + query * task.k, best->ids = ids + query * task.k;
    best->cutoff_id = RD_LOWEST_ID, best->cutoff_key = task.cutoff_key, best->found = best->measured = 0;
}

/* Takes up the list that an earlier scan has left. */
RD_FUNCTION void resume_query(best_rows *best, rd_list_task task) {
    for (u32 end = task.k; best->found < end;) {
        const u32 middle = best->found + (end - best->found) / 2;
        if (best->keys[middle] == RD_NO_CUTOFF) end = middle;
        else best->found = middle + 1;
    }
    if (best->found == task.k) best->cutoff_key = best->keys[task.k - 1], best->cutoff_id = best->ids[task.k - 1];
}

/* Takes in the components from `from` on. Kind and metric are constants wherever this is inlined. */
RD_FUNCTION void accumulate(rows_view view, int kind, int metric, RD_GLOBAL const float *query, int from, int first,
                            int count, RD_LOCAL bench *work) {
    RD_FOR_GROUP (item, count * TEAM) {
        const int member = item % TEAM, at = item / TEAM;
        const stored_row stored = locate(view, kind, work->rows[first + at], work->slots[first + at]);
        float sums[SPAN];
        FOR_SPAN(lane) sums[lane] = from ? work->lanes[at][member * SPAN + lane] : 0;
        RD_UNROLL_BY(2)
        for (int j = from; j < view.shape.depth; j += RD_LANES) {
            float q[SPAN], x[SPAN];
            load_span(query, RD_F32, j + member * SPAN, q);
            decode_span(view, kind, stored, j + member * SPAN, x);
            FOR_SPAN(lane) sums[lane] = take_in(metric, q[lane], x[lane], sums[lane]);
        }
        FOR_SPAN(lane) work->lanes[at][member * SPAN + lane] = sums[lane];
    }
}

RD_FUNCTION void accumulate_any_kind(rows_view view, int metric, RD_GLOBAL const float *query, int first, int count,
                                     RD_LOCAL bench *work) {
    if (view.shape.kind == RD_KIND_WHOLE && view.shape.storage == RD_F32) {
        view.shape.storage = RD_F32; /* and so a constant */
        accumulate(view, RD_KIND_WHOLE, metric, query, 0, first, count, work);
    } else if (view.shape.kind == RD_KIND_WHOLE) {
        accumulate(view, RD_KIND_WHOLE, metric, query, 0, first, count, work);
    } else if (view.shape.kind == RD_KIND_PRODUCT) {
        const int done = take_in_codewords(&view, query, work->slots + first, count, work->lanes);
        if (done < view.shape.depth) accumulate(view, RD_KIND_PRODUCT, metric, query, done, first, count, work);
    } else {
        accumulate(view, view.shape.kind == RD_KIND_SCALAR ? RD_KIND_SCALAR : RD_KIND_RABITQ, metric, query, 0, first,
                   count, work);
    }
}

RD_FUNCTION u32 key_of_slot(rows_view view, u32 slot, float distance) {
    if (view.shape.kind != RD_KIND_WHOLE) {
        RD_GLOBAL const u32 *words = view.blocks + first_word_of(view.shape, slot);
        if (rd_is_nan(term_of(view.shape, words, RD_SLOT_BIAS))) return RD_NO_CUTOFF;
        if (view.shape.kind == RD_KIND_RABITQ && view.shape.metric == RD_L2)
            distance = rd_larger(0, distance + term_of(view.shape, words, RD_SLOT_CORRECTION));
    }
    return key_of(distance, view.shape.metric);
}

RD_FUNCTION void prefetch_rows(rows_view view, rd_list_task task, RD_GLOBAL const i64 *row_ids, int first, int end,
                               RD_LOCAL const bench *work) {
    const int row_bytes = view.shape.kind == RD_KIND_WHOLE ? view.shape.depth * bytes_of(view.shape.storage) : 0;
    for (int at = first; at < end && TEAM == 1; at++) {
        if (row_bytes) rd_prefetch(view.whole + (i64)work->rows[at] * row_bytes, rd_least(row_bytes, 512));
        if (!task.gives_rows) rd_prefetch(row_ids + work->rows[at], 1);
    }
}

/* Measures the first `count` rows on the bench, and merges the better ones into the list. */
RD_FUNCTION void measure_chosen(rows_view view, rd_list_task task, RD_GLOBAL const i64 *row_ids, int count,
                                best_rows *best, RD_LOCAL bench *work) {
    prefetch_rows(view, task, row_ids, 0, rd_least(count, MEASURED), work);
    for (int first = 0; first < count; first += MEASURED) {
        const int some = rd_least(MEASURED, count - first);
        prefetch_rows(view, task, row_ids, first + MEASURED, rd_least(count, first + 2 * MEASURED), work);
        if (view.shape.metric == RD_L2) accumulate_any_kind(view, RD_L2, best->query, first, some, work);
        else accumulate_any_kind(view, RD_INNER_PRODUCT, best->query, first, some, work);
        rd_barrier();
        RD_FOR_GROUP (at, some) {
            const u32 key = key_of_slot(view, work->slots[first + at], add_lanes(work->lanes[at]));
            if (key > best->cutoff_key) continue;
            const i64 id = task.gives_rows ? work->rows[first + at] : row_ids[work->rows[first + at]];
            if (!rd_precedes(key, id, best->cutoff_key, best->cutoff_id)) continue;
            const int place = count_up(best, work, 1);
            work->keys[place] = key, work->ids[place] = id;
        }
        rd_barrier();
    }
    best->measured += (u32)count;
    const int fresh = take_count(best, work);
    if (fresh <= 0) return;
    rd_group_sort(work->keys, work->ids, fresh);
    best->found = rd_group_merge(best->keys, best->ids, best->found, task.k, work->keys, work->ids, fresh, work->ranks);
    if (best->found == task.k) best->cutoff_key = best->keys[task.k - 1], best->cutoff_id = best->ids[task.k - 1];
}

/* Pads the list, and turns its keys into distances unless another scan is to follow. */
RD_FUNCTION void finish_query(const best_rows *best, rd_list_task task, int metric, RD_GLOBAL u32 *measured) {
    rd_barrier();
    for (i64 rank = best->found + rd_local_id(); rank < task.k && task.pauses; rank += rd_local_size())
        best->keys[rank] = RD_NO_CUTOFF;
    for (i64 rank = rd_local_id(); rank < task.k && !task.pauses; rank += rd_local_size()) {
        const int is_found = rank < best->found;
        const u32 bits = rd_distance_bits_of(is_found ? best->keys[rank] : RD_WORST_KEY, metric);
        best->keys[rank] =
            is_found && task.is_cosine ? rd_as_u32(rd_smaller(1, rd_larger(-1, rd_as_float(bits)))) : bits;
        if (!is_found) best->ids[rank] = -1;
    }
    if (rd_local_id() == 0) *measured += best->measured;
}

#endif
