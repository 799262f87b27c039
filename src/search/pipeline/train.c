/* Learns a pipeline's parts in their order, each from the sample as the parts before it leave it. */
#include <math.h>

#include <raddle/cluster.h>

#include "base/array.h"
#include "base/float_mode.h"
#include "base/memory.h"
#include "search/pipeline/pipeline.h"
#include "search/pipeline/sample.h"
#include "search/product/product.h"
#include "search/queries.h"

/* k-means holds its sample twice, so past this size a list gets fewer rows than it would like. */
#define AMPLE_SAMPLE_BYTES (160 * RD_MIB)

enum {
    MOST_ROWS_PER_LIST = 256,
    FEWEST_ROWS_PER_LIST = 40,
    KMEANS_ROUNDS = 10,
    RANGE_ROWS = 100000,
    CENTRE_ROWS = 4096
};

typedef struct {
    rd_pipeline *pipeline;
    rd_queue *queue;
    raddle_array sample;
    float *centroids, *parameters;
    int64_t *labels;
    const raddle_array *given_centroids; /* or NULL */
    const rd_progress *progress;
    int steps, step;
} training;

static int64_t rows_for_codec(const rd_recipe *recipe, const rd_codec_spec *codec) {
    if (codec->kind == RD_WHOLE || recipe->metric == RADDLE_HAMMING) return 0;
    if (codec->kind == RD_PRODUCT) return rd_product_sample_size(codec);
    return codec->kind == RD_SCALAR ? RANGE_ROWS : CENTRE_ROWS;
}

/* The body's rows are among them, so that k-means finds their residuals. */
static int64_t rows_for_lists(const rd_recipe *recipe) {
    const int64_t ample = AMPLE_SAMPLE_BYTES / (rd_widest_depth(recipe) * (int64_t)sizeof(float));
    return rd_max(rd_clamp(ample, FEWEST_ROWS_PER_LIST * recipe->lists, MOST_ROWS_PER_LIST * recipe->lists),
                  rows_for_codec(recipe, &recipe->codec));
}

int64_t rd_pipeline_sample_size(const rd_recipe *recipe) {
    int64_t rows = rd_max(rows_for_lists(recipe), recipe->has_refiner ? rows_for_codec(recipe, &recipe->refiner) : 0);
    for (int i = 0; i < recipe->transform_count; i++)
        rows = rd_max(rows, rd_transform_sample_size(&recipe->transforms[i]));
    return rows;
}

static rd_progress next_step(training *job) {
    job->step++;
    return rd_progress_part(job->progress, (job->step - 1.0) / job->steps, (double)job->step / job->steps);
}

static raddle_status learn_transform(training *job, int number) {
    rd_pipeline *pipeline = job->pipeline;
    const rd_transform_spec *spec = &pipeline->recipe.transforms[number];
    const raddle_array rows = rd_sample_front(&job->sample, rd_transform_sample_size(spec));
    const rd_progress progress = next_step(job);
    RD_TRY(rd_transform_train(job->queue, spec, rows.rows ? &rows : NULL,
                              rd_plain_metric(&pipeline->recipe) == RADDLE_L2, pipeline->seed + (uint64_t)number,
                              &progress, &pipeline->transforms[number]));
    return rd_sample_transform(&job->sample, job->queue, &pipeline->transforms[number]);
}

static raddle_status find_ranges(const raddle_array *rows, float *lowest) {
    const int64_t dim = rows->columns;
    const float *values = rows->data;
    float *spans = lowest + dim;
    for (int64_t j = 0; j < dim; j++) lowest[j] = spans[j] = values[j];
    for (int64_t row = 0; row < rows->rows; row++, values += dim)
        for (int64_t j = 0; j < dim; j++) {
            lowest[j] = values[j] < lowest[j] ? values[j] : lowest[j];
            spans[j] = values[j] > spans[j] ? values[j] : spans[j];
        }
    for (int64_t j = 0; j < dim; j++)
        if (!isfinite(spans[j] -= lowest[j]))
            return rd_fail(RADDLE_INVALID, "the vectors are too large to learn from: their range overflows f32");
    return RADDLE_OK;
}

