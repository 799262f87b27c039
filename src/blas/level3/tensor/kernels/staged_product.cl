/* The loop of the products for compute capability 8.0 and up. A group takes one tile. Its threads copy panels into a
 * ring of stages with cp.async, and each warp loads the fragments of one slice while it multiplies those of the last,
 * also across the barrier between stages.
 *
 * The including file gives TILE_ROWS, TILE_COLUMNS, WARP_ROWS, WARP_COLUMNS, STEP and STAGES. */
#ifndef RD_BLAS_STAGED_PRODUCT_CL
#define RD_BLAS_STAGED_PRODUCT_CL

#include "blas/level3/tensor/kernels/result_tiles.cl"
#include "device/dialect/ampere.cl"

enum {
    WARPS_DOWN = TILE_ROWS / WARP_ROWS,
    THREADS = 32 * WARPS_DOWN * (TILE_COLUMNS / WARP_COLUMNS),
    LINE_BYTES = STEP * RD_ELEMENT_BYTES / RD_PARTS,
    PANEL_BYTES = RD_PANEL_LINES * LINE_BYTES, /* in one stage */
    STAGE_BYTES = (TILE_ROWS + TILE_COLUMNS) * LINE_BYTES
};

RD_DYNAMIC_SHARED(STAGES *STAGE_BYTES)

typedef rd_real warp_sums[WARP_ROWS / 8][WARP_COLUMNS / 4];

/* One thread's share of the copying of LINES lines. */
template <int LINES> struct feed {
    enum { SWEEP = 16 * THREADS, BYTES = LINES * LINE_BYTES };
    const u8 *from;

    __device__ feed(const u8 *panels, i64 first_panel, i64 panel_bytes, i64 first_step) {
        const u32 mine = 16 * rd_local_id();
        from =
            panels + (first_panel + mine / PANEL_BYTES) * panel_bytes + first_step * PANEL_BYTES + mine % PANEL_BYTES;
    }

    __device__ void copy_step(u32 to, i64 panel_bytes) {
        RD_UNROLL
        for (int at = 0; at < BYTES; at += SWEEP)
            if (SWEEP <= BYTES || 16 * rd_local_id() < BYTES)
                copy_16_async(to + at + 16 * rd_local_id(), from + at / PANEL_BYTES * panel_bytes + at % PANEL_BYTES);
        from += PANEL_BYTES;
    }
};

/* A Slice holds one lane's fragments for Slice::DEPTH of the depth. It says where they start in a panel (a_offset,
 * b_offset), loads and multiplies them, and says how the sums lie (ROW_RUN, COLUMN_RUN). */
template <class Slice>
RD_FUNCTION void multiply_tile(const rd_tiling &tiling, const u8 *a_panels, const u8 *b_panels, result_real *c) {
    enum { SLICES = STEP / Slice::DEPTH, B_AT = TILE_ROWS * LINE_BYTES };
    static_assert(SLICES % 2 == 0, "two slices take turns");
    const place tile = tile_at<TILE_ROWS, TILE_COLUMNS>(tiling, rd_group_id());
    if (!has_any_stored<TILE_ROWS, TILE_COLUMNS>(tiling, tile)) return;
    const tile_work work = work_of<TILE_ROWS, TILE_COLUMNS, STEP>(tiling, tile);
    feed<TILE_ROWS> a(a_panels, (i64)work.member * tiling.a_panels + tile.row / RD_PANEL_LINES, tiling.panel_bytes,
                      work.first);
    feed<TILE_COLUMNS> b(b_panels, (i64)work.member * tiling.b_panels + tile.column / RD_PANEL_LINES,
                         tiling.panel_bytes, work.first);
    const auto fill = [&](int stage_at, bool has_more) {
        if (has_more) {
            a.copy_step(shared_address(rd_dynamic_shared) + stage_at, tiling.panel_bytes);
            b.copy_step(shared_address(rd_dynamic_shared) + stage_at + B_AT, tiling.panel_bytes);
        }
        commit_copies();
    };
    int steps = work.count;
    RD_UNROLL
    for (int stage = 0; stage < STAGES - 1; stage++) fill(stage * STAGE_BYTES, stage < steps);

    const u32 lane = rd_local_id() % 32U, warp = rd_local_id() / 32U;
    const u32 row = warp % WARPS_DOWN * WARP_ROWS, column = warp / WARPS_DOWN * WARP_COLUMNS;
    const u8 *my_a =
        rd_dynamic_shared + row / RD_PANEL_LINES * PANEL_BYTES + Slice::a_offset(row % RD_PANEL_LINES, lane);
    const u8 *my_b = rd_dynamic_shared + B_AT + column / RD_PANEL_LINES * PANEL_BYTES +
                     Slice::b_offset(column % RD_PANEL_LINES, lane);
    const place corner = {tile.item, tile.row + (int)row, tile.column + (int)column};
    prefetch_result<WARP_ROWS, WARP_COLUMNS>(tiling, c, corner);
    warp_sums sums = {};
    Slice slices[2];
    await_copies<STAGES - 2>();
    rd_barrier();
    slices[0].load(my_a, my_b, 0);
    RD_UNROLL_BY(1)
    for (int read_at = 0, free_at = (STAGES - 1) * STAGE_BYTES; steps > 0; steps--) {
        RD_UNROLL
        for (int slice = 0; slice < SLICES; slice++) {
            if (slice == SLICES - 1) {
                await_copies<STAGES - 2>();
                rd_barrier();
                free_at = read_at;
                read_at = read_at == (STAGES - 1) * STAGE_BYTES ? 0 : read_at + STAGE_BYTES;
            }
            slices[(slice + 1) % 2].load(my_a + read_at, my_b + read_at, (slice + 1) % SLICES);
            if (slice == 0) fill(free_at, steps >= STAGES);
            slices[slice % 2].multiply(sums);
        }
    }
    update_result<Slice::ROW_RUN, Slice::COLUMN_RUN>(tiling, c, corner, sums);
}

#endif
