/* Small calls through each kernel of levels 1 and 2, for Oclgrind to watch. Operands in host memory get just the room
 * that they need on the device, so a stray access shows too. */
#include "blas/groups.h"

static void multiply(shape left, shape right, shape result) {
    subject a = make_subject(left), b = make_subject(right), c = make_subject(result);
    OK(raddle_blas_multiply(queue, one, &a.view, &b.view, one, &c.view, NULL));
    multiply_values(&one, &a, &b, &one, &c, false);
    expect_values(&c, "a product");
    free_subject(&a);
    free_subject(&b);
    free_subject(&c);
}

static shape on_host(int64_t rows, int64_t columns, uint64_t flags) {
    return (shape){RADDLE_F32, rows, columns, flags, .on_host = true};
}

TEST(products) {
    multiply(on_host(37, 37, RADDLE_LOWER | RADDLE_SYMMETRIC), on_host(37, 1, 0), on_host(37, 1, 0));
    multiply(on_host(132, 300, 0), on_host(300, 1, 0), on_host(132, 1, 0));
    multiply(on_host(1, 9001, 0), on_host(9001, 1, 0), on_host(1, 1, 0));
    multiply(on_host(21, 1, 0), on_host(1, 21, 0), on_host(21, 21, RADDLE_UPPER | RADDLE_PACKED));
}

TEST(a_transposing_copy_and_a_solution) {
    subject a = make_subject(on_host(70, 70, RADDLE_UPPER | RADDLE_UNIT_DIAGONAL));
    subject copy = make_subject((shape){RADDLE_F32, 70, 70, .by_rows = true, .on_host = true});
    subject x = make_subject(on_host(70, 1, 0)), b = make_subject(x.shape);
    OK(raddle_blas_add(queue, one, &a.view, zero, &copy.view, NULL));
    memcpy(copy.values, a.values, sizeof *a.values * 70 * 70);
    expect_values(&copy, "a copy");
    OK(raddle_blas_add(queue, one, &x.view, zero, &b.view, NULL));
    memcpy(b.values, x.values, sizeof *x.values * 70);
    expect_values(&b, "a plain copy");
    multiply_values(&one, &a, &x, &zero, &b, false);
    store_values(&b, false);
    OK(raddle_blas_solve(queue, one, &a.view, &b.view, NULL));
    memcpy(b.values, x.values, sizeof *x.values * 70);
    expect_values(&b, "a solution");
    free_subject(&a);
    free_subject(&copy);
    free_subject(&x);
    free_subject(&b);
}

int main(void) {
    if (raddle_device_open(NULL, NULL, &device) != RADDLE_OK) return 1;
    start_reference(device);
    const struct CMUnitTest tests[] = {cmocka_unit_test(products), cmocka_unit_test(a_transposing_copy_and_a_solution)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    stop_reference();
    raddle_device_close(device);
    return failures != 0;
}
