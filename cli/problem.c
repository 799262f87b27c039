#include "problem.h"

#include <string.h>

#include "progress.h"
#include "report.h"

const char *const cli_metric_names[] = {"l2", "ip", "cosine", NULL};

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
    if (*file->info.layout) cli_note("%s was read with %s", file->path, file->info.layout);
}

cli_outcome cli_problem_open(const cli_call *call, const char *base, const char *queries, cli_problem *out) {
    *out = (cli_problem){.metric = RADDLE_L2};
    int metric = -1;
    CLI_TRY(cli_choice(call, "metric", cli_metric_names, &metric));
    CLI_TRY(cli_file_open(call, base, RADDLE_PART_BASE, &out->base));
    CLI_TRY(cli_file_open(call, queries, RADDLE_PART_QUERIES, &out->queries));
    const int64_t dim = out->base.vectors.columns;
    if (dim > RADDLE_MAX_DIM)
        return cli_fail("%s: its vectors have %" PRId64 " dimensions; the limit is %d", base, dim, RADDLE_MAX_DIM);
    if (out->queries.vectors.columns != dim) {
        cli_note("raddle: the dimensions differ: %" PRId64 " in %s, but %" PRId64 " in %s", dim, base,
                 out->queries.vectors.columns, queries);
        show_layout(&out->base);
        show_layout(&out->queries);
        return CLI_FAILED;
    }
    if (metric < 0) return cli_own_metric(&out->base, &out->metric);
    out->metric = (raddle_metric)metric;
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

cli_outcome cli_problem_index(const cli_problem *problem, raddle_device *device, const char *variant,
                              raddle_index **out) {
    const raddle_array *base = &problem->base.vectors;
    const raddle_index_options options = {.size = sizeof options,
                                          .dim = (uint32_t)base->columns,
                                          .metric = problem->metric,
                                          .storage = storage_for(base->type),
                                          .capacity = base->rows,
                                          .variant = variant};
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
    cli_note("device:  %s (%s)", info->name, info->model);
    cli_note("vectors: %" PRId64 " of %" PRId64 " dimensions, %s%s; %" PRId64 " quer%s; %s", base->rows, base->columns,
             type, problem->base.path ? "" : ", generated", problem->queries.vectors.rows,
             problem->queries.vectors.rows == 1 ? "y" : "ies", metric);
    cli_report_summary((cli_field[]){cli_text("device", info->name),
                                     cli_text("model", info->model),
                                     cli_count("rows", base->rows),
                                     cli_count("dim", base->columns),
                                     cli_text("type", type),
                                     cli_count("queries", problem->queries.vectors.rows),
                                     cli_text("metric", metric),
                                     {0}});
}
