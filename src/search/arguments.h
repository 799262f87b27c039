/* Checks on what callers give an index. */
#ifndef RD_SEARCH_ARGUMENTS_H
#define RD_SEARCH_ARGUMENTS_H

#include "search/recipe.h"

static inline int64_t rd_columns_of(const rd_recipe *recipe) {
    return recipe->metric == RADDLE_HAMMING ? recipe->dim / 8 : recipe->dim;
}

/* `what` names them in messages. They may be in a buffer of `device`. */
raddle_status rd_read_vectors(const rd_recipe *recipe, const raddle_device *device, const raddle_array *given,
                              const char *what, raddle_array *out);

raddle_status rd_read_ids(const raddle_array *given, int64_t count, raddle_array *out);

raddle_status rd_read_centroids(const rd_recipe *recipe, const raddle_array *given, raddle_array *out);

/* NULL gives zeros. */
raddle_status rd_read_settings(const raddle_search_settings *given, raddle_search_settings *out);

#endif
