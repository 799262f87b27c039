#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/float_mode.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/sizes.h"

/* An operation is a quick series of loops, and waking a sleeper costs more than many of them last. */
#define SPIN_SECONDS 200e-6

/* Waking a thread is slow for the waker too, so the caller wakes one, and each that finds work wakes more. */
enum { WAKES_EACH = 3 };

typedef struct loop {
    rd_task_fn *task;
    void *context;
    int64_t tasks;
    int64_t threads;
    _Atomic int64_t next;
    atomic_int helpers;
    struct loop *older;
} loop;

/* The workers of one process. A child of fork abandons its parent's crew, whose lock may be held. */
typedef struct {
    uint32_t generation;
    pthread_mutex_t lock;
    pthread_cond_t posted, helper_left;
    loop *loops;
    atomic_uint postings;
    bool stopping;
    int started;
    pthread_t workers[];
} crew;

struct rd_pool {
    int threads;
    crew *_Atomic crew;
};

/* Claims shrink as the loop nears its end: few atomic operations, and threads finish together. */
static void work_on(loop *job) {
    for (;;) {
        const int64_t left = job->tasks - atomic_load_explicit(&job->next, memory_order_relaxed);
        const int64_t claim = rd_max(left / (4 * job->threads), 1);
        const int64_t first = atomic_fetch_add_explicit(&job->next, claim, memory_order_relaxed);
        if (first >= job->tasks) return;
        for (int64_t task = first; task < rd_min(first + claim, job->tasks); task++) job->task(job->context, task);
    }
}

/* One step of a bounded wait. It yields, so that spinning never keeps a busy thread off a CPU. */
static bool keep_spinning(double since) {
    (void)sched_yield();
    return rd_seconds() - since < SPIN_SECONDS;
}

static void await_posting(crew *team) {
    const unsigned seen = atomic_load(&team->postings);
    pthread_mutex_unlock(&team->lock);
    for (const double since = rd_seconds(); atomic_load(&team->postings) == seen && keep_spinning(since);) continue;
    pthread_mutex_lock(&team->lock);
    while (atomic_load(&team->postings) == seen) pthread_cond_wait(&team->posted, &team->lock);
}

static void *worker_main(void *argument) {
    crew *team = argument;
    (void)rd_float_mode_enter();
    pthread_mutex_lock(&team->lock);
    while (!team->stopping) {
        loop *job = team->loops;
        while (job && atomic_load_explicit(&job->next, memory_order_relaxed) >= job->tasks) job = job->older;
        if (!job) {
            await_posting(team);
            continue;
        }
        atomic_fetch_add(&job->helpers, 1);
        pthread_mutex_unlock(&team->lock);
        for (int i = 0; i < WAKES_EACH; i++) pthread_cond_signal(&team->posted);
        work_on(job);
        const bool last = atomic_fetch_sub(&job->helpers, 1) == 1; /* the loop's owner may now return */
        pthread_mutex_lock(&team->lock);
        if (last) pthread_cond_broadcast(&team->helper_left);
    }
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

static void dismiss(crew *team) {
    pthread_mutex_lock(&team->lock);
    team->stopping = true;
    atomic_fetch_add(&team->postings, 1);
    pthread_cond_broadcast(&team->posted);
    pthread_mutex_unlock(&team->lock);
    for (int i = 0; i < team->started; i++) pthread_join(team->workers[i], NULL);
    free(team);
}

static crew *hire(int workers) {
    crew *team = rd_allocate(1, (int64_t)(sizeof *team + (size_t)workers * sizeof(pthread_t)));
    if (!team) return NULL;
    team->generation = rd_fork_generation();
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->posted, NULL);
    pthread_cond_init(&team->helper_left, NULL);
    sigset_t blocked, old; /* the program's signals belong to its own threads, but for a worker's faults */
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &old);
    while (team->started < workers && !pthread_create(&team->workers[team->started], NULL, worker_main, team))
        team->started++;
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return team;
}

static crew *current_crew(rd_pool *pool) {
    crew *team = atomic_load(&pool->crew);
    if (team && team->generation == rd_fork_generation()) return team;
    crew *hired = hire(pool->threads - 1);
    if (!hired || atomic_compare_exchange_strong(&pool->crew, &team, hired)) return hired;
    dismiss(hired);
    return team;
}

static void share(crew *team, loop *job) {
    pthread_mutex_lock(&team->lock);
    job->older = team->loops;
    team->loops = job;
    atomic_fetch_add(&team->postings, 1);
    pthread_mutex_unlock(&team->lock);
    pthread_cond_signal(&team->posted);

    work_on(job);

    for (const double since = rd_seconds(); atomic_load(&job->helpers) && keep_spinning(since);) continue;
    pthread_mutex_lock(&team->lock);
    while (atomic_load(&job->helpers)) pthread_cond_wait(&team->helper_left, &team->lock);
    loop **link = &team->loops;
    while (*link != job) link = &(*link)->older;
    *link = job->older;
    pthread_mutex_unlock(&team->lock);
}

void rd_pool_run(rd_pool *pool, int64_t tasks, rd_task_fn *task, void *context) {
    loop job = {.task = task, .context = context, .tasks = tasks, .threads = pool->threads};
    crew *team = tasks > 1 && pool->threads > 1 ? current_crew(pool) : NULL;
    const uint64_t mode = rd_float_mode_enter();
    if (team) share(team, &job);
    else work_on(&job);
    rd_float_mode_leave(mode);
}

raddle_status rd_pool_create(int64_t threads, rd_pool **out) {
    if (threads > RD_MAX_THREADS)
        return rd_fail(RADDLE_INVALID, "threads is %" PRId64 "; it must be at most %d", threads, RD_MAX_THREADS);
    *out = rd_allocate(1, sizeof **out);
    if (!*out) return RADDLE_NO_MEMORY;
    (*out)->threads = threads > 0 ? (int)threads : rd_available_cpus();
    return RADDLE_OK;
}

void rd_pool_free(rd_pool *pool) {
    if (!pool) return;
    crew *team = atomic_load(&pool->crew);
    if (team && team->generation == rd_fork_generation()) dismiss(team);
    free(pool);
}

int rd_pool_threads(const rd_pool *pool) { return pool->threads; }
