#include "kind.h"
#include "problem.h"
#include "progress.h"
#include "saved.h"
#include "settings.h"

static const cli_option options[] = {
    {"output", 'o', "FILE", "the index to write, such as base.raddle, or base.faiss for Faiss; required"},
    {"index", 0, "SPEC", "a factory string such as IVF1024,SQ8, or Auto (default: Flat; Auto with --recall or --size)"},
    {"recall", 0, "R", "store the cheapest settings that find this share of true neighbours (for Auto: 0.95)"},
    {"size", 0, "SIZE", "the most that the index may hold, such as 2GB (default, for Auto: 75% of the device)"},
    CLI_MEMORY_OPTION,
    {"train", 0, "FILE", "vectors to train on (default: BASE)"},
    {"seed", 0, "N", "for training and sampling (default: 0)"},
    CLI_METRIC_OPTION,
    {"ids", 0, "FILE", "an id for each vector of BASE (default: its row, from 0)"},
    {"variant", 0, "NAME", "the scan for which the file is ready as it is (default: the device's fastest)"},
    {0}};

static const cli_option measuring_options[] = {
    {"k", 'k', "N", "the neighbours a query for which recall is measured (default: 10)"},
    {"queries", 0, "FILE", "queries like those to come, to measure with (default: vectors held out of BASE)"},
    {0}};

typedef struct {
    const char *path, *factory, *variant;
    int64_t seed;
    bool measures;
    raddle_build_options aims;
    raddle_search_settings settings;
    raddle_device *device;
    cli_problem problem;
    cli_file training;
    cli_ids ids;
    cli_collection index;
    raddle_build_report report;
    double load_seconds, index_seconds, save_seconds;
} build;

static cli_outcome read_options(const cli_call *call, build *job) {
    job->path = cli_value(call, "output");
    if (!job->path) return cli_misuse("build needs -o FILE");
    cli_reals recall = {0};
    CLI_TRY(cli_real_list(call, "recall", CLI_LEAST_RECALL, 1, 1, &recall));
    job->aims = (raddle_build_options){.size = sizeof job->aims, .recall = recall.items[0], .k = 10};
    if (cli_names_faiss(job->path)) job->aims.format = RADDLE_FAISS_FORMAT;
    CLI_TRY(cli_integer(call, "k", 1, INT64_MAX, &job->aims.k));
    CLI_TRY(cli_bytes(call, "size", &job->aims.memory_bytes));
    CLI_TRY(cli_integer(call, "seed", 0, INT64_MAX, &job->seed));
    CLI_TRY(cli_settings_read(call, &job->settings));
    job->factory = cli_value(call, "index");
    if (!job->factory) job->factory = recall.count || job->aims.memory_bytes ? "Auto" : "Flat";
    job->measures = recall.count || cli_is_auto(job->factory);
    if (job->measures)
        CLI_TRY(cli_forbid(call, cli_setting_options, "is chosen by measuring, with --recall or --index Auto"));
    else CLI_TRY(cli_forbid(call, measuring_options, "is for measuring, which needs --recall or --index Auto"));
    const char *const inputs[] = {call->operands[0], cli_value(call, "ids"), cli_value(call, "train"),
                                  cli_value(call, "queries")};
    return cli_check_distinct(job->path, inputs, CLI_COUNT(inputs));
}

/* An empty index tries the kind and the output's name. */
static cli_outcome rehearse(const build *job, raddle_index_options kind) {
    raddle_index *empty;
    cli_outcome outcome = cli_kind_try(job->device, kind, &empty);
    if (outcome == CLI_OK) outcome = cli_collection_check(job->device, empty, job->path);
    raddle_index_free(empty);
    return outcome;
}

static cli_outcome load(const cli_call *call, build *job) {
    const char *training = cli_value(call, "train"), *queries = cli_value(call, "queries");
    CLI_TRY(cli_problem_open(call, call->operands[0], queries, &job->problem));
    if (queries && job->problem.queries.vectors.rows == 0) return cli_fail("%s: it holds no queries", queries);
    if (queries) job->aims.queries = &job->problem.queries.vectors;
    if (training) CLI_TRY(cli_problem_open_like(call, &job->problem, training, RADDLE_PART_BASE, &job->training));
    if (training) job->aims.training = &job->training.vectors;
    return cli_problem_take_ids(call, &job->problem, &job->ids);
}

