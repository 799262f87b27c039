/* Principal components, whitened or not, and then perhaps rotated at random so that all have about one variance. */
#include <math.h>

#include "base/memory.h"
#include "search/transform/learn.h"
#include "search/transform/reflect.h"

/* A variance is mere rounding below these shares of its columns' variances, which were summed in f32, or of the
 * largest, which was solved for in f64. */
#define SUMS_NOISE 2e-6
#define SOLVER_NOISE 1e-14

/* An axis along which the sample does not vary is scaled as the first is, so that noise is not magnified. */
static double whitening_of(const rd_moments *sample, int64_t axis) {
    const int64_t dim = sample->sample.columns;
    const double *direction = sample->axes + axis * dim, largest = sample->variances[0];
    double noise = SOLVER_NOISE * largest;
    for (int64_t j = 0; j < dim; j++) noise += SUMS_NOISE * direction[j] * direction[j] * sample->column_squares[j];
    if (sample->variances[axis] > noise) return sample->unit / sqrt(sample->variances[axis]);
    return largest > 0 ? sample->unit / sqrt(largest) : 1;
}

static raddle_status rotate(rd_moments *sample, uint64_t seed, const rd_progress *progress, const rd_transform *out) {
    const int64_t rows = out->spec.dim_out;
    float *rotation = rd_allocate(rows * rows, sizeof(float));
    if (!rotation) return RADDLE_NO_MEMORY;
    raddle_status status = rd_random_rotation(sample->pool, rows, rows, seed, progress, rotation);
    if (status == RADDLE_OK)
        status = rd_matrix_product(&sample->multiplier, rd_packed(rotation, rows, rows),
                                   rd_packed(out->matrix, rows, out->spec.dim_in), out->matrix);
    free(rotation);
    return status;
}

raddle_status rd_learn_pca(rd_moments *sample, bool may_centre, uint64_t seed, const rd_progress *progress,
                           const rd_transform *out) {
    const int64_t dim = out->spec.dim_in, axes = out->spec.dim_out;
    const rd_progress finding = rd_progress_part(progress, 0, 0.9), rotating = rd_progress_part(progress, 0.9, 1);
    RD_TRY(rd_moments_find_axes(sample, axes, may_centre, &finding));
    for (int64_t i = 0; i < axes; i++) {
        const double scale = out->spec.whitens ? whitening_of(sample, i) : 1;
        for (int64_t j = 0; j < dim; j++) out->matrix[i * dim + j] = (float)(scale * sample->axes[i * dim + j]);
    }
    if (out->spec.rotates) RD_TRY(rotate(sample, seed, &rotating, out));
    for (int64_t i = 0; i < axes; i++) {
        double image = 0;
        for (int64_t j = 0; j < dim; j++) image += out->matrix[i * dim + j] * sample->mean[j];
        if (!isfinite(image))
            return rd_fail(RADDLE_INVALID, "the training vectors vary too little to be whitened within f32");
        if (may_centre) out->bias[i] = (float)-image;
        if (!isfinite((float)image))
            return rd_fail(RADDLE_INVALID,
                           "the training vectors are too large: their principal components overflow f32");
    }
    return RADDLE_OK;
}
