#include "workload.h"

#include "generate.h"
#include "report.h"
#include "saved.h"

const cli_option cli_generator_options[] = {
    {"data", 0, "KIND", "without files: clustered or gaussian (default: clustered)"},
    {"rows", 0, "N", "without files: vectors in the base (default: 100000)"},
    {"dim", 0, "N", "without files: their dimensions (default: 128)"},
    {"queries", 0, "N", "without files: queries (default: 10000)"},
    {0}};

static cli_outcome give_memory(cli_file *file, raddle_metric metric, int64_t rows, int64_t columns) {
    CLI_TRY(
        cli_new_array(metric == RADDLE_HAMMING ? RADDLE_U8 : RADDLE_F32, rows, columns, "the vectors", &file->vectors));
    file->converted = file->vectors.data;
    return CLI_OK;
}

static cli_outcome generate(const cli_call *call, cli_problem *problem) {
    int kind = CLI_CLUSTERED, metric = RADDLE_L2;
    int64_t rows = 100000, dim = 128, queries = 10000;
    CLI_TRY(cli_choice(call, "data", cli_data_names, &kind));
    CLI_TRY(cli_choice(call, "metric", cli_metric_names, &metric));
    CLI_TRY(cli_integer(call, "rows", 1, INT64_MAX, &rows));
    CLI_TRY(cli_integer(call, "dim", 1, RADDLE_MAX_DIM, &dim));
    CLI_TRY(cli_integer(call, "queries", 1, INT64_MAX, &queries));
    if (metric == RADDLE_HAMMING && dim % 8) return cli_misuse("--dim must be a multiple of 8 for hamming");
    const int64_t columns = metric == RADDLE_HAMMING ? dim / 8 : dim;
    problem->metric = (raddle_metric)metric;
    CLI_TRY(give_memory(&problem->base, problem->metric, rows, columns));
    CLI_TRY(give_memory(&problem->queries, problem->metric, queries, columns));
    problem->queries.path = "the generated set";
    const bool unit = kind == CLI_CLUSTERED && metric == RADDLE_INNER_PRODUCT; /* as embeddings are */
    cli_note("generating %s vectors%s", cli_data_names[kind], unit ? " of length 1" : "");
    cli_report_summary((cli_field[]){cli_text("generated", cli_data_names[kind]), {0}});
    CLI_TRY(cli_generate((cli_data_kind)kind, unit, -queries, &problem->queries.vectors));
    return cli_generate((cli_data_kind)kind, unit, 0, &problem->base.vectors);
}

static cli_outcome read_files(const cli_call *call, char *const *paths, cli_workload *work) {
    cli_problem *problem = &work->problem;
    CLI_TRY(cli_forbid(call, cli_generator_options, "is for generated vectors, not files"));
    if (cli_is_saved(paths[0])) {
        CLI_TRY(cli_saved_open(paths[0], work->device, raddle_search_variant(work->device, work->first_variant),
                               &work->saved));
        CLI_TRY(cli_problem_open_saved(call, paths[0], (cli_collection){.own = work->saved}, paths[1], problem));
    } else CLI_TRY(cli_problem_open(call, paths[0], paths[1], problem));
    const raddle_array given = problem->queries.vectors;
    if (given.rows == 0) return cli_fail("%s: it holds no queries", paths[1]);
    cli_report_summary((cli_field[]){cli_text("generated", NULL), {0}});
    if (problem->queries.converted) return CLI_OK;
    CLI_TRY(give_memory(&problem->queries, problem->metric, given.rows, given.columns));
    return cli_library(raddle_array_convert(&given, &problem->queries.vectors));
}

static void limit_batches(cli_list *batches, int64_t queries) {
    const cli_list given = *batches;
    batches->count = 0;
    for (int i = 0; i < given.count; i++) {
        const int64_t batch = cli_min(given.items[i], queries);
        if (i == 0 || batch != batches->items[batches->count - 1]) batches->items[batches->count++] = batch;
    }
}

cli_outcome cli_workload_load(const cli_call *call, char *const *paths, cli_workload *work) {
    CLI_TRY(paths ? read_files(call, paths, work) : generate(call, &work->problem));
    limit_batches(&work->batches, work->problem.queries.vectors.rows);
    cli_problem_summarise(&work->problem, work->device);
    return CLI_OK;
}

void cli_workload_close(cli_workload *work) {
    raddle_index_free(work->saved);
    raddle_device_close(work->device);
    cli_problem_close(&work->problem);
}
