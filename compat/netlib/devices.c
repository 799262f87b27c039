/* Where a call runs. Its operands are in host memory, so only a large product repays the trip to a GPU. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "netlib.h"

/* A large product has this many real multiplications, and uses each element that travels at least LEAST_SIDE times. */
#define LEAST_MULTIPLICATIONS 0x1p32
enum { LEAST_SIDE = 512, MOST_THREADS = 1024 };

typedef enum { HOST, ACCELERATOR, PLACES } place;

static raddle_device *devices[PLACES];
static bool is_forced; /* RADDLE_DEVICE is set */
static atomic_bool has_started_driver, has_lost_accelerator;

static pthread_key_t queue_owner;
static _Thread_local raddle_queue *queues[PLACES];

static void give_up(void) {
    (void)fprintf(stderr, "Raddle's libblas.so.3 cannot go on: %s\n", raddle_last_error());
    abort();
}

static void free_queues(void *unused) {
    (void)unused;
    for (int at = 0; at < PLACES; at++) {
        raddle_queue_free(queues[at]);
        queues[at] = NULL;
    }
}

/* Drivers do not survive a fork. */
static void enter_child(void) {
    if (has_started_driver) has_lost_accelerator = true;
}

/* OMP_NUM_THREADS is how programs limit whichever BLAS they get. */
static raddle_status open_device(const char *name, raddle_device **out) {
    const char *limit = getenv("OMP_NUM_THREADS");
    const long threads = limit ? strtol(limit, NULL, 10) : 0;
    const raddle_device_options options = {sizeof options,
                                           .threads = threads > 0 && threads <= MOST_THREADS ? threads : 0};
    return raddle_device_open(name, &options, out);
}

static void open_host(void) {
    const char *name = getenv("RADDLE_DEVICE");
    is_forced = name && *name;
    (void)pthread_key_create(&queue_owner, free_queues);
    (void)pthread_atfork(NULL, NULL, enter_child);
    if (open_device("cpu", &devices[HOST]) != RADDLE_OK) give_up();
}

static void open_accelerator(void) {
    has_started_driver = true;
    raddle_device *device;
    if (open_device(NULL, &device) != RADDLE_OK) {
        if (is_forced) give_up();
    } else if (is_forced || raddle_device_describe(device)->is_gpu) devices[ACCELERATOR] = device;
    else raddle_device_close(device);
}

static bool is_large(const blas_plan *plan) {
    if (plan->action != BLAS_MULTIPLY && plan->action != BLAS_SOLVE) return false;
    const raddle_matrix *a = &plan->operands[0].view, *b = &plan->operands[1].view;
    if (a->rows < LEAST_SIDE || a->columns < LEAST_SIDE || b->columns < LEAST_SIDE) return false;
    const double products = (double)a->rows * (double)a->columns * (double)b->columns;
    return products * (blas_is_complex(a->type) ? 4 : 1) >= LEAST_MULTIPLICATIONS;
}

static bool has_accelerator(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (has_lost_accelerator) return false;
    (void)pthread_once(&once, open_accelerator);
    return devices[ACCELERATOR] != NULL;
}

static raddle_status run_at(place at, const blas_plan *plan) {
    if (!queues[at]) {
        const raddle_status status = raddle_queue_create(devices[at], &queues[at]);
        if (status != RADDLE_OK) return status;
        (void)pthread_setspecific(queue_owner, queues);
    }
    const raddle_status status = blas_run(queues[at], plan);
    return status == RADDLE_INVALID ? netlib_run_overlapping(queues[at], *plan) : status;
}

void netlib_execute(const blas_plan *plan) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (plan->action == BLAS_NOTHING) return;
    (void)pthread_once(&once, open_host);
    if ((is_forced || is_large(plan)) && has_accelerator()) {
        const raddle_status status = run_at(ACCELERATOR, plan);
        if (status == RADDLE_OK) return;
        if (is_forced) give_up();
        /* A failed call has changed nothing, so the CPU can still do it. */
        if (status == RADDLE_DEVICE_FAILED) has_lost_accelerator = true;
    }
    if (run_at(HOST, plan) != RADDLE_OK) give_up();
}
