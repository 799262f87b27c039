#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "files.h"
#include "flow.h"
#include "page.h"
#include "progress.h"
#include "records.h"
#include "report.h"
#include "table.h"
#include "text_file.h"

static const cli_option options[] = {
    {"truth", 0, "DIR", "Allen's truth files (default: the folders truth and pvs beside the banks)"},
    {"simulate", 0, "N", "in place of EVENTS: make N, with truth, in the built-in detector"},
    {"seed", 0, "N", "chooses the simulated events (default: 0)"},
    {"output", 'o', "FILE", "write a line of JSON for each event or, to FILE.csv, a row for each track"},
    {"vertices", 0, "FILE.csv", "write a row for each vertex"},
    {"hits", 0, NULL, "add each event's decoded hits to its line of JSON"},
    {"report", 0, "FILE.html", "write a page with the curves of efficiency and resolution, and an event"},
    {"display", 0, "NAME", "the event to draw there (default: the first with tracks)"},
    {"stop-after", 0, "STAGE", "velo-hits, velo-tracks, velo-fits, vertices, ut-hits or ut-tracks (default)"},
    {"batch", 0, "N", "events that are processed together (default: enough to keep the device busy)"},
    {0}};

static const cli_option cut_options[] = {
    {"most-scatter", 0, "MM2", "a VELO hit's squared distance from its track's line"},
    {"least-search-p", 0, "MEV", "the momentum that sets the width of the UT's windows"},
    {"least-search-pt", 0, "MEV", "the same for transverse momentum"},
    {"least-p", 0, "MEV", "a VELO-UT track's momentum"},
    {"least-pt", 0, "MEV", "its transverse momentum"},
    {"most-ut-chi2", 0, "X", "its chi2"},
    {"least-vertex-tracks", 0, "N", "a vertex's tracks"},
    {0}};

enum { OUTPUT, VERTICES, REPORT, FILES };
static const char *const file_options[FILES] = {"output", "vertices", "report"};

typedef struct {
    cli_source source;
    cli_text_file files[FILES], tallies;
    bool is_csv, writes_hits, prints_rows, has_displayed, has_a_stream;
    const char *display;
    int64_t simulated, events, failed, velo_tracks, vertices, ut_tracks, narrowed;
    cli_score score;
} tracking;

static cli_outcome score_and_display(tracking *job, const raddle_track_record *record,
                                     const raddle_track_result *result) {
    FILE *page = job->files[REPORT].stream;
    const bool is_shown =
        page && !job->has_displayed &&
        (job->display ? strcmp(job->display, record->name) == 0 : cli_is_leader() && result->velo_track_count > 0);
    bool *is_ghost = NULL;
    if (is_shown && record->particles &&
        !(is_ghost = cli_allocate(result->velo_track_count + 1, 1, sizeof *is_ghost, "the display")))
        return CLI_FAILED;
    const cli_outcome outcome = cli_score_event(&job->score, record, result, job->source.options.last_stage, is_ghost);
    if (is_shown && outcome == CLI_OK) cli_page_display(page, record, result, is_ghost);
    job->has_displayed |= is_shown;
    free(is_ghost);
    return outcome;
}

/* What the leader needs to know of an event. */
typedef struct {
    char name[256];
    bool has_failed, has_truth;
    int64_t velo_hits, velo_tracks, vertices, ut_hits, ut_tracks, narrowed;
} tally;

static void count_event(tracking *job, const tally *event) {
    job->failed += event->has_failed;
    if (event->has_failed) return;
    /* With truth, the table takes the place of the rows. */
    if (!job->events++)
        job->prints_rows = !job->files[OUTPUT].stream && !job->has_a_stream && !cli_report_is_json() &&
                           (!event->has_truth || job->source.options.last_stage == RADDLE_STAGE_VELO_HITS);
    job->velo_tracks += event->velo_tracks, job->vertices += event->vertices, job->ut_tracks += event->ut_tracks;
    job->narrowed += event->narrowed;
    if (job->prints_rows)
        cli_report_row("events", (cli_field[]){cli_text("event", event->name),
                                               cli_count("velo_hits", event->velo_hits),
                                               cli_count("velo_tracks", event->velo_tracks),
                                               cli_count("vertices", event->vertices),
                                               cli_count("ut_hits", event->ut_hits),
                                               cli_count("ut_tracks", event->ut_tracks),
                                               {0}});
    if (job->simulated) (void)cli_progress(NULL, (double)job->events / (double)job->simulated);
}

