#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"

static raddle_status system_failure(const char *action, const char *path) {
    return rd_fail(errno == ENOMEM ? RADDLE_NO_MEMORY : RADDLE_IO_FAILED, "%s: cannot %s: %s", path, action,
                   strerror(errno));
}

static raddle_status read_to_end(int descriptor, const char *path, rd_bytes *out) {
    for (int64_t capacity = 0;;) {
        if (out->size + 1 >= capacity) {
            capacity = rd_max(2 * capacity, 64 * RD_KIB);
            char *larger = rd_reallocate((void *)out->data, capacity, 1);
            if (!larger) return RADDLE_NO_MEMORY;
            out->data = larger;
        }
        char *end = (char *)out->data + out->size;
        const ssize_t got = read(descriptor, end, (size_t)(capacity - 1 - out->size));
        if (got < 0 && errno != EINTR) return system_failure("read", path);
        if (got > 0) out->size += got;
        if (got == 0) {
            *end = '\0';
            return RADDLE_OK;
        }
    }
}

static raddle_status map_or_read(int descriptor, const char *path, rd_bytes *out) {
    struct stat about;
    if (fstat(descriptor, &about)) return system_failure("examine", path);
    if (!S_ISREG(about.st_mode) || about.st_size == 0) return read_to_end(descriptor, path, out);
    const void *data = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED) return system_failure("map", path);
    *out = (rd_bytes){data, about.st_size, true};
    return RADDLE_OK;
}

static raddle_status load(const char *path, raddle_status (*how)(int, const char *, rd_bytes *), rd_bytes *out) {
    *out = (rd_bytes){0};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return system_failure("open", path);
    const raddle_status status = how(descriptor, path, out);
    (void)close(descriptor);
    if (status != RADDLE_OK) rd_bytes_release(out);
    return status;
}

raddle_status rd_file_map(const char *path, rd_bytes *out) { return load(path, map_or_read, out); }

raddle_status rd_file_read(const char *path, rd_bytes *out) { return load(path, read_to_end, out); }

bool rd_file_exists(const char *path) { return access(path, F_OK) == 0; }

void rd_bytes_release(rd_bytes *bytes) {
    if (bytes->mapped) (void)munmap((void *)bytes->data, (size_t)bytes->size);
    else free((void *)bytes->data);
    *bytes = (rd_bytes){0};
}

void rd_bytes_evict(const rd_bytes *bytes, int64_t first, int64_t end) {
    const int64_t page = sysconf(_SC_PAGESIZE), low = rd_round_down(first, page), high = rd_round_down(end, page);
    if (bytes->mapped && low < high) (void)madvise((char *)bytes->data + low, (size_t)(high - low), MADV_DONTNEED);
}

static raddle_status create(const char *path, rd_new_file *file) {
    static atomic_uint serial;
    struct stat old;
    const bool names_a_stream = strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
                                strncmp(path, "/proc/self/fd/", 14) == 0;
    const bool exists = stat(path, &old) == 0, in_place = exists && (!S_ISREG(old.st_mode) || names_a_stream);
    file->path = exists && !in_place ? realpath(path, NULL) : strdup(path); /* a link keeps pointing at the file */
    if (!file->path) return system_failure("write", path);
    if (in_place) file->descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    else do {
            free(file->temporary);
            file->temporary = rd_format("%s.%d-%u.part", file->path, (int)getpid(), atomic_fetch_add(&serial, 1));
            if (!file->temporary) return RADDLE_NO_MEMORY;
            file->descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        } while (file->descriptor < 0 && errno == EEXIST);
    if (file->descriptor < 0) return system_failure("write", path);
    if (exists && !in_place) (void)fchmod(file->descriptor, old.st_mode & 0777);
    return RADDLE_OK;
}

static void forget(rd_new_file *file) {
    free(file->path);
    free(file->temporary);
    *file = (rd_new_file){.descriptor = -1};
}

raddle_status rd_new_file_open(const char *path, rd_new_file *out) {
    *out = (rd_new_file){.descriptor = -1};
    const raddle_status status = create(path, out);
    if (status != RADDLE_OK) forget(out);
    return status;
}

