/* The structure of one set of vectors: its clusters, and its graph of nearest neighbours. docs/cluster.md has more.
 * Any array here may be in a buffer. */
#ifndef RADDLE_CLUSTER_H
#define RADDLE_CLUSTER_H

#include <raddle/search.h>

/* Processes or threads that make one call together, each with a share of the vectors. raddle/mpi.h is built on this. */
typedef struct {
    uint32_t size;
    uint32_t reserved; /* must be 0 */
    int64_t member,
        count; /* this one's number, from 0, which is also the order of the shares; and how many there are */
    /* Replaces each value by its sum over the members, the same for all. Return non-zero to cancel, as the others must
     * once a member's call has failed: it makes no more sums. */
    int (*sum)(void *context, double *values, int64_t count);
    void *context;
} raddle_team;

typedef struct {
    uint32_t size;
    uint32_t rounds; /* the most to run; default: 25 */
    raddle_progress_fn progress;
    void *progress_context;
    uint64_t seed;
    int64_t spherical; /* non-zero: centroids have length 1, and a vector joins the one with the highest product */
    double *objective; /* receives the sum of the vectors' squared distances from, or products with, their centroids */
    const raddle_team *team; /* `vectors` and `labels` are then this member's, and the rest is the team's */
} raddle_kmeans_options;

/* Lloyd's k-means. `centroids` (f32) has `k` rows, and `labels` (i64) one column with a row for each vector.
 * Either may be NULL. No cluster is empty, and the same seed gives the same result on every device. */
RADDLE_API raddle_status raddle_kmeans(raddle_device *device, const raddle_array *vectors, int64_t k,
                                       const raddle_array *centroids, const raddle_array *labels,
                                       const raddle_kmeans_options *options);

typedef struct {
    uint32_t size;
    raddle_metric metric;
    raddle_progress_fn progress;
    void *progress_context;
} raddle_knn_graph_options;

/* Finds the `k` nearest other rows of each row, exactly. The results are as for raddle_index_search, with row numbers
 * as ids. */
RADDLE_API raddle_status raddle_knn_graph(raddle_device *device, const raddle_array *vectors, int64_t k,
                                          const raddle_array *ids, const raddle_array *distances,
                                          const raddle_knn_graph_options *options);

#endif
