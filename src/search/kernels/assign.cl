/* Refine for k = 1 and a great many queries, as in the assignment step of k-means (Lloyd, "Least squares quantization
 * in PCM", 1982). A query has few survivors, above all if its last centroid gave the first cutoff, so a thread takes a
 * whole query and there are no barriers. Rows are f32, and their ids are their numbers. */
#include "search/kernels/bound.cl"
#include "search/kernels/lanes.cl"
#include "search/kernels/tiles.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 128, 32, 64, 256)

/* As for refine. */
RD_SETTING(BATCH, 131072, 2048, 8192, 32768, 65536, 262144)
RD_SETTING(BITS_MIB, 96, 2, 4, 8, 16, 32, 64)
RD_SETTING(FIRST_ROWS, 32, 64, 128, 256)
RD_SETTING(ROUND_KIB_PER_QUERY, 1, 0, 2, 4, 8)

RD_FUNCTION u32 key_between(int metric, int depth, RD_GLOBAL const float *query, RD_GLOBAL const float *row) {
    float sums[RD_LANES] = {0};
    for (int j = 0; j < depth; j += RD_LANES) {
        RD_UNROLL
        for (int start = 0; start < RD_LANES; start += SPAN) {
            float q[SPAN], x[SPAN];
            load_span(query, RD_F32, j + start, q);
            load_span(row, RD_F32, j + start, x);
            FOR_SPAN(lane) sums[start + lane] = take_in(metric, q[lane], x[lane], sums[start + lane]);
        }
    }
    RD_UNROLL
    for (int lane = 0; lane < 16; lane++) sums[lane] += sums[lane + 16];
    return key_of(add_sixteen(sums), metric);
}

/* Where a thread is among its query's survivors. */
typedef struct {
    RD_GLOBAL const u32 *bits;
    u32 next_place, first_row, word;
} cursor;

/* RD_NO_ROW at the end. Looking apart from measuring lets a GPU's threads measure together. */
RD_FUNCTION u32 next_survivor(rd_round round, cursor *at) {
    while (!at->word && at->next_place < round.end) {
        const u32 place = at->next_place, index = place / 32 - round.origin * RD_TILE_WORDS;
        if (round.words && index % 4 == 0 && is_all_zero(((RD_GLOBAL const rd_u32x4 *)at->bits)[index / 4])) {
            at->next_place += 128;
            continue;
        }
        at->next_place += 32;
        at->word = round.words ? at->bits[index] : ~0U;
        if (at->word) at->first_row = row_at(round, place);
        at->word = only_real_rows(round, at->first_row, at->word);
    }
    if (!at->word) return RD_NO_ROW;
    const u32 row = at->first_row + (u32)rd_lowest_bit(at->word);
    at->word &= at->word - 1;
    return row;
}

/* The batch's queries start at `first`, in `queries`, `nearest` and `keys` alike. A round with no places measures the
 * guesses that are already in `nearest`. */
RD_KERNEL(GROUP)
void assign(rd_space space, rd_round round, u32 first, RD_GLOBAL const float *restrict vectors,
            RD_GLOBAL const float *restrict queries, RD_GLOBAL const u32 *restrict bits,
            RD_GLOBAL rd_query_state *states, RD_GLOBAL rd_query_terms *terms, RD_GLOBAL u32 *nearest,
            RD_GLOBAL u32 *keys) {
    RD_FOR_GRID (query, round.queries) {
        RD_GLOBAL const float *mine = queries + (first + query) * space.depth;
        u32 best_key = states[query].cutoff_key, best = best_key == RD_NO_CUTOFF ? RD_NO_ROW : nearest[first + query];
        cursor at = {round.words ? bits + query * round.words : bits, round.first, 0, 0};
        for (u32 row = round.end ? next_survivor(round, &at) : nearest[first + query]; row != RD_NO_ROW;
             row = next_survivor(round, &at)) {
            if (row == best) row = next_survivor(round, &at);
            if (row == RD_NO_ROW) break;
            RD_GLOBAL const float *theirs = vectors + (i64)row * space.depth;
            const u32 key = space.metric == RD_L2 ? key_between(RD_L2, space.depth, mine, theirs)
                                                  : key_between(RD_INNER_PRODUCT, space.depth, mine, theirs);
            if (key < best_key || (key == best_key && key != RD_NO_CUTOFF && row < best)) best_key = key, best = row;
        }
        nearest[first + query] = best;
        keys[first + query] = states[query].cutoff_key = best_key;
        if (round.end < round.tiles * RD_TILE_ROWS) set_query_terms(space, states[query], terms + query);
    }
}
