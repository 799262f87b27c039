/* Operations element by element, and reductions. */
#include <math.h>

#include "blas/groups.h"

/* Lengths lie on each side of a pack, a thread's batch, a group's piece and the least that threads share. */
static const struct {
    shape x, y;
} pairs[] = {
    {{.rows = 1, .columns = 1}, {.rows = 1, .columns = 1, .on_host = true}},
    {{.rows = 7, .columns = 1, .on_host = true}, {.rows = 7, .columns = 1}},
    {{.rows = 1, .columns = 2085, .by_rows = true}, {.rows = 1, .columns = 2085, .by_rows = true}},
    {{.rows = 4099, .columns = 1, .offset = 1}, {.rows = 4099, .columns = 1, .offset = 3}},
    {{.rows = 1031, .columns = 1, .step = -3}, {.rows = 1031, .columns = 1, .step = 2}},
    {{.rows = 1, .columns = 70, .step = 5, .on_host = true}, {.rows = 1, .columns = 70, .step = -1, .on_host = true}},
    {{.rows = 140003, .columns = 1}, {.rows = 140003, .columns = 1}},
    {{.rows = 37, .columns = 11}, {.rows = 37, .columns = 11}},
    {{.rows = 3, .columns = 301, .gap = 2}, {.rows = 3, .columns = 301, .gap = 1, .on_host = true}},
    {{.rows = 45, .columns = 264, .by_rows = true, .gap = 8}, {.rows = 45, .columns = 264, .by_rows = true}},
    {{.rows = 67, .columns = 95, .by_rows = true, .gap = 1}, {.rows = 67, .columns = 95, .gap = 3}},
    {{.rows = 290, .columns = 131}, {.rows = 290, .columns = 131, .by_rows = true, .on_host = true}}};

static subject make_typed(shape wanted, raddle_type type, uint64_t flags) {
    wanted.type = type;
    wanted.flags |= flags;
    return make_subject(wanted);
}

#define FOR_ELEMENTS(at, it)                                                                                           \
    for (int64_t at = 0; (at) < (it).shape.rows * (it).shape.columns * (it).shape.batch; (at)++)

static void check_add(subject *x, subject *y, raddle_scalar alpha, raddle_scalar beta) {
    store_values(x, number_of(alpha) == 0);
    store_values(y, number_of(beta) == 0);
    OK(raddle_blas_add(queue, alpha, &x->view, beta, &y->view, NULL));
    FOR_ELEMENTS(at, *y) y->values[at] = number_of(alpha) * x->values[at] + number_of(beta) * y->values[at];
    for (int64_t i = 0; i < y->shape.rows && (y->shape.flags & RADDLE_HERMITIAN); i++)
        *value_at(y, 0, i, i) = creal(*value_at(y, 0, i, i));
    expect_values(y, "add");
}

static void check_adds(subject *x, subject *y) {
    const raddle_scalar alpha = some_factor(x->shape.type, 0), beta = some_factor(x->shape.type, 1);
    const raddle_scalar factors[][2] = {{alpha, one},  {alpha, beta}, {zero, beta},
                                        {alpha, zero}, {zero, zero},  {one, zero}};
    const bool is_large = x->shape.rows * x->shape.columns > 10000;
    for (int at = 0; at < RD_COUNT(factors); at += is_large ? 5 : 1) check_add(x, y, factors[at][0], factors[at][1]);
}

TEST(adding_copying_and_scaling_work_in_every_layout) {
    FOR_TYPES(type) for (int pair = 0; pair < RD_COUNT(pairs); pair++) {
        subject x = make_typed(pairs[pair].x, type, pair % 2 ? 0 : RADDLE_CONJUGATE);
        subject y = make_typed(pairs[pair].y, type, 0);
        check_adds(&x, &y);
        OK(raddle_blas_scale(queue, some_factor(type, pair), &y.view, NULL));
        FOR_ELEMENTS(at, y) y.values[at] *= number_of(some_factor(type, pair));
        expect_values(&y, "scale");
        free_subject(&x);
        free_subject(&y);
    }
}

TEST(adding_expands_a_structure_and_keeps_to_one) {
    static const shape structures[] = {
        {.flags = RADDLE_LOWER | RADDLE_HERMITIAN, .gap = 1},
        {.flags = RADDLE_UPPER | RADDLE_SYMMETRIC | RADDLE_PACKED, .by_rows = true, .on_host = true},
        {.flags = RADDLE_UPPER | RADDLE_UNIT_DIAGONAL | RADDLE_CONJUGATE, .on_host = true},
        {.flags = RADDLE_BANDED, .below = 2, .above = 40, .by_rows = true}};
    FOR_TYPES(type) for (int at = 0; at < RD_COUNT(structures); at++) {
        shape wanted = structures[at];
        wanted.rows = wanted.columns = 45;
        subject structured = make_typed(wanted, type, 0), full = make_subject((shape){type, 45, 45, .gap = 0});
        check_adds(&structured, &full);
        if (at < 2) {
            check_adds(&full, &structured);
            OK(raddle_blas_scale(queue, some_factor(type, 2), &structured.view, NULL));
            FOR_ELEMENTS(place, structured) structured.values[place] *= number_of(some_factor(type, 2));
            expect_values(&structured, "scale");
        }
        free_subject(&structured);
        free_subject(&full);
    }
}

