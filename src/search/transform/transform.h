/* What is done to vectors before they are indexed: scaling to length 1, or a map x -> A x + b. */
#ifndef RD_SEARCH_TRANSFORM_H
#define RD_SEARCH_TRANSFORM_H

#include "base/progress.h"
#include "device/kernel.h"
#include "search/recipe.h"

extern const rd_source rd_unit_length_source;

/* All zeros may be freed. */
typedef struct {
    rd_transform_spec spec;
    float *matrix, *bias; /* on the host: dim_out rows of dim_in, and dim_out. NULL for RD_NORMALISE. */
    rd_buffer on_device;
    struct rd_undoer *undoer;
} rd_transform;

/* The rows that it would like to learn from; 0 if it learns nothing. */
int64_t rd_transform_sample_size(const rd_transform_spec *spec);

/* `sample` is finite f32 rows on the host, in random order, and may be NULL if nothing is learnt. A map keeps the
 * origin in place unless `may_centre`, which products do not allow. Free `out` even if this fails. */
raddle_status rd_transform_train(rd_queue *queue, const rd_transform_spec *spec, const raddle_array *sample,
                                 bool may_centre, uint64_t seed, const rd_progress *progress, rd_transform *out);

/* The same from a matrix and a bias, which are copied and may hold anything. A NULL bias is zeros. */
raddle_status rd_transform_set(rd_queue *queue, const rd_transform_spec *spec, const float *matrix, const float *bias,
                               rd_transform *out);
void rd_transform_free(raddle_device *device, rd_transform *transform);

/* Queues it for `count` f32 rows, padded with zeros to RD_LANES on both sides. A row's result is the same bits on every
 * device and in any batch, and holds NaN if the row does. */
raddle_status rd_transform_apply(const rd_transform *transform, rd_queue *queue, const rd_buffer *from, int64_t count,
                                 const rd_buffer *to);

/* The shortest vectors that it maps nearest to `count` packed rows on the host. RD_NORMALISE copies. */
raddle_status rd_transform_undo(const rd_transform *transform, const float *from, int64_t count, float *to);

#endif
