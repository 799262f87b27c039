/* The tuner's descriptors of k-means. Sizes are {rows, dimensions, clusters, rounds}. */
#include <math.h>
#include <string.h>

#include <raddle/cluster.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/tuning/data.h"
#include "search/variants.h"
#include "tune/operation.h"

enum { CHECKED_ROWS = 16 };

#define TOLERANCE 1e-4

typedef struct {
    raddle_device *device;
    bool is_timed;
    int64_t rows, dim, clusters, rounds;
    float *vectors, *centroids;
    int64_t *labels;
} clustering;

static raddle_status set_up(raddle_device *device, raddle_queue *queue, const rd_problem *problem, void **state) {
    (void)queue;
    clustering *c = *state = rd_allocate(1, sizeof *c);
    if (!c) return RADDLE_NO_MEMORY;
    const int64_t *sizes = problem->sizes;
    *c = (clustering){device, problem->is_timed, sizes[0], sizes[1], sizes[2], .rounds = sizes[3]};
    c->vectors = rd_made_up_vectors(device, c->rows, c->dim, 1);
    c->centroids = rd_allocate(c->clusters * c->dim, sizeof(float));
    c->labels = rd_allocate(c->rows, sizeof *c->labels);
    return c->vectors && c->centroids && c->labels ? RADDLE_OK : RADDLE_NO_MEMORY;
}

static raddle_status run(void *state) {
    const clustering *c = state;
    const raddle_array vectors = raddle_host_array(c->vectors, RADDLE_F32, c->rows, c->dim);
    const raddle_array centroids = raddle_host_array(c->centroids, RADDLE_F32, c->clusters, c->dim);
    const raddle_array labels = raddle_host_array(c->labels, RADDLE_I64, c->rows, 1);
    const raddle_kmeans_options options = {.size = sizeof options, .rounds = (uint32_t)c->rounds};
    return raddle_kmeans(c->device, &vectors, c->clusters, &centroids, &labels, &options);
}

static raddle_status check_label(const clustering *c, int64_t row) {
    const float *vector = c->vectors + row * c->dim;
    const int64_t label = c->labels[row];
    bool is_nearest = label >= 0 && label < c->clusters;
    const double own = is_nearest ? rd_plain_distance(vector, c->centroids + label * c->dim, c->dim) : 0;
    for (int64_t other = 0; other < c->clusters && is_nearest; other++)
        is_nearest = own <= rd_plain_distance(vector, c->centroids + other * c->dim, c->dim) * (1 + TOLERANCE);
    if (is_nearest) return RADDLE_OK;
    return rd_fail(RADDLE_DEVICE_FAILED, "row %" PRId64 " of %" PRId64 " is not with its nearest centroid", row,
                   c->rows);
}

static raddle_status check_mean(const clustering *c, int64_t cluster, int64_t component) {
    double sum = 0, members = 0;
    for (int64_t row = 0; row < c->rows; row++)
        if (c->labels[row] == cluster) sum += c->vectors[row * c->dim + component], members++;
    const double centre = c->centroids[cluster * c->dim + component];
    if (fabs(centre - sum / members) <= TOLERANCE * (1 + fabs(centre))) return RADDLE_OK;
    return rd_fail(RADDLE_DEVICE_FAILED, "centroid %" PRId64 " is not the mean of its rows", cluster);
}

/* The ragged problem has rounds enough to converge, so there the centroids are means too. */
static raddle_status check(void *state) {
    const clustering *c = state;
    memset(c->labels, 0xff, (size_t)c->rows * sizeof *c->labels);
    RD_TRY(run(state));
    for (int64_t row = c->rows - 1; row >= 0; row -= c->is_timed ? c->rows / CHECKED_ROWS : 1)
        RD_TRY(check_label(c, row));
    for (int64_t i = 0; i < c->clusters * c->dim && !c->is_timed; i++) RD_TRY(check_mean(c, i / c->dim, i % c->dim));
    return RADDLE_OK;
}

static void tear_down(void *state) {
    clustering *c = state;
    free(c->vectors);
    free(c->centroids);
    free(c->labels);
    free(c);
}

static bool method(const raddle_device *device, const rd_problem *problem, int number, rd_method *out) {
    (void)device;
    *out = (rd_method){NULL, problem->operation->detail};
    return number == 0;
}

static const rd_size_class classes[] = {{"any", 1, {250000, 128, 2048, 6}, {20000, 64, 256, 3}}, {0}};

#define DESCRIPTOR(NAME, WEIGHT)                                                                                       \
    const rd_operation rd_##NAME##_operation = {                                                                       \
        #NAME,  "search", WEIGHT, 0,     classes,  {{301, 101, 7, 200}}, &rd_##NAME##_source,                          \
        method, set_up,   run,    check, tear_down}

DESCRIPTOR(assign, 1.5);
DESCRIPTOR(means, 0.1);
