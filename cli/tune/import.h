/* `raddle tune import`. */
#ifndef CLI_TUNE_IMPORT_H
#define CLI_TUNE_IMPORT_H

#include "outcome.h"

/* Takes Raddle's text or CLBlast's JSON. */
cli_outcome cli_import_tuning(const char *path);

#endif
