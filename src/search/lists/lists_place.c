/* Once every list's growth is known, room is made for all of an addition's rows, and they go to their slots. */
#include "base/memory.h"
#include "search/dense.h"
#include "search/frame.h"
#include "search/lists/lists.h"

static int64_t list_of(const rd_lists *lists, const uint32_t *nearest, int64_t row) {
    return nearest && nearest[row] < lists->shape.lists ? nearest[row] : 0;
}

/* A counting sort by list, so that neighbouring threads fill neighbouring slots. */
static raddle_status choose_slots(const rd_lists *lists, rd_queue *queue, rd_addition *addition,
                                  const uint32_t *nearest) {
    const rd_arena *arena = &lists->arena;
    uint32_t *sources = rd_allocate_aligned((2 * addition->count + arena->list_count) * (int64_t)sizeof(uint32_t));
    if (!sources) return RADDLE_NO_MEMORY;
    uint32_t *targets = sources + addition->count, *next = targets + addition->count;
    for (int64_t list = 0, at = 0; list < arena->list_count; list++) {
        next[list] = (uint32_t)at;
        for (uint32_t i = 0; i < addition->added[list]; i++)
            targets[at++] = arena->runs[list].first * RD_BLOCK_SLOTS + arena->runs[list].size + i;
    }
    for (int64_t row = 0; row < addition->count; row++) sources[next[list_of(lists, nearest, row)]++] = (uint32_t)row;
    raddle_status status = rd_buffer_of(queue, sources, addition->count, sizeof *sources, &addition->sources);
    if (status == RADDLE_OK)
        status = rd_buffer_of(queue, targets, addition->count, sizeof *targets, &addition->targets);
    free(sources);
    return status;
}

static raddle_status queue_filling(const rd_lists *lists, rd_queue *queue, const rd_kernel *fill, u32 first,
                                   const rd_addition *addition) {
    const u32 count = (u32)addition->count;
    if (count == 0) return RADDLE_OK;
    return rd_launch(queue, fill, rd_groups_for(fill, count), RD_ROWS_VIEW(lists), RD_VALUE(first), RD_VALUE(count),
                     RD_BUFFER(addition->targets), RD_BUFFER(addition->sources), RD_BUFFER(addition->staged));
}

static raddle_status round_again(rd_lists *lists, rd_queue *queue, const rd_kernel *fill, const float *centre,
                                 const rd_addition *rows) {
    RD_TRY(rd_lists_set(lists, queue, NULL, centre, NULL));
    return queue_filling(lists, queue, fill, 0, rows);
}

/* A single list of whole vectors learns nothing. It follows its data by rounding all rows about a new centre, once as
 * many have come as the last was fitted to. */
static raddle_status refit(rd_lists *lists, rd_queue *queue, const rd_kernel *fill, int64_t added) {
    const int64_t held = lists->shape.rows;
    lists->until_refit = rd_min(lists->until_refit, held) - added;
    if (lists->spec.kind != RD_WHOLE || lists->shape.lists || lists->until_refit > 0) return RADDLE_OK;
    rd_addition again = {.count = held, .targets = lists->arena.places};
    uint32_t *rows = rd_allocate(held, sizeof *rows);
    float *centre = rd_allocate(lists->shape.dim, sizeof *centre);
    for (int64_t row = 0; row < held && rows; row++) rows[row] = (uint32_t)row;
    const rd_padded_rows all = {&lists->whole, held + added, lists->shape.storage, lists->shape.depth};
    raddle_status status = rows && centre ? rd_find_centre(queue, &all, lists->shape.dim, centre) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK) status = rd_buffer_of(queue, rows, held, sizeof *rows, &again.sources);
    if (status == RADDLE_OK) status = RD_OVERWRITE(queue, round_again(lists, queue, fill, centre, &again));
    status = rd_queue_settle(queue, status);
    if (status == RADDLE_OK) lists->until_refit = held + added;
    rd_buffer_free(lists->device, &again.sources);
    free(rows);
    free(centre);
    return status;
}

static raddle_status fill_slots(rd_lists *lists, rd_queue *queue, rd_addition *addition, const uint32_t *nearest) {
    const rd_kernel *fill;
    addition->added = rd_allocate(lists->arena.list_count, sizeof *addition->added);
    if (!addition->added) return RADDLE_NO_MEMORY;
    for (int64_t row = 0; row < addition->count; row++) addition->added[list_of(lists, nearest, row)]++;
    RD_TRY(rd_kernel_get(lists->device, &rd_slots_source, "move_slots", NULL, &fill)); /* for taking them out */
    RD_TRY(rd_kernel_get(lists->device, &rd_slots_source, "fill_slots", NULL, &fill));
    RD_TRY(rd_arena_make_room(&lists->arena, queue, &lists->shape, addition->added));
    RD_TRY(refit(lists, queue, fill, addition->count));
    RD_TRY(choose_slots(lists, queue, addition, nearest));
    return queue_filling(lists, queue, fill, lists->shape.rows, addition);
}

raddle_status rd_addition_place(rd_lists *lists, rd_queue *queue, rd_addition *addition, const uint32_t *nearest) {
    if (lists->has_slots) RD_TRY(fill_slots(lists, queue, addition, nearest));
    addition->is_placed = true;
    lists->shape.rows += (u32)addition->count;
    if (lists->has_slots) RD_TRY(rd_arena_resize(&lists->arena, queue, addition->added, 1));
    RD_TRY(rd_queue_finish(queue));
    rd_buffer_free(lists->device, &addition->staged);
    return RADDLE_OK;
}

static raddle_status take_out(rd_lists *lists, rd_queue *queue, const rd_addition *addition) {
    lists->shape.rows -= (u32)addition->count;
    if (!lists->has_slots) return RADDLE_OK;
    RD_TRY(rd_arena_resize(&lists->arena, queue, addition->added, -1));
    RD_TRY(rd_fill(queue, &addition->sources, 0, 0xff, addition->sources.bytes));
    return rd_arena_move(&lists->arena, queue, &lists->shape, addition->count, &addition->sources, &addition->targets);
}

raddle_status rd_addition_end(rd_lists *lists, rd_queue *queue, rd_addition *addition, raddle_status status) {
    rd_failure kept;
    rd_keep_failure(&kept, status);
    if (status != RADDLE_OK && addition->is_placed) (void)RD_OVERWRITE(queue, take_out(lists, queue, addition));
    (void)rd_queue_finish(queue);
    rd_buffer *const buffers[] = {&addition->staged, &addition->sources, &addition->targets};
    for (int i = 0; i < RD_COUNT(buffers); i++) rd_buffer_free(lists->device, buffers[i]);
    free(addition->added);
    return rd_restore_failure(&kept);
}

raddle_status rd_lists_hold(rd_lists *lists, rd_queue *queue, const rd_buffer *vectors, int64_t count) {
    rd_addition addition = {.count = count};
    lists->whole = (rd_buffer){vectors->handle, 0, true}; /* which is neither freed nor counted */
    RD_TRY(rd_buffer_create(lists->device, count, sizeof(u32), &lists->arena.places));
    return rd_addition_end(lists, queue, &addition, rd_addition_place(lists, queue, &addition, NULL));
}
