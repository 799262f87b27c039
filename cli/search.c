#include <stdio.h>

#include "check.h"
#include "kind.h"
#include "progress.h"
#include "recall.h"
#include "report.h"
#include "result_file.h"
#include "saved.h"
#include "settings.h"

/* Queries are answered in pieces of about so many results, which bounds the memory that rows need. */
enum { RESULTS_A_PIECE = 1 << 22 };

static const cli_option options[] = {
    {"k", 'k', "N", "neighbours to find for each query (default: 10)"},
    {"radius", 0, "R", "find all with a squared distance below R, or a similarity above it"},
    CLI_METRIC_OPTION,
    {"output", 'o', "FILE", "write the ids, a row for each query, in place of printing rows"},
    {"distances", 0, "FILE", "write the distances likewise"},
    {"truth", 0, "FILE", "the true neighbours' ids, a row for each query: reports recall"},
    {"ids", 0, "FILE", "an id for each vector of BASE (default: its row, from 0)"},
    {"allow", 0, "FILE", "return only these ids"},
    {"deny", 0, "FILE", "return none of these ids"},
    {"variant", 0, "NAME", "the scan to use; all give the same results (default: the device's fastest)"},
    CLI_MEMORY_OPTION,
    {"check", 0, "N", "compare N queries with a plain scan on the CPU, and fail if they differ"},
    {0}};

typedef struct {
    int64_t k, check; /* as asked; k is 0 within a radius */
    cli_question question;
    raddle_search_settings settings;
    raddle_device *device;
    const char *variant;
    cli_problem problem;
    cli_ids ids, listed;
    raddle_id_set filter;
    cli_id_rows id_rows;
    cli_collection index;
    raddle_index *plain;
    raddle_index_info info;
    cli_answers answers;
    cli_sample sample;
    cli_recall recall;
    cli_result_file id_file, distance_file;
    bool prints_rows;
    int64_t results, checked;
    double load_seconds, index_seconds, search_seconds;
} search;

static cli_outcome read_options(const cli_call *call, search *s) {
    double radius = 0;
    s->k = cli_value(call, "radius") ? 0 : 10;
    CLI_TRY(cli_exclusive(call, "k", "radius"));
    CLI_TRY(cli_exclusive(call, "allow", "deny"));
    CLI_TRY(cli_integer(call, "k", 1, INT64_MAX, &s->k));
    CLI_TRY(cli_real(call, "radius", &radius));
    CLI_TRY(cli_integer(call, "check", 0, INT64_MAX, &s->check));
    if (s->check > 0 && cli_is_folder(call->operands[0]))
        return cli_misuse("--check needs one file, not a folder of shards");
    CLI_TRY(cli_settings_read(call, &s->settings));
    s->question.radius = (float)radius;
    s->question.settings = &s->settings;
    s->id_file.path = cli_value(call, "output");
    s->distance_file.path = cli_value(call, "distances");
    s->prints_rows = !s->id_file.path && !cli_report_is_json();
    if (!cli_is_leader()) s->id_file.path = s->distance_file.path = NULL, s->prints_rows = false, s->check = 0;

    const char *const paths[] = {call->operands[0],      call->operands[1],        cli_value(call, "truth"),
                                 cli_value(call, "ids"), cli_value(call, "allow"), cli_value(call, "deny"),
                                 s->id_file.path};
    CLI_TRY(cli_check_output(s->id_file.path, paths, CLI_COUNT(paths) - 1));
    return cli_check_output(s->distance_file.path, paths, CLI_COUNT(paths));
}

static cli_outcome load_filter(const char *path, bool deny, search *s) {
    CLI_TRY(cli_ids_read(path, &s->listed));
    s->filter = (raddle_id_set){.size = sizeof s->filter,
                                .kind = RADDLE_ID_LIST,
                                .data = s->listed.ids,
                                .count = s->listed.rows * s->listed.columns,
                                .complement = deny};
    s->question.filter = &s->filter;
    return CLI_OK;
}

