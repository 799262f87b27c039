#include "search/choose/goal.h"

#include <stddef.h>

/* A graph that grows by a tenth misses about a seventh more at the same breadth. This more than makes up for that. */
static int64_t breadth_for_all(const rd_dataset *data, int64_t breadth) {
    const double growth = (double)rd_dataset_withheld(data) / (double)data->vectors.rows;
    return llround((double)breadth * (1 + 2 * growth));
}

raddle_status rd_build_kind(const rd_dataset *data, const rd_truth *truth, const char *factory, double recall,
                            double most_seconds, const rd_progress *progress, rd_built *out) {
    *out = (rd_built){.tuning = {.verdict = RD_REACHED}, .is_measured = truth != NULL};
    const rd_progress building = rd_progress_part(progress, 0, truth ? 0.8 : 1);
    RD_TRY(rd_dataset_index(data, factory, &building, &out->index, NULL));
    if (truth) {
        const rd_progress tuning = rd_progress_part(progress, 0.8, 0.98), adding = rd_progress_part(progress, 0.98, 1);
        RD_TRY(rd_tune(truth, out->index, recall, most_seconds, &tuning, &out->tuning));
        if (out->tuning.verdict == RD_REACHED) {
            out->tuning.settings.breadth = breadth_for_all(data, out->tuning.settings.breadth);
            RD_TRY(raddle_index_configure(out->index, &out->tuning.settings));
            RD_TRY(rd_dataset_add_withheld(data, out->index, &adding));
        }
    }
    raddle_index_info info = {.size = sizeof info};
    RD_TRY(raddle_index_describe(out->index, &info));
    out->memory_bytes = info.memory_bytes;
    return RADDLE_OK;
}
