/* The two questions that a store answers. All arguments have been checked. */
#ifndef RD_SEARCH_QUERIES_H
#define RD_SEARCH_QUERIES_H

#include "search/store.h"

struct raddle_matches {
    int64_t *offsets, *ids;
    float *distances;
};

/* No matches for any query. Free it even if this fails. */
raddle_status rd_matches_new(int64_t queries, raddle_matches **out);
raddle_status rd_matches_resize(raddle_matches *matches, int64_t count);

/* Either result may be NULL. */
raddle_status rd_search_nearest(const rd_store *store, const raddle_array *queries, int64_t k, const raddle_array *ids,
                                const raddle_array *distances, const raddle_search_options *options);

/* Finds every row whose key is below `cutoff_key`. */
raddle_status rd_search_within(const rd_store *store, const raddle_array *queries, uint32_t cutoff_key,
                               const raddle_search_options *options, raddle_matches **out);

#endif
