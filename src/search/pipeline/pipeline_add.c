/* Adds vectors: they are staged in pieces, and no part shows them until all have been encoded. */
#include "base/array.h"
#include "base/memory.h"
#include "search/assign.h"
#include "search/ids.h"
#include "search/pipeline/entry.h"

#define GPU_PIECE_BYTES (64 * RD_MIB)
#define CPU_PIECE_BYTES (8 * RD_MIB)

enum { NEAREST_SLOT = RD_AFTER_ENTRY_SLOTS, KEYS_SLOT };

typedef struct {
    rd_pipeline *pipeline;
    rd_queue *queue;
    rd_addition body, refiner;
    uint32_t *nearest;  /* each row's list */
    rd_store centroids; /* a copy on the clusterer, if that is another device */
} adding;

typedef struct {
    int64_t count;
    const raddle_array *vectors; /* or */
    const rd_contents *coded;
    const raddle_array *ids; /* or */
    int64_t first_id;
} rows_to_add;

static raddle_status find_lists(const adding *job, const rd_buffer *vectors, int64_t first, int64_t count) {
    rd_queue *queue = job->queue;
    const int64_t bytes = count * (int64_t)sizeof(u32);
    RD_TRY(rd_queue_reserve_slot(queue, NEAREST_SLOT, bytes));
    if (job->centroids.device) {
        const rd_host_assignment passing = {rd_host_rows(&job->centroids, vectors, count), job->nearest + first, NULL,
                                            false};
        RD_TRY(rd_assign_from_host(&job->centroids, &passing, &(rd_progress){0}));
        return rd_upload(queue, &queue->scratch[NEAREST_SLOT], 0, passing.nearest, bytes);
    }
    RD_TRY(rd_queue_reserve_slot(queue, KEYS_SLOT, bytes));
    RD_TRY(rd_queue_finish(queue));
    const rd_assignment assignment = {*vectors, count, queue->scratch[NEAREST_SLOT], queue->scratch[KEYS_SLOT], false};
    RD_TRY(rd_assign(&job->pipeline->centroids.store, &assignment, &(raddle_search_options){0}));
    return rd_download(queue, job->nearest + first, &assignment.nearest, 0, bytes);
}

static raddle_status stage_piece(const adding *job, const raddle_array *rows, int64_t first) {
    const rd_pipeline *pipeline = job->pipeline;
    const rd_recipe *recipe = &pipeline->recipe;
    const rd_buffer *nearest = &job->queue->scratch[NEAREST_SLOT];
    rd_entered entered;
    RD_TRY(rd_enter(pipeline, job->queue, rows, &entered));
    if (recipe->lists) RD_TRY(find_lists(job, entered.for_body, first, rows->rows));
    if (recipe->has_refiner) /* first, since the body may leave residuals in their place */
        RD_TRY(rd_stage_vectors(&pipeline->refiner, job->queue, &job->refiner, first, rows->rows, entered.for_refiner,
                                nearest));
    return rd_stage_vectors(&pipeline->body, job->queue, &job->body, first, rows->rows, entered.for_body, nearest);
}

static raddle_status stage_vectors(adding *job, const raddle_array *vectors, const rd_progress *progress) {
    const rd_recipe *recipe = &job->pipeline->recipe;
    const int64_t count = vectors->rows;
    raddle_device *home = job->pipeline->device, *clusterer = rd_clusterer_of(job->pipeline);
    const int64_t budget = raddle_device_describe(clusterer)->is_gpu ? GPU_PIECE_BYTES : CPU_PIECE_BYTES;
    const int64_t piece = rd_max(rd_scratch_allowance(home, 2 * budget) / 2 / rd_entry_bytes(recipe), 1);
    if (recipe->lists && clusterer != home && count >= recipe->lists)
        RD_TRY(rd_centroids_copy(&job->pipeline->centroids, clusterer, &job->centroids));
    job->nearest = rd_allocate(recipe->lists ? count : 0, sizeof *job->nearest);
    if (!job->nearest) return RADDLE_NO_MEMORY;
    for (int64_t first = 0; first < count; first += piece) {
        const raddle_array some = rd_array_rows(vectors, first, rd_min(piece, count - first));
        RD_TRY(rd_progress_report(progress, (double)first / (double)count));
        RD_TRY(stage_piece(job, &some, first));
    }
    return RADDLE_OK;
}

