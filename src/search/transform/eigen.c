/* Householder's reduction to three diagonals, then implicit QR steps with Wilkinson's shift (Golub and Van Loan,
 * "Matrix computations", section 8.3). The steps' rotations are recorded, and played backwards on the wanted axes
 * alone: each strip of eigenvectors is then a task of its own, and those that nobody wants cost nothing. */
#include "search/transform/eigen.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "search/transform/reflect.h"

enum { MOST_BANDS = 16, BAND_VALUES = 1 << 14, STEPS_PER_VALUE = 30, ROWS_PER_REPORT = 32 };

typedef struct {
    double cosine, sine;
    int64_t plane; /* of this axis and the next */
} turn;

typedef struct {
    double value;
    int64_t axis;
} ranked_value;

typedef struct {
    rd_pool *pool;
    int64_t n, wanted;
    double *matrix; /* row i becomes the reflector of length i */
    double *diagonal, *beside;
    /* The reduction's leading block lacks the update - v w' - w v', which is made while it is next multiplied. */
    int64_t block, bands;
    const double *v;
    double *w, *band_sums;
    turn *turns;
    int64_t turn_count, turn_room;
    ranked_value *ranking;
    double *vectors;
} solver;

typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));

/* Updates the row up to its diagonal, and adds what it and its mirror image give to the block times `next`. */
static void update_and_multiply(double *row, int64_t i, const double *v, const double *w, const double *next,
                                double *sums) {
    const double v_i = v[i], w_i = w[i], next_i = next[i];
    pair dots[2] = {{0}};
    int64_t j = 0;
    for (; j + 4 <= i; j += 4)
        for (int64_t half = 0, k = j; half < 2; half++, k += 2) {
            const pair updated = *(pair *)(row + k) - (v_i * *(const pair *)(w + k) + w_i * *(const pair *)(v + k));
            *(pair *)(row + k) = updated;
            dots[half] += updated * *(const pair *)(next + k);
            *(pair *)(sums + k) += updated * next_i;
        }
    double dot = (dots[0][0] + dots[0][1]) + (dots[1][0] + dots[1][1]);
    for (; j <= i; j++) {
        row[j] -= v_i * w[j] + w_i * v[j];
        if (j < i) dot += row[j] * next[j];
        sums[j] += row[j] * next_i;
    }
    sums[i] += dot;
}

/* Bands of a triangle have equal areas. */
static int64_t band_start(const solver *job, int64_t band) {
    return (int64_t)((double)job->block * sqrt((double)band / (double)job->bands));
}

static void reduce_band(void *context, int64_t band) {
    const solver *job = context;
    double *sums = memset(job->band_sums + band * job->n, 0, (size_t)job->block * sizeof(double));
    for (int64_t i = band_start(job, band), end = band_start(job, band + 1); i < end; i++)
        update_and_multiply(job->matrix + i * job->n, i, job->v, job->w, job->matrix + job->block * job->n, sums);
}

static raddle_status reduce(solver *job, const rd_progress *progress) {
    const int64_t n = job->n;
    double *w = job->w;
    job->v = w; /* zeros */
    for (int64_t i = n - 1;; i--) {
        double *row = job->matrix + i * n;
        for (int64_t j = 0; j <= i; j++) row[j] -= job->v[i] * w[j] + w[i] * job->v[j];
        job->diagonal[i] = row[i];
        if (i == 0) return RADDLE_OK;
        job->beside[i - 1] = rd_make_reflector(row, i);
        job->block = i;
        job->bands = rd_clamp(i * i / 2 / BAND_VALUES, 1, MOST_BANDS);
        rd_pool_run(job->pool, job->bands, reduce_band, job);
        memcpy(w, job->band_sums, (size_t)i * sizeof *w);
        for (int64_t band = 1; band < job->bands; band++)
            for (int64_t j = 0; j < i; j++) w[j] += job->band_sums[band * n + j];
        double along = 0;
        for (int64_t j = 0; j < i; j++) along += w[j] * row[j];
        for (int64_t j = 0; j < i; j++) w[j] -= along / 2 * row[j];
        job->v = row;
        if (i % ROWS_PER_REPORT == 0) RD_TRY(rd_progress_report(progress, 1 - pow((double)i / (double)n, 3)));
    }
}

/* Chases a bulge from `low` to `high`, between which nothing beside the diagonal is 0. */
static void qr_step(solver *job, int64_t low, int64_t high) {
    double *d = job->diagonal, *e = job->beside;
    const double gap = (d[high - 1] - d[high]) / 2, corner = e[high - 1] * e[high - 1];
    const double shift = d[high] - corner / (gap + copysign(sqrt(gap * gap + corner), gap));
    double kept = d[low] - shift, bulge = e[low];
    for (int64_t k = low; k < high; k++) {
        const double length = sqrt(kept * kept + bulge * bulge);
        const bool vanished = length < 1e-140;
        const double c = vanished ? 1 : kept / length, s = vanished ? 0 : bulge / length;
        if (k > low) e[k - 1] = length;
        const double spread = s * (d[k + 1] - d[k]) + 2 * c * e[k];
        d[k] += s * spread;
        d[k + 1] -= s * spread;
        kept = e[k] = c * spread - e[k];
        if (k + 1 < high) bulge = s * e[k + 1], e[k + 1] *= c;
        job->turns[job->turn_count++] = (turn){c, s, k};
    }
}

