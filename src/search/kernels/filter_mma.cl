/* The filter on tensor cores, for compute capability 8.0 and up: an 8-bit matrix product with mma.sync, fed through a
 * ring of cp.async stages and tested in registers (Markidis et al., "NVIDIA tensor core programmability, performance
 * and precision", 2018). A group takes 128 queries by a tile, and each of its warps 32 queries by half a tile. */
#include "search/kernels/fragments.cl"

RD_VERSION(1)
RD_TUNE(STEP, 64, 32, 128) /* components in a stage */
RD_TUNE(STAGES, 4, 2, 3, 6)
RD_SETTING(QUERIES, 128)
RD_SETTING(GROUPS_PER_UNIT, 1)

enum {
    THREADS = 256,
    PANELS = 2,
    STEPS = (DEPTH + STEP - 1) / STEP,
    ROW_BYTES = RD_TILE_ROWS * STEP,
    PANEL_BYTES = PANEL * STEP,
    STAGE_BYTES = ROW_BYTES + PANELS * PANEL_BYTES
};

RD_DYNAMIC_SHARED(STAGES *STAGE_BYTES)

template <int MOST> RD_FUNCTION void copy_async(u32 to, const u8 *from, int bytes) {
    RD_UNROLL
    for (int start = 0; start < MOST; start += THREADS * CHUNK) {
        const int at = start + rd_local_id() * CHUNK;
        if (at < bytes) copy_16_async(to + at, from + at);
    }
}

RD_FUNCTION void multiply(i32 *sums, const u32 (&a)[4], u32 b0, u32 b1) {
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
                 "{%0, %1, %2, %3};"
                 : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

/* `queries` and `rows` are this lane's addresses for ldmatrix. */
RD_FUNCTION void multiply_slice(u32 queries, u32 rows, i32 (&products)[2][64]) {
    u32 a[2][4], b[4];
    load_matrices(queries, a[0]);
    load_matrices(queries + 16 * CHUNK, a[1]);
    RD_UNROLL
    for (int sixteen = 0; sixteen < HALF_ROWS / 16; sixteen++) {
        load_matrices(rows + sixteen * 16 * CHUNK, b);
        RD_UNROLL
        for (int pair = 0; pair < 2; pair++) {
            multiply(&products[pair][8 * sixteen], a[pair], b[0], b[1]);
            multiply(&products[pair][8 * sixteen + 4], a[pair], b[2], b[3]);
        }
    }
}

RD_KERNEL_PACKED(THREADS, 1)
void filter(rd_round round, i32 depth, const u8 *restrict codes, const float *restrict terms,
            const u8 *restrict query_codes, const rd_query_terms *restrict query_terms, u32 *restrict bits) {
    const filter_share share = share_of(round);
    const u32 ring = shared_address(rd_dynamic_shared);
    const int lane = rd_local_id() % 32, warp = rd_local_id() / 32, half = warp / 4, first_query = warp % 4 * 32;
    const bool has_queries = first_query < share.queries;
    const u32 my_queries = ROW_BYTES + first_query / PANEL * PANEL_BYTES + (first_query % PANEL + lane % 16) * CHUNK +
                           lane / 16 * PANEL * CHUNK;
    const u32 my_rows = (half * HALF_ROWS + lane / 16 * 8 + lane % 8) * CHUNK + lane / 8 % 2 * RD_TILE_ROWS * CHUNK;

    u32 load_turn = share.first_turn, load_tile = tile_at(round, load_turn);
    int load_step = 0, load_stage = 0, stage = 0;
    const auto load_next = [&] {
        if (load_turn < share.end_turn) {
            const u32 to = ring + load_stage * STAGE_BYTES;
            const int start = load_step * STEP, size = rd_least(STEP, DEPTH - start);
            copy_async<ROW_BYTES>(to, codes + ((i64)load_tile * DEPTH + start) * RD_TILE_ROWS, size * RD_TILE_ROWS);
            RD_UNROLL
            for (int panel = 0; panel < PANELS; panel++)
                copy_async<PANEL_BYTES>(to + ROW_BYTES + panel * PANEL_BYTES,
                                        query_codes + (i64)(share.first_query + panel * PANEL) * DEPTH + start * PANEL,
                                        panel * PANEL < share.queries ? size * PANEL : 0);
            if (++load_step == STEPS) load_step = 0, load_turn++, load_tile = next_tile(round, load_tile);
            load_stage = (load_stage + 1) % STAGES;
        }
        commit_copies();
    };
    for (int ahead = 1; ahead < STAGES; ahead++) load_next();

    rd_query_terms limits[4];
    RD_UNROLL
    for (int q = 0; q < 4; q++)
        limits[q] = query_terms[share.first_query + rd_least(first_query + 8 * q + lane / 4, share.queries - 1)];

    u32 tile = tile_at(round, share.first_turn);
    for (u32 turn = share.first_turn; turn < share.end_turn; turn++, tile = next_tile(round, tile)) {
        const float *my_terms = terms + (i64)tile * TILE_TERMS + half * HALF_ROWS;
        if (lane < 4 * RD_ROW_TERMS)
            asm volatile("prefetch.global.L1 [%0];" ::"l"(my_terms + lane / 4 * RD_TILE_ROWS + lane % 4 * 32));
        i32 products[2][64] = {};
        RD_UNROLL_BY(1)
        for (int step = 0; step < STEPS; step++, stage = (stage + 1) % STAGES) {
            await_copies<STAGES - 2>();
            rd_barrier();
            load_next();
            const u32 from = ring + stage * STAGE_BYTES;
            RD_UNROLL
            for (int start = 0; start < STEP; start += MMA_DEPTH)
                if (has_queries && (DEPTH % STEP == 0 || step * STEP + start < DEPTH))
                    multiply_slice(from + my_queries + start * PANEL, from + my_rows + start * RD_TILE_ROWS, products);
        }
        if (!has_queries) continue;
        u32 survivors[4];
        test_fragments<2>(products, my_terms, limits, survivors);
        RD_UNROLL
        for (int q = 0; q < 4; q++) {
            const int query = first_query + 8 * q + lane / 4;
            if (query < share.queries)
                bits[first_word_of(round, share.first_query + query, turn) + 4 * half + lane % 4] = survivors[q];
        }
    }
}
