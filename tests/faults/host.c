/* The linker sends the library's calls of the C library here. */
#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "faults/injection.h"

enum { MOST_BLOCKS = 1 << 16 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uintptr_t blocks[MOST_BLOCKS]; /* inverted, so that a leak checker does not take them for references */
static int block_count;
static _Atomic int64_t mapped_bytes;

static void *remember(void *block) {
    pthread_mutex_lock(&mutex);
    if (block) blocks[block_count++ % MOST_BLOCKS] = ~(uintptr_t)block;
    pthread_mutex_unlock(&mutex);
    return block;
}

static void forget(const void *block) {
    pthread_mutex_lock(&mutex);
    int at = block ? block_count - 1 : -1;
    while (at >= 0 && blocks[at] != ~(uintptr_t)block) at--;
    if (at >= 0) blocks[at] = blocks[--block_count];
    pthread_mutex_unlock(&mutex);
}

static bool runs_out(void) {
    if (!is_struck(HOST_MEMORY)) return false;
    errno = ENOMEM;
    return true;
}

#define WRAP(type, name, ...)                                                                                          \
    type __real_##name(__VA_ARGS__);                                                                                   \
    type __wrap_##name(__VA_ARGS__)

WRAP(void *, calloc, size_t count, size_t size) { return runs_out() ? NULL : remember(__real_calloc(count, size)); }
WRAP(char *, strdup, const char *text) { return runs_out() ? NULL : remember(__real_strdup(text)); }

WRAP(char *, realpath, const char *path, char *room) {
    if (room) return __real_realpath(path, room);
    return runs_out() ? NULL : remember(__real_realpath(path, NULL));
}

WRAP(void *, realloc, void *old, size_t bytes) {
    if (runs_out()) return NULL;
    forget(old);
    return remember(__real_realloc(old, bytes));
}

WRAP(int, posix_memalign, void **out, size_t alignment, size_t bytes) {
    const int error = runs_out() ? ENOMEM : __real_posix_memalign(out, alignment, bytes);
    if (!error) remember(*out);
    return error;
}

WRAP(int, vasprintf, char **out, const char *format, va_list arguments) {
    const int length = runs_out() ? -1 : __real_vasprintf(out, format, arguments);
    if (length >= 0) remember(*out);
    return length;
}

WRAP(void, free, void *block) {
    forget(block);
    __real_free(block);
}

WRAP(void *, mmap, void *at, size_t bytes, int protection, int flags, int file, off_t offset) {
    void *pages = runs_out() ? MAP_FAILED : __real_mmap(at, bytes, protection, flags, file, offset);
    if (pages != MAP_FAILED) mapped_bytes += (int64_t)bytes;
    return pages;
}

WRAP(void *, mremap, void *old, size_t old_bytes, size_t bytes, int flags) {
    void *pages = runs_out() ? MAP_FAILED : __real_mremap(old, old_bytes, bytes, flags);
    if (pages != MAP_FAILED) mapped_bytes += (int64_t)bytes - (int64_t)old_bytes;
    return pages;
}

WRAP(int, munmap, void *pages, size_t bytes) {
    mapped_bytes -= (int64_t)bytes;
    return __real_munmap(pages, bytes);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *how, void *(*start)(void *), void *context) {
    return runs_out() ? EAGAIN : __real_pthread_create(thread, how, start, context);
}

void count_host_holdings(holdings *out) {
    out->blocks = block_count;
    out->mapped_bytes = mapped_bytes;
    DIR *folder = opendir("/proc/self/fd");
    assert_non_null(folder);
    while (readdir(folder)) out->files++;
    assert_int_equal(closedir(folder), 0);
}
