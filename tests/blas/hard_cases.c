/* Zeros, NaNs, odd steps and extreme sizes of number, with the answers of the reference BLAS. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/half.h"
#include "blas/groups.h"

#define FLOATS(...) ((float[]){__VA_ARGS__})
#define EXPECT(found, ...) expect_floats(found, FLOATS(__VA_ARGS__), RD_COUNT(FLOATS(__VA_ARGS__)))

static const raddle_scalar two = {2, 0};

static void expect_floats(const float *found, const float *wanted, int count) {
    for (int at = 0; at < count; at++)
        if (isnan(wanted[at]) ? !isnan(found[at]) : found[at] != wanted[at])
            fail_msg("element %d is %g, not %g", at, found[at], wanted[at]);
}

static raddle_matrix by_columns(float *values, int64_t height, int64_t width) {
    return raddle_transposed(raddle_host_matrix(values, RADDLE_F32, width, height));
}

/* As the BLAS takes it: a negative step starts from the far end. */
static raddle_matrix vector(float *values, int64_t count, int64_t step) {
    raddle_matrix column = by_columns(values, count, 1);
    column.row_step = step;
    column.offset = step < 0 ? (1 - count) * step : 0;
    return column;
}

static void multiply(raddle_scalar alpha, raddle_matrix a, raddle_matrix b, raddle_scalar beta, raddle_matrix c) {
    OK(raddle_blas_multiply(queue, alpha, &a, &b, beta, &c, NULL));
}

static void axpy(raddle_scalar alpha, raddle_matrix x, raddle_matrix y) {
    OK(raddle_blas_add(queue, alpha, &x, one, &y, NULL));
}

static double reduced(raddle_reduction reduction, raddle_matrix x) {
    double value = -5;
    float narrow = -5;
    int64_t index = -5;
    raddle_matrix result = raddle_host_matrix(&index, RADDLE_I64, 1, 1);
    if (reduction <= RADDLE_NORM && x.type == RADDLE_F32) result = by_columns(&narrow, 1, 1);
    else if (reduction <= RADDLE_NORM) result = raddle_host_matrix(&value, RADDLE_F64, 1, 1);
    OK(raddle_blas_reduce(queue, reduction, &x, &result, NULL));
    if (reduction > RADDLE_NORM) return (double)index;
    return x.type == RADDLE_F32 ? narrow : value;
}

TEST(a_factor_of_zero_leaves_its_operands_unread) {
    float y[] = {NAN, NAN}, c[] = {1, 2, 3, 4};
    multiply(one, by_columns(FLOATS(1, 2, 3, 4), 2, 2), vector(FLOATS(1, 1), 2, 1), zero, vector(y, 2, 1));
    EXPECT(y, 4, 6);
    multiply(zero, by_columns(FLOATS(NAN, 2, 3, 4), 2, 2), by_columns(FLOATS(1, 0, 0, 1), 2, 2), two,
             by_columns(c, 2, 2));
    EXPECT(c, 2, 4, 6, 8);
    multiply(zero, by_columns(NULL, 2, 2), by_columns(NULL, 2, 2), two, by_columns(c, 2, 2));
    EXPECT(c, 4, 8, 12, 16);
    raddle_matrix a = by_columns(FLOATS(NAN, NAN, NAN, NAN), 2, 2), b = vector(FLOATS(NAN, 1), 2, 1);
    a.flags = RADDLE_LOWER;
    OK(raddle_blas_solve(queue, zero, &a, &b, NULL));
    EXPECT(b.data, 0, 0);
}

TEST(scaling_by_zero_does_multiply) {
    const raddle_matrix x = vector(FLOATS(NAN, INFINITY, 1), 3, 1);
    OK(raddle_blas_scale(queue, zero, &x, NULL));
    EXPECT(x.data, NAN, NAN, 0);
}

TEST(empty_operands_are_no_error) {
    float c[] = {1, 2, 3, 4};
    multiply(one, by_columns(NULL, 2, 0), by_columns(NULL, 0, 2), two, by_columns(c, 2, 2));
    EXPECT(c, 2, 4, 6, 8);
    multiply(one, by_columns(NULL, 0, 2), by_columns(c, 2, 2), two, by_columns(NULL, 0, 2));
    axpy(one, vector(NULL, 0, 1), vector(NULL, 0, 1));
    assert_true(reduced(RADDLE_NORM, vector(NULL, 0, 1)) == 0);
    assert_true(reduced(RADDLE_INDEX_OF_LARGEST, vector(NULL, 0, 1)) == -1);
}

