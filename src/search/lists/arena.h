/* The memory of inverted lists: one buffer of blocks, in which each list has a run. A list that outgrows its run moves
 * to the buffer's end; when that is used up, all move to a new buffer. A list's rows fill its first slots. */
#ifndef RD_SEARCH_LISTS_ARENA_H
#define RD_SEARCH_LISTS_ARENA_H

#include "base/sizes.h"
#include "device/kernel.h"
#include "search/lists/kernels/blocks.h"

typedef struct {
    uint32_t first, room; /* blocks */
    uint32_t size;        /* rows */
} rd_list_run;

/* The lists whose numbers of blocks have the same highest bit. */
typedef struct {
    int64_t lists, blocks, longest;
} rd_length_class;

enum { RD_LENGTH_CLASSES = 32 };

static inline void rd_count_length(rd_length_class *classes, uint32_t blocks) {
    rd_length_class *class = &classes[__builtin_clz(blocks | 1)];
    class->lists++, class->blocks += blocks;
    class->longest = rd_max(class->longest, blocks);
}

/* All zeros may be freed. */
typedef struct {
    int64_t list_count, used_blocks;
    rd_list_run *runs;
    uint32_t *host_owners;
    rd_length_class classes[RD_LENGTH_CLASSES];
    rd_buffer blocks, extents;
    rd_buffer places, owners; /* each row's slot, and each block's list */
} rd_arena;

static inline int64_t rd_blocks_for(int64_t rows) { return rd_divide_up(rows, RD_BLOCK_SLOTS); }
static inline int64_t rd_block_bytes(const rd_list_shape *shape) {
    return (int64_t)shape->columns * RD_BLOCK_SLOTS * 4;
}

/* Makes empty lists. */
raddle_status rd_arena_start(rd_arena *arena, rd_queue *queue, const rd_list_shape *shape);
void rd_arena_free(rd_arena *arena, raddle_device *device);

/* Says where the lists lie once `blocks` has been loaded with them in order, each in as few blocks as hold it. */
raddle_status rd_arena_adopt(rd_arena *arena, rd_queue *queue, rd_list_shape *shape, const uint32_t *sizes);

/* Gives each list room for `added` more rows, or none if that is NULL, in memory that may be written. So must the
 * places be. */
raddle_status rd_arena_make_room(rd_arena *arena, rd_queue *queue, rd_list_shape *shape, const uint32_t *added);

/* Moves to a smaller buffer, if the lists take less than half of theirs. */
raddle_status rd_arena_trim(rd_arena *arena, rd_queue *queue, rd_list_shape *shape);

/* Adds `sign` times `rows` to each list's size. */
raddle_status rd_arena_resize(rd_arena *arena, rd_queue *queue, const uint32_t *rows, int sign);

/* Queues move_slots for single slots. */
raddle_status rd_arena_move(const rd_arena *arena, rd_queue *queue, const rd_list_shape *shape, int64_t count,
                            const rd_buffer *sources, const rd_buffer *targets);

/* The list in whose rows `slot` lies, or -1. A damaged file may name any slot. */
int64_t rd_arena_list_of(const rd_arena *arena, uint32_t slot);

/* No `count` lists have more blocks than this. */
int64_t rd_arena_most_blocks(const rd_arena *arena, int64_t count);

#endif