static raddle_status learn_codec(training *job, const rd_codec_spec *codec) {
    const raddle_array rows = rd_sample_front(&job->sample, rows_for_codec(&job->pipeline->recipe, codec));
    const rd_progress progress = next_step(job);
    free(job->parameters);
    job->parameters = rd_allocate(rd_codec_parameter_count(codec), sizeof(float));
    if (!job->parameters) return RADDLE_NO_MEMORY;
    if (codec->kind == RD_PRODUCT)
        return rd_product_train(job->queue, codec, &rows, job->pipeline->seed, &progress, job->parameters);
    return codec->kind == RD_SCALAR && rows.rows ? find_ranges(&rows, job->parameters) : RADDLE_OK;
}

static void take_residuals(const training *job, int64_t count) {
    const int64_t dim = job->sample.columns;
    float *values = job->sample.data;
    for (int64_t row = 0; row < count && values; row++)
        for (int64_t j = 0; j < dim && job->labels[row] != RADDLE_NO_ID; j++) /* a product may overflow to NaN */
            values[row * dim + j] -= job->centroids[job->labels[row] * dim + j];
}

static raddle_status cluster(training *job, const raddle_array *rows, const raddle_array *centroids,
                             const raddle_array *labels) {
    const rd_pipeline *pipeline = job->pipeline;
    const rd_recipe *recipe = &pipeline->recipe;
    rd_progress progress = next_step(job);
    double objective = 0;
    const raddle_kmeans_options options = {.size = sizeof options,
                                           .rounds = KMEANS_ROUNDS,
                                           .progress = progress.callback ? rd_progress_forward : NULL,
                                           .progress_context = &progress,
                                           .seed = pipeline->seed,
                                           .spherical = rd_plain_metric(recipe) == RADDLE_INNER_PRODUCT,
                                           .objective = &objective};
    RD_TRY(raddle_kmeans(rd_clusterer_of(pipeline), rows, recipe->lists, centroids, labels, &options));
    /* Unit centroids all take the length that leaves the shortest residuals, which keeps their order for any query. */
    const float length = options.spherical && objective > 0 ? (float)(objective / (double)rows->rows) : 1;
    for (int64_t i = 0; i < recipe->lists * rows->columns; i++)
        job->centroids[i] =
            recipe->metric == RADDLE_HAMMING ? (float)(job->centroids[i] > 0.5F) : job->centroids[i] * length;
    return RADDLE_OK;
}

static raddle_status take_centroids(training *job, const raddle_array *centroids) {
    const bool is_binary = job->pipeline->recipe.metric == RADDLE_HAMMING;
    job->step++;
    RD_TRY(raddle_array_convert(job->given_centroids, centroids));
    for (int64_t i = 0; i < centroids->rows * centroids->columns; i++) {
        const float value = job->centroids[i];
        if (is_binary ? value != 0 && value != 1 : !isfinite(value))
            return rd_fail(RADDLE_INVALID, "centroid %" PRId64 " holds %g", i / centroids->columns, value);
    }
    return RADDLE_OK;
}

static raddle_status learn_lists(training *job) {
    rd_pipeline *pipeline = job->pipeline;
    const rd_recipe *recipe = &pipeline->recipe;
    const raddle_array rows = rd_sample_front(&job->sample, rows_for_lists(recipe));
    job->centroids = rd_allocate(recipe->lists, rows.row_bytes);
    job->labels = rd_allocate(rows.rows, sizeof *job->labels);
    if (!job->centroids || !job->labels) return RADDLE_NO_MEMORY;
    const raddle_array centroids = rd_packed_array(job->centroids, RADDLE_F32, recipe->lists, rows.columns);
    const raddle_array labels = rd_packed_array(job->labels, RADDLE_I64, rows.rows, 1);
    RD_TRY(job->given_centroids ? take_centroids(job, &centroids) : cluster(job, &rows, &centroids, &labels));
    RD_TRY(rd_centroids_set(&pipeline->centroids, job->queue, job->centroids, recipe->lists, NULL));
    if (!pipeline->body.shape.by_residual) return RADDLE_OK;
    if (job->given_centroids)
        RD_TRY(rd_search_nearest(&pipeline->centroids.store, &rows, 1, &labels, NULL, &(raddle_search_options){0}));
    take_residuals(job, rd_min(rows.rows, rows_for_codec(recipe, &recipe->codec)));
    return RADDLE_OK;
}

