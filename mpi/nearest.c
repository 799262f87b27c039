/* The k nearest. Each query's list is one element of a reduction whose operation is a merge. */
#include <limits.h>
#include <math.h>
#include <string.h>

#include "hits.h"

enum { HITS_A_PIECE = 1 << 22 };

typedef struct {
    const raddle_mpi_index *index;
    request asked;
    raddle_array ids, distances; /* the caller's; one that is not wanted has no data */
    int64_t k, length, piece;    /* results past `length` can only be padding */
    hit *best, *row;
    int64_t *found_ids;
    float *found_distances;
} search;

/* Keeps the best `length` of both in `into`, working from the back so that it needs no room. */
static void merge(const hit *from, hit *into, int64_t length) {
    int64_t taken = 0, kept = 0;
    while (taken + kept < length)
        if (precedes(from[taken], into[kept])) taken++;
        else kept++;
    while (taken > 0) {
        hit *last = &into[taken + kept - 1];
        *last = kept > 0 && precedes(from[taken - 1], into[kept - 1]) ? into[--kept] : from[--taken];
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the types */
static void merge_lists(void *from, void *into, int *count, MPI_Datatype *type) {
    int bytes;
    MPI_Type_size(*type, &bytes);
    const int64_t length = bytes / (int64_t)sizeof(hit);
    for (int64_t list = 0; list < *count; list++)
        merge((const hit *)from + list * length, (hit *)into + list * length, length);
}

static raddle_status read_result(const search *job, const raddle_array *given, raddle_type type, const char *what,
                                 raddle_array *out) {
    TRY(read_sized(out, sizeof *out, given, "raddle_array"));
    if (out->row_bytes && out->row_bytes / raddle_type_bytes(type) < job->k)
        return FAIL(RADDLE_INVALID, "the rows of the %s overlap", what);
    if (!given || (out->type == type && out->rows == job->asked.queries.rows && out->columns == job->k &&
                   !out->buffer && (out->data || !out->rows)))
        return RADDLE_OK;
    return FAIL(RADDLE_INVALID, "the %s must be %" PRId64 " by %" PRId64 " of %s, in host memory", what,
                job->asked.queries.rows, job->k, raddle_type_name(type));
}

static raddle_status prepare(search *job, const raddle_array *queries, const raddle_array *ids,
                             const raddle_array *distances, const raddle_search_options *options) {
    if (job->k < 1) return FAIL(RADDLE_INVALID, "k is %" PRId64 "; it must be at least 1", job->k);
    TRY(request_read(job->index, queries, options, &job->asked));
    TRY(read_result(job, ids, RADDLE_I64, "result ids", &job->ids));
    TRY(read_result(job, distances, RADDLE_F32, "distances", &job->distances));
    job->length = job->k <= job->index->info.count ? job->k : job->index->info.count + 1;
    if (job->length > INT_MAX / (int64_t)sizeof(hit))
        return FAIL(RADDLE_INVALID, "k is %" PRId64 "; over several ranks it is at most %zu", job->k,
                    INT_MAX / sizeof(hit));
    job->piece = HITS_A_PIECE / job->length + 1;
    const int64_t hits = job->length * (job->piece < job->asked.queries.rows ? job->piece : job->asked.queries.rows);
    job->best = allocate(hits, sizeof *job->best);
    job->row = allocate(job->length, sizeof *job->row);
    job->found_ids = allocate(hits, sizeof *job->found_ids);
    job->found_distances = allocate(hits, sizeof *job->found_distances);
    return job->best && job->row && job->found_ids && job->found_distances ? RADDLE_OK : RADDLE_NO_MEMORY;
}

static hit padding(raddle_metric metric) { return (hit){RADDLE_NO_ID, hit_of(metric, 0, INFINITY).order, INFINITY}; }

static raddle_status search_parts(search *job, int64_t first, int64_t count) {
    const raddle_mpi_index *index = job->index;
    const int64_t length = job->length;
    for (int64_t i = 0; i < count * length; i++) job->best[i] = padding(index->info.metric);
    for (const part *own = index->parts; own < index->parts + index->part_count; own++) {
        int64_t skipped;
        const raddle_array queries = request_share(index, own, first, count, &job->asked, &skipped);
        const raddle_array ids = raddle_host_array(job->found_ids, RADDLE_I64, queries.rows, length),
                           distances = raddle_host_array(job->found_distances, RADDLE_F32, queries.rows, length);
        TRY(of_library(raddle_index_search(own->index, &queries, length, &ids, &distances, &job->asked.options)));
        for (int64_t query = 0, at = 0; query < queries.rows; query++) {
            for (int64_t i = 0; i < length; i++, at++)
                job->row[i] = hit_of(index->info.metric, job->found_ids[at], job->found_distances[at]);
            merge(job->row, job->best + (skipped + query) * length, length);
        }
    }
    return RADDLE_OK;
}

static void write_results(const search *job, int64_t first, int64_t count) {
    for (int64_t query = 0; query < count; query++) {
        char *ids = job->ids.data ? rows_of(job->ids, first + query, 1).data : NULL;
        char *distances = job->distances.data ? rows_of(job->distances, first + query, 1).data : NULL;
        for (int64_t i = 0; i < job->k; i++) {
            const hit found = i < job->length ? job->best[query * job->length + i] : padding(job->index->info.metric);
            if (ids) memcpy(ids + i * sizeof found.id, &found.id, sizeof found.id);
            if (distances) memcpy(distances + i * sizeof(float), &found.distance, sizeof(float));
        }
    }
}

static raddle_status search_pieces(search *job) {
    const team *all = &job->index->all;
    const int64_t queries = job->asked.queries.rows;
    TRY(request_compare(job->index, &job->asked));
    TRY(team_expect_alike(all, job->k, "k"));
    MPI_Datatype list;
    MPI_Op merging;
    MPI_Type_contiguous((int)(job->length * sizeof(hit)), MPI_BYTE, &list);
    MPI_Type_commit(&list);
    MPI_Op_create(merge_lists, true, &merging);
    raddle_status status = RADDLE_OK;
    for (int64_t first = 0; first < queries; first += job->piece) {
        const int64_t count = job->piece < queries - first ? job->piece : queries - first;
        status = team_agree(all, search_parts(job, first, count));
        if (status != RADDLE_OK) break;
        MPI_Allreduce(MPI_IN_PLACE, job->best, (int)count, list, merging, all->comm);
        write_results(job, first, count);
    }
    MPI_Op_free(&merging);
    MPI_Type_free(&list);
    request_end(job->index, &job->asked);
    return status;
}

raddle_status raddle_mpi_index_search(const raddle_mpi_index *index, const raddle_array *queries, int64_t k,
                                      const raddle_array *ids, const raddle_array *distances,
                                      const raddle_search_options *options) {
    REQUIRE(index);
    search job = {.index = index, .k = k};
    raddle_status status = team_agree(&index->all, prepare(&job, queries, ids, distances, options));
    if (status == RADDLE_OK) status = search_pieces(&job);
    free(job.best), free(job.row), free(job.found_ids), free(job.found_distances);
    return status;
}
