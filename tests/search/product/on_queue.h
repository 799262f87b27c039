/* What the tests of product quantisers and of transforms share: queues, rows on the device, and seeded sets. */
#ifndef TESTS_ON_QUEUE_H
#define TESTS_ON_QUEUE_H

#include "base/memory.h"
#include "base/progress.h"
#include "base/sizes.h"
#include "device/device.h"
#include "search/kernels/shapes.h"
#include "support/harness.h"
#include "support/random.h"

static const rd_progress unwatched;

static inline rd_queue *queue_on(raddle_device *on) {
    rd_queue *queue;
    OK(rd_queue_take(on, &queue));
    return queue;
}

static inline raddle_device *cpu_with_threads(int threads) {
    raddle_device *cpu;
    OK(raddle_device_open("cpu", &(raddle_device_options){.size = sizeof(raddle_device_options), .threads = threads},
                          &cpu));
    return cpu;
}

static inline float *floats(int64_t count) { return rd_allocate(count, sizeof(float)); }

static inline rd_buffer upload_padded(rd_queue *queue, const float *rows, int64_t count, int64_t dim) {
    const int64_t pitch = rd_round_up(dim, RD_LANES);
    float *padded = floats(count * pitch);
    for (int64_t i = 0; i < count; i++) memcpy(padded + i * pitch, rows + i * dim, (size_t)dim * sizeof(float));
    rd_buffer buffer;
    OK(rd_buffer_create(queue->device, count * pitch, sizeof(float), &buffer));
    OK(rd_upload(queue, &buffer, 0, padded, buffer.bytes));
    free(padded);
    return buffer;
}

static inline float *normal_rows(uint64_t seed, int64_t rows, int64_t dim) {
    return fill_normal(&seed, floats(rows * dim), rows * dim);
}

/* Mixtures of `dim` sources, each `decay` times as strong as the one before. */
static inline float *correlated_rows(uint64_t seed, int64_t rows, int64_t dim, float decay) {
    float *mixing = normal_rows(seed + 1, dim, dim), *values = floats(rows * dim);
    for (int64_t i = 0; i < rows; i++) {
        float strength = 1;
        for (int64_t source = 0; source < dim; source++) {
            const float signal = strength * random_normal(&seed);
            for (int64_t j = 0; j < dim; j++) values[i * dim + j] += signal * mixing[source * dim + j];
            strength *= decay;
        }
    }
    free(mixing);
    return values;
}

/* A progress callback that checks what it is told, and asks to stop from `stop_at` on. */
typedef struct {
    double latest, stop_at;
} watcher;

static inline int watch(void *context, double done) {
    watcher *seen = context;
    assert_true(done >= seen->latest - 1e-9 && done <= 1 + 1e-9);
    seen->latest = done;
    return done >= seen->stop_at;
}

#endif
