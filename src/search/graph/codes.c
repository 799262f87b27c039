#include "search/graph/codes.h"

#include <math.h>

#include "base/float_mode.h"
#include "base/memory.h"

#define PIECE_BYTES (16 * RD_MIB)

#define STRAY_SQUARED 256 /* times the median */
#define FAR_SQUARED 64    /* in a frame, where a typical row has a length of 1 or 2 */

enum { SAMPLE = 255, LARGEST_UNIT_EXPONENT = 120 };

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The mean of the middle of the values, which no outlier can move. It sorts them. */
static double typical(double *values, int count, double if_none) {
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    const int trimmed = (count + 13) / 16;
    double sum = 0;
    for (int i = trimmed; i < count - trimmed; i++) sum += values[i];
    return count ? sum / (count - 2 * trimmed) : if_none;
}

static int finite_column(const float *sample, int rows, int64_t depth, int j, double *values) {
    int finite = 0;
    for (int row = 0; row < rows; row++)
        if (isfinite(sample[row * depth + j])) values[finite++] = sample[row * depth + j];
    return finite;
}

static double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return count ? values[count / 2] : 0;
}

static double square_between(const rd_graph *graph, const float *row, const float *centre) {
    double square = 0;
    for (int j = 0; j < graph->dim; j++) square += pow((double)row[j] - centre[j], 2);
    return square;
}

/* A centre between two distant groups would suit neither, so rows far from the greater part become NaN. */
static void blank_strays(const rd_graph *graph, float *sample, int rows, int64_t depth, float *middle) {
    double values[SAMPLE];
    for (int j = 0; j < graph->dim; j++)
        middle[j] = (float)median(values, finite_column(sample, rows, depth, j, values));
    int usable = 0;
    for (int row = 0; row < rows; row++) {
        values[usable] = square_between(graph, sample + row * depth, middle);
        usable += isnormal(values[usable]) != 0;
    }
    const double limit = STRAY_SQUARED * median(values, usable);
    for (int row = 0; row < rows; row++)
        if (square_between(graph, sample + row * depth, middle) > limit)
            for (int j = 0; j < graph->dim; j++) sample[row * depth + j] = NAN;
}

static void fit(rd_graph *graph, float *sample, int rows, int64_t depth, float *centre) {
    double values[SAMPLE];
    blank_strays(graph, sample, rows, depth, centre);
    for (int j = 0; j < graph->dim; j++)
        centre[j] = (float)typical(values, finite_column(sample, rows, depth, j, values), 0);
    int usable = 0;
    double reach = 0;
    for (int row = 0; row < rows; row++) {
        const double square = square_between(graph, sample + row * depth, centre);
        if (isnormal(square)) values[usable++] = ilogb(sqrt(square));
    }
    for (int j = 0; j < graph->dim; j++) reach = fabsf(centre[j]) > reach ? fabsf(centre[j]) : reach;
    /* A typical row gets a length near 1, unless the centre would then be out of range. */
    const double exponent = fmax(typical(values, usable, 0), reach > 0 ? logb(reach) - 30 : -INFINITY);
    graph->unit = ldexpf(1, -(int)rd_clamp((int64_t)exponent, -LARGEST_UNIT_EXPONENT, LARGEST_UNIT_EXPONENT));
    for (int j = 0; j < graph->dim; j++) centre[j] *= graph->unit;
}

static raddle_status download_sample(const rd_graph *graph, rd_queue *queue, const rd_row_source *source,
                                     const rd_shuffle *order, int rows, float *sample) {
    const int64_t depth = rd_graph_shape_of(graph).depth, row_bytes = depth * (int64_t)sizeof *sample;
    const rd_buffer *read = &queue->scratch[RD_GRAPH_SLOT_VECTORS];
    RD_TRY(rd_queue_reserve_slot(queue, RD_GRAPH_SLOT_VECTORS, row_bytes));
    for (int row = 0; row < rows; row++) {
        RD_TRY(source->read(source->context, queue, rd_shuffled(order, row), 1, read));
        RD_TRY(rd_download(queue, sample + row * depth, read, 0, row_bytes));
    }
    return RADDLE_OK;
}

static bool are_far_apart(const rd_graph *graph, const float *centre, const float *old_centre, float old_unit) {
    double square = 0;
    for (int j = 0; j < graph->dim; j++) square += pow(centre[j] - (double)old_centre[j] / old_unit * graph->unit, 2);
    return !(square < FAR_SQUARED);
}

