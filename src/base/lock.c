#include "base/lock.h"

#include "base/error.h"
#include "base/process.h"

static pthread_mutex_t runtime_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_now(void) { pthread_mutex_lock(&runtime_lock); }
static void guard_forks(void) { (void)pthread_atfork(lock_now, rd_runtime_unlock, rd_runtime_unlock); }

void rd_runtime_lock(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, guard_forks);
    lock_now();
}

void rd_runtime_unlock(void) { pthread_mutex_unlock(&runtime_lock); }

static void start(rd_lock *lock) {
    pthread_rwlockattr_t fair; /* by default, a stream of readers would keep a writer waiting for ever */
    pthread_rwlockattr_init(&fair);
    pthread_rwlockattr_setkind_np(&fair, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    pthread_rwlock_init(&lock->lock, &fair);
    pthread_rwlockattr_destroy(&fair);
    atomic_store(&lock->is_written, false);
    atomic_store(&lock->generation, rd_fork_generation());
}

void rd_lock_init(rd_lock *lock) {
    lock->is_lost = false;
    start(lock);
}

static bool is_inherited(const rd_lock *lock) { return atomic_load(&lock->generation) != rd_fork_generation(); }

bool rd_lock_is_spoilt(const rd_lock *lock) { return is_inherited(lock) && atomic_load(&lock->is_written); }

void rd_lock_destroy(rd_lock *lock) {
    if (!is_inherited(lock)) pthread_rwlock_destroy(&lock->lock);
}

/* The parent's readers do not exist in a child, so the child starts the lock afresh. */
static raddle_status adopt(rd_lock *lock) {
    if (!is_inherited(lock)) return RADDLE_OK;
    rd_runtime_lock();
    const bool spoilt = rd_lock_is_spoilt(lock);
    if (!spoilt && is_inherited(lock)) start(lock);
    rd_runtime_unlock();
    return spoilt ? rd_fail(RADDLE_UNAVAILABLE, "the process forked while another thread was changing this object")
                  : RADDLE_OK;
}

static raddle_status check(rd_lock *lock, int error) {
    if (error) return rd_fail(RADDLE_INVALID, "a progress callback may not use the object that its call works on");
    if (!lock->is_lost) return RADDLE_OK;
    return rd_unlock(lock,
                     rd_fail(RADDLE_DEVICE_FAILED, "the content was lost when the device failed during a change"));
}

raddle_status rd_lock_to_read(rd_lock *lock) {
    RD_TRY(adopt(lock));
    return check(lock, pthread_rwlock_rdlock(&lock->lock));
}

raddle_status rd_lock_for_turn(rd_lock *lock) {
    RD_TRY(adopt(lock));
    return check(lock, pthread_rwlock_wrlock(&lock->lock));
}

raddle_status rd_lock_to_write(rd_lock *lock) {
    RD_TRY(rd_lock_for_turn(lock));
    atomic_store(&lock->is_written, true);
    return RADDLE_OK;
}

raddle_status rd_unlock(rd_lock *lock, raddle_status status) {
    atomic_store(&lock->is_written, false);
    pthread_rwlock_unlock(&lock->lock);
    return status;
}
