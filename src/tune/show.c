#include "tune/show.h"

#include <stdio.h>
#include <strings.h>

#include "base/error.h"
#include "device/program.h"
#include "tune/catalog.h"
#include "tune/space.h"

static void word_origin(const rd_tuned_choice *choice, char *text, size_t size) {
    static const char *const reaches[] = {[RD_UNRELATED] = "built in",
                                          [RD_SAME_TYPE] = "global default",
                                          [RD_SAME_VENDOR] = "vendor default",
                                          [RD_SAME_ARCHITECTURE] = "architecture default",
                                          [RD_SAME_MODEL] = "shipped"};
    if (choice->user_line) (void)snprintf(text, size, "user, line %d", choice->user_line);
    else if (!choice->derived_from) (void)snprintf(text, size, "%s", reaches[choice->reach]);
    else
        (void)snprintf(text, size, "%s, from %d device%s", reaches[choice->reach], choice->derived_from,
                       choice->derived_from == 1 ? "" : "s");
}

static void report(const raddle_device *device, const rd_target *target, const rd_tuning_key *key,
                   const rd_tuned_choice *choice, const raddle_tune_options *options) {
    char values[RD_TUNING_LINE_BYTES], origin[64];
    rd_write_configuration(&choice->configuration, key->declared, values);
    word_origin(choice, origin, sizeof origin);
    if (options->report)
        options->report(options->context, &(raddle_tuned){raddle_device_describe(device)->model,
                                                          target->problem.operation->name, key->kernel, key->precision,
                                                          key->size_class, values, origin, choice->seconds, 0, 0, 0});
}

static raddle_status show_variant(const raddle_device *device, const rd_target *target,
                                  const raddle_tune_options *options) {
    const rd_tuning_key key = {target->problem.operation->name, target->precision, target->problem.size_class->name,
                               NULL, NULL};
    rd_tuned_choice choice;
    RD_TRY(rd_device_look_up(device, &key, &choice));
    bool can_run = false;
    for (int m = 0; m < target->method_count; m++)
        can_run |= !strcasecmp(target->methods[m].variant, choice.configuration.variant);
    if (!can_run) choice = (rd_tuned_choice){.configuration = rd_variant_configuration(target->methods[0].variant)};
    report(device, target, &key, &choice, options);
    return RADDLE_OK;
}

static raddle_status show_values(const raddle_device *device, const rd_target *target, const rd_source *file,
                                 const raddle_tune_options *options) {
    rd_space space;
    RD_TRY(rd_space_read(file, rd_device_compiles(device), &space));
    if (!space.dimensions) return RADDLE_OK;
    const rd_tuning_key key = {file->name, target->precision, target->problem.size_class->name, &space.declared,
                               &space.requirements};
    rd_tuned_choice choice;
    RD_TRY(rd_device_look_up(device, &key, &choice));
    choice.configuration = rd_space_project(&space, &choice.configuration);
    report(device, target, &key, &choice, options);
    return RADDLE_OK;
}

raddle_status rd_show_tuning(const raddle_device *device, const rd_operation *const *operations,
                             const raddle_tune_options *options) {
    rd_catalog catalog;
    raddle_status status = rd_catalog_read(operations, device, options->names, &catalog);
    for (int t = 0; t < catalog.count && status == RADDLE_OK; t++) {
        const rd_target *target = &catalog.targets[t];
        if (target->method_count > 1) status = show_variant(device, target, options);
        for (int m = 0; m < target->method_count && status == RADDLE_OK; m++)
            status = show_values(device, target, target->methods[m].file, options);
    }
    rd_catalog_free(&catalog);
    return status;
}
