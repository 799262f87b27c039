#include <stdio.h>
#include <string.h>

#include "ordering/ordering.h"
#include "report.h"

const cli_option cli_explain_options[] = {
    {"table", 0, NULL, "explain: every sequence of the TARGET"},
    {"markdown", 0, NULL, "explain: the same table in Markdown"},
    {"one-as", 0, NULL, "explain: order only the access's own memory, as OpenCL's atomics do"},
    {"no-return", 0, NULL, "explain: a read-modify-write whose result is not used"},
    {0}};

enum { MODE, OPERATION, ORDER, SCOPE, MEMORY, SEQUENCE, COLUMNS, WORDS_BYTES = 512, MOST_ROWS = 512 };

static const char *const headings[COLUMNS] = {"mode", "operation", "order", "scope", "memory", "sequence"};

typedef struct {
    const char *cells[COLUMNS];
    char target[16], sequence[512];
} row;

static void print_step(void *unused, const raddle_ordering_step *step) {
    (void)unused;
    cli_report_row("steps", (cli_field[]){cli_text("language", step->language),
                                          cli_when(step->number, cli_count("step", step->number)),
                                          cli_text("code", step->code),
                                          cli_text("why", step->reason),
                                          {0}});
}

static void add_to_row(void *context, const raddle_ordering_step *step) {
    row *it = context;
    const size_t used = strlen(it->sequence);
    if (!step->number) return;
    (void)snprintf(it->target, sizeof it->target, "%s", step->language);
    (void)snprintf(it->sequence + used, sizeof it->sequence - used, "%s%s", used ? "; " : "", step->code);
}

/* Tries each combination, and keeps those that the target has. */
static int fill_table(const char *target, const char *only_mode, row *rows) {
    static const char *const choices[SEQUENCE][6] = {{"wgp", "cu", "tgsplit"},
                                                     {"load", "store", "rmw", "fence"},
                                                     {"relaxed", "acquire", "release", "acq_rel", "seq_cst"},
                                                     {"wavefront", "workgroup", "agent", "system"},
                                                     {"global", "local", "generic"}};
    int picks[SEQUENCE] = {0}, count = 0, column = MEMORY;
    while (column >= 0 && count < MOST_ROWS) {
        row *it = &rows[count];
        *it = (row){.cells[SEQUENCE] = it->sequence};
        for (int i = 0; i < SEQUENCE; i++) it->cells[i] = choices[i][picks[i]];
        if (only_mode) it->cells[MODE] = only_mode;
        const bool is_fence = !strcmp(it->cells[OPERATION], "fence");
        char words[2 * WORDS_BYTES];
        (void)snprintf(words, sizeof words, "%s %s %s %s %s %s", target, it->cells[MODE], it->cells[OPERATION],
                       it->cells[ORDER], it->cells[SCOPE], it->cells[MEMORY]);
        if (is_fence) it->cells[MEMORY] = "";
        if (!(is_fence && picks[MEMORY]) && !(only_mode && picks[MODE]))
            count += raddle_ordering_explain(words, add_to_row, it) == RADDLE_OK;
        for (column = MEMORY; column >= 0 && !choices[column][++picks[column]]; column--) picks[column] = 0;
    }
    return count;
}

static void print_line(const char *const cells[COLUMNS], const int widths[COLUMNS], bool is_markdown, bool is_code) {
    for (int i = 0; i < SEQUENCE; i++) printf(is_markdown ? "| %-*s " : "%-*s  ", widths[i], cells[i]);
    const char *code = cells[SEQUENCE], *quote = is_code && *code ? "`" : "";
    const int padding = widths[SEQUENCE] - (int)(strlen(code) + 2 * strlen(quote));
    if (is_markdown) printf("| %s%s%s%*s |\n", quote, code, quote, padding, "");
    else printf("%s\n", *code ? code : "(nothing)");
}

static void print_table(const row *rows, int count, bool is_markdown) {
    int widths[COLUMNS];
    for (int i = 0; i < COLUMNS; i++) {
        widths[i] = (int)strlen(headings[i]);
        for (int at = 0; at < count; at++)
            widths[i] = (int)cli_max(widths[i], (int64_t)strlen(rows[at].cells[i]) + (i == SEQUENCE ? 2 : 0));
    }
    print_line(headings, widths, is_markdown, false);
    for (int i = 0; is_markdown && i < COLUMNS; i++) {
        (void)putchar('|');
        for (int dash = 0; dash < widths[i] + 2; dash++) (void)putchar('-');
    }
    if (is_markdown) (void)puts("|");
    for (int at = 0; at < count; at++) print_line(rows[at].cells, widths, is_markdown, true);
}

static cli_outcome explain_all(const char *target, const char *mode, bool is_markdown) {
    char words[2 * WORDS_BYTES];
    row sample = {0};
    (void)snprintf(words, sizeof words, "%s %s load relaxed agent global", target, mode ? mode : "");
    CLI_TRY(cli_ordering_status(raddle_ordering_explain(words, add_to_row, &sample)));
    row *rows = cli_allocate(MOST_ROWS, 1, sizeof *rows, "the table");
    if (!rows) return CLI_FAILED;
    const int count = fill_table(target, mode, rows);
    if (!cli_report_is_json()) print_table(rows, count, is_markdown);
    for (int at = 0; cli_report_is_json() && at < count; at++) {
        cli_field fields[COLUMNS + 1] = {{0}};
        for (int i = 0; i < COLUMNS; i++) fields[i] = cli_text(headings[i], rows[at].cells[i]);
        cli_report_row("rules", fields);
    }
    cli_note("%d sequences for %s", count, sample.target);
    cli_report_summary((cli_field[]){cli_text("target", sample.target), {0}});
    free(rows);
    return CLI_OK;
}

cli_outcome cli_explain(const cli_call *call, const char *words) {
    const bool is_markdown = cli_value(call, "markdown"), is_table = is_markdown || cli_value(call, "table");
    const char *mode = cli_value(call, "mode");
    if (is_table && (call->operand_count != 2 || cli_value(call, "no-return")))
        return cli_misuse("a table is for a target alone, as in `raddle ordering explain gfx942 --table`");
    char all[WORDS_BYTES];
    (void)snprintf(all, sizeof all, "%s %s %s %s", words, mode && !is_table ? mode : "",
                   cli_value(call, "one-as") ? "one-as" : "", cli_value(call, "no-return") ? "no-return" : "");
    if (is_table) return explain_all(all, mode, is_markdown);
    return cli_ordering_status(raddle_ordering_explain(all, print_step, NULL));
}
