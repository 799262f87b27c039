#include "search/pipeline/entry.h"

#include "base/error.h"
#include "base/sizes.h"
#include "search/import.h"

enum { RAW_SLOT };

raddle_status rd_import_to_slot(rd_queue *queue, const raddle_array *rows, int64_t dim, int slot) {
    const rd_import_target target = {&queue->scratch[slot], RADDLE_F32, (int32_t)rd_round_up(dim, RD_LANES),
                                     .from_bits = rows->columns != dim};
    RD_TRY(rd_queue_reserve_slot(queue, slot, rows->rows * target.depth * (int64_t)sizeof(float)));
    RD_TRY(rd_queue_reserve_slot(queue, RAW_SLOT, rows->rows * rd_import_scratch_per_row(rows, &target)));
    return rd_import_rows(queue, rows, &queue->scratch[RAW_SLOT], &target, 0);
}

/* What the refiner sees stays in the first slot, and the other two take turns. */
raddle_status rd_enter(const rd_pipeline *pipeline, rd_queue *queue, const raddle_array *rows, rd_entered *out) {
    const rd_recipe *recipe = &pipeline->recipe;
    const int unnamed = recipe->metric == RADDLE_COSINE;
    int slot = RD_FIRST_ENTRY_SLOT + unnamed;
    RD_TRY(rd_import_to_slot(queue, rows, recipe->dim, slot));
    for (int i = 0; i < recipe->transform_count; i++) {
        const int next = RD_FIRST_ENTRY_SLOT + (i < unnamed ? 0 : 1 + (i - unnamed) % 2);
        const int64_t depth = rd_round_up(recipe->transforms[i].dim_out, RD_LANES);
        RD_TRY(rd_queue_reserve_slot(queue, next, rows->rows * depth * (int64_t)sizeof(float)));
        RD_TRY(rd_transform_apply(&pipeline->transforms[i], queue, &queue->scratch[slot], rows->rows,
                                  &queue->scratch[next]));
        slot = next;
    }
    *out = (rd_entered){&queue->scratch[RD_FIRST_ENTRY_SLOT], &queue->scratch[slot]};
    return RADDLE_OK;
}

int64_t rd_entry_bytes(const rd_recipe *recipe) {
    return rd_min(recipe->transform_count + 1, 3) * rd_widest_depth(recipe) * (int64_t)sizeof(float);
}
