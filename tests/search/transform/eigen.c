/* The eigensolver against LAPACK's, and against the definition. */
#include "search/transform/eigen.h"

#include <float.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "support/harness.h"
#include "support/random.h"

/* Fortran passes the lengths of strings last. */
void dsyev_(const char *job, const char *triangle, const int *n, double *matrix, const int *pitch, double *values,
            double *work, const int *work_size, int *failure, size_t job_length, size_t triangle_length);

typedef enum {
    RANDOM,
    ZERO,
    IDENTITY,
    DIAGONAL,
    RANK_ONE,
    GRADED,
    WILKINSON,
    BLOCKS,
    HUGE_ONES,
    TINY_ONES,
    KINDS
} kind;

static const rd_progress unwatched;

static double entry(kind of, int64_t n, int64_t i, int64_t j, uint64_t *seed) {
    const double noise = random_normal(seed);
    switch (of) {
    case ZERO: return 0;
    case IDENTITY: return i == j;
    case DIAGONAL: return i == j ? noise : 0;
    case RANK_ONE: return (double)((i % 7 - 3) * (j % 7 - 3));
    case GRADED: return ldexp(noise, -(int)(i + j));
    case WILKINSON: return i == j ? fabs((double)i - (double)(n - 1) / 2) : i == j + 1; /* close pairs of values */
    case BLOCKS: return i / 5 == j / 5 ? 1 + (i == j) : 0;
    case HUGE_ONES: return noise * 1e300;
    case TINY_ONES: return noise * 1e-300;
    default: return noise;
    }
}

static double *symmetric(kind of, int64_t n) {
    uint64_t seed = (uint64_t)n;
    double *matrix = rd_allocate(n * n, sizeof(double));
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j <= i; j++) matrix[i * n + j] = matrix[j * n + i] = entry(of, n, i, j, &seed);
    return matrix;
}

/* Lowest first. */
static double *lapack_values(kind of, int n) {
    const int work_size = 64 * n;
    double *matrix = symmetric(of, n), *values = rd_allocate(n + work_size, sizeof(double));
    int failure;
    dsyev_("N", "U", &n, matrix, &n, values, values + n, &work_size, &failure, 1, 1);
    assert_int_equal(failure, 0);
    free(matrix);
    return values;
}

/* The values, and then the vectors. The upper triangle, which must not be read, holds NaN. */
static double *solve(int threads, kind of, int64_t n, int64_t wanted) {
    rd_pool *pool;
    OK(rd_pool_create(threads, &pool));
    double *matrix = symmetric(of, n), *answer = rd_allocate(n + wanted * n, sizeof(double));
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = i + 1; j < n; j++) matrix[i * n + j] = NAN;
    OK(rd_symmetric_eigen(pool, n, matrix, wanted, &unwatched, answer, answer + n));
    free(matrix);
    rd_pool_free(pool);
    return answer;
}

static double dot(const double *a, const double *b, int64_t n) {
    double sum = 0;
    for (int64_t j = 0; j < n; j++) sum += a[j] * b[j];
    return sum;
}

static void check(kind of, int n, int64_t wanted) {
    double *matrix = symmetric(of, n), *expected = lapack_values(of, n), *values = solve(2, of, n, wanted);
    const double *vectors = values + n, tolerance = 4 * (n + 2) * DBL_EPSILON;
    const double size = fmax(fabs(expected[0]), fabs(expected[n - 1]));
    for (int i = 0; i < n; i++)
        if (!(fabs(values[i] - expected[n - 1 - i]) <= tolerance * size))
            fail_msg("kind %d of size %d: value %d is %.17g, not %.17g", of, n, i, values[i], expected[n - 1 - i]);
    for (int64_t i = 0; i < wanted; i++) {
        const double *vector = vectors + i * n;
        for (int64_t j = 0; j < n; j++)
            assert_true(fabs(dot(matrix + j * n, vector, n) - values[i] * vector[j]) <= tolerance * size);
        for (int64_t j = 0; j <= i; j++) assert_true(fabs(dot(vectors + j * n, vector, n) - (i == j)) <= tolerance);
    }
    free(values);
    free(expected);
    free(matrix);
}

TEST(values_are_lapacks_and_vectors_are_orthonormal_eigenvectors) {
    static const int sizes[] = {1, 2, 3, 16, 21, 67};
    for (kind of = 0; of < KINDS; of++) {
        for (int i = 0; i < RD_COUNT(sizes); i++) check(of, sizes[i], sizes[i]);
        check(of, 300, 19);
    }
}

TEST(threads_change_no_bit) {
    const int64_t n = 330, wanted = 70;
    double *alone = solve(1, RANDOM, n, wanted), *shared = solve(5, RANDOM, n, wanted);
    assert_memory_equal(alone, shared, (size_t)(n + wanted * n) * sizeof(double));
    free(alone);
    free(shared);
}

TEST(a_matrix_that_is_not_finite_is_refused) {
    rd_pool *pool;
    OK(rd_pool_create(1, &pool));
    double matrix[] = {1, 0, INFINITY, 1}, values[2], vectors[4];
    FAILS(rd_symmetric_eigen(pool, 2, matrix, 2, &unwatched, values, vectors), RADDLE_INVALID, "NaN or infinity");
    rd_pool_free(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_are_lapacks_and_vectors_are_orthonormal_eigenvectors),
                                       cmocka_unit_test(threads_change_no_bit),
                                       cmocka_unit_test(a_matrix_that_is_not_finite_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
