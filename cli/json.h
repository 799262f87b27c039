/* The JSON form of a report. Only report.c calls this. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include "report.h"

cli_outcome cli_json_begin(void);

/* Adds the fields to the report itself or, as a new object, to its array called `list`. */
void cli_json_add(const char *list, const cli_field *fields);

cli_outcome cli_json_end(cli_outcome outcome);

#endif
