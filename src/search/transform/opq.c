/* Optimised product quantisation (Ge, He, Ke and Sun, "Optimized product quantization for approximate nearest neighbor
 * search", 2013). Each round moves a product quantiser's words, and then turns the sample towards its codes' images.
 * That ends near where it starts, so it starts from the better of the paper's allocation of principal axes and the
 * columns as they come, which suits pictures and their descriptors. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "search/product/lloyd.h"
#include "search/transform/learn.h"
#include "search/transform/polar.h"

enum { ROUNDS = 20, LEAST_ROWS_PER_CELL = 4, TRIAL_ROWS_PER_CELL = 64 };

/* This much of the old map, against the pull of the codes, keeps in place the directions in which nothing pulls. */
#define INERTIA 1e-4

typedef struct {
    rd_moments *sample;
    rd_lloyd lloyd;
    int64_t dim_in, dim_out;
    float *map, *pull, *term; /* dim_out rows of dim_in */
    float *images;            /* of one block */
    int64_t first;            /* the block's first row */
} optimiser;

static int64_t values_of(const optimiser *job) { return job->dim_in * job->dim_out; }

/* Each axis, largest first, goes to the part that has room and the least product of variances. Those are measured from
 * the smallest, so that every axis raises a product whatever the data's scale. */
static raddle_status allocate_axes(const optimiser *job, int64_t axes, float *map) {
    const rd_moments *sample = job->sample;
    const int64_t parts = job->lloyd.fields, width = job->lloyd.width;
    const double smallest = fmax(fmax(sample->variances[axes - 1], 1e-9 * sample->variances[0]), 1e-300);
    struct {
        double logarithm;
        int64_t axes;
    } *held = rd_allocate(parts, sizeof *held);
    if (!held) return RADDLE_NO_MEMORY;
    memset(map, 0, (size_t)values_of(job) * sizeof *map);
    for (int64_t axis = 0; axis < axes; axis++) {
        int64_t best = 0;
        for (int64_t part = 1; part < parts; part++)
            if (held[best].axes == width || (held[part].axes < width && held[part].logarithm < held[best].logarithm))
                best = part;
        float *row = map + (best * width + held[best].axes++) * job->dim_in;
        for (int64_t j = 0; j < job->dim_in; j++) row[j] = (float)sample->axes[axis * job->dim_in + j];
        held[best].logarithm += log(2 * fmax(sample->variances[axis] / smallest, 1));
    }
    free(held);
    return RADDLE_OK;
}

static void keep_columns(const optimiser *job, float *map) {
    memset(map, 0, (size_t)values_of(job) * sizeof *map);
    for (int64_t j = 0; j < job->dim_in; j++) map[j * job->dim_out / job->dim_in * job->dim_in + j] = 1;
}

static raddle_status map_sample(optimiser *job, const float *map, int64_t rows) {
    for (int64_t first = 0; first < rows; first += job->sample->block_rows) {
        const rd_matrix block = rd_moments_block(job->sample, first, rows);
        RD_TRY(rd_matrix_product(&job->sample->multiplier, block,
                                 rd_transposed(rd_packed(map, job->dim_out, job->dim_in)), job->images));
        rd_lloyd_put(&job->lloyd, first, job->images, block.rows, job->dim_out);
    }
    return rd_lloyd_send(&job->lloyd, rows);
}

/* Leaves a codebook for the map, and its error. */
static raddle_status try_map(optimiser *job, const float *map, const rd_progress *progress) {
    const int64_t rows = rd_min(job->sample->sample.rows, TRIAL_ROWS_PER_CELL * job->lloyd.cells);
    const rd_progress growing = rd_progress_part(progress, 0, 0.5);
    RD_TRY(map_sample(job, map, rows));
    RD_TRY(rd_lloyd_grow(&job->lloyd, rows, &growing));
    for (int round = 2; round < 4; round++) {
        const rd_progress part = rd_progress_part(progress, round / 4.0, (round + 1) / 4.0);
        RD_TRY(rd_lloyd_round(&job->lloyd, rows, 1, &part));
    }
    return RADDLE_OK;
}

