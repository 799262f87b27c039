/* k-means for all the fields of a product quantiser at once. The device finds each row's cells, which is nearly all the
 * work; the host's threads take a field each and move its words. Neither depends on the device for a single bit. */
#ifndef RD_SEARCH_LLOYD_H
#define RD_SEARCH_LLOYD_H

#include "base/progress.h"
#include "device/device.h"
#include "search/kernels/panels.h"

/* All zeros may be freed. */
typedef struct {
    rd_queue *queue;
    int64_t dim, fields, width;
    int64_t cells, grown; /* in each field: all, and those in use so far */
    uint64_t seed;
    float *panels; /* the rows, which must be of a size whose squares fit f32 */
    float *words;  /* [fields][cells][width] */
    /* Of the latest round, before it moved the words: */
    uint16_t *codes;
    int64_t coded_rows;
    double error;
    /* Working memory: */
    struct rd_cell *tallies;
    struct rd_ranked_cell *ranking;
    double *shifts;
    float *blocks;
    rd_buffer device_panels, device_blocks, device_codes;
} rd_lloyd;

raddle_status rd_lloyd_init(rd_lloyd *job, rd_queue *queue, int64_t dim, int64_t fields, int64_t cells, int64_t rows,
                            uint64_t seed);
raddle_status rd_lloyd_free(rd_lloyd *job, raddle_status status);

/* Component j of the row is at [j * RD_PANEL]. */
static inline float *rd_lloyd_part(const rd_lloyd *job, int64_t row, int64_t field) {
    return job->panels + (row / RD_PANEL * job->dim + field * job->width) * RD_PANEL + row % RD_PANEL;
}

static inline const uint16_t *rd_lloyd_codes(const rd_lloyd *job, int64_t field) {
    return job->codes + field * job->coded_rows;
}

/* Copies in `count` rows, `step` floats apart, from row `first` on, which starts a panel. */
void rd_lloyd_put(const rd_lloyd *job, int64_t first, const float *rows, int64_t count, int64_t step);

/* Tells the device that the first `rows` rows have changed. The calls below work on that many, or fewer. */
raddle_status rd_lloyd_send(rd_lloyd *job, int64_t rows);

/* Starts afresh from one cell, and splits the worst until all are in use. */
raddle_status rd_lloyd_grow(rd_lloyd *job, int64_t rows, const rd_progress *progress);

/* Moves each word `stride` times the way to the mean of its cell, and refills empty cells. */
raddle_status rd_lloyd_round(rd_lloyd *job, int64_t rows, double stride, const rd_progress *progress);

/* Puts the words of empty cells on rows, until none is empty or every row has a word of its own value. */
raddle_status rd_lloyd_fill(rd_lloyd *job, int64_t rows, const rd_progress *progress);

#endif
