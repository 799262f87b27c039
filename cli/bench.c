#include <string.h>

#include "check.h"
#include "generate.h"
#include "progress.h"
#include "report.h"

enum { LEAST_CALLS = 3, MOST_CALLS = 100000 };

static const cli_option options[] = {
    {"k", 'k', "LIST", "neighbours to find, such as 10,1000 (default: 10)"},
    {"batch", 0, "LIST", "queries in one call, at most all (default: 1,16,256,10000)"},
    {"metric", 0, "NAME", "l2, ip or cosine (default: the file's own, else l2)"},
    {"variant", 0, "NAME|all", "the scan to time (default: the device's fastest)"},
    {"seconds", 0, "S", "how long to repeat each case, after at least three calls (default: 1)"},
    {"check", 0, "N", "queries to compare with a plain scan on the CPU; 0 for none (default: 16)"},
    {0}};

static const cli_option generator_options[] = {
    {"data", 0, "KIND", "without files: clustered or gaussian (default: clustered)"},
    {"rows", 0, "N", "without files: vectors in the base (default: 100000)"},
    {"dim", 0, "N", "without files: their dimensions (default: 128)"},
    {"queries", 0, "N", "without files: queries (default: 10000)"},
    {0}};

typedef struct {
    cli_list ks, batches;
    double seconds;
    int64_t check;
    raddle_device *device;
    cli_problem problem;
    float *generated_base, *query_values;
    raddle_array queries; /* f32, in ordinary memory, whatever the file holds */
    raddle_index *index;
    cli_sample samples[CLI_MAX_LIST]; /* one for each k */
    cli_answers answers;
    double *times;
} bench;

static cli_outcome allocate_vectors(int64_t rows, int64_t dim, float **memory, raddle_array *out) {
    *memory = cli_allocate(rows, dim, sizeof(float), "the vectors");
    *out = raddle_host_array(*memory, RADDLE_F32, rows, dim);
    return *memory ? CLI_OK : CLI_FAILED;
}

static cli_outcome generate_problem(const cli_call *call, bench *b) {
    int kind = CLI_CLUSTERED, metric = RADDLE_L2;
    int64_t rows = 100000, dim = 128, queries = 10000;
    CLI_TRY(cli_choice(call, "data", cli_data_names, &kind));
    CLI_TRY(cli_choice(call, "metric", cli_metric_names, &metric));
    CLI_TRY(cli_integer(call, "rows", 1, INT64_MAX, &rows));
    CLI_TRY(cli_integer(call, "dim", 1, RADDLE_MAX_DIM, &dim));
    CLI_TRY(cli_integer(call, "queries", 1, INT64_MAX, &queries));
    CLI_TRY(allocate_vectors(rows, dim, &b->generated_base, &b->problem.base.vectors));
    CLI_TRY(allocate_vectors(queries, dim, &b->query_values, &b->queries));
    b->problem.queries.vectors = b->queries;
    b->problem.metric = (raddle_metric)metric;
    const bool unit = kind == CLI_CLUSTERED && metric == RADDLE_INNER_PRODUCT; /* as embeddings are */
    cli_note("generating %s vectors%s", cli_data_names[kind], unit ? " of length 1" : "");
    cli_report_summary((cli_field[]){cli_text("generated", cli_data_names[kind]), {0}});
    CLI_TRY(cli_generate((cli_data_kind)kind, unit, -queries, &b->queries));
    return cli_generate((cli_data_kind)kind, unit, 0, &b->problem.base.vectors);
}

static cli_outcome load_problem(const cli_call *call, char *const *paths, bench *b) {
    for (const cli_option *option = generator_options; option->name; option++)
        if (cli_value(call, option->name)) return cli_misuse("--%s is for generated vectors, not files", option->name);
    CLI_TRY(cli_problem_open(call, paths[0], paths[1], &b->problem));
    const raddle_array *given = &b->problem.queries.vectors;
    if (given->rows == 0) return cli_fail("%s: it holds no queries", paths[1]);
    cli_report_summary((cli_field[]){cli_text("generated", NULL), {0}});
    CLI_TRY(allocate_vectors(given->rows, given->columns, &b->query_values, &b->queries));
    return cli_library(raddle_array_convert(given, &b->queries));
}

/* Done once for all cases, so that the plain index is gone before any is timed. */
static cli_outcome take_samples(const cli_call *call, bench *b) {
    if (b->check == 0) return CLI_OK;
    CLI_TRY(cli_plain_index(call, &b->problem, &b->index));
    cli_outcome outcome = CLI_OK;
    cli_progress_begin("plain scan");
    for (int i = 0; i < b->ks.count && outcome == CLI_OK; i++)
        outcome = cli_sample_take(b->index, &(cli_question){.k = b->ks.items[i]}, &b->queries, b->check, 0,
                                  b->queries.rows, &b->samples[i]);
    cli_progress_end();
    return outcome;
}

typedef struct {
    const char *variant;
    cli_question question;
    int64_t batch;
    const cli_sample *sample;
    int64_t calls, distances_computed;
} trial;

/* Calls of the size that is timed, until every query of the sample has been in one. They are also the warm-up. */
static cli_outcome warm_up_and_check(bench *b, const trial *t) {
    int64_t next = 0;
    do {
        const int64_t first =
            cli_min(next < t->sample->count ? t->sample->queries[next] : 0, b->queries.rows - t->batch);
        CLI_TRY(cli_ask(b->index, &t->question, &b->queries, first, t->batch, cli_progress, &b->answers));
        CLI_TRY(cli_sample_compare(t->sample, &b->answers, t->variant));
        while (next < t->sample->count && t->sample->queries[next] < first + t->batch) next++;
    } while (next < t->sample->count);
    return CLI_OK;
}

