/* The filter on Hopper. One thread streams tiles into a ring in shared memory with bulk copies; each warpgroup
 * multiplies its 64 queries by them with wgmma and tests the products in registers: the warp specialisation of Shah et
 * al., "FlashAttention-3" (2024). Queries stay in shared memory if they fit. */
#include "search/kernels/fragments.cl"
#include "search/kernels/hopper.cl"

RD_VERSION(1)
RD_TUNE(QUERIES, 128, 64)
RD_TUNE(LARGEST_STEP, 128, 32, 64)    /* components in a stage */
RD_TUNE(FEWEST_STAGES, 4, 2, 3, 6, 9) /* with less room than this, queries are streamed too */
RD_SETTING(GROUPS_PER_UNIT, 1)

enum {
    WARPGROUP = 128,
    PANELS = QUERIES / PANEL,
    THREADS = PANELS * WARPGROUP + 32,
    STEP = DEPTH < LARGEST_STEP ? DEPTH : LARGEST_STEP,
    STEPS = (DEPTH + STEP - 1) / STEP,
    LAST_STEP = DEPTH - (STEPS - 1) * STEP,
    MOST_STAGES = 8,

    /* Shared memory holds the barriers, resident queries, then stages of rows, their terms and streamed queries. */
    BARRIER_BYTES = 256,
    ROOM = 227 * 1024 - BARRIER_BYTES,
    TERM_BYTES = TILE_TERMS * 4,
    TERMS_AT = RD_TILE_ROWS * STEP,
    STREAMED_AT = TERMS_AT + TERM_BYTES,
    RESIDENT = QUERIES * DEPTH + FEWEST_STAGES * STREAMED_AT <= ROOM,
    RESIDENT_BYTES = RESIDENT ? QUERIES * DEPTH : 0,
    STAGE_BYTES = STREAMED_AT + (RESIDENT ? 0 : QUERIES * STEP),
    STAGES = (ROOM - RESIDENT_BYTES) / STAGE_BYTES < MOST_STAGES ? (ROOM - RESIDENT_BYTES) / STAGE_BYTES : MOST_STAGES,
    RING_AT = BARRIER_BYTES + RESIDENT_BYTES
};

RD_DYNAMIC_SHARED(RING_AT + STAGES * STAGE_BYTES)

struct ring {
    u32 base;
    int stage;
    u32 parity;

    __device__ u32 filled() const { return base + 8 * stage; }
    __device__ u32 emptied() const { return base + 8 * (MOST_STAGES + stage); }
    __device__ u32 queries_filled() const { return base + 16 * MOST_STAGES; }
    __device__ u32 resident(int panel) const { return base + BARRIER_BYTES + panel * PANEL * DEPTH; }
    __device__ int offset() const { return RING_AT + stage * STAGE_BYTES; }
    __device__ u32 streamed(int panel) const { return base + offset() + STREAMED_AT + panel * PANEL * STEP; }
    __device__ void advance() {
        if (++stage == STAGES) stage = 0, parity ^= 1;
    }
};

RD_FUNCTION void produce(ring at, rd_round round, filter_share share, int panels, const u8 *codes, const float *terms,
                         const u8 *queries) {
    if (RESIDENT) {
        barrier_expect(at.queries_filled(), panels * PANEL * DEPTH);
        copy_bulk(at.resident(0), queries, panels * PANEL * DEPTH, at.queries_filled());
    }
    u32 tile = tile_at(round, share.first_turn);
    for (u32 turn = share.first_turn; turn < share.end_turn; turn++, tile = next_tile(round, tile)) RD_UNROLL_BY(1)
    for (int step = 0; step < STEPS; step++, at.advance()) {
        const bool is_last = step == STEPS - 1;
        const int size = is_last ? LAST_STEP : STEP, streamed = RESIDENT ? 0 : panels;
        const u32 to = at.base + at.offset();
        barrier_wait(at.emptied(), at.parity ^ 1);
        barrier_expect(at.filled(), (RD_TILE_ROWS + streamed * PANEL) * size + (is_last ? TERM_BYTES : 0));
        copy_bulk(to, codes + ((i64)tile * DEPTH + step * STEP) * RD_TILE_ROWS, size * RD_TILE_ROWS, at.filled());
        if (is_last) copy_bulk(to + TERMS_AT, terms + (i64)tile * TILE_TERMS, TERM_BYTES, at.filled());
        for (int panel = 0; panel < streamed; panel++)
            copy_bulk(at.streamed(panel), queries + ((i64)panel * DEPTH + step * STEP) * PANEL, size * PANEL,
                      at.filled());
    }
}

