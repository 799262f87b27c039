#include "hits.h"

#include <string.h>

/* A search of no queries has the library check their type and width, before they are read here. */
static raddle_status check_shape(const raddle_mpi_index *index, raddle_array queries) {
    queries.rows = 0;
    return of_library(raddle_index_search(index->parts->index, &queries, 1, NULL, NULL, NULL));
}

raddle_status request_read(const raddle_mpi_index *index, const raddle_array *queries,
                           const raddle_search_options *options, request *out) {
    *out = (request){0};
    REQUIRE(queries);
    TRY(read_sized(&out->queries, sizeof out->queries, queries, "raddle_array"));
    if (out->queries.buffer) return FAIL(RADDLE_INVALID, "the queries must be in host memory");
    if (out->queries.rows < 0) return FAIL(RADDLE_INVALID, "there cannot be %" PRId64 " queries", out->queries.rows);
    TRY(check_shape(index, out->queries));
    if (out->queries.rows > 0) REQUIRE(queries->data);
    TRY(read_sized(&out->options, sizeof out->options, options, "raddle_search_options"));
    out->watching = (watch){&index->all, out->options.progress, out->options.progress_context, 0, 0};
    out->options.progress = team_watch, out->options.progress_context = &out->watching;
    out->wants_computed = out->options.distances_computed;
    out->options.distances_computed = &out->just_computed;
    return RADDLE_OK;
}

raddle_status request_compare(const raddle_mpi_index *index, const request *asked) {
    const int64_t bytes = asked->queries.columns * raddle_type_bytes(asked->queries.type);
    TRY(team_expect_alike(&index->all, asked->queries.rows, "the number of queries"));
    uint64_t sum = 0;
    for (int64_t row = 0; row < asked->queries.rows; row++)
        for (int64_t at = 0; at < bytes; at += sizeof sum) {
            uint64_t word = 0;
            memcpy(&word, (const char *)rows_of(asked->queries, row, 1).data + at,
                   bytes - at < 8 ? (size_t)(bytes - at) : 8);
            sum = (sum ^ sum >> 32 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        }
    return team_expect_alike(&index->all, (int64_t)sum, "their queries' checksum");
}

raddle_array request_share(const raddle_mpi_index *index, const part *own, int64_t first, int64_t count, request *asked,
                           int64_t *skipped) {
    *skipped = count * own->from / index->all.size;
    const int64_t rows = count * own->to / index->all.size - *skipped;
    asked->computed += asked->just_computed, asked->just_computed = 0;
    asked->watching.from = asked->watching.to;
    if (count > 0) asked->watching.to += (double)count / (double)asked->queries.rows / (double)index->part_count;
    return rows_of(asked->queries, first + *skipped, rows);
}

void request_end(const raddle_mpi_index *index, request *asked) {
    asked->computed += asked->just_computed;
    MPI_Allreduce(MPI_IN_PLACE, &asked->computed, 1, MPI_INT64_T, MPI_SUM, index->all.comm);
    if (asked->wants_computed) *asked->wants_computed = asked->computed;
}