static cli_outcome load(const cli_call *call, search *s) {
    /* A saved index is asked about ties, which takes the whole team. */
    const char *truth = cli_is_leader() || cli_exists(s->index) ? cli_value(call, "truth") : NULL;
    const char *allow = cli_value(call, "allow"), *deny = cli_value(call, "deny");
    cli_problem *problem = &s->problem;
    const char *base = call->operands[0], *asked = call->operands[1];
    CLI_TRY(cli_exists(s->index) ? cli_problem_open_saved(call, base, s->index, asked, problem)
                                 : cli_problem_open(call, base, asked, problem));
    const int64_t rows = problem->base.vectors.rows, queries = problem->queries.vectors.rows;
    s->question.k = cli_min(s->k, cli_max(rows, 1)); /* the rest could only be padding */
    CLI_TRY(cli_problem_take_ids(call, problem, &s->ids));
    if (allow || deny) CLI_TRY(load_filter(deny ? deny : allow, deny != NULL, s));
    if (truth || problem->base.info.labels) CLI_TRY(cli_id_rows_make(problem->ids, rows, &s->id_rows));
    if (truth) CLI_TRY(cli_recall_open(truth, problem, &s->id_rows, s->k, &s->recall));
    CLI_TRY(cli_result_file_start(&s->id_file, RADDLE_I64, problem->metric, queries, cli_max(s->k, 1)));
    return cli_result_file_start(&s->distance_file, RADDLE_F32, problem->metric, queries, cli_max(s->k, 1));
}

static void print_label(const cli_file *file, int64_t row) {
    (void)putchar('\t');
    cli_print_cell(file->info.labels[row]);
}

static cli_outcome print_rows(const search *s, int64_t query, cli_hits hits) {
    const cli_file *base = &s->problem.base, *queries = &s->problem.queries;
    for (int64_t i = 0; i < hits.count; i++) {
        printf("%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%.9g", query, i + 1, hits.ids[i], hits.distances[i]);
        if (queries->info.labels) print_label(queries, query);
        if (base->info.labels) print_label(base, cli_row_of(&s->id_rows, hits.ids[i]));
        (void)putchar('\n');
    }
    if (cli_interrupted()) return CLI_FAILED;
    return ferror(stdout) ? cli_flush_rows() : CLI_OK;
}

static cli_outcome answer_piece(search *s, int64_t first, int64_t count, int64_t *results) {
    const raddle_array *queries = &s->problem.queries.vectors;
    const double from = (double)first / (double)queries->rows, to = (double)(first + count) / (double)queries->rows;
    cli_progress_span(from, to);
    CLI_TRY(cli_ask_collection(s->index, &s->question, queries, first, count, cli_progress, &s->answers));
    s->search_seconds += s->answers.seconds;
    cli_progress_span(to, to);
    if (s->plain) {
        CLI_TRY(cli_sample_take(s->plain, &s->question, queries, s->check, first, count, &s->sample));
        CLI_TRY(cli_sample_compare(&s->sample, &s->answers, s->variant));
        s->checked += s->sample.count;
    }
    *results = 0;
    if (s->prints_rows) cli_progress_hide();
    for (int64_t query = first; query < first + count; query++) {
        const cli_hits hits = cli_hits_of(&s->answers, query);
        *results += hits.count;
        if (s->recall.problem) CLI_TRY(cli_recall_add(&s->recall, query, hits));
        if (s->prints_rows) CLI_TRY(print_rows(s, query, hits));
    }
    CLI_TRY(cli_result_file_add(&s->id_file, &s->answers));
    return cli_result_file_add(&s->distance_file, &s->answers);
}

static cli_outcome answer_all(search *s) {
    const int64_t queries = s->problem.queries.vectors.rows, rows = cli_max(s->problem.base.vectors.rows, 1);
    int64_t piece = cli_max(RESULTS_A_PIECE / (s->k ? s->question.k : rows), 1);
    for (int64_t first = 0, count, results; first < queries; first += count) {
        count = cli_min(piece, queries - first);
        CLI_TRY(answer_piece(s, first, count, &results));
        s->results += results;
        /* Within a radius, pieces start safe for the worst case and follow what has been seen. */
        if (!s->k) piece = cli_max(cli_min(4 * count, RESULTS_A_PIECE * count / (results + count)), 1);
    }
    return CLI_OK;
}

