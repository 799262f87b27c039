/* The true neighbours of a data set's queries, and the recall of an index against them. */
#ifndef RD_SEARCH_CHOOSE_TRUTH_H
#define RD_SEARCH_CHOOSE_TRUTH_H

#include "search/choose/dataset.h"

typedef struct {
    int64_t id;
    float distance;
} rd_neighbour;

/* All zeros may be freed. */
typedef struct {
    const rd_dataset *data;
    int64_t k, depth;         /* it looks past k, for ties */
    rd_neighbour *neighbours; /* `depth` for each query, nearest first */
    int64_t *found_ids;       /* room for a search's results */
    float *found_distances;
    int64_t *own_ids; /* room for those of the queries that are held out */
    rd_neighbour *scratch;
    bool weighs_exact;
    double exact_seconds, exact_bytes; /* if so, what a Flat index would take for the queries, and would hold */
} rd_truth;

typedef struct {
    double recall;
    double sure_recall; /* less a margin for the sampling error */
    double seconds;
} rd_score;

/* Scans a piece of the vectors at a time, and leaves out those that are withheld. Free `out` even if this fails. */
raddle_status rd_truth_find(const rd_dataset *data, int64_t k, bool weighs_exact, const rd_progress *progress,
                            rd_truth *out);
void rd_truth_free(rd_truth *truth);

/* Searches for all the queries in one call. */
raddle_status rd_truth_score(const rd_truth *truth, const raddle_index *index, const raddle_search_settings *settings,
                             const rd_progress *progress, rd_score *out);

/* The least time of a few such calls. */
raddle_status rd_truth_time(const rd_truth *truth, const raddle_index *index, const raddle_search_settings *settings,
                            const rd_progress *progress, double *seconds);

#endif
