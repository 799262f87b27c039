/* Between a pipeline and its contents. */
#include <string.h>

#include "base/array.h"
#include "base/memory.h"
#include "search/ids.h"
#include "search/pipeline/pipeline.h"

static raddle_status fill_lists(rd_lists *lists, rd_queue *queue, int64_t count, const rd_coded_rows *coded,
                                const uint32_t *nearest) {
    rd_addition addition;
    raddle_status status = rd_addition_begin(lists, queue, count, &addition);
    if (status == RADDLE_OK) status = rd_stage_codes(lists, queue, &addition, coded);
    if (status == RADDLE_OK) status = rd_addition_place(lists, queue, &addition, nearest);
    return rd_addition_end(lists, queue, &addition, status);
}

static raddle_status set_parts(rd_pipeline *pipeline, rd_queue *queue, const rd_contents *contents) {
    const rd_recipe *recipe = &pipeline->recipe;
    for (int i = 0; i < recipe->transform_count; i++)
        RD_TRY(rd_transform_set(queue, &recipe->transforms[i], contents->matrices[i], contents->biases[i],
                                &pipeline->transforms[i]));
    if (recipe->has_refiner) RD_TRY(rd_lists_set(&pipeline->refiner, queue, contents->refiner.parameters, NULL, NULL));
    if (recipe->lists)
        RD_TRY(rd_centroids_set(&pipeline->centroids, queue, contents->centroids, recipe->lists,
                                contents->centroid_links));
    return rd_pipeline_set_body(pipeline, queue, contents->body.parameters, contents->centroids, recipe->lists);
}

raddle_status rd_pipeline_assemble(rd_pipeline *pipeline, rd_queue *queue, const rd_contents *contents) {
    const int64_t count = contents->count;
    pipeline->settings = rd_settings_with(pipeline, &contents->settings);
    if (!contents->is_trained) return rd_pipeline_start(pipeline, queue);
    RD_TRY(set_parts(pipeline, queue, contents));
    pipeline->is_trained = true;
    if (count == 0) return RADDLE_OK;
    const raddle_array ids = rd_packed_array(contents->ids, RADDLE_I64, count, 1);
    RD_TRY(rd_pipeline_reserve(pipeline, queue, count));
    RD_TRY(rd_write_ids(queue, &pipeline->ids, 0, count, contents->ids ? &ids : NULL, 0));
    RD_TRY(fill_lists(&pipeline->body, queue, count, &contents->body, contents->lists));
    if (pipeline->recipe.has_refiner) RD_TRY(fill_lists(&pipeline->refiner, queue, count, &contents->refiner, NULL));
    pipeline->count = count;
    const rd_row_source source = {rd_lists_read, &pipeline->body};
    return pipeline->recipe.links ? rd_graph_adopt(&pipeline->graph, queue, &source, count, contents->links)
                                  : RADDLE_OK;
}

static raddle_status copy_floats(const float *from, int64_t count, float **out) {
    if (!from) return RADDLE_OK;
    *out = rd_allocate(count, sizeof *from);
    if (!*out) return RADDLE_NO_MEMORY;
    memcpy(*out, from, (size_t)count * sizeof *from);
    return RADDLE_OK;
}

static raddle_status copy_links(const rd_graph *graph, rd_queue *queue, uint32_t **out) {
    if (!graph->degree) return RADDLE_OK;
    *out = rd_allocate(graph->count * graph->degree, sizeof **out);
    return *out ? rd_graph_read_links(graph, queue, *out) : RADDLE_NO_MEMORY;
}

static raddle_status copy_centroids(const rd_pipeline *pipeline, rd_queue *queue, rd_contents *out) {
    const rd_lists rows = rd_rows_of_store(&pipeline->centroids.store);
    rd_coded_rows copied = {0};
    const raddle_status status = rd_lists_copy_out(&rows, queue, &copied, NULL);
    out->centroids = (float *)copied.codes;
    RD_TRY(status);
    out->lists = rd_allocate(pipeline->count, sizeof *out->lists);
    return out->lists ? copy_links(&pipeline->centroids.graph, queue, &out->centroid_links) : RADDLE_NO_MEMORY;
}

raddle_status rd_pipeline_take_apart(const rd_pipeline *pipeline, rd_queue *queue, rd_contents *out) {
    const rd_recipe *recipe = &pipeline->recipe;
    out->settings = pipeline->settings;
    out->is_trained = pipeline->is_trained;
    if (!pipeline->is_trained) return RADDLE_OK;
    for (int i = 0; i < recipe->transform_count; i++) {
        const rd_transform *transform = &pipeline->transforms[i];
        RD_TRY(copy_floats(transform->matrix, (int64_t)transform->spec.dim_out * transform->spec.dim_in,
                           &out->matrices[i]));
        RD_TRY(copy_floats(transform->bias, transform->spec.dim_out, &out->biases[i]));
    }
    if (recipe->lists) RD_TRY(copy_centroids(pipeline, queue, out));
    RD_TRY(rd_lists_copy_out(&pipeline->body, queue, &out->body, out->lists));
    if (recipe->has_refiner) RD_TRY(rd_lists_copy_out(&pipeline->refiner, queue, &out->refiner, NULL));
    return copy_links(&pipeline->graph, queue, &out->links);
}

static bool are_equal(const float *one, const float *other, int64_t count) {
    return one && other ? memcmp(one, other, (size_t)count * sizeof *one) == 0 : count == 0 || one == other;
}

raddle_status rd_pipeline_check_training(const rd_pipeline *pipeline, rd_queue *queue, const rd_contents *contents) {
    const rd_recipe *recipe = &pipeline->recipe;
    bool is_same =
        are_equal(pipeline->body.parameters, contents->body.parameters, rd_codec_parameter_count(&recipe->codec));
    if (recipe->codec.kind == RD_RABITQ)
        is_same &= are_equal(pipeline->body.centre, contents->body.centre, recipe->codec.dim);
    if (recipe->has_refiner)
        is_same &= are_equal(pipeline->refiner.parameters, contents->refiner.parameters,
                             rd_codec_parameter_count(&recipe->refiner));
    for (int i = 0; i < recipe->transform_count; i++) {
        const rd_transform *it = &pipeline->transforms[i];
        is_same &= are_equal(it->matrix, contents->matrices[i], (int64_t)it->spec.dim_out * it->spec.dim_in) &&
                   are_equal(it->bias, contents->biases[i], it->spec.dim_out);
    }
    if (recipe->lists) {
        const rd_lists rows = rd_rows_of_store(&pipeline->centroids.store);
        rd_coded_rows copied = {0};
        const raddle_status status = rd_lists_copy_out(&rows, queue, &copied, NULL);
        is_same &= status == RADDLE_OK &&
                   are_equal((const float *)copied.codes, contents->centroids, recipe->lists * recipe->codec.dim);
        free(copied.codes);
        RD_TRY(status);
    }
    return is_same ? RADDLE_OK
                   : rd_fail(RADDLE_INVALID, "the indexes were trained apart, so their codes cannot be merged");
}