static raddle_status diagonalise(solver *job) {
    double size = 0;
    for (int64_t i = 0; i < job->n; i++) size = fmax(size, fmax(fabs(job->diagonal[i]), fabs(job->beside[i])));
    for (int64_t high = job->n - 1, steps = 0; high > 0;) {
        int64_t low = high;
        while (low > 0 && fabs(job->beside[low - 1]) > DBL_EPSILON * size) low--;
        if (low > 0) job->beside[low - 1] = 0;
        if (low == high) {
            high--;
            continue;
        }
        if (steps++ > STEPS_PER_VALUE * job->n)
            return rd_fail(RADDLE_INVALID, "a matrix's eigenvalues did not converge");
        if (job->turn_count + job->n > job->turn_room) {
            job->turn_room += job->n * rd_divide_up(job->n, 4);
            turn *more = rd_reallocate(job->turns, job->turn_room, sizeof(turn));
            if (!more) return RADDLE_NO_MEMORY;
            job->turns = more;
        }
        qr_step(job, low, high);
    }
    return RADDLE_OK;
}

static void make_strip(const void *context, int64_t first, double *strip) {
    const solver *job = context;
    const int64_t vectors = rd_min(RD_STRIP, job->wanted - first);
    for (int64_t l = 0; l < vectors; l++) strip[job->ranking[first + l].axis * RD_STRIP + l] = 1;
    for (int64_t t = job->turn_count - 1; t >= 0; t--) {
        const turn by = job->turns[t];
        pair *upper = (pair *)(strip + by.plane * RD_STRIP), *lower = upper + RD_STRIP / 2;
        for (int l = 0; l < RD_STRIP / 2; l++) {
            const pair a = upper[l], b = lower[l];
            upper[l] = by.cosine * a - by.sine * b;
            lower[l] = by.sine * a + by.cosine * b;
        }
    }
    rd_reflect_strip(job->matrix + job->n, job->n, 1, job->n - 1, strip);
    for (int64_t l = 0; l < vectors; l++)
        for (int64_t j = 0; j < job->n; j++) job->vectors[(first + l) * job->n + j] = strip[j * RD_STRIP + l];
}

static int largest_first(const void *left, const void *right) {
    const ranked_value *a = left, *b = right;
    if (a->value != b->value) return a->value > b->value ? -1 : 1;
    return a->axis < b->axis ? -1 : 1;
}

/* Brings the largest magnitude near 1, so that squares are safe. */
static raddle_status scale(const solver *job, int *exponent) {
    double largest = 0;
    for (int64_t i = 0; i < job->n; i++)
        for (const double *at = job->matrix + i * job->n, *end = at + i; at <= end; at++) {
            if (!isfinite(*at)) return rd_fail(RADDLE_INVALID, "a matrix holds NaN or infinity");
            largest = fabs(*at) > largest ? fabs(*at) : largest;
        }
    *exponent = ilogb(fmax(largest, DBL_MIN));
    const double unit = ldexp(1, -*exponent);
    for (int64_t i = 0; i < job->n; i++)
        for (int64_t j = 0; j <= i; j++) job->matrix[i * job->n + j] *= unit;
    return RADDLE_OK;
}

static raddle_status solve(solver *job, const rd_progress *progress, double *values) {
    const double reducing = 1 / (1 + 3 * (double)job->wanted / (double)job->n);
    const rd_progress first = rd_progress_part(progress, 0, reducing), second = rd_progress_part(progress, reducing, 1);
    int exponent;
    RD_TRY(scale(job, &exponent));
    RD_TRY(reduce(job, &first));
    RD_TRY(diagonalise(job));
    for (int64_t i = 0; i < job->n; i++) job->ranking[i] = (ranked_value){job->diagonal[i], i};
    qsort(job->ranking, (size_t)job->n, sizeof *job->ranking, largest_first);
    for (int64_t i = 0; i < job->n; i++) values[i] = ldexp(job->ranking[i].value, exponent);
    return rd_for_strips(job->pool, job->wanted, job->n, make_strip, job, &second);
}

raddle_status rd_symmetric_eigen(rd_pool *pool, int64_t n, double *matrix, int64_t wanted, const rd_progress *progress,
                                 double *values, double *vectors) {
    solver job = {.pool = pool, .n = n, .wanted = wanted};
    job.matrix = matrix;
    job.vectors = vectors;
    job.diagonal = rd_allocate((3 + MOST_BANDS) * n, sizeof(double));
    job.ranking = rd_allocate(n, sizeof(ranked_value));
    raddle_status status = RADDLE_NO_MEMORY;
    if (job.diagonal && job.ranking) {
        job.beside = job.diagonal + n;
        job.w = job.beside + n;
        job.band_sums = job.w + n;
        status = solve(&job, progress, values);
    }
    free(job.diagonal);
    free(job.ranking);
    free(job.turns);
    return status;
}
