#include "blas/level3/tensor/tensor.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "blas/level3/tensor/piece.h"
#include "device/cuda/tensor_map.h"

enum {
    SHALLOWEST_SPLIT = 128,           /* a shorter sum of floats errs too little to hide the split's own error */
    SMALLEST_MAPPED_RESULT = 48 * 48, /* less would leave most of a tile empty */
    LARGE_TILE = 128,
    LEAST_SLICE = 256,
    LEAST_SLICE_OF_HALVES = 1024
};

/* A large product takes the medium tiles if the last round of large ones would leave much of the device idle. Those of
 * wgmma are far slower, and win only where half of each large one would be empty. */
static const char *size_class_of(const raddle_device *device, const rd_gemm *gemm, const rd_source *sources) {
    const char *size_class = rd_gemm_size_class(gemm);
    if (strcmp(size_class, "large") != 0) return size_class;
    if (sources == rd_gemm_wgmma_sources)
        return rd_min(gemm->c.layout.rows, gemm->c.layout.columns) <= LARGE_TILE ? "medium" : size_class;
    const int64_t down = rd_divide_up(gemm->c.layout.rows, LARGE_TILE);
    const int64_t across = rd_divide_up(gemm->c.layout.columns * rd_parts_of(gemm), LARGE_TILE);
    const int64_t tiles = rd_count_tiles(gemm, down, across);
    return 4 * tiles < 3 * rd_round_up(tiles, raddle_device_describe(device)->compute_units) ? "medium" : size_class;
}

static raddle_status choose_product(rd_queue *queue, const rd_gemm *gemm, const rd_source *sources, rd_plan *plan) {
    char constants[96] = "";
    const raddle_type type = gemm->a.type;
    if (rd_is_16_bit(type))
        (void)snprintf(constants, sizeof constants, "#define WIDE_RESULT %d\n#define A_FROM %d\n#define B_FROM %d",
                       gemm->c.type != type, plan->from[0], plan->from[1]);
    const rd_build build = {raddle_type_name(type), size_class_of(queue->device, gemm, sources), constants};
    return rd_kernel_get(queue->device, &sources[type], "multiply", &build, &plan->product);
}

/* If `flag` is not empty, this does nothing unless that is set. */
static raddle_status multiply_floats_if(rd_queue *queue, const rd_piece *piece, rd_buffer flag) {
    rd_plan plan = {.more = {RD_BUFFER(flag)}, .more_count = 1, .flag = flag};
    RD_TRY(choose_product(queue, piece->gemm, rd_gemm_fma_sources, &plan));
    return rd_run_piece(queue, piece, &plan);
}

static raddle_status multiply_floats(rd_queue *queue, const rd_piece *piece) {
    return multiply_floats_if(queue, piece, (rd_buffer){0});
}

/* Only the packing finds out whether the values can be split, and the host does not wait to hear. So both ways are
 * queued, and a flag on the device lets one of them through. */
static raddle_status multiply_parts(rd_queue *queue, const rd_piece *piece) {
    RD_TRY(rd_queue_reserve_slot(queue, RD_FLAG_SLOT, sizeof(u32)));
    const rd_buffer unfit = queue->scratch[RD_FLAG_SLOT];
    RD_TRY(rd_fill(queue, &unfit, 0, 0, sizeof(u32)));
    rd_plan plan = {.more = {RD_BUFFER(unfit)}, .more_count = 1, .splits = true, .flag = unfit};
    RD_TRY(choose_product(queue, piece->gemm, rd_gemm_split_sources, &plan));
    RD_TRY(rd_run_piece(queue, piece, &plan));
    return multiply_floats_if(queue, piece, unfit);
}

static raddle_status multiply_with_mma(rd_queue *queue, const rd_piece *piece) {
    rd_plan plan = {0};
    const bool is_double = rd_is_double(piece->gemm->a.type);
    RD_TRY(choose_product(queue, piece->gemm, is_double ? rd_gemm_dmma_sources : rd_gemm_mma_sources, &plan));
    return rd_run_piece(queue, piece, &plan);
}

/* Gives RD_FROM_PANELS if the copy engine cannot read this input where it lies. */
static int find_planes(const rd_piece *piece, int side, rd_planes *out) {
    const rd_operand input = rd_piece_input(piece, side);
    const rd_layout *layout = &input.layout;
    const rd_interval lines = piece->lines[side];
    const bool is_along = layout->column_step == 1;
    if (!rd_is_general(*layout) || (!is_along && layout->row_step != 1)) return RD_FROM_PANELS;
    *out = (rd_planes){.memory = input.memory,
                       .offset = layout->offset + lines.first * layout->row_step,
                       .width = is_along ? layout->columns : lines.count,
                       .lines = is_along ? lines.count : layout->columns,
                       .planes = rd_piece_planes(piece, side),
                       .line_step = is_along ? layout->row_step : layout->column_step,
                       .plane_step = layout->batch_step};
    if (!rd_can_map(out)) return RD_FROM_PANELS;
    return is_along ? RD_FROM_ALONG : RD_FROM_ACROSS;
}

static raddle_status multiply_with_wgmma(rd_queue *queue, const rd_piece *piece) {
    rd_tensor_map maps[2] = {0};
    rd_plan plan = {.more = {RD_VALUE(maps[0]), RD_VALUE(maps[1])}, .more_count = 2};
    for (int side = 0; side < 2; side++) {
        rd_planes planes;
        plan.from[side] = find_planes(piece, side, &planes);
        if (plan.from[side] != RD_FROM_PANELS) RD_TRY(rd_map_planes(queue->device, &planes, &maps[side]));
    }
    RD_TRY(choose_product(queue, piece->gemm, rd_gemm_wgmma_sources, &plan));
    return rd_run_piece(queue, piece, &plan);
}

