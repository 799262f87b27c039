/* The processes that run a command together: one in `raddle` (alone.c), and the ranks of a job in `raddle-mpi`. All
 * make these calls in the same order. The first is the leader, and only what it prints or writes counts. */
#ifndef CLI_TEAM_H
#define CLI_TEAM_H

#include "outcome.h"

extern const char cli_program[];

int cli_rank(void);
int cli_ranks(void);
static inline bool cli_is_leader(void) { return cli_rank() == 0; }

/* `name` is --device, or NULL. */
cli_outcome cli_team_device(const char *name, const raddle_device_options *options, raddle_device **out);

/* The largest of the processes' values. */
cli_outcome cli_team_most(int64_t *value);

/* Hands the leader what each of the others has, in their order. `take` must not fail. */
typedef void cli_take_fn(void *context, const char *data, int64_t bytes);
cli_outcome cli_team_collect(const void *data, int64_t bytes, cli_take_fn *take, void *context);

/* Has the leader print the notes that the others have made since this was last called, or else forgets them. */
cli_outcome cli_team_pass_notes(bool are_wanted);

/* `vectors` are all of them. `labels` is made for the caller to free, and the leader's has them all. */
cli_outcome cli_team_kmeans(raddle_device *device, const raddle_array *vectors, const raddle_array *centroids,
                            raddle_array *labels, const raddle_kmeans_options *options);

/* An index: this process's own, or one whose shards the team holds. All zeros is none. */
typedef struct {
    raddle_index *own;
    struct raddle_mpi_index *shards;
} cli_collection;

/* The results of a range search. */
typedef struct {
    const int64_t *offsets, *ids;
    const float *distances;
    void *owner;
    void (*release)(void *owner);
} cli_matches;

/* These mirror the library's calls on shards. `vectors` and `ids` are all of them. NULL where there is no team. */
typedef struct {
    cli_outcome (*build)(raddle_device *device, const raddle_index_options *kind, const raddle_array *vectors,
                         const raddle_array *ids, const raddle_build_options *options, struct raddle_mpi_index **out);
    cli_outcome (*open)(raddle_device *device, const char *path, const raddle_index_open_options *options,
                        struct raddle_mpi_index **out);
    cli_outcome (*save)(const struct raddle_mpi_index *index, const char *path,
                        const raddle_index_save_options *options);
    cli_outcome (*describe)(const struct raddle_mpi_index *index, raddle_index_info *info);
    cli_outcome (*configure)(struct raddle_mpi_index *index, const raddle_search_settings *settings);
    cli_outcome (*search)(const struct raddle_mpi_index *index, const raddle_array *queries, int64_t k,
                          const raddle_array *ids, const raddle_array *distances, const raddle_search_options *options);
    cli_outcome (*search_range)(const struct raddle_mpi_index *index, const raddle_array *queries, float radius,
                                const raddle_search_options *options, cli_matches *out);
    void (*release)(struct raddle_mpi_index *index);
} cli_shard_calls;
extern const cli_shard_calls *const cli_shards;

#endif
