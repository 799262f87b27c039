#include "device/tuning.h"

#include <math.h>
#include <stdlib.h>

#include "io/file.h"

/* A configuration that a device never ran is charged that device's worst slow-down, and at least this. */
#define LEAST_UNMEASURED_SLOW_DOWN 2.0

raddle_status rd_user_tuning_path(char **out) {
    return rd_user_path("RADDLE_TUNING", "XDG_CONFIG_HOME", ".config", "raddle/tuning.txt", out);
}

raddle_status rd_read_tuning_file(const char *path, char **out) {
    rd_bytes text;
    const raddle_status status = rd_file_read(path, &text);
    *out = (char *)text.data;
    for (int64_t i = 0; i < text.size; i++) /* as a power cut may leave; they must not hide what follows */
        if (!text.data[i]) (*out)[i] = '?';
    return status;
}

char *rd_read_user_tuning(void) {
    char *path, *text = NULL;
    if (rd_user_tuning_path(&path) == RADDLE_OK && path) (void)rd_read_tuning_file(path, &text);
    free(path);
    return text;
}

static bool failed_among(const rd_tuning_results *results, const rd_tuning_section *device, rd_kinship group,
                         const rd_configuration *configuration) {
    for (int i = 0; i < results->count; i++) {
        const rd_result *result = &results->list[i];
        if (result->kind == RD_FAILED && rd_configurations_equal(&result->configuration, configuration) &&
            rd_kinship_of(&results->series[result->series].section, device) >= group)
            return true;
    }
    return false;
}

static rd_kinship reach_of(const rd_tuning_section *section) {
    if (*section->model) return RD_SAME_MODEL;
    if (*section->architecture) return RD_SAME_ARCHITECTURE;
    return *section->vendor ? RD_SAME_VENDOR : RD_SAME_TYPE;
}

/* Of entries that fit equally the last wins, so a file can be updated by appending to it. */
static bool find_entry(const rd_tuning_results *results, const rd_tuning_section *device, bool is_users,
                       rd_kinship reach, rd_tuned_choice *out) {
    int best_fit = -1;
    for (int i = 0; i < results->count; i++) {
        const rd_result *result = &results->list[i];
        const rd_series *series = &results->series[result->series];
        if (result->kind != RD_CHOSEN || series->is_users != is_users || series->fit < best_fit ||
            reach_of(&series->section) != reach || !rd_tuning_section_covers(&series->section, device) ||
            failed_among(results, device, RD_SAME_MODEL, &result->configuration))
            continue;
        best_fit = series->fit;
        const rd_result *timed = rd_outcome_in(results, result->series, &result->configuration);
        *out = (rd_tuned_choice){reach, is_users ? result->line_number : 0, 0, timed ? timed->seconds : 0,
                                 result->configuration};
    }
    return best_fit >= 0;
}

static double slow_down(const rd_tuning_results *results, int series, const rd_configuration *configuration) {
    const double best = results->series[series].best;
    const rd_result *timed = rd_outcome_in(results, series, configuration);
    if (timed) return timed->seconds / best;
    double worst = LEAST_UNMEASURED_SLOW_DOWN;
    for (int i = 0; i < results->count; i++)
        if (results->list[i].series == series && results->list[i].kind == RD_TIMED)
            worst = fmax(worst, results->list[i].seconds / best);
    return worst;
}

/* Times of the device itself stay out: the fastest of them has not been confirmed, or it would be a choice. */
static bool is_in_group(const rd_series *series, const rd_tuning_section *device, rd_kinship group) {
    const rd_kinship kinship = rd_kinship_of(&series->section, device);
    return isfinite(series->best) && kinship >= group && kinship != RD_SAME_MODEL;
}

/* The default of a group of devices is the configuration with the least total slow-down that failed on none. */
static bool derive(const rd_tuning_results *results, const rd_tuning_section *device, rd_kinship group,
                   rd_tuned_choice *out) {
    int members = 0;
    for (int s = 0; s < results->series_count; s++) members += is_in_group(&results->series[s], device, group);
    double least = INFINITY;
    for (int i = 0; i < results->count; i++) {
        const rd_result *result = &results->list[i];
        if (result->kind != RD_TIMED || !is_in_group(&results->series[result->series], device, group)) continue;
        /* Another architecture may lack this one's best variant, so its winner says nothing. */
        if (*result->configuration.variant && group < RD_SAME_ARCHITECTURE) continue;
        double total = 0;
        for (int s = 0; s < results->series_count; s++)
            if (is_in_group(&results->series[s], device, group)) total += slow_down(results, s, &result->configuration);
        if (total >= least || failed_among(results, device, group, &result->configuration)) continue;
        least = total;
        *out = (rd_tuned_choice){.reach = group, .derived_from = members, .configuration = result->configuration};
    }
    return isfinite(least);
}

rd_tuned_choice rd_choose_from(const rd_tuning_results *results, const rd_tuning_section *device) {
    rd_tuned_choice choice = {0};
    for (rd_kinship reach = RD_SAME_MODEL; reach > RD_UNRELATED; reach--)
        if (find_entry(results, device, true, reach, &choice)) return choice;
    for (rd_kinship reach = RD_SAME_MODEL; reach > RD_UNRELATED; reach--)
        if (derive(results, device, reach, &choice) || find_entry(results, device, false, reach, &choice)) break;
    return choice;
}

raddle_status rd_look_up_tuning(const char *user, const char *shipped, const rd_tuning_section *device,
                                const rd_tuning_key *key, rd_tuned_choice *out) {
    rd_tuning_results results;
    const raddle_status status = rd_tuning_results_read(user, shipped, key, &results);
    if (status == RADDLE_OK) {
        *out = rd_choose_from(&results, device);
        if (out->reach == RD_UNRELATED && key->declared) out->configuration = rd_configuration_of(key->declared);
    }
    rd_tuning_results_free(&results);
    return status;
}