TEST(steps_may_be_negative_or_zero) {
    float y[] = {10, 20, 30}, a[4] = {0};
    axpy(one, vector(FLOATS(1, 2, 3), 3, -1), vector(y, 3, 1));
    EXPECT(y, 13, 22, 31);
    axpy(two, vector(FLOATS(5), 3, 0), vector(y, 3, 1));
    EXPECT(y, 23, 32, 41);
    axpy(one, vector(FLOATS(1, 2, 3, 4, 5, 6, 7, 8, 9), 9, 1), vector(y, 9, 0));
    EXPECT(y, 68, 32, 41);
    const raddle_matrix single = vector(FLOATS(7), 3, 0), three = vector(y, 3, 1);
    OK(raddle_blas_rotate(queue, (const raddle_scalar[]){zero, one, one, zero}, &single, &three, NULL));
    EXPECT(y, 7, 68, 32);
    EXPECT(single.data, 41);
    multiply(one, vector(FLOATS(1, 2), 2, 1), raddle_transposed(vector(FLOATS(3, 4), 2, -1)), one, by_columns(a, 2, 2));
    EXPECT(a, 4, 8, 3, 6);
    assert_true(reduced(RADDLE_NORM, vector(FLOATS(3, 4), 2, -1)) == 5);
}

static void expect_near(double found, double wanted, double rounding) {
    if (!(fabs(found - wanted) <= 8 * rounding * wanted)) fail_msg("%.17g is not %.17g", found, wanted);
}

TEST(a_norm_neither_overflows_nor_underflows) {
    enum { LONG = 150000 };
    for (int power = -120; power <= 120; power += 3)
        expect_near(reduced(RADDLE_NORM, vector(FLOATS(ldexpf(3, power), ldexpf(4, power)), 2, 1)), ldexp(5, power),
                    FLT_EPSILON);
    for (int power = -1070; power <= 1020; power += 19) {
        const double parts[] = {ldexp(3, power), ldexp(4, power)};
        expect_near(reduced(RADDLE_NORM, raddle_host_matrix(parts, RADDLE_C64, 1, 1)), ldexp(5, power), DBL_EPSILON);
    }
    float *x = calloc(LONG, sizeof *x);
    static const float ends[][2] = {{0x1p51F, 0x1p49F}, {0x1p-34F, 0x1p-36F}, {3e30F, 3e-30F}, {0, 4e-30F}};
    for (int at = 0; at < RD_COUNT(ends); at++) { /* two groups, on either side of a threshold */
        x[0] = ends[at][0];
        x[LONG - 1] = ends[at][1];
        expect_near(reduced(RADDLE_NORM, vector(x, LONG, 1)), hypot((double)x[0], (double)x[LONG - 1]), FLT_EPSILON);
    }
    free(x);
    assert_true(isinf(reduced(RADDLE_NORM, vector(FLOATS(1, INFINITY, -INFINITY), 3, 1))));
    assert_true(isnan(reduced(RADDLE_NORM, vector(FLOATS(3e30F, NAN, 1), 3, 1))));
}

TEST(the_first_extreme_wins_and_a_nan_only_in_first_place) {
    assert_true(reduced(RADDLE_INDEX_OF_LARGEST_MAGNITUDE, vector(FLOATS(1, -7, 7, 7), 4, 1)) == 1);
    assert_true(reduced(RADDLE_INDEX_OF_LARGEST_MAGNITUDE, vector(FLOATS(1, NAN, 2), 3, 1)) == 2);
    assert_true(reduced(RADDLE_INDEX_OF_LARGEST_MAGNITUDE, vector(FLOATS(NAN, 1, 2), 3, 1)) == 0);
    assert_true(reduced(RADDLE_INDEX_OF_SMALLEST, vector(FLOATS(INFINITY, INFINITY), 2, 1)) == 0);
}

TEST(a_hermitian_diagonal_comes_out_real) {
    raddle_matrix x = raddle_host_matrix(FLOATS(1, 2), RADDLE_C32, 1, 1), conjugate = x;
    raddle_matrix a = raddle_host_matrix(FLOATS(1, 9), RADDLE_C32, 1, 1);
    conjugate.flags = RADDLE_CONJUGATE;
    a.flags = RADDLE_LOWER | RADDLE_HERMITIAN;
    multiply(one, x, conjugate, one, a);
    EXPECT(a.data, 6, 0);
}

TEST(what_is_not_stored_counts_for_nothing) {
    raddle_matrix a = by_columns(FLOATS(NAN, 2, NAN, NAN), 2, 2), b = vector(FLOATS(1, 4), 2, 1);
    a.flags = RADDLE_LOWER | RADDLE_UNIT_DIAGONAL;
    OK(raddle_blas_solve(queue, one, &a, &b, NULL));
    EXPECT(b.data, 1, 2);
    float x[] = {1, INFINITY}, y[] = {INFINITY, 1};
    multiply(one, a, vector(x, 2, 1), zero, vector(x, 2, 1));
    EXPECT(x, 1, INFINITY);
    multiply(one, raddle_transposed(a), vector(y, 2, 1), zero, vector(y, 2, 1));
    EXPECT(y, INFINITY, 1);
}

