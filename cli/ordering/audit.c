#include <stdio.h>
#include <string.h>

#include "ordering/ordering.h"
#include "progress.h"
#include "report.h"

const cli_option cli_audit_options[] = {
    {"clang", 0, "PATH", "audit: the compiler (default: clang)"},
    {"target", 0, "LIST", "audit: such as gfx942,gfx1100 (default: seven, from gfx700 to gfx1200)"},
    {"only", 0, "WHAT", "audit: the atomics of the compiler, or of the dialect (default: both)"},
    {0}};

typedef struct {
    char compiler[128];
    int64_t probes, in_dialect;
} tally;

static void print_departure(const raddle_audit_result *result, const raddle_departure *departure) {
    char lines[4096] = "";
    for (const char *line = departure->lines; *line; line += strcspn(line, "\n"), line += *line == '\n')
        (void)snprintf(lines + strlen(lines), sizeof lines - strlen(lines), "%s%.*s", *lines ? " | " : "",
                       (int)strcspn(line, "\n"), line);
    const bool is_json = cli_report_is_json();
    cli_report_row("departures", (cli_field[]){cli_text("target", result->target),
                                               cli_text("mode", result->mode),
                                               cli_text("subject", result->subject),
                                               cli_text("probe", departure->probe),
                                               cli_text("problem", departure->problem),
                                               cli_text("lines", is_json ? departure->lines : lines),
                                               cli_text(is_json ? "source" : NULL, departure->source),
                                               {0}});
}

static void print_result(void *context, const raddle_audit_result *result) {
    tally *so_far = context;
    (void)snprintf(so_far->compiler, sizeof so_far->compiler, "%s", result->compiler);
    so_far->probes += result->probes;
    if (!strcmp(result->subject, "dialect")) so_far->in_dialect += result->departure_count;
    for (int64_t i = 0; i < result->departure_count; i++) print_departure(result, result->departures[i]);
    cli_progress_hide();
    cli_note("%s in %s mode, the %s's atomics: %" PRId64 " of %" PRId64 " probes depart", result->target, result->mode,
             result->subject, result->departure_count, result->probes);
    if (cli_report_is_json())
        cli_report_row("audits", (cli_field[]){cli_text("target", result->target),
                                               cli_text("mode", result->mode),
                                               cli_text("subject", result->subject),
                                               cli_count("probes", result->probes),
                                               cli_count("departures", result->departure_count),
                                               {0}});
}

cli_outcome cli_audit(const cli_call *call) {
    int64_t threads = 0, departures;
    CLI_TRY(cli_integer(call, "threads", 1, UINT32_MAX, &threads));
    tally total = {0};
    const raddle_audit_options options = {.size = sizeof options,
                                          .threads = (uint32_t)threads,
                                          .progress = cli_progress,
                                          .report = print_result,
                                          .context = &total,
                                          .clang = cli_value(call, "clang"),
                                          .targets = cli_value(call, "target"),
                                          .mode = cli_value(call, "mode"),
                                          .subject = cli_value(call, "only")};
    cli_progress_begin("auditing");
    const raddle_status status = raddle_ordering_audit(&options, &departures);
    cli_progress_end();
    if (status == RADDLE_UNAVAILABLE)
        return cli_fail("%s\n--clang names the compiler, and --target the targets.", raddle_last_error());
    CLI_TRY(cli_ordering_status(status));
    cli_note("%s: %" PRId64 " of %" PRId64 " probes depart from the model, %" PRId64 " of them in the dialect",
             total.compiler, departures, total.probes, total.in_dialect);
    cli_report_summary((cli_field[]){cli_text("compiler", total.compiler),
                                     cli_count("probes", total.probes),
                                     cli_count("departure_count", departures),
                                     {0}});
    return departures ? cli_found_faults() : CLI_OK;
}
