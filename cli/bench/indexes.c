#include "indexes.h"

#include <stdio.h>

#include "curves.h"
#include "kind.h"
#include "progress.h"

enum { REHEARSAL_ROWS = 1 << 20 };

const cli_option cli_index_options[] = {
    {"index", 0, "SPEC...", "a factory string, or Auto, to build and measure; give it again for each"},
    {"recall", 0, "LIST", "time only the least settings that reach these recalls, such as 0.95,0.99"},
    {"truth", 0, "FILE", "the true neighbours' ids (default: an exact search finds them, and is timed too)"},
    {"svg", 0, "FILE", "draw recall against speed"},
    {0}};

typedef struct {
    cli_tracer tracer;
    cli_id_rows id_rows;
    cli_subject subject;
} bench;

static raddle_index_options options_for(const cli_workload *work, const char *factory) {
    return cli_problem_options(&work->problem, raddle_search_variant(work->device, work->first_variant), factory);
}

static int64_t largest(const cli_list *list) {
    int64_t most = 0;
    for (int i = 0; i < list->count; i++) most = cli_max(most, list->items[i]);
    return most;
}

static raddle_status train_and_add(const cli_workload *work, const raddle_index_options *kind, const raddle_array *base,
                                   cli_subject *out) {
    const raddle_change_options changing = {.size = sizeof changing, .progress = cli_progress};
    const raddle_train_options training = {.size = sizeof training, .progress = cli_progress};
    const double start = cli_seconds();
    raddle_status status = raddle_index_create(work->device, kind, &out->index);
    cli_progress_span(0, 0.5);
    if (status == RADDLE_OK) status = raddle_index_train(out->index, base, &training);
    out->train_seconds = cli_seconds() - start;
    cli_progress_span(0.5, 1);
    if (status == RADDLE_OK) status = raddle_index_add(out->index, base, NULL, &changing);
    out->add_seconds = cli_seconds() - start - out->train_seconds;
    return status;
}

/* Of the first `rows` vectors. `recall` is for "Auto" alone. */
static raddle_status build_once(const cli_workload *work, const char *factory, double recall, int64_t rows,
                                cli_subject *out) {
    raddle_index_free(out->index);
    *out = (cli_subject){.is_tuned = cli_is_auto(factory)};
    const raddle_array base = cli_rows(&work->problem.base.vectors, 0, rows);
    raddle_index_options kind = options_for(work, factory);
    kind.capacity = rows;
    const raddle_build_options aims = {
        .size = sizeof aims, .progress = cli_progress, .recall = recall, .k = work->ks.items[0]};
    const double start = cli_seconds();
    cli_progress_begin("indexing");
    const raddle_status status = out->is_tuned
                                     ? raddle_index_build(work->device, &kind, &base, NULL, &aims, &out->index)
                                     : train_and_add(work, &kind, &base, out);
    cli_progress_end();
    out->build_seconds = cli_seconds() - start;
    return status;
}

/* A GPU's first build would time its compiler. Where a part of the vectors is too few to train on, the next one does.
 */
static cli_outcome build(bench *b, const char *factory, double recall) {
    const cli_workload *work = b->tracer.work;
    const int64_t rows = work->problem.base.vectors.rows;
    if (raddle_device_describe(work->device)->is_gpu)
        (void)build_once(work, factory, recall, cli_min(rows, REHEARSAL_ROWS), &b->subject);
    return cli_library(build_once(work, factory, recall, rows, &b->subject));
}

static cli_outcome find_truth(const cli_call *call, bench *b) {
    cli_tracer *tracer = &b->tracer;
    const cli_workload *work = tracer->work;
    const cli_problem *problem = &work->problem;
    const char *path = cli_value(call, "truth");
    CLI_TRY(cli_id_rows_make(NULL, problem->base.vectors.rows, &b->id_rows));
    if (path) return cli_recall_open(path, problem, &b->id_rows, largest(&work->ks), &tracer->recall);
    if (work->saved) return cli_misuse("%s is an index, so its recall needs --truth FILE", problem->base.path);
    CLI_TRY(build(b, "Flat", 0));
    const raddle_array *queries = &problem->queries.vectors;
    cli_progress_begin("exact search");
    const cli_outcome outcome = cli_ask(b->subject.index, &(cli_question){.k = largest(&work->ks)}, queries, 0,
                                        queries->rows, cli_progress, &tracer->answers);
    cli_progress_end();
    CLI_TRY(outcome);
    CLI_TRY(cli_recall_of(&tracer->answers, problem, &b->id_rows, &tracer->recall));
    return cli_trace_exact(tracer, &b->subject);
}

