/* An index under test, and the public calls on it in a form that is short to write. Rows are always given as floats:
 * they are converted to the kind's storage, and for a binary index each is a bit. */
#ifndef TESTS_INDEXES_SUBJECT_H
#define TESTS_INDEXES_SUBJECT_H

#include <stdlib.h>

#include "base/sizes.h"
#include "search/indexes/kinds.h"
#include "support/oracle.h"

#define PATH "index.raddle"

enum { DIM = 40, TRAINING_ROWS = 1000 };

typedef struct {
    const kind *kind;
    int64_t dim;
    raddle_index *index;
} subject;

/* Settings under which nothing is passed over, and ones that look at a fraction. */
extern const raddle_search_settings thorough, modest;

/* Clusters that are flat in most directions, of a spread of about 20. All seeds draw from the same clusters. */
float *ordinary_rows(const kind *of, uint64_t seed, int64_t count, int64_t dim);

subject create_subject(raddle_device *on, const kind *of, int64_t dim);

/* Trained on the rows, which are then added with ids from 0. */
subject subject_holding(raddle_device *on, const kind *of, int64_t dim, const float *rows, int64_t count);

/* Saves it, and replaces it with what opens. */
void reopen(subject *it, raddle_device *on);

raddle_index_info info_of(const subject *it);

/* Free its data. */
raddle_array array_of(const subject *it, const float *rows, int64_t count);

raddle_status try_train(const subject *it, const float *rows, int64_t count, const raddle_train_options *options);
raddle_status try_add(const subject *it, const float *rows, const int64_t *ids, int64_t count,
                      const raddle_change_options *options);
raddle_status try_reconstruct(const subject *it, const int64_t *ids, int64_t count, float *rows);
int64_t remove_ids(const subject *it, raddle_id_set ids);

static inline raddle_id_set id_range(int64_t first, int64_t count) {
    return (raddle_id_set){.size = sizeof(raddle_id_set), .kind = RADDLE_ID_RANGE, .first = first, .count = count};
}

static inline raddle_id_set id_list(const int64_t *ids, int64_t count) {
    return (raddle_id_set){.size = sizeof(raddle_id_set), .data = ids, .count = count};
}

typedef struct {
    int64_t count, k;
    int64_t *ids;
    float *distances;
} results;

/* Release `out` even if this fails. */
raddle_status try_search(const subject *it, const float *queries, int64_t count, int64_t k,
                         const raddle_search_options *options, results *out);

/* The settings and the filter may be NULL. This checks the order and the padding. */
results search(const subject *it, const float *queries, int64_t count, int64_t k,
               const raddle_search_settings *settings, const raddle_id_set *filter);
raddle_matches *search_range(const subject *it, const float *queries, int64_t count, float radius,
                             const raddle_search_settings *settings, const raddle_id_set *filter);
void release(results found);

/* How many of a query's results are not padding. */
int64_t found_for(results found, int64_t query);

/* Whether `some` is the start of `all`, bit for bit. */
bool begins(results all, results some);

/* This releases `found`. */
void expect_same(results found, results expected);

/* Distances times this are lowest first. */
static inline float sign_of(const kind *of) {
    return of->metric == RADDLE_INNER_PRODUCT || of->metric == RADDLE_COSINE ? -1 : 1;
}

#endif
