/* k-means and the graph of nearest neighbours. */
#include <stdlib.h>

#include "base/sizes.h"
#include "support/harness.h"
#include "support/oracle.h"
#include "support/random.h"

typedef struct {
    raddle_status status;
    float *centroids;
    int64_t *labels;
    double objective;
} clusters;

static clusters cluster_on(raddle_device *where, const collection *data, int64_t k, uint32_t rounds, uint64_t seed) {
    clusters out = {RADDLE_OK, zeroed(k * data->dim, sizeof(float)), zeroed(data->count, sizeof(int64_t)), 0};
    const raddle_array vectors = raddle_host_array(data->vectors, RADDLE_F32, data->count, data->dim);
    const raddle_array centroids = raddle_host_array(out.centroids, RADDLE_F32, k, data->dim);
    const raddle_array labels = raddle_host_array(out.labels, RADDLE_I64, data->count, 1);
    const raddle_kmeans_options options = {.size = sizeof options,
                                           .rounds = rounds,
                                           .seed = seed,
                                           .spherical = data->metric == RADDLE_INNER_PRODUCT,
                                           .objective = &out.objective};
    out.status = raddle_kmeans(where, &vectors, k, &centroids, &labels, &options);
    return out;
}

static raddle_status discard(clusters found) {
    free(found.centroids);
    free(found.labels);
    return found.status;
}

static collection gaussian(raddle_metric metric, int64_t count, int dim, float offset) {
    uint64_t seed = (uint64_t)count;
    const collection data = {metric, dim, count, zeroed(count * dim, sizeof(float)), NULL};
    for (int64_t i = 0; i < count * dim; i++) data.vectors[i] = random_normal(&seed) + offset;
    return data;
}

/* No cluster is empty, no centroid is nearer than a vector's own, and the objective is the sum of those distances. */
static void expect_consistent(const collection *data, int64_t k, clusters found, bool ties_go_to_the_first) {
    OK(found.status);
    int64_t *sizes = zeroed(k, sizeof *sizes);
    const float sign = data->metric == RADDLE_L2 ? 1 : -1;
    double objective = 0;
    for (int64_t row = 0; row < data->count; row++) {
        const float *vector = data->vectors + row * data->dim;
        const int64_t label = found.labels[row];
        assert_in_range(label, 0, k - 1);
        const float own = oracle_distance(data->metric, data->dim, vector, found.centroids + label * data->dim);
        for (int64_t other = 0; other < k; other++) {
            const float theirs = oracle_distance(data->metric, data->dim, vector, found.centroids + other * data->dim);
            assert_true(sign * own <= sign * theirs && (own != theirs || label <= other || !ties_go_to_the_first));
        }
        sizes[label]++;
        objective += own;
    }
    for (int64_t cluster = 0; cluster < k; cluster++) assert_true(sizes[cluster] > 0);
    assert_true(found.objective == objective);
    free(sizes);
}

TEST(labels_are_the_nearest_centroids_and_rounds_only_improve_them) {
    static const int shapes[][3] = {{1, 1, 1}, {50, 3, 50}, {900, 40, 7}, {1500, 5, 600}};
    for (int shape = 0; shape < RD_COUNT(shapes); shape++)
        for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_INNER_PRODUCT; metric++) {
            const collection data = gaussian(metric, shapes[shape][0], shapes[shape][1], 0.5F);
            const int64_t k = shapes[shape][2];
            const clusters early = cluster_on(device, &data, k, 1, 0), late = cluster_on(device, &data, k, 6, 0);
            expect_consistent(&data, k, early, true);
            expect_consistent(&data, k, late, true);
            if (k < data.count)
                assert_true(metric == RADDLE_L2 ? late.objective < early.objective : late.objective > early.objective);
            for (int64_t i = 0; i < k && metric == RADDLE_INNER_PRODUCT; i++) {
                const float *centroid = late.centroids + i * data.dim;
                assert_true(fabsf(oracle_distance(metric, data.dim, centroid, centroid) - 1) < 1e-6F);
            }
            discard(early), discard(late), free(data.vectors);
        }
}

/* A plain f32 sum would be off by whole units here. */
TEST(settled_centroids_are_the_means_even_at_a_large_offset) {
    enum { K = 3, DIM = 35 };
    const collection data = gaussian(RADDLE_L2, 4000, DIM, 1e5F);
    const clusters found = cluster_on(device, &data, K, 10000, 0);
    expect_consistent(&data, K, found, true);
    double sums[K][DIM] = {0}, sizes[K] = {0};
    for (int64_t row = 0; row < data.count; row++) {
        sizes[found.labels[row]]++;
        for (int j = 0; j < DIM; j++) sums[found.labels[row]][j] += data.vectors[row * DIM + j];
    }
    for (int i = 0; i < K * DIM; i++)
        assert_true(fabs(found.centroids[i] - sums[i / DIM][i % DIM] / sizes[i / DIM]) <= 1.0 / 128);
    discard(found), free(data.vectors);
}

/* Enough vectors for several batches on any device. */
TEST(a_seed_gives_the_same_bits_on_every_device) {
    enum { K = 40 };
    raddle_device *cpu;
    OK(raddle_device_open("cpu", &(raddle_device_options){sizeof(raddle_device_options), .threads = 3}, &cpu));
    for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_INNER_PRODUCT; metric++) {
        const collection data = gaussian(metric, 140000, 6, 0);
        const clusters here = cluster_on(device, &data, K, 2, 7), there = cluster_on(cpu, &data, K, 2, 7),
                       other = cluster_on(cpu, &data, K, 2, 8);
        assert_int_equal(memcmp(here.labels, there.labels, (size_t)data.count * sizeof(int64_t)), 0);
        assert_memory_equal(here.centroids, there.centroids, sizeof(float) * K * 6);
        assert_true(here.objective == there.objective && here.objective != other.objective);
        OK(discard(here));
        discard(there), discard(other), free(data.vectors);
    }
    raddle_device_close(cpu);
}

