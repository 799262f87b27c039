/* The process and its forks. */
#ifndef RD_BASE_PROCESS_H
#define RD_BASE_PROCESS_H

#include <signal.h>
#include <stddef.h>

#include <raddle/base.h>

/* Changes in the child of each fork. Threads and GPU contexts do not survive one, so their owners remember this. */
uint32_t rd_fork_generation(void);

/* CPUs that this process may run on. */
int rd_available_cpus(void);

/* Seconds on a clock that never goes back. */
double rd_seconds(void);

/* Seconds for which the threads of this process have run, together. */
double rd_cpu_seconds(void);

/* What a driver must neither inherit nor disturb. Its threads would copy the caller's floating-point traps, and a
 * compiler that it starts may take over the program's signals. */
typedef struct {
    uint64_t float_mode;
    struct sigaction actions[NSIG];
} rd_shield;

void rd_shield_raise(rd_shield *shield);
void rd_shield_lower(const rd_shield *shield);

/* A function of a shared library, and where its address goes in a table of them. */
typedef struct {
    const char *name;
    size_t offset;
} rd_symbol;

/* Loads a shared library for the life of the process, and fills `table` with its functions. */
raddle_status rd_load_library(const char *file, const rd_symbol *symbols, int count, void *table);

#endif
