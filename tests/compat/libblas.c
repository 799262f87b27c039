/* What netlib's programs leave untried in libblas.so.3: hard values, overlaps, and its own reports of bad arguments. */
#include <complex.h>
#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <unistd.h>

#include <cblas-netlib.h>

#include "support/harness.h"

#define INT(value) (&(int){value})
#define FLOATS(...) ((float[]){__VA_ARGS__})
#define HOLDS(array, ...) holds(array, FLOATS(__VA_ARGS__), sizeof FLOATS(__VA_ARGS__) / sizeof(float))

int isamax_(const int *n, const float *x, const int *incx);
void sgemv_(const char *trans, const int *m, const int *n, const float *alpha, const float *a, const int *lda,
            const float *x, const int *incx, const float *beta, float *y, const int *incy);
void sgemmtr_(const char *uplo, const char *trans, const char *transb, const int *n, const int *k, const float *alpha,
              const float *a, const int *lda, const float *b, const int *ldb, const float *beta, float *c,
              const int *ldc);
void xerbla_array_(const char *routine, const int *length, const int *position);

static void holds(const float *found, const float *wanted, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (isnan(wanted[i]) ? !isnan(found[i]) : found[i] != wanted[i])
            fail_msg("element %zu is %g, not %g", i, found[i], wanted[i]);
}

TEST(a_factor_of_zero_hides_its_operand) {
    float y[] = {NAN, NAN}, c[] = {1, 2, 3, 4}, x[] = {NAN, INFINITY, 1};
    cblas_sgemv(CblasColMajor, CblasNoTrans, 2, 2, 1, c, 2, FLOATS(1, 1), 1, 0, y, 1);
    HOLDS(y, 4, 6);
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 2, 2, 2, 0, FLOATS(NAN, 2, 3, 4), 2, FLOATS(1, 0, 0, 1), 2,
                2, c, 2);
    HOLDS(c, 2, 4, 6, 8);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 2, 0, NULL, 2, NULL, 2, 0.5F, c, 2);
    HOLDS(c, 1, 2, 3, 4);
    cblas_strsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, 1, 2, 0, x, 1, y, 1);
    HOLDS(y, 0, 0);
    cblas_sscal(3, 0, x, 1); /* but not here */
    HOLDS(x, NAN, NAN, 0);
}

TEST(gemmtr_touches_one_triangle) {
    float c[] = {1, 1, NAN, 1};
    sgemmtr_("L", "N", "T", INT(2), INT(2), FLOATS(1), FLOATS(1, 2, 3, 4), INT(2), FLOATS(5, 6, 7, 8), INT(2),
             FLOATS(2), c, INT(2));
    HOLDS(c, 28, 40, NAN, 46);
}

TEST(empty_sums) {
    float y[] = {5, 6}, c[] = {1, 2, 3, 4};
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 2, 2, 0, 1, NULL, 2, NULL, 1, 2, c, 2);
    HOLDS(c, 2, 4, 6, 8);
    cblas_sgemv(CblasColMajor, CblasNoTrans, 2, 0, 1, NULL, 2, NULL, 1, 0, y, 1);
    cblas_saxpy(-1, 1, NULL, 1, y, 1);
    HOLDS(y, 5, 6);
    HOLDS(FLOATS(cblas_sdot(0, NULL, 1, NULL, 1), cblas_sdsdot(0, 3, NULL, 1, NULL, 1)), 0, 3);
    assert_int_equal(isamax_(INT(0), NULL, INT(1)), 0);
}

TEST(increments_that_are_not_positive) {
    float y[] = {10, 20, 30}, a[4] = {0};
    cblas_saxpy(3, 1, FLOATS(1, 2, 3), -1, y, 1);
    HOLDS(y, 13, 22, 31);
    cblas_saxpy(3, 2, FLOATS(5), 0, y, 1);
    HOLDS(y, 23, 32, 41);
    cblas_saxpy(3, 1, FLOATS(1, 2, 3), 1, y, 0);
    cblas_sscal(3, 2, y, -1);
    HOLDS(y, 29, 32, 41);
    cblas_sger(CblasColMajor, 2, 2, 1, FLOATS(1, 2), 1, FLOATS(3, 4), -1, a, 2);
    HOLDS(a, 4, 8, 3, 6);
    HOLDS(FLOATS(cblas_snrm2(2, FLOATS(3, 4), -1), cblas_sasum(2, FLOATS(3, 4), -1)), 5, 0);
}

