#include <math.h>
#include <string.h>

#include "graph/graph_file.h"
#include "graph/job.h"
#include "progress.h"
#include "report.h"

static const cli_option options[] = {
    {"output", 'o', "FILE", "write the rows there; or the values alone, if it ends as .npy does"},
    {"verify", 0, NULL, "check the result with a plain routine, and fail if it is wrong"},
    {"method", 0, "NAME", "color: largest-first (the default), max or maxmin"},
    {"improve", 0, NULL, "color: spend more time for fewer colours"},
    {"distance", 0, "1|2", "color: within how many edges colours must differ (default: 1)"},
    {"source", 0, "V", "bfs, sssp: where to start (default: the first vertex); betweenness: V,V,V or a file"},
    {"samples", 0, "N", "betweenness: use N random sources, and scale up"},
    {"seed", 0, "N", "betweenness: for those (default: 0)"},
    {"personalize", 0, "LIST", "pagerank: jump only to these, as V,V or V=SHARE,V=SHARE or a file"},
    {"weighted", 0, NULL, "pagerank: follow arcs in proportion to their weights"},
    {"damping", 0, "D", "pagerank: the chance of following an arc (default: 0.85)"},
    {"tolerance", 0, "T", "pagerank: stop when a round's changes sum to less (default: 1e-9; in f32, 1e-6)"},
    {"rounds", 0, "N", "pagerank: stop after N rounds at the latest"},
    {"precision", 0, "f64|f32", "pagerank: what to compute in (default: f64)"},
    {"header", 0, "yes|no", "whether an edge list has column names (default: found from the text)"},
    {0}};

typedef struct {
    const char *name;
    raddle_graph_algorithm id;
    raddle_type type;
    const char *counted[2], *member; /* what the summary's count is of: for people, one and many, and in JSON */
    const char *options[7];
} algorithm;

static const algorithm algorithms[] = {
    {"color",
     RADDLE_COLORING,
     RADDLE_I32,
     {"colour", "colours"},
     "colors",
     {"method", "improve", "distance", "columns"}},
    {"mis", RADDLE_INDEPENDENT_SET, RADDLE_I32, {"vertex in the set", "vertices in the set"}, "members", {0}},
    {"components", RADDLE_COMPONENTS, RADDLE_I32, {"component", "components"}, "components", {0}},
    {"bfs", RADDLE_BFS, RADDLE_I32, {"vertex reached", "vertices reached"}, "reached", {"source"}},
    {"sssp", RADDLE_SHORTEST_PATHS, RADDLE_F64, {"vertex reached", "vertices reached"}, "reached", {"source"}},
    {"pagerank",
     RADDLE_PAGERANK,
     RADDLE_F64,
     {"round", "rounds"},
     "rounds",
     {"personalize", "weighted", "damping", "tolerance", "rounds", "precision"}},
    {"betweenness", RADDLE_BETWEENNESS, RADDLE_F64, {"source", "sources"}, "sources", {"source", "samples", "seed"}},
    {"apsp", RADDLE_ALL_PAIRS, RADDLE_F64, {"pair with a path", "pairs with a path"}, "pairs", {0}}};

#define ALGORITHM_NAMES "color|mis|components|bfs|sssp|pagerank|betweenness|apsp"

static bool has_option(const algorithm *own, const char *name) {
    for (const char *const *option = own->options; *option; option++)
        if (strcmp(*option, name) == 0) return true;
    return false;
}

static cli_outcome choose_algorithm(const cli_call *call, const algorithm **out) {
    const char *word = strcmp(call->operands[0], "colour") == 0 ? "color" : call->operands[0];
    const algorithm *end = algorithms + CLI_COUNT(algorithms), *own = algorithms;
    while (own < end && strcmp(own->name, word) != 0) own++;
    if (own == end) return cli_misuse("unknown algorithm \"%s\"; it must be " ALGORITHM_NAMES, word);
    for (const algorithm *other = algorithms; other < end; other++)
        for (const char *const *option = other->options; *option; option++)
            if (cli_value(call, *option) && !has_option(own, *option))
                return cli_misuse("--%s is for %s, not %s", *option, other->name, own->name);
    *out = own;
    return CLI_OK;
}