/* `room` holds the new centre, the old one and the sample. */
static raddle_status fit_frame(rd_graph *draft, rd_queue *queue, const rd_row_source *source, const rd_shuffle *rows,
                               float *room, bool *has_moved) {
    const int64_t depth = rd_graph_shape_of(draft).depth, bytes = depth * (int64_t)sizeof *room;
    const int sampled = (int)rd_min(rows->count, SAMPLE);
    const float old_unit = draft->unit;
    rd_buffer *stored = &draft->arrays[RD_GRAPH_CENTRE];
    const bool had_frame = stored->bytes > 0;
    if (had_frame) RD_TRY(rd_download(queue, room + depth, stored, 0, bytes));
    RD_TRY(download_sample(draft, queue, source, rows, sampled, room + 2 * depth));
    const uint64_t mode = rd_float_mode_enter();
    fit(draft, room + 2 * depth, sampled, depth, room);
    *has_moved = had_frame && are_far_apart(draft, room, room + depth, old_unit);
    rd_float_mode_leave(mode);
    draft->framed = rows->count;
    RD_TRY(rd_buffer_create(draft->device, bytes, 1, stored));
    return rd_upload(queue, stored, 0, room, bytes);
}

raddle_status rd_graph_reframe(rd_graph *draft, rd_queue *queue, const rd_row_source *source, const rd_shuffle *rows,
                               bool *has_moved) {
    const rd_graph_shape shape = rd_graph_shape_of(draft);
    float *room = rd_allocate((2 + rd_min(rows->count, SAMPLE)) * shape.depth, sizeof(float));
    const raddle_status status = room ? fit_frame(draft, queue, source, rows, room, has_moved) : RADDLE_NO_MEMORY;
    free(room);
    RD_TRY(status);
    RD_TRY(rd_buffer_create(draft->device, draft->count, shape.record_bytes, &draft->arrays[RD_GRAPH_RECORDS]));
    return rd_graph_encode_rows(draft, queue, source, 0);
}

static raddle_status encode(const rd_graph *graph, rd_queue *queue, i32 are_rows, const rd_buffer *vectors,
                            int64_t first, int64_t count, const rd_buffer *records, int64_t first_record) {
    const rd_graph_shape shape = rd_graph_shape_of(graph);
    const rd_kernel *kernel;
    RD_TRY(rd_kernel_get(graph->device, &rd_graph_encode_source, "encode", NULL, &kernel));
    return rd_launch(queue, kernel, rd_divide_up(count, RD_ENCODE_ROWS), RD_VALUE(shape), RD_VALUE(are_rows),
                     RD_VALUE(first), RD_VALUE(first_record), RD_VALUE(count), RD_BUFFER(*vectors),
                     RD_BUFFER(graph->arrays[RD_GRAPH_CENTRE]), RD_BUFFER(*records));
}

raddle_status rd_graph_encode_rows(const rd_graph *graph, rd_queue *queue, const rd_row_source *source, int64_t first) {
    const int64_t row_bytes = rd_graph_shape_of(graph).depth * (int64_t)sizeof(float);
    const int64_t piece = rd_piece_rows(queue->device, PIECE_BYTES, row_bytes, graph->count - first);
    const rd_buffer *read = &queue->scratch[RD_GRAPH_SLOT_VECTORS];
    RD_TRY(rd_queue_reserve_slot(queue, RD_GRAPH_SLOT_VECTORS, piece * row_bytes));
    for (; first < graph->count; first += piece) {
        const int64_t count = rd_min(piece, graph->count - first);
        RD_TRY(source->read(source->context, queue, first, count, read));
        RD_TRY(encode(graph, queue, true, read, 0, count, &graph->arrays[RD_GRAPH_RECORDS], first));
    }
    return RADDLE_OK;
}

raddle_status rd_graph_encode_queries(const rd_graph *graph, rd_queue *queue, const rd_buffer *queries, int64_t first,
                                      int64_t count) {
    RD_TRY(rd_queue_reserve_slot(queue, RD_GRAPH_SLOT_VECTORS, count * rd_graph_shape_of(graph).record_bytes));
    return encode(graph, queue, false, queries, first, count, &queue->scratch[RD_GRAPH_SLOT_VECTORS], 0);
}
