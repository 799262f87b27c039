/* The loop of the products on Hopper. Groups stay resident and take tile after tile. One thread streams the inputs into
 * a ring of stages with bulk copies, running ahead into the next tile, and each warpgroup multiplies 64 rows with wgmma
 * (the warp specialisation of Shah et al., "FlashAttention-3", 2024). The groups of a cluster take tiles above one
 * another, and each fetches its share of B for all.
 *
 * The including file gives TILE_ROWS, TILE_COLUMNS, CLUSTER, STEP, LINE_BYTES in a stage, A_FROM and B_FROM. */
#ifndef RD_BLAS_STREAMED_PRODUCT_CL
#define RD_BLAS_STREAMED_PRODUCT_CL

#include "blas/level3/tensor/kernels/result_tiles.cl"
#include "device/dialect/hopper.cl"

enum {
    WARPGROUP = 128,
    A_PANELS = TILE_ROWS / RD_PANEL_LINES, /* and so many warpgroups multiply */
    B_PANELS = TILE_COLUMNS / RD_PANEL_LINES,
    THREADS = (A_PANELS + 1) * WARPGROUP,
    PANEL_BYTES = RD_PANEL_LINES * LINE_BYTES,
    STAGE_BYTES = (A_PANELS + B_PANELS) * PANEL_BYTES,
    SWIZZLE_PERIOD = 1024, /* stages start at a multiple */
    STAGES = 225 * 1024 / STAGE_BYTES
};

RD_DYNAMIC_SHARED(SWIZZLE_PERIOD + STAGES * (STAGE_BYTES + 16))

#if CLUSTER > 1
#define IN_CLUSTERS __cluster_dims__(CLUSTER, 1, 1)
#else
#define IN_CLUSTERS
#endif

typedef float warpgroup_sums[2][TILE_COLUMNS / 4];

#define SUMS_4(i) "+f"(sums[0][i]), "+f"(sums[0][i + 1]), "+f"(sums[1][i]), "+f"(sums[1][i + 1])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 2), SUMS_4(i + 4), SUMS_4(i + 6)
#define SUMS_64(i) SUMS_16(i), SUMS_16(i + 8), SUMS_16(i + 16), SUMS_16(i + 24)
#if TILE_COLUMNS == 256
#define ALL_SUMS SUMS_64(0), SUMS_64(32)
#define WGMMA_SHAPE "m64n256k16"
#define WGMMA_OPERANDS FIRST_128_OPERANDS "}, %128, %129, adds, 1, 1, %130, %131"
#define WGMMA_ADDS "%132"
#else
#define ALL_SUMS SUMS_64(0)
#define WGMMA_SHAPE "m64n128k16"
#define WGMMA_OPERANDS FIRST_64_OPERANDS "}, %64, %65, adds, 1, 1, %66, %67"
#define WGMMA_ADDS "%68"
#endif

/* sums = a b, or sums += a b, for a depth of 16. */
RD_FUNCTION void multiply_async(warpgroup_sums &sums, u64 a, u64 b, int adds) {
    asm volatile("{\n.reg .pred adds;\nsetp.ne.b32 adds, " WGMMA_ADDS ", 0;\n"
                 "wgmma.mma_async.sync.aligned." WGMMA_SHAPE ".f32." PTX_HALF "." PTX_HALF " {" WGMMA_OPERANDS ";\n}"
                 : ALL_SUMS
                 : "l"(a), "l"(b), "n"(int(A_FROM == RD_FROM_ACROSS)), "n"(int(B_FROM == RD_FROM_ACROSS)), "r"(adds));
}

RD_FUNCTION void await_products(warpgroup_sums &sums) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" : ALL_SUMS::"memory");
}

/* A position in the ring. */
struct cursor {
    u32 base;
    int stage;
    u32 parity;

    __device__ u32 panel(int number) const { return base + stage * STAGE_BYTES + number * PANEL_BYTES; }
    __device__ u32 filled() const { return base + STAGES * STAGE_BYTES + 16 * stage; }
    __device__ u32 emptied() const { return filled() + 8; }
    __device__ void advance() {
        if (++stage == STAGES) stage = 0, parity ^= 1;
    }

    /* This warp has done with the stage. */
    __device__ void release() const {
        const int lane = rd_local_id() % 32;
        if (CLUSTER == 1 && lane == 0) barrier_arrive(emptied());
        if (CLUSTER > 1 && lane < CLUSTER) barrier_arrive_in(lane, emptied());
    }
};

/* Calls visit(tile, work) for each of this group's. All groups of a cluster take as many, though one's may lie outside
 * C. */
