/* Lloyd's k-means. The device assigns and averages the vectors (points.h), and the host groups the labels. Every
 * step is exact or has a fixed order, so the result does not depend on the device. */
#include <math.h>

#include <raddle/cluster.h>

#include "base/array.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "base/half.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/import.h"
#include "search/kernels/keys.h"
#include "search/points.h"
#include "search/results.h"
#include "search/team.h"

enum { DEFAULT_ROUNDS = 25, LAST_REPAIRS = 8, LABELS_A_PIECE = 1 << 17 };

typedef struct {
    raddle_array vectors;
    raddle_kmeans_options options;
    rd_queue *queue;
    rd_store store; /* of the centroids */
    rd_partition partition;
    rd_points points;
    float *centroids;
    int64_t round;
    rd_team team;
    double *sizes, *sums; /* of each cluster over the team; sums only if there are others */
} kmeans;

static raddle_array centroid_array(const kmeans *job) {
    return rd_packed_array(job->centroids, RADDLE_F32, job->partition.clusters, job->vectors.columns);
}

static raddle_status take_memory(kmeans *job, raddle_device *device, int64_t k) {
    const int64_t count = job->vectors.rows;
    const raddle_index_options centroids = {.dim = (uint32_t)job->vectors.columns,
                                            .metric = job->options.spherical ? RADDLE_INNER_PRODUCT : RADDLE_L2};
    RD_TRY(rd_store_init(&job->store, device, &centroids));
    RD_TRY(rd_queue_take(device, &job->queue));
    RD_TRY(rd_partition_init(&job->partition, rd_device_pool(device), count, k));
    job->points = (rd_points){job->vectors, &job->store, &job->partition, .queue = job->queue};
    RD_TRY(rd_points_load(&job->points));
    job->centroids = rd_allocate(k * job->vectors.columns, sizeof(float));
    job->sizes = rd_allocate(k, sizeof(double));
    job->sums = rd_allocate(rd_is_alone(&job->team) ? 0 : k * job->vectors.columns, sizeof(double));
    return job->centroids && job->sizes && job->sums ? RADDLE_OK : RADDLE_NO_MEMORY;
}

static raddle_status release(kmeans *job, raddle_status status) {
    status = rd_queue_return(job->queue, status);
    rd_points_free(&job->points);
    rd_partition_free(&job->partition);
    rd_store_free(&job->store);
    free(job->centroids);
    free(job->sizes);
    free(job->sums);
    return status;
}

static void keep_on_sphere(const kmeans *job, int64_t cluster) {
    if (job->options.spherical) rd_normalise(job->centroids + cluster * job->vectors.columns, job->vectors.columns);
}

static raddle_status place_centroid(const kmeans *job, int64_t cluster, int64_t vector) {
    RD_TRY(rd_points_read(&job->points, vector, job->centroids + cluster * job->vectors.columns));
    keep_on_sphere(job, cluster);
    return RADDLE_OK;
}

static raddle_status check_centroid(const kmeans *job, int64_t cluster, int64_t vector) {
    for (int64_t j = 0; j < job->vectors.columns; j++)
        if (!isfinite(job->centroids[cluster * job->vectors.columns + j]))
            return rd_fail(RADDLE_INVALID,
                           "vector %" PRId64 " (from 0) holds NaN or infinity, which cannot be clustered",
                           job->team.first + vector);
    return RADDLE_OK;
}

/* Each cluster of one vector gets the centroid that the member with that vector has placed. */
static raddle_status share_lone_centroids(const kmeans *job) {
    const int64_t dim = job->vectors.columns, values = job->partition.clusters * dim;
    if (rd_is_alone(&job->team)) return RADDLE_OK;
    for (int64_t i = 0; i < values; i++) job->sums[i] = job->partition.sizes[i / dim] ? job->centroids[i] : 0;
    RD_TRY(rd_team_sum(&job->team, job->sums, values));
    for (int64_t i = 0; i < values; i++)
        if (job->sizes[i / dim] == 1) job->centroids[i] = (float)job->sums[i];
    return RADDLE_OK;
}

