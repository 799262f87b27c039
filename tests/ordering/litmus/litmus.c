/* Litmus tests on each back end, and whether the runner could tell if they failed. */
#include "ordering/litmus/litmus.h"

#include "base/process.h"
#include "support/harness.h"

enum { MP, SB, CO_WW = 9 };

static rd_litmus_pair pair;

static void expect_no_failure(void *reported, const raddle_litmus_result *result) {
    if (result->verdict == RADDLE_LITMUS_FAILED)
        fail_msg("%s: %s; its twin: %s", result->name, result->counts, result->twin_counts);
    assert_string_equal(result->name, rd_litmus_tests[(*(int *)reported)++].name);
    assert_true(result->instances >= 1000);
    assert_int_equal(result->verdict == RADDLE_LITMUS_PASSED, result->twin_weak > 0);
}

TEST(nothing_forbidden_shows) {
    int reported = 0;
    int64_t failed;
    const raddle_litmus_options options = {
        .size = sizeof options, .report = expect_no_failure, .context = &reported, .seconds = 2};
    OK(raddle_ordering_litmus(device, &options, &failed));
    assert_int_equal(reported, RD_LITMUS_TESTS);
    assert_int_equal(failed, 0);
}

static raddle_litmus_result run_until_failure(void) {
    rd_litmus_rig rig;
    OK(rd_litmus_rig_open(device, &rig));
    const double end = rd_seconds() + 10;
    do OK(rd_litmus_run(&rig, &pair, 0.05, &(rd_progress){0}));
    while (rd_litmus_judge(&pair).verdict != RADDLE_LITMUS_FAILED && rd_seconds() < end);
    OK(rd_litmus_rig_close(device, &rig, RADDLE_OK));
    return rd_litmus_judge(&pair);
}

/* The runner is given relaxed code, and the outcomes that the model allows the ordered code. */
static void expect_missing_order_to_fail(int test, const char *words) {
    rd_litmus_prepare(&rd_litmus_tests[test], &pair);
    pair.strong.program = pair.twin.program;
    const double start = rd_seconds(), cpu_start = rd_cpu_seconds();
    const raddle_litmus_result result = run_until_failure();
    const bool had_two_cores = rd_cpu_seconds() - cpu_start > 1.3 * (rd_seconds() - start);
    if (test == SB && !result.forbidden && !had_two_cores && !raddle_device_describe(device)->is_gpu) {
        print_message("the machine is too busy to run two threads side by side\n");
        skip();
    }
    assert_int_equal(result.verdict, RADDLE_LITMUS_FAILED);
    assert_non_null(strstr(result.counts, words));
    assert_non_null(strstr(result.counts, "(forbidden)"));
}

TEST(stores_out_of_order_would_fail) { expect_missing_order_to_fail(CO_WW, "x=1: "); }

TEST(store_buffering_shows_and_would_fail) {
    if (raddle_device_describe(device)->compute_units < 2 || rd_available_cpus() < 2) skip();
    expect_missing_order_to_fail(SB, "a=0 b=0: ");
}

TEST(on_a_gpu_so_does_message_passing) {
    if (!raddle_device_describe(device)->is_gpu) skip();
    expect_missing_order_to_fail(MP, "a=1 b=0: ");
}

static int cancel(void *context, double done) { return context || done >= 0; }

TEST(refusals) {
    int64_t failed;
    raddle_litmus_options options = {.size = sizeof options, .tests = "mp,SBB"};
    FAILS(raddle_ordering_litmus(device, &options, &failed), RADDLE_INVALID, "\"SBB\"");
    options = (raddle_litmus_options){.size = sizeof options, .seconds = -1};
    FAILS(raddle_ordering_litmus(device, &options, &failed), RADDLE_INVALID, "-1 seconds");
    options = (raddle_litmus_options){.size = sizeof options, .progress = cancel};
    assert_int_equal(raddle_ordering_litmus(device, &options, &failed), RADDLE_CANCELLED);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_forbidden_shows),
                                       cmocka_unit_test(stores_out_of_order_would_fail),
                                       cmocka_unit_test(store_buffering_shows_and_would_fail),
                                       cmocka_unit_test(on_a_gpu_so_does_message_passing), cmocka_unit_test(refusals)};
    RUN_ON_DEVICE(tests);
}
