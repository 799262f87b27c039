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

/* `vectors` has a packed row for each list. A graph takes `links`, or is built if that is NULL. */
raddle_status rd_centroids_set(rd_centroids *centroids, rd_queue *queue, const float *vectors, int64_t count,
                               const uint32_t *links);
void rd_centroids_free(rd_centroids *centroids);

/* Queues the search for each query's `ranking->k` nearest. `candidates` is a scratch slot that no stage uses. */
raddle_status rd_centroids_search(const rd_centroids *centroids, rd_queue *queue, const rd_ranking *ranking,
                                  int64_t breadth, int candidates);

raddle_status rd_centroids_save(const rd_centroids *centroids, rd_saver *saver);
raddle_status rd_centroids_load(rd_centroids *centroids, const rd_loader *loader, int64_t count);

#endif
