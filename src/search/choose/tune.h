/* The cheapest settings with which an index reaches a recall. */
#ifndef RD_SEARCH_CHOOSE_TUNE_H
#define RD_SEARCH_CHOOSE_TUNE_H

#include "search/choose/truth.h"

typedef enum { RD_REACHED, RD_OUT_OF_REACH, RD_TOO_SLOW } rd_verdict;

typedef struct {
    rd_verdict verdict;
    raddle_search_settings settings;
    rd_score score; /* with those settings; if the recall was not reached, the highest that was seen */
} rd_tuning;

/* Gives up where the queries would take longer than `most_seconds`. The index keeps its own settings. */
raddle_status rd_tune(const rd_truth *truth, const raddle_index *index, double recall, double most_seconds,
                      const rd_progress *progress, rd_tuning *out);

#endif
