#include "graph/graph_file.h"

#include <string.h>

#include "files.h"
#include "progress.h"
#include "report.h"
#include "saved.h"

const cli_option cli_graph_options[] = {
    {"directed", 0, NULL, "take a graph's arcs as they are listed"},
    {"undirected", 0, NULL, "take each arc both ways"},
    {"columns", 0, NULL, "read a matrix of any shape, diagonal included, to colour its columns"},
    {"unweighted", 0, NULL, "leave out the weights"},
    {"format", 0, "ENDING", "a graph's format, such as graph, egr, txt or neighbours (default: by content and name)"},
    {"fields", 0, "FROM,TO[,W]", "an edge list's columns, by name or by number from 1 (default: found from the text)"},
    {"names", 0, NULL, "its vertices are names, even those that look like numbers"},
    {0}};

static const char *const kind_names[] = {
    [RADDLE_DIRECTED] = "directed", [RADDLE_UNDIRECTED] = "undirected", [RADDLE_MATRIX] = "matrix"};

bool cli_means_graph(const cli_call *call, const char *path) {
    for (const cli_option *option = cli_graph_options; option->name; option++)
        if (cli_value(call, option->name)) return true;
    return raddle_is_graph_file(path);
}

bool cli_names_graph(const char *path) {
    const raddle_graph_save_options trial = {.size = sizeof trial, .check_only = true};
    return raddle_graph_save(NULL, path, &trial) != RADDLE_INVALID;
}

static cli_outcome read_options(const cli_call *call, raddle_graph_options *out) {
    CLI_TRY(cli_exclusive(call, "directed", "undirected"));
    CLI_TRY(cli_exclusive(call, "directed", "columns"));
    CLI_TRY(cli_exclusive(call, "undirected", "columns"));
    if (cli_value(call, "labels")) return cli_misuse("--labels is for vectors; an edge list has --fields");
    int answer = -1;
    CLI_TRY(cli_choice(call, "header", (const char *const[]){"yes", "no", NULL}, &answer));
    *out = (raddle_graph_options){.size = sizeof *out,
                                  .progress = cli_progress,
                                  .ignores_weights = cli_value(call, "unweighted") != NULL,
                                  .format = cli_value(call, "format"),
                                  .fields = cli_value(call, "fields"),
                                  .header = (raddle_file_header)(RADDLE_HEADER_YES + answer),
                                  .has_names = cli_value(call, "names") != NULL};
    if (cli_value(call, "directed")) out->kind = RADDLE_DIRECTED;
    if (cli_value(call, "undirected")) out->kind = RADDLE_UNDIRECTED;
    if (cli_value(call, "columns")) out->kind = RADDLE_MATRIX;
    return CLI_OK;
}

static const char *plural(int64_t count) { return count == 1 ? "" : "s"; }

static void note_reading(const char *path, const raddle_graph_info *info) {
    if (*info->layout) cli_note("%s: %s", path, info->layout);
    if (strcmp(info->format, "raddle") == 0) return; /* it was cleaned before it was saved */
    if (info->self_loops)
        cli_note("%s: dropped %" PRId64 " self-loop%s", path, info->self_loops, plural(info->self_loops));
    if (info->repeats)
        cli_note("%s: dropped %" PRId64 " repeated arc%s%s", path, info->repeats, plural(info->repeats),
                 info->is_weighted ? ", keeping the least weight" : "");
}

cli_outcome cli_graph_open(const cli_call *call, raddle_device *device, const char *path, bool takes_matrix,
                           raddle_graph **out) {
    *out = NULL;
    raddle_graph_options options;
    CLI_TRY(read_options(call, &options));
    if (cli_is_neighbour_table(path, options.format)) return cli_read_neighbour_table(device, path, &options, out);
    cli_progress_begin("reading");
    raddle_status status = raddle_graph_open(device, path, &options, out);
    const bool is_oblong = status == RADDLE_INVALID && strstr(raddle_last_error(), "matrix is square");
    if (is_oblong && takes_matrix && options.kind == RADDLE_AS_GIVEN && cli_file_bytes(path) > 0) {
        options.kind = RADDLE_MATRIX;
        status = raddle_graph_open(device, path, &options, out);
    }
    cli_progress_end();
    if (is_oblong && options.kind != RADDLE_MATRIX) return cli_fail("%s (--columns)", raddle_last_error());
    if (status == RADDLE_INVALID) return cli_misuse("%s", raddle_last_error());
    CLI_TRY(cli_library(status));
    const raddle_graph_info *info = raddle_graph_describe(*out);
    if (info->kind == RADDLE_MATRIX && !takes_matrix && options.kind != RADDLE_MATRIX)
        return cli_fail("%s was saved as a matrix; `raddle graph color --columns` colours its columns", path);
    note_reading(path, info);
    return CLI_OK;
}

