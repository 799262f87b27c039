/* What a build is asked for, and the two ways to meet it. */
#ifndef RD_SEARCH_CHOOSE_GOAL_H
#define RD_SEARCH_CHOOSE_GOAL_H

#include <math.h>

#include "search/choose/tune.h"

typedef struct {
    double recall;
    int64_t k;
    int64_t memory_bytes; /* INT64_MAX for no limit */
    bool is_for_faiss;
} rd_goal;

/* An index of all the vectors, with its settings. Free `index` even if making it fails. */
typedef struct {
    raddle_index *index;
    int64_t memory_bytes;
    rd_tuning tuning;
    bool is_measured;
} rd_built;

/* Builds an index of one kind, and tunes it if there is a `truth`. Unless that reaches the recall, the vectors that are
 * withheld stay out. */
raddle_status rd_build_kind(const rd_dataset *data, const rd_truth *truth, const char *factory, double recall,
                            double most_seconds, const rd_progress *progress, rd_built *out);

/* Chooses the kind. */
raddle_status rd_build_auto(const rd_truth *truth, const rd_goal *goal, const rd_progress *progress, rd_built *out);

/* For messages: rounded down, so that asking for this much can succeed. */
static inline double rd_shown_recall(rd_score score) { return floor(1000 * score.sure_recall) / 1000; }

#endif
