/* Undoes a map with its Moore-Penrose pseudo-inverse, from the eigenvectors of its smaller Gram matrix. */
#include "search/transform/undo.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "base/float_mode.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/transform/eigen.h"
#include "search/transform/transform.h"

#define ORTHONORMAL_TO 1e-5 /* a probe's relative error, there and back */
#define RANK_NOISE 1e-14    /* the square of f32's precision */

/* The map as its fewer, longer vectors, which are its rows or its columns. */
typedef struct {
    int64_t count, length;
    double *vectors, *gram, *axes, *values;
    float *inverse;
    int64_t vector_step, component_step;
} inversion;

static double dot(const double *a, const double *b, int64_t length) {
    double sums[4] = {0};
    int64_t j = 0;
    for (; j + 4 <= length; j += 4)
        for (int l = 0; l < 4; l++) sums[l] += a[j + l] * b[j + l];
    for (; j < length; j++) sums[0] += a[j] * b[j];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static void add_multiple(double *restrict sum, double factor, const double *vector, int64_t length) {
    for (int64_t j = 0; j < length; j++) sum[j] += factor * vector[j];
}

static double probe_weight(int64_t i) { return 1 + (double)(rd_mix((uint64_t)i + 1) >> 11) * 0x1p-53; }

/* Whether a random mixture of the vectors has its weights as its products with them. Uses `axes`. */
static bool is_orthonormal(const inversion *job) {
    double *mixture = job->axes, error = 0, size = 0;
    for (int64_t i = 0; i < job->count; i++)
        add_multiple(mixture, probe_weight(i), job->vectors + i * job->length, job->length);
    for (int64_t i = 0; i < job->count; i++) {
        error += pow(dot(mixture, job->vectors + i * job->length, job->length) - probe_weight(i), 2);
        size += pow(probe_weight(i), 2);
    }
    return error <= ORTHONORMAL_TO * ORTHONORMAL_TO * size;
}

static void fill_gram_row(void *context, int64_t i) {
    const inversion *job = context;
    for (int64_t j = 0; j <= i; j++)
        job->gram[i * job->count + j] =
            dot(job->vectors + i * job->length, job->vectors + j * job->length, job->length);
}

/* Row i of the Gram matrix's pseudo-inverse, which takes its place, says how to mix inverse vector i. */
static void invert_vector(void *context, int64_t i) {
    const inversion *job = context;
    double *weights = memset(job->gram + i * job->count, 0, (size_t)job->count * sizeof(double));
    for (int64_t k = 0; k < job->count && job->values[k] > RANK_NOISE * job->values[0]; k++)
        add_multiple(weights, job->axes[k * job->count + i] / job->values[k], job->axes + k * job->count, job->count);
    enum { PIECE = 256 };
    for (int64_t start = 0; start < job->length; start += PIECE) {
        const int64_t length = rd_min(PIECE, job->length - start);
        double sums[PIECE] = {0};
        for (int64_t k = 0; k < job->count; k++)
            add_multiple(sums, weights[k], job->vectors + k * job->length + start, length);
        for (int64_t j = 0; j < length; j++)
            job->inverse[i * job->vector_step + (start + j) * job->component_step] = (float)sums[j];
    }
}

static raddle_status invert(const rd_transform *transform, inversion *job) {
    rd_pool *pool = transform->undoer->pool;
    job->vectors = rd_allocate(job->count * job->length, sizeof(double));
    job->axes = rd_allocate(rd_max(job->count * job->count, job->length), sizeof(double));
    if (!job->vectors || !job->axes) return RADDLE_NO_MEMORY;
    for (int64_t i = 0; i < job->count; i++)
        for (int64_t j = 0; j < job->length; j++)
            job->vectors[i * job->length + j] = transform->matrix[i * job->vector_step + j * job->component_step];
    if (is_orthonormal(job)) {
        job->inverse = transform->matrix;
        return RADDLE_OK;
    }
    job->gram = rd_allocate(job->count * job->count, sizeof(double));
    job->values = rd_allocate(job->count, sizeof(double));
    job->inverse = rd_allocate(job->count * job->length, sizeof(float));
    if (!job->gram || !job->values || !job->inverse) return RADDLE_NO_MEMORY;
    rd_pool_run(pool, job->count, fill_gram_row, job);
    const raddle_status status =
        rd_symmetric_eigen(pool, job->count, job->gram, job->count, &(rd_progress){0}, job->values, job->axes);
    if (status != RADDLE_OK) return rd_fail(status, "the index's transform cannot be undone: %s", raddle_last_error());
    rd_pool_run(pool, job->count, invert_vector, job);
    return RADDLE_OK;
}

/* Threads that meet here each work it out, and the first to finish has its own kept. */
static raddle_status make_inverse(const rd_transform *transform) {
    const int64_t rows = transform->spec.dim_out, columns = transform->spec.dim_in;
    inversion job = {.count = rd_min(rows, columns),
                     .length = rd_max(rows, columns),
                     .vector_step = rows <= columns ? columns : 1,
                     .component_step = rows <= columns ? 1 : columns};
    const uint64_t mode = rd_float_mode_enter();
    const raddle_status status = invert(transform, &job);
    rd_float_mode_leave(mode);
    float *none = NULL;
    const bool is_kept =
        status == RADDLE_OK && atomic_compare_exchange_strong(&transform->undoer->inverse, &none, job.inverse);
    if (!is_kept && job.inverse != transform->matrix) free(job.inverse);
    free(job.vectors);
    free(job.axes);
    free(job.gram);
    free(job.values);
    return status;
}

typedef struct {
    const rd_transform *transform;
    const float *inverse, *from;
    float *to;
} undoing;

static void undo_row(void *context, int64_t row) {
    const undoing *job = context;
    const int64_t dim_in = job->transform->spec.dim_in, dim_out = job->transform->spec.dim_out;
    float *restrict to = memset(job->to + row * dim_in, 0, (size_t)dim_in * sizeof(float));
    for (int64_t i = 0; i < dim_out; i++) {
        const float weight = job->from[row * dim_out + i] - job->transform->bias[i];
        for (int64_t j = 0; j < dim_in; j++) to[j] += weight * job->inverse[i * dim_in + j];
    }
}

raddle_status rd_transform_undo(const rd_transform *transform, const float *from, int64_t count, float *to) {
    if (count == 0) return RADDLE_OK;
    if (transform->spec.kind == RD_NORMALISE) {
        memmove(to, from, (size_t)(count * transform->spec.dim_in) * sizeof(float));
        return RADDLE_OK;
    }
    if (!atomic_load(&transform->undoer->inverse)) RD_TRY(make_inverse(transform));
    undoing job = {transform, atomic_load(&transform->undoer->inverse), from, to};
    rd_pool_run(transform->undoer->pool, count, undo_row, &job);
    return RADDLE_OK;
}
