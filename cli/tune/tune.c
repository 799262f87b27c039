#include <math.h>
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "progress.h"
#include "report.h"
#include "tune/import.h"

enum { MOST_NAMES = 1024, MODEL_BYTES = 256 };

static const cli_option tuning_options[] = {
    {"budget", 0, "SECONDS", "how long to tune (default: 300); a later run carries on"},
    {"afresh", 0, NULL, "measure again what earlier runs measured"},
    {"limit", 0, "SECONDS", "after which a candidate counts as hung (default: from the others' times)"},
    {0}};
static const cli_option kernel_options[] = {{"kernel", 0, "FILE", "tune or show a kernel of your own"}, {0}};
static const cli_option export_options[] = {
    {"output", 'o', "FILE", "export to this file (default: standard output)"},
    {"fastest", 0, "N", "export only so many times for each kernel, precision and size class"},
    {0}};

static void note(void *context, const char *text) {
    (void)context;
    cli_progress_hide();
    cli_note("%s", text);
}

#define NAMING_FIELDS(result)                                                                                          \
    cli_text("operation", (result)->operation), cli_text("kernel", (result)->kernel),                                  \
        cli_text("precision", (result)->precision), cli_text("size_class", (result)->size_class)

static cli_field microseconds(const char *name, double seconds) {
    return cli_when(seconds > 0, cli_number(name, round(1e8 * seconds) / 100));
}

static void report_tuned(void *model, const raddle_tuned *result) {
    (void)snprintf(model, MODEL_BYTES, "%s", result->device);
    cli_progress_hide();
    cli_report_row("tuned", (cli_field[]){NAMING_FIELDS(result),
                                          microseconds("before_us", result->seconds_before),
                                          microseconds("after_us", result->seconds),
                                          cli_count("tried", result->tried),
                                          cli_count("failed", result->failed),
                                          cli_text("values", result->values),
                                          {0}});
    (void)cli_flush_rows();
}

static void report_in_use(void *context, const raddle_tuned *result) {
    (void)context;
    cli_report_row("values", (cli_field[]){NAMING_FIELDS(result),
                                           cli_text("origin", result->origin),
                                           microseconds("time_us", result->seconds),
                                           cli_text("values", result->values),
                                           {0}});
}

static cli_outcome read_seconds(const cli_call *call, const char *name, double *out) {
    cli_reals given = {0};
    CLI_TRY(cli_real_list(call, name, 0.001, INFINITY, 1, &given));
    *out = given.items[0];
    return CLI_OK;
}

static cli_outcome outcome_of(raddle_status status) {
    return status == RADDLE_INVALID ? cli_misuse("%s", raddle_last_error()) : cli_library(status);
}

static cli_outcome tune(const cli_call *call, raddle_tune_options *options) {
    CLI_TRY(cli_forbid(call, export_options, "is for `raddle tune export`"));
    CLI_TRY(read_seconds(call, "budget", &options->budget_seconds));
    CLI_TRY(read_seconds(call, "limit", &options->candidate_seconds));
    int64_t threads = 0;
    CLI_TRY(cli_integer(call, "threads", 1, INT32_MAX, &threads));
    const raddle_device_options device = {.size = sizeof device, .threads = (uint32_t)threads};
    char model[MODEL_BYTES] = "";
    options->afresh = cli_value(call, "afresh") != NULL;
    options->progress = cli_progress;
    options->report = report_tuned;
    options->context = model;
    const double start = cli_seconds();
    cli_progress_begin("tuning");
    const raddle_status status = raddle_tune_in_worker(cli_value(call, "device"), &device, options);
    cli_progress_end();
    CLI_TRY(outcome_of(status));
    const double seconds = cli_seconds() - start;
    cli_report_summary((cli_field[]){cli_text("model", *model ? model : NULL), cli_number("seconds", seconds), {0}});
    if (*model) cli_note("Tuned %s for %.1f s. `raddle tune show` lists the values in use.", model, seconds);
    else cli_note("Earlier runs have left nothing to try. --afresh measures again.");
    return CLI_OK;
}

static cli_outcome show(const cli_call *call, raddle_tune_options *options) {
    CLI_TRY(cli_forbid(call, export_options, "is for `raddle tune export`"));
    raddle_device *device;
    CLI_TRY(cli_open_device(call, &device));
    options->report = report_in_use;
    const cli_outcome outcome = outcome_of(raddle_tuning_show(device, options));
    raddle_device_close(device);
    return outcome;
}

static cli_outcome export(const cli_call *call, const raddle_tune_options *options) {
    if (*options->names) return cli_misuse("unexpected argument \"%s\"; name the file with -o", *options->names);
    const char *path = cli_value(call, "output");
    if (!path && cli_report_is_json()) return cli_misuse("export with --json needs -o");
    int64_t fastest = 0;
    CLI_TRY(cli_integer(call, "fastest", 1, INT64_MAX, &fastest));
    return cli_library(raddle_tuning_export(path ? path : "/dev/stdout", fastest, options));
}

/* One bad file does not keep the others out. */
static cli_outcome import(const cli_call *call, const char *const *paths) {
    CLI_TRY(cli_forbid(call, export_options, "is for `raddle tune export`"));
    if (!*paths) return cli_misuse("import needs FILE...");
    cli_outcome outcome = CLI_OK;
    for (; *paths; paths++)
        if (cli_import_tuning(*paths) != CLI_OK) outcome = CLI_FAILED;
    return outcome;
}

static cli_outcome run(const cli_call *call) {
    const char *names[MOST_NAMES + 1] = {0};
    for (int i = 0; i < call->operand_count; i++) names[i] = call->operands[i];
    raddle_tune_options options = {
        .size = sizeof options, .note = note, .names = names, .kernel_file = cli_value(call, "kernel")};
    const char *action = *names ? *names : "";
    if (strcmp(action, "show") != 0 && strcmp(action, "export") != 0 && strcmp(action, "import") != 0)
        return tune(call, &options);
    CLI_TRY(cli_forbid(call, tuning_options, "is for tuning"));
    options.names++;
    if (!strcmp(action, "show")) return show(call, &options);
    CLI_TRY(cli_forbid(call, kernel_options, "is for tuning and for `raddle tune show`"));
    return strcmp(action, "export") ? import(call, options.names) : export(call, &options);
}

const cli_command cli_tune = {.name = "tune",
                              .operands = "[KERNEL...] | show [KERNEL...] | export | import FILE...",
                              .summary = "Find the kernels' fastest parameters for a device, and manage the results.",
                              .most_operands = MOST_NAMES,
                              .options = {tuning_options, kernel_options, export_options},
                              .run = run};
