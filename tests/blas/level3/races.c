/* Small calls through each kernel of level 3, for Oclgrind or compute-sanitizer to watch. */
#include "blas/level3/tensor/piece.h"
#include "blas/level3/variants.h"
#include "blas/reference.h"
#include "support/harness.h"

static const raddle_scalar one = {1, 0};

static const rd_gemm_variant *wanted;
static bool has_run;

/* A split product leaves a flag set if it has given way to the kernel for floats. */
static raddle_status run_wanted(rd_queue *on, const rd_gemm *gemm) {
    uint32_t gave_way = 0;
    OK(wanted->run(on, gemm));
    if (gemm->may_split) OK(rd_download(on, &gave_way, &on->scratch[RD_FLAG_SLOT], 0, sizeof gave_way));
    has_run = !gave_way;
    return RADDLE_OK;
}

static void multiply(const char *variant, raddle_type type, int64_t rows, int64_t depth) {
    const raddle_blas_options options = {.size = sizeof options,
                                         .flags = strcmp(variant, "split") ? 0 : RADDLE_SPLIT_PRODUCTS};
    static rd_gemm_variant watched;
    wanted = rd_gemm_named(variant);
    watched = *wanted, watched.run = run_wanted, has_run = false;
    subject a = make_subject((shape){type, rows, depth, .by_rows = true}),
            b = make_subject((shape){type, depth, 5, .by_rows = true});
    subject c = make_subject((shape){type, rows, 5, .by_rows = true});
    rd_gemm_force(&watched);
    OK(raddle_blas_multiply(queue, one, &a.view, &b.view, one, &c.view, &options));
    rd_gemm_force(NULL);
    assert_true(has_run);
    multiply_values(&one, &a, &b, &one, &c, false);
    expect_values(&c, variant);
    free_subject(&a);
    free_subject(&b);
    free_subject(&c);
}

TEST(products) {
    multiply("large", RADDLE_F32, 128, 20);
    multiply("medium", RADDLE_C64, 7, 19);
    multiply("small", RADDLE_F16, 3, 512);
}

TEST(products_on_cuda) {
    if (!rd_device_can(device, RD_CAN_MMA)) skip();
    multiply("mma", RADDLE_BF16, 136, 320);
    multiply("dmma", RADDLE_F64, 136, 160);
    multiply("fma", RADDLE_F32, 136, 160);
}

TEST(products_on_hopper) {
    if (!rd_device_can(device, RD_CAN_WGMMA)) skip();
    multiply("wgmma", RADDLE_F16, 136, 640);
    multiply("split", RADDLE_F32, 136, 320);
}

TEST(solutions) {
    subject a = make_subject((shape){RADDLE_F32, 37, 37, .flags = RADDLE_UPPER | RADDLE_UNIT_DIAGONAL});
    subject x = make_subject((shape){RADDLE_F32, 37, .columns = 3}), b = make_subject(x.shape);
    multiply_values(&one, &a, &x, &(raddle_scalar){0, 0}, &b, false);
    store_values(&b, false);
    OK(raddle_blas_solve(queue, one, &a.view, &b.view, NULL));
    memcpy(b.values, x.values, sizeof *x.values * 37 * 3);
    expect_values(&b, "trsm");
    free_subject(&a);
    free_subject(&x);
    free_subject(&b);
}

int main(void) {
    if (raddle_device_open(NULL, NULL, &device) != RADDLE_OK) return 1;
    start_reference(device);
    const struct CMUnitTest tests[] = {cmocka_unit_test(products), cmocka_unit_test(products_on_cuda),
                                       cmocka_unit_test(products_on_hopper), cmocka_unit_test(solutions)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    stop_reference();
    raddle_device_close(device);
    return failures != 0;
}
