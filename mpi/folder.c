/* A saved index of shards: a folder of files "0-of-4.raddle" to "3-of-4.raddle", each an ordinary index. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "index.h"

enum { MOST_SHARDS = 1 << 24 };

static raddle_status cannot(const char *action, const char *path) {
    return FAIL(RADDLE_IO_FAILED, "%s: cannot %s: %s", path, action, strerror(errno));
}

static raddle_status name_shard(const char *folder, int64_t number, int64_t shards, char path[PATH_MAX]) {
    if (snprintf(path, PATH_MAX, "%s/%" PRId64 "-of-%" PRId64 ".raddle", folder, number, shards) < PATH_MAX)
        return RADDLE_OK;
    return FAIL(RADDLE_INVALID, "%s: the name is too long", folder);
}

/* How many shards the file is one of; 0 if it is none. */
static int64_t shards_by_name(const char *name) {
    char *end;
    const int64_t number = strtoll(name, &end, 10);
    if (end == name || strncmp(end, "-of-", 4) != 0) return 0;
    const int64_t shards = strtoll(end + 4, &end, 10);
    return !strcmp(end, ".raddle") && number >= 0 && number < shards && shards <= MOST_SHARDS ? shards : 0;
}

static raddle_status survey(const char *path, int64_t *shards, bool *has_others) {
    DIR *folder = opendir(path);
    if (!folder) return cannot("open it as a folder", path);
    bool is_mixed = *has_others = false;
    *shards = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const int64_t own = shards_by_name(entry->d_name);
        *has_others |= !own && strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
        is_mixed |= own && *shards && own != *shards;
        if (own) *shards = own;
    }
    (void)closedir(folder);
    return is_mixed ? FAIL(RADDLE_BAD_FILE, "%s: it holds shards of more than one index", path) : RADDLE_OK;
}

typedef struct {
    raddle_device *device;
    const char *path;
    const raddle_index_open_options *options;
} opening;

/* Leaves 0 for a single file. */
static raddle_status count_shards(const char *path, int64_t *shards) {
    struct stat about;
    bool has_others;
    if (stat(path, &about) || !S_ISDIR(about.st_mode)) return RADDLE_OK;
    TRY(survey(path, shards, &has_others));
    return *shards ? RADDLE_OK : FAIL(RADDLE_BAD_FILE, "%s: it is a folder with no shards of an index", path);
}

static raddle_status open_parts(raddle_mpi_index *index, const opening *job, int64_t shards) {
    raddle_index_open_options options;
    TRY(read_sized(&options, sizeof options, job->options, "raddle_index_open_options"));
    TRY(index_divide(index, shards ? shards : 1));
    watch watching = {&index->all, options.progress, options.progress_context, 0, 0};
    options.progress = team_watch, options.progress_context = &watching;
    for (part *own = index->parts; own < index->parts + index->part_count; own++) {
        char path[PATH_MAX];
        watching.from = watching.to, watching.to += 1 / (double)index->part_count;
        if (shards) TRY(name_shard(job->path, own->number, shards, path));
        TRY(of_library(raddle_index_open(job->device, shards ? path : job->path, &options, &own->index)));
    }
    return RADDLE_OK;
}

static raddle_status open_index(raddle_mpi_index *index, void *context) {
    const opening *job = context;
    int64_t shards = 0;
    TRY(team_agree(&index->all, job->path ? count_shards(job->path, &shards) : FAIL(RADDLE_INVALID, "path is NULL")));
    TRY(team_expect_alike(&index->all, shards, "the shards that they see"));
    return team_agree(&index->all, open_parts(index, job, shards));
}

raddle_status raddle_mpi_index_open(MPI_Comm ranks, raddle_device *device, const char *path,
                                    const raddle_index_open_options *options, raddle_mpi_index **out) {
    return index_make(ranks, open_index, &(opening){device, path, options}, out);
}

/* The new folder is made as "new" within a temporary one, to which any old folder moves as "old". */
typedef struct {
    char target[PATH_MAX], temporary[PATH_MAX], fresh[PATH_MAX], old[PATH_MAX];
    raddle_index_save_options options;
} saving;

