#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sizes.h"

static void *checked(void *memory, int64_t count, int64_t size) {
    if (!memory) rd_set_error("out of host memory: %.0f bytes were needed", (double)count * (double)size);
    return memory;
}

void *rd_allocate(int64_t count, int64_t size) {
    int64_t bytes;
    return checked(rd_multiply(count, size, &bytes) ? calloc((size_t)rd_max(bytes, 1), 1) : NULL, count, size);
}

void *rd_reallocate(void *old, int64_t count, int64_t size) {
    int64_t bytes;
    return checked(rd_multiply(count, size, &bytes) ? realloc(old, (size_t)rd_max(bytes, 1)) : NULL, count, size);
}

void *rd_allocate_aligned(int64_t bytes) {
    const int64_t huge_page = 2 * RD_MIB, cache_line_pair = 128;
    const bool large = bytes >= 2 * huge_page;
    void *memory = NULL;
    if (posix_memalign(&memory, (size_t)(large ? huge_page : cache_line_pair), (size_t)rd_max(bytes, 1))) memory = NULL;
    if (memory && large) (void)madvise(memory, (size_t)rd_round_down(bytes, huge_page), MADV_HUGEPAGE);
    return checked(memory, bytes, 1);
}

static void *checked_pages(void *pages, int64_t bytes) {
    if (pages != MAP_FAILED) (void)madvise(pages, (size_t)bytes, MADV_HUGEPAGE);
    return checked(pages == MAP_FAILED ? NULL : pages, bytes, 1);
}

void *rd_pages_allocate(int64_t bytes) {
    return checked_pages(mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes);
}

void *rd_pages_resize(void *pages, int64_t old_bytes, int64_t bytes) {
    return checked_pages(mremap(pages, (size_t)old_bytes, (size_t)bytes, MREMAP_MAYMOVE), bytes);
}

void rd_pages_free(void *pages, int64_t bytes) { (void)munmap(pages, (size_t)bytes); }

char *rd_format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length >= 0) return text;
    rd_set_error("out of host memory");
    return NULL;
}

int64_t rd_host_memory_bytes(void) { return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }
