/* An event's results as a line of JSON, or as rows of CSV. Floats have the digits to read back exactly. */
#ifndef CLI_TRACK_RECORDS_H
#define CLI_TRACK_RECORDS_H

#include <stdio.h>

#include "outcome.h"

void cli_put_event_json(FILE *stream, const char *name, const raddle_track_result *result, bool has_fits);

/* The line of an event that has no results. */
void cli_put_failure_json(FILE *stream, const char *name, const char *reason);

extern const char cli_track_header[], cli_vertex_header[];
void cli_put_track_rows(FILE *stream, const char *name, const raddle_track_result *result, bool has_fits);
void cli_put_vertex_rows(FILE *stream, const char *name, const raddle_track_result *result);

#endif