static void count_events(void *job, const char *tallies, int64_t bytes) {
    for (int64_t at = 0; at < bytes; at += sizeof(tally)) count_event(job, (const tally *)(tallies + at));
}

static void note_event(tracking *job, const raddle_track_record *record, const raddle_track_result *result) {
    tally event = {.has_failed = true};
    if (result)
        event = (tally){"",
                        false,
                        record->particles != NULL,
                        result->velo_hits.count,
                        result->velo_track_count,
                        result->vertex_count,
                        result->ut_hits.count,
                        result->ut_track_count,
                        result->narrowed_tracks};
    (void)snprintf(event.name, sizeof event.name, "%s", record->name);
    if (cli_is_leader()) count_event(job, &event);
    else (void)fwrite(&event, sizeof event, 1, job->tallies.stream);
}

static cli_outcome end_round(void *context) {
    tracking *job = context;
    CLI_TRY(cli_team_pass_notes(true));
    for (int file = 0; file < FILES; file++)
        if (job->files[file].stream) CLI_TRY(cli_text_file_pass_on(job->files + file, NULL, NULL));
    return cli_text_file_pass_on(&job->tallies, count_events, job);
}

static void add_score(void *score, const char *more, int64_t bytes) {
    (void)bytes;
    cli_score_add(score, (const cli_score *)more);
}

static cli_outcome visit(void *context, const raddle_track_record *record, const raddle_track_result *result,
                         const char *reason) {
    tracking *job = context;
    FILE *output = job->files[OUTPUT].stream, *vertices = job->files[VERTICES].stream;
    const bool has_fits = job->source.options.last_stage >= RADDLE_STAGE_VELO_FITS;
    note_event(job, record, result);
    if (reason) {
        cli_note("raddle: event %s is left out: %s", record->name, reason);
        if (output && !job->is_csv) cli_put_failure_json(output, record->name, reason);
        return CLI_OK;
    }
    raddle_track_result written = *result;
    if (!job->writes_hits) written.velo_hits.id = NULL;
    if (output) (job->is_csv ? cli_put_track_rows : cli_put_event_json)(output, record->name, &written, has_fits);
    if (vertices) cli_put_vertex_rows(vertices, record->name, result);
    for (int file = 0; file < FILES; file++)
        if (job->files[file].stream && ferror(job->files[file].stream))
            return cli_text_file_close(job->files + file, CLI_OK);
    if (job->prints_rows) CLI_TRY(cli_flush_rows());
    return score_and_display(job, record, result);
}

