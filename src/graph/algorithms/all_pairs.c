/* Whole weights are first tried in f32, which is twice as quick. Rounding is monotone, so if no distance comes out as
 * 2^24 or more then none was rounded. */
#include <math.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "graph/algorithms/dissect.h"
#include "graph/algorithms/negative_cycle.h"
#include "graph/algorithms/results.h"
#include "graph/algorithms/weights.h"

#define PIECE_BYTES (2 * RD_MIB)

enum { MATRIX_SLOT = RD_FIRST_OWN_SLOT, REACHED_SLOT, PLACES_SLOT };

typedef struct {
    rd_graph_run *run;
    const rd_view *view;
    raddle_type type;
    u32 tiles;
    const rd_buffer *matrix;
    uint32_t *places, *vertices; /* each vertex's row and column in it, and each row's vertex */
    double largest_size;         /* of a finite distance */
} closure;

static raddle_status get_kernel(const closure *job, const char *name, const rd_kernel **out) {
    const rd_build build = {.precision = raddle_type_name(job->type)};
    return rd_kernel_get(job->run->device, &rd_all_pairs_sources[job->type], name, &build, out);
}

static raddle_status close_matrix(closure *job, const rd_progress *progress) {
    rd_graph_run *run = job->run;
    const int64_t side = (int64_t)job->tiles * RD_APSP_TILE, tile_count = (int64_t)job->tiles * job->tiles;
    const rd_buffer *reached, *places;
    const rd_kernel *start, *pivot, *cross, *rest;
    if (job->type == RADDLE_F64 || job->view->shape.weight_bytes == 8) RD_TRY(rd_require_f64(run, "these weights"));
    RD_TRY(rd_run_scratch(run, MATRIX_SLOT, side * side, raddle_type_bytes(job->type), &job->matrix));
    RD_TRY(rd_run_scratch(run, REACHED_SLOT, tile_count, sizeof(u32), &reached));
    RD_TRY(rd_run_scratch(run, PLACES_SLOT, run->vertices, sizeof(u32), &places));
    RD_TRY(rd_upload(run->queue, places, 0, job->places, run->vertices * (int64_t)sizeof(u32)));
    RD_TRY(get_kernel(job, "start", &start));
    RD_TRY(get_kernel(job, "close_pivot", &pivot));
    RD_TRY(get_kernel(job, "shorten_cross", &cross));
    RD_TRY(get_kernel(job, "shorten_rest", &rest));
    RD_TRY(rd_fill(run->queue, reached, 0, 0, tile_count * (int64_t)sizeof(u32)));
    RD_TRY(rd_launch(run->queue, start, side, RD_ARCS(job->view), RD_BUFFER(*places), RD_VALUE(job->tiles),
                     RD_BUFFER(*job->matrix), RD_BUFFER(*reached)));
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

typedef struct {
    int64_t finite;
    double largest_size;
    raddle_status status;
} row_facts;

/* Some rows of the matrix, on their way to the caller. */
typedef struct {
    const closure *job;
    raddle_array rows;
    double *ordered; /* room for as many */
    row_facts *facts;
    int64_t first;
} delivery;

static raddle_status give_row(const delivery *piece, int64_t row) {
    const rd_graph_run *run = piece->job->run;
    const int64_t vertex = piece->job->vertices[piece->first + row];
    const raddle_array from = rd_packed_array(piece->ordered + row * run->vertices, RADDLE_F64, 1, run->vertices);
    if (piece->ordered[row * run->vertices + vertex] < 0) return rd_fail_for_negative_cycle(run->graph, vertex);
    if (run->task->values.buffer) return rd_check_fit(&from, run->task->values.type, vertex);
    if (!run->task->values.data) return RADDLE_OK;
    const raddle_array to = rd_array_rows(&run->task->values, vertex, 1);
    return rd_array_convert(&from, &to, vertex);
}

static void deliver_row(void *context, int64_t row) {
    const delivery *piece = context;
    const closure *job = piece->job;
    const void *values = rd_array_rows(&piece->rows, row, 1).data;
    const int64_t count = job->run->vertices;
    row_facts facts = {0};
    for (int64_t vertex = 0; vertex < count; vertex++) {
        const uint32_t place = job->places[vertex];
        const double value = job->type == RADDLE_F32 ? ((const float *)values)[place] : ((const double *)values)[place];
        const double size = value < INFINITY ? fabs(value) : 0;
        piece->ordered[row * count + vertex] = value;
        facts.finite += value < INFINITY;
        if (size > facts.largest_size) facts.largest_size = size;
    }
    facts.status = give_row(piece, row);
    piece->facts[row] = facts;
}

static raddle_status deliver_pieces(closure *job, delivery *piece) {
    rd_graph_run *run = job->run;
    const int64_t most = piece->rows.rows, row_bytes = piece->rows.row_bytes;
    run->count = 0, job->largest_size = 0;
    for (; piece->first < run->vertices; piece->first += most) {
        const int64_t count = rd_min(most, run->vertices - piece->first);
        RD_TRY(rd_download(run->queue, piece->rows.data, job->matrix, piece->first * row_bytes, count * row_bytes));
        rd_pool_run(rd_device_pool(run->device), count, deliver_row, piece);
        for (int64_t row = 0; row < count; row++) {
            if (piece->facts[row].status != RADDLE_OK)
                return give_row(piece, row); /* again, for this thread's message */
            run->count += piece->facts[row].finite - 1;
            job->largest_size = fmax(job->largest_size, piece->facts[row].largest_size);
        }
    }
    return RADDLE_OK;
}

/* Of values that are wanted in a buffer, the rows from `first` on are only checked. */
static raddle_status deliver_to_host(closure *job, int64_t first) {
    const int64_t vertices = job->run->vertices, side = (int64_t)job->tiles * RD_APSP_TILE;
    delivery piece = {job, .rows = rd_packed_array(NULL, job->type, 0, side), .first = first};
    const int64_t rows = piece.rows.rows = rd_clamp(PIECE_BYTES / rd_max(piece.rows.row_bytes, 1), 1, vertices);
    piece.rows.data = rd_allocate_aligned(rows * piece.rows.row_bytes);
    piece.ordered = rd_allocate_aligned(rows * vertices * (int64_t)sizeof *piece.ordered);
    piece.facts = rd_allocate(rows, sizeof *piece.facts);
    const raddle_status status =
        piece.rows.data && piece.ordered && piece.facts ? deliver_pieces(job, &piece) : RADDLE_NO_MEMORY;
    free(piece.rows.data);
    free(piece.ordered);
    free(piece.facts);
    return status;
}

static raddle_status deliver(closure *job) {
    rd_graph_run *run = job->run;
    if (!run->task->values.buffer) return deliver_to_host(job, 0);
    const int64_t side = (int64_t)job->tiles * RD_APSP_TILE;
    const rd_found found = {job->matrix, job->type, side, run->queue->scratch[PLACES_SLOT]};
    u32 fault;
    RD_TRY(rd_convert_found(run, &found, &run->task->values, &fault));
    if (fault != RD_NO_VERTEX) RD_TRY(deliver_to_host(job, fault));
    RD_TRY(rd_run_tally(run, job->matrix, side * side, job->type == RADDLE_F32 ? RD_FINITE_F32 : RD_FINITE_F64,
                        &run->count, &job->largest_size));
    run->count -= side; /* the diagonal, which is all that is finite of the padding */
    return RADDLE_OK;
}

static bool may_use_f32(const rd_graph_run *run, const rd_view *view) {
    if (!view->facts.are_whole) return run->task->is_single && rd_longest_path(view) < FLT_MAX / 2;
    return (view->facts.least < 0 ? 2 * rd_longest_path(view) : view->facts.largest_size) < RD_EXACT_IN_F32;
}

static raddle_status order_vertices(const closure *job) {
    const rd_view *undirected;
    RD_TRY(rd_run_view(job->run, RD_EITHER_WAY, &undirected));
    RD_TRY(rd_dissect(&undirected->csr, job->places));
    for (uint32_t vertex = 0; vertex < job->run->vertices; vertex++) job->vertices[job->places[vertex]] = vertex;
    return RADDLE_OK;
}

static raddle_status find_distances(closure *job) {
    rd_graph_run *run = job->run;
    const int64_t side = (int64_t)job->tiles * RD_APSP_TILE;
    RD_TRY(rd_run_view(run, RD_OUTWARD, &job->view));
    RD_TRY(rd_check_weights_add_up(job->view));
    job->type = may_use_f32(run, job->view) ? RADDLE_F32 : RADDLE_F64;
    RD_TRY(rd_run_scratch(run, MATRIX_SLOT, side * side, sizeof(float), &job->matrix)); /* too large fails at once */
    RD_TRY(order_vertices(job));
    RD_TRY(close_matrix(job, &run->progress));
    RD_TRY(deliver(job));
    if (job->type == RADDLE_F32 && job->view->facts.are_whole && job->largest_size >= RD_EXACT_IN_F32) {
        const rd_progress waiting = rd_progress_part(&run->progress, 1, 1);
        job->type = RADDLE_F64;
        rd_run_resume(run);
        RD_TRY(close_matrix(job, &waiting));
        RD_TRY(deliver(job));
    }
    return rd_check_exact(job->view, job->largest_size);
}

raddle_status rd_find_all_pairs(rd_graph_run *run) {
    closure job = {run, .tiles = (u32)rd_divide_up(run->vertices, RD_APSP_TILE)};
    job.places = rd_allocate(run->vertices, 2 * sizeof *job.places);
    if (!job.places) return RADDLE_NO_MEMORY;
    job.vertices = job.places + run->vertices;
    const raddle_status status = find_distances(&job);
    free(job.places);
    return status;
}
