/* A pipeline's parts, their memory and its settings. */
#include "search/pipeline/pipeline.h"

#include <math.h>

#include "base/memory.h"
#include "search/dense.h"
#include "search/product/codewords.h"
#include "search/transform/matrix.h"

/* The least that is worth assigning in: a tile of codes, and pieces of some rows. */
#define CLUSTERING_BYTES 1e5

enum { DEFAULT_BREADTH = 64, DEFAULT_REFINE_FACTOR = 4 };

const rd_source *const rd_pipeline_sources[] = {&rd_unit_length_source,
                                                &rd_multiply_source,
                                                &rd_nearest_codewords_source,
                                                &rd_encode_codes_source,
                                                &rd_slots_source,
                                                &rd_probes_source,
                                                &rd_rank_rows_source,
                                                &rd_minima_source,
                                                &rd_scan_lists_source,
                                                NULL};

int64_t rd_widest_depth(const rd_recipe *recipe) {
    int64_t dim = recipe->dim;
    for (int i = 0; i < recipe->transform_count; i++) dim = rd_max(dim, recipe->transforms[i].dim_out);
    return rd_round_up(dim, RD_LANES);
}

raddle_status rd_pipeline_init(rd_pipeline *pipeline, raddle_device *device, const rd_recipe *recipe,
                               const raddle_index_options *options) {
    const raddle_metric metric = rd_plain_metric(recipe);
    const int32_t dim = recipe->codec.dim;
    *pipeline = (rd_pipeline){.device = device,
                              .recipe = *recipe,
                              .seed = options->seed,
                              .settings = {.size = sizeof pipeline->settings,
                                           .probes = (int64_t)ceil(sqrt((double)recipe->lists) / 2),
                                           .breadth = recipe->links || recipe->list_links ? DEFAULT_BREADTH : 0,
                                           .refine_factor = recipe->has_refiner ? DEFAULT_REFINE_FACTOR : 0},
                              .asked_capacity = options->capacity};
    rd_lists_init(&pipeline->body, device, &recipe->codec, recipe->metric == RADDLE_HAMMING ? RADDLE_HAMMING : metric,
                  recipe->lists, !recipe->links);
    if (recipe->has_refiner) rd_lists_init(&pipeline->refiner, device, &recipe->refiner, metric, 0, false);
    if (recipe->links) rd_graph_init(&pipeline->graph, device, dim, metric, 2 * recipe->links, options->seed);
    if (recipe->list_links)
        rd_graph_init(&pipeline->centroids.graph, device, dim, metric, 2 * recipe->list_links, options->seed);
    RD_TRY(rd_variant_find(device, options->variant, &pipeline->variant));
    const raddle_index_options centroids = {.dim = (uint32_t)dim, .metric = metric, .variant = options->variant};
    return recipe->lists ? rd_store_init(&pipeline->centroids.store, device, &centroids) : RADDLE_OK;
}

void rd_pipeline_free(rd_pipeline *pipeline) {
    if (!pipeline->device) return;
    for (int i = 0; i < RD_MOST_TRANSFORMS; i++) rd_transform_free(pipeline->device, &pipeline->transforms[i]);
    rd_buffer_free(pipeline->device, &pipeline->ids);
    rd_centroids_free(&pipeline->centroids);
    rd_graph_free(&pipeline->graph);
    rd_lists_free(&pipeline->body);
    rd_lists_free(&pipeline->refiner);
}

raddle_device *rd_clusterer_of(const rd_pipeline *pipeline) {
    if (!pipeline->stream) return pipeline->device;
    raddle_device *scanner = pipeline->stream->scanner;
    const double bytes = (double)pipeline->recipe.lists * (double)rd_widest_depth(&pipeline->recipe) * sizeof(float);
    const rd_demand demand = {2 * bytes + CLUSTERING_BYTES, .largest = bytes};
    return rd_device_is_ours(scanner) && rd_device_can_hold(scanner, demand) ? scanner : pipeline->device;
}

void rd_pipeline_measure(const rd_pipeline *pipeline, int64_t *bytes, int64_t *borrowed) {
    for (int i = 0; i < RD_MOST_TRANSFORMS; i++) *bytes += pipeline->transforms[i].on_device.bytes;
    *bytes += rd_store_bytes(&pipeline->centroids.store);
    *borrowed += rd_store_borrowed_bytes(&pipeline->centroids.store);
    rd_measure_buffer(&pipeline->ids, bytes, borrowed);
    rd_graph_measure(&pipeline->centroids.graph, bytes, borrowed);
    rd_graph_measure(&pipeline->graph, bytes, borrowed);
    rd_lists_measure(&pipeline->centroids.list, bytes, borrowed);
    rd_lists_measure(&pipeline->body, bytes, borrowed);
    rd_lists_measure(&pipeline->refiner, bytes, borrowed);
}

