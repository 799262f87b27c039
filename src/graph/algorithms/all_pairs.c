/* Whole weights are first tried in f32, which is twice as quick. Rounding is monotone, so if no distance comes out as
 * 2^24 or more then none was rounded. */
#include <math.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "graph/algorithms/negative_cycle.h"
#include "graph/algorithms/run.h"
#include "graph/algorithms/weights.h"

#define PIECE_BYTES (8 * RD_MIB)

enum { MATRIX_SLOT = RD_FIRST_OWN_SLOT, REACHED_SLOT };

typedef struct {
    rd_graph_run *run;
    const rd_view *view;
    raddle_type type;
    u32 tiles;
    const rd_buffer *matrix;
    double largest_size; /* of a finite distance */
} closure;

static raddle_status get_kernel(const closure *job, const char *name, const rd_kernel **out) {
    const rd_build build = {.precision = raddle_type_name(job->type)};
    return rd_kernel_get(job->run->device, &rd_all_pairs_sources[job->type], name, &build, out);
}

static raddle_status close_matrix(closure *job, const rd_progress *progress) {
    rd_graph_run *run = job->run;
    const int64_t side = (int64_t)job->tiles * RD_APSP_TILE, tile_count = (int64_t)job->tiles * job->tiles;
    const rd_buffer *reached;
    const rd_kernel *start, *pivot, *cross, *rest;
    if (job->type == RADDLE_F64 || job->view->shape.weight_bytes == 8) RD_TRY(rd_require_f64(run, "these weights"));
    RD_TRY(rd_run_scratch(run, MATRIX_SLOT, side * side, raddle_type_bytes(job->type), &job->matrix));
    RD_TRY(rd_run_scratch(run, REACHED_SLOT, tile_count, sizeof(u32), &reached));
    RD_TRY(get_kernel(job, "start", &start));
    RD_TRY(get_kernel(job, "close_pivot", &pivot));
    RD_TRY(get_kernel(job, "shorten_cross", &cross));
    RD_TRY(get_kernel(job, "shorten_rest", &rest));
    RD_TRY(rd_fill(run->queue, reached, 0, 0, tile_count * (int64_t)sizeof(u32)));
    RD_TRY(rd_launch(run->queue, start, side, RD_ARCS(job->view), RD_VALUE(job->tiles), RD_BUFFER(*job->matrix),
                     RD_BUFFER(*reached)));
    for (u32 at = 0; at < job->tiles; at++) {
        RD_TRY(rd_launch(run->queue, pivot, 1, RD_VALUE(job->tiles), RD_VALUE(at), RD_BUFFER(*job->matrix)));
        RD_TRY(rd_launch(run->queue, cross, 2 * (int64_t)job->tiles, RD_VALUE(job->tiles), RD_VALUE(at),
                         RD_BUFFER(*job->matrix), RD_BUFFER(*reached)));
        RD_TRY(rd_launch(run->queue, rest, tile_count, RD_VALUE(job->tiles), RD_VALUE(at), RD_BUFFER(*job->matrix),
                         RD_BUFFER(*reached)));
        if (progress->callback) RD_TRY(rd_queue_finish(run->queue));
        RD_TRY(rd_progress_report(progress, (at + 1.0) / job->tiles));
    }
    return rd_run_pause(run);
}

static raddle_status survey_rows(closure *job, const raddle_array *rows, int64_t first) {
    for (int64_t row = 0; row < rows->rows; row++) {
        const void *values = rd_array_rows(rows, row, 1).data;
        double largest = job->largest_size;
        int64_t finite = 0;
        for (int64_t column = 0; column < rows->columns; column++) {
            const double value =
                job->type == RADDLE_F32 ? ((const float *)values)[column] : ((const double *)values)[column];
            if (column == first + row && value < 0) return rd_fail_for_negative_cycle(job->run->graph, column);
            if (value < INFINITY) finite++, largest = fabs(value) > largest ? fabs(value) : largest;
        }
        job->run->count += finite - 1, job->largest_size = largest;
    }
    return RADDLE_OK;
}

static raddle_status deliver(closure *job) {
    rd_graph_run *run = job->run;
    const int64_t row_bytes = (int64_t)job->tiles * RD_APSP_TILE * raddle_type_bytes(job->type);
    const int64_t piece = rd_clamp(PIECE_BYTES / row_bytes, 1, run->vertices);
    raddle_array rows = raddle_host_array(rd_allocate_aligned(piece * row_bytes), job->type, piece, run->vertices);
    raddle_status status = rows.data ? RADDLE_OK : RADDLE_NO_MEMORY;
    rows.row_bytes = row_bytes, run->count = 0, job->largest_size = 0;
    for (int64_t first = 0; first < run->vertices && status == RADDLE_OK; first += piece) {
        rows.rows = rd_min(piece, run->vertices - first);
        status = rd_download(run->queue, rows.data, job->matrix, first * row_bytes, rows.rows * row_bytes);
        if (status == RADDLE_OK) status = survey_rows(job, &rows, first);
        if (status != RADDLE_OK || !run->task->values.data) continue;
        const raddle_array to = rd_array_rows(&run->task->values, first, rows.rows);
        status = rd_array_convert(&rows, &to, first);
    }
    free(rows.data);
    return status;
}

static bool may_use_f32(const rd_graph_run *run, const rd_view *view) {
    if (!view->facts.are_whole) return run->task->is_single && rd_longest_path(view) < FLT_MAX / 2;
    return (view->facts.least < 0 ? 2 * rd_longest_path(view) : view->facts.largest_size) < RD_EXACT_IN_F32;
}

raddle_status rd_find_all_pairs(rd_graph_run *run) {
    closure job = {run, .tiles = (u32)rd_divide_up(run->vertices, RD_APSP_TILE)};
    RD_TRY(rd_run_view(run, RD_OUTWARD, &job.view));
    RD_TRY(rd_check_weights_add_up(job.view));
    job.type = may_use_f32(run, job.view) ? RADDLE_F32 : RADDLE_F64;
    RD_TRY(close_matrix(&job, &run->progress));
    RD_TRY(deliver(&job));
    if (job.type == RADDLE_F32 && job.view->facts.are_whole && job.largest_size >= RD_EXACT_IN_F32) {
        const rd_progress waiting = rd_progress_part(&run->progress, 1, 1);
        job.type = RADDLE_F64;
        rd_run_resume(run);
        RD_TRY(close_matrix(&job, &waiting));
        RD_TRY(deliver(&job));
    }
    return rd_check_exact(job.view, job.largest_size);
}
