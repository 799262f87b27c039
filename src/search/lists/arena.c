#include "search/lists/arena.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "search/lists/lists.h"

#define MOST_BLOCKS ((int64_t)(RD_NO_ROW / RD_BLOCK_SLOTS))

enum { SOURCES_SLOT, TARGETS_SLOT };

static raddle_status publish_extents(rd_arena *arena, rd_queue *queue) {
    rd_extent extents[4096];
    memset(arena->classes, 0, sizeof arena->classes);
    for (int64_t first = 0; first < arena->list_count; first += RD_COUNT(extents)) {
        const int64_t count = rd_min(RD_COUNT(extents), arena->list_count - first);
        for (int64_t i = 0; i < count; i++) {
            extents[i] = (rd_extent){arena->runs[first + i].first, (u32)rd_blocks_for(arena->runs[first + i].size)};
            rd_count_length(arena->classes, extents[i].blocks);
        }
        RD_TRY(rd_upload(queue, &arena->extents, first * (int64_t)sizeof *extents, extents,
                         count * (int64_t)sizeof *extents));
    }
    return RADDLE_OK;
}

raddle_status rd_arena_start(rd_arena *arena, rd_queue *queue, const rd_list_shape *shape) {
    arena->list_count = rd_max(shape->lists, 1);
    arena->runs = rd_allocate(arena->list_count, sizeof *arena->runs);
    if (!arena->runs) return RADDLE_NO_MEMORY;
    RD_TRY(rd_buffer_create(queue->device, arena->list_count, sizeof(rd_extent), &arena->extents));
    return publish_extents(arena, queue);
}

void rd_arena_free(rd_arena *arena, raddle_device *device) {
    rd_buffer *const buffers[] = {&arena->blocks, &arena->extents, &arena->places, &arena->owners};
    for (int i = 0; i < RD_COUNT(buffers); i++) rd_buffer_free(device, buffers[i]);
    free(arena->runs);
    free(arena->host_owners);
    *arena = (rd_arena){0};
}

static raddle_status make_owners(rd_arena *arena, raddle_device *device, int64_t blocks) {
    arena->host_owners = rd_allocate(blocks, sizeof(uint32_t));
    if (!arena->host_owners) return RADDLE_NO_MEMORY;
    return rd_buffer_create(device, blocks, sizeof(uint32_t), &arena->owners);
}

/* Gives a list the next `room` blocks. */
static void take_run(rd_arena *arena, int64_t list, int64_t room) {
    arena->runs[list].first = (uint32_t)arena->used_blocks;
    arena->runs[list].room = (uint32_t)room;
    for (int64_t block = 0; block < room; block++) arena->host_owners[arena->used_blocks++] = (uint32_t)list;
}

static raddle_status publish_runs(rd_arena *arena, rd_queue *queue, int64_t first_block) {
    const int64_t size = sizeof(uint32_t);
    RD_TRY(rd_upload(queue, &arena->owners, first_block * size, arena->host_owners + first_block,
                     (arena->used_blocks - first_block) * size));
    return publish_extents(arena, queue);
}

static raddle_status check_blocks(int64_t blocks) {
    if (blocks <= MOST_BLOCKS) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "the vectors are too many: lists have at most %" PRId64 " slots in all",
                   MOST_BLOCKS * RD_BLOCK_SLOTS);
}

raddle_status rd_arena_adopt(rd_arena *arena, rd_queue *queue, rd_list_shape *shape, const uint32_t *sizes) {
    const int64_t blocks = arena->blocks.bytes / rd_block_bytes(shape);
    RD_TRY(check_blocks(blocks));
    RD_TRY(make_owners(arena, queue->device, blocks));
    for (int64_t list = 0; list < arena->list_count; list++) {
        arena->runs[list].size = sizes[list];
        take_run(arena, list, rd_blocks_for(sizes[list]));
    }
    shape->slots = (u32)(blocks * RD_BLOCK_SLOTS);
    return publish_runs(arena, queue, 0);
}

