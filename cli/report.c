#include "report.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "json.h"
#include "progress.h"

static bool as_json, header_printed, is_partial;

cli_outcome cli_report_begin(bool json) {
    as_json = json;
    return json ? cli_json_begin() : CLI_OK;
}

cli_outcome cli_report_end(cli_outcome outcome) {
    if (as_json) outcome = cli_json_end(outcome);
    return outcome == CLI_OK && is_partial ? CLI_FAILED : outcome;
}

void cli_report_partial(void) { is_partial = true; }

bool cli_report_is_json(void) { return as_json; }

void cli_print_cell(const char *text) {
    for (; *text; text++) (void)putchar((unsigned char)*text < ' ' ? ' ' : *text);
}

static void print_value(const cli_field *field) {
    switch (field->kind) {
    case CLI_TEXT: cli_print_cell(field->text); break;
    case CLI_INTEGER: printf("%" PRId64, field->integer); break;
    case CLI_REAL: printf(field->real >= 1000 ? "%.0f" : "%.4g", field->real); break;
    case CLI_FLAG: cli_print_cell(field->integer ? "yes" : "no"); break;
    case CLI_ABSENT: break;
    }
}

void cli_report_row(const char *list, const cli_field *fields) {
    if (as_json) {
        cli_json_add(list, fields);
        return;
    }
    cli_progress_hide();
    for (const cli_field *field = fields; field->name && !header_printed; field++)
        printf("%s%c", field->name, field[1].name ? '\t' : '\n');
    header_printed = true;
    for (const cli_field *field = fields; field->name; field++) {
        print_value(field);
        (void)putchar(field[1].name ? '\t' : '\n');
    }
    (void)fflush(stdout); /* the next row may take a while */
}

void cli_report_summary(const cli_field *fields) {
    if (as_json) cli_json_add(NULL, fields);
}

cli_outcome cli_flush_rows(void) {
    if (fflush(stdout) == 0 && !ferror(stdout)) return CLI_OK;
    return cli_fail("cannot write to standard output: %s", strerror(errno));
}
