#include "faults/injection.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/hash.h"

enum { PLACES = 1 << 18, MOST_CALLERS = 40, VISITS = 4 };

typedef struct {
    uint64_t name;
    int64_t attempt; /* in which it has had `visits` */
    int visits, failures;
} place;

static const char *const kind_names[] = {"host memory", "device memory", "a compile", "a launch", "a transfer"};
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static place places[PLACES];
static bool is_armed, is_attempting, has_struck;
static bool is_lasting; /* once memory has run out, none comes back until the call returns */
static fault_kind struck_kind;
static void *struck_callers[MOST_CALLERS];
static int struck_depth;
static int64_t attempt, strikes[FAULT_KINDS], absorbed;
static uint64_t calls_done, results_hash;

static bool is_due(fault_kind kind) {
    if (has_struck) return kind == struck_kind && (kind == DEVICE_MEMORY || (kind == HOST_MEMORY && is_lasting));
    if (is_lasting && kind != HOST_MEMORY) return false;
    struck_depth = backtrace(struck_callers, MOST_CALLERS);
    const uint64_t name = rd_hash(calls_done, struck_callers, struck_depth * (int64_t)sizeof *struck_callers);
    uint64_t at = name % PLACES;
    while (places[at].name && places[at].name != name) at = (at + 1) % PLACES;
    place *own = &places[at];
    if (own->attempt != attempt) *own = (place){name, attempt, 0, own->failures};
    if (++own->visits <= own->failures || own->visits > VISITS) return false;
    own->failures++;
    strikes[struck_kind = kind]++;
    return has_struck = true;
}

int64_t fallible_memory;

bool is_struck(fault_kind kind) {
    pthread_mutex_lock(&mutex);
    const bool fails = is_attempting && is_due(kind);
    pthread_mutex_unlock(&mutex);
    return fails;
}

void start_attempt(void) {
    rd_set_error("%s", "");
    pthread_mutex_lock(&mutex);
    attempt++;
    has_struck = false;
    is_attempting = is_armed;
    pthread_mutex_unlock(&mutex);
}

void fail_attempt(const char *call, const char *problem) {
    if (has_struck) backtrace_symbols_fd(struck_callers, struck_depth, 2);
    fail_msg("%s %s, when %s failed: %s", call, problem, has_struck ? kind_names[struck_kind] : "nothing",
             raddle_last_error());
}

bool end_attempt(raddle_status status, const char *call) {
    pthread_mutex_lock(&mutex);
    is_attempting = false;
    pthread_mutex_unlock(&mutex);
    absorbed += has_struck && status == RADDLE_OK;
    calls_done += status == RADDLE_OK;
    if (status == RADDLE_OK) return true;
    if (!has_struck || status != (struck_kind <= DEVICE_MEMORY ? RADDLE_NO_MEMORY : RADDLE_DEVICE_FAILED))
        fail_attempt(call, "gives the wrong status");
    if (!*raddle_last_error()) fail_attempt(call, "gives no message");
    return false;
}

void record(const void *results, int64_t bytes) { results_hash = rd_hash(results_hash, results, bytes); }

static holdings tell(void (*story)(void), raddle_device **fallible) {
    calls_done = results_hash = 0;
    OK(raddle_device_open(NULL, &(raddle_device_options){sizeof(raddle_device_options), 2, fallible_memory}, fallible));
    make_fallible(*fallible);
    story();
    raddle_device_close(*fallible);
    holdings held = {.device_objects = count_device_objects()};
    count_host_holdings(&held);
    return held;
}

void tell_with_faults(void (*story)(void), raddle_device **fallible) {
    is_armed = is_attempting = false;
    const holdings before = tell(story, fallible);
    const uint64_t expected = results_hash;
    memset(strikes, 0, sizeof strikes);
    is_armed = true;
    for (int pass = 0; pass < 2; pass++) {
        is_lasting = pass;
        memset(places, 0, sizeof places);
        do { /* a call that got by has left later places unvisited */
            absorbed = 0;
            const holdings after = tell(story, fallible);
            assert_int_equal(results_hash, expected);
            assert_int_equal(after.blocks, before.blocks);
            assert_int_equal(after.mapped_bytes, before.mapped_bytes);
            assert_int_equal(after.files, before.files);
            assert_int_equal(after.device_objects, before.device_objects);
        } while (absorbed > 0);
    }
    assert_true(strikes[HOST_MEMORY] > 0);
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        print_message("%s: %" PRId64 "%s", kind_names[kind], strikes[kind], kind + 1 < FAULT_KINDS ? "; " : "\n");
}