static raddle_status move_runs(const rd_arena *from, const rd_arena *to, rd_queue *queue, const rd_list_shape *shape,
                               u32 count, u32 run, const rd_buffer *sources, const rd_buffer *targets) {
    const rd_kernel *move;
    if (count == 0) return RADDLE_OK;
    RD_TRY(rd_kernel_get(queue->device, &rd_slots_source, "move_slots", NULL, &move));
    return rd_launch(queue, move, rd_groups_for(move, (int64_t)count * run), RD_VALUE(*shape), RD_VALUE(count),
                     RD_VALUE(run), RD_BUFFER(*sources), RD_BUFFER(*targets), RD_BUFFER(from->blocks),
                     RD_BUFFER(to->blocks), RD_BUFFER(to->places));
}

raddle_status rd_arena_move(const rd_arena *arena, rd_queue *queue, const rd_list_shape *shape, int64_t count,
                            const rd_buffer *sources, const rd_buffer *targets) {
    return move_runs(arena, arena, queue, shape, (u32)count, 1, sources, targets);
}

/* Even a new arena shares the old one's places and extents. */
static raddle_status move_blocks(const rd_arena *from, rd_arena *to, rd_queue *queue, const rd_list_shape *shape,
                                 const uint32_t *rooms, int64_t blocks) {
    const int64_t first_block = to->used_blocks;
    RD_TRY(move_runs(from, to, queue, shape, (u32)blocks, RD_BLOCK_SLOTS, &queue->scratch[SOURCES_SLOT],
                     &queue->scratch[TARGETS_SLOT]));
    for (int64_t list = 0; list < from->list_count; list++) {
        to->runs[list].size = from->runs[list].size;
        if (rooms[list]) take_run(to, list, rooms[list]);
    }
    return publish_runs(to, queue, first_block);
}

/* Gives a new run to each list that `rooms` has one for, which makes `blocks` in all. The arenas may be the same. */
static raddle_status move_lists(const rd_arena *from, rd_arena *to, rd_queue *queue, const rd_list_shape *shape,
                                const uint32_t *rooms, int64_t blocks) {
    const int64_t bytes = blocks * (int64_t)sizeof(uint32_t), first_block = to->used_blocks;
    RD_TRY(rd_queue_reserve_slot(queue, SOURCES_SLOT, bytes));
    RD_TRY(rd_queue_reserve_slot(queue, TARGETS_SLOT, bytes));
    uint32_t *sources = rd_allocate(2, bytes);
    if (!sources) return RADDLE_NO_MEMORY;
    uint32_t *targets = sources + blocks;
    for (int64_t list = 0, at = 0; list < from->list_count; list++)
        for (uint32_t block = 0; block < rooms[list]; block++, at++) {
            sources[at] = block < rd_blocks_for(from->runs[list].size) ? from->runs[list].first + block : RD_NO_ROW;
            targets[at] = (uint32_t)(first_block + at);
        }
    raddle_status status = rd_upload(queue, &queue->scratch[SOURCES_SLOT], 0, sources, bytes);
    if (status == RADDLE_OK) status = rd_upload(queue, &queue->scratch[TARGETS_SLOT], 0, targets, bytes);
    free(sources);
    RD_TRY(status);
    return shape->rows || from == to ? RD_OVERWRITE(queue, move_blocks(from, to, queue, shape, rooms, blocks))
                                     : rd_queue_settle(queue, move_blocks(from, to, queue, shape, rooms, blocks));
}

static int64_t blocks_needed(const rd_arena *arena, const uint32_t *added, int64_t list) {
    return rd_blocks_for((int64_t)arena->runs[list].size + (added ? added[list] : 0));
}