static cli_outcome read_options(const cli_call *call, tracking *job) {
    static const char *const stages[] = {"velo-hits", "velo-tracks", "velo-fits", "vertices",
                                         "ut-hits",   "ut-tracks",   NULL};
    raddle_track_options *to = &job->source.options;
    int stage = RADDLE_STAGE_UT_TRACKS - RADDLE_STAGE_VELO_HITS;
    CLI_TRY(cli_choice(call, "stop-after", stages, &stage));
    to->last_stage = (raddle_track_stage)(RADDLE_STAGE_VELO_HITS + stage);
    float *const cuts[] = {&to->most_scatter, &to->least_search_p, &to->least_search_pt,    &to->least_p,
                           &to->least_pt,     &to->most_ut_chi2,   &to->least_vertex_tracks};
    for (int at = 0; at < CLI_COUNT(cuts); at++) {
        const char *name = cut_options[at].name;
        double value = 0;
        CLI_TRY(cli_real(call, name, &value));
        if (!cli_value(call, name)) continue;
        if (!(value >= 0 && value < 1e30) || (*name == 'm' && (float)value == 0))
            return cli_misuse("--%s cannot be %s", name, cli_value(call, name));
        *cuts[at] = value > 0 ? (float)value : -1;
    }
    job->display = cli_value(call, "display");
    job->is_csv = cli_value(call, "output") && cli_has_ending(cli_value(call, "output"), ".csv");
    job->writes_hits =
        cli_value(call, "hits") || to->last_stage == RADDLE_STAGE_VELO_HITS || to->last_stage == RADDLE_STAGE_UT_HITS;
    to->keeps_hits = job->writes_hits || cli_value(call, "report");
    if (cli_value(call, "hits") && (job->is_csv || !cli_value(call, "output")))
        return cli_misuse("--hits needs -o FILE.jsonl");
    if (job->display && !cli_value(call, "report")) return cli_misuse("--display needs --report");
    if (cli_value(call, "report") && to->last_stage < RADDLE_STAGE_VELO_FITS)
        return cli_misuse("--report needs the stages up to velo-fits");
    return CLI_OK;
}

static cli_outcome check_name(const cli_call *call, int file, const char *path) {
    if (cli_has_ending(path, ".tsv") ||
        (file == VERTICES && (cli_has_ending(path, ".json") || cli_has_ending(path, ".jsonl"))))
        return cli_misuse("%s: --%s writes %s", path, file_options[file],
                          file == OUTPUT     ? "FILE.jsonl or FILE.csv"
                          : file == VERTICES ? "CSV"
                                             : "HTML");
    bool looks_like_events = false;
    for (const char *const *ending = (const char *const[]){".csv", ".json", ".bin", ".mdf", ".raw", NULL}; *ending;
         ending++)
        looks_like_events |= cli_has_ending(path, *ending);
    char copy[PATH_MAX];
    struct stat home, input;
    if (!looks_like_events || snprintf(copy, sizeof copy, "%s", path) >= PATH_MAX || stat(dirname(copy), &home))
        return CLI_OK;
    for (int at = 0; at < call->operand_count; at++)
        if (stat(call->operands[at], &input) == 0 && input.st_dev == home.st_dev && input.st_ino == home.st_ino)
            return cli_misuse("%s would replace events in %s, or be taken for them; write it elsewhere", path,
                              call->operands[at]);
    return CLI_OK;
}

static cli_outcome open_files(const cli_call *call, tracking *job) {
    const char *paths[FILES];
    for (int file = 0; file < FILES; file++) {
        const char *path = paths[file] = cli_value(call, file_options[file]);
        if (!path) continue;
        if (cli_is_compression_ending(strrchr(path, '.')))
            return cli_misuse("%s: results are not compressed; send them to /dev/stdout and through a pipe", path);
        CLI_TRY(cli_check_distinct(path, (const char *const *)call->operands, call->operand_count));
        CLI_TRY(cli_check_distinct(path, paths, file));
        CLI_TRY(check_name(call, file, path));
        job->has_a_stream |= cli_is_written_in_place(path) && strcmp(path, "/dev/null") != 0;
        CLI_TRY(cli_text_file_open(path, job->files + file));
    }
    if (job->is_csv) cli_put(job->files[OUTPUT].stream, "%s", cli_track_header);
    if (paths[VERTICES]) cli_put(job->files[VERTICES].stream, "%s", cli_vertex_header);
    if (paths[REPORT]) cli_page_begin(job->files[REPORT].stream);
    return CLI_OK;
}

static cli_outcome hold_files(const cli_call *call, tracking *job) {
    for (int file = 0; file < FILES; file++)
        if (cli_value(call, file_options[file])) CLI_TRY(cli_text_file_hold(job->files + file));
    return cli_text_file_hold(&job->tallies);
}

