/* All within a radius. Every rank gathers all matches, and sorts them. */
#include <limits.h>
#include <string.h>

#include "hits.h"

typedef struct {
    int64_t query;
    hit found;
} match;

typedef struct {
    const raddle_mpi_index *index;
    request asked;
    match *own, *all;
    int64_t own_count, total;
    int *counts; /* of each rank, and then where each starts */
    raddle_mpi_matches *result;
} search;

static raddle_status keep(search *job, const raddle_matches *matches, int64_t first, int64_t queries) {
    const int64_t *offsets = raddle_matches_offsets(matches), *ids = raddle_matches_ids(matches);
    const float *distances = raddle_matches_distances(matches);
    match *larger = reallocarray(job->own, (size_t)(job->own_count + offsets[queries] + 1), sizeof *larger);
    if (!larger) return FAIL(RADDLE_NO_MEMORY, "the matches are too many for memory");
    job->own = larger;
    for (int64_t query = 0; query < queries; query++)
        for (int64_t i = offsets[query]; i < offsets[query + 1]; i++)
            job->own[job->own_count++] = (match){first + query, hit_of(job->index->info.metric, ids[i], distances[i])};
    return RADDLE_OK;
}

static raddle_status search_parts(search *job, const raddle_array *queries, float radius,
                                  const raddle_search_options *options) {
    const raddle_mpi_index *index = job->index;
    TRY(request_read(index, queries, options, &job->asked));
    for (const part *own = index->parts; own < index->parts + index->part_count; own++) {
        int64_t first;
        const raddle_array some = request_share(index, own, 0, job->asked.queries.rows, &job->asked, &first);
        raddle_matches *matches;
        TRY(of_library(raddle_index_search_range(own->index, &some, radius, &job->asked.options, &matches)));
        const raddle_status status = keep(job, matches, first, some.rows);
        raddle_matches_free(matches);
        TRY(status);
    }
    return RADDLE_OK;
}

static raddle_status make_room(search *job) {
    if (job->total > INT_MAX)
        return FAIL(RADDLE_INVALID,
                    "there are %" PRId64 " matches, and one call gives at most %d; ask fewer queries at a time",
                    job->total, INT_MAX);
    const int64_t words = job->asked.queries.rows + 1 + job->total;
    job->counts = allocate(job->index->all.size, 2 * sizeof *job->counts);
    job->all = allocate(job->total, sizeof *job->all);
    job->result = allocate((int64_t)sizeof *job->result + 8 * words + 4 * job->total, 1);
    return job->counts && job->all && job->result ? RADDLE_OK : RADDLE_NO_MEMORY;
}

static int by_query_and_order(const void *first, const void *second) {
    const match *a = first, *b = second;
    if (a->query != b->query) return a->query < b->query ? -1 : 1;
    return precedes(b->found, a->found) - precedes(a->found, b->found);
}

static raddle_status gather(search *job, float radius) {
    const team *all = &job->index->all;
    const int64_t queries = job->asked.queries.rows;
    int32_t radius_bits;
    memcpy(&radius_bits, &radius, sizeof radius);
    TRY(request_compare(job->index, &job->asked));
    TRY(team_expect_alike(all, radius_bits, "the bits of the radius"));
    MPI_Allreduce(&job->own_count, &job->total, 1, MPI_INT64_T, MPI_SUM, all->comm);
    TRY(team_agree(all, make_room(job)));
    int *starts = job->counts + all->size;
    MPI_Allgather(&(int){(int)job->own_count}, 1, MPI_INT, job->counts, 1, MPI_INT, all->comm);
    for (int rank = 1; rank < all->size; rank++) starts[rank] = starts[rank - 1] + job->counts[rank - 1];
    MPI_Datatype type;
    MPI_Type_contiguous(sizeof(match), MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Allgatherv(job->own, (int)job->own_count, type, job->all, job->counts, starts, type, all->comm);
    MPI_Type_free(&type);
    request_end(job->index, &job->asked);

    qsort(job->all, (size_t)job->total, sizeof *job->all, by_query_and_order);
    int64_t *offsets = (int64_t *)(job->result + 1), *ids = offsets + queries + 1;
    float *distances = (float *)(ids + job->total);
    for (int64_t i = 0; i < job->total; i++) {
        offsets[job->all[i].query + 1]++;
        ids[i] = job->all[i].found.id, distances[i] = job->all[i].found.distance;
    }
    for (int64_t query = 0; query < queries; query++) offsets[query + 1] += offsets[query];
    *job->result = (raddle_mpi_matches){offsets, ids, distances};
    return RADDLE_OK;
}

raddle_status raddle_mpi_index_search_range(const raddle_mpi_index *index, const raddle_array *queries, float radius,
                                            const raddle_search_options *options, raddle_mpi_matches **out) {
    if (out) *out = NULL;
    REQUIRE(index);
    if (!out) return team_agree(&index->all, FAIL(RADDLE_INVALID, "out is NULL"));
    search job = {.index = index};
    raddle_status status = team_agree(&index->all, search_parts(&job, queries, radius, options));
    if (status == RADDLE_OK) status = gather(&job, radius);
    if (status == RADDLE_OK) *out = job.result;
    else free(job.result);
    free(job.own), free(job.all), free(job.counts);
    return status;
}

void raddle_mpi_matches_free(raddle_mpi_matches *matches) { free(matches); }
