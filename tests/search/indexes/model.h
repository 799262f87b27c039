/* What an index should hold, in plain arrays, and the checks of an index against that. Ids are unique. */
#ifndef TESTS_INDEXES_MODEL_H
#define TESTS_INDEXES_MODEL_H

#include "search/indexes/subject.h"

typedef struct {
    subject it;
    int64_t count, ever_added;
    int64_t *ids;        /* rising */
    float *given, *held; /* each row as it was added, and as it was reconstructed then */
} model;

/* An empty one, trained on the rows. */
model create_model(const kind *of, int64_t dim, const float *training, int64_t rows);
void free_model(const model *mirror);

/* These change both the index and the model. Ids, if given, are in any order. */
void model_add(model *mirror, const float *rows, const int64_t *ids, int64_t count);
void model_remove(model *mirror, raddle_id_set ids);

bool set_has(const raddle_id_set *set, int64_t id);

/* The index holds the model's rows, unchanged. */
void expect_contents(const model *mirror);

/* A thorough search for everything gives each row once, at the right distance. Thorough searches for `k` and within a
 * radius, under the filter, give the start of that ranking; modest ones give some of it. */
void expect_searches(const model *mirror, const float *queries, int64_t count, int64_t k, const raddle_id_set *filter);

/* The share of the given rows' variance that reconstruction misses. */
double loss_of(const model *mirror);

/* The share of the results that are as near as the true k-th is. This releases them. */
double recall_of(const model *mirror, const float *queries, results found);

#endif
