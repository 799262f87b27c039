#include "problem.h"
#include "progress.h"
#include "report.h"
#include "saved.h"

static const cli_option options[] = {
    {"output", 'o', "FILE", "the index to write, such as base.raddle; required"},
    {"index", 0, "SPEC", "the kind of index, as a factory string (default: Flat, which is exact)"},
    {"metric", 0, "NAME", "l2 (squared), ip or cosine (default: the file's own, else l2)"},
    {"ids", 0, "FILE", "an id for each vector of BASE (default: its row, from 0)"},
    {"variant", 0, "NAME", "the scan for which the file is ready as it is (default: the device's fastest)"},
    {0}};

typedef struct {
    const char *path;
    raddle_device *device;
    cli_problem problem;
    cli_ids ids;
    raddle_index *index;
    double load_seconds, index_seconds, save_seconds;
} build;

/* An empty index tries the kind and the output's name, before any long work. */
static cli_outcome rehearse(const cli_call *call, const build *job) {
    const char *const inputs[] = {call->operands[0], cli_value(call, "ids")};
    CLI_TRY(cli_check_distinct(job->path, inputs, CLI_COUNT(inputs)));
    const raddle_index_options kind = {.size = sizeof kind, .dim = 1, .factory = cli_value(call, "index")};
    raddle_index *empty;
    raddle_status status = raddle_index_create(job->device, &kind, &empty);
    if (status == RADDLE_UNAVAILABLE) return cli_misuse("%s", raddle_last_error());
    const raddle_index_save_options trial = {.size = sizeof trial, .check_only = true};
    if (status == RADDLE_OK) status = raddle_index_save(empty, job->path, &trial);
    const cli_outcome outcome = cli_library(status);
    raddle_index_free(empty);
    return outcome;
}

static cli_outcome summarise(const build *job) {
    raddle_index_info info = {.size = sizeof info};
    CLI_TRY(cli_library(raddle_index_describe(job->index, &info)));
    const int64_t bytes = cli_file_bytes(job->path);
    cli_problem_summarise(&job->problem, job->device);
    cli_note("variant: %s", info.variant);
    cli_note("time:    load %.1f ms, index %.1f ms, save %.1f ms", 1e3 * job->load_seconds, 1e3 * job->index_seconds,
             1e3 * job->save_seconds);
    cli_note("wrote a %s index to %s", info.factory, job->path);
    if (job->problem.base.info.labels) cli_note("the labels were left out: an index holds only ids");
    cli_report_summary((cli_field[]){cli_text("index", info.factory),
                                     cli_text("variant", info.variant),
                                     cli_when(bytes > 0, cli_count("bytes", bytes)),
                                     cli_number("load_ms", 1e3 * job->load_seconds),
                                     cli_number("index_ms", 1e3 * job->index_seconds),
                                     cli_number("save_ms", 1e3 * job->save_seconds),
                                     {0}});
    return CLI_OK;
}

static cli_outcome make(const cli_call *call, build *job) {
    job->path = cli_value(call, "output");
    if (!job->path) return cli_misuse("build needs -o FILE");
    CLI_TRY(cli_open_device(call, &job->device));
    int variant, end_variant;
    CLI_TRY(cli_choose_variants(call, job->device, false, &variant, &end_variant));
    CLI_TRY(rehearse(call, job));

    const double start = cli_seconds();
    CLI_TRY(cli_problem_open(call, call->operands[0], NULL, &job->problem));
    CLI_TRY(cli_problem_take_ids(call, &job->problem, &job->ids));
    job->problem.factory = cli_value(call, "index");
    const double loaded = cli_seconds();
    CLI_TRY(cli_problem_index(&job->problem, job->device, raddle_search_variant(job->device, variant), &job->index));
    const double indexed = cli_seconds();

    const raddle_index_save_options saving = {.size = sizeof saving, .progress = cli_progress};
    cli_progress_begin("saving");
    const raddle_status status = raddle_index_save(job->index, job->path, &saving);
    cli_progress_end();
    CLI_TRY(cli_library(status));
    job->load_seconds = loaded - start;
    job->index_seconds = indexed - loaded;
    job->save_seconds = cli_seconds() - indexed;
    return summarise(job);
}

static cli_outcome run(const cli_call *call) {
    build job = {0};
    const cli_outcome outcome = make(call, &job);
    raddle_index_free(job.index);
    raddle_device_close(job.device);
    cli_problem_close(&job.problem);
    free(job.ids.ids);
    return outcome;
}

const cli_command cli_build = {.name = "build",
                               .operands = "BASE",
                               .summary = "Index BASE, and save the index for search to open.",
                               .least_operands = 1,
                               .most_operands = 1,
                               .options = {options, cli_text_options},
                               .run = run};
