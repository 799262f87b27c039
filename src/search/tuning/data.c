#include "search/tuning/data.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"

enum { CLUSTERS = 200, ROWS_IN_A_TASK = 256, PER_DRAW = 8 };

typedef struct {
    float *values;
    int64_t rows, dim;
    uint64_t seed;
} making;

static void make_rows(void *context, int64_t task) {
    const making *job = context;
    for (int64_t row = task * ROWS_IN_A_TASK; row < rd_min((task + 1) * ROWS_IN_A_TASK, job->rows); row++) {
        const uint64_t own = rd_mix(rd_mix(job->seed) + (uint64_t)row), cluster = rd_mix(own % CLUSTERS + 1);
        for (int64_t first = 0; first < job->dim; first += PER_DRAW) {
            const uint64_t centres = rd_mix(cluster + (uint64_t)first), offsets = rd_mix(own + (uint64_t)first + 1);
            const int spread = 12 + (int)(64 * job->dim / (job->dim + 16 * first));
            for (int64_t j = 0; j < rd_min(PER_DRAW, job->dim - first); j++) {
                const int value = (int8_t)(centres >> 8 * j) / 6 + (int8_t)(offsets >> 8 * j) * spread / 256;
                job->values[row * job->dim + first + j] = (float)value;
            }
        }
    }
}

float *rd_made_up_vectors(raddle_device *device, int64_t rows, int64_t dim, uint64_t seed) {
    making job = {rd_allocate_aligned(rows * dim * (int64_t)sizeof(float)), rows, dim, seed};
    if (job.values) rd_pool_run(rd_device_pool(device), rd_divide_up(rows, ROWS_IN_A_TASK), make_rows, &job);
    return job.values;
}
