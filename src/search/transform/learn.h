/* The transforms that learn from a sample. Each fills in a matrix and a bias, which come as zeros. */
#ifndef RD_SEARCH_LEARN_H
#define RD_SEARCH_LEARN_H

#include "search/transform/moments.h"
#include "search/transform/transform.h"

enum { RD_OPQ_CELLS = 256, RD_OPQ_ROWS = 256 * RD_OPQ_CELLS };

raddle_status rd_learn_pca(rd_moments *sample, bool may_centre, uint64_t seed, const rd_progress *progress,
                           const rd_transform *out);
raddle_status rd_learn_opq(rd_moments *sample, bool may_centre, uint64_t seed, const rd_progress *progress,
                           const rd_transform *out);

#endif
