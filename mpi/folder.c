/* A saved index of shards: a folder of files "0-of-4.MARK.raddle" to "3-of-4.MARK.raddle", each an ordinary index.
 * Every save has a mark of its own, so that shards which do not belong together are noticed. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "index.h"

enum { MOST_SHARDS = 1 << 24, MARK_LENGTH = 6 };

typedef struct {
    int64_t count;
    char mark[8];
} shard_set;

static raddle_status cannot(const char *action, const char *path) {
    return FAIL(RADDLE_IO_FAILED, "%s: cannot %s: %s", path, action, strerror(errno));
}

static raddle_status name_shard(const char *folder, int64_t number, const shard_set *set, char path[PATH_MAX]) {
    if (snprintf(path, PATH_MAX, "%s/%" PRId64 "-of-%" PRId64 ".%s.raddle", folder, number, set->count, set->mark) <
        PATH_MAX)
        return RADDLE_OK;
    return FAIL(RADDLE_INVALID, "%s: the name is too long", folder);
}

/* All zeros if the file is no shard. */
static shard_set set_by_name(const char *name) {
    shard_set set = {0};
    char *end;
    const int64_t number = strtoll(name, &end, 10);
    if (end == name || strncmp(end, "-of-", 4) != 0) return set;
    const int64_t count = strtoll(end + 4, &end, 10);
    if (number < 0 || number >= count || count > MOST_SHARDS || *end != '.' ||
        strlen(end) != 1 + MARK_LENGTH + strlen(".raddle") || strcmp(end + 1 + MARK_LENGTH, ".raddle") != 0)
        return set;
    set.count = count;
    memcpy(set.mark, end + 1, MARK_LENGTH);
    return set;
}

typedef struct {
    shard_set set;
    bool is_mixed, has_others;
} contents;

static raddle_status survey(const char *path, contents *out) {
    DIR *folder = opendir(path);
    if (!folder) return cannot("open it as a folder", path);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const shard_set own = set_by_name(entry->d_name);
        out->has_others |= !own.count && strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
        out->is_mixed |= own.count && out->set.count && memcmp(&own, &out->set, sizeof own) != 0;
        if (own.count) out->set = own;
    }
    (void)closedir(folder);
    return RADDLE_OK;
}

typedef struct {
    raddle_device *device;
    const char *path;
    const raddle_index_open_options *options;
} opening;

/* Leaves zeros for a single file. */
static raddle_status find_shards(const char *path, contents *out) {
    struct stat about;
    if (stat(path, &about) || !S_ISDIR(about.st_mode)) return RADDLE_OK;
    TRY(survey(path, out));
    if (out->is_mixed) return FAIL(RADDLE_BAD_FILE, "%s: it holds shards of more than one index", path);
    return out->set.count ? RADDLE_OK
                          : FAIL(RADDLE_BAD_FILE, "%s: it is a folder with no shards that this release knows", path);
}

static raddle_status open_parts(raddle_mpi_index *index, const opening *job, const shard_set *set) {
    const int64_t shards = set->count;
    raddle_index_open_options options;
    TRY(read_sized(&options, sizeof options, job->options, "raddle_index_open_options"));
    TRY(index_divide(index, shards ? shards : 1));
    watch watching = {&index->all, options.progress, options.progress_context, 0, 0};
    options.progress = team_watch, options.progress_context = &watching;
    for (part *own = index->parts; own < index->parts + index->part_count; own++) {
        char path[PATH_MAX];
        watching.from = watching.to, watching.to += 1 / (double)index->part_count;
        if (shards) TRY(name_shard(job->path, own->number, set, path));
        TRY(of_library(raddle_index_open(job->device, shards ? path : job->path, &options, &own->index)));
    }
    return RADDLE_OK;
}

static raddle_status open_index(raddle_mpi_index *index, void *context) {
    const opening *job = context;
    contents found = {0};
    TRY(team_agree(&index->all, job->path ? find_shards(job->path, &found) : FAIL(RADDLE_INVALID, "path is NULL")));
    shard_set first = found.set;
    MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, index->all.comm);
    return team_agree(&index->all, memcmp(&first, &found.set, sizeof first) == 0
                                       ? open_parts(index, job, &first)
                                       : FAIL(RADDLE_BAD_FILE, "%s: it is not the index that rank 0 sees", job->path));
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
    struct stat old;
    contents found = {0};
    const bool exists = lstat(job->target, &old) == 0;
    if (exists && (survey(job->target, &found) != RADDLE_OK || found.has_others))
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
    if (mkdir(job->fresh, 0777) || (exists && chmod(job->fresh, (old.st_mode & 07777) | S_IRWXU)))
        return cannot("make the folder", job->fresh);
    return RADDLE_OK;
}

static raddle_status save_parts(const raddle_mpi_index *index, const saving *job) {
    if (access(job->fresh, F_OK))
        return FAIL(RADDLE_IO_FAILED, "%s: the ranks must share its file system", job->target);
    shard_set set = {.count = index->shards};
    memcpy(set.mark, strrchr(job->fresh, '/') - MARK_LENGTH, MARK_LENGTH); /* the temporary folder's random letters */
    raddle_index_save_options options = job->options;
    watch watching = {&index->all, options.progress, options.progress_context, 0, 0};
    options.progress = team_watch, options.progress_context = &watching;
    for (const part *own = index->parts; own < index->parts + index->part_count; own++) {
        char path[PATH_MAX];
        watching.from = watching.to, watching.to += 1 / (double)index->part_count;
        TRY(name_shard(job->fresh, own->number, &set, path));
        if (own->from == 0) TRY(of_library(raddle_index_save(own->index, path, &options)));
    }
    return RADDLE_OK;
}

static raddle_status sync_parent(const char *folder) {
    char path[PATH_MAX + sizeof "/.."];
    (void)snprintf(path, sizeof path, "%s/..", folder);
    const int parent = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0) return RADDLE_OK; /* it may allow writing and not reading */
    const raddle_status status = fsync(parent) && errno != EINVAL ? cannot("sync", path) : RADDLE_OK;
    (void)close(parent);
    return status;
}

/* A cluster's file systems cannot exchange two folders in one step. */
static raddle_status put_in_place(const saving *job) {
    if (rename(job->target, job->old) && errno != ENOENT) return cannot("replace it", job->target);
    if (rename(job->fresh, job->target) == 0) return sync_parent(job->temporary);
    const raddle_status status = cannot("replace it", job->target);
    (void)rename(job->old, job->target);
    return status;
}

static void remove_shards(const char *path) {
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (set_by_name(entry->d_name).count) (void)unlinkat(dirfd(folder), entry->d_name, 0);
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
