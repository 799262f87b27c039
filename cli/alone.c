/* A team of one. */
#include "team.h"

const char cli_program[] = "raddle";
const cli_shard_calls *const cli_shards = NULL;

int cli_rank(void) { return 0; }
int cli_ranks(void) { return 1; }

cli_outcome cli_team_device(const char *name, const raddle_device_options *options, raddle_device **out) {
    const raddle_status status = raddle_device_open(name, options, out);
    return status == RADDLE_INVALID && name ? cli_misuse("%s", raddle_last_error()) : cli_library(status);
}

cli_outcome cli_team_most(int64_t *value) { /* NOLINT(readability-non-const-parameter) */
    (void)value;
    return CLI_OK;
}

cli_outcome cli_team_collect(const void *data, int64_t bytes, cli_take_fn *take, void *context) {
    (void)data, (void)bytes, (void)take, (void)context;
    return CLI_OK;
}

cli_outcome cli_team_pass_notes(bool are_wanted) {
    (void)are_wanted;
    return CLI_OK;
}

cli_outcome cli_team_kmeans(raddle_device *device, const raddle_array *vectors, const raddle_array *centroids,
                            raddle_array *labels, const raddle_kmeans_options *options) {
    CLI_TRY(cli_new_array(RADDLE_I64, vectors->rows, 1, "the clusters", labels));
    return cli_library(raddle_kmeans(device, vectors, centroids->rows, centroids, labels, options));
}