raddle_search_settings rd_settings_with(const rd_pipeline *pipeline, const raddle_search_settings *given) {
    raddle_search_settings settings = pipeline->settings;
    if (settings.probes && given->probes > 0) settings.probes = rd_min(given->probes, pipeline->recipe.lists);
    if (settings.breadth && given->breadth > 0) settings.breadth = rd_min(given->breadth, RD_MAX_ROWS);
    if (settings.refine_factor != 0 && given->refine_factor >= 1) settings.refine_factor = given->refine_factor;
    return settings;
}

static raddle_status copy_borrowed(rd_queue *queue, rd_buffer *buffers, int count) {
    for (int i = 0; i < count; i++)
        if (buffers[i].is_borrowed) RD_TRY(rd_buffer_resize(queue, &buffers[i], buffers[i].bytes, buffers[i].bytes));
    return RADDLE_OK;
}

/* Even the parts that a change leaves alone are copied, so that their file can be let go. */
static raddle_status leave_file(rd_pipeline *pipeline, rd_queue *queue) {
    rd_centroids *centroids = &pipeline->centroids;
    const raddle_status status = copy_borrowed(queue, centroids->store.arrays, RD_STORE_ARRAYS);
    pipeline->body.centroids = centroids->store.arrays[RD_VECTORS];
    if (centroids->list.device) centroids->list.whole.handle = pipeline->body.centroids.handle;
    RD_TRY(status);
    RD_TRY(copy_borrowed(queue, centroids->graph.arrays, RD_GRAPH_ARRAYS));
    return copy_borrowed(queue, pipeline->graph.arrays, RD_GRAPH_ARRAYS);
}

raddle_status rd_pipeline_reserve(rd_pipeline *pipeline, rd_queue *queue, int64_t rows) {
    RD_TRY(rd_check_row_count(rows));
    RD_TRY(leave_file(pipeline, queue));
    RD_TRY(rd_dense_reserve(queue, &pipeline->ids, sizeof(int64_t), pipeline->count, rows));
    RD_TRY(rd_lists_reserve(&pipeline->body, queue, rows));
    return pipeline->recipe.has_refiner ? rd_lists_reserve(&pipeline->refiner, queue, rows) : RADDLE_OK;
}

raddle_status rd_pipeline_trim(rd_pipeline *pipeline, rd_queue *queue, raddle_status status) {
    const int64_t rows = rd_max(pipeline->count, pipeline->asked_capacity);
    rd_failure kept;
    rd_keep_failure(&kept, status);
    rd_dense_trim(queue, &pipeline->ids, sizeof(int64_t), rows);
    rd_lists_trim(&pipeline->body, queue, rows);
    if (pipeline->recipe.has_refiner) rd_lists_trim(&pipeline->refiner, queue, rows);
    return rd_restore_failure(&kept);
}

/* Each component's mean, over its finite values. */
static void find_centre(const float *vectors, int64_t count, int64_t dim, float *centre) {
    for (int64_t first = 0; first < dim; first += RD_LANES) {
        const int64_t width = rd_min(RD_LANES, dim - first);
        double sums[RD_LANES] = {0}, counts[RD_LANES] = {0};
        for (int64_t row = 0; row < count; row++)
            for (int64_t j = 0; j < width; j++)
                if (isfinite(vectors[row * dim + first + j])) sums[j] += vectors[row * dim + first + j], counts[j]++;
        for (int64_t j = 0; j < width; j++) centre[first + j] = (float)(sums[j] / fmax(counts[j], 1));
    }
}

raddle_status rd_pipeline_set_body(rd_pipeline *pipeline, rd_queue *queue, const float *parameters,
                                   const float *vectors, int64_t count) {
    const int64_t dim = pipeline->recipe.codec.dim;
    float *centre = rd_allocate(3 * dim, sizeof *centre);
    if (!centre) return RADDLE_NO_MEMORY;
    find_centre(vectors, count, dim, centre);
    if (pipeline->recipe.metric == RADDLE_HAMMING) { /* a bit stands for itself */
        for (int64_t j = 0; j < dim; j++) centre[j] = 0.5F, centre[dim + j] = -0.5F, centre[2 * dim + j] = 1;
        parameters = centre + dim;
    }
    const raddle_status status = rd_lists_set(&pipeline->body, queue, parameters, count ? centre : NULL,
                                              &pipeline->centroids.store.arrays[RD_VECTORS]);
    free(centre);
    return status;
}
