/* What a build without Jansson answers. */
#include "tune/clblast.h"

cli_outcome cli_translate_clblast(const char *path, const char *json, char **out) {
    (void)json;
    *out = NULL;
    return cli_fail("%s: this build of Raddle reads no JSON; install libjansson-dev and build again", path);
}
