/* Removes vectors. All memory is taken, and the graph is mended, before the first row moves. */
#include "base/memory.h"
#include "search/dense.h"
#include "search/id_set.h"
#include "search/pipeline/pipeline.h"

enum { MEMBERS_SLOT, MARKS_SLOT };

typedef struct {
    rd_removal rows;
    rd_buffer sources, targets;
    rd_closing body, refiner;
} removing;

static raddle_status plan_rows(const rd_pipeline *pipeline, rd_queue *queue, const raddle_id_set *ids,
                               rd_removal *out) {
    const int64_t bytes = rd_marks_bytes(pipeline->count);
    out->before = out->after = pipeline->count;
    out->marks = rd_allocate(bytes, 1);
    if (!out->marks) return RADDLE_NO_MEMORY;
    RD_TRY(rd_queue_reserve_slot(queue, MEMBERS_SLOT, rd_id_set_bytes(ids)));
    RD_TRY(rd_queue_reserve_slot(queue, MARKS_SLOT, bytes));
    RD_TRY(rd_mark_rows(queue, &pipeline->ids, pipeline->count, ids, &queue->scratch[MEMBERS_SLOT],
                        &queue->scratch[MARKS_SLOT]));
    RD_TRY(rd_download(queue, out->marks, &queue->scratch[MARKS_SLOT], 0, bytes));
    out->after -= rd_count_marks(out->marks, pipeline->count);
    out->sources = rd_allocate(out->before - out->after, sizeof *out->sources);
    out->targets = rd_allocate(out->before - out->after, sizeof *out->targets);
    if (!out->sources || !out->targets) return RADDLE_NO_MEMORY;
    for (int64_t source = out->after, hole = 0; source < out->before; source++) {
        if (rd_is_removed(out, source)) continue;
        while (!rd_is_removed(out, hole)) hole += out->marks[hole / 32] >> hole % 32 ? 1 : 32 - hole % 32;
        out->sources[out->moves] = (uint32_t)source;
        out->targets[out->moves++] = (uint32_t)hole++;
    }
    return RADDLE_OK;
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

    RD_TRY(rd_lists_remove(&pipeline->body, queue, rows, &job->sources, &job->targets, &job->body));
    if (has_refiner)
        RD_TRY(rd_lists_remove(&pipeline->refiner, queue, rows, &job->sources, &job->targets, &job->refiner));
    pipeline->count = rows->after;
    return rd_dense_move(queue, &pipeline->ids, sizeof(int64_t), rows->moves, &job->sources, &job->targets);
}

raddle_status rd_pipeline_remove(rd_pipeline *pipeline, rd_queue *queue, const raddle_id_set *ids,
                                 const rd_progress *progress) {
    removing job = {0};
    raddle_status status = plan_rows(pipeline, queue, ids, &job.rows);
    if (status == RADDLE_OK && job.rows.after < job.rows.before) status = remove_rows(pipeline, queue, &job, progress);
    status = rd_queue_settle(queue, status);
    rd_closing_free(pipeline->device, &job.body);
    rd_closing_free(pipeline->device, &job.refiner);
    rd_buffer_free(pipeline->device, &job.sources);
    rd_buffer_free(pipeline->device, &job.targets);
    free(job.rows.marks);
    free(job.rows.sources);
    free(job.rows.targets);
    return rd_pipeline_trim(pipeline, queue, status);
}
