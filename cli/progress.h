/* The progress bar, and stopping on Ctrl-C. Within a stage, a signal cancels the work so that it can tidy up, and a
 * second one ends the program. Between stages there is nothing to tidy, and the first does. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>

void cli_progress_begin(const char *stage);

/* If a signal came, ends the program by that signal, as shells expect. */
void cli_progress_end(void);

/* The next calls of cli_progress tell of this part of the stage. It starts as 0 to 1. */
void cli_progress_span(double from, double to);

/* A raddle_progress_fn that needs no context. */
int cli_progress(void *unused, double done);

bool cli_interrupted(void);
void cli_end_if_interrupted(void);

/* Clears the bar's line, for other output. */
void cli_progress_hide(void);

#endif
