/* The kinds of index among which "Auto" chooses. They come in families, each a ladder from its most exact kind down to
 * its smallest. */
#ifndef RD_SEARCH_CHOOSE_CANDIDATES_H
#define RD_SEARCH_CHOOSE_CANDIDATES_H

#include "search/recipe.h"

typedef enum {
    RD_LISTS_OF_WHOLE,
    RD_GRAPH,
    RD_LISTS_OF_SCALARS,
    RD_LISTS_REFINED,
    RD_LISTS_OF_PRODUCTS,
    RD_FAMILY_COUNT
} rd_family;

typedef struct {
    char text[64];
} rd_factory;

/* What decides which kinds are on a ladder. */
typedef struct {
    int dim;
    raddle_metric metric;
    int64_t training_rows;
    bool is_for_faiss;
} rd_terms;

/* The kind on a rung of the ladder, from 0. False past the last. */
bool rd_candidate(const rd_terms *terms, rd_family family, int rung, int64_t lists, rd_factory *out);

/* The number of lists that suits `rows` vectors, of which `training_rows` train them. */
int64_t rd_candidate_lists(const raddle_index_options *options, bool is_gpu, int64_t rows, int64_t training_rows,
                           int64_t memory_bytes);

double rd_centroid_bytes(int64_t dim);

#endif
