#include "device/tuning_results.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/memory.h"

static bool same(const char *a, const char *b) { return strcasecmp(a, b) == 0; }

static int fit_of(const rd_tuning_entry *entry, const rd_tuning_key *key) {
    const bool same_precision = same(entry->precision, key->precision);
    const bool same_class = same(entry->size_class, key->size_class);
    if (!same(entry->kernel, key->kernel) || !(same_precision || same(entry->precision, "any")) ||
        !(same_class || same(entry->size_class, "any")))
        return -1;
    return 2 * same_precision + same_class;
}

static raddle_status find_series(rd_tuning_results *results, const rd_series *wanted, int *out) {
    for (*out = 0; *out < results->series_count; ++*out) {
        const rd_series *series = &results->series[*out];
        if (series->is_users == wanted->is_users && series->fit == wanted->fit &&
            rd_tuning_sections_equal(&series->section, &wanted->section))
            return RADDLE_OK;
    }
    rd_series *longer = rd_reallocate(results->series, results->series_count + 1, sizeof *longer);
    if (!longer) return RADDLE_NO_MEMORY;
    results->series = longer;
    longer[results->series_count++] = *wanted;
    return RADDLE_OK;
}

const rd_result *rd_outcome_in(const rd_tuning_results *results, int series, const rd_configuration *configuration) {
    for (int i = 0; i < results->count; i++)
        if (results->list[i].series == series && results->list[i].kind != RD_CHOSEN &&
            rd_configurations_equal(&results->list[i].configuration, configuration))
            return &results->list[i];
    return NULL;
}

static raddle_status add_result(rd_tuning_results *results, const rd_result *result) {
    enum { GROWTH = 64 };
    const rd_result *outdated =
        result->kind == RD_CHOSEN ? NULL : rd_outcome_in(results, result->series, &result->configuration);
    if (outdated) {
        const int at = (int)(outdated - results->list);
        memmove(&results->list[at], outdated + 1, (size_t)(--results->count - at) * sizeof *outdated);
    } else if (results->count % GROWTH == 0) {
        rd_result *longer = rd_reallocate(results->list, results->count + GROWTH, sizeof *longer);
        if (!longer) return RADDLE_NO_MEMORY;
        results->list = longer;
    }
    results->list[results->count++] = *result;
    return RADDLE_OK;
}

static raddle_status read_text(const char *text, bool is_users, const rd_tuning_key *key, rd_tuning_results *out) {
    for (rd_tuning_reader reader = {.at = text ? text : "", .kernel = key->kernel}; rd_tuning_next(&reader);) {
        const rd_tuning_entry *entry = &reader.entry;
        const int fit = reader.damage ? -1 : fit_of(entry, key);
        if (fit < 0) continue;
        rd_result result = {.line_number = reader.line_number, .kind = entry->kind, .seconds = entry->seconds};
        if (!rd_entry_configuration(entry, key->declared, key->requirements, &result.configuration, NULL)) continue;
        RD_TRY(find_series(out, &(rd_series){reader.section, is_users, fit, INFINITY}, &result.series));
        RD_TRY(add_result(out, &result));
    }
    return RADDLE_OK;
}

raddle_status rd_tuning_results_read(const char *user, const char *shipped, const rd_tuning_key *key,
                                     rd_tuning_results *out) {
    *out = (rd_tuning_results){0};
    RD_TRY(read_text(shipped, false, key, out));
    RD_TRY(read_text(user, true, key, out));
    for (int i = 0; i < out->count; i++) {
        rd_series *series = &out->series[out->list[i].series];
        if (out->list[i].kind == RD_TIMED) series->best = fmin(series->best, out->list[i].seconds);
    }
    return RADDLE_OK;
}

void rd_tuning_results_free(rd_tuning_results *results) {
    free(results->series);
    free(results->list);
    *results = (rd_tuning_results){0};
}

rd_kinship rd_kinship_of(const rd_tuning_section *other, const rd_tuning_section *device) {
    if (*other->model && rd_tuning_section_covers(other, device)) return RD_SAME_MODEL;
    if (!same(other->backend, device->backend) || (*other->type && !same(other->type, device->type)))
        return RD_UNRELATED;
    if (*other->architecture && same(other->architecture, device->architecture)) return RD_SAME_ARCHITECTURE;
    return *other->vendor && same(other->vendor, device->vendor) ? RD_SAME_VENDOR : RD_SAME_TYPE;
}
