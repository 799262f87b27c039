/* Finds the event files that a path stands for. */
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "io/compression.h"
#include "track/events/events.h"

bool rd_is_folder(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

raddle_status rd_find_folder(const char *home, const char *const *names, char **out) {
    for (*out = NULL; *names; names++) {
        char *path = rd_format("%s/%s", home, *names);
        if (!path) return RADDLE_NO_MEMORY;
        if (rd_is_folder(path)) {
            *out = path;
            break;
        }
        free(path);
    }
    return RADDLE_OK;
}

raddle_status rd_read_event_file(const char *folder, const char *name, char **path, rd_bytes *out) {
    *out = (rd_bytes){0};
    for (rd_compression compression = RD_UNCOMPRESSED; compression <= RD_BZIP2; compression++) {
        if (!(*path = rd_format("%s/%s.bin%s", folder, name, rd_compression_ending(compression))))
            return RADDLE_NO_MEMORY;
        if (rd_file_exists(*path)) {
            RD_TRY(rd_file_map(*path, out));
            return rd_decompress(*path, compression, out);
        }
        free(*path);
    }
    *path = NULL;
    return RADDLE_OK;
}

static int is_event_file(const struct dirent *entry) {
    static const char *const endings[] = {".bin", ".mdf", ".raw", ".json", ".csv", ".tsv"};
    for (int at = 0; at < RD_COUNT(endings); at++)
        if (entry->d_name[0] != '.' && rd_name_ends_with(entry->d_name, endings[at])) return 1;
    return 0;
}

/* Takes over the path, which may be the NULL of a failed allocation. */
static raddle_status add_path(rd_pile *paths, char *path) {
    const raddle_status status = path ? rd_pile_append(paths, &path, sizeof path) : RADDLE_NO_MEMORY;
    if (status != RADDLE_OK) free(path);
    return status; /* NOLINT(clang-analyzer-unix.Malloc): the pile holds it */
}

static raddle_status list_folder(const char *folder, rd_pile *paths) {
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_event_file, versionsort);
    if (count < 0) return rd_fail(RADDLE_IO_FAILED, "%s: %s", folder, strerror(errno));
    raddle_status status =
        count ? RADDLE_OK
              : rd_fail(RADDLE_BAD_FILE,
                        "%s: it holds no folder velo, and no files of events (.bin, .mdf, .json or .csv)", folder);
    for (int at = 0; at < count; at++) {
        if (status == RADDLE_OK) status = add_path(paths, rd_format("%s/%s", folder, entries[at]->d_name));
        free(entries[at]);
    }
    free(entries);
    return status;
}

raddle_status rd_list_event_files(const char *path, rd_pile *paths) {
    struct stat about;
    if (stat(path, &about)) return rd_fail(RADDLE_IO_FAILED, "%s: %s", path, strerror(errno));
    if (!S_ISDIR(about.st_mode)) return add_path(paths, rd_format("%s", path));
    char *banks;
    RD_TRY(rd_find_folder(path, (const char *const[]){"velo", "VP", "banks/VP", NULL}, &banks));
    const raddle_status status = list_folder(banks ? banks : path, paths);
    free(banks);
    return status;
}
