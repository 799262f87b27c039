/* The program's calls of libraddle_mpi. Each rank takes its share of the rows, and touches no others. */
#include <string.h>

#include "files.h"
#include "job.h"

static cli_outcome outcome_of(raddle_status status) {
    if (status == RADDLE_OK) return CLI_OK;
    return status == RADDLE_CANCELLED ? CLI_FAILED : cli_fail("%s", raddle_mpi_last_error());
}

#define TOGETHER(step, call) (cli_job_goes_on(step) == CLI_OK ? outcome_of(call) : CLI_FAILED)

static raddle_array share_of(const raddle_array *all) {
    const int64_t first = all->rows * cli_rank() / cli_ranks();
    return cli_rows(all, first, all->rows * (cli_rank() + 1) / cli_ranks() - first);
}

cli_outcome cli_team_device(const char *name, const raddle_device_options *options, raddle_device **out) {
    CLI_TRY(cli_job_goes_on(CLI_STARTING));
    const raddle_status status = raddle_mpi_device_open(MPI_COMM_WORLD, name, options, out);
    return status == RADDLE_INVALID && name ? cli_misuse("%s", raddle_mpi_last_error()) : outcome_of(status);
}

/* A rank with another file of that name would have a share that does not fit the others'. */
static cli_outcome check_rows(const raddle_array *vectors) {
    int64_t most = vectors->rows;
    CLI_TRY(cli_team_most(&most));
    return most == vectors->rows
               ? CLI_OK
               : cli_fail("this rank sees %" PRId64 " vectors, and another %" PRId64, vectors->rows, most);
}

static void append(void *end, const char *data, int64_t bytes) {
    *(char **)end = mempcpy(*(char **)end, data, (size_t)bytes);
}

cli_outcome cli_team_kmeans(raddle_device *device, const raddle_array *vectors, const raddle_array *centroids,
                            raddle_array *labels, const raddle_kmeans_options *options) {
    CLI_TRY(check_rows(vectors));
    const raddle_array own = share_of(vectors);
    CLI_TRY(cli_new_array(RADDLE_I64, cli_is_leader() ? vectors->rows : own.rows, 1, "the clusters", labels));
    const raddle_array own_labels = cli_rows(labels, 0, own.rows);
    CLI_TRY(TOGETHER(CLI_CLUSTERING, raddle_mpi_kmeans(MPI_COMM_WORLD, device, &own, centroids->rows, centroids,
                                                       &own_labels, options)));
    const int64_t bytes = own.rows * (int64_t)sizeof(int64_t);
    char *end = (char *)labels->data + bytes;
    return cli_team_collect(labels->data, bytes, append, &end);
}

static cli_outcome build(raddle_device *device, const raddle_index_options *kind, const raddle_array *vectors,
                         const raddle_array *ids, const raddle_build_options *options, raddle_mpi_index **out) {
    CLI_TRY(check_rows(vectors));
    const raddle_array own = share_of(vectors), own_ids = ids ? share_of(ids) : own;
    raddle_index_options own_kind = *kind;
    own_kind.capacity = own.rows;
    return TOGETHER(CLI_BUILDING, raddle_mpi_index_build(MPI_COMM_WORLD, device, &own_kind, &own, ids ? &own_ids : NULL,
                                                         options, out));
}

static cli_outcome open_shards(raddle_device *device, const char *path, const raddle_index_open_options *options,
                               raddle_mpi_index **out) {
    return TOGETHER(CLI_OPENING, raddle_mpi_index_open(MPI_COMM_WORLD, device, path, options, out));
}

static cli_outcome save(const raddle_mpi_index *index, const char *path, const raddle_index_save_options *options) {
    return TOGETHER(CLI_SAVING, raddle_mpi_index_save(index, path, options));
}

static cli_outcome describe(const raddle_mpi_index *index, raddle_index_info *info) {
    return outcome_of(raddle_mpi_index_describe(index, info));
}

static cli_outcome configure(raddle_mpi_index *index, const raddle_search_settings *settings) {
    return TOGETHER(CLI_CONFIGURING, raddle_mpi_index_configure(index, settings));
}

static cli_outcome search(const raddle_mpi_index *index, const raddle_array *queries, int64_t k,
                          const raddle_array *ids, const raddle_array *distances,
                          const raddle_search_options *options) {
    return TOGETHER(CLI_SEARCHING, raddle_mpi_index_search(index, queries, k, ids, distances, options));
}

static void release_matches(void *matches) { raddle_mpi_matches_free(matches); }

static cli_outcome search_range(const raddle_mpi_index *index, const raddle_array *queries, float radius,
                                const raddle_search_options *options, cli_matches *out) {
    raddle_mpi_matches *found;
    CLI_TRY(TOGETHER(CLI_RANGING, raddle_mpi_index_search_range(index, queries, radius, options, &found)));
    *out = (cli_matches){found->offsets, found->ids, found->distances, found, release_matches};
    return CLI_OK;
}

static const cli_shard_calls calls = {build,     open_shards, save,         describe,
                                      configure, search,      search_range, cli_job_free_at_end};
const cli_shard_calls *const cli_shards = &calls;
