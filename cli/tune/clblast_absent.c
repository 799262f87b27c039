/* What a build without Jansson answers. */
#include "tune/clblast.h"

cli_outcome cli_import_clblast(const char *path, const char *json, int64_t *imported,
                               const raddle_tune_options *options) {
    (void)json, (void)options;
    *imported = 0;
    return cli_fail("%s: this build of Raddle reads no JSON; install libjansson-dev and build again", path);
}
