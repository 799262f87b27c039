/* Which cluster each vector is in, on the host. */
#ifndef RD_SEARCH_PARTITION_H
#define RD_SEARCH_PARTITION_H

#include "base/pool.h"
#include "search/kernels/shapes.h"

enum { RD_LONGEST_RUN = 256 };

typedef struct {
    u32 key, vector;
} rd_stray;

typedef struct {
    rd_pool *pool;
    int64_t count, clusters, slices;
    u32 *tallies;       /* for each slice of the vectors, how many are in each cluster, and then in none */
    u32 *labels, *keys; /* for each vector: its cluster, and the key of its distance from it */
    u32 *sizes;         /* for each cluster, */
    rd_stray *strays;   /* and room for its farthest member */
    u32 *members;       /* the vectors, by cluster and then by number */
    rd_run *runs;       /* `members`, cut at each cluster and after RD_LONGEST_RUN */
    u32 *first_runs;    /* for each cluster, and one past the last */
} rd_partition;

static inline int64_t rd_most_runs(const rd_partition *partition) {
    return partition->clusters + partition->count / RD_LONGEST_RUN;
}

/* The partition must be freed even if this fails. */
raddle_status rd_partition_init(rd_partition *partition, rd_pool *pool, int64_t count, int64_t clusters);
void rd_partition_free(rd_partition *partition);

/* Sets the tallies and sizes, and gives the number of empty clusters; or -1 if a vector has no cluster. */
int64_t rd_partition_count(rd_partition *partition);

/* Gives each empty cluster one vector, those far from their centroids first. It needs the keys and the sizes,
 * which may count others' vectors too. Then it counts its own again. */
void rd_partition_fill(rd_partition *partition);

/* Sets the members and the runs from the labels, and uses up the tallies. */
void rd_partition_group(rd_partition *partition);

#endif
