/* A forked process that does what may crash or hang, and sends its parent messages of one size. */
#ifndef RD_BASE_WORKER_H
#define RD_BASE_WORKER_H

#include <stddef.h>

#include <raddle/base.h>

typedef struct {
    int process, socket;
} rd_worker;

/* Runs `work` in a child, which ends when that returns or the calling thread ends. rd_worker_stop must follow. */
raddle_status rd_worker_start(void (*work)(const rd_worker *parent, void *context), void *context, rd_worker *out);

/* In the child. */
void rd_worker_send(const rd_worker *parent, const void *message, size_t bytes);

typedef enum { RD_WORKER_SPOKE, RD_WORKER_SILENT, RD_WORKER_ENDED } rd_worker_news;

rd_worker_news rd_worker_receive(const rd_worker *worker, void *message, size_t bytes, int milliseconds);

/* Kills it if it still runs, and words how it ended. */
void rd_worker_stop(const rd_worker *worker, char *how, size_t size);

#endif