#define SIZE_FIELDS(info)                                                                                              \
    cli_text("format", (info)->format), cli_text("kind", kind_names[(info)->kind]),                                    \
        cli_when((info)->kind != RADDLE_MATRIX, cli_count("vertices", (info)->vertices)),                              \
        cli_when((info)->kind != RADDLE_MATRIX, cli_count("arcs", (info)->arcs)),                                      \
        cli_when((info)->kind == RADDLE_UNDIRECTED, cli_count("edges", (info)->arcs / 2)),                             \
        cli_when((info)->kind == RADDLE_MATRIX, cli_count("rows", (info)->vertices - (info)->columns)),                \
        cli_when((info)->kind == RADDLE_MATRIX, cli_count("columns", (info)->columns)),                                \
        cli_when((info)->kind == RADDLE_MATRIX, cli_count("entries", (info)->arcs / 2)),                               \
        cli_flag("weighted", (info)->is_weighted), cli_flag("names", (info)->has_names),                               \
        cli_count("self_loops", (info)->self_loops), cli_count("repeats", (info)->repeats)

void cli_graph_summarise(const raddle_graph *graph) {
    const raddle_graph_info *info = raddle_graph_describe(graph);
    const bool is_directed = info->kind == RADDLE_DIRECTED;
    if (info->kind == RADDLE_MATRIX)
        cli_note("matrix:  %" PRId64 " by %" PRId64 ", with %" PRId64 " entries", info->vertices - info->columns,
                 info->columns, info->arcs / 2);
    else
        cli_note("graph:   %" PRId64 " vertices and %" PRId64 " %s, %s and %s", info->vertices,
                 is_directed ? info->arcs : info->arcs / 2, is_directed ? "arcs" : "edges", kind_names[info->kind],
                 info->is_weighted ? "weighted" : "unweighted");
    cli_report_summary((cli_field[]){SIZE_FIELDS(info), {0}});
}

cli_outcome cli_graph_check_output(const char *path) {
    const raddle_graph_save_options trial = {.size = sizeof trial, .check_only = true};
    return cli_library(raddle_graph_save(NULL, path, &trial));
}

cli_outcome cli_graph_write(const raddle_graph *graph, const char *path) {
    const char *left_out;
    const raddle_graph_save_options options = {.size = sizeof options, .progress = cli_progress, .left_out = &left_out};
    cli_progress_begin("writing");
    const raddle_status status = raddle_graph_save(graph, path, &options);
    cli_progress_end();
    CLI_TRY(cli_library(status));
    cli_graph_summarise(graph);
    cli_note("wrote the graph to %s", path);
    if (left_out) cli_note("%s were left out: this format cannot hold them, and .raddle can", left_out);
    cli_report_summary((cli_field[]){cli_text("left_out", left_out), {0}});
    return CLI_OK;
}

/* Files are the host's work, so no other device is started for them. */
static cli_outcome open_on_host(const cli_call *call, const char *path, raddle_graph **out) {
    *out = NULL;
    int64_t threads = 0;
    CLI_TRY(cli_integer(call, "threads", 1, UINT32_MAX, &threads));
    raddle_device *cpu;
    CLI_TRY(cli_library(raddle_device_open(
        "cpu", &(raddle_device_options){sizeof(raddle_device_options), .threads = (uint32_t)threads}, &cpu)));
    const cli_outcome outcome = cli_graph_open(call, cpu, path, true, out);
    raddle_device_close(cpu);
    return outcome;
}

cli_outcome cli_graph_convert(const cli_call *call, const char *from, const char *to) {
    CLI_TRY(cli_check_distinct(to, &from, 1));
    CLI_TRY(cli_graph_check_output(to));
    raddle_graph *graph;
    cli_outcome outcome = open_on_host(call, from, &graph);
    if (outcome == CLI_OK) outcome = cli_graph_write(graph, to);
    raddle_graph_free(graph);
    return outcome;
}

cli_outcome cli_graph_info(const cli_call *call, const char *path, bool is_verified) {
    raddle_graph *graph;
    const cli_outcome outcome = open_on_host(call, path, &graph);
    if (outcome == CLI_OK) {
        const raddle_graph_info *info = raddle_graph_describe(graph);
        const cli_field fields[] = {SIZE_FIELDS(info),
                                    cli_flag("verified", is_verified),
                                    cli_text("layout", *info->layout ? info->layout : NULL),
                                    {0}};
        if (cli_report_is_json()) cli_report_summary(fields);
        else cli_report_row(NULL, fields);
    }
    raddle_graph_free(graph);
    return outcome;
}
