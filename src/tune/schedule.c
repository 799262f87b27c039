/* Targets take turns, the weightiest first, each with its share of the time that is left. What a turn does not use,
 * because its search has stalled, goes to the later ones, and then to another round of turns with twice the patience.
 */
#include "tune/schedule.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/process.h"
#include "tune/trial.h"
#include "tune/turn.h"

enum { TRIES_THAT_HALVE_A_CLAIM = 128 };

rd_tune_position rd_starting_position(const raddle_tune_options *options) {
    const double now = rd_seconds();
    rd_tune_position position = {.start = now, .end = now + options->budget_seconds, .target = -1};
    char *user = options->afresh ? rd_read_user_tuning() : NULL;
    for (rd_tuning_reader reader = {.at = user ? user : ""}; rd_tuning_next(&reader);)
        position.ignored_lines = reader.line_number;
    free(user);
    return position;
}

static int count_tries(const rd_tune_run *run, const char *user, const rd_target *target, const char *kernel) {
    int tries = 0;
    for (rd_tuning_reader reader = {.at = user, .kernel = kernel}; rd_tuning_next(&reader);)
        tries += !reader.damage && reader.line_number > run->event.position.ignored_lines &&
                 !strcasecmp(reader.entry.kernel, kernel) && !strcasecmp(reader.entry.precision, target->precision) &&
                 !strcasecmp(reader.entry.size_class, target->problem.size_class->name) &&
                 rd_tuning_sections_equal(&reader.section, &run->event.section);
    return tries;
}

/* Work of earlier runs counts against a target, so that short runs one after another reach them all. */
static void weigh(const rd_tune_run *run, rd_catalog *catalog) {
    char *user = rd_read_user_tuning();
    for (int t = 0; t < catalog->count; t++) {
        rd_target *target = &catalog->targets[t];
        int tries = 0;
        for (int m = 0; m < target->method_count && user; m++)
            tries += count_tries(run, user, target, target->methods[m].file->name);
        target->weight /= 1 + (double)tries / TRIES_THAT_HALVE_A_CLAIM;
    }
    free(user);
}

static raddle_status drop_those_without_choice(const raddle_device *device, rd_catalog *catalog) {
    int kept = 0;
    for (int t = 0; t < catalog->count; t++) {
        rd_space space;
        RD_TRY(rd_space_read(catalog->targets[t].methods[0].file, rd_device_compiles(device), &space));
        if (catalog->targets[t].method_count > 1 || space.dimensions) catalog->targets[kept++] = catalog->targets[t];
    }
    catalog->count = kept;
    if (kept) return RADDLE_OK;
    return rd_fail(RADDLE_UNAVAILABLE, "there is nothing of that to tune on %s%s", raddle_device_describe(device)->name,
                   rd_device_compiles(device) ? "" : ", where only settings vary and kernels of your own do not run");
}

static bool pick_target(const rd_catalog *catalog, rd_tune_position *position) {
    int round = RD_FINISHED;
    for (int t = 0; t < catalog->count; t++)
        if (position->visits[t] < round) round = position->visits[t];
    const double now = rd_seconds();
    if (round == RD_FINISHED || now >= position->end) return false;
    double waiting = 0, heaviest = -1;
    for (int t = 0; t < catalog->count; t++) {
        if (position->visits[t] != round) continue;
        waiting += catalog->targets[t].weight;
        if (catalog->targets[t].weight > heaviest) heaviest = catalog->targets[t].weight, position->target = t;
    }
    position->target_end = now + (position->end - now) * (waiting > 0 ? heaviest / waiting : 1);
    return true;
}

static raddle_status take_turns(rd_tune_run *run, rd_catalog *catalog) {
    rd_tune_position *position = &run->event.position;
    weigh(run, catalog);
    while (position->target >= 0 || pick_target(catalog, position)) {
        const rd_target *target = &catalog->targets[position->target];
        uint8_t *visits = &position->visits[position->target];
        rd_run_name(run, target, NULL, NULL, NULL);
        RD_TRY(rd_run_step(run, RD_PREPARING, RD_PREPARING_SECONDS));
        bool is_finished = false;
        RD_TRY(rd_take_turn(run, target, pow(2, *visits), &is_finished));
        *visits = is_finished ? RD_FINISHED : (uint8_t)(*visits + 1);
        position->target = -1;
    }
    if (position->has_succeeded) return RADDLE_OK;
    return rd_fail(RADDLE_DEVICE_FAILED, "nothing was tuned: no candidate ran and matched its reference in the budget");
}

raddle_status rd_tune_from(raddle_device *device, const rd_operation *const *operations,
                           const raddle_tune_options *options, const rd_tune_position *position,
                           rd_tune_listener *listener, void *context) {
    rd_tune_run run = {
        .candidate_seconds = options->candidate_seconds, .listener = listener, .listener_context = context};
    rd_catalog catalog = {0};
    raddle_status status = rd_catalog_read(operations, device, options->names, &catalog);
    if (status == RADDLE_OK) status = drop_those_without_choice(device, &catalog);
    if (status == RADDLE_OK) status = rd_run_open(device, position, &run);
    if (status == RADDLE_OK) status = take_turns(&run, &catalog);
    run.event.kind = RD_ENDING;
    run.event.status = rd_run_require(&run, status);
    if (status != RADDLE_OK) (void)snprintf(run.event.text, sizeof run.event.text, "%s", raddle_last_error());
    (void)listener(context, &run.event);
    rd_run_close(&run);
    rd_catalog_free(&catalog);
    return rd_restore_failure(&run.fatal);
}
