/* Vectors to tune on, and plain distances to check against. */
#ifndef RD_SEARCH_TUNING_DATA_H
#define RD_SEARCH_TUNING_DATA_H

#include "device/device.h"

/* Clustered rows whose later components vary less, as in real data. They are whole numbers, small enough that up to
 * 768 dimensions every squared distance is exact in f32. Release with free; NULL without memory. */
float *rd_made_up_vectors(raddle_device *device, int64_t rows, int64_t dim, uint64_t seed);

static inline double rd_plain_distance(const float *a, const float *b, int64_t dim) {
    double sum = 0;
    for (int64_t j = 0; j < dim; j++) sum += ((double)a[j] - b[j]) * ((double)a[j] - b[j]);
    return sum;
}

#endif