static raddle_status write_all(const rd_new_file *file, const void *data, int64_t bytes) {
    for (int64_t done = 0; done < bytes;) {
        const ssize_t wrote = write(file->descriptor, (const char *)data + done, (size_t)(bytes - done));
        if (wrote < 0 && errno != EINTR) return system_failure("write", file->path);
        if (wrote > 0) done += wrote;
    }
    return RADDLE_OK;
}

/* A closed pipe and a limit on file size each raise a signal that would end the program. */
raddle_status rd_new_file_write(rd_new_file *file, const void *data, int64_t bytes) {
    sigset_t fatal, old;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &old);
    const raddle_status status = write_all(file, data, bytes);
    if (status != RADDLE_OK) (void)sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return status;
}

/* A new name lasts through a power cut only once its folder is synced. That cannot be done for a folder that we may
 * not read, nor on every file system. This spends the temporary name. */
static raddle_status sync_folder(rd_new_file *file) {
    const int folder = open(dirname(file->temporary), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool failed = folder < 0 ? errno != EACCES : fsync(folder) && errno != EINVAL;
    const raddle_status status =
        failed ? system_failure("sync its folder, though it is written", file->path) : RADDLE_OK;
    if (folder >= 0) (void)close(folder);
    return status;
}

raddle_status rd_new_file_close(rd_new_file *file, raddle_status status) {
    if (status == RADDLE_OK && file->temporary && fsync(file->descriptor)) status = system_failure("write", file->path);
    if (close(file->descriptor) && status == RADDLE_OK) status = system_failure("write", file->path);
    if (file->temporary) {
        if (status == RADDLE_OK && rename(file->temporary, file->path)) status = system_failure("replace", file->path);
        if (status != RADDLE_OK) (void)unlink(file->temporary);
        else status = sync_folder(file);
    }
    forget(file);
    return status;
}

static raddle_status append_locked(rd_new_file *file, const char *preface, const char *text, int64_t *end) {
    while (flock(file->descriptor, LOCK_EX) && errno == EINTR) continue; /* without locks, one write is still whole */
    struct stat about;
    if (fstat(file->descriptor, &about)) return system_failure("examine", file->path);
    char *all = rd_format("%s%s", about.st_size == *end ? "" : preface, text);
    if (!all) return RADDLE_NO_MEMORY;
    const raddle_status status = rd_new_file_write(file, all, (int64_t)strlen(all));
    *end = status == RADDLE_OK ? about.st_size + (int64_t)strlen(all) : -1;
    free(all);
    if (status != RADDLE_OK && ftruncate(file->descriptor, about.st_size)) return system_failure("write", file->path);
    return status;
}

raddle_status rd_file_append(const char *path, const char *preface, const char *text, int64_t *end) {
    rd_new_file file = {open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666), (char *)path, NULL};
    if (file.descriptor < 0) return system_failure("write", path);
    const raddle_status status = append_locked(&file, preface, text, end);
    return close(file.descriptor) && status == RADDLE_OK ? system_failure("write", path) : status;
}

raddle_status rd_make_folders(const char *path) {
    char *partial = rd_format("%s/", path);
    if (!partial) return RADDLE_NO_MEMORY;
    raddle_status status = RADDLE_OK;
    for (char *slash = strchr(partial + 1, '/'); slash && status == RADDLE_OK; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0700) && errno != EEXIST) status = system_failure("create", partial);
        *slash = '/';
    }
    free(partial);
    return status;
}

raddle_status rd_user_path(const char *own_variable, const char *xdg_variable, const char *under_home, const char *name,
                           char **out) {
    const char *own = secure_getenv(own_variable), *xdg = secure_getenv(xdg_variable), *home = secure_getenv("HOME");
    *out = NULL;
    if (own && *own) *out = rd_format("%s", own);
    else if (!own && xdg && *xdg == '/') *out = rd_format("%s/%s", xdg, name);
    else if (!own && home && *home) *out = rd_format("%s/%s/%s", home, under_home, name);
    else return RADDLE_OK;
    return *out ? RADDLE_OK : RADDLE_NO_MEMORY;
}
