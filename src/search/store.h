/* Vectors on a device, with the rounded copy that filters scan. Rows have no order that a search could notice.
 * A store does no locking.
 *
 * One that has spilt is on the host's CPU, with vectors, ids and a frame alone, and scans stream it through `scanner`.
 */
#ifndef RD_SEARCH_STORE_H
#define RD_SEARCH_STORE_H

#include <raddle/search.h>

#include "search/variants.h"

/* Kernels number rows in 32 bits. */
#define RD_MAX_ROWS INT64_C(4000000000)
raddle_status rd_check_row_count(int64_t rows);

typedef enum { RD_VECTORS, RD_IDS, RD_NORMS, RD_CODES, RD_TERMS, RD_STORE_ARRAYS } rd_store_array;

typedef struct {
    raddle_device *device;
    const rd_variant *variant;
    int32_t dim;
    rd_space space;
    int64_t count, asked_capacity;
    int64_t framed, added_since; /* rows held when the frame was last fitted, and rows added after that */
    rd_buffer centre;
    rd_buffer arrays[RD_STORE_ARRAYS]; /* with a variant that has no filter, codes and terms may be missing or stale */
    raddle_device *scanner;            /* or NULL; the variant is one of its own */
    raddle_array lent;                 /* the caller's rows, if a spilt store has them in place of its vectors */
} rd_store;

/* The store must be freed even if this fails. */
raddle_status rd_store_init(rd_store *store, raddle_device *device, const raddle_index_options *options);
void rd_store_free(rd_store *store);

int64_t rd_store_bytes(const rd_store *store);
int64_t rd_store_borrowed_bytes(const rd_store *store);
int64_t rd_store_row_bytes(const rd_store *store);

/* Whether its device could make room for `rows` in all. */
bool rd_store_has_room(const rd_store *store, int64_t rows);

/* Whether it could not, and the host might. */
bool rd_store_should_spill(const rd_store *store, int64_t rows);

/* A copy that has spilt, with room for `rows`. Free it even if this fails. */
raddle_status rd_store_spill(const rd_store *store, int64_t rows, rd_store *out);

/* The rows of a store that has spilt. */
raddle_array rd_spilt_rows(const rd_store *store);

/* What one array needs for `rows`. */
int64_t rd_store_array_bytes(const rd_store *store, rd_store_array array, int64_t rows);

/* Gives one array a buffer of its own, with room for `rows`. */
raddle_status rd_store_resize(rd_store *store, rd_queue *queue, rd_store_array array, int64_t rows);

/* Makes room for `rows` in all, which may be written: borrowed arrays are copied. */
raddle_status rd_store_reserve(rd_store *store, rd_queue *queue, int64_t rows);

/* Gives back room that removals have left, but not what the caller asked for. */
void rd_store_trim(rd_store *store, rd_queue *queue);

/* The arrays have been checked. Without `ids`, rows are numbered from `first_id`. */
raddle_status rd_store_add(rd_store *store, rd_queue *queue, const raddle_array *vectors, const raddle_array *ids,
                           int64_t first_id, const raddle_change_options *options);

raddle_status rd_store_remove(rd_store *store, rd_queue *queue, const raddle_id_set *ids,
                              const raddle_change_options *options);

/* Queues the encoding of `count` rows: from `first` on, or those in `list` if it is given. */
raddle_status rd_store_encode(const rd_store *store, rd_queue *queue, int64_t first, int64_t count,
                              const rd_buffer *list);

#endif
