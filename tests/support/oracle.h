/* A plain scan written from docs/search.md, sharing no code with the library's kernels. */
#ifndef TESTS_ORACLE_H
#define TESTS_ORACLE_H

#include <stdbool.h>

#include <raddle/raddle.h>

/* Rows of f32 with their ids; NULL ids number them from 0. */
typedef struct {
    raddle_metric metric;
    int dim;
    int64_t count;
    float *vectors;
    int64_t *ids;
} collection;

typedef struct {
    int64_t id;
    float distance;
} neighbour;

float oracle_distance(raddle_metric metric, int dim, const float *query, const float *vector);

/* Writes every neighbour whose distance is not NaN, best first, and gives their number. */
int64_t oracle_rank(const collection *base, const float *query, neighbour *out);

/* These search the index and compare, bit for bit. They print the first difference, or the failure. */
bool nearest_agree(const raddle_index *index, const collection *base, const float *queries, int64_t count, int64_t k,
                   const raddle_search_options *options);
bool range_agrees(const raddle_index *index, const collection *base, const float *queries, int64_t count, float radius,
                  const raddle_search_options *options);

/* Range searches with a radius one step past each row's distance, which leaves the bound no room at all. */
bool each_pair_is_found_at_its_distance(const raddle_index *index, const collection *base, const float *query);
bool pair_is_found_at_its_distance(const raddle_index *index, const collection *base, const float *query, int64_t row);

/* An index that holds the collection, or NULL after printing why not. */
raddle_index *index_of(raddle_device *device, const char *variant, const collection *base);

/* calloc that ends the test program if it fails. */
void *zeroed(int64_t count, int64_t size);

#endif
