/* A command's standard output: tab-separated rows under a header or, with --json, one object. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "outcome.h"

/* A list of these ends with one that has no name. */
typedef struct {
    const char *name;
    enum { CLI_ABSENT, CLI_TEXT, CLI_INTEGER, CLI_REAL, CLI_FLAG } kind;
    const char *text;
    int64_t integer;
    double real;
} cli_field;

static inline cli_field cli_text(const char *name, const char *text) {
    return (cli_field){name, text ? CLI_TEXT : CLI_ABSENT, .text = text};
}
static inline cli_field cli_count(const char *name, int64_t n) { return (cli_field){name, CLI_INTEGER, .integer = n}; }
static inline cli_field cli_number(const char *name, double x) { return (cli_field){name, CLI_REAL, .real = x}; }
static inline cli_field cli_flag(const char *name, bool on) { return (cli_field){name, CLI_FLAG, .integer = on}; }
static inline cli_field cli_when(bool known, cli_field field) { return known ? field : cli_text(field.name, NULL); }

cli_outcome cli_report_begin(bool json);

/* Prints the JSON object, if the command succeeded. Gives the first failure. */
cli_outcome cli_report_end(cli_outcome outcome);

/* The command has told of a failure and gone on. Its report is printed, and it still ends with that status. */
void cli_report_partial(void);

bool cli_report_is_json(void);

/* One row. In JSON, it is an object in the array called `list`. */
void cli_report_row(const char *list, const cli_field *fields);

/* Members of the JSON object. Without --json nothing is printed: the command words its own summary. */
void cli_report_summary(const cli_field *fields);

/* Prints text as one cell of a row, with spaces in place of tabs, line ends and other control characters. */
void cli_print_cell(const char *text);

/* Fails if anything printed so far could not be written. */
cli_outcome cli_flush_rows(void);

#endif
