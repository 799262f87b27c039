/* The centroids of inverted lists, and the search for those nearest a vector. */
#ifndef RD_SEARCH_PIPELINE_CENTROIDS_H
#define RD_SEARCH_PIPELINE_CENTROIDS_H

#include "search/graph/graph.h"
#include "search/lists/lists.h"
#include "search/store.h"

/* All zeros may be freed. */
typedef struct {
    rd_store store; /* whose ids are its row numbers */
    rd_graph graph; /* of degree 0 if there is none */
    rd_lists list;  /* the store's vectors as a single list, which a CPU searches with fewer full distances */
} rd_centroids;

/* A store's vectors as rows that can be ranked and decoded. They stay the store's, and are not to be freed. */
rd_lists rd_rows_of_store(const rd_store *store);

/* Padded f32 rows in a buffer of the host's. */
raddle_array rd_host_rows(const rd_store *like, const rd_buffer *padded, int64_t count);

/* `vectors` has a packed row for each list. A graph takes `links`, or is built if that is NULL. */
raddle_status rd_centroids_set(rd_centroids *centroids, rd_queue *queue, const float *vectors, int64_t count,
                               const uint32_t *links);
void rd_centroids_free(rd_centroids *centroids);

/* Queues the search for each query's `ranking->k` nearest. `candidates` is a scratch slot that no stage uses. */
raddle_status rd_centroids_search(const rd_centroids *centroids, rd_queue *queue, const rd_ranking *ranking,
                                  int64_t breadth, int candidates);

/* For centroids on the host: a copy on another device. Free it even if this fails. */
raddle_status rd_centroids_copy(const rd_centroids *centroids, raddle_device *device, rd_store *out);

/* Searches such a copy, once the work on the host's `queue` has finished. */
raddle_status rd_centroids_search_on(const rd_centroids *centroids, raddle_device *device, rd_queue *queue,
                                     const rd_ranking *ranking);

raddle_status rd_centroids_save(const rd_centroids *centroids, rd_saver *saver);
raddle_status rd_centroids_load(rd_centroids *centroids, const rd_loader *loader, int64_t count);

#endif
