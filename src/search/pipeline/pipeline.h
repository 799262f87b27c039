/* Every index but the exact one: transforms, then inverted lists, a graph or a single list over one codec, and perhaps
 * a finer codec that refines. All parts number the rows alike, from 0 to `count`. A pipeline does no locking, arguments
 * have been checked, and a call that fails leaves it as it was. */
#ifndef RD_SEARCH_PIPELINE_H
#define RD_SEARCH_PIPELINE_H

#include "search/lists/stream.h"
#include "search/pipeline/centroids.h"
#include "search/results.h"
#include "search/transform/transform.h"

/* All zeros may be freed. */
typedef struct {
    raddle_device *device;  /* its owner's reference */
    rd_list_stream *stream; /* its owner's, if it is on the host for want of room; else NULL */
    rd_recipe recipe;
    const rd_variant *variant;
    uint64_t seed;
    raddle_search_settings settings; /* 0 where it has no use for one */
    bool is_trained;
    int64_t count, asked_capacity;
    rd_buffer ids;
    rd_transform transforms[RD_MOST_TRANSFORMS];
    rd_centroids centroids;
    rd_graph graph;
    rd_lists body, refiner;
} rd_pipeline;

/* The portable kernel files of its transforms and lists, and then NULL. */
extern const rd_source *const rd_pipeline_sources[];

/* What is measured after the transforms: L2 or the inner product. */
static inline raddle_metric rd_plain_metric(const rd_recipe *recipe) {
    return recipe->metric == RADDLE_L2 || recipe->metric == RADDLE_HAMMING ? RADDLE_L2 : RADDLE_INNER_PRODUCT;
}

/* The most floats that a padded vector has at any stage. */
int64_t rd_widest_depth(const rd_recipe *recipe);

/* Of the options, only the capacity, variant and seed count. Free it even if this fails. */
raddle_status rd_pipeline_init(rd_pipeline *pipeline, raddle_device *device, const rd_recipe *recipe,
                               const raddle_index_options *options);
void rd_pipeline_free(rd_pipeline *pipeline);

/* Where k-means runs and vectors find their lists. For one on the host, that is the device that it stands in for, while
 * that has room for the centroids. */
raddle_device *rd_clusterer_of(const rd_pipeline *pipeline);

/* Adds its device memory to `bytes`, and the part of that which lies in a file to `borrowed`. */
void rd_pipeline_measure(const rd_pipeline *pipeline, int64_t *bytes, int64_t *borrowed);

/* Its settings, but for those that `given` has and it has a use for. */
raddle_search_settings rd_settings_with(const rd_pipeline *pipeline, const raddle_search_settings *given);

/* Makes room for `rows` in all, but for slots and links, and copies what is borrowed, but for blocks. */
raddle_status rd_pipeline_reserve(rd_pipeline *pipeline, rd_queue *queue, int64_t rows);

/* Gives back spare room, but not what the caller asked for, and then gives `status` with its message. */
raddle_status rd_pipeline_trim(rd_pipeline *pipeline, rd_queue *queue, raddle_status status);

/* Gives the body its codec. `vectors` are the packed centroids, once they are set, or else `count` typical rows. */
raddle_status rd_pipeline_set_body(rd_pipeline *pipeline, rd_queue *queue, const float *parameters,
                                   const float *vectors, int64_t count);

/* The most rows that training looks at; 0 if there is nothing to learn. */
int64_t rd_pipeline_sample_size(const rd_recipe *recipe);

/* Readies a new pipeline for vectors, if it has nothing to learn. */
raddle_status rd_pipeline_start(rd_pipeline *pipeline, rd_queue *queue);
raddle_status rd_pipeline_train(rd_pipeline *pipeline, rd_queue *queue, const raddle_array *vectors,
                                const raddle_array *centroids, const rd_progress *progress);

/* Without `ids`, rows are numbered from `first_id`. */
raddle_status rd_pipeline_add(rd_pipeline *pipeline, rd_queue *queue, const raddle_array *vectors,
                              const raddle_array *ids, int64_t first_id, const rd_progress *progress);
/* Adds rows that are already encoded, by a recipe that stores alike. It fails unless the training is the same too. */
raddle_status rd_pipeline_merge(rd_pipeline *pipeline, rd_queue *queue, const rd_contents *contents,
                                const rd_progress *progress);
raddle_status rd_pipeline_check_training(const rd_pipeline *pipeline, rd_queue *queue, const rd_contents *contents);

raddle_status rd_pipeline_remove(rd_pipeline *pipeline, rd_queue *queue, const raddle_id_set *ids,
                                 const rd_progress *progress);

/* Only keys below `cutoff_key` are results. */
raddle_status rd_pipeline_search(const rd_pipeline *pipeline, const raddle_array *queries, uint32_t cutoff_key,
                                 const rd_results *out, const raddle_search_options *options);
raddle_status rd_pipeline_search_within(const rd_pipeline *pipeline, const raddle_array *queries, uint32_t cutoff_key,
                                        const raddle_search_options *options, raddle_matches **out);

/* One of the two has a stream, and so is on the host. `out` is new from rd_pipeline_init with the same recipe. */
raddle_status rd_pipeline_copy(const rd_pipeline *pipeline, rd_pipeline *out);

/* These leave the ids to the owner, but for rd_pipeline_assemble. Loading and assembling follow rd_pipeline_init. */
raddle_status rd_pipeline_save(const rd_pipeline *pipeline, rd_saver *saver);
raddle_status rd_pipeline_load(rd_pipeline *pipeline, rd_loader *loader, int64_t count);
raddle_status rd_pipeline_take_apart(const rd_pipeline *pipeline, rd_queue *queue, rd_contents *out);
raddle_status rd_pipeline_assemble(rd_pipeline *pipeline, rd_queue *queue, const rd_contents *contents);

#endif
