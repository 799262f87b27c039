#include "saved.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "progress.h"

int64_t cli_file_bytes(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) ? about.st_size : 0;
}

bool cli_is_saved(const char *path) {
    const char *ending = strrchr(path, '.');
    if (ending && strcasecmp(ending, ".raddle") == 0) return true;
    char start[sizeof RADDLE_SAVED_FILE_MAGIC - 1];
    FILE *file = cli_file_bytes(path) > 0 ? fopen(path, "rb") : NULL; /* a look into a pipe would use up its bytes */
    const bool matches =
        file && fread(start, sizeof start, 1, file) && memcmp(start, RADDLE_SAVED_FILE_MAGIC, sizeof start) == 0;
    if (file) (void)fclose(file);
    return matches;
}

cli_outcome cli_saved_open(const char *path, raddle_device *device, const char *variant, raddle_index **out) {
    const raddle_index_open_options options = {.size = sizeof options, .progress = cli_progress, .variant = variant};
    cli_progress_begin("opening");
    const raddle_status status = raddle_index_open(device, path, &options, out);
    cli_progress_end();
    return cli_library(status);
}