/* Knuth's selection sampling: every set of k different rows is as likely. */
static raddle_status choose_first_centroids(const kmeans *job) {
    const int64_t k = job->partition.clusters, count = job->team.total;
    const uint64_t stream = rd_mix(job->options.seed + 1);
    for (int64_t vector = 0, chosen = 0; chosen < k; vector++) {
        if (rd_mix(stream + (uint64_t)vector) % (uint64_t)(count - vector) >= (uint64_t)(k - chosen)) continue;
        const int64_t own = vector - job->team.first;
        job->sizes[chosen] = 1;
        job->partition.sizes[chosen] = own >= 0 && own < job->vectors.rows;
        if (job->partition.sizes[chosen]) {
            RD_TRY(place_centroid(job, chosen, own));
            RD_TRY(check_centroid(job, chosen, own));
        }
        chosen++;
    }
    return share_lone_centroids(job);
}

static int report_within_round(void *context, double done) {
    const kmeans *job = context;
    const double rounds = job->options.rounds + 1.0;
    return job->options.progress(job->options.progress_context, fmin(((double)job->round + done) / rounds, 1));
}

static float distance_of(const kmeans *job, int64_t vector) {
    return rd_bits_to_float(rd_distance_bits_of(job->partition.keys[vector], job->store.space.metric));
}

/* Called when some distance is not finite. */
static raddle_status name_bad_vector(const kmeans *job) {
    for (int64_t vector = 0; vector < job->vectors.rows; vector++) {
        if (isfinite(distance_of(job, vector))) continue;
        RD_TRY(place_centroid(job, 0, vector));
        RD_TRY(check_centroid(job, 0, vector));
    }
    return rd_fail(RADDLE_INVALID, "the vectors are too large to cluster: their distances overflow f32");
}

static raddle_status fetch_keys(const kmeans *job) {
    RD_TRY(rd_points_fetch_keys(&job->points));
    for (int64_t vector = 0; vector < job->vectors.rows; vector++)
        if (!isfinite(distance_of(job, vector))) return name_bad_vector(job);
    return RADDLE_OK;
}

/* Labels each vector with its nearest centroid, then fills the clusters that this left empty, and says how many. */
static raddle_status assign(kmeans *job, int64_t *refilled) {
    const raddle_array centroids = centroid_array(job);
    const rd_progress progress = rd_progress_of(job->options.progress ? report_within_round : NULL, job);
    job->store.count = 0; /* the new centroids take the old ones' room */
    RD_TRY(rd_store_add(&job->store, job->queue, &centroids, NULL, 0, &(raddle_change_options){0}));
    RD_TRY(rd_points_assign(&job->points, &progress));
    if (rd_partition_count(&job->partition) || job->round == 0) RD_TRY(fetch_keys(job));
    RD_TRY(rd_team_count(&job->team, &job->partition, job->sizes, refilled));
    return *refilled ? rd_team_fill(&job->team, &job->partition, job->sizes) : RADDLE_OK;
}

static void combine_runs(void *context, int64_t cluster) {
    const kmeans *job = context;
    const rd_partition *partition = &job->partition;
    const int64_t dim = job->vectors.columns, depth = job->store.space.depth;
    for (int64_t start = 0; start < dim; start += RD_LANES) {
        double sums[RD_LANES] = {0};
        for (int64_t run = partition->first_runs[cluster]; run < partition->first_runs[cluster + 1]; run++)
            for (int lane = 0; lane < RD_LANES; lane++)
                sums[lane] += (double)job->points.means[run * depth + start + lane] * partition->runs[run].length;
        for (int64_t j = start; j < rd_min(start + RD_LANES, dim); j++)
            if (rd_is_alone(&job->team))
                job->centroids[cluster * dim + j] = (float)(sums[j - start] / job->sizes[cluster]);
            else job->sums[cluster * dim + j] = sums[j - start];
    }
    if (rd_is_alone(&job->team)) keep_on_sphere(job, cluster);
}

static raddle_status combine_members(const kmeans *job) {
    const int64_t dim = job->vectors.columns;
    RD_TRY(rd_team_sum(&job->team, job->sums, job->partition.clusters * dim));
    for (int64_t cluster = 0; cluster < job->partition.clusters; cluster++) {
        for (int64_t i = cluster * dim; i < (cluster + 1) * dim; i++)
            job->centroids[i] = (float)(job->sums[i] / job->sizes[cluster]);
        keep_on_sphere(job, cluster);
    }
    return RADDLE_OK;
}

static raddle_status move_centroids(kmeans *job) {
    rd_partition *partition = &job->partition;
    rd_partition_group(partition);
    RD_TRY(rd_points_average(&job->points));
    rd_pool_run(rd_device_pool(job->store.device), partition->clusters, combine_runs, job);
    return rd_is_alone(&job->team) ? RADDLE_OK : combine_members(job);
}

