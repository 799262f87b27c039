/* Options that name vertices: one, a list with commas, or a file. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "files.h"
#include "graph/job.h"
#include "saved.h"

/* A share for each vertex, 0 unless it is named. */
typedef struct {
    const raddle_graph *graph;
    const char *origin; /* for messages */
    double *shares;
} choice;

static cli_outcome add(const choice *own, const char *label, double share) {
    int64_t vertex;
    if (raddle_graph_find(own->graph, label, &vertex) != RADDLE_OK)
        return cli_fail("%s: %s", own->origin, raddle_last_error());
    if (!(share >= 0) || isinf(share))
        return cli_fail("%s: the share of %s is %g; it must be a number from 0 up", own->origin, label, share);
    own->shares[vertex] += share;
    return CLI_OK;
}

static bool is_vertex(const choice *own, const char *label) {
    int64_t vertex;
    return raddle_graph_find(own->graph, label, &vertex) == RADDLE_OK;
}

static cli_outcome add_item(const choice *own, char *item) {
    char *mark = strrchr(item, '='), *end;
    if (!mark || is_vertex(own, item)) return add(own, item, 1);
    const double share = strtod(mark + 1, &end);
    if (end == mark + 1 || *end) return cli_misuse("%s: \"%s\" must be VERTEX or VERTEX=SHARE", own->origin, item);
    *mark = '\0';
    return add(own, item, share);
}

static cli_outcome add_list(const choice *own, const char *text) {
    char *list = strdup(text);
    cli_outcome outcome = list ? CLI_OK : cli_fail("out of memory");
    for (char *rest = list, *item; outcome == CLI_OK && (item = strsep(&rest, ","));)
        outcome = add_item(own, item + strspn(item, " "));
    free(list);
    return outcome;
}

static cli_outcome add_ids(const choice *own) {
    cli_ids list;
    cli_outcome outcome = cli_ids_read(own->origin, &list);
    if (outcome == CLI_OK && list.columns > 1 && list.rows > 1)
        outcome = cli_fail("%s: each row must be an id, or a vertex and its share", own->origin);
    for (int64_t i = 0; outcome == CLI_OK && i < list.rows * list.columns; i++) {
        char label[24];
        (void)snprintf(label, sizeof label, "%" PRId64, list.ids[i]);
        outcome = add(own, label, 1);
    }
    free(list.ids);
    return outcome;
}

static cli_outcome add_shares(const choice *own, const raddle_vector_file_info *table) {
    if (table->vectors->columns != 1) return cli_fail("%s: each row must be a vertex and its share", own->origin);
    for (int64_t row = 0; row < table->vectors->rows; row++) {
        double share = 0;
        const raddle_array from = cli_rows(table->vectors, row, 1), to = raddle_host_array(&share, RADDLE_F64, 1, 1);
        CLI_TRY(cli_library(raddle_array_convert(&from, &to)));
        CLI_TRY(add(own, table->labels[row], share));
    }
    return CLI_OK;
}

static cli_outcome add_file(const choice *own) {
    const raddle_vector_file_options options = {.size = sizeof options, .label_columns = "1"};
    raddle_vector_file *file;
    if (raddle_vector_file_open(own->origin, &options, &file) != RADDLE_OK) return add_ids(own);
    const raddle_vector_file_info *table = raddle_vector_file_describe(file);
    const cli_outcome outcome = table->labels ? add_shares(own, table) : add_ids(own);
    raddle_vector_file_close(file);
    return outcome;
}

static cli_outcome read_shares(cli_graph_job *job, const char *option, const char *text) {
    const int64_t vertices = raddle_graph_describe(job->graph)->vertices;
    CLI_TRY(cli_new_array(RADDLE_F64, vertices, 1, "the chosen vertices", &job->chosen));
    memset(job->chosen.data, 0, (size_t)vertices * sizeof(double));
    choice own = {job->graph, option, job->chosen.data};
    if (is_vertex(&own, text)) return add(&own, text, 1);
    if (cli_file_bytes(text) == 0) return add_list(&own, text);
    own.origin = text;
    return add_file(&own);
}

cli_outcome cli_choose_vertices(const cli_call *call, cli_graph_job *job) {
    const char *source = cli_value(call, "source"), *teleports = cli_value(call, "personalize");
    if (teleports) {
        job->task.teleports = &job->chosen;
        return read_shares(job, "--personalize", teleports);
    }
    if (!source) return CLI_OK;
    if (job->task.algorithm != RADDLE_BETWEENNESS) {
        if (raddle_graph_find(job->graph, source, &job->task.source) == RADDLE_OK) return CLI_OK;
        return cli_fail("--source: %s", raddle_last_error());
    }
    CLI_TRY(read_shares(job, "--source", source));
    double *list = job->chosen.data;
    int64_t count = 0;
    for (int64_t v = 0; v < job->chosen.rows; v++)
        if (list[v] > 0) list[count++] = (double)v;
    job->chosen.rows = count;
    job->task.sources = &job->chosen;
    return count > 0 ? CLI_OK : cli_fail("--source: %s names no vertex", source);
}