/* In the library, 0 would mean the default. */
static cli_outcome read_fraction(const cli_call *call, const char *name, double *out) {
    CLI_TRY(cli_real(call, name, out));
    if (!cli_value(call, name) || (*out > 0 && *out < 1)) return CLI_OK;
    return cli_misuse("--%s is %s; it must be above 0 and below 1", name, cli_value(call, name));
}

static cli_outcome read_task(const cli_call *call, const algorithm *chosen, cli_graph_job *job) {
    int method = RADDLE_COLOR_LARGEST_FIRST, is_single = 0;
    int64_t distance = 0, seed = 0;
    raddle_graph_task *task = &job->task;
    *task = (raddle_graph_task){.size = sizeof *task,
                                .algorithm = chosen->id,
                                .progress = cli_progress,
                                .improves = cli_value(call, "improve") != NULL,
                                .is_weighted = cli_value(call, "weighted") != NULL};
    CLI_TRY(cli_exclusive(call, "source", "samples"));
    CLI_TRY(cli_exclusive(call, "weighted", "unweighted"));
    CLI_TRY(cli_exclusive(call, "distance", "columns"));
    CLI_TRY(cli_choice(call, "method", (const char *const[]){"largest-first", "max", "maxmin", NULL}, &method));
    CLI_TRY(cli_choice(call, "precision", (const char *const[]){"f64", "f32", NULL}, &is_single));
    CLI_TRY(cli_integer(call, "distance", 1, 2, &distance));
    CLI_TRY(cli_integer(call, "seed", 0, INT64_MAX, &seed));
    CLI_TRY(cli_integer(call, "samples", 1, INT64_MAX, &task->samples));
    CLI_TRY(cli_integer(call, "rounds", 1, INT64_MAX, &task->most_rounds));
    CLI_TRY(read_fraction(call, "damping", &task->damping));
    CLI_TRY(read_fraction(call, "tolerance", &task->tolerance));
    task->method = (raddle_coloring_method)method;
    task->distance = (uint32_t)distance;
    task->seed = (uint64_t)seed;
    job->values.type = is_single ? RADDLE_F32 : chosen->type;
    return CLI_OK;
}

static bool has_source(const cli_graph_job *job) {
    return job->task.algorithm == RADDLE_BFS || job->task.algorithm == RADDLE_SHORTEST_PATHS;
}

static cli_outcome compute(cli_graph_job *job, bool verifies) {
    const raddle_graph_info *info = raddle_graph_describe(job->graph);
    const int64_t rows = info->kind == RADDLE_MATRIX ? info->columns : info->vertices;
    CLI_TRY(cli_new_array(job->values.type, rows, job->task.algorithm == RADDLE_ALL_PAIRS ? rows : 1, "the results",
                          &job->values));
    if (has_source(job)) CLI_TRY(cli_new_array(RADDLE_I32, rows, 1, "the predecessors", &job->predecessors));
    const raddle_array *predecessors = has_source(job) ? &job->predecessors : NULL;
    job->summary.size = sizeof job->summary;
    cli_progress_begin("computing");
    raddle_status status = raddle_graph_run(job->graph, &job->task, &job->values, predecessors, &job->summary);
    cli_progress_end();
    CLI_TRY(cli_library(status));
    if (!verifies) return CLI_OK;
    status = raddle_graph_verify(job->graph, &job->task, &job->values, predecessors); /* a signal may simply end it */
    return cli_library(status);
}

/* JSON would round a large whole number to nine digits. */
static cli_field exact(const char *name, double value) {
    return fabs(value) < 0x1p63 && value == trunc(value) ? cli_count(name, (int64_t)value) : cli_number(name, value);
}

