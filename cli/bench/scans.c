#include "scans.h"

#include "check.h"
#include "progress.h"
#include "report.h"
#include "timing.h"

enum { LEAST_CALLS = 3 };

const cli_option cli_scan_options[] = {
    {"check", 0, "N", "without --index: queries to compare with a plain scan; 0 for none (default: 16)"}, {0}};

typedef struct {
    const cli_workload *work;
    int64_t check;
    raddle_index *index;
    cli_sample samples[CLI_MAX_LIST]; /* one for each k */
    cli_answers answers;
} bench;

/* Done once for all cases, so that the plain index is gone before any is timed. */
static cli_outcome take_samples(const cli_call *call, bench *b) {
    const cli_workload *work = b->work;
    const raddle_array *queries = &work->problem.queries.vectors;
    if (b->check == 0) return CLI_OK;
    CLI_TRY(cli_plain_index(call, &work->problem, &b->index));
    cli_outcome outcome = CLI_OK;
    cli_progress_begin("plain scan");
    for (int i = 0; i < work->ks.count && outcome == CLI_OK; i++)
        outcome = cli_sample_take(b->index, &(cli_question){.k = work->ks.items[i]}, queries, b->check, 0,
                                  queries->rows, &b->samples[i]);
    cli_progress_end();
    return outcome;
}

typedef struct {
    const char *variant;
    cli_question question;
    int64_t batch;
    const cli_sample *sample;
} trial;

/* Calls of the size that is timed, until every query of the sample has been in one. They are also the warm-up. */
static cli_outcome warm_up_and_check(bench *b, const trial *t) {
    const raddle_array *queries = &b->work->problem.queries.vectors;
    int64_t next = 0;
    do {
        const int64_t first = cli_min(next < t->sample->count ? t->sample->queries[next] : 0, queries->rows - t->batch);
        CLI_TRY(cli_ask(b->index, &t->question, queries, first, t->batch, cli_progress, &b->answers));
        CLI_TRY(cli_sample_compare(t->sample, &b->answers, t->variant));
        while (next < t->sample->count && t->sample->queries[next] < first + t->batch) next++;
    } while (next < t->sample->count);
    return CLI_OK;
}

static cli_outcome run_case(bench *b, const trial *t, double index_seconds) {
    cli_progress_begin("warming up");
    const cli_outcome checked = warm_up_and_check(b, t);
    cli_progress_end();
    CLI_TRY(checked);
    cli_timing timing;
    CLI_TRY(cli_time_searches(b->work, b->index, &t->question, t->batch, LEAST_CALLS, &b->answers, &timing));
    CLI_TRY(cli_sample_compare(t->sample, &b->answers, t->variant));
    raddle_index_info info = {.size = sizeof info};
    CLI_TRY(cli_library(raddle_index_describe(b->index, &info)));
    cli_report_row("cases", (cli_field[]){cli_text("variant", info.variant),
                                          cli_count("k", t->question.k),
                                          cli_count("batch", t->batch),
                                          cli_count("calls", timing.calls),
                                          cli_number("median_ms", 1e3 * timing.median),
                                          cli_number("p99_ms", 1e3 * timing.p99),
                                          cli_number("queries_per_second", (double)t->batch / timing.median),
                                          cli_number("distances_per_query", timing.distances_a_query),
                                          cli_count("index_bytes", info.memory_bytes),
                                          cli_number("index_ms", 1e3 * index_seconds),
                                          cli_count("checked", t->sample->count),
                                          {0}});
    return CLI_OK;
}

static cli_outcome run_variant(bench *b, const char *variant) {
    const cli_workload *work = b->work;
    raddle_index_free(b->index);
    b->index = NULL;
    const double start = cli_seconds();
    CLI_TRY(cli_problem_index(&work->problem, work->device, variant, &b->index));
    const double index_seconds = cli_seconds() - start;
    for (int i = 0; i < work->ks.count; i++)
        for (int j = 0; j < work->batches.count; j++) {
            const trial t = {variant, {.k = work->ks.items[i]}, work->batches.items[j], &b->samples[i]};
            CLI_TRY(run_case(b, &t, index_seconds));
        }
    return CLI_OK;
}

static cli_outcome measure(const cli_call *call, bench *b) {
    CLI_TRY(take_samples(call, b));
    for (int variant = b->work->first_variant; variant < b->work->end_variant; variant++)
        CLI_TRY(run_variant(b, raddle_search_variant(b->work->device, variant)));
    if (b->check > 0)
        cli_note("check:   in every case, all %" PRId64 " sampled queries match a plain scan, bit for bit",
                 b->samples[0].count);
    return CLI_OK;
}

cli_outcome cli_bench_scans(const cli_call *call, char *const *paths, cli_workload *work) {
    bench b = {.work = work, .check = 16};
    CLI_TRY(cli_integer(call, "check", 0, INT64_MAX, &b.check));
    CLI_TRY(cli_workload_load(call, paths, work));
    const cli_outcome outcome = measure(call, &b);
    for (int i = 0; i < CLI_MAX_LIST; i++) cli_sample_free(&b.samples[i]);
    cli_answers_free(&b.answers);
    raddle_index_free(b.index);
    return outcome;
}
