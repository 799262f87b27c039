#include <stdio.h>

#include "graph/graph_file.h"
#include "problem.h"
#include "progress.h"
#include "report.h"

static const cli_option options[] = {
    {"k", 'k', "N", "neighbours to find for each vector (default: 10)"},
    {"metric", 0, "NAME", "l2 (squared), ip, cosine or hamming (default: the file's own, else l2)"},
    {"output", 'o', "FILE", "write a graph (.raddle, .mtx, .csv and so on), or a row of neighbours for each (.npy)"},
    {"undirected", 0, NULL, "in such a graph, take each arc both ways"},
    {"distances", 0, "FILE", "write the distances, a row for each vector"},
    CLI_MEMORY_OPTION,
    {0}};

typedef struct {
    raddle_device *device;
    cli_file base;
    raddle_array ids, distances;
} graph;

static cli_outcome print_rows(const graph *job) {
    const char *const *names = job->base.info.labels;
    const int64_t k = job->ids.columns, *ids = job->ids.data;
    printf("vector\trank\tneighbour\tdistance%s\n", names ? "\tlabel\tneighbour_label" : "");
    for (int64_t at = 0; at < job->ids.rows * k && !ferror(stdout); at++) {
        if (ids[at] == RADDLE_NO_ID) continue;
        printf("%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%.9g", at / k, at % k + 1, ids[at],
               ((const float *)job->distances.data)[at]);
        for (int end = 0; names && end < 2; end++) {
            (void)putchar('\t');
            cli_print_cell(names[end ? ids[at] : at / k]);
        }
        (void)putchar('\n');
    }
    return cli_flush_rows();
}

static cli_outcome write_graph(const cli_call *call, const graph *job, const char *path) {
    const raddle_graph_options kind = {.size = sizeof kind,
                                       .kind = cli_value(call, "undirected") ? RADDLE_UNDIRECTED : RADDLE_DIRECTED};
    raddle_graph *made;
    cli_outcome outcome = cli_graph_of_neighbours(job->device, &job->ids, &job->distances, &kind, &made);
    if (outcome == CLI_OK) outcome = cli_graph_write(made, path);
    raddle_graph_free(made);
    return outcome;
}

static cli_outcome connect(const cli_call *call, graph *job) {
    int64_t k = 10;
    int metric = -1;
    CLI_TRY(cli_integer(call, "k", 1, INT64_MAX, &k));
    CLI_TRY(cli_choice(call, "metric", cli_metric_names, &metric));
    const char *output = cli_value(call, "output"), *distances = cli_value(call, "distances");
    const char *const paths[] = {call->operands[0], output};
    /* Text is an edge list, since a table of three neighbours each would pass for one. */
    const bool writes_graph = output && cli_names_graph(output);
    if (cli_value(call, "undirected") && !writes_graph)
        return cli_misuse("--undirected needs -o with a graph's ending, such as .raddle");
    CLI_TRY(writes_graph ? cli_check_distinct(output, paths, 1) : cli_check_output(output, paths, 1));
    if (writes_graph) CLI_TRY(cli_graph_check_output(output));
    CLI_TRY(cli_check_output(distances, paths, 2));
    CLI_TRY(cli_open_device(call, &job->device));
    CLI_TRY(cli_file_open(call, call->operands[0], RADDLE_PART_BASE, &job->base));
    raddle_knn_graph_options settings = {
        .size = sizeof settings, .metric = (raddle_metric)cli_max(metric, RADDLE_L2), .progress = cli_progress};
    if (metric < 0) CLI_TRY(cli_own_metric(&job->base, &settings.metric));
    if (settings.metric == RADDLE_HAMMING) CLI_TRY(cli_file_to_bytes(&job->base));
    const raddle_array *vectors = &job->base.vectors;
    const int64_t columns =
        output || distances ? k : cli_min(k, cli_max(vectors->rows, 1)); /* padding is not printed */
    CLI_TRY(cli_new_array(RADDLE_I64, vectors->rows, columns, "the neighbours", &job->ids));
    CLI_TRY(cli_new_array(RADDLE_F32, vectors->rows, columns, "the distances", &job->distances));

    const double start = cli_seconds();
    cli_progress_begin("connecting");
    const raddle_status status = raddle_knn_graph(job->device, vectors, columns, &job->ids, &job->distances, &settings);
    cli_progress_end();
    const double milliseconds = 1e3 * (cli_seconds() - start);
    CLI_TRY(cli_library(status));

    if (distances) CLI_TRY(cli_file_write(distances, &job->distances, NULL));
    if (output) CLI_TRY(writes_graph ? write_graph(call, job, output) : cli_file_write(output, &job->ids, NULL));
    else if (!cli_report_is_json()) CLI_TRY(print_rows(job));
    const raddle_device_info *device = raddle_device_describe(job->device);
    cli_note("the %" PRId64 " nearest of each of %" PRId64 " vectors on %s (%s) in %.1f ms", k, vectors->rows,
             device->name, device->model, milliseconds);
    cli_report_summary((cli_field[]){cli_text("device", device->name),
                                     cli_count("rows", vectors->rows),
                                     cli_count("dim", vectors->columns),
                                     cli_text("metric", cli_metric_names[settings.metric]),
                                     cli_count("k", k),
                                     cli_number("graph_ms", milliseconds),
                                     {0}});
    return CLI_OK;
}

static cli_outcome run(const cli_call *call) {
    graph job = {0};
    const cli_outcome outcome = connect(call, &job);
    free(job.ids.data);
    free(job.distances.data);
    cli_file_close(&job.base);
    raddle_device_close(job.device);
    return outcome;
}

const cli_command cli_knn_graph = {.name = "knn-graph",
                                   .operands = "BASE",
                                   .summary = "Find each vector's nearest others in BASE, exactly.",
                                   .least_operands = 1,
                                   .most_operands = 1,
                                   .options = {options, cli_text_options},
                                   .run = run};
