#include "search/transform/reflect.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"

enum { STRIPS_PER_THREAD = 2 }; /* between two reports of progress */

double rd_make_reflector(double *x, int64_t length) {
    const double last = x[length - 1];
    double others = 0;
    for (int64_t j = 0; j < length - 1; j++) others += x[j] * x[j];
    if (others <= 1e-60) {
        memset(x, 0, (size_t)length * sizeof *x);
        return last;
    }
    const double landing = -copysign(sqrt(others + last * last), last);
    x[length - 1] -= landing;
    const double scale = 1 / sqrt(-landing * x[length - 1]);
    for (int64_t j = 0; j < length; j++) x[j] *= scale;
    return landing;
}

typedef double pair __attribute__((vector_size(16)));

enum { PAIRS = RD_STRIP / 2 };

void rd_reflect_strip(const double *reflectors, int64_t step, int64_t shortest, int64_t longest, double *strip) {
    pair *lines = (pair *)strip;
    for (int64_t length = shortest; length <= longest; length++) {
        const double *v = reflectors + (length - shortest) * step;
        pair along[PAIRS] = {{0}};
        for (int64_t j = 0; j < length; j++)
            for (int l = 0; l < PAIRS; l++) along[l] += v[j] * lines[j * PAIRS + l];
        for (int64_t j = length - 1; j >= 0; j--) { /* backwards, to start with what the first cache still holds */
            const double share = v[j];
            for (int l = 0; l < PAIRS; l++) lines[j * PAIRS + l] -= share * along[l];
        }
    }
}

typedef struct {
    rd_strip_fn *task;
    const void *context;
    int64_t first, values;
    double *room;
} strip_wave;

static void run_strip(void *context, int64_t number) {
    const strip_wave *wave = context;
    double *strip = memset(wave->room + number * wave->values, 0, (size_t)wave->values * sizeof(double));
    wave->task(wave->context, (wave->first + number) * RD_STRIP, strip);
}

raddle_status rd_for_strips(rd_pool *pool, int64_t vectors, int64_t length, rd_strip_fn *task, const void *context,
                            const rd_progress *progress) {
    const int64_t strips = rd_divide_up(vectors, RD_STRIP),
                  at_once = rd_min(strips, (int64_t)STRIPS_PER_THREAD * rd_pool_threads(pool));
    strip_wave wave = {task, context, 0, length * RD_STRIP, NULL};
    wave.room = rd_allocate_aligned(at_once * wave.values * (int64_t)sizeof(double));
    raddle_status status = wave.room ? RADDLE_OK : RADDLE_NO_MEMORY;
    for (; status == RADDLE_OK && wave.first < strips; wave.first += at_once) {
        rd_pool_run(pool, rd_min(at_once, strips - wave.first), run_strip, &wave);
        status = rd_progress_report(progress, (double)rd_min(wave.first + at_once, strips) / (double)strips);
    }
    free(wave.room);
    return status;
}

/* Stewart, "The efficient generation of random orthogonal matrices with an application to condition estimators", 1980.
 * Vector i starts as axis `length - count + i`, and reflector i takes that axis to a random direction. */
typedef struct {
    int64_t count, length;
    uint64_t seed;
    double *reflectors, *signs;
    float *out;
    int64_t vector_step, component_step;
} rotation;

static double uniform(uint64_t *state) {
    return (double)(rd_mix(*state += UINT64_C(0x9e3779b97f4a7c15)) >> 11) * 0x1p-52 - 1;
}

/* Marsaglia's polar method. */
static void fill_normal(uint64_t state, double *values, int64_t count) {
    for (int64_t j = 0; j < count;) {
        const double a = uniform(&state), b = uniform(&state), square = a * a + b * b;
        if (square >= 1 || square == 0) continue;
        const double scale = sqrt(-2 * log(square) / square);
        values[j++] = a * scale;
        if (j < count) values[j++] = b * scale;
    }
}

static void draw_reflector(void *context, int64_t i) {
    const rotation *job = context;
    const int64_t length = job->length - job->count + i + 1;
    double *v = job->reflectors + i * job->length;
    fill_normal(rd_mix(rd_mix(job->seed + 1) + (uint64_t)i), v, length);
    job->signs[i] = copysign(1, rd_make_reflector(v, length));
}

static void rotate_strip(const void *context, int64_t first, double *strip) {
    const rotation *job = context;
    const int64_t vectors = rd_min(RD_STRIP, job->count - first), axis = job->length - job->count + first;
    for (int64_t l = 0; l < vectors; l++) strip[(axis + l) * RD_STRIP + l] = job->signs[first + l];
    rd_reflect_strip(job->reflectors + first * job->length, job->length, axis + 1, job->length, strip);
    for (int64_t l = 0; l < vectors; l++)
        for (int64_t j = 0; j < job->length; j++)
            job->out[(first + l) * job->vector_step + j * job->component_step] = (float)strip[j * RD_STRIP + l];
}

raddle_status rd_random_rotation(rd_pool *pool, int64_t rows, int64_t columns, uint64_t seed,
                                 const rd_progress *progress, float *out) {
    rotation job = {.count = rd_min(rows, columns),
                    .length = rd_max(rows, columns),
                    .seed = seed,
                    .vector_step = rows <= columns ? columns : 1,
                    .component_step = rows <= columns ? 1 : columns};
    job.out = out;
    job.reflectors = rd_allocate(job.count * (job.length + 1), sizeof(double));
    if (!job.reflectors) return RADDLE_NO_MEMORY;
    job.signs = job.reflectors + job.count * job.length;
    rd_pool_run(pool, job.count, draw_reflector, &job);
    const raddle_status status = rd_for_strips(pool, job.count, job.length, rotate_strip, &job, progress);
    free(job.reflectors);
    return status;
}
