/* Vectors to index and queries to measure with. Queries that are taken from the vectors are held out of training. A
 * graph finds the neighbours of its own vectors far more easily than those of new ones, so it gets them only after it
 * has been measured. Other indexes get all the vectors at once, and a query that finds itself does not count that. */
#ifndef RD_SEARCH_CHOOSE_DATASET_H
#define RD_SEARCH_CHOOSE_DATASET_H

#include <stdbool.h>

#include <raddle/search.h>

#include "base/progress.h"

typedef struct {
    raddle_device *device;
    raddle_index_options options; /* but for the factory string */
    raddle_array vectors, training, queries;
    const int64_t *ids; /* NULL for row numbers */
    bool has_training;
    int64_t held_count;
    int64_t *held_rows; /* ascending; the queries are their vectors */
    bool withholds;     /* they stay out of an index until rd_dataset_add_withheld */
    raddle_array own_vectors, own_queries;
    void *own_ids;
} rd_dataset;

/* Checks the caller's arrays, of which `ids` and `training` may be NULL. Free `out` even if this fails. */
raddle_status rd_dataset_read(raddle_device *device, const raddle_index_options *options, const raddle_array *vectors,
                              const raddle_array *ids, const raddle_array *training, rd_dataset *out);
void rd_dataset_free(rd_dataset *data);

/* Checks the shape of more of the caller's vectors. */
raddle_status rd_dataset_read_like(const rd_dataset *data, const raddle_array *given, const char *what,
                                   raddle_array *out);

/* Fails as training would, with the caller's row numbers. */
raddle_status rd_dataset_check_training(const rd_dataset *data);

/* Takes at most `most` queries from `given` or, if that is NULL, holds vectors out. */
raddle_status rd_dataset_take_queries(rd_dataset *data, const raddle_array *given, int64_t most);

/* A sample of the vectors that are not held out, with the same queries, and the caller's training vectors if there are
 * any. Free `out` even if this fails. */
raddle_status rd_dataset_sample(const rd_dataset *data, int64_t rows, rd_dataset *out);

/* Rows that may be copied or indexed at once, as scratch. */
int64_t rd_dataset_piece_rows(const rd_dataset *data);

/* A trained index of the vectors that are not withheld. Free it even if this fails. `empty_bytes`, if given, receives
 * its memory before it took any. */
raddle_status rd_dataset_index(const rd_dataset *data, const char *factory, const rd_progress *progress,
                               raddle_index **out, int64_t *empty_bytes);
raddle_status rd_dataset_add_withheld(const rd_dataset *data, raddle_index *index, const rd_progress *progress);

static inline int64_t rd_dataset_withheld(const rd_dataset *data) { return data->withholds ? data->held_count : 0; }

static inline int64_t rd_dataset_id(const rd_dataset *data, int64_t row) { return data->ids ? data->ids[row] : row; }

#endif