static void summarise(const search *s) {
    const cli_recall *recall = &s->recall;
    const double share = cli_recall_share(recall);
    const double rate = s->search_seconds > 0 ? (double)s->problem.queries.vectors.rows / s->search_seconds : 0;
    cli_problem_summarise(&s->problem, s->device);
    cli_kind_summarise(&s->info, &s->settings);
    cli_note("variant: %s", s->variant);
    cli_note("time:    load %.1f ms, index %.1f ms, search %.1f ms (%.0f queries a second, %" PRId64 " results)",
             1e3 * s->load_seconds, 1e3 * s->index_seconds, 1e3 * s->search_seconds, rate, s->results);
    if (recall->problem)
        cli_note("recall:  %.4f (%" PRId64 " of %" PRId64 " true neighbours, up to %" PRId64 " a query)", share,
                 recall->found, recall->wanted, recall->depth);
    if (s->plain) cli_note("check:   all %" PRId64 " sampled queries match a plain scan, bit for bit", s->checked);
    cli_report_summary((cli_field[]){cli_text("variant", s->variant),
                                     cli_when(s->k > 0, cli_count("k", s->k)),
                                     cli_when(s->k == 0, cli_number("radius", s->question.radius)),
                                     cli_count("results", s->results),
                                     cli_number("load_ms", 1e3 * s->load_seconds),
                                     cli_number("index_ms", 1e3 * s->index_seconds),
                                     cli_number("search_ms", 1e3 * s->search_seconds),
                                     cli_number("queries_per_second", rate),
                                     cli_when(recall->problem != NULL, cli_number("recall", share)),
                                     cli_count("checked", s->checked),
                                     {0}});
}

static cli_outcome index_base(search *s) {
    const cli_problem *problem = &s->problem;
    const raddle_index_options kind = cli_problem_options(problem, s->variant, "Flat");
    const raddle_array ids = raddle_host_array(problem->ids, RADDLE_I64, problem->base.vectors.rows, 1);
    const raddle_build_options building = {
        .size = sizeof building, .progress = cli_progress, .borrows = problem->metric != RADDLE_HAMMING};
    return cli_collection_build(s->device, &kind, &problem->base.vectors, problem->ids ? &ids : NULL, &building,
                                &s->index);
}

static cli_outcome find(const cli_call *call, search *s) {
    CLI_TRY(read_options(call, s));
    CLI_TRY(cli_open_device(call, &s->device));
    int variant, end_variant;
    CLI_TRY(cli_choose_variants(call, s->device, false, &variant, &end_variant));
    s->variant = raddle_search_variant(s->device, variant);

    const double start = cli_seconds();
    if (cli_is_saved(call->operands[0]) || cli_is_folder(call->operands[0]))
        CLI_TRY(cli_collection_open(call->operands[0], s->device, s->variant, &s->index));
    const double opened = cli_seconds();
    CLI_TRY(load(call, s));
    s->load_seconds = cli_seconds() - opened;
    if (!cli_exists(s->index)) CLI_TRY(index_base(s));
    s->index_seconds = cli_seconds() - start - s->load_seconds;
    CLI_TRY(cli_collection_describe(s->index, &s->info));
    cli_settings_note_unused(&s->settings, &s->info);
    if (s->check > 0 && !cli_is_exact(&s->info))
        return cli_misuse("--check is for exact search, which %s does not do; --truth gives its recall",
                          s->info.factory);
    if (s->check > 0) CLI_TRY(cli_plain_index(call, &s->problem, &s->plain));

    if (s->prints_rows)
        printf("query\trank\tid\tdistance%s%s\n", s->problem.queries.info.labels ? "\tquery_label" : "",
               s->problem.base.info.labels ? "\tlabel" : "");
    cli_progress_begin("searching");
    const cli_outcome outcome = answer_all(s);
    cli_progress_end();
    CLI_TRY(outcome);
    CLI_TRY(cli_flush_rows());
    CLI_TRY(cli_result_file_write(&s->id_file));
    CLI_TRY(cli_result_file_write(&s->distance_file));
    summarise(s);
    return CLI_OK;
}

static cli_outcome run(const cli_call *call) {
    search s = {0};
    const cli_outcome outcome = find(call, &s);
    cli_result_file_free(&s.id_file);
    cli_result_file_free(&s.distance_file);
    cli_recall_close(&s.recall);
    cli_sample_free(&s.sample);
    cli_answers_free(&s.answers);
    raddle_index_free(s.plain);
    cli_collection_free(s.index);
    raddle_device_close(s.device);
    cli_problem_close(&s.problem);
    free(s.id_rows.sorted);
    free(s.ids.ids);
    free(s.listed.ids);
    return outcome;
}

const cli_command cli_search = {
    .name = "search",
    .operands = "BASE QUERIES",
    .summary = "Find each query's nearest vectors in BASE, a file of vectors or an index, ours or Faiss's.",
    .least_operands = 2,
    .most_operands = 2,
    .options = {options, cli_setting_options, cli_text_options},
    .run = run};
