/* Whole files: mapping them, and replacing them so that no reader ever sees half of one. */
#ifndef RD_IO_FILE_H
#define RD_IO_FILE_H

#include <stdbool.h>

#include <raddle/base.h>

/* A file's content, read-only. All zeros is an empty one that may be released. */
typedef struct {
    const char *data;
    int64_t size;
    bool mapped; /* otherwise `data` is from the heap */
} rd_bytes;

/* Maps a regular file. Anything else, such as a pipe, is read into memory. */
raddle_status rd_file_map(const char *path, rd_bytes *out);

/* Always reads into memory, with a zero byte after the end: for files that others may cut short meanwhile. */
raddle_status rd_file_read(const char *path, rd_bytes *out);

bool rd_file_exists(const char *path);

void rd_bytes_release(rd_bytes *bytes);

/* Takes a mapped file's pages from `first` to `end` out of the process's memory. They can still be read. */
void rd_bytes_evict(const rd_bytes *bytes, int64_t first, int64_t end);

/* A file being written under a temporary name. A target that is no regular file, such as a pipe, is written in place.
 */
typedef struct {
    int descriptor;
    char *path, *temporary;
} rd_new_file;

raddle_status rd_new_file_open(const char *path, rd_new_file *out);
raddle_status rd_new_file_write(rd_new_file *file, const void *data, int64_t bytes);

/* Ends an opened file. If `status` is RADDLE_OK it is synced and takes its name, and its folder is synced;
 * otherwise it is deleted. Gives the first failure. */
raddle_status rd_new_file_close(rd_new_file *file, raddle_status status);

/* Adds all of `text` or none of it to a file that other processes may be adding to, and that is made if need be.
 * `preface` goes first unless the file still has the size `*end`, which receives the new size. */
raddle_status rd_file_append(const char *path, const char *preface, const char *text, int64_t *end);

/* As mkdir -p, for the owner alone. */
raddle_status rd_make_folders(const char *path);

/* Where one user's files go: $`own_variable` if set, else $`xdg_variable`/`name`, else $HOME/`under_home`/`name`.
 * NULL if none is set or the first is set to nothing. Release with free. */
raddle_status rd_user_path(const char *own_variable, const char *xdg_variable, const char *under_home, const char *name,
                           char **out);

#endif
