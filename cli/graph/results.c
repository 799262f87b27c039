/* The results of `raddle graph`: rows under the file's own ids, or an array. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "files.h"
#include "graph/graph_file.h"
#include "graph/job.h"
#include "progress.h"
#include "report.h"
#include "text_file.h"

static const char *const headings[] = {[RADDLE_COLORING] = "color",          [RADDLE_INDEPENDENT_SET] = "in_set",
                                       [RADDLE_COMPONENTS] = "component",    [RADDLE_BFS] = "distance",
                                       [RADDLE_SHORTEST_PATHS] = "distance", [RADDLE_PAGERANK] = "pagerank",
                                       [RADDLE_BETWEENNESS] = "betweenness", [RADDLE_ALL_PAIRS] = "distance"};

typedef struct {
    const cli_graph_job *job;
    FILE *to;
    char separator;
} printer;

double cli_graph_value(const cli_graph_job *job, int64_t at) {
    if (job->values.type == RADDLE_F64) return ((const double *)job->values.data)[at];
    if (job->values.type == RADDLE_F32) return ((const float *)job->values.data)[at];
    const int32_t value = ((const int32_t *)job->values.data)[at];
    return value < 0 ? INFINITY : (double)value;
}

static void put(const printer *out, char c) { (void)putc_unlocked(c, out->to); }

/* printf would take longer than most of the algorithms. */
static void print_integer(const printer *out, int64_t value) {
    char digits[20];
    int count = 0;
    uint64_t left = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do digits[count++] = (char)('0' + left % 10);
    while (left /= 10);
    if (value < 0) put(out, '-');
    while (count > 0) put(out, digits[--count]);
}

static void print_number(const printer *out, double value) {
    const bool is_score = out->job->task.algorithm == RADDLE_PAGERANK || out->job->task.algorithm == RADDLE_BETWEENNESS;
    if (fabs(value) < 0x1p63 && value == trunc(value)) print_integer(out, (int64_t)value);
    else (void)fprintf(out->to, "%.*g", is_score ? 10 : 15, value);
}

static cli_outcome print_vertex(const printer *out, int64_t vertex) {
    int64_t id;
    const char *name;
    CLI_TRY(cli_library(raddle_graph_label(out->job->graph, vertex, &id, &name)));
    const bool is_formula = name && out->separator == ',' && cli_is_formula(name);
    const bool is_quoted = is_formula || (name && out->separator == ',' && strpbrk(name, ",\"\r\n"));
    if (!name) print_integer(out, id);
    if (is_quoted) put(out, '"');
    if (is_formula) put(out, '\'');
    for (; name && *name; name++) {
        if (is_quoted && *name == '"') put(out, '"');
        put(out, (char)(!is_quoted && (unsigned char)*name < ' ' ? ' ' : *name));
    }
    if (is_quoted) put(out, '"');
    return CLI_OK;
}

static cli_outcome print_row(const printer *out, int64_t vertex) {
    const cli_graph_job *job = out->job;
    const int32_t *predecessors = job->predecessors.data;
    CLI_TRY(print_vertex(out, vertex));
    put(out, out->separator);
    if (job->task.algorithm == RADDLE_COMPONENTS) CLI_TRY(print_vertex(out, (int64_t)cli_graph_value(job, vertex)));
    else print_number(out, cli_graph_value(job, vertex));
    if (predecessors) put(out, out->separator);
    if (predecessors && predecessors[vertex] >= 0) CLI_TRY(print_vertex(out, predecessors[vertex]));
    put(out, '\n');
    return CLI_OK;
}

static cli_outcome print_pairs(const printer *out, int64_t from) {
    const int64_t vertices = out->job->values.columns;
    for (int64_t to = 0; to < vertices; to++) {
        const double distance = cli_graph_value(out->job, from * vertices + to);
        if (to == from || isinf(distance)) continue;
        CLI_TRY(print_vertex(out, from));
        put(out, out->separator);
        CLI_TRY(print_vertex(out, to));
        put(out, out->separator);
        print_number(out, distance);
        put(out, '\n');
    }
    return CLI_OK;
}

static cli_outcome print_rows(const printer *out) {
    const cli_graph_job *job = out->job;
    const bool has_pairs = job->task.algorithm == RADDLE_ALL_PAIRS;
    if (has_pairs) (void)fprintf(out->to, "from%cto", out->separator);
    else (void)fputs(raddle_graph_describe(job->graph)->kind == RADDLE_MATRIX ? "column" : "vertex", out->to);
    (void)fprintf(out->to, "%c%s", out->separator, headings[job->task.algorithm]);
    if (job->predecessors.data) (void)fprintf(out->to, "%cpredecessor", out->separator);
    put(out, '\n');
    for (int64_t v = 0; v < job->values.rows && !ferror(out->to); v++) {
        if ((has_pairs || v % 4096 == 0) && cli_progress(NULL, (double)v / (double)job->values.rows)) return CLI_FAILED;
        CLI_TRY(has_pairs ? print_pairs(out, v) : print_row(out, v));
    }
    return CLI_OK;
}

static bool names_text(const char *path) {
    return cli_has_ending(path, ".csv") || cli_has_ending(path, ".tsv") || cli_has_ending(path, ".txt");
}

static bool names_array(const char *path) { return !names_text(path) && cli_names_vectors(path); }

cli_outcome cli_check_graph_results(const char *path, const char *input) {
    if (!path) return CLI_OK;
    if (cli_is_compression_ending(strrchr(path, '.')))
        return cli_misuse("%s: results are not compressed; send the rows through a pipe", path);
    if (names_array(path)) return cli_check_output(path, &input, 1);
    CLI_TRY(cli_check_distinct(path, &input, 1));
    if (cli_is_written_in_place(path)) return CLI_OK;
    if (!names_text(path) && cli_names_graph(path))
        return cli_misuse("%s is a name for a graph; results go to .tsv, .csv or .npy", path);
    cli_text_file file;
    const cli_outcome outcome = cli_text_file_open(path, &file);
    (void)cli_text_file_close(&file, CLI_FAILED);
    return outcome;
}

cli_outcome cli_write_graph_results(const cli_graph_job *job, const char *path) {
    if (!path) {
        CLI_TRY(print_rows(&(printer){job, stdout, '\t'}));
        return cli_flush_rows();
    }
    if (names_array(path)) return cli_file_write(path, &job->values, NULL);
    cli_text_file file;
    cli_progress_begin("writing");
    cli_outcome outcome = cli_text_file_open(path, &file);
    if (outcome == CLI_OK)
        outcome = print_rows(&(printer){job, file.stream, cli_has_ending(path, ".csv") ? ',' : '\t'});
    outcome = cli_text_file_close(&file, outcome);
    cli_progress_end();
    return outcome;
}