TEST(a_batch_of_sums_may_have_offsets_and_factors_of_its_own) {
    enum { BATCH = 5 };
    FOR_TYPES(type) for (int kind = 0; kind < 8; kind++) {
        const bool has_factors = kind & 1, on_host = kind & 2, turns = kind & 4;
        subject x = make_subject((shape){type, 40, 3, .by_rows = turns, .batch = BATCH, .is_shuffled = kind % 3 == 1});
        subject y = make_subject(
            (shape){type, 40, 3, .gap = kind % 3, .batch = BATCH, .is_shuffled = kind % 3, .on_host = on_host});
        const raddle_scalar alphas[BATCH] = {some_factor(type, 0), zero, one, some_factor(type, 1), zero};
        const raddle_scalar betas[BATCH] = {one, some_factor(type, 1), zero, some_factor(type, 2), zero};
        const raddle_blas_options options = {sizeof options, 0, BATCH, has_factors ? alphas : NULL,
                                             has_factors ? betas : NULL};
        OK(raddle_blas_add(queue, alphas[0], &x.view, betas[0], &y.view, &options));
        FOR_ELEMENTS(at, y) {
            const int64_t member = has_factors ? at / 120 : 0;
            y.values[at] = number_of(alphas[member]) * x.values[at] + number_of(betas[member]) * y.values[at];
        }
        expect_values(&y, "a batch");
        free_subject(&x);
        free_subject(&y);
    }
}

static void check_rotation(subject *x, subject *y, const raddle_scalar h[4]) {
    OK(raddle_blas_rotate(queue, h, &x->view, &y->view, NULL));
    FOR_ELEMENTS(at, *x) {
        const number first = x->values[at], second = y->values[at];
        x->values[at] = number_of(h[0]) * first + number_of(h[1]) * second;
        y->values[at] = number_of(h[2]) * first + number_of(h[3]) * second;
    }
    expect_values(x, "x of a rotation");
    expect_values(y, "y of a rotation");
}

TEST(swaps_rotations_and_products_work_in_every_layout) {
    FOR_TYPES(type) for (int pair = 0; pair < RD_COUNT(pairs); pair++) {
        if (pairs[pair].x.rows * pairs[pair].x.columns > 20000) continue;
        subject x = make_typed(pairs[pair].x, type, 0), y = make_typed(pairs[pair].y, type, 0);
        subject z = make_typed(pairs[pair].y, type, 0), conjugate = make_typed(pairs[pair].x, type, RADDLE_CONJUGATE);
        const raddle_scalar alpha = pair % 2 ? one : some_factor(type, 0),
                            beta = pair % 3 ? zero : some_factor(type, 1);
        store_values(&z, pair % 3);
        OK(raddle_blas_hadamard(queue, alpha, &x.view, &conjugate.view, beta, &z.view, NULL));
        FOR_ELEMENTS(at, z)
        z.values[at] = number_of(alpha) * x.values[at] * conjugate.values[at] + number_of(beta) * z.values[at];
        expect_values(&z, "hadamard");
        check_rotation(&x, &y, (const raddle_scalar[]){zero, one, one, zero});
        check_rotation(&x, &y, (const raddle_scalar[]){some_factor(type, 0), one, some_factor(type, 2), {-1, 0}});
        OK(raddle_blas_hadamard(queue, one, &y.view, &y.view, zero, &y.view, NULL));
        FOR_ELEMENTS(at, y) y.values[at] *= y.values[at];
        expect_values(&y, "a square in place");
        free_subject(&x);
        free_subject(&y);
        free_subject(&z);
        free_subject(&conjugate);
    }
}

static double merit_of(raddle_reduction reduction, number value) {
    const double size = reduction <= RADDLE_INDEX_OF_SMALLEST_MAGNITUDE ? fabs(creal(value)) + fabs(cimag(value))
                                                                        : creal(value) + cimag(value);
    return reduction == RADDLE_INDEX_OF_SMALLEST_MAGNITUDE || reduction == RADDLE_INDEX_OF_SMALLEST ? -size : size;
}