TEST(extreme_values) {
    assert_float_equal(cblas_snrm2(2, FLOATS(3e30F, 4e30F), 1) / 5e30F, 1, 1e-6);
    assert_float_equal(cblas_snrm2(2, FLOATS(3e-30F, 4e-30F), 1) / 5e-30F, 1, 1e-6);
    assert_int_equal(cblas_isamax(4, FLOATS(1, -7, 7, 7), 1), 1);
    assert_int_equal(isamax_(INT(4), FLOATS(1, -7, 7, 7), INT(1)), 2);
    assert_true(cblas_dsdot(3, FLOATS(1e10F, 1, -1e10F), 1, FLOATS(1, 1, 1), 1) == 1);
    float z[] = {INFINITY, 1, 9, 9, 2, 3}, w[] = {1, 1};
    cblas_csscal(2, 2, z, 2); /* a real factor does not mix the parts */
    HOLDS(z, INFINITY, 2, 9, 9, 4, 6);
    cblas_csrot(1, z, 1, w, 1, 2, 1);
    HOLDS(z, INFINITY, 5);
    HOLDS(w, -INFINITY, 0);
}

TEST(what_is_not_stored_is_not_read) {
    float a[] = {1, 9}, b[] = {1, 4};
    cblas_cher(CblasColMajor, CblasUpper, 1, 1, FLOATS(1, 2), 1, a, 1);
    HOLDS(a, 6, 0);
    cblas_strsv(CblasColMajor, CblasLower, CblasNoTrans, CblasUnit, 2, FLOATS(NAN, 2, NAN, NAN), 2, b, 1);
    HOLDS(b, 1, 2);
}

/* Fortran forbids these, but old programs do them, and the reference's loops give them a meaning. */
TEST(overlapping_operands) {
    float x[] = {1, 2, 3, 4}, a[] = {1, 2, 3, 4};
    cblas_scopy(3, x + 1, 1, x, 1);
    HOLDS(x, 2, 3, 4, 4);
    cblas_saxpy(3, 1, x, 1, x + 1, 1);
    HOLDS(x, 2, 5, 9, 13);
    cblas_sswap(3, x, 1, x + 1, 1);
    HOLDS(x, 5, 9, 13, 2);
    cblas_sger(CblasColMajor, 2, 2, 1, a + 2, 1, FLOATS(1, 2), 1, a, 2);
    HOLDS(a, 4, 6, 9, 12);
    HOLDS(FLOATS(cblas_sdot(2, x, 1, x + 1, 1)), 162);
}

/* LAPACK's eigenvalues must not change when eigenvectors are asked for too, which makes its rows longer. */
TEST(an_element_is_rounded_alike_wherever_it_lies) {
    enum { COUNT = 75, ROUTINES = 6 };
    const float factor[] = {0.3F, -0.7F};
    for (int routine = 0; routine < ROUTINES; routine++) {
        float x[2][2 * COUNT], y[2][2 * COUNT];
        for (int i = 0; i < 2 * COUNT; i++) {
            x[0][i] = x[1][i] = sinf((float)i);
            y[0][i] = y[1][i] = cosf((float)i);
        }
        for (int call = 0; call <= COUNT; call++) { /* all at once, and then one by one */
            const int n = call ? 1 : COUNT;
            float *u = call ? &x[1][2 * call - 2] : x[0], *v = call ? &y[1][2 * call - 2] : y[0];
            switch (routine) {
            case 0: cblas_srot(2 * n, u, 1, v, 1, factor[0], factor[1]); break;
            case 1: cblas_csrot(n, u, 1, v, 1, factor[0], factor[1]); break;
            case 2: cblas_cscal(n, factor, v, 1); break;
            case 3: cblas_caxpy(n, factor, u, 1, v, 1); break;
            case 4: cblas_saxpy(2 * n, factor[0], u, 1, v, 1); break;
            default: cblas_cgeru(CblasColMajor, n, 1, factor, u, 1, factor, 1, v, n);
            }
        }
        for (int i = 0; i < 2 * COUNT; i++)
            if (x[0][i] != x[1][i] || y[0][i] != y[1][i]) fail_msg("routine %d rounds in two ways", routine);
    }
}

/* Large enough to travel to a GPU in several slabs. NaN marks what must be neither read nor written. */
TEST(a_large_triangle_inside_a_larger_matrix) {
    enum { N = 1500, LD = N + 3 };
    static float a[N][LD], x[N], y[N];
    for (CBLAS_LAYOUT layout = CblasRowMajor; layout <= CblasColMajor; layout++) {
        const CBLAS_UPLO uplo = layout == CblasRowMajor ? CblasLower : CblasUpper;
        for (int i = 0; i < N; i++) {
            x[i] = y[i] = (float)(i % 5);
            for (int j = 0; j < LD; j++) a[i][j] = j <= i ? (float)((i + 2 * j) % 7) : NAN;
        }
        cblas_ssyr(layout, uplo, N, 1, x, 1, a[0], LD);
        cblas_strmv(layout, uplo, layout == CblasRowMajor ? CblasNoTrans : CblasTrans, CblasUnit, N, a[0], LD, y, 1);
        for (int i = 0; i < N; i++) {
            float sum = x[i];
            for (int j = 0; j < LD; j++) {
                holds(&a[i][j], &(float){j <= i ? (float)((i + 2 * j) % 7) + x[i] * x[j] : NAN}, 1);
                if (j < i) sum += a[i][j] * x[j];
            }
            holds(&y[i], &sum, 1);
        }
    }
}

