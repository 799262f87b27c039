/* What RADDLE_SPLIT_PRODUCTS promises: at most twice the error of summing in floats, for any values. */
#include <float.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "blas/level3/tensor/tensor.h"
#include "support/harness.h"
#include "support/random.h"

enum { SIDE = 72, RESULTS = SIDE * SIDE, DEEPEST = 16384 };

/* Both run along the depth. */
static float a[SIDE * DEEPEST], b[SIDE * DEEPEST];
static uint64_t seed = 1;

static rd_operand upload(rd_queue *queue, const float *values, int64_t rows) {
    rd_buffer memory;
    OK(rd_buffer_create(device, rows * SIDE, sizeof(float), &memory));
    OK(rd_upload(queue, &memory, 0, values, memory.bytes));
    return rd_general_operand(memory, RADDLE_F32, rows, SIDE, rows);
}

static void multiply(const rd_gemm_variant *variant, int64_t depth, float c[RESULTS]) {
    if (!rd_device_can(device, variant->needs)) skip();
    rd_queue *queue;
    OK(rd_queue_take(device, &queue));
    memset(c, 0, RESULTS * sizeof *c);
    rd_gemm gemm = {rd_operand_transposed(upload(queue, a, depth)),
                    upload(queue, b, depth),
                    rd_operand_transposed(upload(queue, c, SIDE)),
                    .alpha = {1, 0},
                    .batch = 1,
                    .may_split = true};
    assert_true(variant->can_run(&gemm));
    OK(variant->run(queue, &gemm));
    OK(rd_queue_return(queue, rd_download(queue, c, &gemm.c.memory, 0, gemm.c.memory.bytes)));
    rd_buffer_free(device, &gemm.a.memory);
    rd_buffer_free(device, &gemm.b.memory);
    rd_buffer_free(device, &gemm.c.memory);
}

static float float_sum(int at, int64_t depth) {
    float sum = 0;
    for (int64_t k = 0; k < depth; k++) sum = fmaf(a[at / SIDE * depth + k], b[at % SIDE * depth + k], sum);
    return sum;
}

/* The split's error over that of a sum of floats, each as a share of its terms' magnitudes. */
static void compare_errors(const char *what, int64_t depth) {
    float c[RESULTS];
    multiply(&rd_gemm_split, depth, c);
    double squares[2] = {0}, largest[2] = {0};
    for (int at = 0; at < RESULTS; at++) {
        double sum = 0, size = 0;
        for (int64_t k = 0; k < depth; k++) {
            const double term = (double)a[at / SIDE * depth + k] * b[at % SIDE * depth + k];
            sum += term, size += fabs(term);
        }
        const double errors[2] = {fabs(c[at] - sum) / size, fabs(float_sum(at, depth) - sum) / size};
        for (int i = 0; i < 2; i++) squares[i] += errors[i] * errors[i], largest[i] = fmax(largest[i], errors[i]);
    }
    const double typical = sqrt(squares[0] / squares[1]), worst = largest[0] / largest[1];
    print_message("%s, %ld deep: %.2f of the typical error, %.2f of the worst\n", what, depth, typical, worst);
    assert_true(typical <= 2 && worst <= 2);
    assert_true(squares[0] != squares[1]); /* else these values were not split */
}

/* All 24 bits are random, and the size is from 1 to 2. */
static float mantissa(void) { return 1 + (float)random_below(&seed, 1 << 23) * FLT_EPSILON; }
static float normal(void) { return random_normal(&seed); }
static float scattered(void) { return ldexpf(copysignf(mantissa(), normal()), (int)random_below(&seed, 100) - 50); }
static float mostly_zero(void) { return random_below(&seed, 8) ? 0x1p-40F : normal(); }
static float tiny(void) { return 0x1p-50F * mantissa(); }
static float huge(void) { return 0x1p49F * mantissa(); }

static void fill(float (*draw)(void), int64_t depth) {
    for (int64_t i = 0; i < SIDE * depth; i++) a[i] = draw(), b[i] = draw();
}

TEST(the_error_is_within_twice_that_of_floats) {
    static const struct {
        const char *name;
        float (*draw)(void);
    } kinds[] = {{"normal", normal},      {"positive", mantissa}, {"scattered", scattered},
                 {"sparse", mostly_zero}, {"tiny", tiny},         {"huge", huge}};
    static const int64_t depths[] = {128, 1000, DEEPEST};
    for (int i = 0; i < RD_COUNT(kinds); i++)
        for (int j = 0; j < RD_COUNT(depths); j++) {
            fill(kinds[i].draw, depths[j]);
            compare_errors(kinds[i].name, depths[j]);
        }
}

/* Here a sum of floats is rounded only once. */
TEST(the_error_of_a_lone_product_is_within_twice_that_of_floats) {
    enum { DEPTH = 128 };
    fill(normal, DEPTH);
    for (int i = 0; i < SIDE * DEPTH; i++)
        if (i % DEPTH != i / DEPTH) b[i] = 0;
    compare_errors("diagonal", DEPTH);
}

TEST(a_permutation_loses_no_bit) {
    enum { DEPTH = 200 };
    float c[RESULTS];
    fill(scattered, DEPTH);
    for (int i = 0; i < SIDE * DEPTH; i++) b[i] = i % DEPTH == i / DEPTH * 2 ? 1 : 0;
    multiply(&rd_gemm_split, DEPTH, c);
    for (int at = 0; at < RESULTS; at++) assert_true(c[at] == a[at / SIDE * DEPTH + at % SIDE * 2]);
}

/* The product is too shallow to be sliced, so its sums are in order. */
TEST(values_that_cannot_be_split_are_multiplied_as_floats) {
    enum { DEPTH = 150 };
    static const float specials[] = {INFINITY,        -INFINITY,        NAN,         FLT_MAX,
                                     -0x1.234567p60F, 0x1.fffffep-120F, FLT_TRUE_MIN};
    float c[RESULTS];
    for (int i = 0; i < 2 * RD_COUNT(specials); i++) {
        fill(normal, DEPTH);
        (i % 2 ? a : b)[random_below(&seed, (int64_t)SIDE * DEPTH)] = specials[i / 2];
        multiply(&rd_gemm_split, DEPTH, c);
        for (int at = 0; at < RESULTS; at++) {
            const float wanted = float_sum(at, DEPTH);
            assert_true(isnan(wanted) ? isnan(c[at]) : c[at] == wanted);
        }
    }
    fill(normal, DEPTH);
    compare_errors("afterwards", DEPTH);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_error_is_within_twice_that_of_floats),
                                       cmocka_unit_test(the_error_of_a_lone_product_is_within_twice_that_of_floats),
                                       cmocka_unit_test(a_permutation_loses_no_bit),
                                       cmocka_unit_test(values_that_cannot_be_split_are_multiplied_as_floats)};
    RUN_ON_DEVICE(tests);
}
