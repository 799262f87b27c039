/* Search and k-means over the ranks of an MPI communicator, each with a share of the vectors and a device of its own.
 * Link with libraddle_mpi. docs/scaling.md has more.
 *
 * Calls are collective, unless they say otherwise: every rank makes them in the same order, one at a time for each
 * communicator or index. If any rank fails, all give the status and the message of the lowest that did.
 * An error within MPI itself ends the job. */
#ifndef RADDLE_MPI_H
#define RADDLE_MPI_H

#include <mpi.h>

#include <raddle/build.h>
#include <raddle/cluster.h>

typedef struct raddle_mpi_index raddle_mpi_index;

/* Query q's matches are entries offsets[q] up to offsets[q + 1], nearest first. Later releases may add fields. */
typedef struct {
    const int64_t *offsets, *ids;
    const float *distances;
} raddle_mpi_matches;

/* Why this thread's latest failing call of this header failed, and on which rank. Not collective. */
RADDLE_API const char *raddle_mpi_last_error(void);

/* As raddle_device_open, but the ranks of one machine take its GPUs in turn, unless `name` has a number. By default,
 * ranks that may run on the same CPUs divide them. */
RADDLE_API raddle_status raddle_mpi_device_open(MPI_Comm ranks, const char *name, const raddle_device_options *options,
                                                raddle_device **out);

/* As raddle_index_build. Each rank gives its own `vectors`, and builds a shard of them by itself. Without `ids`, they
 * are numbered through the ranks in order. A recall and a limit on memory hold for each shard, and "Auto" may choose
 * another kind for each. A report has their mean recall. */
RADDLE_API raddle_status raddle_mpi_index_build(MPI_Comm ranks, raddle_device *device,
                                                const raddle_index_options *index_options, const raddle_array *vectors,
                                                const raddle_array *ids, const raddle_build_options *options,
                                                raddle_mpi_index **out);

/* Writes a folder with a file for each shard, on a file system that all ranks share. It appears whole or not at all,
 * and replaces only another such folder. The format must be Raddle's own. */
RADDLE_API raddle_status raddle_mpi_index_save(const raddle_mpi_index *index, const char *path,
                                               const raddle_index_save_options *options);

/* Opens such a folder, or a single index, on any number of ranks. Ranks that have the same shard divide the queries. */
RADDLE_API raddle_status raddle_mpi_index_open(MPI_Comm ranks, raddle_device *device, const char *path,
                                               const raddle_index_open_options *options, raddle_mpi_index **out);

/* It may follow MPI_Finalize. */
RADDLE_API void raddle_mpi_index_free(raddle_mpi_index *index);

/* The vectors and bytes are those of all shards; the rest describes the first shard. Not collective. */
RADDLE_API raddle_status raddle_mpi_index_describe(const raddle_mpi_index *index, raddle_index_info *info);

RADDLE_API raddle_status raddle_mpi_index_configure(raddle_mpi_index *index, const raddle_search_settings *settings);

/* As raddle_index_search, in host memory. All ranks give the same queries and options, and get the same results. */
RADDLE_API raddle_status raddle_mpi_index_search(const raddle_mpi_index *index, const raddle_array *queries, int64_t k,
                                                 const raddle_array *ids, const raddle_array *distances,
                                                 const raddle_search_options *options);

/* Likewise, with the queries in host memory. */
RADDLE_API raddle_status raddle_mpi_index_search_range(const raddle_mpi_index *index, const raddle_array *queries,
                                                       float radius, const raddle_search_options *options,
                                                       raddle_mpi_matches **out);

/* Not collective. */
RADDLE_API void raddle_mpi_matches_free(raddle_mpi_matches *matches);

/* As raddle_kmeans, of all ranks' `vectors` together. Each gets all of the centroids, and the labels of its own. The
 * result depends a little on the shares, through rounding and the refilling of empty clusters. */
RADDLE_API raddle_status raddle_mpi_kmeans(MPI_Comm ranks, raddle_device *device, const raddle_array *vectors,
                                           int64_t k, const raddle_array *centroids, const raddle_array *labels,
                                           const raddle_kmeans_options *options);

#endif