static raddle_status stage_codes(const adding *job, const rd_contents *coded) {
    const rd_pipeline *pipeline = job->pipeline;
    RD_TRY(rd_stage_codes(&pipeline->body, job->queue, &job->body, &coded->body));
    if (!pipeline->recipe.has_refiner) return RADDLE_OK;
    return rd_stage_codes(&pipeline->refiner, job->queue, &job->refiner, &coded->refiner);
}

static raddle_status stage_and_place(adding *job, const rows_to_add *rows, const rd_progress *progress) {
    rd_pipeline *pipeline = job->pipeline;
    const rd_recipe *recipe = &pipeline->recipe;
    const double share = recipe->links ? 0.05 : 0.95;
    const rd_progress staging = rd_progress_part(progress, 0, share), linking = rd_progress_part(progress, share, 1);
    RD_TRY(rd_addition_begin(&pipeline->body, job->queue, rows->count, &job->body));
    if (recipe->has_refiner) RD_TRY(rd_addition_begin(&pipeline->refiner, job->queue, rows->count, &job->refiner));
    RD_TRY(rows->coded ? stage_codes(job, rows->coded) : stage_vectors(job, rows->vectors, &staging));
    const uint32_t *nearest = rows->coded ? rows->coded->lists : job->nearest;
    RD_TRY(rd_addition_place(&pipeline->body, job->queue, &job->body, recipe->lists ? nearest : NULL));
    if (recipe->has_refiner) RD_TRY(rd_addition_place(&pipeline->refiner, job->queue, &job->refiner, NULL));
    if (!recipe->links) return rd_progress_report(progress, 1);
    const rd_row_source source = {rd_lists_read, &pipeline->body};
    return rd_graph_add(&pipeline->graph, job->queue, &source, pipeline->count + rows->count, &linking);
}

static raddle_status add(rd_pipeline *pipeline, rd_queue *queue, const rows_to_add *rows, const rd_progress *progress) {
    if (!pipeline->is_trained)
        return rd_fail(RADDLE_INVALID, "index \"%s\" must be trained before it takes vectors", pipeline->recipe.name);
    if (rows->coded) RD_TRY(rd_pipeline_check_training(pipeline, queue, rows->coded));
    adding job = {.pipeline = pipeline, .queue = queue};
    raddle_status status = rd_pipeline_reserve(pipeline, queue, pipeline->count + rd_min(rows->count, INT64_MAX / 2));
    if (status == RADDLE_OK)
        status = rd_write_ids(queue, &pipeline->ids, pipeline->count, rows->count, rows->ids, rows->first_id);
    if (status == RADDLE_OK) status = stage_and_place(&job, rows, progress);
    status = rd_addition_end(&pipeline->refiner, queue, &job.refiner, status);
    status = rd_addition_end(&pipeline->body, queue, &job.body, status);
    free(job.nearest);
    rd_store_free(&job.centroids);
    if (status == RADDLE_OK) pipeline->count += rows->count;
    return rd_pipeline_trim(pipeline, queue, status);
}

raddle_status rd_pipeline_add(rd_pipeline *pipeline, rd_queue *queue, const raddle_array *vectors,
                              const raddle_array *ids, int64_t first_id, const rd_progress *progress) {
    return add(pipeline, queue, &(rows_to_add){vectors->rows, vectors, NULL, ids, first_id}, progress);
}

raddle_status rd_pipeline_merge(rd_pipeline *pipeline, rd_queue *queue, const rd_contents *contents,
                                const rd_progress *progress) {
    const raddle_array ids = rd_packed_array(contents->ids, RADDLE_I64, contents->count, 1);
    return add(pipeline, queue, &(rows_to_add){contents->count, NULL, contents, &ids, 0}, progress);
}
