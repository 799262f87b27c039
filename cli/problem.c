#include "problem.h"

#include <stdio.h>
#include <string.h>

#include "progress.h"
#include "report.h"
#include "saved.h"

const char *const cli_metric_names[] = {"l2", "ip", "cosine", "hamming", NULL};

cli_outcome cli_own_metric(const cli_file *file, raddle_metric *out) {
    const char *own = file->info.metric;
    if (!own) return CLI_OK;
    for (int metric = 0; cli_metric_names[metric]; metric++)
        if (strcmp(own, cli_metric_names[metric]) == 0) {
            *out = (raddle_metric)metric;
            return CLI_OK;
        }
    return cli_fail("%s: its metric is \"%s\", which Raddle does not have; choose one with --metric", file->path, own);
}

static void show_layout(const cli_file *file) {
    if (file->handle && *file->info.layout) cli_note("%s was read with %s", file->path, file->info.layout);
}

/* A binary vector's dimensions are its bits. */
static int64_t dims_a_column(raddle_metric metric) { return metric == RADDLE_HAMMING ? 8 : 1; }

cli_outcome cli_problem_open_like(const cli_call *call, const cli_problem *problem, const char *path,
                                  raddle_file_part part, cli_file *out) {
    CLI_TRY(cli_file_open(call, path, part, out));
    const cli_file *base = &problem->base;
    const bool is_binary = problem->metric == RADDLE_HAMMING;
    if (out->vectors.columns == base->vectors.columns) return is_binary ? cli_file_to_bytes(out) : CLI_OK;
    cli_note("raddle: the dimensions differ: %" PRId64 "%s in %s, but %" PRId64 " in %s", base->vectors.columns,
             is_binary ? " bytes" : "", base->path, out->vectors.columns, path);
    show_layout(base);
    show_layout(out);
    return CLI_FAILED;
}

cli_outcome cli_problem_open(const cli_call *call, const char *base, const char *queries, cli_problem *out) {
    *out = (cli_problem){.metric = RADDLE_L2};
    int metric = -1;
    CLI_TRY(cli_choice(call, "metric", cli_metric_names, &metric));
    CLI_TRY(cli_file_open(call, base, RADDLE_PART_BASE, &out->base));
    if (metric < 0) CLI_TRY(cli_own_metric(&out->base, &out->metric));
    else out->metric = (raddle_metric)metric;
    const int64_t dim = out->base.vectors.columns * dims_a_column(out->metric);
    if (dim > RADDLE_MAX_DIM)
        return cli_fail("%s: its vectors have %" PRId64 " dimensions; the limit is %d", base, dim, RADDLE_MAX_DIM);
    if (out->metric == RADDLE_HAMMING) CLI_TRY(cli_file_to_bytes(&out->base));
    return queries ? cli_problem_open_like(call, out, queries, RADDLE_PART_QUERIES, &out->queries) : CLI_OK;
}

cli_outcome cli_problem_open_saved(const cli_call *call, const char *base, cli_collection index, const char *queries,
                                   cli_problem *out) {
    *out = (cli_problem){.base = {.path = base}, .saved = index};
    raddle_index_info info;
    CLI_TRY(cli_collection_describe(index, &info));
    out->base.vectors = raddle_host_array(NULL, info.storage, info.count, info.dim / dims_a_column(info.metric));
    out->metric = info.metric;
    int metric = (int)info.metric;
    CLI_TRY(cli_choice(call, "metric", cli_metric_names, &metric));
    if (metric != (int)info.metric)
        return cli_misuse("%s was built for %s; for %s, build another index", base, cli_metric_names[info.metric],
                          cli_metric_names[metric]);
    return cli_problem_open_like(call, out, queries, RADDLE_PART_QUERIES, &out->queries);
}