static int by_value(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Timed calls have no progress callback, so Ctrl-C is left to end the program at once. */
static cli_outcome time_calls(bench *b, trial *t) {
    const double end = cli_seconds() + b->seconds;
    for (; t->calls < LEAST_CALLS || (t->calls < MOST_CALLS && cli_seconds() < end); t->calls++) {
        const int64_t first = t->calls % (b->queries.rows / t->batch) * t->batch;
        CLI_TRY(cli_ask(b->index, &t->question, &b->queries, first, t->batch, NULL, &b->answers));
        b->times[t->calls] = b->answers.seconds;
        t->distances_computed += b->answers.distances_computed;
    }
    qsort(b->times, (size_t)t->calls, sizeof *b->times, by_value);
    return cli_sample_compare(t->sample, &b->answers, t->variant);
}

static cli_outcome run_case(bench *b, trial t, double index_seconds) {
    cli_progress_begin("warming up");
    const cli_outcome checked = warm_up_and_check(b, &t);
    cli_progress_end();
    CLI_TRY(checked);
    CLI_TRY(time_calls(b, &t));
    raddle_index_info info = {.size = sizeof info};
    CLI_TRY(cli_library(raddle_index_describe(b->index, &info)));
    const double median = (b->times[(t.calls - 1) / 2] + b->times[t.calls / 2]) / 2;
    cli_report_row("cases", (cli_field[]){cli_text("variant", info.variant),
                                          cli_count("k", t.question.k),
                                          cli_count("batch", t.batch),
                                          cli_count("calls", t.calls),
                                          cli_number("median_ms", 1e3 * median),
                                          cli_number("p99_ms", 1e3 * b->times[(99 * t.calls + 99) / 100 - 1]),
                                          cli_number("queries_per_second", (double)t.batch / median),
                                          cli_number("distances_per_query",
                                                     (double)t.distances_computed / (double)(t.calls * t.batch)),
                                          cli_count("index_bytes", info.memory_bytes),
                                          cli_number("index_ms", 1e3 * index_seconds),
                                          cli_count("checked", t.sample->count),
                                          {0}});
    return CLI_OK;
}

static cli_outcome run_variant(bench *b, const char *variant) {
    raddle_index_free(b->index);
    b->index = NULL;
    const double start = cli_seconds();
    CLI_TRY(cli_problem_index(&b->problem, b->device, variant, &b->index));
    const double index_seconds = cli_seconds() - start;
    for (int i = 0; i < b->ks.count; i++)
        for (int64_t j = 0, previous = 0; j < b->batches.count; j++) {
            const trial t = {.variant = variant,
                             .question = {.k = b->ks.items[i]},
                             .batch = cli_min(b->batches.items[j], b->queries.rows),
                             .sample = &b->samples[i]};
            if (t.batch != previous) CLI_TRY(run_case(b, t, index_seconds));
            previous = t.batch;
        }
    return CLI_OK;
}

static cli_outcome measure(const cli_call *call, bench *b) {
    const int named_family = call->operand_count % 2;
    if (named_family && strcmp(call->operands[0], "search") != 0)
        return cli_misuse("\"%s\" is no family of benchmarks; there is `search`, which takes two files or none",
                          call->operands[0]);
    if (call->operand_count == 2 && strcmp(call->operands[0], "search") == 0)
        return cli_misuse("bench needs both BASE and QUERIES, or neither");
    CLI_TRY(cli_integer_list(call, "k", 1, INT64_MAX, &b->ks));
    CLI_TRY(cli_integer_list(call, "batch", 1, INT64_MAX, &b->batches));
    CLI_TRY(cli_integer(call, "check", 0, INT64_MAX, &b->check));
    CLI_TRY(cli_real(call, "seconds", &b->seconds));
    if (b->seconds < 0) return cli_misuse("--seconds cannot be negative");
    CLI_TRY(cli_open_device(call, &b->device));
    int first_variant, end_variant;
    CLI_TRY(cli_choose_variants(call, b->device, true, &first_variant, &end_variant));
    CLI_TRY(call->operand_count < 2 ? generate_problem(call, b) : load_problem(call, call->operands + named_family, b));
    cli_problem_summarise(&b->problem, b->device);

    b->times = cli_allocate(MOST_CALLS, 1, sizeof *b->times, "the timings");
    if (!b->times) return CLI_FAILED;
    CLI_TRY(take_samples(call, b));
    for (int variant = first_variant; variant < end_variant; variant++)
        CLI_TRY(run_variant(b, raddle_search_variant(b->device, variant)));
    if (b->check > 0)
        cli_note("check:   in every case, all %" PRId64 " sampled queries match a plain scan, bit for bit",
                 b->samples[0].count);
    return CLI_OK;
}

static cli_outcome run(const cli_call *call) {
    bench b = {.ks = {1, {10}}, .batches = {4, {1, 16, 256, 10000}}, .seconds = 1, .check = 16};
    const cli_outcome outcome = measure(call, &b);
    for (int i = 0; i < CLI_MAX_LIST; i++) cli_sample_free(&b.samples[i]);
    cli_answers_free(&b.answers);
    raddle_index_free(b.index);
    raddle_device_close(b.device);
    cli_problem_close(&b.problem);
    free(b.generated_base);
    free(b.query_values);
    free(b.times);
    return outcome;
}

const cli_command cli_bench = {.name = "bench",
                               .operands = "[search] [BASE QUERIES]",
                               .summary = "Time searches of your own vectors, or of generated ones.",
                               .most_operands = 3,
                               .options = {options, generator_options, cli_text_options},
                               .run = run};
