/* Copies a pipeline to or from the host as it lies, so that it answers and changes there just as it would have. */
#include <string.h>

#include "base/array.h"
#include "base/memory.h"
#include "search/pipeline/pipeline.h"

typedef struct {
    rd_queue *from, *to;
    bool is_upload;
} move;

static raddle_status copy_buffer(move queues, const rd_buffer *from, rd_buffer *to) {
    rd_buffer_free(queues.to->device, to);
    RD_TRY(rd_buffer_create(queues.to->device, from->bytes, 1, to));
    return queues.is_upload ? rd_upload(queues.to, to, 0, rd_buffer_memory(from), from->bytes)
                            : rd_download(queues.from, rd_buffer_memory(to), from, 0, from->bytes);
}

static raddle_status copy_graph(move queues, const rd_graph *from, rd_graph *to) {
    if (!from->degree) return RADDLE_OK;
    *to = *from;
    to->device = queues.to->device;
    memset(to->arrays, 0, sizeof to->arrays);
    for (int array = 0; array < RD_GRAPH_ARRAYS; array++)
        RD_TRY(copy_buffer(queues, &from->arrays[array], &to->arrays[array]));
    return RADDLE_OK;
}

static raddle_status copy_centroids(move queues, const rd_centroids *from, rd_centroids *to) {
    const rd_lists rows = rd_rows_of_store(&from->store);
    rd_coded_rows copied = {0};
    raddle_status status = rd_lists_copy_out(&rows, queues.from, &copied, NULL);
    const raddle_array vectors = rd_packed_array(copied.codes, RADDLE_F32, from->store.count, from->store.dim);
    if (status == RADDLE_OK)
        status = from->graph.degree
                     ? rd_store_add(&to->store, queues.to, &vectors, NULL, 0, &(raddle_change_options){0})
                     : rd_centroids_set(to, queues.to, vectors.data, vectors.rows, NULL);
    free(copied.codes);
    RD_TRY(status);
    return copy_graph(queues, &from->graph, &to->graph);
}

static raddle_status copy_arena(move queues, const rd_arena *from, rd_arena *to) {
    to->host_owners = rd_allocate(from->owners.bytes, 1);
    if (!to->host_owners) return RADDLE_NO_MEMORY;
    if (from->host_owners) memcpy(to->host_owners, from->host_owners, (size_t)from->owners.bytes);
    memcpy(to->runs, from->runs, (size_t)from->list_count * sizeof *to->runs);
    memcpy(to->classes, from->classes, sizeof to->classes);
    to->used_blocks = from->used_blocks;
    RD_TRY(copy_buffer(queues, &from->blocks, &to->blocks));
    RD_TRY(copy_buffer(queues, &from->extents, &to->extents));
    RD_TRY(copy_buffer(queues, &from->places, &to->places));
    return copy_buffer(queues, &from->owners, &to->owners);
}

static raddle_status copy_lists(move queues, const rd_lists *from, const rd_buffer *centroids, rd_lists *to) {
    RD_TRY(rd_lists_set(to, queues.to, from->parameters, from->centre, centroids));
    to->shape = from->shape, to->until_refit = from->until_refit;
    RD_TRY(copy_buffer(queues, &from->whole, &to->whole));
    return from->has_slots ? copy_arena(queues, &from->arena, &to->arena) : RADDLE_OK;
}

static raddle_status copy_parts(move queues, const rd_pipeline *from, rd_pipeline *to) {
    const rd_recipe *recipe = &from->recipe;
    for (int i = 0; i < recipe->transform_count; i++)
        RD_TRY(rd_transform_set(queues.to, &recipe->transforms[i], from->transforms[i].matrix, from->transforms[i].bias,
                                &to->transforms[i]));
    if (recipe->lists) RD_TRY(copy_centroids(queues, &from->centroids, &to->centroids));
    RD_TRY(copy_lists(queues, &from->body, &to->centroids.store.arrays[RD_VECTORS], &to->body));
    if (recipe->has_refiner) RD_TRY(copy_lists(queues, &from->refiner, NULL, &to->refiner));
    RD_TRY(copy_graph(queues, &from->graph, &to->graph));
    return copy_buffer(queues, &from->ids, &to->ids);
}

raddle_status rd_pipeline_copy(const rd_pipeline *pipeline, rd_pipeline *out) {
    out->settings = pipeline->settings, out->is_trained = pipeline->is_trained, out->count = pipeline->count;
    if (!pipeline->is_trained) return RADDLE_OK;
    move queues = {.is_upload = pipeline->stream != NULL};
    raddle_status status = rd_queue_take(pipeline->device, &queues.from);
    if (status == RADDLE_OK) status = rd_queue_take(out->device, &queues.to);
    if (status == RADDLE_OK) status = copy_parts(queues, pipeline, out);
    return rd_queue_return(queues.from, rd_queue_return(queues.to, status));
}