static cli_outcome make_index(build *job) {
    const cli_problem *problem = &job->problem;
    raddle_index_options kind = cli_problem_options(problem, job->variant, job->factory);
    kind.seed = (uint64_t)job->seed;
    CLI_TRY(rehearse(job, kind));
    const raddle_array ids = raddle_host_array(problem->ids, RADDLE_I64, problem->base.vectors.rows, 1);
    job->report.size = sizeof job->report;
    job->aims.report = &job->report;
    job->aims.progress = cli_progress;
    CLI_TRY(cli_collection_build(job->device, &kind, &problem->base.vectors, problem->ids ? &ids : NULL, &job->aims,
                                 &job->index));
    return cli_collection_configure(job->index, &job->settings);
}

static cli_outcome summarise(const build *job) {
    raddle_index_info info;
    CLI_TRY(cli_collection_describe(job->index, &info));
    const int64_t bytes = cli_file_bytes(job->path);
    const raddle_build_report *report = &job->report;
    cli_settings_note_unused(&job->settings, &info);
    cli_problem_summarise(&job->problem, job->device);
    cli_kind_summarise(&info, NULL);
    if (report->queries)
        cli_note("recall:  %.4f at k = %" PRId64 ", on %" PRId64 " %s", report->recall, job->aims.k, report->queries,
                 job->aims.queries ? "of the queries" : "held-out vectors");
    else if (cli_is_auto(job->factory)) cli_note("recall:  1, since an exact search suits these vectors and aims best");
    cli_note("variant: %s", info.variant);
    cli_note("time:    load %.1f ms, index %.1f ms, save %.1f ms", 1e3 * job->load_seconds, 1e3 * job->index_seconds,
             1e3 * job->save_seconds);
    cli_note("wrote the index to %s%s", job->path, cli_names_faiss(job->path) ? ", in Faiss's format" : "");
    if (job->problem.base.info.labels) cli_note("the labels were left out: an index holds only ids");
    cli_report_summary((cli_field[]){cli_text("variant", info.variant),
                                     cli_when(report->recall > 0, cli_number("recall", report->recall)),
                                     cli_when(report->queries > 0, cli_count("measured_queries", report->queries)),
                                     cli_when(bytes > 0, cli_count("bytes", bytes)),
                                     cli_number("load_ms", 1e3 * job->load_seconds),
                                     cli_number("index_ms", 1e3 * job->index_seconds),
                                     cli_number("save_ms", 1e3 * job->save_seconds),
                                     {0}});
    return CLI_OK;
}

static cli_outcome make(const cli_call *call, build *job) {
    CLI_TRY(read_options(call, job));
    CLI_TRY(cli_open_device(call, &job->device));
    int variant, end_variant;
    CLI_TRY(cli_choose_variants(call, job->device, false, &variant, &end_variant));
    job->variant = raddle_search_variant(job->device, variant);
    /* Reading a large text takes long, so the output's name is tried before that too. */
    CLI_TRY(rehearse(job, (raddle_index_options){.size = sizeof(raddle_index_options), .dim = 1, .factory = "Flat"}));

    const double start = cli_seconds();
    CLI_TRY(load(call, job));
    const double loaded = cli_seconds();
    CLI_TRY(make_index(job));
    const double indexed = cli_seconds();
    CLI_TRY(cli_collection_save(job->index, job->path));
    job->load_seconds = loaded - start;
    job->index_seconds = indexed - loaded;
    job->save_seconds = cli_seconds() - indexed;
    return summarise(job);
}

static cli_outcome run(const cli_call *call) {
    build job = {0};
    const cli_outcome outcome = make(call, &job);
    cli_collection_free(job.index);
    raddle_device_close(job.device);
    cli_problem_close(&job.problem);
    cli_file_close(&job.training);
    free(job.ids.ids);
    return outcome;
}

const cli_command cli_build = {.name = "build",
                               .operands = "BASE",
                               .summary = "Index BASE, and save the index for search to open.",
                               .least_operands = 1,
                               .most_operands = 1,
                               .options = {options, measuring_options, cli_setting_options, cli_text_options},
                               .run = run};
