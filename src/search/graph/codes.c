#include "search/graph/codes.h"

#include <math.h>

#include "base/float_mode.h"
#include "base/memory.h"

#define PIECE_BYTES (16 * RD_MIB)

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

static void fit(rd_graph *graph, const float *sample, int rows, int64_t depth, float *centre) {
    double values[SAMPLE];
    for (int j = 0; j < graph->dim; j++) {
        int finite = 0;
        for (int row = 0; row < rows; row++)
            if (isfinite(sample[row * depth + j])) values[finite++] = sample[row * depth + j];
        centre[j] = (float)typical(values, finite, 0);
    }
    int usable = 0;
    double reach = 0;
    for (int row = 0; row < rows; row++) {
        double square = 0;
        for (int j = 0; j < graph->dim; j++) square += pow((double)sample[row * depth + j] - centre[j], 2);
        if (isnormal(square)) values[usable++] = ilogb(sqrt(square));
    }
    for (int j = 0; j < graph->dim; j++) reach = fmax(reach, fabsf(centre[j]));
    /* A typical row gets a length near 1, unless the centre would then be out of range. */
    const double exponent = fmax(typical(values, usable, 0), reach > 0 ? logb(reach) - 30 : -INFINITY);
    graph->unit = ldexpf(1, -(int)rd_clamp((int64_t)exponent, -LARGEST_UNIT_EXPONENT, LARGEST_UNIT_EXPONENT));
    for (int j = 0; j < graph->dim; j++) centre[j] *= graph->unit;
}

static raddle_status download_sample(const rd_graph *graph, rd_queue *queue, const rd_row_source *source, int rows,
                                     float *sample) {
    const int64_t depth = rd_graph_shape_of(graph).depth, row_bytes = depth * (int64_t)sizeof *sample;
    const rd_shuffle order = rd_shuffle_of(NULL, 0, graph->count, graph->seed);
    const rd_buffer *read = &queue->scratch[RD_GRAPH_SLOT_VECTORS];
    RD_TRY(rd_queue_reserve_slot(queue, RD_GRAPH_SLOT_VECTORS, row_bytes));
    for (int row = 0; row < rows; row++) {
        RD_TRY(source->read(source->context, queue, rd_shuffled(&order, row), 1, read));
        RD_TRY(rd_download(queue, sample + row * depth, read, 0, row_bytes));
    }
    return RADDLE_OK;
}

raddle_status rd_graph_fit_frame(rd_graph *graph, rd_queue *queue, const rd_row_source *source) {
    const int64_t rows = rd_min(graph->count, SAMPLE), depth = rd_graph_shape_of(graph).depth;
    rd_buffer *stored = &graph->arrays[RD_GRAPH_CENTRE];
    RD_TRY(rd_buffer_create(graph->device, depth, sizeof(float), stored));
    float *centre = rd_allocate((1 + rows) * depth, sizeof(float));
    if (!centre) return RADDLE_NO_MEMORY;
    raddle_status status = download_sample(graph, queue, source, (int)rows, centre + depth);
    if (status == RADDLE_OK) {
        const uint64_t mode = rd_float_mode_enter();
        fit(graph, centre + depth, (int)rows, depth, centre);
        rd_float_mode_leave(mode);
        graph->framed = graph->count;
        status = rd_upload(queue, stored, 0, centre, stored->bytes);
    }
    free(centre);
    return status;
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
    const int64_t piece = rd_min(PIECE_BYTES / row_bytes, graph->count - first);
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
