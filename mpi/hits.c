#include "hits.h"

raddle_status request_read(const raddle_mpi_index *index, const raddle_array *queries,
                           const raddle_search_options *options, request *out) {
    *out = (request){0};
    REQUIRE(queries);
    TRY(read_sized(&out->queries, sizeof out->queries, queries, "raddle_array"));
    if (out->queries.buffer) return FAIL(RADDLE_INVALID, "the queries must be in host memory");
    if (out->queries.rows < 0) return FAIL(RADDLE_INVALID, "there cannot be %" PRId64 " queries", out->queries.rows);
    if (out->queries.rows > 0) REQUIRE(queries->data);
    TRY(read_sized(&out->options, sizeof out->options, options, "raddle_search_options"));
    out->watching = (watch){&index->all, out->options.progress, out->options.progress_context, 0, 0};
    out->options.progress = team_watch, out->options.progress_context = &out->watching;
    out->wants_computed = out->options.distances_computed;
    out->options.distances_computed = &out->just_computed;
    return RADDLE_OK;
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
