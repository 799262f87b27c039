#include "tune/judge.h"

#include <stdio.h>
#include <strings.h>

static bool fits(const char *word, const char *name) { return !strcasecmp(word, "any") || !strcasecmp(word, name); }

static bool is_named_by(const rd_tuning_entry *entry, const rd_target *target, const rd_method *method) {
    if (!rd_entry_names_variant(entry)) return !strcasecmp(entry->kernel, method->file->name);
    rd_configuration named;
    return !strcasecmp(entry->kernel, target->problem.operation->name) && method->variant &&
           rd_entry_configuration(entry, NULL, NULL, &named, NULL) && !strcasecmp(named.variant, method->variant);
}

bool rd_entry_concerns(const rd_tuning_entry *entry, const rd_target *target, const rd_method *method) {
    return is_named_by(entry, target, method) && fits(entry->precision, target->precision) &&
           fits(entry->size_class, target->problem.size_class->name);
}

/* A variant may serve some problems of a class in which it is not tuned. */
static bool has_class(const rd_operation *operation, const char *name) {
    const rd_size_class *size_class = operation->size_classes;
    while (size_class->name && !fits(name, size_class->name)) size_class++;
    return size_class->name != NULL;
}

static const rd_method *find_method(const rd_catalog *catalog, const rd_tuning_entry *entry, bool *is_name_known) {
    for (const rd_target *target = catalog->targets; target < catalog->targets + catalog->count; target++)
        for (const rd_method *method = target->methods; method < target->methods + target->method_count; method++) {
            if (!is_named_by(entry, target, method)) continue;
            *is_name_known = true;
            if (fits(entry->precision, target->precision) && has_class(target->problem.operation, entry->size_class))
                return method;
        }
    return NULL;
}

bool rd_judge_entry(rd_judge *judge, const rd_tuning_entry *entry, rd_configuration *out,
                    char why[RD_TUNING_LINE_BYTES]) {
    bool is_name_known = false;
    const rd_method *method = find_method(judge->catalog, entry, &is_name_known);
    const bool is_variant = rd_entry_names_variant(entry);
    if (!method) {
        if (is_name_known)
            (void)snprintf(why, RD_TUNING_LINE_BYTES, "%s is not tuned in precision %s and size class %s",
                           entry->kernel, entry->precision, entry->size_class);
        else if (is_variant) (void)snprintf(why, RD_TUNING_LINE_BYTES, "%s has no %s", entry->kernel, entry->values);
        else (void)snprintf(why, RD_TUNING_LINE_BYTES, "the tuner knows no kernel %s", entry->kernel);
        return false;
    }
    const rd_source *file = is_variant ? NULL : method->file, *last = judge->file;
    judge->file = NULL;
    if (!file) return rd_entry_configuration(entry, NULL, NULL, out, why);
    if (file != last && rd_space_read(file, true, &judge->space) != RADDLE_OK) {
        (void)snprintf(why, RD_TUNING_LINE_BYTES, "%s", raddle_last_error());
        return false;
    }
    judge->file = file;
    return rd_entry_configuration(entry, &judge->space.declared, &judge->space.requirements, out, why);
}
