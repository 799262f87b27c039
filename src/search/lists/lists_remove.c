/* Each list fills its holes from its own end, so that no scan meets a dead row. */
#include "base/memory.h"
#include "search/dense.h"
#include "search/lists/lists.h"
#include "search/variants.h"

static bool is_set(const uint32_t *bits, int64_t at) { return bits[at / 32] >> at % 32 & 1; }

/* Sets a bit for each slot whose row goes. */
static raddle_status mark_slots(const rd_lists *lists, rd_queue *queue, const rd_removal *removal, uint32_t *marks,
                                rd_closing *closing) {
    uint32_t places[8192];
    for (int64_t row = 0, first = 0, end = 0; row < removal->before; row++) {
        if (row % 32 == 0 && !removal->marks[row / 32]) row += 31;
        if (!rd_is_removed(removal, row)) continue;
        if (row >= end) {
            first = row, end = rd_min(row + RD_COUNT(places), removal->before);
            RD_TRY(rd_download(queue, places, &lists->arena.places, first * (int64_t)sizeof *places,
                               (end - first) * (int64_t)sizeof *places));
        }
        const uint32_t slot = places[row - first];
        const int64_t list = rd_arena_list_of(&lists->arena, slot);
        if (list < 0 || is_set(marks, slot)) continue;
        marks[slot / 32] |= 1U << slot % 32;
        closing->lost[list]++;
    }
    return RADDLE_OK;
}

/* `slots` has room for three lists of `most`. */
static raddle_status plan_moves(const rd_arena *arena, rd_queue *queue, const uint32_t *marks, uint32_t *slots,
                                int64_t most, rd_closing *closing) {
    uint32_t *sources = slots, *targets = slots + most, *vacancies = slots + 2 * most;
    for (int64_t list = 0; list < arena->list_count; list++) {
        const uint32_t first = arena->runs[list].first * RD_BLOCK_SLOTS, end = first + arena->runs[list].size;
        for (uint32_t slot = end - closing->lost[list], hole = first; slot < end; slot++) {
            vacancies[closing->vacated++] = slot;
            if (is_set(marks, slot)) continue;
            while (!is_set(marks, hole)) hole++;
            sources[closing->moved] = slot;
            targets[closing->moved++] = hole++;
        }
    }
    RD_TRY(rd_buffer_of(queue, sources, closing->moved, sizeof *slots, &closing->sources));
    RD_TRY(rd_buffer_of(queue, targets, closing->moved, sizeof *slots, &closing->targets));
    RD_TRY(rd_buffer_of(queue, vacancies, closing->vacated, sizeof *slots, &closing->vacancies));
    RD_TRY(rd_buffer_create(queue->device, closing->vacated, sizeof *slots, &closing->nobody));
    return rd_fill(queue, &closing->nobody, 0, 0xff, closing->nobody.bytes);
}

raddle_status rd_closing_plan(rd_lists *lists, rd_queue *queue, const rd_removal *removal, rd_closing *out) {
    const int64_t most = removal->before - removal->after;
    const rd_kernel *kernel;
    *out = (rd_closing){0};
    RD_TRY(rd_kernel_get(lists->device, &rd_slots_source, "move_slots", NULL, &kernel));
    RD_TRY(rd_kernel_get(lists->device, &rd_slots_source, "renumber_slots", NULL, &kernel));
    RD_TRY(rd_kernel_get(lists->device, &rd_rows_source, "move_rows", NULL, &kernel));
    RD_TRY(rd_lists_reserve(lists, queue, lists->shape.rows));
    if (!lists->has_slots) return RADDLE_OK;
    RD_TRY(rd_arena_make_room(&lists->arena, queue, &lists->shape, NULL));
    out->lost = rd_allocate(lists->arena.list_count, sizeof *out->lost);
    uint32_t *marks = rd_allocate(lists->arena.used_blocks + 3 * most, sizeof *marks);
    raddle_status status = marks && out->lost ? mark_slots(lists, queue, removal, marks, out) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK)
        status = plan_moves(&lists->arena, queue, marks, marks + lists->arena.used_blocks, most, out);
    free(marks);
    return status;
}

void rd_closing_free(raddle_device *device, rd_closing *closing) {
    rd_buffer *const buffers[] = {&closing->sources, &closing->targets, &closing->nobody, &closing->vacancies};
    for (int i = 0; i < RD_COUNT(buffers); i++) rd_buffer_free(device, buffers[i]);
    free(closing->lost);
}

raddle_status rd_lists_remove(rd_lists *lists, rd_queue *queue, const rd_removal *removal, const rd_buffer *sources,
                              const rd_buffer *targets, const rd_closing *closing) {
    rd_arena *arena = &lists->arena;
    const u32 moves = (u32)removal->moves;
    if (lists->has_slots) {
        RD_TRY(rd_arena_move(arena, queue, &lists->shape, closing->moved, &closing->sources, &closing->targets));
        RD_TRY(rd_arena_move(arena, queue, &lists->shape, closing->vacated, &closing->nobody, &closing->vacancies));
        RD_TRY(rd_arena_resize(arena, queue, closing->lost, -1));
    }
    if (lists->has_slots && moves) {
        const rd_kernel *renumber;
        RD_TRY(rd_kernel_get(lists->device, &rd_slots_source, "renumber_slots", NULL, &renumber));
        RD_TRY(rd_launch(queue, renumber, rd_groups_for(renumber, moves), RD_VALUE(lists->shape), RD_VALUE(moves),
                         RD_BUFFER(*sources), RD_BUFFER(*targets), RD_BUFFER(arena->blocks), RD_BUFFER(arena->places)));
    }
    lists->shape.rows = (u32)removal->after;
    return rd_dense_move(queue, &lists->whole, rd_lists_whole_bytes(lists), moves, sources, targets);
}
