/* The filter for any device: a register-tiled 8-bit matrix product whose results never reach memory (Volkov and Demmel,
 * "Benchmarking GPUs to tune dense linear algebra", 2008). A thread multiplies 32 rows by a few queries, and so owns
 * whole words of the result. Neighbouring threads read the same rows, which the cache broadcasts.
 * With only a few queries, a thread takes one row instead, and the reads are coalesced. */
#include "search/kernels/tiles.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 64, 128)
RD_TUNE(HELD, 2, 1, 4) /* queries in a thread's registers */
RD_SETTING(QUERIES, 64, 128, 256)
RD_SETTING(GROUPS_PER_UNIT, 8, 2, 4, 16)

enum { PANEL = 64, CHUNK = 16, FEW = 4 };

RD_FUNCTION i32 dot16(rd_u32x4 a, rd_u32x4 b, i32 sum) {
    RD_UNROLL
    for (int word = 0; word < 4; word++) sum = rd_dot4(a.at[word], b.at[word], sum);
    return sum;
}

/* The query's first chunk; its others follow at steps of PANEL. */
RD_FUNCTION RD_GLOBAL const rd_u32x4 *chunks_of(RD_GLOBAL const rd_u32x4 *query_codes, int chunks, u32 query) {
    return query_codes + (i64)(query / PANEL) * PANEL * chunks + query % PANEL;
}

RD_FUNCTION u32 survives(i32 product, RD_GLOBAL const float *terms, int row, rd_query_terms query) {
    return margin_of(product, terms[RD_TERM_SCALE * RD_TILE_ROWS + row], terms[RD_TERM_BIAS * RD_TILE_ROWS + row],
                     terms[RD_TERM_ERROR * RD_TILE_ROWS + row], query) >= 0;
}

RD_KERNEL(GROUP)
void filter(rd_round round, i32 depth, RD_GLOBAL const rd_u32x4 *restrict codes, RD_GLOBAL const float *restrict terms,
            RD_GLOBAL const rd_u32x4 *restrict query_codes, RD_GLOBAL const rd_query_terms *restrict query_terms,
            RD_GLOBAL u32 *restrict bits) {
    const filter_share share = share_of(round);
    const int chunks = depth / CHUNK, sets = (share.queries + HELD - 1) / HELD;
    const int words = (int)(share.end_turn - share.first_turn) * RD_TILE_WORDS;
    RD_FOR_GROUP (item, words * sets) {
        const u32 turn = share.first_turn + (u32)(item / sets / RD_TILE_WORDS);
        const int word = item / sets % RD_TILE_WORDS;
        const i64 tile = tile_at(round, turn);
        RD_GLOBAL const rd_u32x4 *rows = codes + tile * RD_TILE_ROWS * chunks + 32 * word;
        u32 queries[HELD]; /* past the end the last is repeated */
        i32 products[HELD][32] = {{0}};
        RD_UNROLL
        for (int held = 0; held < HELD; held++)
            queries[held] = share.first_query + (u32)rd_least(item % sets + held * sets, share.queries - 1);
        for (int chunk = 0; chunk < chunks; chunk++, rows += RD_TILE_ROWS) {
            rd_u32x4 mine[HELD];
            RD_UNROLL
            for (int held = 0; held < HELD; held++)
                mine[held] = chunks_of(query_codes, chunks, queries[held])[chunk * PANEL];
            RD_UNROLL
            for (int row = 0; row < 32; row++) {
                const rd_u32x4 theirs = rows[row];
                RD_UNROLL
                for (int held = 0; held < HELD; held++)
                    products[held][row] = dot16(theirs, mine[held], products[held][row]);
            }
        }
        rd_query_terms limits[HELD];
        u32 survivors[HELD] = {0};
        RD_UNROLL
        for (int held = 0; held < HELD; held++) limits[held] = query_terms[queries[held]];
        RD_UNROLL
        for (int row = 0; row < 32; row++) {
            RD_UNROLL
            for (int held = 0; held < HELD; held++)
                survivors[held] |=
                    survives(products[held][row], terms + tile * TILE_TERMS + 32 * word, row, limits[held]) << row;
        }
        RD_UNROLL
        for (int held = 0; held < HELD; held++)
            if (item % sets + held * sets < share.queries)
                bits[first_word_of(round, queries[held], turn) + word] = survivors[held];
    }
}

RD_KERNEL(GROUP)
void filter_few(rd_round round, i32 depth, RD_GLOBAL const rd_u32x4 *restrict codes,
                RD_GLOBAL const float *restrict terms, RD_GLOBAL const rd_u32x4 *restrict query_codes,
                RD_GLOBAL const rd_query_terms *restrict query_terms, RD_GLOBAL u32 *restrict bits) {
    RD_SHARED rd_atomic survivors[FEW][RD_TILE_WORDS];
    const filter_share share = share_of(round);
    const int chunks = depth / CHUNK;
    for (u32 turn = share.first_turn; turn < share.end_turn; turn++)
        for (int first = 0; first < share.queries; first += FEW) {
            const i64 tile = tile_at(round, turn);
            const u32 first_query = share.first_query + (u32)first;
            const int count = rd_least(FEW, share.queries - first);
            RD_FOR_GROUP (word, FEW * RD_TILE_WORDS)
                rd_atomic_store(&survivors[word / RD_TILE_WORDS][word % RD_TILE_WORDS], 0, RD_RELAXED, RD_GROUP);
            rd_barrier();
            RD_FOR_GROUP (row, RD_TILE_ROWS) {
                i32 products[FEW] = {0};
                RD_UNROLL_BY(2)
                for (int chunk = 0; chunk < chunks; chunk++) {
                    const rd_u32x4 mine = codes[(tile * chunks + chunk) * RD_TILE_ROWS + row];
                    RD_UNROLL
                    for (int q = 0; q < FEW; q++)
                        if (q < count)
                            products[q] = dot16(mine, chunks_of(query_codes, chunks, first_query)[chunk * PANEL + q],
                                                products[q]);
                }
                RD_UNROLL
                for (int q = 0; q < FEW; q++)
                    if (q < count &&
                        survives(products[q], terms + tile * TILE_TERMS, row, query_terms[first_query + q]))
                        rd_atomic_or(&survivors[q][row / 32], 1U << (row & 31), RD_RELAXED, RD_GROUP);
            }
            rd_barrier();
            RD_FOR_GROUP (word, count * RD_TILE_WORDS)
                bits[first_word_of(round, first_query + (u32)word / RD_TILE_WORDS, turn) + word % RD_TILE_WORDS] =
                    rd_atomic_load(&survivors[word / RD_TILE_WORDS][word % RD_TILE_WORDS], RD_RELAXED, RD_GROUP);
        }
}
