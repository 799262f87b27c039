/* The exact graph of nearest neighbours: each vector asks for one more than k, and leaves itself out. */
#include <raddle/build.h>
#include <raddle/cluster.h>

#include "base/array.h"
#include "base/error.h"
#include "base/sizes.h"
#include "device/handles.h"
#include "search/import.h"
#include "search/results.h"
#include "search/variants.h"

#define PIECE_BYTES (96 * RD_MIB)

enum { FOUND_IDS, FOUND_DISTANCES, OTHER_IDS, OTHER_DISTANCES, LISTS };

typedef struct {
    raddle_device *device;
    raddle_array vectors;
    rd_results out;
    raddle_knn_graph_options options;
    raddle_index *index;
    int64_t length; /* of a list that has no padding */
    int64_t first, piece;
    raddle_array lists[LISTS]; /* of a piece, on the device */
} graph;

static int report_within_piece(void *context, double done) {
    const graph *job = context;
    const double rows = (double)rd_min(job->piece, job->vectors.rows - job->first);
    return job->options.progress(job->options.progress_context,
                                 ((double)job->first + done * rows) / (double)job->vectors.rows);
}

static raddle_status leave_out_selves(const graph *job, rd_queue *queue, int64_t count) {
    const rd_buffer *ids = &job->lists[OTHER_IDS].buffer->inner,
                    *distances = &job->lists[OTHER_DISTANCES].buffer->inner;
    const rd_kernel *kernel;
    RD_TRY(rd_kernel_get(job->device, &rd_leave_out_source, "leave_out_self", NULL, &kernel));
    RD_TRY(rd_launch(queue, kernel, rd_groups_for(kernel, count), RD_VALUE(job->first), RD_VALUE(count),
                     RD_VALUE(job->length), RD_BUFFER(job->lists[FOUND_IDS].buffer->inner),
                     RD_BUFFER(job->lists[FOUND_DISTANCES].buffer->inner), RD_BUFFER(*ids), RD_BUFFER(*distances)));
    return rd_results_download(&job->out, queue, job->first, count, job->length, ids, distances);
}

static raddle_status search_piece(graph *job) {
    const int64_t count = rd_min(job->piece, job->vectors.rows - job->first);
    const raddle_array queries = rd_array_rows(&job->vectors, job->first, count);
    const raddle_array ids = rd_array_rows(&job->lists[FOUND_IDS], 0, count),
                       distances = rd_array_rows(&job->lists[FOUND_DISTANCES], 0, count);
    const raddle_search_options options = {.size = sizeof options,
                                           .progress = job->options.progress ? report_within_piece : NULL,
                                           .progress_context = job};
    RD_TRY(raddle_index_search(job->index, &queries, ids.columns, &ids, &distances, &options));
    rd_queue *queue;
    RD_TRY(rd_queue_take(job->device, &queue));
    return rd_queue_return(queue, leave_out_selves(job, queue, count));
}

static raddle_status make_lists(graph *job) {
    const int64_t row_bytes = 2 * (job->length + 1) * (int64_t)(sizeof(int64_t) + sizeof(float));
    job->piece = rd_piece_rows(job->device, PIECE_BYTES, row_bytes, job->vectors.rows);
    for (int i = 0; i < LISTS; i++) {
        raddle_array *list = &job->lists[i];
        *list = rd_packed_array(NULL, i == FOUND_IDS || i == OTHER_IDS ? RADDLE_I64 : RADDLE_F32, job->piece,
                                job->length + (i < OTHER_IDS));
        RD_TRY(raddle_buffer_create(job->device, list->rows * list->row_bytes, &list->buffer));
    }
    return RADDLE_OK;
}

static raddle_status build(graph *job) {
    const raddle_index_options options = {.size = sizeof options,
                                          .dim = (uint32_t)job->vectors.columns *
                                                 (job->options.metric == RADDLE_HAMMING ? 8 : 1),
                                          .metric = job->options.metric,
                                          .storage = job->vectors.type <= RADDLE_I8 ? job->vectors.type : RADDLE_F32};
    const raddle_build_options lending = {.size = sizeof lending, .borrows = options.metric != RADDLE_HAMMING};
    job->length = rd_min(job->out.k, rd_max(job->vectors.rows - 1, 0));
    RD_TRY(make_lists(job)); /* first, so that the index is placed by the room that they leave */
    RD_TRY(raddle_index_build(job->device, &options, &job->vectors, NULL, &lending, &job->index));
    for (int64_t row = 0; row < job->vectors.rows && job->length < job->out.k; row++)
        RD_TRY(rd_results_set(&job->out, row, job->length, NULL, NULL));
    for (; job->first < job->vectors.rows && job->length; job->first += job->piece) RD_TRY(search_piece(job));
    return RADDLE_OK;
}

raddle_status raddle_knn_graph(raddle_device *device, const raddle_array *vectors, int64_t k,
                               const raddle_array *given_ids, const raddle_array *given_distances,
                               const raddle_knn_graph_options *options) {
    RD_REQUIRE_POINTER(device);
    graph job = {.device = device};
    raddle_array ids, distances;
    RD_TRY(rd_read_sized(&job.options, sizeof job.options, options, "raddle_knn_graph_options"));
    RD_TRY(rd_read_collection(device, vectors, &job.vectors));
    if (k < 1 || k > RD_MAX_ROWS)
        return rd_fail(RADDLE_INVALID, "k is %" PRId64 "; it must be from 1 to %" PRId64, k, RD_MAX_ROWS);
    RD_TRY(rd_read_result(device, given_ids, "result ids", RADDLE_I64, job.vectors.rows, k, &ids));
    RD_TRY(rd_read_result(device, given_distances, "distances", RADDLE_F32, job.vectors.rows, k, &distances));
    job.out = (rd_results){given_ids ? &ids : NULL, given_distances ? &distances : NULL, k,
                           job.options.metric == RADDLE_HAMMING ? RADDLE_L2 : (int)job.options.metric};
    const raddle_status status = build(&job);
    raddle_index_free(job.index);
    for (int i = 0; i < LISTS; i++) raddle_buffer_free(job.lists[i].buffer);
    return status;
}
