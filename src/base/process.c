#include "base/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/float_mode.h"
#include "base/sizes.h"

static atomic_uint generation;

static void count_fork(void) { atomic_fetch_add(&generation, 1); }
static void watch_forks(void) { (void)pthread_atfork(NULL, NULL, count_fork); }

uint32_t rd_fork_generation(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, watch_forks);
    return atomic_load_explicit(&generation, memory_order_relaxed);
}

int rd_available_cpus(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
    return (int)rd_max(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

static double seconds_on(clockid_t clock) {
    struct timespec now;
    (void)clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double rd_seconds(void) { return seconds_on(CLOCK_MONOTONIC); }

double rd_cpu_seconds(void) { return seconds_on(CLOCK_PROCESS_CPUTIME_ID); }

void rd_shield_raise(rd_shield *shield) {
    *shield = (rd_shield){.float_mode = rd_float_mode_enter()};
    for (int signal = 1; signal < NSIG; signal++) (void)sigaction(signal, NULL, &shield->actions[signal]);
}

void rd_shield_lower(const rd_shield *shield) {
    for (int signal = 1; signal < NSIG; signal++) {
        struct sigaction now;
        if (sigaction(signal, NULL, &now) == 0 && now.sa_handler != shield->actions[signal].sa_handler)
            (void)sigaction(signal, &shield->actions[signal], NULL);
    }
    rd_float_mode_leave(shield->float_mode);
}

raddle_status rd_load_library(const char *file, const rd_symbol *symbols, int count, void *table) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!library) return rd_fail(RADDLE_UNAVAILABLE, "%s", dlerror());
    for (int i = 0; i < count; i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function) {
            (void)dlclose(library);
            return rd_fail(RADDLE_UNAVAILABLE, "%s is too old: it lacks %s", file, symbols[i].name);
        }
        memcpy((char *)table + symbols[i].offset, &function, sizeof function);
    }
    return RADDLE_OK;
}