RD_FUNCTION void release(u32 emptied) {
    __syncwarp();
    if (rd_local_id() % 32 == 0) barrier_arrive(emptied);
}

/* Starts one stage's products, and frees the stage before it once that one's have ended. */
template <int SIZE>
RD_FUNCTION void multiply_stage(const ring &at, u32 previous, int panel, int step, i32 (&products)[2][64]) {
    const u64 queries =
        describe_matrix(RESIDENT ? at.resident(panel) + step * STEP * PANEL : at.streamed(panel), PANEL);
    const u64 rows = describe_matrix(at.base + at.offset(), RD_TILE_ROWS);
    barrier_wait(at.filled(), at.parity);
    begin_products();
    RD_UNROLL
    for (int start = 0; start < SIZE; start += MMA_DEPTH)
        multiply_async(products, queries + start * PANEL / CHUNK, rows + start * RD_TILE_ROWS / CHUNK,
                       step + start > 0);
    commit_products();
    if (STEPS > 1) await_earlier_products();
    if (step > 0) release(previous);
}

RD_FUNCTION void consume(ring at, rd_round round, filter_share share, int panel, const rd_query_terms *query_terms,
                         u32 *bits) {
    const int lane = rd_local_id() % 32, first_query = panel * PANEL + rd_local_id() % WARPGROUP / 32 * 16;
    const int query = first_query + lane / 4;
    const rd_query_terms limits[2] = {query_terms[share.first_query + rd_least(query, share.queries - 1)],
                                      query_terms[share.first_query + rd_least(query + 8, share.queries - 1)]};
    bits += first_word_of(round, share.first_query + query, share.first_turn) + lane % 4;
    if (RESIDENT) barrier_wait(at.queries_filled(), 0);
    i32 products[2][64];
    for (u32 turns = share.end_turn - share.first_turn; turns > 0; turns--, bits += RD_TILE_WORDS, at.advance()) {
        u32 previous = 0;
        RD_UNROLL_BY(1)
        for (int step = 0; step < STEPS - 1; step++, previous = at.emptied(), at.advance())
            multiply_stage<STEP>(at, previous, panel, step, products);
        multiply_stage<LAST_STEP>(at, previous, panel, STEPS - 1, products);
        await_products(products);
        if (first_query < share.queries) {
            const float *terms = (const float *)(rd_dynamic_shared + at.offset() + TERMS_AT);
            RD_UNROLL
            for (int half = 0; half < 2; half++) {
                u32 survivors[2];
                test_fragments<1>(products + half, terms + half * HALF_ROWS, limits, survivors);
                if (query < share.queries) bits[4 * half] = survivors[0];
                if (query + 8 < share.queries) bits[8 * round.words + 4 * half] = survivors[1];
            }
        }
        release(at.emptied());
    }
}

RD_KERNEL_PACKED(THREADS, 1)
void filter(rd_round round, i32 depth, const u8 *restrict codes, const float *restrict terms,
            const u8 *restrict query_codes, const rd_query_terms *restrict query_terms, u32 *restrict bits) {
    const filter_share share = share_of(round);
    const int panels = (share.queries + PANEL - 1) / PANEL;
    const int role = __shfl_sync(~0U, rd_local_id() / WARPGROUP, 0); /* tells the compiler that it is uniform */
    const ring start = {shared_address(rd_dynamic_shared), 0, 0};
    if (rd_local_id() == 0) {
        for (ring at = start; at.parity == 0; at.advance()) {
            barrier_init(at.filled(), 1);
            barrier_init(at.emptied(), panels * WARPGROUP / 32);
        }
        barrier_init(start.queries_filled(), 1);
        publish_barriers();
    }
    rd_barrier();
    if (role < panels) consume(start, round, share, role, query_terms, bits);
    else if (rd_local_id() == PANELS * WARPGROUP)
        produce(start, round, share, panels, codes, terms, query_codes + (i64)share.first_query * DEPTH);
}
