/* A pool of host threads for parallel loops. Many threads may run loops on one pool at once, and loops may nest. */
#ifndef RD_BASE_POOL_H
#define RD_BASE_POOL_H

#include <raddle/base.h>

enum { RD_MAX_THREADS = 4096 };

typedef struct rd_pool rd_pool;
typedef void rd_task_fn(void *context, int64_t task);

/* `threads` counts the caller; 0 means every available CPU. Workers start with the first loop that needs them, and
 * again in the child of a fork. */
raddle_status rd_pool_create(int64_t threads, rd_pool **out);
void rd_pool_free(rd_pool *pool);
int rd_pool_threads(const rd_pool *pool);

/* Runs tasks 0 to `tasks` - 1 in the standard floating-point mode and returns when all have ended. It cannot fail:
 * the caller takes part, and does it all if no worker could be started. */
void rd_pool_run(rd_pool *pool, int64_t tasks, rd_task_fn *task, void *context);

/* memcpy, on several threads when that pays. */
void rd_pool_copy(rd_pool *pool, void *to, const void *from, int64_t bytes);

/* The same past the caches, into memory on a 16-byte boundary that a device will read. */
void rd_pool_stream(rd_pool *pool, void *to, const void *from, int64_t bytes);

#endif