TEST(a_real_factor_keeps_the_parts_apart) {
    const raddle_matrix x = raddle_host_matrix(FLOATS(INFINITY, 1), RADDLE_C32, 1, 1);
    OK(raddle_blas_scale(queue, two, &x, NULL));
    EXPECT(x.data, INFINITY, 2);
}

/* Every half, times 1 + 2^-11 so that half of them tie, against the library's scalar conversion. */
TEST(halves_are_moved_bit_for_bit_and_rounded_to_even) {
    enum { HALVES = 1 << 16 };
    static uint16_t first[HALVES], second[HALVES], wanted[HALVES];
    static float products[HALVES];
    static const float factors[] = {1.5F, 1 + 0x1p-11F};
    for (raddle_type type = RADDLE_F16; type <= RADDLE_BF16; type++) {
        const raddle_matrix x = raddle_host_matrix(first, type, 1, HALVES),
                            y = raddle_host_matrix(second, type, 1, HALVES);
        for (int which = 0; which < RD_COUNT(factors); which++) {
            for (int at = 0; at < HALVES; at++) second[at] = (uint16_t)at;
            OK(raddle_blas_rotate(queue, (const raddle_scalar[]){zero, one, one, zero}, &x, &y, NULL));
            OK(raddle_blas_add(queue, one, &x, zero, &y, NULL));
            for (int at = 0; at < HALVES; at++) {
                assert_int_equal(second[at], at);
                products[at] =
                    factors[which] * (type == RADDLE_F16 ? rd_half_to_float : rd_bfloat_to_float)(second[at]);
            }
            OK(raddle_blas_scale(queue, (raddle_scalar){factors[which], 0}, &y, NULL));
            const raddle_array from = raddle_host_array(products, RADDLE_F32, 1, HALVES);
            const raddle_array to = raddle_host_array(wanted, type, 1, HALVES);
            OK(raddle_array_convert(&from, &to));
            for (int at = 0; at < HALVES; at++)
                if (isnormal(products[at]) || isinf(products[at])) assert_int_equal(second[at], wanted[at]);
        }
    }
}

/* A matrix of ones, with one 3 in its last row, beyond element 2^31. */
TEST(places_have_64_bits) {
    enum { SIDE = 46400, ONE = 0x3c00, THREE = 0x4200 };
    static uint16_t ones[SIDE];
    static float sums[SIDE];
    const int64_t count = (int64_t)SIDE * SIDE, place = count - 5;
    const raddle_device_info *info = raddle_device_describe(tested_device());
    if (info->memory_bytes < 10 * count || !(info->is_gpu || getenv("RADDLE_TEST_ALL"))) skip();
    raddle_matrix a = raddle_host_matrix(NULL, RADDLE_F16, SIDE, SIDE);
    OK(raddle_buffer_create(tested_device(), 2 * count, &a.buffer));
    for (int at = 0; at < SIDE; at++) ones[at] = ONE;
    const raddle_matrix row = raddle_host_matrix(ones, RADDLE_F16, 1, SIDE), column = raddle_transposed(row);
    multiply(one, column, row, zero, a);
    OK(raddle_buffer_write(queue, a.buffer, 2 * place, &(uint16_t){THREE}, 2));
    OK(raddle_blas_scale(queue, two, &a, NULL));
    multiply(one, a, column, zero, vector(sums, SIDE, 1));
    EXPECT(&sums[SIDE - 2], 2 * SIDE, 2 * SIDE + 4);
    multiply(one, raddle_transposed(a), column, zero, vector(sums, SIDE, 1));
    EXPECT(&sums[SIDE - 5], 2 * SIDE + 4, 2 * SIDE);
    a.rows = 1;
    a.columns = count;
    assert_true(reduced(RADDLE_INDEX_OF_LARGEST, a) == (double)place);
    raddle_buffer_free(a.buffer);
}

int test_hard_cases(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_factor_of_zero_leaves_its_operands_unread),
                                       cmocka_unit_test(scaling_by_zero_does_multiply),
                                       cmocka_unit_test(empty_operands_are_no_error),
                                       cmocka_unit_test(steps_may_be_negative_or_zero),
                                       cmocka_unit_test(a_norm_neither_overflows_nor_underflows),
                                       cmocka_unit_test(the_first_extreme_wins_and_a_nan_only_in_first_place),
                                       cmocka_unit_test(a_hermitian_diagonal_comes_out_real),
                                       cmocka_unit_test(what_is_not_stored_counts_for_nothing),
                                       cmocka_unit_test(a_real_factor_keeps_the_parts_apart),
                                       cmocka_unit_test(halves_are_moved_bit_for_bit_and_rounded_to_even),
                                       cmocka_unit_test(places_have_64_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
