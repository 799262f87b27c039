#include <stdio.h>

#include "files.h"
#include "progress.h"
#include "report.h"
#include "team.h"

static const cli_option options[] = {{"k", 'k', "N", "clusters to find (required)"},
                                     {"rounds", 0, "N", "the most rounds to run (default: 25)"},
                                     {"seed", 0, "N", "chooses the first centroids (default: 0)"},
                                     {"spherical", 0, NULL, "keep centroids at length 1, and join by inner product"},
                                     {"output", 'o', "FILE", "write each vector's cluster in place of printing rows"},
                                     {"centroids", 0, "FILE", "write the centroids, a row for each cluster"},
                                     CLI_MEMORY_OPTION,
                                     {0}};

typedef struct {
    raddle_device *device;
    cli_file base;
    raddle_array centroids, labels;
} clustering;

static cli_outcome print_rows(const clustering *job) {
    const char *const *names = job->base.info.labels;
    printf("vector\tcluster%s\n", names ? "\tlabel" : "");
    for (int64_t row = 0; row < job->labels.rows && !ferror(stdout); row++) {
        printf("%" PRId64 "\t%" PRId64 "%s", row, ((const int64_t *)job->labels.data)[row], names ? "\t" : "");
        if (names) cli_print_cell(names[row]);
        (void)putchar('\n');
    }
    return cli_flush_rows();
}

static cli_outcome cluster(const cli_call *call, clustering *job) {
    int64_t k = 0, rounds = 0, seed = 0;
    CLI_TRY(cli_integer(call, "k", 1, INT64_MAX, &k));
    CLI_TRY(cli_integer(call, "rounds", 1, UINT32_MAX, &rounds));
    CLI_TRY(cli_integer(call, "seed", 0, INT64_MAX, &seed));
    if (!k) return cli_misuse("kmeans needs -k, the number of clusters");
    const char *output = cli_value(call, "output"), *centroids = cli_value(call, "centroids");
    const char *const paths[] = {call->operands[0], output};
    if (cli_is_leader()) CLI_TRY(cli_check_output(output, paths, 1));
    if (cli_is_leader()) CLI_TRY(cli_check_output(centroids, paths, 2));
    CLI_TRY(cli_open_device(call, &job->device));
    CLI_TRY(cli_file_open(call, call->operands[0], RADDLE_PART_BASE, &job->base));
    const raddle_array *vectors = &job->base.vectors;
    if (k > vectors->rows)
        return cli_fail("%s has %" PRId64 " vectors, too few for %" PRId64 " clusters", job->base.path, vectors->rows,
                        k);
    CLI_TRY(cli_new_array(RADDLE_F32, k, vectors->columns, "the centroids", &job->centroids));

    double objective = 0;
    const raddle_kmeans_options settings = {.size = sizeof settings,
                                            .rounds = (uint32_t)rounds,
                                            .progress = cli_progress,
                                            .seed = (uint64_t)seed,
                                            .spherical = cli_value(call, "spherical") != NULL,
                                            .objective = &objective};
    const double start = cli_seconds();
    cli_progress_begin("clustering");
    const cli_outcome outcome = cli_team_kmeans(job->device, vectors, &job->centroids, &job->labels, &settings);
    cli_progress_end();
    const double milliseconds = 1e3 * (cli_seconds() - start);
    if (outcome != CLI_OK || !cli_is_leader()) return outcome;

    if (centroids) CLI_TRY(cli_file_write(centroids, &job->centroids, NULL));
    if (output) CLI_TRY(cli_file_write(output, &job->labels, NULL));
    else if (!cli_report_is_json()) CLI_TRY(print_rows(job));
    const raddle_device_info *device = raddle_device_describe(job->device);
    cli_note("%" PRId64 " clusters of %" PRId64 " vectors on %s (%s) in %.1f ms; objective %.9g", k, vectors->rows,
             device->name, device->model, milliseconds, objective);
    cli_report_summary((cli_field[]){cli_text("device", device->name),
                                     cli_count("rows", vectors->rows),
                                     cli_count("dim", vectors->columns),
                                     cli_count("k", k),
                                     cli_number("objective", objective),
                                     cli_number("kmeans_ms", milliseconds),
                                     {0}});
    return CLI_OK;
}

static cli_outcome run(const cli_call *call) {
    clustering job = {0};
    const cli_outcome outcome = cluster(call, &job);
    free(job.centroids.data);
    free(job.labels.data);
    cli_file_close(&job.base);
    raddle_device_close(job.device);
    return outcome;
}

const cli_command cli_kmeans = {.name = "kmeans",
                                .operands = "BASE",
                                .summary = "Divide the vectors of BASE into k clusters.",
                                .least_operands = 1,
                                .most_operands = 1,
                                .options = {options, cli_text_options},
                                .run = run};