cli_outcome cli_problem_take_ids(const cli_call *call, cli_problem *problem, cli_ids *ids) {
    const char *path = cli_value(call, "ids");
    const cli_file *base = &problem->base;
    if (!path) return CLI_OK;
    if (cli_exists(problem->saved)) return cli_misuse("%s holds its own ids: give --ids when building it", base->path);
    CLI_TRY(cli_ids_read(path, ids));
    const int64_t count = ids->rows * ids->columns;
    if (count != base->vectors.rows || (ids->rows > 1 && ids->columns > 1))
        return cli_fail("%s has %" PRId64 " by %" PRId64 " ids, but %s needs one for each of its %" PRId64 " vectors",
                        path, ids->rows, ids->columns, base->path, base->vectors.rows);
    for (int64_t row = 0; row < count; row++)
        if (ids->ids[row] == RADDLE_NO_ID)
            return cli_fail("%s: vector %" PRId64 " has id -1, which stands for no result", path, row);
    problem->ids = ids->ids;
    return CLI_OK;
}

void cli_problem_close(cli_problem *problem) {
    cli_file_close(&problem->base);
    cli_file_close(&problem->queries);
}

cli_outcome cli_choose_variants(const cli_call *call, const raddle_device *device, bool allow_all, int *first,
                                int *end) {
    const char *names[CLI_MAX_LIST + 2] = {0};
    int count = 0, chosen = 0;
    for (; count < CLI_MAX_LIST && raddle_search_variant(device, count); count++)
        names[count] = raddle_search_variant(device, count);
    if (allow_all) names[count] = "all";
    CLI_TRY(cli_choice(call, "variant", names, &chosen));
    *first = chosen == count ? 0 : chosen;
    *end = chosen == count ? count : chosen + 1;
    return CLI_OK;
}

static raddle_type storage_for(raddle_type type) {
    return raddle_type_bytes(type) < raddle_type_bytes(RADDLE_F32) ? type : RADDLE_F32;
}

raddle_index_options cli_problem_options(const cli_problem *problem, const char *variant, const char *factory) {
    const raddle_array *base = &problem->base.vectors;
    return (raddle_index_options){.size = sizeof(raddle_index_options),
                                  .dim = (uint32_t)(base->columns * dims_a_column(problem->metric)),
                                  .metric = problem->metric,
                                  .storage = storage_for(base->type),
                                  .capacity = base->rows,
                                  .variant = variant,
                                  .factory = factory};
}

cli_outcome cli_problem_index(const cli_problem *problem, raddle_device *device, const char *variant,
                              raddle_index **out) {
    if (cli_exists(problem->saved)) return cli_saved_open(problem->base.path, device, variant, out);
    const raddle_array *base = &problem->base.vectors;
    const raddle_index_options options = cli_problem_options(problem, variant, NULL);
    CLI_TRY(cli_library(raddle_index_create(device, &options, out)));
    const raddle_array ids = raddle_host_array(problem->ids, RADDLE_I64, base->rows, 1);
    const raddle_change_options adding = {.size = sizeof adding, .progress = cli_progress};
    cli_progress_begin("indexing");
    const raddle_status status = raddle_index_add(*out, base, problem->ids ? &ids : NULL, &adding);
    cli_progress_end();
    return cli_library(status);
}

void cli_problem_summarise(const cli_problem *problem, const raddle_device *device) {
    const raddle_device_info *info = raddle_device_describe(device);
    const raddle_array *base = &problem->base.vectors;
    const char *type = raddle_type_name(storage_for(base->type)), *metric = cli_metric_names[problem->metric];
    const raddle_array *queries = &problem->queries.vectors;
    const int64_t dim = base->columns * dims_a_column(problem->metric);
    char asked[48] = "";
    if (queries->columns)
        (void)snprintf(asked, sizeof asked, "%" PRId64 " quer%s; ", queries->rows, queries->rows == 1 ? "y" : "ies");
    cli_note("device:  %s (%s)", info->name, info->model);
    cli_note("vectors: %" PRId64 " of %" PRId64 " %s, %s%s; %s%s", base->rows, dim,
             problem->metric == RADDLE_HAMMING ? "bits" : "dimensions", type, problem->base.path ? "" : ", generated",
             asked, metric);
    cli_report_summary((cli_field[]){cli_text("device", info->name),
                                     cli_text("model", info->model),
                                     cli_count("rows", base->rows),
                                     cli_count("dim", dim),
                                     cli_text("type", type),
                                     cli_when(queries->columns > 0, cli_count("queries", queries->rows)),
                                     cli_text("metric", metric),
                                     {0}});
}
