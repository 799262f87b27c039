/* A lock for many readers or one writer, which the child of a fork can go on using. */
#ifndef RD_BASE_LOCK_H
#define RD_BASE_LOCK_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include <raddle/base.h>

typedef struct {
    pthread_rwlock_t lock;
    atomic_uint generation;
    atomic_bool is_written;
    bool is_lost; /* the writer sets it if a device has left what the lock guards half changed */
} rd_lock;

void rd_lock_init(rd_lock *lock);
void rd_lock_destroy(rd_lock *lock);

/* These fail for the thread that is already the writer, once `is_lost`, and in a child that was forked while a writer
 * held the lock. */
raddle_status rd_lock_to_read(rd_lock *lock);
raddle_status rd_lock_to_write(rd_lock *lock);

/* Keeps others out as a writer does, for a thread that changes nothing. */
raddle_status rd_lock_for_turn(rd_lock *lock);

/* Gives `status`. */
raddle_status rd_unlock(rd_lock *lock, raddle_status status);

/* True in such a child, which must then not even free what the lock guards. */
bool rd_lock_is_spoilt(const rd_lock *lock);

/* One lock for the library's short lists. It is never held across a driver call, and is free in a child. */
void rd_runtime_lock(void);
void rd_runtime_unlock(void);

#endif
