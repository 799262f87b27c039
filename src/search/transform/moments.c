#include "search/transform/moments.h"

#include <math.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "search/transform/eigen.h"

enum { BLOCK_ROWS = 3200, SLICES = 32 };

/* Each slice of the rows has sums of its own, so that threads change no bit. */
typedef struct {
    const rd_matrix *sample;
    double *sums;
    float *reaches; /* from the first row, halved so that they cannot overflow */
} survey;

static void survey_slice(void *context, int64_t slice) {
    const survey *job = context;
    const int64_t dim = job->sample->columns, rows = job->sample->rows;
    const float *origin = job->sample->values;
    double *restrict sums = job->sums + slice * dim;
    float *restrict reaches = job->reaches + slice * dim;
    for (int64_t i = rows * slice / SLICES; i < rows * (slice + 1) / SLICES; i++) {
        const float *row = origin + i * job->sample->row_step;
        for (int64_t j = 0; j < dim; j++) {
            const float reach = fabsf(row[j] / 2 - origin[j] / 2);
            sums[j] += (double)row[j] - origin[j];
            reaches[j] = reach > reaches[j] ? reach : reaches[j];
        }
    }
}

static raddle_status find_frame(rd_moments *job, survey *slices) {
    const int64_t dim = job->sample.columns;
    rd_pool_run(job->pool, SLICES, survey_slice, slices);
    float reach = 0;
    for (int64_t j = 0; j < dim; j++) {
        double sum = 0;
        for (int64_t at = j; at < SLICES * dim; at += dim)
            sum += slices->sums[at], reach = fmaxf(reach, slices->reaches[at]);
        if (!isfinite(sum)) return rd_fail(RADDLE_INVALID, "a transform cannot learn from NaN or infinity");
        job->mean[j] = job->sample.values[j] + sum / (double)job->sample.rows;
    }
    job->unit = reach > 0 ? ldexp(1, -ilogbf(reach)) : 1;
    return RADDLE_OK;
}

raddle_status rd_moments_init(rd_moments *job, rd_queue *queue, rd_matrix sample) {
    *job = (rd_moments){.multiplier = {.queue = queue},
                        .pool = rd_device_pool(queue->device),
                        .sample = sample,
                        .block_rows = rd_min(BLOCK_ROWS, rd_round_up(sample.rows, RD_PANEL))};
    job->mean = rd_allocate(sample.columns, sizeof(double));
    job->block = rd_allocate_aligned(job->block_rows * sample.columns * (int64_t)sizeof(float));
    survey slices = {&job->sample, rd_allocate(SLICES * sample.columns, sizeof(double)),
                     rd_allocate(SLICES * sample.columns, sizeof(float))};
    const raddle_status status =
        job->mean && job->block && slices.sums && slices.reaches ? find_frame(job, &slices) : RADDLE_NO_MEMORY;
    free(slices.sums);
    free(slices.reaches);
    return status;
}

void rd_moments_free(rd_moments *job) {
    rd_multiplier_free(&job->multiplier);
    void *const arrays[] = {job->mean, job->block, job->axes, job->variances, job->column_squares};
    for (int i = 0; i < RD_COUNT(arrays); i++) free(arrays[i]);
    *job = (rd_moments){0};
}

typedef struct {
    const rd_moments *job;
    int64_t first;
} centring;

static void centre_row(void *context, int64_t i) {
    const centring *block = context;
    const rd_moments *job = block->job;
    const float *row = job->sample.values + (block->first + i) * job->sample.row_step;
    float *to = job->block + i * job->sample.columns;
    for (int64_t j = 0; j < job->sample.columns; j++) to[j] = (float)((row[j] - job->mean[j]) * job->unit);
}

rd_matrix rd_moments_block(const rd_moments *job, int64_t first, int64_t end) {
    const int64_t rows = rd_min(job->block_rows, end - first);
    rd_pool_run(job->pool, rows, centre_row, &(centring){job, first});
    return rd_packed(job->block, rows, job->sample.columns);
}

/* The lower triangle. Products are always taken about the mean, where f32 is enough for them. */
static raddle_status second_moments(rd_moments *job, bool about_mean, const rd_progress *progress, float *of_block,
                                    double *moments) {
    const int64_t dim = job->sample.columns, rows = job->sample.rows;
    for (int64_t first = 0; first < rows; first += job->block_rows) {
        RD_TRY(rd_progress_report(progress, (double)first / (double)rows));
        RD_TRY(rd_matrix_gram(&job->multiplier, rd_transposed(rd_moments_block(job, first, rows)), of_block));
        for (int64_t i = 0; i < dim; i++)
            for (int64_t j = 0; j <= i; j++) moments[i * dim + j] += of_block[i * dim + j];
    }
    for (int64_t i = 0; i < dim; i++) {
        const double offset = about_mean ? 0 : job->mean[i] * job->unit * job->unit;
        for (int64_t j = 0; j <= i; j++) moments[i * dim + j] /= (double)rows;
        job->column_squares[i] = moments[i * dim + i];
        for (int64_t j = 0; j <= i; j++) moments[i * dim + j] += offset * job->mean[j];
    }
    return RADDLE_OK;
}

raddle_status rd_moments_find_axes(rd_moments *job, int64_t wanted, bool about_mean, const rd_progress *progress) {
    const int64_t dim = job->sample.columns;
    const rd_progress summing = rd_progress_part(progress, 0, 0.5), solving = rd_progress_part(progress, 0.5, 1);
    job->axes = rd_allocate(wanted * dim, sizeof(double));
    job->variances = rd_allocate(dim, sizeof(double));
    job->column_squares = rd_allocate(dim, sizeof(double));
    double *moments = rd_allocate(dim * dim, sizeof(double));
    float *of_block = rd_allocate(dim * dim, sizeof(float));
    raddle_status status = RADDLE_NO_MEMORY;
    if (job->axes && job->variances && job->column_squares && moments && of_block)
        status = second_moments(job, about_mean, &summing, of_block, moments);
    free(of_block);
    if (status == RADDLE_OK)
        status = rd_symmetric_eigen(job->pool, dim, moments, wanted, &solving, job->variances, job->axes);
    free(moments);
    return status;
}
