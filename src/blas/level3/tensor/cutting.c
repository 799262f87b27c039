/* Cuts a product: along its depth to fill the device, and into pieces to fit its memory. */
#include "base/error.h"
#include "base/sizes.h"
#include "blas/level3/scratch.h"
#include "blas/level3/tensor/piece.h"

enum {
    LARGEST_TILE = 256, /* along either side, of a whole cluster */
    SMALL_TILE_ROWS = 64,
    SMALL_TILE_COLUMNS = 128, /* what a compute unit takes when there is little to share out */
    MEMORY_FRACTION = 32,     /* panels take one part in so many of the device's memory, unless one tile needs more */
    MOST_BLOCKS = 1 << 26     /* of RD_PANEL_LINES squared, in the C of one piece */
};

/* In doubles, since a product of the caller's sizes may overflow. */
static bool is_too_large(const raddle_device *device, const rd_piece *piece, const rd_piecework *work) {
    const int64_t parts = rd_parts_of(piece->gemm);
    const double depth = (double)rd_round_up(piece->gemm->a.layout.columns * parts, RD_BLOCK_DEPTH);
    double bytes = 0, blocks = (double)piece->members.count;
    for (int side = 0; side < 2; side++) {
        if (piece->lines[side].count > RD_LARGEST_SIDE / 2) return true;
        const double lines = (double)rd_round_up(piece->lines[side].count * (side ? parts : 1), LARGEST_TILE);
        bytes += lines * depth * (double)(work->real_bytes[side] * rd_piece_planes(piece, side));
        blocks *= lines / RD_PANEL_LINES;
    }
    return bytes * MEMORY_FRACTION > (double)raddle_device_describe(device)->memory_bytes || blocks > MOST_BLOCKS;
}

/* Halves the batch, and then the longer side, until the piece fits. */
static rd_piece first_piece(const raddle_device *device, rd_piece piece, const rd_piecework *work) {
    while (is_too_large(device, &piece, work)) {
        rd_interval *longer = &piece.lines[piece.lines[1].count > piece.lines[0].count];
        if (piece.members.count > 1) piece.members.count = rd_divide_up(piece.members.count, 2);
        else if (longer->count > LARGEST_TILE) longer->count = rd_round_up(longer->count / 2, LARGEST_TILE);
        else break;
    }
    return piece;
}

/* Gives false if it had to start again. */
static bool advance(rd_interval *interval, int64_t step, int64_t end) {
    interval->first = interval->first + step < end ? interval->first + step : 0;
    interval->count = rd_min(step, end - interval->first);
    return interval->first > 0;
}

static raddle_status run_pieces(rd_queue *queue, const rd_piece *whole, const rd_piecework *work) {
    const rd_piece first = first_piece(queue->device, *whole, work);
    rd_piece piece = first;
    do RD_TRY(work->run(queue, &piece));
    while (advance(&piece.lines[0], first.lines[0].count, whole->lines[0].count) ||
           advance(&piece.lines[1], first.lines[1].count, whole->lines[1].count) ||
           advance(&piece.members, first.members.count, whole->members.count));
    return RADDLE_OK;
}

/* Parts of about equal depth, each added to the last. */
static raddle_status run_parts(rd_queue *queue, rd_gemm part, int64_t slices, const rd_piecework *work) {
    rd_layout *a = &part.a.layout, *b = &part.b.layout;
    const int64_t depth = a->columns;
    const int64_t step = rd_round_up(rd_divide_up(depth, rd_divide_up(depth, RD_DEEPEST_PIECE)), RD_BLOCK_DEPTH);
    const rd_piece whole = {&part, {{0, a->rows}, {0, b->columns}}, {0, part.batch}, slices};
    for (int64_t done = 0; done < depth; done += step) {
        a->columns = b->rows = rd_min(step, depth - done);
        RD_TRY(run_pieces(queue, &whole, work));
        a->offset += step * a->column_step;
        b->offset += step * b->row_step;
        part.beta = (raddle_scalar){1, 0};
    }
    return RADDLE_OK;
}

/* An input with zeros is not sliced, since a tile that skips those might have too few steps to share out. */
static int64_t count_slices(const raddle_device *device, const rd_gemm *gemm, const rd_piecework *work) {
    const rd_layout *c = &gemm->c.layout;
    if (!rd_is_general(gemm->a.layout) || !rd_is_general(gemm->b.layout)) return 1;
    const int64_t down = rd_divide_up(c->rows, SMALL_TILE_ROWS);
    const int64_t across = rd_divide_up(c->columns * rd_parts_of(gemm), SMALL_TILE_COLUMNS);
    const int64_t tiles = rd_count_tiles(gemm, down, across);
    const int64_t most = rd_min(gemm->a.layout.columns, RD_DEEPEST_PIECE / 2) / work->least_slice;
    return rd_max(rd_min(raddle_device_describe(device)->compute_units / tiles, most), 1);
}

raddle_status rd_in_pieces(rd_queue *queue, const rd_gemm *gemm, const rd_piecework *work) {
    const int64_t slices = count_slices(queue->device, gemm, work);
    const bool would_round_early = rd_is_16_bit(gemm->c.type) && gemm->a.layout.columns > RD_DEEPEST_PIECE;
    if (slices == 1 && !would_round_early) return run_parts(queue, *gemm, 1, work);
    rd_gemm sums;
    RD_TRY(rd_gemm_make_sums(queue, RD_SLOT_SLICES, gemm, slices, &sums));
    RD_TRY(run_parts(queue, sums, slices, work));
    return rd_gemm_add_sums(queue, gemm, &sums, slices);
}