static void check_extremes(const subject *x) {
    for (raddle_reduction reduction = RADDLE_INDEX_OF_LARGEST_MAGNITUDE; reduction <= RADDLE_INDEX_OF_SMALLEST;
         reduction++) {
        int64_t wanted = 0, found = -2;
        int32_t narrow[2] = {-2, -2};
        FOR_ELEMENTS(at, *x)
        if (merit_of(reduction, x->values[at]) > merit_of(reduction, x->values[wanted])) wanted = at;
        const raddle_matrix wide_result = raddle_host_matrix(&found, RADDLE_I64, 1, 1);
        const raddle_matrix narrow_result = raddle_host_matrix(narrow, RADDLE_I32, 1, 1);
        OK(raddle_blas_reduce(queue, reduction, &x->view, &wide_result, NULL));
        OK(raddle_blas_reduce(queue, reduction, &x->view, &narrow_result, NULL));
        assert_int_equal(found, wanted);
        assert_true(narrow[0] == wanted && narrow[1] == -2);
    }
}

static void check_sums(const subject *x, raddle_type result_type) {
    number sum = 0;
    double magnitudes = 0, squares = 0;
    FOR_ELEMENTS(at, *x) {
        sum += x->values[at];
        magnitudes += merit_of(RADDLE_INDEX_OF_LARGEST_MAGNITUDE, x->values[at]);
        squares += creal(x->values[at] * conj(x->values[at]));
    }
    const number wanted[] = {is_complex_type(result_type) ? sum : creal(sum) + cimag(sum), magnitudes, sqrt(squares)};
    subject result = make_subject((shape){result_type, 1, 1, .offset = 1});
    for (int reduction = RADDLE_SUM; reduction <= RADDLE_NORM; reduction++) {
        store_values(&result, true);
        OK(raddle_blas_reduce(queue, (raddle_reduction)reduction, &x->view, &result.view, NULL));
        result.values[0] = wanted[reduction];
        expect_values(&result, "a reduction");
    }
    free_subject(&result);
}

TEST(every_reduction_is_right_at_every_length) {
    FOR_TYPES(type) for (int pair = 0; pair < RD_COUNT(pairs); pair++) {
        if (pairs[pair].x.rows > 1 && pairs[pair].x.columns > 1) continue;
        subject x = make_typed(pairs[pair].x, type, pair % 2 ? RADDLE_CONJUGATE : 0);
        const int64_t count = x.shape.rows * x.shape.columns;
        check_sums(&x, type == RADDLE_F64 || type == RADDLE_C64 ? RADDLE_F64 : RADDLE_F32);
        if (count < 10000) check_sums(&x, type);
        check_extremes(&x);
        for (int64_t at = count / 2; at < count; at += count / 3 + 1) { /* records far in, each of them twice */
            x.values[at] = 9;
            x.values[at - at / 5] = -8;
            x.values[at - at / 7] = 0;
        }
        store_values(&x, false);
        check_extremes(&x);
        free_subject(&x);
    }
}

TEST(dot_products_are_right_at_every_length) {
    FOR_TYPES(type) for (int pair = 0; pair < RD_COUNT(pairs); pair++) {
        shape row = pairs[pair].x, column = pairs[pair].y;
        if (row.rows > 1 && row.columns > 1) continue;
        column.rows = row.columns *= row.rows;
        column.columns = row.rows = 1;
        column.by_rows = !(row.by_rows = true);
        subject x = make_typed(row, type, pair & 1), y = make_typed(column, type, pair >> 1 & 1);
        const raddle_type wide = type == RADDLE_F32 ? RADDLE_F64 : RADDLE_F32;
        subject result =
            make_subject((shape){pair % 2 == 0 && raddle_type_bytes(type) <= 4 ? wide : type, 1, 1, .gap = 0});
        const raddle_scalar alpha = some_factor(type, pair), beta = pair % 3 ? some_factor(type, 1) : zero;
        store_values(&result, pair % 3 == 0);
        OK(raddle_blas_multiply(queue, alpha, &x.view, &y.view, beta, &result.view, NULL));
        multiply_values(&alpha, &x, &y, &beta, &result, false);
        expect_values(&result, "dot");
        free_subject(&x);
        free_subject(&y);
        free_subject(&result);
    }
}

int test_level1(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(adding_copying_and_scaling_work_in_every_layout),
                                       cmocka_unit_test(adding_expands_a_structure_and_keeps_to_one),
                                       cmocka_unit_test(a_batch_of_sums_may_have_offsets_and_factors_of_its_own),
                                       cmocka_unit_test(swaps_rotations_and_products_work_in_every_layout),
                                       cmocka_unit_test(every_reduction_is_right_at_every_length),
                                       cmocka_unit_test(dot_products_are_right_at_every_length)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
