/* A graph with the rows that its owner would keep, and the measures that the tests take of it. */
#ifndef TESTS_GRAPH_FIXTURE_H
#define TESTS_GRAPH_FIXTURE_H

#include "search/graph/graph.h"
#include "support/harness.h"

enum { QUERIES = 100, K = 10 };

typedef struct {
    rd_graph graph;
    rd_queue *queue;
    int64_t depth;
    float *rows; /* padded; the graph has the first graph.count */
    float *queries;
    uint64_t seed;
} fixture;

/* Makes `most_rows` rows and QUERIES queries, in overlapping clusters of few dimensions, and an empty graph. */
fixture *fixture_new(raddle_device *on, raddle_metric metric, int dim, int degree, int64_t most_rows);
void fixture_free(fixture *it);

static inline float *row_at(const fixture *it, int64_t row) { return it->rows + row * it->depth; }
static inline float *query_at(const fixture *it, int64_t query) { return it->queries + query * it->depth; }

/* Draws a vector like the others. */
void draw_vector(fixture *it, float *vector);

rd_row_source source_of(const fixture *it);
raddle_status grow_to(fixture *it, int64_t count, const rd_progress *progress);

/* Removes each row with that chance, or just those of a range. */
raddle_status remove_at_random(fixture *it, double chance, const rd_progress *progress);
raddle_status remove_range(fixture *it, int64_t first, int64_t end, const rd_progress *progress);

typedef struct {
    int64_t first_query, queries, k, breadth;
    const uint32_t *allowed;
} request;

/* `width` for each query, to be freed. It checks that each query's are distinct, allowed and within the graph. */
int64_t *candidates_for(const fixture *it, request asked, int64_t *width);

/* The share of the true k nearest rows that are candidates. A row as near as the k-th counts as one of them. */
double recall_of(const fixture *it, request asked);

static inline double recall_at(const fixture *it, int64_t breadth) {
    return recall_of(it, (request){.queries = QUERIES, .k = K, .breadth = breadth});
}

/* To be freed. It checks that each row's are distinct, lead to other rows and precede the padding. */
uint32_t *links_of(const fixture *it);

#define assert_at_least(value, floor)                                                                                  \
    do {                                                                                                               \
        const double seen = (value), wanted = (floor);                                                                 \
        if (!(seen >= wanted)) fail_msg("%s is %.4f, below %.4f", #value, seen, wanted);                               \
    } while (0)

#endif
