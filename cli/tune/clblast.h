/* The JSON that CLBlast's tuners write. */
#ifndef CLI_TUNE_CLBLAST_H
#define CLI_TUNE_CLBLAST_H

#include "outcome.h"

/* As raddle_tuning_import, with notes that speak of the JSON's results and parameters. */
cli_outcome cli_import_clblast(const char *path, const char *json, int64_t *imported,
                               const raddle_tune_options *options);

#endif