static void summarise_distances(const cli_graph_job *job) {
    double sum = 0, most = 0;
    for (int64_t at = 0; at < job->values.rows * job->values.columns; at++) {
        const double distance = cli_graph_value(job, at);
        if (isfinite(distance)) sum += distance, most = fmax(most, distance);
    }
    cli_note("paths:   the longest is %.15g, and they sum to %.15g", most, sum);
    cli_report_summary((cli_field[]){exact("max_distance", most), exact("distance_sum", sum), {0}});
}

static cli_outcome summarise_components(const cli_graph_job *job) {
    int32_t *sizes = cli_allocate(job->values.rows, 1, sizeof *sizes, "the components' sizes");
    if (!sizes) return CLI_FAILED;
    memset(sizes, 0, (size_t)job->values.rows * sizeof *sizes);
    int64_t largest = 0;
    for (int64_t v = 0; v < job->values.rows; v++)
        largest = cli_max(largest, ++sizes[(int64_t)cli_graph_value(job, v)]);
    free(sizes);
    cli_note("largest: %" PRId64 " vertices", largest);
    cli_report_summary((cli_field[]){cli_count("largest_component", largest), {0}});
    return CLI_OK;
}

static cli_outcome run_job(const cli_call *call, cli_graph_job *job, raddle_device **device) {
    const char *path = call->operands[1], *output = cli_value(call, "output");
    const bool verifies = cli_value(call, "verify") != NULL;
    const algorithm *chosen;
    CLI_TRY(choose_algorithm(call, &chosen));
    CLI_TRY(read_task(call, chosen, job));
    CLI_TRY(cli_check_graph_results(output, call->operands[1]));
    CLI_TRY(cli_open_device(call, device));
    const double start = cli_seconds();
    CLI_TRY(cli_graph_open(call, *device, path, false, &job->graph));
    const double load_ms = 1e3 * (cli_seconds() - start);
    CLI_TRY(cli_choose_vertices(call, job));
    CLI_TRY(compute(job, verifies));
    if (output || !cli_report_is_json()) CLI_TRY(cli_write_graph_results(job, output));

    const raddle_device_info *about = raddle_device_describe(*device);
    cli_graph_summarise(job->graph);
    cli_note("result:  %" PRId64 " %s%s", job->summary.count, chosen->counted[job->summary.count != 1],
             verifies ? "; verified" : "");
    cli_report_summary((cli_field[]){cli_text("algorithm", chosen->name),
                                     cli_text("device", about->name),
                                     cli_count(chosen->member, job->summary.count),
                                     cli_flag("verified", verifies),
                                     cli_number("load_ms", load_ms),
                                     cli_number("run_ms", 1e3 * job->summary.seconds),
                                     {0}});
    if (has_source(job) || chosen->id == RADDLE_ALL_PAIRS) summarise_distances(job);
    if (chosen->id == RADDLE_COMPONENTS) CLI_TRY(summarise_components(job));
    cli_note("time:    %.1f ms to load, and %.2f ms to run on %s (%s)", load_ms, 1e3 * job->summary.seconds,
             about->name, about->model);
    return CLI_OK;
}

static cli_outcome run(const cli_call *call) {
    cli_graph_job job = {0};
    raddle_device *device = NULL;
    const cli_outcome outcome = run_job(call, &job, &device);
    free(job.chosen.data);
    free(job.values.data);
    free(job.predecessors.data);
    raddle_graph_free(job.graph);
    raddle_device_close(device);
    return outcome;
}

const cli_command cli_graph = {.name = "graph",
                               .operands = ALGORITHM_NAMES " FILE",
                               .summary = "Colour, split, search or rank a graph's vertices.",
                               .least_operands = 2,
                               .most_operands = 2,
                               .options = {options, cli_graph_options},
                               .run = run};
