/* An index has at most one dial, its probes or its breadth. A curve turns that, for one k and one refine factor. */
#include "curves.h"

#include <math.h>
#include <stdio.h>

#include "kind.h"
#include "progress.h"
#include "timing.h"

enum { MOST_BREADTH = 4096, STEPS_TO_DOUBLE = 32, LEAST_CALLS = 3 };

#define HIGH_ENOUGH 0.999
#define LEAST_GAIN 0.03 /* of what was still missed */
#define SLOW_CALL_SECONDS 2

typedef struct {
    cli_tracer *tracer;
    const cli_subject *subject;
    raddle_index_info info;
    int64_t k;
    double refine_factor;
    int64_t least_dial, most_dial; /* 0 without a dial */
    int first_line;                /* of the chart; there is one for each batch size */
} curve;

typedef struct {
    raddle_search_settings settings;
    double recall;
    double seconds; /* of all the queries */
} point;

static raddle_search_settings settings_at(const curve *c, int64_t dial) {
    raddle_search_settings settings = {.size = sizeof settings, .refine_factor = c->refine_factor};
    const cli_list *breadths = &c->tracer->settings.breadths;
    if (!c->info.lists) settings.breadth = dial;
    else if (dial) { /* a graph over the centroids must find that many of them */ settings.probes = dial;
        settings.breadth = breadths->count ? breadths->items[0] : 2 * cli_min(dial, c->info.lists) + 16;
    }
    return cli_settings_in_force(&c->info, &settings);
}

/* Asks all the queries at once, since results do not depend on the batch. */
static cli_outcome score(const curve *c, int64_t dial, point *out) {
    cli_tracer *tracer = c->tracer;
    const raddle_array *queries = &tracer->work->problem.queries.vectors;
    *out = (point){.settings = settings_at(c, dial)};
    const cli_question question = {.k = c->k, .settings = &out->settings};
    cli_progress_begin("searching");
    cli_outcome outcome =
        cli_ask(c->subject->index, &question, queries, 0, queries->rows, cli_progress, &tracer->answers);
    cli_recall_restart(&tracer->recall, c->k);
    for (int64_t query = 0; query < queries->rows && outcome == CLI_OK; query++)
        outcome = cli_recall_add(&tracer->recall, query, cli_hits_of(&tracer->answers, query));
    cli_progress_end();
    out->recall = cli_recall_share(&tracer->recall);
    out->seconds = tracer->answers.seconds;
    return outcome;
}

static cli_field milliseconds(const char *name, double seconds) {
    return cli_when(seconds > 0, cli_number(name, 1e3 * seconds));
}

static cli_outcome report(const curve *c, const point *at) {
    cli_tracer *tracer = c->tracer;
    const cli_workload *work = tracer->work;
    const raddle_array *queries = &work->problem.queries.vectors;
    const cli_question question = {.k = c->k, .settings = &at->settings};
    for (int i = 0; i < work->batches.count; i++) {
        const int64_t batch = work->batches.items[i];
        const bool is_slow = at->seconds * (double)batch > SLOW_CALL_SECONDS * (double)queries->rows;
        if (batch != tracer->answers.count) /* another size may need other kernels */
            CLI_TRY(cli_ask(c->subject->index, &question, queries, 0, batch, NULL, &tracer->answers));
        cli_timing timing;
        CLI_TRY(cli_time_searches(work, c->subject->index, &question, batch, is_slow ? 1 : LEAST_CALLS,
                                  &tracer->answers, &timing));
        const double rate = (double)batch / timing.median;
        cli_report_row("cases", (cli_field[]){cli_text("index", c->info.factory),
                                              cli_count("k", c->k),
                                              cli_count("batch", batch),
                                              CLI_SETTING_FIELDS(at->settings),
                                              cli_number("recall", at->recall),
                                              cli_count("calls", timing.calls),
                                              milliseconds("median_ms", timing.median),
                                              milliseconds("p99_ms", timing.p99),
                                              cli_number("queries_per_second", rate),
                                              milliseconds("train_ms", c->subject->train_seconds),
                                              milliseconds("add_ms", c->subject->add_seconds),
                                              milliseconds("index_ms", c->subject->build_seconds),
                                              cli_count("index_bytes", c->info.memory_bytes),
                                              {0}});
        const cli_chart_point drawn = {c->first_line + i, at->recall, rate, cli_settings_phrase(&at->settings)};
        CLI_TRY(cli_chart_add_point(&tracer->chart, &drawn));
    }
    return CLI_OK;
}

static cli_outcome visit(const curve *c, int64_t dial, point *out) {
    CLI_TRY(score(c, dial, out));
    return report(c, out);
}

/* Whole vectors in lists reach every recall in the end. Other indexes have a ceiling. */
static bool has_stalled(const curve *c, int64_t dial, double recall, double before) {
    if (c->info.lists && cli_has_true_distances(&c->info) && c->info.refine_factor == 0) return false;
    return dial >= 4 * c->least_dial && recall - before < LEAST_GAIN * fmin(1 - before, before);
}