/* "Auto" chooses again for each recall. */
static cli_outcome build_and_trace(bench *b, const char *factory) {
    const cli_reals *recalls = &b->tracer.recalls;
    for (int i = 0; i == 0 || (i < recalls->count && cli_is_auto(factory)); i++) {
        CLI_TRY(build(b, factory, recalls->items[i]));
        CLI_TRY(cli_trace(&b->tracer, &b->subject));
    }
    return CLI_OK;
}

static cli_outcome draw(const cli_call *call, const bench *b) {
    const cli_problem *problem = &b->tracer.work->problem;
    const raddle_device_info *device = raddle_device_describe(b->tracer.work->device);
    const char *data = cli_value(call, "data") ? cli_value(call, "data") : "clustered";
    char about[512];
    (void)snprintf(about, sizeof about,
                   "%" PRId64 " vectors of %" PRIu32 " dimensions, %s; %" PRId64 " queries; %s (%s)",
                   problem->base.vectors.rows, options_for(b->tracer.work, NULL).dim, cli_metric_names[problem->metric],
                   problem->queries.vectors.rows, device->name, device->model);
    CLI_TRY(cli_chart_write(&b->tracer.chart, problem->base.path ? problem->base.path : data, about,
                            cli_value(call, "svg")));
    cli_note("drew recall against speed in %s", cli_value(call, "svg"));
    return CLI_OK;
}

static cli_outcome read_options(const cli_call *call, char *const *paths, cli_tracer *tracer) {
    CLI_TRY(cli_setting_lists_read(call, &tracer->settings));
    CLI_TRY(cli_real_list(call, "recall", CLI_LEAST_RECALL, 1, CLI_MAX_LIST, &tracer->recalls));
    if (tracer->recalls.count && (tracer->settings.probes.count || tracer->settings.breadths.count))
        return cli_misuse("--recall finds the probes and the breadth itself; give it or them, not both");
    const char *svg = cli_value(call, "svg");
    if (!svg) return CLI_OK;
    const char *const inputs[] = {paths ? paths[0] : NULL, paths ? paths[1] : NULL, cli_value(call, "truth")};
    CLI_TRY(cli_check_distinct(svg, inputs, CLI_COUNT(inputs)));
    return cli_chart_check_path(svg);
}

static cli_outcome measure(const cli_call *call, char *const *paths, cli_workload *work, bench *b) {
    CLI_TRY(read_options(call, paths, &b->tracer));
    CLI_TRY(cli_workload_load(call, paths, work));
    if (work->saved && call->repeat_count) return cli_misuse("%s is an index already; --index needs vectors", paths[0]);
    for (int i = 0; i < call->repeat_count; i++) {
        raddle_index *empty;
        CLI_TRY(cli_kind_try(work->device, options_for(work, call->repeats[i]), &empty));
        raddle_index_free(empty);
    }
    CLI_TRY(find_truth(call, b));
    if (work->saved) CLI_TRY(cli_trace(&b->tracer, &(cli_subject){.index = work->saved}));
    for (int i = 0; i < call->repeat_count; i++) CLI_TRY(build_and_trace(b, call->repeats[i]));
    return cli_value(call, "svg") ? draw(call, b) : CLI_OK;
}

cli_outcome cli_bench_indexes(const cli_call *call, char *const *paths, cli_workload *work) {
    bench b = {.tracer = {.work = work}};
    const cli_outcome outcome = measure(call, paths, work, &b);
    raddle_index_free(b.subject.index);
    cli_tracer_free(&b.tracer);
    return outcome;
}
