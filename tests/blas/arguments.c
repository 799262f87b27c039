/* A bad argument is an error that names it, and changes nothing. */
#include "blas/groups.h"
#include "device/backend.h"

static float memory[3][64];
static raddle_matrix a, b, c;
static raddle_blas_options options;

static void reset(void) {
    a = raddle_host_matrix(memory[0], RADDLE_F32, 4, 4);
    b = raddle_host_matrix(memory[1], RADDLE_F32, 4, 1);
    c = raddle_host_matrix(memory[2], RADDLE_F32, 4, 1);
    options = (raddle_blas_options){.size = sizeof options};
    for (int at = 0; at < 64; at++) memory[0][at] = memory[1][at] = memory[2][at] = 1;
}

#define MULTIPLY raddle_blas_multiply(queue, one, &a, &b, zero, &c, &options)
#define REFUSED(change, call, words)                                                                                   \
    reset();                                                                                                           \
    (change);                                                                                                          \
    FAILS(call, RADDLE_INVALID, words);                                                                                \
    assert_true(memory[2][0] == 1)

TEST(a_bad_matrix_is_named) {
    REFUSED((void)0, raddle_blas_multiply(NULL, one, &a, &b, zero, &c, NULL),
            "raddle_blas_multiply: the queue is NULL");
    REFUSED((void)0, raddle_blas_multiply(queue, one, &a, NULL, zero, &c, NULL), "b is NULL");
    REFUSED(a.size = 0, MULTIPLY, "a: raddle_matrix has size 0");
    REFUSED(b.type = (raddle_type)77, MULTIPLY, "b has unknown type 77");
    REFUSED(a.type = RADDLE_I32, MULTIPLY, "a is i32; it must be");
    REFUSED(a.rows = -1, MULTIPLY, "a has an impossible shape");
    REFUSED(a.row_step = 3, MULTIPLY, "row_step 3");
    REFUSED(a.row_step = -4, MULTIPLY, "row_step -4");
    REFUSED(a.column_step = 2, MULTIPLY, "one step must be 1");
    REFUSED(a.row_step = INT64_MAX, MULTIPLY, "a has sizes, steps or an offset that lead beyond");
    REFUSED(b.offset = INT64_MIN, MULTIPLY, "b has sizes, steps or an offset that lead beyond");
    REFUSED(b.data = NULL, MULTIPLY, "b has neither data nor a buffer");
    REFUSED(b.data = (char *)b.data + 1, MULTIPLY, "memory of b is not aligned");
    REFUSED(c.row_step = 0, MULTIPLY, "c has a step of 0");
}

TEST(a_bad_structure_is_named) {
    REFUSED(a.flags = RADDLE_LOWER | RADDLE_UPPER, MULTIPLY, "a is both");
    REFUSED(a.flags = RADDLE_SYMMETRIC, MULTIPLY, "need RADDLE_LOWER or RADDLE_UPPER");
    REFUSED(a.flags = RADDLE_LOWER | RADDLE_SYMMETRIC | RADDLE_UNIT_DIAGONAL, MULTIPLY, "is not triangular");
    REFUSED(a.flags = RADDLE_LOWER | RADDLE_PACKED, MULTIPLY, "a is packed");
    REFUSED((a.flags = RADDLE_BANDED, a.below = -1), MULTIPLY, "below -1");
    REFUSED(b.flags = RADDLE_LOWER, MULTIPLY, "a triangle must be square");
    REFUSED(c.flags = RADDLE_BANDED, MULTIPLY, "c is written");
    REFUSED((a.flags = RADDLE_LOWER, b.flags = RADDLE_BANDED), MULTIPLY, "at most one");
    REFUSED((void)0, raddle_blas_solve(queue, one, &a, &c, NULL), "a must be triangular");
    REFUSED(a.flags = RADDLE_LOWER, raddle_blas_hadamard(queue, one, &a, &a, one, &a, NULL), "x has a structure");
    reset();
    a.flags = 1 << 20;
    FAILS(MULTIPLY, RADDLE_UNAVAILABLE, "a has a flag");
}

