/* Removes vectors. All memory is taken, and the graph is mended, before the first row moves. */

#include "search/dense.h"

#include "search/pipeline/pipeline.h"

typedef struct {
    rd_removal rows;
    rd_buffer sources, targets;
    rd_closing body, refiner;
} removing;

static raddle_status close_holes(rd_pipeline *pipeline, rd_queue *queue, const removing *job) {
    const rd_removal *rows = &job->rows;
    RD_TRY(rd_lists_remove(&pipeline->body, queue, rows, &job->sources, &job->targets, &job->body));
    if (pipeline->recipe.has_refiner)
        RD_TRY(rd_lists_remove(&pipeline->refiner, queue, rows, &job->sources, &job->targets, &job->refiner));
    pipeline->count = rows->after;
    return rd_dense_move(queue, &pipeline->ids, sizeof(int64_t), rows->moves, &job->sources, &job->targets);
}

static raddle_status remove_rows(rd_pipeline *pipeline, rd_queue *queue, removing *job, const rd_progress *progress) {
    const rd_removal *rows = &job->rows;
    const bool has_refiner = pipeline->recipe.has_refiner;
    RD_TRY(rd_pipeline_reserve(pipeline, queue, pipeline->count));
    RD_TRY(rd_buffer_of(queue, rows->sources, rows->moves, sizeof *rows->sources, &job->sources));
    RD_TRY(rd_buffer_of(queue, rows->targets, rows->moves, sizeof *rows->targets, &job->targets));
    RD_TRY(rd_closing_plan(&pipeline->body, queue, rows, &job->body));
    if (has_refiner) RD_TRY(rd_closing_plan(&pipeline->refiner, queue, rows, &job->refiner));
    const rd_row_source source = {rd_lists_read, &pipeline->body};
    RD_TRY(pipeline->recipe.links ? rd_graph_remove(&pipeline->graph, queue, &source, rows, progress)
                                  : rd_progress_report(progress, 0.5));
    return RD_OVERWRITE(queue, close_holes(pipeline, queue, job));
}

raddle_status rd_pipeline_remove(rd_pipeline *pipeline, rd_queue *queue, const raddle_id_set *ids,
                                 const rd_progress *progress) {
    removing job = {0};
    raddle_status status = rd_removal_plan(queue, &pipeline->ids, pipeline->count, ids, &job.rows);
    if (status == RADDLE_OK && job.rows.after < job.rows.before) status = remove_rows(pipeline, queue, &job, progress);
    status = rd_queue_settle(queue, status);
    rd_closing_free(pipeline->device, &job.body);
    rd_closing_free(pipeline->device, &job.refiner);
    rd_buffer_free(pipeline->device, &job.sources);
    rd_buffer_free(pipeline->device, &job.targets);
    rd_removal_free(&job.rows);
    return rd_pipeline_trim(pipeline, queue, status);
}