static void sum_up(const tracking *job, double seconds) {
    const raddle_device_info *device = raddle_device_describe(job->source.device);
    char summary[512];
    (void)snprintf(summary, sizeof summary,
                   "%" PRId64 " event%s on %s (%s): %" PRId64 " VELO tracks, %" PRId64 " vertices and %" PRId64
                   " VELO-UT tracks",
                   job->events, job->events == 1 ? "" : "s", device->name, device->model, job->velo_tracks,
                   job->vertices, job->ut_tracks);
    if (job->files[REPORT].stream) cli_page_end(job->files[REPORT].stream, summary, &job->score);
    if (cli_report_is_json()) cli_report_score(&job->score);
    else cli_print_score(job->prints_rows || job->has_a_stream ? stderr : stdout, &job->score);
    (void)fflush(stdout);
    cli_note("%s, in %.2f s with reading and writing", summary, seconds);
    cli_report_summary((cli_field[]){cli_text("device", device->name),
                                     cli_count("events", job->events),
                                     cli_count("failed_events", job->failed),
                                     cli_count("narrowed_tracks", job->narrowed),
                                     cli_count("velo_tracks", job->velo_tracks),
                                     cli_count("vertices", job->vertices),
                                     cli_count("ut_tracks", job->ut_tracks),
                                     cli_number("seconds", seconds),
                                     {0}});
    if (job->source.reading.truth && !job->score.events[CLI_VELO] &&
        job->source.options.last_stage > RADDLE_STAGE_VELO_HITS)
        cli_note("raddle: %s has no truth for these events: its files should be NAME.bin", job->source.reading.truth);
    if (job->display && !job->has_displayed) cli_note("raddle: there is no event %s to display", job->display);
    if (job->narrowed)
        cli_note(
            "%" PRId64
            " tracks had too many UT hits in their windows, which were narrowed; a higher --least-search-p avoids that",
            job->narrowed);
    if (job->failed) cli_note("raddle: %" PRId64 " of the events were left out", job->failed);
    if (job->failed || (job->display && !job->has_displayed)) cli_report_partial();
}

static cli_outcome track(const cli_call *call, tracking *job) {
    int64_t batch = 0;
    CLI_TRY(cli_integer(call, "simulate", 1, INT64_MAX, &job->simulated));
    CLI_TRY(cli_integer(call, "batch", 1, 1000000, &batch));
    if (!job->simulated == !call->operand_count) return cli_misuse("track needs either EVENTS or --simulate N");
    if (!job->simulated && cli_value(call, "seed")) return cli_misuse("--seed needs --simulate");
    CLI_TRY(cli_source_open(call, call->operands, call->operand_count, job->simulated, &job->source));
    CLI_TRY(read_options(call, job));
    CLI_TRY(cli_is_leader() ? open_files(call, job) : hold_files(call, job));
    CLI_TRY(cli_team_pass_notes(false));
    const double start = cli_seconds();
    CLI_TRY(cli_run_events(&job->source, batch, &(cli_visitor){visit, end_round, job}));
    int64_t has_displayed = job->has_displayed;
    CLI_TRY(cli_team_most(&has_displayed));
    CLI_TRY(cli_team_collect(&job->score, sizeof job->score, add_score, &job->score));
    if (!cli_is_leader()) return CLI_OK;
    job->has_displayed = has_displayed;
    if (!job->events) return cli_fail("no event could be processed");
    cli_progress_hide();
    sum_up(job, cli_seconds() - start);
    return CLI_OK;
}

static cli_outcome run(const cli_call *call) {
    tracking *job = calloc(1, sizeof *job);
    if (!job) return cli_fail("out of memory");
    cli_progress_begin("tracking");
    cli_outcome outcome = track(call, job);
    for (int file = 0; file < FILES; file++) outcome = cli_text_file_close(job->files + file, outcome);
    outcome = cli_text_file_close(&job->tallies, outcome);
    cli_source_close(&job->source);
    free(job);
    cli_progress_end();
    return outcome;
}

const cli_command cli_track = {.name = "track",
                               .operands = "EVENTS...",
                               .summary = "Reconstruct particle tracks in LHCb's VELO and UT.",
                               .most_operands = INT_MAX,
                               .options = {cli_detector_options, options, cut_options},
                               .run = run};