template <class Visit> RD_FUNCTION void for_each_tile(const rd_tiling &tiling, Visit visit) {
    const u32 count = tiling.tiles_down * tiling.tiles_across * tiling.items;
    for (u32 number = (u32)rd_group_id() / CLUSTER; number < count; number += (u32)rd_group_count() / CLUSTER) {
        const place whole = tile_at<CLUSTER * TILE_ROWS, TILE_COLUMNS>(tiling, number);
        if (has_any_stored<CLUSTER * TILE_ROWS, TILE_COLUMNS>(tiling, whole))
            visit(place{whole.item, whole.row + (int)rd_group_id() % CLUSTER * TILE_ROWS, whole.column},
                  work_of<CLUSTER * TILE_ROWS, TILE_COLUMNS, STEP>(tiling, whole));
    }
}

/* Copies one step of the panel that starts at `line`, for so many GROUPS. `input` is panels or a tensor map. */
template <int FROM, int GROUPS>
RD_FUNCTION void fetch(u32 to, u32 barrier, const void *input, i64 panel_bytes, int member_panels, int member, int line,
                       int step) {
    const u16 mask = (1 << GROUPS) - 1;
    if (FROM == RD_FROM_PANELS) {
        const i64 panel = (i64)member * member_panels + line / RD_PANEL_LINES;
        const u8 *from = (const u8 *)input + panel * panel_bytes + (i64)step * PANEL_BYTES;
        if (GROUPS == 1) copy_bulk(to, from, PANEL_BYTES, barrier);
        else copy_bulk(to, from, PANEL_BYTES, barrier, mask);
    } else {
        const int depth = step * STEP, plane = member_panels ? member : 0;
        const int3 corner = FROM == RD_FROM_ALONG ? int3{depth, line, plane} : int3{line, depth, plane};
        if (GROUPS == 1) copy_box(to, input, corner, barrier);
        else copy_box(to, input, corner, barrier, mask);
    }
}

RD_FUNCTION void produce(const rd_tiling &tiling, cursor at, const void *a, const void *b) {
    for_each_tile(tiling, [&](place tile, tile_work work) {
        RD_UNROLL_BY(1)
        for (int step = work.first; step < work.first + work.count; step++, at.advance()) {
            barrier_wait(at.emptied(), at.parity ^ 1);
            barrier_expect(at.filled(), STAGE_BYTES);
            RD_UNROLL
            for (int i = 0; i < A_PANELS; i++)
                fetch<A_FROM, 1>(at.panel(i), at.filled(), a, tiling.panel_bytes, tiling.a_panels, work.member,
                                 tile.row + i * RD_PANEL_LINES, step);
            RD_UNROLL
            for (int first = 0; first < B_PANELS; first += CLUSTER) {
                const int i = first + (u32)rd_group_id() % CLUSTER;
                fetch<B_FROM, CLUSTER>(at.panel(A_PANELS + i), at.filled(), b, tiling.panel_bytes, tiling.b_panels,
                                       work.member, tile.column + i * RD_PANEL_LINES, step);
            }
        }
    });
    /* A group must outlive the last arrival from the rest of its cluster. */
    for (int i = 0; CLUSTER > 1 && i < STAGES; i++, at.advance()) barrier_wait(at.emptied(), at.parity ^ 1);
}

/* sum_steps(sums, at, steps, panel) multiplies that panel of A by B, for so many stages, and releases them. */
template <class Sum>
RD_FUNCTION void multiply_tiles(const rd_tiling &tiling, const void *a, const void *b, result_real *c, Sum sum_steps) {
    const int role = __shfl_sync(~0U, rd_local_id() / WARPGROUP, 0); /* tells the compiler that it is uniform */
    cursor at = {(shared_address(rd_dynamic_shared) + SWIZZLE_PERIOD - 1) & -SWIZZLE_PERIOD, 0, 0};
    if (rd_local_id() == 0) {
        for (cursor each = at; each.parity == 0; each.advance()) {
            barrier_init(each.filled(), 1);
            barrier_init(each.emptied(), CLUSTER * A_PANELS * WARPGROUP / 32);
        }
        publish_barriers();
    }
    if (CLUSTER > 1) cluster_barrier();
    else rd_barrier();
    if (role == A_PANELS) {
        if (A_PANELS > 1) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        if (rd_local_id() % WARPGROUP == 0) produce(tiling, at, a, b);
    } else {
        if (A_PANELS > 1) asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        for_each_tile(tiling, [&](place tile, tile_work work) {
            warpgroup_sums sums;
            tile.row += rd_local_id() / 32 * 16;
            prefetch_result<16, TILE_COLUMNS>(tiling, c, tile);
            sum_steps(sums, at, work.count, role);
            update_result<1, 2>(tiling, c, tile, sums);
        });
    }
}

#endif