TEST(copies_leave_no_cluster_empty) {
    enum { K = 30, DIM = 4 };
    static const int distinct[] = {1, 12, K, 100};
    for (int i = 0; i < RD_COUNT(distinct); i++) {
        const collection data = gaussian(RADDLE_L2, 3000, DIM, 0);
        for (int64_t row = distinct[i]; row < data.count; row++)
            memcpy(data.vectors + row * DIM, data.vectors, sizeof(float) * DIM);
        const clusters found = cluster_on(device, &data, K, 0, 0);
        expect_consistent(&data, K, found, distinct[i] >= K);
        assert_int_equal(found.objective == 0, distinct[i] <= K);
        discard(found), free(data.vectors);
    }
}

static int stop_midway(void *last, double done) {
    assert_true(done >= *(double *)last && done <= 1);
    *(double *)last = done;
    return done > 0.2;
}

TEST(what_cannot_be_clustered_is_named) {
    for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_INNER_PRODUCT; metric++) {
        const collection data = gaussian(metric, 300, 10, 0);
        const raddle_array vectors = raddle_host_array(data.vectors, RADDLE_F32, 300, 10);
        double last = 0;
        FAILS(raddle_kmeans(device, &vectors, 9, NULL, NULL,
                            &(raddle_kmeans_options){.size = sizeof(raddle_kmeans_options),
                                                     .rounds = 5,
                                                     .progress = stop_midway,
                                                     .progress_context = &last}),
              RADDLE_CANCELLED, "cancelled");
        FAILS(discard(cluster_on(device, &data, 301, 0, 0)), RADDLE_INVALID, "from 1 to the number of vectors, 300");
        FAILS(raddle_kmeans(device, &vectors, 9, &vectors, NULL, NULL), RADDLE_INVALID, "must be 9 by 10");
        for (int64_t k = 1; k <= 300; k += 299) {
            data.vectors[2345] = NAN;
            FAILS(discard(cluster_on(device, &data, k, 0, 0)), RADDLE_INVALID, "vector 234 ");
            data.vectors[2345] = -INFINITY;
            FAILS(discard(cluster_on(device, &data, k, 0, 0)), RADDLE_INVALID, "vector 234 ");
        }
        data.vectors[2345] = 1e30F;
        if (metric == RADDLE_L2) FAILS(discard(cluster_on(device, &data, 1, 0, 0)), RADDLE_INVALID, "overflow");
        free(data.vectors);
    }
}

/* Row 5 has NaN, rows 20 to 59 are copies, and the largest k needs padding and more than one piece. */
TEST(the_graph_is_a_plain_scan_without_the_vector_itself) {
    static const int64_t cases[][3] = {{RADDLE_L2, 400, 8}, {RADDLE_INNER_PRODUCT, 400, 1}, {RADDLE_COSINE, 70, 70000}};
    for (int i = 0; i < RD_COUNT(cases); i++) {
        const collection data = gaussian((raddle_metric)cases[i][0], cases[i][1], 9, 0);
        const int64_t k = cases[i][2];
        data.vectors[45] = NAN;
        for (int64_t row = 21; row < 60; row++) memcpy(data.vectors + row * 9, data.vectors + 180, 9 * sizeof(float));
        int64_t *ids = zeroed(data.count * k, sizeof *ids);
        float *distances = zeroed(data.count * k, sizeof *distances);
        const raddle_array vectors = raddle_host_array(data.vectors, RADDLE_F32, data.count, 9),
                           id_array = raddle_host_array(ids, RADDLE_I64, data.count, k);
        const raddle_array distance_array = raddle_host_array(distances, RADDLE_F32, data.count, k);
        OK(raddle_knn_graph(
            device, &vectors, k, &id_array, &distance_array,
            &(raddle_knn_graph_options){.size = sizeof(raddle_knn_graph_options), .metric = data.metric}));
        neighbour *ranked = zeroed(data.count, sizeof *ranked);
        for (int64_t row = 0; row < data.count; row++) {
            const int64_t found = oracle_rank(&data, data.vectors + row * 9, ranked);
            for (int64_t rank = 0, at = 0; rank < k; rank++, at++) {
                at += at < found && ranked[at].id == row;
                assert_int_equal(ids[row * k + rank], at < found ? ranked[at].id : RADDLE_NO_ID);
                assert_true(at < found ? distances[row * k + rank] == ranked[at].distance
                                       : isinf(distances[row * k + rank]));
            }
        }
        FAILS(raddle_knn_graph(device, &vectors, 0, NULL, NULL, NULL), RADDLE_INVALID, "k is 0");
        free(ranked), free(ids), free(distances), free(data.vectors);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(labels_are_the_nearest_centroids_and_rounds_only_improve_them),
                                       cmocka_unit_test(settled_centroids_are_the_means_even_at_a_large_offset),
                                       cmocka_unit_test(a_seed_gives_the_same_bits_on_every_device),
                                       cmocka_unit_test(copies_leave_no_cluster_empty),
                                       cmocka_unit_test(what_cannot_be_clustered_is_named),
                                       cmocka_unit_test(the_graph_is_a_plain_scan_without_the_vector_itself)};
    RUN_ON_DEVICE(tests);
}