TEST(operands_must_suit_each_other_and_the_call) {
    REFUSED(b.rows = 3, MULTIPLY, "b is 3 by 1, which does not fit a, of 4 by 4");
    REFUSED(c.rows = 3, MULTIPLY, "c is 3 by 1");
    REFUSED(b.type = RADDLE_F16, MULTIPLY, "b is f16, but a is f32");
    REFUSED(c.type = RADDLE_F16, MULTIPLY, "c is f16, but a is f32");
    REFUSED((void)0, raddle_blas_scale(queue, (raddle_scalar){1, 1}, &c, NULL), "alpha has an imaginary part");
    REFUSED(options.flags = RADDLE_ADD_MIRROR, MULTIPLY, "RADDLE_ADD_MIRROR needs");
    REFUSED(options.batch = -1, MULTIPLY, "the batch is -1");
    REFUSED(options.batch = 2, raddle_blas_scale(queue, zero, &c, &options), "only multiply and add");
    REFUSED((options.batch = 1 << 20, c.batch_step = INT64_C(1) << 50), MULTIPLY, "the batch of c leads beyond");
    REFUSED((void)0, raddle_blas_add(queue, one, &a, one, &c, NULL), "x is 4 by 4, which does not fit y");
    REFUSED((void)0, raddle_blas_rotate(queue, NULL, &b, &c, NULL), "h is NULL");
    REFUSED((void)0, raddle_blas_reduce(queue, (raddle_reduction)9, &b, &c, NULL), "reduction 9");
    REFUSED(c.rows = 1, raddle_blas_reduce(queue, RADDLE_SUM, &a, &c, NULL), "x must be one row or one column");
    REFUSED(c.rows = 1, raddle_blas_reduce(queue, RADDLE_INDEX_OF_LARGEST, &b, &c, NULL), "an index must be");
}

TEST(a_view_must_lie_in_its_buffer) {
    raddle_buffer *buffer, *foreign;
    raddle_device *other;
    OK(raddle_device_open("cpu", NULL, &other));
    OK(raddle_buffer_create(other, 16, &foreign));
    OK(raddle_buffer_create(device, 16, &buffer));
    REFUSED(b.buffer = buffer, MULTIPLY, "b has both");
    REFUSED((b.data = NULL, b.buffer = foreign), MULTIPLY, "another device");
    REFUSED((b.data = NULL, b.buffer = buffer, b.offset = 1), MULTIPLY,
            "b covers elements 1 to 4, but its buffer holds 4");
    REFUSED((b.data = NULL, b.buffer = buffer, b.row_step = -1), MULTIPLY, "elements -3 to 0");
    REFUSED(
        (b.data = NULL, b.buffer = buffer, options.batch = 2, c.batch_step = 4, b.batch_offsets = (int64_t[]){0, 2}),
        MULTIPLY, "elements 0 to 5");
    REFUSED((b.data = c.data = NULL, b.buffer = c.buffer = buffer), MULTIPLY, "c overlaps b");
    raddle_buffer_free(buffer);
    raddle_buffer_free(foreign);
    raddle_device_close(other);
}

TEST(overlap_is_refused_but_interleaving_is_not) {
    REFUSED(b.data = c.data, MULTIPLY, "c overlaps b");
    REFUSED((a.data = c.data, c.offset = 6), MULTIPLY, "c overlaps a");
    REFUSED((b.data = c.data, b.offset = 1), raddle_blas_add(queue, one, &b, one, &c, NULL), "y overlaps x");
    REFUSED((options.batch = 2, c.batch_step = 3), MULTIPLY, "batch of c overlap each other");
    reset(); /* a step of LU: the rest of a matrix, less its first column times its first row */
    a = b = c = raddle_host_matrix(memory[0], RADDLE_F32, 4, 4);
    a.rows = b.columns = c.rows = c.columns = 3;
    a.columns = b.rows = b.offset = 1;
    a.offset = 4;
    c.offset = 5;
    OK(raddle_blas_multiply(queue, (raddle_scalar){-1, 0}, &a, &b, one, &c, NULL));
    for (int at = 0; at < 16; at++) assert_true(memory[0][at] == (at < 4 || at % 4 == 0));
}

TEST(a_device_without_doubles_says_so) {
    reset();
    c.type = RADDLE_C64;
    device->abilities ^= RD_CAN_F64;
    const raddle_status status = raddle_blas_scale(queue, zero, &c, NULL);
    device->abilities ^= RD_CAN_F64;
    FAILS(status, RADDLE_UNAVAILABLE, "has no double precision");
}

int test_arguments(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_bad_matrix_is_named),
                                       cmocka_unit_test(a_bad_structure_is_named),
                                       cmocka_unit_test(operands_must_suit_each_other_and_the_call),
                                       cmocka_unit_test(a_view_must_lie_in_its_buffer),
                                       cmocka_unit_test(overlap_is_refused_but_interleaving_is_not),
                                       cmocka_unit_test(a_device_without_doubles_says_so)};
    device = tested_device();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
