/* Picture the shards side by side, each as wide as all the queries. Every rank takes an equal stretch of that row, so
 * the work is even whatever the numbers of ranks and shards. */
#ifndef RD_MPI_INDEX_H
#define RD_MPI_INDEX_H

#include "team.h"

/* A shard, of whose queries this rank has those from `from` up to `to`, counted in parts of one for each rank. */
typedef struct {
    raddle_index *index;
    int64_t number, from, to;
} part;

struct raddle_mpi_index {
    team all;
    int64_t shards, part_count;
    part *parts;
    raddle_index_info info; /* the same on all ranks, but for where its strings lie */
    char factory[256];
};

/* Gives this rank its parts, without their indexes. */
raddle_status index_divide(raddle_mpi_index *index, int64_t shards);

/* Joins the ranks, and has `make` fill in the parts. It must end with an agreement. */
raddle_status index_make(MPI_Comm ranks, raddle_status (*make)(raddle_mpi_index *index, void *context), void *context,
                         raddle_mpi_index **out);

#endif
