/* The JSON that CLBlast's tuners write. */
#ifndef CLI_TUNE_CLBLAST_H
#define CLI_TUNE_CLBLAST_H

#include "outcome.h"

/* Gives the same results as Raddle's text, with result N on line N + 1. Release it with free. */
cli_outcome cli_translate_clblast(const char *path, const char *json, char **out);

#endif
