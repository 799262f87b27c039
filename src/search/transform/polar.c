/* The Newton-Schulz iteration X <- (3 X - X X' X) / 2, which takes every singular value to 1 and is all products, so
 * the device does it. Scaling X first makes small values grow by 2.6 a step, not 1.5 (Chen and Chow, "A stable scaling
 * of Newton-Schulz for improving the sign function computation of a Hermitian matrix", 2014). */
#include "search/transform/polar.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"

enum { MOST_STEPS = 48 };

#define SAFE_LEAST 0.03 /* scaling for less would take the largest values so near 0 that rounding shows */
#define LAST_STEP 1e-6  /* a row's squared distance from the identity's, from which one step reaches f32's limit */

/* Turns the Gram matrix into the step's factor, and gives how far it was from the identity. */
static double make_factor(float *gram, int64_t n, double scale) {
    const float linear = (float)(1.5 * scale), cubic = (float)(-0.5 * scale * scale * scale);
    double furthest = 0;
    for (int64_t i = 0; i < n; i++) {
        float *row = gram + i * n, distance = 0;
        row[i] -= 1;
        for (int64_t j = 0; j < n && distance <= LAST_STEP; j++) distance += row[j] * row[j];
        if (!(distance <= furthest)) furthest = isnan(distance) ? INFINITY : distance;
        for (int64_t j = 0; j < n; j++) row[j] *= cubic;
        row[i] += linear + cubic;
    }
    return furthest;
}

static raddle_status iterate(rd_multiplier *with, float *matrix, rd_matrix x, double least, float *gram,
                             bool *converged) {
    const bool is_wide = x.rows <= x.columns;
    const int64_t n = rd_min(x.rows, x.columns);
    for (int step = 0; step < MOST_STEPS && !*converged; step++) {
        const double bound = fmax(least, SAFE_LEAST), scale = least > 0.99 ? 1 : sqrt(3 / (1 + bound + bound * bound));
        RD_TRY(rd_matrix_gram(with, is_wide ? x : rd_transposed(x), gram));
        *converged = make_factor(gram, n, scale) <= LAST_STEP && scale == 1;
        const rd_matrix factor = rd_packed(gram, n, n);
        RD_TRY(rd_matrix_product(with, is_wide ? factor : x, is_wide ? x : factor, matrix));
        least = scale * least * (1.5 - 0.5 * scale * least * scale * least);
    }
    return RADDLE_OK;
}

raddle_status rd_orthonormalise(rd_multiplier *with, float *matrix, int64_t rows, int64_t columns, double least,
                                bool *converged) {
    *converged = false;
    float *gram = rd_allocate(rd_min(rows, columns) * rd_min(rows, columns), sizeof(float));
    if (!gram) return RADDLE_NO_MEMORY;
    const raddle_status status = iterate(with, matrix, rd_packed(matrix, rows, columns), least, gram, converged);
    free(gram);
    return status;
}
