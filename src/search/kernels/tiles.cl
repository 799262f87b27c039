/* The order of a scan, and what all filters share.
 *
 * Every filter has the same arguments: the round, the depth, the rows' codes and terms, the queries' codes and terms,
 * and the survivor bits that it writes, a word for each query and 32 rows. Bits of rows past the last mean nothing. */
#ifndef RD_SEARCH_TILES_CL
#define RD_SEARCH_TILES_CL

#include "search/kernels/shapes.h"

enum { TILE_TERMS = RD_ROW_TERMS * RD_TILE_ROWS };

/* Striding through the tiles makes every round a fair sample, even of data that was stored sorted. */
RD_FUNCTION u32 tile_at(rd_round round, u32 turn) { return (u32)((u64)turn * round.tile_step % round.tiles); }

RD_FUNCTION u32 next_tile(rd_round round, u32 tile) {
    return tile + round.tile_step - (tile + round.tile_step >= round.tiles ? round.tiles : 0);
}

RD_FUNCTION u32 row_at(rd_round round, u32 place) {
    return tile_at(round, place / RD_TILE_ROWS) * RD_TILE_ROWS + place % RD_TILE_ROWS;
}

/* Clears the bits of a word, for the rows from `row` on, that lie past the last. */
RD_FUNCTION u32 only_real_rows(rd_round round, u32 row, u32 word) {
    return row >= round.rows ? 0 : round.rows - row < 32 ? word & ((1U << (round.rows - row)) - 1) : word;
}

RD_FUNCTION int is_all_zero(rd_u32x4 words) { return !(words.at[0] | words.at[1] | words.at[2] | words.at[3]); }

/* One group's part of a round. Neighbouring groups read the same tiles at the same time, and so share a cache. */
typedef struct {
    u32 first_query;
    int queries;
    u32 first_turn, end_turn;
} filter_share;

RD_FUNCTION filter_share share_of(rd_round round) {
    const u32 blocks = (round.queries + round.block_queries - 1) / round.block_queries;
    const u32 split = (u32)rd_group_id() / blocks;
    const u64 turns = (round.end + RD_TILE_ROWS - 1) / RD_TILE_ROWS - round.origin;
    filter_share share;
    share.first_query = (u32)rd_group_id() % blocks * round.block_queries;
    share.queries = rd_least((int)round.block_queries, (int)(round.queries - share.first_query));
    share.first_turn = round.origin + (u32)(turns * split / round.splits);
    share.end_turn = round.origin + (u32)(turns * (split + 1) / round.splits);
    return share;
}

RD_FUNCTION i64 first_word_of(rd_round round, u32 query, u32 turn) {
    return (i64)query * round.words + (i64)(turn - round.origin) * RD_TILE_WORDS;
}

/* Negative only if the pair cannot be a result. The terms are such that it is never NaN. */
RD_FUNCTION float margin_of(i32 product, float scale, float bias, float error, rd_query_terms query) {
    return rd_fma((float)product, scale,
                  rd_fma(bias, query.bias_factor, rd_fma(error, query.error_factor, query.allowance)));
}

#endif