static void *reference(const char *name) {
    void *library = dlopen(REFERENCE_BLAS, RTLD_LAZY | RTLD_LOCAL);
    if (!library) skip();
    return dlsym(library, name);
}

static void agree(const double *ours, const double *theirs, int count) {
    for (int i = 0; i < count; i++)
        if (!(fabs(ours[i] - theirs[i]) <= 8 * DBL_EPSILON * fabs(theirs[i]) + DBL_MIN))
            fail_msg("number %d is %.17g, not %.17g", i, ours[i], theirs[i]);
}

TEST(rotations_are_the_references) {
    static const double values[] = {0, 3, -4, 3e200, -7e-200};
    enum { COUNT = sizeof values / sizeof *values };
    void (*drotg)(double *, double *, double *, double *), (*zrotg)(double *, double *, double *, double *);
    *(void **)&drotg = reference("drotg_");
    *(void **)&zrotg = reference("zrotg_");
    for (int i = 0; i < COUNT * COUNT; i++) {
        const double a = values[i / COUNT], b = values[i % COUNT];
        double ours[7] = {a, a / 2, b, -b / 3}, theirs[7] = {a, a / 2, b, -b / 3};
        cblas_zrotg(ours, ours + 2, ours + 4, ours + 5);
        zrotg(theirs, theirs + 2, theirs + 4, theirs + 5);
        agree(ours, theirs, 7);
        ours[0] = theirs[0] = a;
        ours[1] = theirs[1] = b;
        cblas_drotg(ours, ours + 1, ours + 2, ours + 3);
        drotg(theirs, theirs + 1, theirs + 2, theirs + 3);
        agree(ours, theirs, 4);
    }
}

/* Weights far outside their range are rescaled many times. The rotation must still clear y and keep the length. */
TEST(modified_rotations_keep_the_weighted_length) {
    static const double weights[] = {1e-40, 0.5, 3, 1e40};
    for (int i = 0; i < 16; i++) {
        double d1 = weights[i / 4], d2 = weights[i % 4], x = 2, y = -5, first = x, parameters[5] = {0};
        const double length = d1 * x * x + d2 * y * y;
        cblas_drotmg(&d1, &d2, &first, y, parameters);
        cblas_drotm(1, &x, 1, &y, 1, parameters);
        agree((double[]){x, d1 * x * x}, (double[]){first, length}, 2);
        assert_true(d2 * y * y <= 1e-30 * length);
        assert_true(fmin(d1, d2) > 0x1p-24 && fmax(d1, d2) < 0x1p24);
    }
}

TEST(a_bad_argument_is_named_and_nothing_is_done) {
    float y[] = {5, 6};
    char said[256] = "";
    int ends[2];
    const int saved = dup(STDERR_FILENO);
    assert_int_equal(pipe(ends), 0);
    dup2(ends[1], STDERR_FILENO);
    sgemv_("n", INT(2), INT(2), y, y, INT(1), y, INT(0), y, y, INT(1));
    cblas_sgemv(CblasRowMajor, CblasNoTrans, 1, -1, 1, y, 2, y, 1, 0, y, 1);
    xerbla_array_("OTHERS", INT(5), INT(7));
    dup2(saved, STDERR_FILENO);
    assert_true(read(ends[0], said, sizeof said - 1) > 0);
    assert_string_equal(said, "SGEMV: argument 6 (lda) has an illegal value\n"
                              "cblas_sgemv: argument 4 (n) has an illegal value\n"
                              "OTHER: argument 7 has an illegal value\n");
    HOLDS(y, 5, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_factor_of_zero_hides_its_operand),
        cmocka_unit_test(gemmtr_touches_one_triangle),
        cmocka_unit_test(empty_sums),
        cmocka_unit_test(increments_that_are_not_positive),
        cmocka_unit_test(extreme_values),
        cmocka_unit_test(what_is_not_stored_is_not_read),
        cmocka_unit_test(overlapping_operands),
        cmocka_unit_test(an_element_is_rounded_alike_wherever_it_lies),
        cmocka_unit_test(a_large_triangle_inside_a_larger_matrix),
        cmocka_unit_test(rotations_are_the_references),
        cmocka_unit_test(modified_rotations_keep_the_weighted_length),
        cmocka_unit_test(a_bad_argument_is_named_and_nothing_is_done),
    };
    RUN_ON_DEVICE(tests);
}
