/* The blocking loops of the CPU's filters, after Goto and van de Geijn, "Anatomy of high-performance matrix
 * multiplication" (2008): 32 rows stay in the first-level cache while a block of queries streams from the second.
 *
 * The including file defines QUERY_PANEL and
 *     test_word(rows, terms, queries, limits, depth, count, survivors)
 * which tests 32 rows against `count` queries of a panel, and writes their words at steps of RD_TILE_WORDS. */
#include <string.h>

RD_SETTING(GROUPS_PER_UNIT, 8, 2, 4, 16, 32)
RD_SETTING(LEAST_KILOPRODUCTS, 256, 0, 64, 1024) /* a smaller share is not worth another thread */

enum { MOST_QUERIES = 1536, QUERY_CHUNK = 4 };

/* Each call of test_word has a constant count, so that its sums stay in registers. */
RD_FUNCTION void test_panel(const u8 *rows, const float *terms, const u8 *queries, const rd_query_terms *limits,
                            int depth, int count, u32 (*survivors)[RD_TILE_WORDS], int word) {
    for (i64 q = 0; q < count;) {
        const u8 *codes = queries + q * QUERY_CHUNK;
        u32 *out = &survivors[q][word];
        if (count == QUERY_PANEL) test_word(rows, terms, codes, limits + q, depth, QUERY_PANEL, out), q += QUERY_PANEL;
        else if (QUERY_PANEL > 4 && count - q >= 4) test_word(rows, terms, codes, limits + q, depth, 4, out), q += 4;
        else if (count - q >= 2) test_word(rows, terms, codes, limits + q, depth, 2, out), q += 2;
        else test_word(rows, terms, codes, limits + q, depth, 1, out), q += 1;
    }
}

RD_KERNEL(1)
void filter(rd_round round, i32 depth, const u8 *codes, const float *terms, const u8 *query_codes,
            const rd_query_terms *query_terms, u32 *bits) {
    u32 survivors[MOST_QUERIES][RD_TILE_WORDS];
    const filter_share share = share_of(round);
    const int word_bytes = 32 * depth, panels = (share.queries + QUERY_PANEL - 1) / QUERY_PANEL;
    const int fetch_bytes = share.queries >= QUERY_PANEL ? (word_bytes / 64 + panels - 1) / panels * 64 : 0;
    query_codes += (i64)share.first_query * depth;
    query_terms += share.first_query;
    u32 tile = tile_at(round, share.first_turn);
    for (u32 turn = share.first_turn; turn < share.end_turn; turn++, tile = next_tile(round, tile)) {
        const u8 *rows = codes + (i64)tile * RD_TILE_ROWS * depth;
        const u8 *next_rows = codes + (i64)next_tile(round, tile) * RD_TILE_ROWS * depth;
        for (int word = 0; word < RD_TILE_WORDS; word++, rows += word_bytes) {
            rd_prefetch(terms + (i64)next_tile(round, tile) * TILE_TERMS + (i64)word * 32 * RD_ROW_TERMS,
                        128 * RD_ROW_TERMS);
            const u8 *ahead = word + 1 < RD_TILE_WORDS ? rows + word_bytes : next_rows;
            for (int first = 0, fetched = 0; first < share.queries; first += QUERY_PANEL, fetched += fetch_bytes) {
                if (fetched < word_bytes) rd_prefetch(ahead + fetched, rd_least(fetch_bytes, word_bytes - fetched));
                test_panel(rows, terms + (i64)tile * TILE_TERMS + (i64)32 * word, query_codes + (i64)first * depth,
                           query_terms + first, depth, rd_least(QUERY_PANEL, share.queries - first), survivors + first,
                           word);
            }
        }
        for (int q = 0; q < share.queries; q++)
            memcpy(bits + first_word_of(round, share.first_query + (u32)q, turn), survivors[q], sizeof survivors[q]);
    }
}