static raddle_status read_saving(const char *path, const raddle_index_save_options *options, saving *out) {
    REQUIRE(path);
    TRY(read_sized(&out->options, sizeof out->options, options, "raddle_index_save_options"));
    if (out->options.format != RADDLE_OWN_FORMAT)
        return FAIL(RADDLE_INVALID, "%s: shards are saved only in Raddle's own format", path);
    if (realpath(path, out->target)) return RADDLE_OK; /* a link keeps pointing at the folder */
    int length = (int)strnlen(path, PATH_MAX - 1);
    while (length > 1 && path[length - 1] == '/') length--;
    (void)snprintf(out->target, PATH_MAX, "%.*s", length, path);
    return length ? RADDLE_OK : FAIL(RADDLE_INVALID, "the path is empty");
}

static raddle_status make_temporary(saving *job) {
    int64_t shards;
    bool has_others = false;
    if (access(job->target, F_OK) == 0 && (survey(job->target, &shards, &has_others) != RADDLE_OK || has_others))
        return FAIL(RADDLE_INVALID,
                    "%s is there already, and is no folder of shards alone; remove it, or choose another name",
                    job->target);
    char name[PATH_MAX - sizeof "/new"];
    if (snprintf(name, sizeof name, "%s.XXXXXX", job->target) >= (int)sizeof name)
        return FAIL(RADDLE_INVALID, "%s: the name is too long", job->target);
    if (!mkdtemp(name)) return cannot("make a folder beside it", job->target);
    (void)snprintf(job->temporary, PATH_MAX, "%s", name);
    (void)snprintf(job->fresh, PATH_MAX, "%s/new", name);
    (void)snprintf(job->old, PATH_MAX, "%s/old", name);
    return mkdir(job->fresh, 0777) ? cannot("make the folder", job->fresh) : RADDLE_OK;
}

static raddle_status save_parts(const raddle_mpi_index *index, const saving *job) {
    if (access(job->fresh, F_OK))
        return FAIL(RADDLE_IO_FAILED, "%s: the ranks must share its file system", job->target);
    raddle_index_save_options options = job->options;
    watch watching = {&index->all, options.progress, options.progress_context, 0, 0};
    options.progress = team_watch, options.progress_context = &watching;
    for (const part *own = index->parts; own < index->parts + index->part_count; own++) {
        char path[PATH_MAX];
        watching.from = watching.to, watching.to += 1 / (double)index->part_count;
        TRY(name_shard(job->fresh, own->number, index->shards, path));
        if (own->from == 0) TRY(of_library(raddle_index_save(own->index, path, &options)));
    }
    return RADDLE_OK;
}

/* A cluster's file systems cannot exchange two folders in one step. */
static raddle_status put_in_place(const saving *job) {
    if (rename(job->target, job->old) && errno != ENOENT) return cannot("replace it", job->target);
    if (rename(job->fresh, job->target) == 0) return RADDLE_OK;
    const raddle_status status = cannot("replace it", job->target);
    (void)rename(job->old, job->target);
    return status;
}

static void remove_shards(const char *path) {
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (shards_by_name(entry->d_name)) (void)unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder) (void)closedir(folder);
    (void)rmdir(path);
}

static raddle_status lead_to_end(const saving *job, raddle_status status) {
    if (status == RADDLE_OK && !job->options.check_only) status = put_in_place(job);
    if (!*job->temporary) return status;
    remove_shards(job->fresh);
    if (status == RADDLE_OK) remove_shards(job->old);
    (void)rmdir(job->temporary);
    return status;
}

raddle_status raddle_mpi_index_save(const raddle_mpi_index *index, const char *path,
                                    const raddle_index_save_options *options) {
    REQUIRE(index);
    const team *all = &index->all;
    saving job = {0};
    TRY(team_agree(all, read_saving(path, options, &job)));
    raddle_status status = team_agree(all, all->rank == 0 ? make_temporary(&job) : RADDLE_OK);
    MPI_Bcast(job.fresh, PATH_MAX, MPI_CHAR, 0, all->comm);
    if (status == RADDLE_OK) status = team_agree(all, save_parts(index, &job));
    const raddle_status ended = all->rank == 0 ? lead_to_end(&job, status) : RADDLE_OK;
    if (status == RADDLE_OK) return team_agree(all, ended);
    MPI_Barrier(all->comm); /* nobody ends the job before all is tidy */
    return status;
}
