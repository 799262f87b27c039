#include "blas/level3/tensor/piece.h"

#include "base/error.h"
#include "base/sizes.h"
#include "blas/level3/tensor/tensor.h"
#include "device/backend.h"

enum { PACKERS_ON_UNIT = 16 };

rd_operand rd_piece_input(const rd_piece *piece, int side) {
    rd_operand input = side ? rd_operand_transposed(piece->gemm->b) : piece->gemm->a;
    input.layout.offset += piece->members.first * input.layout.batch_step;
    return input;
}

int64_t rd_piece_planes(const rd_piece *piece, int side) {
    return (side ? &piece->gemm->b : &piece->gemm->a)->layout.batch_step ? piece->members.count : 1;
}

static i32 bounded(int64_t distance) { return (i32)rd_clamp(distance, -RD_LARGEST_SIDE, RD_LARGEST_SIDE); }

static rd_reach reach_of(const rd_piece *piece, int side) {
    const rd_layout input = rd_piece_input(piece, side).layout;
    const int64_t first = piece->lines[side].first;
    if (rd_is_general(input) || (input.flags & RD_MIRRORED)) return (rd_reach){RD_LARGEST_SIDE, RD_LARGEST_SIDE};
    return (rd_reach){bounded(input.below - first), bounded(input.above + first)};
}

/* All that does not depend on the kernel. */
static rd_tiling tiling_of(const rd_piece *piece) {
    const rd_gemm *gemm = piece->gemm;
    const rd_layout *c = &gemm->c.layout;
    const rd_interval rows = piece->lines[0], columns = piece->lines[1];
    const i32 diagonal = bounded(rows.first - columns.first);
    return (rd_tiling){.offset = c->offset + piece->members.first * piece->slices * c->batch_step +
                                 rows.first * c->row_step + columns.first,
                       .row_step = c->row_step,
                       .item_step = c->batch_step,
                       .rows = (i32)rows.count,
                       .columns = (i32)columns.count,
                       .below = c->flags & RD_UPPER ? -diagonal : RD_LARGEST_SIDE,
                       .above = c->flags & RD_LOWER ? diagonal : RD_LARGEST_SIDE,
                       .real_diagonal = c->flags & RD_HERMITIAN ? diagonal : RD_LARGEST_SIDE,
                       .depth = (i32)(gemm->a.layout.columns * rd_parts_of(gemm)),
                       .a_reach = reach_of(piece, 0),
                       .b_reach = reach_of(piece, 1),
                       .items = (u32)(piece->members.count * piece->slices),
                       .slices = (u32)piece->slices,
                       .alpha = rd_factor_of(gemm->alpha, gemm->a.type),
                       .beta = rd_factor_of(gemm->beta, gemm->a.type)};
}

static raddle_status pack(rd_queue *queue, const rd_piece *piece, const rd_plan *plan, const int64_t panels[2],
                          const rd_tiling *tiling) {
    const rd_gemm *gemm = piece->gemm;
    rd_packing inputs[2];
    int64_t blocks = 0;
    for (int side = 0; side < 2; side++) {
        const rd_interval lines = piece->lines[side];
        const int64_t members = plan->from[side] == RD_FROM_PANELS ? rd_piece_planes(piece, side) : 0;
        inputs[side] = (rd_packing){rd_piece_input(piece, side).layout, lines.first, lines.first + lines.count,
                                    panels[side], members};
        RD_TRY(rd_queue_reserve_slot(queue, RD_PANEL_SLOT + side, members * panels[side] * tiling->panel_bytes));
        blocks += members * panels[side] * rd_divide_up(tiling->depth, RD_BLOCK_DEPTH);
    }
    if (blocks == 0) return RADDLE_OK;
    const rd_kernel *kernel;
    RD_TRY(rd_typed_kernel(queue->device, rd_gemm_repack_sources, gemm->a.type, plan->splits ? "pack_parts" : "pack",
                           NULL, &kernel));
    const int64_t groups = rd_min(blocks, (int64_t)PACKERS_ON_UNIT * queue->device->info.compute_units);
    return rd_launch(queue, kernel, groups, RD_VALUE(inputs[0]), RD_VALUE(inputs[1]), RD_BUFFER(gemm->a.memory),
                     RD_BUFFER(gemm->b.memory), RD_BUFFER(queue->scratch[RD_PANEL_SLOT]),
                     RD_BUFFER(queue->scratch[RD_PANEL_SLOT + 1]), RD_BUFFER(plan->flag));
}

raddle_status rd_run_piece(rd_queue *queue, const rd_piece *piece, const rd_plan *plan) {
    const rd_gemm *gemm = piece->gemm;
    const int64_t cluster = rd_kernel_parameter(plan->product, "CLUSTER", 0); /* only resident groups have one */
    const int64_t tile_rows = rd_kernel_parameter(plan->product, "TILE_ROWS", 0) * rd_max(cluster, 1);
    const int64_t tile_columns = rd_kernel_parameter(plan->product, "TILE_COLUMNS", 0);
    const int64_t down = rd_divide_up(piece->lines[0].count, tile_rows);
    const int64_t across = rd_divide_up(piece->lines[1].count * rd_parts_of(gemm), tile_columns);
    const int64_t panels[2] = {down * tile_rows / RD_PANEL_LINES, across * tile_columns / RD_PANEL_LINES};
    const int64_t real_bytes = plan->splits ? RD_SPLIT_BYTES : raddle_type_bytes(gemm->a.type) / rd_parts_of(gemm);

    rd_tiling tiling = tiling_of(piece);
    tiling.tiles_down = (u32)down;
    tiling.tiles_across = (u32)across;
    tiling.a_panels = rd_piece_planes(piece, 0) > 1 ? (i32)panels[0] : 0;
    tiling.b_panels = rd_piece_planes(piece, 1) > 1 ? (i32)panels[1] : 0;
    tiling.panel_bytes = RD_PANEL_LINES * rd_round_up(tiling.depth, RD_BLOCK_DEPTH) * real_bytes;
    RD_TRY(pack(queue, piece, plan, panels, &tiling));

    const int64_t tiles = down * across * tiling.items;
    const int64_t groups = cluster ? cluster * rd_clamp(queue->device->info.compute_units / cluster, 1, tiles) : tiles;
    const rd_argument arguments[] = {RD_VALUE(tiling),
                                     RD_BUFFER(queue->scratch[RD_PANEL_SLOT]),
                                     RD_BUFFER(queue->scratch[RD_PANEL_SLOT + 1]),
                                     RD_BUFFER(gemm->c.memory),
                                     plan->more[0],
                                     plan->more[1]};
    return rd_launch_array(queue, plan->product, groups, arguments,
                           RD_COUNT(arguments) - RD_COUNT(plan->more) + plan->more_count);
}