static cli_outcome sweep(const curve *c) {
    point at = {0};
    for (int64_t dial = c->least_dial;; dial = cli_min(dial + cli_max(dial / 2, 1), c->most_dial)) {
        const double before = at.recall;
        CLI_TRY(visit(c, dial, &at));
        if (at.recall >= HIGH_ENOUGH || dial >= c->most_dial || has_stalled(c, dial, at.recall, before)) return CLI_OK;
    }
}

/* Doubles the dial until that is enough, and then bisects. */
static cli_outcome reach(const curve *c, double wanted) {
    int64_t enough = c->least_dial, too_little = enough - 1;
    point at, tried;
    for (double before = 0;; before = at.recall, too_little = enough, enough = cli_min(2 * enough, c->most_dial)) {
        CLI_TRY(score(c, enough, &at));
        if (at.recall >= wanted) break;
        if (enough < c->most_dial && !has_stalled(c, enough, at.recall, before)) continue;
        cli_note("%s falls short of recall %g: it has %.4f%s%s", c->info.factory, wanted, at.recall,
                 *cli_settings_phrase(&at.settings).text ? " with " : "", cli_settings_phrase(&at.settings).text);
        return CLI_OK;
    }
    while (enough - too_little > cli_max(enough / STEPS_TO_DOUBLE, 1)) {
        const int64_t middle = (too_little + enough) / 2;
        CLI_TRY(score(c, middle, &tried));
        if (tried.recall >= wanted) enough = middle, at = tried;
        else too_little = middle;
    }
    return report(c, &at);
}

static cli_outcome start_lines(curve *c) {
    const cli_workload *work = c->tracer->work;
    c->first_line = c->tracer->chart.line_count;
    for (int i = 0; i < work->batches.count; i++) {
        char refine[40] = "", k[40] = "", batch[40] = "";
        if (c->refine_factor > 0) (void)snprintf(refine, sizeof refine, ", refine %g", c->refine_factor);
        if (work->ks.count > 1) (void)snprintf(k, sizeof k, ", k %" PRId64, c->k);
        if (work->batches.count > 1) (void)snprintf(batch, sizeof batch, ", batch %" PRId64, work->batches.items[i]);
        cli_chart_line line = {.is_exact = cli_is_exact(&c->info)};
        (void)snprintf(line.name, sizeof line.name, "%s%s%s%s%s", c->subject->is_tuned ? "Auto: " : "", c->info.factory,
                       refine, k, batch);
        CLI_TRY(cli_chart_add_line(&c->tracer->chart, &line));
    }
    c->tracer->chart.k = work->ks.count == 1 ? c->k : 0;
    return CLI_OK;
}

static cli_outcome trace_curve(curve *c) {
    const cli_tracer *tracer = c->tracer;
    const cli_list *listed = c->info.lists ? &tracer->settings.probes : &tracer->settings.breadths;
    if (c->info.lists) c->least_dial = 1, c->most_dial = c->info.lists;
    else if (c->info.breadth) c->least_dial = c->k, c->most_dial = cli_max(c->k, cli_min(MOST_BREADTH, c->info.count));
    CLI_TRY(start_lines(c));
    point at;
    if (c->least_dial && listed->count) {
        for (int i = 0; i < listed->count; i++) CLI_TRY(visit(c, listed->items[i], &at));
        return CLI_OK;
    }
    if (!tracer->recalls.count) return sweep(c);
    if (c->subject->is_tuned) return visit(c, 0, &at);
    for (int i = 0; i < tracer->recalls.count; i++) CLI_TRY(reach(c, tracer->recalls.items[i]));
    return CLI_OK;
}

cli_outcome cli_trace(cli_tracer *tracer, const cli_subject *subject) {
    curve c = {.tracer = tracer, .subject = subject};
    CLI_TRY(cli_describe(subject->index, &c.info));
    cli_reals factors = tracer->settings.refine_factors;
    if (c.info.refine_factor == 0 || (subject->is_tuned && !factors.count))
        factors = (cli_reals){1, {c.info.refine_factor}};
    else if (!factors.count) factors = (cli_reals){3, {2, 4, 16}};
    for (int i = 0; i < tracer->work->ks.count; i++)
        for (int j = 0; j < factors.count; j++) {
            c.k = tracer->work->ks.items[i];
            c.refine_factor = factors.items[j];
            CLI_TRY(trace_curve(&c));
        }
    return CLI_OK;
}

cli_outcome cli_trace_exact(cli_tracer *tracer, const cli_subject *subject) {
    curve c = {.tracer = tracer, .subject = subject};
    CLI_TRY(cli_describe(subject->index, &c.info));
    const point exact = {.settings = settings_at(&c, 0), .recall = 1, .seconds = tracer->answers.seconds};
    for (int i = 0; i < tracer->work->ks.count; i++) {
        c.k = tracer->work->ks.items[i];
        CLI_TRY(start_lines(&c));
        CLI_TRY(report(&c, &exact));
    }
    return CLI_OK;
}

void cli_tracer_free(cli_tracer *tracer) {
    cli_recall_close(&tracer->recall);
    cli_answers_free(&tracer->answers);
    cli_chart_free(&tracer->chart);
}