static raddle_status start(optimiser *job, bool may_centre, const rd_progress *progress) {
    const int64_t axes = rd_min(job->dim_in, job->dim_out);
    rd_progress part = rd_progress_part(progress, 0, 0.4);
    RD_TRY(rd_moments_find_axes(job->sample, axes, may_centre || axes == job->dim_in, &part));
    RD_TRY(allocate_axes(job, axes, job->map));
    part = rd_progress_part(progress, 0.4, 0.6);
    RD_TRY(try_map(job, job->map, &part));
    if (axes < job->dim_in) return RADDLE_OK;
    const double allocated = job->lloyd.error;
    keep_columns(job, job->term);
    part = rd_progress_part(progress, 0.6, 0.8);
    RD_TRY(try_map(job, job->term, &part));
    part = rd_progress_part(progress, 0.8, 1);
    if (job->lloyd.error > allocated) return try_map(job, job->map, &part);
    memcpy(job->map, job->term, (size_t)values_of(job) * sizeof(float));
    return RADDLE_OK;
}

static void decode_row(void *context, int64_t i) {
    const optimiser *job = context;
    const rd_lloyd *lloyd = &job->lloyd;
    float *image = job->images + i * job->dim_out;
    for (int64_t field = 0; field < lloyd->fields; field++) {
        const float *word =
            lloyd->words + (field * lloyd->cells + rd_lloyd_codes(lloyd, field)[job->first + i]) * lloyd->width;
        for (int64_t j = 0; j < lloyd->width; j++) *image++ = word[j];
    }
}

/* The best map for the codes is the orthonormal one nearest to the sum of image times row. */
static raddle_status turn_map(optimiser *job, int64_t rows) {
    const int64_t values = values_of(job);
    rd_multiplier *with = &job->sample->multiplier;
    memset(job->pull, 0, (size_t)values * sizeof(float));
    for (job->first = 0; job->first < rows; job->first += job->sample->block_rows) {
        const rd_matrix block = rd_moments_block(job->sample, job->first, rows);
        rd_pool_run(job->sample->pool, block.rows, decode_row, job);
        RD_TRY(
            rd_matrix_product(with, rd_transposed(rd_packed(job->images, block.rows, job->dim_out)), block, job->term));
        for (int64_t i = 0; i < values; i++) job->pull[i] += job->term[i];
    }
    double square = 0;
    for (int64_t i = 0; i < values; i++) square += (double)job->pull[i] * job->pull[i];
    if (square == 0) return RADDLE_OK;
    const double scale = (1 - INERTIA) / sqrt(square);
    for (int64_t i = 0; i < values; i++) job->pull[i] = (float)(scale * job->pull[i] + INERTIA * job->map[i]);
    bool converged;
    RD_TRY(rd_orthonormalise(with, job->pull, job->dim_out, job->dim_in, INERTIA, &converged));
    if (converged) memcpy(job->map, job->pull, (size_t)values * sizeof(float));
    return RADDLE_OK;
}

static raddle_status optimise(optimiser *job, bool may_centre, const rd_progress *progress) {
    const int64_t rows = job->sample->sample.rows;
    const double starting = 0.15, share = (1 - starting) / ROUNDS;
    rd_progress part = rd_progress_part(progress, 0, starting);
    RD_TRY(start(job, may_centre, &part));
    for (int round = 0; round < ROUNDS; round++) {
        part = rd_progress_part(progress, starting + round * share, starting + (round + 1) * share);
        RD_TRY(map_sample(job, job->map, rows));
        RD_TRY(rd_lloyd_round(&job->lloyd, rows, 1, &part));
        RD_TRY(turn_map(job, rows));
    }
    return RADDLE_OK;
}

raddle_status rd_learn_opq(rd_moments *sample, bool may_centre, uint64_t seed, const rd_progress *progress,
                           const rd_transform *out) {
    const int64_t rows = sample->sample.rows, cells = rd_clamp(rows / LEAST_ROWS_PER_CELL, 1, RD_OPQ_CELLS);
    optimiser job = {.sample = sample, .dim_in = out->spec.dim_in, .dim_out = out->spec.dim_out, .map = out->matrix};
    raddle_status status =
        rd_lloyd_init(&job.lloyd, sample->multiplier.queue, job.dim_out, out->spec.parts, cells, rows, seed);
    if (status == RADDLE_OK) {
        job.pull = rd_allocate(values_of(&job), sizeof(float));
        job.term = rd_allocate(values_of(&job), sizeof(float));
        job.images = rd_allocate(sample->block_rows * job.dim_out, sizeof(float));
        status = job.pull && job.term && job.images ? optimise(&job, may_centre, progress) : RADDLE_NO_MEMORY;
    }
    free(job.pull);
    free(job.term);
    free(job.images);
    return rd_lloyd_free(&job.lloyd, status);
}