/* True if every vector is still where the last grouping put it. A change is nearly always met at once. */
static bool has_settled(const rd_partition *partition) {
    for (int64_t cluster = 0, member = 0; cluster < partition->clusters; cluster++)
        for (u32 run = partition->first_runs[cluster]; run < partition->first_runs[cluster + 1]; run++)
            for (const int64_t end = member + partition->runs[run].length; member < end; member++)
                if (partition->labels[partition->members[member]] != cluster) return false;
    return true;
}

/* After the last round, a refilled cluster's centroid goes to its vector, which other vectors may then prefer. */
static raddle_status finish(kmeans *job, int64_t refilled) {
    for (int repair = 0; refilled; repair++) {
        for (int64_t vector = 0; vector < job->vectors.rows; vector++)
            if (job->sizes[job->partition.labels[vector]] == 1)
                RD_TRY(place_centroid(job, job->partition.labels[vector], vector));
        RD_TRY(share_lone_centroids(job));
        if (repair == LAST_REPAIRS) break; /* copies of a vector have been shared out */
        RD_TRY(assign(job, &refilled));
    }
    return fetch_keys(job);
}

static raddle_status run(kmeans *job) {
    int64_t refilled;
    RD_TRY(choose_first_centroids(job));
    RD_TRY(assign(job, &refilled));
    for (job->round = 1; job->round <= job->options.rounds; job->round++) {
        RD_TRY(move_centroids(job));
        RD_TRY(assign(job, &refilled));
        double unsettled = !has_settled(&job->partition);
        RD_TRY(rd_team_sum(&job->team, &unsettled, 1));
        if (unsettled == 0) break;
    }
    return finish(job, refilled);
}

static raddle_status write_labels(const kmeans *job, const raddle_array *labels) {
    const int64_t piece = rd_min(LABELS_A_PIECE, labels->rows);
    int64_t *wide = rd_allocate(piece, sizeof *wide);
    raddle_status status = wide ? RADDLE_OK : RADDLE_NO_MEMORY;
    for (int64_t first = 0; first < labels->rows && status == RADDLE_OK; first += piece) {
        const raddle_array some = rd_array_rows(labels, first, rd_min(piece, labels->rows - first));
        for (int64_t i = 0; i < some.rows; i++) wide[i] = job->partition.labels[first + i];
        status = rd_write_result(wide, &some);
    }
    free(wide);
    return status;
}

static raddle_status write_results(const kmeans *job, const raddle_array *centroids, const raddle_array *labels) {
    double objective = 0;
    for (int64_t vector = 0; vector < job->vectors.rows; vector++) objective += distance_of(job, vector);
    RD_TRY(rd_team_sum(&job->team, &objective, 1));
    if (centroids) RD_TRY(rd_write_result(job->centroids, centroids));
    if (labels) RD_TRY(write_labels(job, labels));
    if (job->options.objective) *job->options.objective = objective;
    return RADDLE_OK;
}

raddle_status raddle_kmeans(raddle_device *device, const raddle_array *vectors, int64_t k,
                            const raddle_array *given_centroids, const raddle_array *given_labels,
                            const raddle_kmeans_options *options) {
    RD_REQUIRE_POINTER(device);
    kmeans job = {0};
    raddle_array centroids, labels;
    RD_TRY(rd_read_sized(&job.options, sizeof job.options, options, "raddle_kmeans_options"));
    RD_TRY(rd_read_collection(device, vectors, &job.vectors));
    RD_TRY(rd_team_join(job.options.team, job.vectors.rows, &job.team));
    if (k < 1 || k > rd_min(job.team.total, RD_MAX_ROWS))
        return rd_fail(RADDLE_INVALID, "k is %" PRId64 "; it must be from 1 to the number of vectors, %" PRId64, k,
                       job.team.total);
    RD_TRY(rd_read_result(device, given_centroids, "centroids", RADDLE_F32, k, job.vectors.columns, &centroids));
    RD_TRY(rd_read_result(device, given_labels, "labels", RADDLE_I64, job.vectors.rows, 1, &labels));
    if (!job.options.rounds) job.options.rounds = DEFAULT_ROUNDS;

    const uint64_t mode = rd_float_mode_enter();
    raddle_status status = take_memory(&job, device, k);
    if (status == RADDLE_OK) status = run(&job);
    if (status == RADDLE_OK)
        status = write_results(&job, given_centroids ? &centroids : NULL, given_labels ? &labels : NULL);
    rd_float_mode_leave(mode);
    return release(&job, status);
}
