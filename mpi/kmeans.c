/* The library's k-means, with its sums taken over the ranks. */
#include "team.h"

enum { VALUES_A_PIECE = 1 << 26 };

typedef struct {
    team all;
    raddle_status agreed; /* once it is a failure, all ranks know */
} clustering;

static int sum(void *context, double *values, int64_t count) {
    clustering *job = context;
    job->agreed = team_agree(&job->all, RADDLE_OK);
    if (job->agreed == RADDLE_OK) job->agreed = team_expect_alike(&job->all, count, "k or the dimension");
    for (int64_t at = 0; at < count && job->agreed == RADDLE_OK; at += VALUES_A_PIECE)
        MPI_Allreduce(MPI_IN_PLACE, values + at, (int)(count - at < VALUES_A_PIECE ? count - at : VALUES_A_PIECE),
                      MPI_DOUBLE, MPI_SUM, job->all.comm);
    return job->agreed != RADDLE_OK;
}

static raddle_status cluster(clustering *job, raddle_device *device, const raddle_array *vectors, int64_t k,
                             const raddle_array *centroids, const raddle_array *labels,
                             const raddle_kmeans_options *given) {
    raddle_kmeans_options options;
    TRY(team_agree(&job->all, read_sized(&options, sizeof options, given, "raddle_kmeans_options")));
    TRY(team_agree(&job->all,
                   options.team ? FAIL(RADDLE_INVALID, "the ranks are the team; give no other") : RADDLE_OK));
    TRY(team_expect_alike(&job->all, options.rounds, "the rounds"));
    TRY(team_expect_alike(&job->all, (int64_t)options.seed, "the seed"));
    TRY(team_expect_alike(&job->all, options.spherical != 0, "whether the centroids are spherical"));
    const raddle_team ranks = {sizeof ranks, 0, job->all.rank, job->all.size, sum, job};
    options.team = &ranks;
    const raddle_status status = raddle_kmeans(device, vectors, k, centroids, labels, &options);
    return job->agreed != RADDLE_OK ? job->agreed : team_agree(&job->all, of_library(status));
}

raddle_status raddle_mpi_kmeans(MPI_Comm ranks, raddle_device *device, const raddle_array *vectors, int64_t k,
                                const raddle_array *centroids, const raddle_array *labels,
                                const raddle_kmeans_options *options) {
    clustering job = {0};
    TRY(team_join(ranks, &job.all));
    const raddle_status status = cluster(&job, device, vectors, k, centroids, labels, options);
    team_leave(&job.all);
    return status;
}
