/* A pipeline's sections. docs/format.md describes them. */
#include <stdio.h>
#include <stdlib.h>

#include "search/pipeline/pipeline.h"

typedef struct {
    int64_t is_trained, by_residual, seed, probes, breadth;
} saved_state;

static rd_section state_section(void) { return rd_section_named("", "state", RADDLE_I64, 1, 5); }
static rd_section factor_section(void) { return rd_section_named("", "refine_factor", RADDLE_F64, 1, 1); }

static rd_section transform_section(const rd_recipe *recipe, int number, bool is_matrix) {
    const rd_transform_spec *spec = &recipe->transforms[number];
    char prefix[32];
    (void)snprintf(prefix, sizeof prefix, "transform%d", number);
    return rd_section_named(prefix, is_matrix ? "matrix" : "bias", RADDLE_F32, spec->dim_out,
                            is_matrix ? spec->dim_in : 1);
}

raddle_status rd_pipeline_save(const rd_pipeline *pipeline, rd_saver *saver) {
    const rd_recipe *recipe = &pipeline->recipe;
    const saved_state state = {pipeline->is_trained, recipe->codec.by_residual, (int64_t)pipeline->seed,
                               pipeline->settings.probes, pipeline->settings.breadth};
    RD_TRY(rd_save_host(saver, state_section(), &state));
    RD_TRY(rd_save_host(saver, factor_section(), &pipeline->settings.refine_factor));
    if (!pipeline->is_trained) return RADDLE_OK;
    for (int i = 0; i < recipe->transform_count; i++) {
        if (recipe->transforms[i].kind == RD_NORMALISE) continue;
        RD_TRY(rd_save_host(saver, transform_section(recipe, i, true), pipeline->transforms[i].matrix));
        RD_TRY(rd_save_host(saver, transform_section(recipe, i, false), pipeline->transforms[i].bias));
    }
    if (recipe->lists) RD_TRY(rd_centroids_save(&pipeline->centroids, saver));
    RD_TRY(rd_lists_save(&pipeline->body, saver, "body"));
    if (recipe->has_refiner) RD_TRY(rd_lists_save(&pipeline->refiner, saver, "refiner"));
    return recipe->links ? rd_graph_save(&pipeline->graph, saver, "graph") : RADDLE_OK;
}

static raddle_status load_transform(rd_pipeline *pipeline, rd_loader *loader, int number) {
    const rd_recipe *recipe = &pipeline->recipe;
    void *matrix = NULL, *bias = NULL;
    raddle_status status = RADDLE_OK;
    if (recipe->transforms[number].kind != RD_NORMALISE) {
        status = rd_load_new(loader, transform_section(recipe, number, true), &matrix);
        if (status == RADDLE_OK) status = rd_load_new(loader, transform_section(recipe, number, false), &bias);
    }
    if (status == RADDLE_OK)
        status =
            rd_transform_set(loader->queue, &recipe->transforms[number], matrix, bias, &pipeline->transforms[number]);
    free(matrix);
    free(bias);
    return status;
}

/* The state says more of the recipe than the name does, so the parts are made again. */
static raddle_status load_state(rd_pipeline *pipeline, rd_loader *loader, int64_t count) {
    saved_state state;
    raddle_search_settings settings = {0};
    RD_TRY(rd_load_host(loader, state_section(), &state));
    RD_TRY(rd_load_host(loader, factor_section(), &settings.refine_factor));
    if (count && !state.is_trained)
        return rd_container_damaged(loader->file, "%s", "it holds vectors, but has not been trained");
    rd_recipe recipe = pipeline->recipe;
    if (recipe.lists && (recipe.codec.kind == RD_SCALAR || recipe.codec.kind == RD_PRODUCT))
        recipe.codec.by_residual = state.by_residual != 0;
    const raddle_index_options options = {.variant = pipeline->variant->name, .seed = (uint64_t)state.seed};
    const rd_buffer ids = pipeline->ids;
    rd_list_stream *stream = pipeline->stream;
    pipeline->ids = (rd_buffer){0};
    rd_pipeline_free(pipeline);
    const raddle_status status = rd_pipeline_init(pipeline, loader->queue->device, &recipe, &options);
    pipeline->stream = stream;
    settings.probes = state.probes, settings.breadth = state.breadth;
    pipeline->settings = rd_settings_with(pipeline, &settings);
    pipeline->ids = ids, pipeline->count = count, pipeline->is_trained = state.is_trained != 0;
    return status;
}

raddle_status rd_pipeline_load(rd_pipeline *pipeline, rd_loader *loader, int64_t count) {
    const rd_recipe *recipe = &pipeline->recipe;
    RD_TRY(load_state(pipeline, loader, count));
    if (!pipeline->is_trained) return rd_pipeline_start(pipeline, loader->queue);
    for (int i = 0; i < recipe->transform_count; i++) RD_TRY(load_transform(pipeline, loader, i));
    if (recipe->lists) RD_TRY(rd_centroids_load(&pipeline->centroids, loader, recipe->lists));
    RD_TRY(rd_lists_load(&pipeline->body, loader, "body", count, &pipeline->centroids.store.arrays[RD_VECTORS]));
    if (recipe->has_refiner) RD_TRY(rd_lists_load(&pipeline->refiner, loader, "refiner", count, NULL));
    return recipe->links ? rd_graph_load(&pipeline->graph, loader, "graph", count) : RADDLE_OK;
}
