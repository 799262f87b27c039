/* The nearest row of a store for each of many vectors that are already on its device. */
#ifndef RD_SEARCH_ASSIGN_H
#define RD_SEARCH_ASSIGN_H

#include "base/progress.h"
#include "search/store.h"

/* No queue may have unfinished work on the buffers. */
typedef struct {
    rd_buffer vectors; /* f32, padded as the store's are */
    int64_t count;
    rd_buffer nearest; /* a u32 for each vector: the row, or RD_NO_ROW if every distance is NaN */
    rd_buffer keys;    /* and the key of its distance */
    bool has_guesses;  /* `nearest` already holds rows. The better they are, the less there is to measure. */
} rd_assignment;

/* The store holds f32 under L2 or the inner product, and its ids are its row numbers. */
raddle_status rd_assign(const rd_store *store, const rd_assignment *assignment, const raddle_search_options *options);

/* The same for rows on the host, which pass through the device in pieces. */
typedef struct {
    raddle_array vectors;
    u32 *nearest, *keys; /* the keys may be NULL */
    bool has_guesses;
} rd_host_assignment;

raddle_status rd_assign_from_host(const rd_store *store, const rd_host_assignment *assignment,
                                  const rd_progress *progress);

#endif
