#include "saved.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "progress.h"

int64_t cli_file_bytes(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) ? about.st_size : 0;
}

bool cli_is_folder(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

static bool ends_with(const char *path, const char *wanted) {
    const char *ending = strrchr(path, '.');
    return ending && strcasecmp(ending, wanted) == 0;
}

bool cli_names_faiss(const char *path) { return ends_with(path, ".faiss"); }

bool cli_names_index(const char *path) { return ends_with(path, ".raddle") || cli_names_faiss(path); }

/* Faiss has no magic number, but a tag and then a header whose fields give it away. */
typedef struct {
    char tag[4];
    int32_t dim;
    int32_t binary_code_bytes, after;
    int64_t unused[2];
} file_start;

/* Zeros stand for what the file lacks. */
static file_start start_of(const char *path) {
    file_start start = {0};
    FILE *file = cli_file_bytes(path) > 0 ? fopen(path, "rb") : NULL; /* a look into a pipe would use up its bytes */
    if (!file) return start;
    if (fread(&start, 1, sizeof start, file) == 0) start = (file_start){0};
    (void)fclose(file);
    return start;
}

static bool starts_as_ours(const file_start *start) {
    return memcmp((const char *)start, RADDLE_SAVED_FILE_MAGIC, sizeof RADDLE_SAVED_FILE_MAGIC - 1) == 0;
}

bool cli_is_faiss(const char *path) {
    const file_start start = start_of(path);
    if (starts_as_ours(&start)) return false;
    if (cli_names_faiss(path) ||
        (start.unused[0] == 1 << 20 && start.unused[1] == 1 << 20 && isalpha((unsigned char)*start.tag)))
        return true;
    return memcmp(start.tag, "IB", 2) == 0 && start.dim > 0 && start.dim == INT64_C(8) * start.binary_code_bytes;
}

bool cli_is_saved(const char *path) {
    const file_start start = start_of(path);
    return cli_names_index(path) || starts_as_ours(&start) || cli_is_faiss(path);
}

cli_outcome cli_saved_open(const char *path, raddle_device *device, const char *variant, raddle_index **out) {
    if (cli_is_folder(path))
        return cli_fail(
            "%s is a folder. Only `raddle-mpi search` opens a folder of shards; each file in it is an index too", path);
    const raddle_index_open_options options = {.size = sizeof options, .progress = cli_progress, .variant = variant};
    cli_progress_begin("opening");
    const raddle_status status = raddle_index_open(device, path, &options, out);
    cli_progress_end();
    return cli_library(status);
}

static raddle_index_save_options saving(const char *path) {
    return (raddle_index_save_options){.size = sizeof(raddle_index_save_options),
                                       .progress = cli_progress,
                                       .format = cli_names_faiss(path) ? RADDLE_FAISS_FORMAT : RADDLE_OWN_FORMAT};
}

cli_outcome cli_saved_write(const raddle_index *index, const char *path) {
    const raddle_index_save_options options = saving(path);
    cli_progress_begin("saving");
    const raddle_status status = raddle_index_save(index, path, &options);
    cli_progress_end();
    return cli_library(status);
}

cli_outcome cli_saved_check(const raddle_index *index, const char *path) {
    raddle_index_save_options options = saving(path);
    options.check_only = true;
    return cli_library(raddle_index_save(index, path, &options));
}