static raddle_status run_fma(rd_queue *queue, const rd_gemm *gemm) {
    return rd_in_pieces(queue, gemm, &(rd_piecework){multiply_floats, {sizeof(float), sizeof(float)}, LEAST_SLICE});
}

static raddle_status run_split(rd_queue *queue, const rd_gemm *gemm) {
    return rd_in_pieces(queue, gemm, &(rd_piecework){multiply_parts, {RD_SPLIT_BYTES, RD_SPLIT_BYTES}, LEAST_SLICE});
}

static raddle_status run_dmma(rd_queue *queue, const rd_gemm *gemm) {
    return rd_in_pieces(queue, gemm, &(rd_piecework){multiply_with_mma, {sizeof(double), sizeof(double)}, LEAST_SLICE});
}

static raddle_status run_mma(rd_queue *queue, const rd_gemm *gemm) {
    return rd_in_pieces(queue, gemm,
                        &(rd_piecework){multiply_with_mma, {sizeof(u16), sizeof(u16)}, LEAST_SLICE_OF_HALVES});
}

static int64_t packed_half_bytes(const rd_gemm *gemm, int side) {
    const rd_piece whole = {gemm, {{0, gemm->c.layout.rows}, {0, gemm->c.layout.columns}}, {0, gemm->batch}, 1};
    rd_planes unused;
    return find_planes(&whole, side, &unused) == RD_FROM_PANELS ? sizeof(u16) : 0;
}

static raddle_status run_wgmma(rd_queue *queue, const rd_gemm *gemm) {
    const rd_piecework work = {
        multiply_with_wgmma, {packed_half_bytes(gemm, 0), packed_half_bytes(gemm, 1)}, LEAST_SLICE_OF_HALVES};
    return rd_in_pieces(queue, gemm, &work);
}

static bool can_cut(const rd_gemm *gemm) {
    return gemm->a.layout.columns <= RD_DEEPEST_PIECE ||
           (rd_is_general(gemm->a.layout) && rd_is_general(gemm->b.layout));
}

static bool has_halves(const rd_gemm *gemm) { return rd_is_16_bit(gemm->a.type) && can_cut(gemm); }
static bool has_doubles(const rd_gemm *gemm) { return rd_is_double(gemm->a.type) && can_cut(gemm); }

static bool has_floats(const rd_gemm *gemm) {
    return (gemm->a.type == RADDLE_F32 || gemm->a.type == RADDLE_C32) && can_cut(gemm);
}

static bool can_split(const rd_gemm *gemm) {
    return gemm->may_split && has_floats(gemm) && gemm->a.layout.columns >= SHALLOWEST_SPLIT;
}

/* Whether each real that is packed gets at least `reuse` multiplications, and the product has as many as a cube of
 * this side. The figures below are where the portable kernel and each of these broke even on an H100. */
static bool repays_packing(const rd_gemm *gemm, double reuse, double side) {
    const double parts = (double)rd_parts_of(gemm), rows = (double)gemm->c.layout.rows;
    const double columns = parts * (double)gemm->c.layout.columns, depth = parts * (double)gemm->a.layout.columns;
    return rows * columns >= reuse * (rows + columns) &&
           rows * columns * depth * (double)gemm->batch >= side * side * side;
}

static bool is_worth_split(const rd_gemm *gemm) { return repays_packing(gemm, 128, 640); }
static bool is_worth_fma(const rd_gemm *gemm) { return repays_packing(gemm, 240, 900); }
static bool is_worth_dmma(const rd_gemm *gemm) { return repays_packing(gemm, 90, 360); }
static bool is_worth_mma(const rd_gemm *gemm) { return repays_packing(gemm, 32, 200); }

static bool is_worth_wgmma(const rd_gemm *gemm) {
    if (packed_half_bytes(gemm, 0) || packed_half_bytes(gemm, 1)) return is_worth_mma(gemm);
    return gemm->c.layout.rows * gemm->c.layout.columns >= SMALLEST_MAPPED_RESULT;
}

const rd_gemm_variant rd_gemm_split = {.name = "split",
                                       .needs = RD_CAN_WGMMA,
                                       .can_run = can_split,
                                       .is_worth = is_worth_split,
                                       .run = run_split,
                                       .sources = rd_gemm_split_sources};

const rd_gemm_variant rd_gemm_wgmma = {.name = "wgmma",
                                       .needs = RD_CAN_WGMMA,
                                       .can_run = has_halves,
                                       .is_worth = is_worth_wgmma,
                                       .run = run_wgmma,
                                       .sources = rd_gemm_wgmma_sources};

const rd_gemm_variant rd_gemm_mma = {.name = "mma",
                                     .needs = RD_CAN_MMA,
                                     .can_run = has_halves,
                                     .is_worth = is_worth_mma,
                                     .run = run_mma,
                                     .sources = rd_gemm_mma_sources};

const rd_gemm_variant rd_gemm_dmma = {.name = "dmma",
                                      .needs = RD_CAN_MMA,
                                      .can_run = has_doubles,
                                      .is_worth = is_worth_dmma,
                                      .run = run_dmma,
                                      .sources = rd_gemm_dmma_sources};

const rd_gemm_variant rd_gemm_fma = {.name = "fma",
                                     .needs = RD_CAN_MMA,
                                     .can_run = has_floats,
                                     .is_worth = is_worth_fma,
                                     .run = run_fma,
                                     .sources = rd_gemm_fma_sources};
