/* Host memory. Every allocation of the library passes through here. On failure each function sets the thread's
 * message and gives NULL, and the caller returns RADDLE_NO_MEMORY. */
#ifndef RD_BASE_MEMORY_H
#define RD_BASE_MEMORY_H

#include <stdint.h>
#include <stdlib.h>

/* Zeroed; release with free. The product is checked, and a count of 0 succeeds. */
void *rd_allocate(int64_t count, int64_t size);

/* As realloc: on failure `old` is untouched. */
void *rd_reallocate(void *old, int64_t count, int64_t size);

/* Not zeroed; aligned for any vector instruction, and on huge pages when large. Release with free. */
void *rd_allocate_aligned(int64_t bytes);

/* Whole pages of zeros, which can change their size without a copy and without being held twice. */
void *rd_pages_allocate(int64_t bytes);
void *rd_pages_resize(void *pages, int64_t old_bytes, int64_t bytes);
void rd_pages_free(void *pages, int64_t bytes);

/* A new string, as printf would write it. Release with free. */
char *rd_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The machine's physical memory. */
int64_t rd_host_memory_bytes(void);

#endif
