/* The vectors of a k-means, and the two things that it asks of them. They are copied to the device if it has room.
 * Otherwise they pass through it to be assigned, and the host averages them, to the same bits. */
#ifndef RD_SEARCH_POINTS_H
#define RD_SEARCH_POINTS_H

#include "search/assign.h"
#include "search/partition.h"

/* All zeros may be freed. */
typedef struct {
    raddle_array vectors;
    const rd_store *centroids;
    rd_partition *partition;
    rd_queue *queue;
    bool is_resident;
    rd_assignment assignment;
    rd_buffer members, runs, run_means;
    float *means; /* of each run, padded, on the host */
} rd_points;

/* It follows setting the first four fields. */
raddle_status rd_points_load(rd_points *points);
void rd_points_free(rd_points *points);

/* Sets the partition's labels. Its keys follow with rd_points_fetch_keys. */
raddle_status rd_points_assign(rd_points *points, const rd_progress *progress);
raddle_status rd_points_fetch_keys(const rd_points *points);

/* Sets `means` from the partition's runs. */
raddle_status rd_points_average(const rd_points *points);

/* Writes a vector as f32, without padding. */
raddle_status rd_points_read(const rd_points *points, int64_t vector, float *to);

#endif
