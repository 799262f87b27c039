/* Makes allocations, compiles, launches and copies fail in turn. A place that can fail is known by its call in the
 * story and its chain of callers, and fails once on each of its first few visits. */
#ifndef TESTS_FAULTS_INJECTION_H
#define TESTS_FAULTS_INJECTION_H

#include <stdbool.h>

#include "support/harness.h"

typedef enum { HOST_MEMORY, DEVICE_MEMORY, COMPILE, LAUNCH, TRANSFER, FAULT_KINDS } fault_kind;

/* Whether this visit is to fail. */
bool is_struck(fault_kind kind);

/* What the library holds: blocks of the heap, mapped bytes, open files and the devices' objects. */
typedef struct {
    int64_t blocks, mapped_bytes, files, device_objects;
} holdings;
void count_host_holdings(holdings *out);
int64_t count_device_objects(void);

/* Puts a back end that can fail in front of the device's own. */
void make_fallible(raddle_device *opened);

/* It refuses every launch and copy once it has taken so many more. */
void refuse_work_after(int64_t submissions);

/* A story works on `*fallible`, frees what it makes, and passes its results to `record`. It is told once without
 * faults, and then until every place has failed. Its results must always be the same. */
void tell_with_faults(void (*story)(void), raddle_device **fallible);
extern int64_t fallible_memory; /* a cap for that device, or 0 */
void record(const void *results, int64_t bytes);

/* Tries the call until it succeeds. After each failure, `state` must give what it gave before: a hash of whatever the
 * call works on. */
#define PERSIST_KEEPING(state, call)                                                                                   \
    for (const uint64_t before = (state); start_attempt(), !end_attempt(call, #call);)                                 \
        if ((state) != before) fail_attempt(#call, "has changed its object")
#define PERSIST(call)                                                                                                  \
    do start_attempt();                                                                                                \
    while (!end_attempt(call, #call))

void start_attempt(void);
bool end_attempt(raddle_status status, const char *call);
void fail_attempt(const char *call, const char *problem);

/* The body of a main that has included io/scratch.h. An argument is a pattern for the stories to tell. */
#define RUN_WITH_FAULTS(tests)                                                                                         \
    static raddle_device *kept_open; /* or a driver would make its context again for each telling */                   \
    if (raddle_device_open(NULL, NULL, &kept_open) == RADDLE_UNAVAILABLE) {                                            \
        printf("skipped: %s\n", raddle_last_error());                                                                  \
        return SKIPPED;                                                                                                \
    }                                                                                                                  \
    if (count > 1) cmocka_set_test_filter(arguments[1]);                                                               \
    RUN_IN_SCRATCH(tests)

#endif
