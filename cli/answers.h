/* The results of one search call, whether for the k nearest or within a radius. */
#ifndef CLI_ANSWERS_H
#define CLI_ANSWERS_H

#include "team.h"

typedef struct {
    int64_t k; /* 0 to search within the radius */
    float radius;
    const raddle_id_set *filter;
    const raddle_search_settings *settings; /* NULL for the index's own */
} cli_question;

/* All zeros is an empty one. Its memory is used again by the next call. */
typedef struct {
    int64_t first, count; /* which queries were asked */
    int64_t k, slots;
    int64_t *ids;
    float *distances;
    cli_matches matches;
    int64_t distances_computed;
    double seconds; /* of the library's call alone */
} cli_answers;

/* One query's results, nearest first and without padding. */
typedef struct {
    const int64_t *ids;
    const float *distances;
    int64_t count;
} cli_hits;

/* Searches for rows `first` to `first + count` of `queries`. `progress` may be NULL. */
cli_outcome cli_ask(const raddle_index *index, const cli_question *question, const raddle_array *queries, int64_t first,
                    int64_t count, raddle_progress_fn progress, cli_answers *answers);

cli_outcome cli_ask_collection(cli_collection index, const cli_question *question, const raddle_array *queries,
                               int64_t first, int64_t count, raddle_progress_fn progress, cli_answers *answers);

cli_hits cli_hits_of(const cli_answers *answers, int64_t query);
void cli_answers_free(cli_answers *answers);

#endif
