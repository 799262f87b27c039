#include "json.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

static json_t *report;
static const char *failed_field;

cli_outcome cli_json_begin(void) {
    report = json_object();
    return report ? CLI_OK : cli_fail("out of memory");
}

static json_t *value_of(const cli_field *field) {
    switch (field->kind) {
    case CLI_TEXT: return json_string(field->text);
    case CLI_INTEGER: return json_integer(field->integer);
    case CLI_REAL: return isfinite(field->real) ? json_real(field->real) : json_null();
    case CLI_FLAG: return json_boolean(field->integer);
    default: return json_null();
    }
}

/* Jansson's calls take the NULL of an earlier failure, and fail in turn. */
void cli_json_add(const char *list, const cli_field *fields) {
    json_t *object = report;
    if (list) {
        if (!json_object_get(report, list)) (void)json_object_set_new(report, list, json_array());
        object = json_object();
        if (json_array_append_new(json_object_get(report, list), object)) object = NULL;
    }
    for (; fields->name; fields++)
        if (json_object_set_new(object, fields->name, value_of(fields))) failed_field = fields->name;
}

cli_outcome cli_json_end(cli_outcome outcome) {
    if (outcome == CLI_OK && failed_field)
        outcome = cli_fail("cannot put \"%s\" in JSON: its text is not UTF-8, or memory ran out", failed_field);
    if (outcome == CLI_OK && (json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) || putchar('\n') < 0))
        outcome = cli_fail("cannot write to standard output");
    json_decref(report);
    return outcome;
}
