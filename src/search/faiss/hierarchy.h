/* The levels of an HNSW graph for Faiss, made above a graph that has one level. */
#ifndef RD_SEARCH_FAISS_HIERARCHY_H
#define RD_SEARCH_FAISS_HIERARCHY_H

#include "search/faiss/records.h"

enum { RD_MOST_LEVELS = 8 };

/* Level l holds the first sizes[l] rows of a shuffle, and is about `thinning` times smaller than the one below. */
typedef struct {
    const rd_contents *contents;
    int32_t thinning, top;
    int64_t *shuffled, *ranks; /* each other's inverse */
    int64_t sizes[RD_MOST_LEVELS];
    uint32_t *links[RD_MOST_LEVELS]; /* to ranks; NULL for level 0 if the contents have it */
    uint32_t *islands;               /* of each row in the contents' level, numbered from 1 */
} rd_hierarchy;

static inline int32_t rd_level_degree(const rd_hierarchy *graph, int32_t level) {
    return graph->contents->recipe.links * (level ? 1 : 2);
}

/* Free `out` even if this fails. */
raddle_status rd_hierarchy_build(raddle_device *device, const rd_contents *contents, const rd_progress *progress,
                                 rd_hierarchy *out);
void rd_hierarchy_free(rd_hierarchy *graph);

/* How many levels a row is on. */
int32_t rd_hierarchy_height(const rd_hierarchy *graph, int64_t row);

/* Writes the rows to which a row is linked on a level, and gives their count. */
int32_t rd_hierarchy_links(const rd_hierarchy *graph, int64_t row, int32_t level, uint32_t rows[2 * RD_MOST_LINKS]);

#endif
