/* The exact graph of nearest neighbours: each vector asks for one more than k, and leaves itself out. */
#include <string.h>

#include <raddle/build.h>
#include <raddle/cluster.h>

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/import.h"

enum { RESULTS_A_PIECE = 1 << 22 };

typedef struct {
    raddle_array vectors, ids, distances; /* a result that is not wanted has no data */
    int64_t k;
    raddle_knn_graph_options options;
    raddle_index *index;
    int64_t first, piece;
    int64_t *found_ids;
    float *found_distances;
} graph;

static int report_within_piece(void *context, double done) {
    const graph *job = context;
    const double rows = (double)rd_min(job->piece, job->vectors.rows - job->first);
    return job->options.progress(job->options.progress_context,
                                 ((double)job->first + done * rows) / (double)job->vectors.rows);
}

static void copy_but_one(const raddle_array *to, int64_t row, const void *from, int64_t left_out) {
    if (!to->data) return;
    const int64_t size = raddle_type_bytes(to->type);
    char *target = (char *)to->data + row * to->row_bytes;
    memcpy(target, from, (size_t)(left_out * size));
    memcpy(target + left_out * size, (const char *)from + (left_out + 1) * size,
           (size_t)((to->columns - left_out) * size));
}

/* A vector need not be among its own nearest: copies with lower numbers, or longer vectors under the inner product,
 * can crowd it out. The last result is then the one to leave out. */
static raddle_status search_piece(graph *job) {
    const int64_t count = rd_min(job->piece, job->vectors.rows - job->first), width = job->k + 1;
    const raddle_array queries = rd_array_rows(&job->vectors, job->first, count);
    const raddle_array ids = raddle_host_array(job->found_ids, RADDLE_I64, count, width);
    const raddle_array distances = raddle_host_array(job->found_distances, RADDLE_F32, count, width);
    const raddle_search_options options = {.size = sizeof options,
                                           .progress = job->options.progress ? report_within_piece : NULL,
                                           .progress_context = job};
    RD_TRY(raddle_index_search(job->index, &queries, width, &ids, &distances, &options));
    for (int64_t query = 0; query < count; query++) {
        int64_t self = 0;
        while (self < job->k && job->found_ids[query * width + self] != job->first + query) self++;
        copy_but_one(&job->ids, job->first + query, job->found_ids + query * width, self);
        copy_but_one(&job->distances, job->first + query, job->found_distances + query * width, self);
    }
    return RADDLE_OK;
}

static raddle_status build(raddle_device *device, graph *job) {
    const raddle_index_options options = {.size = sizeof options,
                                          .dim = (uint32_t)job->vectors.columns *
                                                 (job->options.metric == RADDLE_HAMMING ? 8 : 1),
                                          .metric = job->options.metric,
                                          .storage = job->vectors.type <= RADDLE_I8 ? job->vectors.type : RADDLE_F32};
    job->piece = rd_max(rd_min(RESULTS_A_PIECE / (job->k + 1), job->vectors.rows), 1);
    job->found_ids = rd_allocate(job->piece * (job->k + 1), sizeof *job->found_ids);
    job->found_distances = rd_allocate(job->piece * (job->k + 1), sizeof *job->found_distances);
    if (!job->found_ids || !job->found_distances) return RADDLE_NO_MEMORY;
    if (job->vectors.buffer) {
        RD_TRY(raddle_index_create(device, &options, &job->index));
        RD_TRY(raddle_index_add(job->index, &job->vectors, NULL, NULL));
    } else {
        const raddle_build_options lending = {.size = sizeof lending, .borrows = options.metric != RADDLE_HAMMING};
        RD_TRY(raddle_index_build(device, &options, &job->vectors, NULL, &lending, &job->index));
    }
    for (; job->first < job->vectors.rows; job->first += job->piece) RD_TRY(search_piece(job));
    return RADDLE_OK;
}

raddle_status raddle_knn_graph(raddle_device *device, const raddle_array *vectors, int64_t k, const raddle_array *ids,
                               const raddle_array *distances, const raddle_knn_graph_options *options) {
    RD_REQUIRE_POINTER(device);
    graph job = {.k = k};
    RD_TRY(rd_read_sized(&job.options, sizeof job.options, options, "raddle_knn_graph_options"));
    RD_TRY(rd_read_collection(device, vectors, &job.vectors));
    if (k < 1 || k > RD_MAX_ROWS)
        return rd_fail(RADDLE_INVALID, "k is %" PRId64 "; it must be from 1 to %" PRId64, k, RD_MAX_ROWS);
    if (ids) RD_TRY(rd_array_read_result(ids, "result ids", RADDLE_I64, job.vectors.rows, k, &job.ids));
    if (distances)
        RD_TRY(rd_array_read_result(distances, "distances", RADDLE_F32, job.vectors.rows, k, &job.distances));
    const raddle_status status = build(device, &job);
    raddle_index_free(job.index);
    free(job.found_ids);
    free(job.found_distances);
    return status;
}
