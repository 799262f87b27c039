/* Triangular systems with many right-hand sides. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "blas/level3/groups.h"
#include "support/random.h"

static uint64_t seed = 5;

/* The diagonal has powers of two, so that substitution finds X again without rounding. */
static void check(shape triangle, int64_t columns, bool is_by_rows) {
    const bool is_complex = is_complex_type(triangle.type);
    subject a = make_subject(triangle);
    for (int64_t i = 0; i < triangle.rows && !(triangle.flags & RADDLE_UNIT_DIAGONAL); i++)
        *value_at(&a, 0, i, i) = i % 3 == 0 ? -2 : i % 3 == 1 && is_complex ? 2 * I : 1;
    store_values(&a, false);
    const shape sides = {triangle.type, triangle.rows, columns, .by_rows = is_by_rows, .gap = 3};
    subject x = make_subject(sides), b = make_subject(sides);
    const raddle_scalar alpha = {is_complex ? 0 : -2, is_complex ? 2 : 0}, none = {0, 0};
    const raddle_scalar inverse = {alpha.real / 4, -alpha.imaginary / 4};
    multiply_values(&inverse, &a, &x, &none, &b, false);
    store_values(&b, false);
    OK(raddle_blas_solve(queue, alpha, &a.view, &b.view, NULL));
    memcpy(b.values, x.values, (size_t)(triangle.rows * columns) * sizeof *x.values);
    expect_values(&b, triangle.flags & RADDLE_LOWER ? "lower trsm" : "upper trsm");
    free_subject(&a);
    free_subject(&x);
    free_subject(&b);
}

/* Each bit of `choice` turns something round. */
static void check_kind(raddle_type type, int64_t order, int64_t columns, uint64_t flags, uint64_t choice) {
    flags |= (choice & 1 ? RADDLE_LOWER : RADDLE_UPPER) | (choice & 8 ? RADDLE_UNIT_DIAGONAL : 0) |
             (choice & 16 && is_complex_type(type) ? RADDLE_CONJUGATE : 0);
    shape triangle = {type, order, order, flags, .by_rows = choice & 2, .gap = 1};
    if (flags & RADDLE_BANDED) *(choice & 1 ? &triangle.below : &triangle.above) = 5;
    check(triangle, columns, choice & 4);
}

TEST(small_systems_are_solved_in_every_layout) {
    FOR_TYPES(type)
    for (int choice = 0; choice < 32; choice++) check_kind(type, 1 + choice, 2 + choice * 7 % 53, 0, (uint64_t)choice);
}

/* The orders lie on both sides of each device's block, and the last has several. */
TEST(large_systems_are_solved_in_blocks) {
    static const int64_t orders[] = {64, 65, 120, 121, 128, 129, 240, 241, 500, 500};
    FOR_TYPES(type)
    for (int at = 0; at < RD_COUNT(orders); at++) {
        const int64_t order = type == RADDLE_BF16 ? rd_min(orders[at], 241) : orders[at]; /* B must fit eight bits */
        check_kind(type, order, at == 7 ? 110 : 5, 0, random_below(&seed, 16) * 2 + (uint64_t)at % 2);
    }
}

TEST(packed_and_banded_systems_are_solved) {
    FOR_TYPES(type)
    for (uint64_t choice = 0; choice < 4; choice++) {
        check_kind(type, 37, 9, RADDLE_PACKED, choice * 9);
        check_kind(type, 37, 9, RADDLE_BANDED, choice * 7);
    }
}

/* A has ones on its diagonal and below it, and X's rows are {1, 2}. */
TEST(a_long_band_multiplies_and_solves_in_place) {
    enum { ORDER = 3000 };
    static float band[ORDER][2], x[ORDER][2];
    for (int i = 0; i < ORDER; i++) band[i][0] = band[i][1] = x[i][0] = 1, x[i][1] = 2;
    raddle_matrix a = raddle_host_matrix(band, RADDLE_F32, ORDER, ORDER);
    a.row_step = 1, a.below = 1, a.offset = 1, a.flags = RADDLE_BANDED | RADDLE_LOWER;
    const raddle_matrix b = raddle_host_matrix(x, RADDLE_F32, ORDER, 2);
    const raddle_matrix a_turned = raddle_transposed(a), b_turned = raddle_transposed(b);
    const raddle_scalar one = {1, 0}, zero = {0, 0};
    OK(raddle_blas_multiply(queue, one, &a, &b, zero, &b, NULL));
    OK(raddle_blas_multiply(queue, one, &b_turned, &a_turned, zero, &b_turned, NULL));
    OK(raddle_blas_solve(queue, one, &a, &b, NULL));
    for (int i = 0; i < ORDER; i++) assert_true(x[i][0] == (i ? 2 : 1) && x[i][1] == 2 * x[i][0]);
}

static void solve_lower(const number *a, number *b, int64_t order, int64_t columns) {
    raddle_matrix triangle = raddle_host_matrix(a, RADDLE_C64, order, order);
    const raddle_matrix sides = raddle_host_matrix(b, RADDLE_C64, order, columns);
    triangle.flags = RADDLE_LOWER;
    OK(raddle_blas_solve(queue, (raddle_scalar){1, 0}, &triangle, &sides, NULL));
}

static double random_real(void) { return (double)random_below(&seed, 1 << 30) / (1 << 29) - 1; }

/* Only the first rows have a small diagonal, so X stays small though their block is badly conditioned. Multiplying by
 * that block's inverse would leave a residual many thousands of times larger. */
TEST(the_residual_is_small_however_bad_the_condition) {
    enum { ORDER = 150, COLUMNS = 3, BAD_ROWS = 12 };
    static number a[ORDER][ORDER], x[ORDER][COLUMNS], b[ORDER][COLUMNS];
    for (int i = 0; i < ORDER; i++) {
        for (int j = 0; j < COLUMNS; j++) x[i][j] = random_real() + random_real() * I;
        for (int k = 0; k <= i; k++) {
            a[i][k] = k < i ? random_real() + random_real() * I : i < BAD_ROWS ? 0.07 : 9;
            for (int j = 0; j < COLUMNS; j++) b[i][j] += a[i][k] * x[k][j];
        }
    }
    memcpy(x, b, sizeof b);
    solve_lower(a[0], x[0], ORDER, COLUMNS);
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < COLUMNS; j++) {
            number residual = b[i][j];
            double size = 0;
            for (int k = 0; k <= i; k++) residual -= a[i][k] * x[k][j], size += cabs(a[i][k]) * cabs(x[k][j]);
            assert_true(cabs(residual) <= 16 * DBL_EPSILON * size);
        }
}

TEST(a_diagonal_with_no_finite_reciprocal_or_square_still_divides) {
    const number tiny = 0x1p-1060, huge = 0x1p1000 + 0x1p1000 * I, a[] = {tiny, NAN, 0, huge};
    number b[] = {tiny, 3 * tiny, huge, -huge};
    solve_lower(a, b, 2, 2);
    assert_true(b[0] == 1 && b[1] == 3 && b[2] == 1 && b[3] == -1);
}

int test_solutions(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(small_systems_are_solved_in_every_layout),
                                       cmocka_unit_test(large_systems_are_solved_in_blocks),
                                       cmocka_unit_test(packed_and_banded_systems_are_solved),
                                       cmocka_unit_test(a_long_band_multiplies_and_solves_in_place),
                                       cmocka_unit_test(the_residual_is_small_however_bad_the_condition),
                                       cmocka_unit_test(a_diagonal_with_no_finite_reciprocal_or_square_still_divides)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
