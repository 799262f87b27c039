#include "search/lists/pieces.h"

#include <string.h>

#include "base/memory.h"

#define TASK_BYTES (128 * RD_KIB)

int64_t rd_piece_array_bytes(const rd_lists *lists, int array, int64_t blocks) {
    switch (array) {
    case RD_PIECE_BLOCKS: return blocks * rd_block_bytes(&lists->shape);
    case RD_PIECE_WHOLE: return blocks * RD_BLOCK_SLOTS * rd_lists_whole_bytes(lists);
    case RD_PIECE_IDS: return blocks * RD_BLOCK_SLOTS * (int64_t)sizeof(int64_t);
    case RD_PIECE_OWNERS: return blocks * (int64_t)sizeof(uint32_t);
    default: return lists->arena.list_count * (int64_t)sizeof(rd_extent);
    }
}

int64_t rd_piece_block_bytes(const rd_lists *lists) {
    int64_t bytes = 0;
    for (int array = 0; array < RD_PIECE_EXTENTS; array++) bytes += rd_piece_array_bytes(lists, array, 1);
    return bytes;
}

void rd_piece_free(raddle_device *scanner, rd_piece *piece) {
    for (int array = 0; array < RD_PIECE_ARRAYS; array++) rd_pinned_free(scanner, &piece->arrays[array]);
}

raddle_status rd_cutter_start(rd_cutter *cutter, const rd_lists *lists, const rd_ranking *ranking,
                              const rd_probing *probing) {
    *cutter = (rd_cutter){lists, ranking->row_ids ? rd_buffer_memory(ranking->row_ids) : NULL,
                          probing->allowed ? rd_buffer_memory(probing->allowed) : NULL,
                          .is_probed = rd_allocate(lists->arena.list_count, sizeof(bool))};
    if (!cutter->is_probed) return RADDLE_NO_MEMORY;
    const int64_t *nearest = probing->nearest ? rd_buffer_memory(probing->nearest) : NULL;
    cutter->is_probed[0] = !nearest;
    for (int64_t at = 0; nearest && at < ranking->count * probing->probes; at++)
        if (nearest[at] >= 0) cutter->is_probed[nearest[at]] = true;
    for (int64_t list = 0; list < lists->arena.list_count; list++)
        if (cutter->is_probed[list]) cutter->blocks += rd_blocks_for(lists->arena.runs[list].size);
    cutter->blocks_left = cutter->blocks;
    return RADDLE_OK;
}

/* Fills in where each list lies in the piece, and whose each block is. */
static void lay_out(rd_cutter *cutter, rd_piece *piece) {
    const rd_arena *arena = &cutter->lists->arena;
    rd_extent *extents = (rd_extent *)piece->arrays[RD_PIECE_EXTENTS].data;
    uint32_t *owners = (uint32_t *)piece->arrays[RD_PIECE_OWNERS].data;
    memset(extents, 0, (size_t)arena->list_count * sizeof *extents);
    memset(piece->classes, 0, sizeof piece->classes);
    for (int64_t filled = 0; filled < piece->blocks;) {
        const int64_t list = cutter->list, length = cutter->is_probed[list] ? rd_blocks_for(arena->runs[list].size) : 0;
        const int64_t taken = rd_min(length - cutter->block, piece->blocks - filled);
        extents[list] = (rd_extent){(u32)filled, (u32)taken};
        rd_count_length(piece->classes, (uint32_t)taken);
        for (int64_t i = 0; i < taken; i++) owners[filled++] = (uint32_t)list;
        cutter->block += taken;
        if (cutter->block == length) cutter->list++, cutter->block = 0;
    }
}

typedef struct {
    rd_cutter cutter; /* as it was before the piece */
    const rd_piece *piece;
    int64_t task_blocks;
} copying;

/* Where a block of the piece lies among the lists. */
static const uint32_t *source_of(const copying *job, int64_t block) {
    const rd_lists *lists = job->cutter.lists;
    const uint32_t list = ((const uint32_t *)job->piece->arrays[RD_PIECE_OWNERS].data)[block];
    const rd_extent extent = ((const rd_extent *)job->piece->arrays[RD_PIECE_EXTENTS].data)[list];
    const int64_t before = list == job->cutter.list ? job->cutter.block : 0;
    const int64_t number = lists->arena.runs[list].first + before + block - extent.first;
    return (const uint32_t *)rd_buffer_memory(&lists->arena.blocks) + number * lists->shape.columns * RD_BLOCK_SLOTS;
}

static void copy_block(const copying *job, int64_t block) {
    const rd_cutter *cutter = &job->cutter;
    const rd_list_shape *shape = &cutter->lists->shape;
    const rd_pinned *arrays = job->piece->arrays;
    const int64_t whole_bytes = rd_lists_whole_bytes(cutter->lists), first_slot = block * RD_BLOCK_SLOTS;
    const int64_t column = (int64_t)(shape->words + RD_SLOT_ROW) * RD_BLOCK_SLOTS;
    const char *whole = rd_buffer_memory(&cutter->lists->whole);
    const uint32_t *from = source_of(job, block);
    uint32_t *to = (uint32_t *)arrays[RD_PIECE_BLOCKS].data + first_slot * shape->columns;
    memcpy(to, from, (size_t)rd_block_bytes(shape));
    for (int64_t i = 0; i < RD_BLOCK_SLOTS; i++) {
        const int64_t row = from[column + i], slot = first_slot + i;
        const bool is_wanted = row < shape->rows && (!cutter->allowed || cutter->allowed[row / 32] >> row % 32 & 1);
        to[column + i] = is_wanted ? (uint32_t)slot : RD_NO_ROW;
        if (!is_wanted) continue;
        ((int64_t *)arrays[RD_PIECE_IDS].data)[slot] = cutter->row_ids ? cutter->row_ids[row] : row;
        if (whole_bytes)
            memcpy(arrays[RD_PIECE_WHOLE].data + slot * whole_bytes, whole + row * whole_bytes, (size_t)whole_bytes);
    }
}

static void copy_blocks(void *context, int64_t task) {
    const copying *job = context;
    const int64_t first = task * job->task_blocks, end = rd_min(first + job->task_blocks, job->piece->blocks);
    for (int64_t block = first; block < end; block++) copy_block(job, block);
}

raddle_status rd_cut_piece(rd_cutter *cutter, raddle_device *scanner, int64_t most_blocks, rd_piece *out) {
    const rd_lists *lists = cutter->lists;
    out->blocks = rd_min(most_blocks, cutter->blocks_left);
    for (int array = 0; array < RD_PIECE_ARRAYS; array++)
        RD_TRY(rd_pinned_reserve(scanner, &out->arrays[array], rd_piece_array_bytes(lists, array, out->blocks), 0));
    copying job = {*cutter, out, rd_divide_up(TASK_BYTES, rd_piece_block_bytes(lists))};
    lay_out(cutter, out);
    rd_pool_run(rd_device_pool(lists->device), rd_divide_up(out->blocks, job.task_blocks), copy_blocks, &job);
    cutter->blocks_left -= out->blocks;
    return RADDLE_OK;
}
