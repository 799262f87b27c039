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
    uint32_t *nearest; /* each row's list */
} adding;

static raddle_status find_lists(const adding *job, const rd_buffer *vectors, int64_t first, int64_t count) {
    rd_queue *queue = job->queue;
    const int64_t bytes = count * (int64_t)sizeof(u32);
    RD_TRY(rd_queue_reserve_slot(queue, NEAREST_SLOT, bytes));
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

static raddle_status add(adding *job, const raddle_array *vectors, const rd_progress *progress) {
    rd_pipeline *pipeline = job->pipeline;
    const rd_recipe *recipe = &pipeline->recipe;
    const int64_t count = vectors->rows;
    const int64_t budget = raddle_device_describe(pipeline->device)->is_gpu ? GPU_PIECE_BYTES : CPU_PIECE_BYTES;
    const int64_t piece = rd_max(budget / rd_entry_bytes(recipe), 1);
    const double staging = recipe->links ? 0.05 : 0.95;
    job->nearest = rd_allocate(recipe->lists ? count : 0, sizeof *job->nearest);
    if (!job->nearest) return RADDLE_NO_MEMORY;
    RD_TRY(rd_addition_begin(&pipeline->body, job->queue, count, &job->body));
    if (recipe->has_refiner) RD_TRY(rd_addition_begin(&pipeline->refiner, job->queue, count, &job->refiner));
    for (int64_t first = 0; first < count; first += piece) {
        const raddle_array some = rd_array_rows(vectors, first, rd_min(piece, count - first));
        RD_TRY(rd_progress_report(progress, staging * (double)first / (double)count));
        RD_TRY(stage_piece(job, &some, first));
    }
    RD_TRY(rd_addition_place(&pipeline->body, job->queue, &job->body, recipe->lists ? job->nearest : NULL));
    if (recipe->has_refiner) RD_TRY(rd_addition_place(&pipeline->refiner, job->queue, &job->refiner, NULL));
    if (!recipe->links) return rd_progress_report(progress, 1);
    const rd_row_source source = {rd_lists_read, &pipeline->body};
    const rd_progress linking = rd_progress_part(progress, staging, 1);
    return rd_graph_add(&pipeline->graph, job->queue, &source, pipeline->count + count, &linking);
}

raddle_status rd_pipeline_add(rd_pipeline *pipeline, rd_queue *queue, const raddle_array *vectors,
                              const raddle_array *ids, int64_t first_id, const rd_progress *progress) {
    if (!pipeline->is_trained)
        return rd_fail(RADDLE_INVALID, "index \"%s\" must be trained before it takes vectors", pipeline->recipe.name);
    adding job = {.pipeline = pipeline, .queue = queue};
    raddle_status status = rd_pipeline_reserve(pipeline, queue, pipeline->count + rd_min(vectors->rows, INT64_MAX / 2));
    if (status == RADDLE_OK)
        status = rd_write_ids(queue, &pipeline->ids, pipeline->count, vectors->rows, ids, first_id);
    if (status == RADDLE_OK) status = add(&job, vectors, progress);
    status = rd_addition_end(&pipeline->refiner, queue, &job.refiner, status);
    status = rd_addition_end(&pipeline->body, queue, &job.body, status);
    free(job.nearest);
    if (status == RADDLE_OK) pipeline->count += vectors->rows;
    return rd_pipeline_trim(pipeline, queue, status);
}
