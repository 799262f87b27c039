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