/* With `has_spare`, each list gets an eighth more than it needs, and so does the buffer's end. */
static raddle_status move_all(rd_arena *arena, rd_queue *queue, rd_list_shape *shape, const uint32_t *added,
                              bool has_spare, uint32_t *rooms) {
    int64_t blocks = 0;
    for (int64_t list = 0; list < arena->list_count; list++) {
        const int64_t needed = blocks_needed(arena, added, list);
        blocks += rooms[list] = (uint32_t)(needed + (has_spare ? needed / 8 : 0));
    }
    const int64_t capacity = blocks + (has_spare ? blocks / 8 : 0);
    RD_TRY(check_blocks(capacity));
    rd_arena next = {.list_count = arena->list_count, .extents = arena->extents, .places = arena->places};
    next.runs = rd_allocate(next.list_count, sizeof *next.runs);
    raddle_status status = next.runs ? make_owners(&next, queue->device, capacity) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK) status = rd_buffer_create(queue->device, capacity, rd_block_bytes(shape), &next.blocks);
    if (status == RADDLE_OK) status = move_lists(arena, &next, queue, shape, rooms, blocks);
    rd_arena old = status == RADDLE_OK ? *arena : next;
    old.extents = old.places = (rd_buffer){0};
    rd_arena_free(&old, queue->device);
    RD_TRY(status);
    *arena = next;
    shape->slots = (u32)(capacity * RD_BLOCK_SLOTS);
    return RADDLE_OK;
}

raddle_status rd_arena_make_room(rd_arena *arena, rd_queue *queue, rd_list_shape *shape, const uint32_t *added) {
    uint32_t *rooms = rd_allocate(arena->list_count, sizeof *rooms);
    if (!rooms) return RADDLE_NO_MEMORY;
    int64_t blocks = 0;
    for (int64_t list = 0; list < arena->list_count; list++) {
        const int64_t needed = blocks_needed(arena, added, list);
        if (needed > arena->runs[list].room) blocks += rooms[list] = (uint32_t)(needed + needed / 4);
    }
    raddle_status status = RADDLE_OK;
    if (arena->blocks.is_borrowed || arena->used_blocks + blocks > shape->slots / RD_BLOCK_SLOTS) {
        const bool is_growing = added && shape->rows > 0; /* one large addition gets no room to spare */
        status = move_all(arena, queue, shape, added, is_growing, rooms);
        if (status != RADDLE_OK && is_growing) status = move_all(arena, queue, shape, added, false, rooms);
    } else if (blocks > 0) {
        status = move_lists(arena, arena, queue, shape, rooms, blocks);
    }
    free(rooms);
    return status;
}

raddle_status rd_arena_trim(rd_arena *arena, rd_queue *queue, rd_list_shape *shape) {
    if (2 * rd_arena_most_blocks(arena, arena->list_count) >= shape->slots / RD_BLOCK_SLOTS) return RADDLE_OK;
    uint32_t *rooms = rd_allocate(arena->list_count, sizeof *rooms);
    const raddle_status status = rooms ? move_all(arena, queue, shape, NULL, true, rooms) : RADDLE_NO_MEMORY;
    free(rooms);
    return status;
}

raddle_status rd_arena_resize(rd_arena *arena, rd_queue *queue, const uint32_t *rows, int sign) {
    for (int64_t list = 0; list < arena->list_count; list++) arena->runs[list].size += (uint32_t)sign * rows[list];
    return publish_extents(arena, queue);
}

int64_t rd_arena_list_of(const rd_arena *arena, uint32_t slot) {
    if (slot / RD_BLOCK_SLOTS >= arena->used_blocks) return -1;
    const int64_t list = arena->host_owners[slot / RD_BLOCK_SLOTS];
    return slot - arena->runs[list].first * RD_BLOCK_SLOTS < arena->runs[list].size ? list : -1;
}

int64_t rd_arena_most_blocks(const rd_arena *arena, int64_t count) {
    int64_t blocks = 0;
    for (int i = 0; i < RD_COUNT(arena->classes) && count > 0; count -= arena->classes[i++].lists)
        blocks += rd_min(arena->classes[i].blocks, count * arena->classes[i].longest);
    return blocks;
}
