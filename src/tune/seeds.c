#include "tune/seeds.h"

#include <strings.h>

#include "device/tuning.h"

enum { FROM_EACH_DEVICE = 3, FROM_DEVICES = 10 };

static void sow_fastest(const rd_tuning_results *results, int series, rd_strategy *strategy) {
    double last = 0;
    for (int n = 0; n < FROM_EACH_DEVICE && strategy->seed_count < FROM_DEVICES; n++) {
        const rd_result *next = NULL;
        for (const rd_result *result = results->list; result < results->list + results->count; result++)
            if (result->series == series && result->kind == RD_TIMED && result->seconds > last &&
                (!next || result->seconds < next->seconds))
                next = result;
        if (!next) return;
        rd_strategy_seed(strategy, &next->configuration);
        last = next->seconds;
    }
}

/* The same card on another back end is worth a try, though look-up would not trust it. */
static rd_kinship nearness(const rd_tuning_section *other, const rd_tuning_section *device) {
    const rd_kinship kinship = rd_kinship_of(other, device);
    return kinship == RD_UNRELATED && !strcasecmp(other->model, device->model) ? RD_SAME_VENDOR : kinship;
}

static void sow_siblings(const char *text, const char *kernel, const rd_tuning_section *device, rd_strategy *strategy) {
    for (rd_tuning_reader reader = {.at = text, .kernel = kernel}; rd_tuning_next(&reader);) {
        rd_configuration chosen;
        if (!reader.damage && reader.entry.kind == RD_CHOSEN && !strcasecmp(reader.entry.kernel, kernel) &&
            rd_tuning_section_covers(&reader.section, device) &&
            rd_entry_configuration(&reader.entry, &strategy->space->declared, NULL, &chosen, NULL))
            rd_strategy_seed(strategy, &chosen);
    }
}

void rd_sow_seeds(const rd_tuning_results *results, const char *user_text, const char *kernel,
                  const rd_tuning_section *device, rd_strategy *strategy) {
    for (rd_kinship kinship = RD_SAME_MODEL; kinship > RD_UNRELATED; kinship--)
        for (int series = 0; series < results->series_count; series++)
            if (nearness(&results->series[series].section, device) == kinship) sow_fastest(results, series, strategy);
    sow_siblings(user_text ? user_text : "", kernel, device, strategy);
    sow_siblings(rd_shipped_tuning, kernel, device, strategy);
}
