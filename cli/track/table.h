/* The score as Allen's table, or as members of the JSON report. */
#ifndef CLI_TRACK_TABLE_H
#define CLI_TRACK_TABLE_H

#include <stdio.h>

#include "score.h"

/* Its text needs no escaping in HTML. */
void cli_print_score(FILE *stream, const cli_score *score);
void cli_report_score(const cli_score *score);

#endif