static raddle_status learn(training *job) {
    rd_pipeline *pipeline = job->pipeline;
    const rd_recipe *recipe = &pipeline->recipe;
    const int unnamed = recipe->metric == RADDLE_COSINE;
    job->steps = recipe->transform_count + recipe->has_refiner + (recipe->lists > 0) + 1;
    if (unnamed) RD_TRY(learn_transform(job, 0));
    if (recipe->has_refiner) {
        RD_TRY(learn_codec(job, &recipe->refiner));
        RD_TRY(rd_lists_set(&pipeline->refiner, job->queue, job->parameters, NULL, NULL));
    }
    for (int i = unnamed; i < recipe->transform_count; i++) RD_TRY(learn_transform(job, i));
    if (recipe->lists) RD_TRY(learn_lists(job));
    RD_TRY(learn_codec(job, &recipe->codec));
    RD_TRY(recipe->lists ? rd_pipeline_set_body(pipeline, job->queue, job->parameters, job->centroids, recipe->lists)
                         : rd_pipeline_set_body(pipeline, job->queue, job->parameters, job->sample.data,
                                                rd_min(job->sample.rows, CENTRE_ROWS)));
    pipeline->is_trained = true;
    RD_TRY(rd_pipeline_reserve(pipeline, job->queue, pipeline->asked_capacity));
    return rd_progress_report(job->progress, 1);
}

static raddle_status check_sample(const rd_recipe *recipe, int64_t rows, bool has_centroids) {
    int64_t least = has_centroids ? 1 : rd_max(recipe->lists, 1);
    if (recipe->codec.kind == RD_PRODUCT) least = rd_max(least, INT64_C(1) << recipe->codec.bits);
    if (recipe->has_refiner && recipe->refiner.kind == RD_PRODUCT)
        least = rd_max(least, INT64_C(1) << recipe->refiner.bits);
    if (rows >= least) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "index \"%s\" needs at least %" PRId64 " vectors to train on, and has %" PRId64,
                   recipe->name, least, rows);
}

static raddle_status train(rd_pipeline *pipeline, rd_queue *queue, const raddle_array *vectors,
                           const raddle_array *centroids, const rd_progress *progress) {
    const rd_recipe *recipe = &pipeline->recipe;
    training job = {pipeline, queue, rd_packed_array(NULL, RADDLE_F32, 0, recipe->dim), .given_centroids = centroids,
                    .progress = progress};
    const uint64_t mode = rd_float_mode_enter();
    raddle_status status = RADDLE_OK;
    if (vectors) {
        status = check_sample(recipe, vectors->rows, centroids != NULL);
        if (status == RADDLE_OK)
            status = rd_sample_take(rd_device_pool(pipeline->device), vectors, recipe->dim,
                                    rd_pipeline_sample_size(recipe), pipeline->seed, &job.sample);
    }
    if (status == RADDLE_OK) status = learn(&job);
    rd_float_mode_leave(mode);
    void *const arrays[] = {job.sample.data, job.centroids, job.parameters, job.labels};
    for (int i = 0; i < RD_COUNT(arrays); i++) free(arrays[i]);
    return rd_queue_settle(queue, status);
}

raddle_status rd_pipeline_start(rd_pipeline *pipeline, rd_queue *queue) {
    RD_TRY(rd_check_row_count(pipeline->asked_capacity));
    return rd_pipeline_sample_size(&pipeline->recipe) ? RADDLE_OK
                                                      : train(pipeline, queue, NULL, NULL, &(rd_progress){0});
}

raddle_status rd_pipeline_train(rd_pipeline *pipeline, rd_queue *queue, const raddle_array *vectors,
                                const raddle_array *centroids, const rd_progress *progress) {
    if (!rd_pipeline_sample_size(&pipeline->recipe)) return RADDLE_OK;
    if (pipeline->count)
        return rd_fail(RADDLE_INVALID, "the index holds %" PRId64 " vectors; only an empty one can be trained",
                       pipeline->count);
    const raddle_index_options options = {
        .capacity = pipeline->asked_capacity, .variant = pipeline->variant->name, .seed = pipeline->seed};
    rd_pipeline next;
    raddle_status status = rd_pipeline_init(&next, pipeline->device, &pipeline->recipe, &options);
    next.settings = pipeline->settings;
    next.stream = pipeline->stream;
    if (status == RADDLE_OK) status = train(&next, queue, vectors, centroids, progress);
    rd_pipeline_free(status == RADDLE_OK ? pipeline : &next);
    if (status == RADDLE_OK) *pipeline = next;
    return status;
}
