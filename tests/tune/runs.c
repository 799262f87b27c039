/* Whole tuning runs of a made-up operation, on a clock that the test controls. */
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "device/backend.h"
#include "support/harness.h"
#include "tune/collection.h"
#include "tune/schedule.h"
#include "tune/show.h"
#include "tune/supervisor.h"

extern const rd_source rd_paced_source;
static rd_source second_file;
static char path[] = "tuning-XXXXXX";

/* Candidates are known by the number AB. The fastest is 32, then 22 and 42. */
typedef struct {
    int wrong_when_ragged, crashes, hangs, lucky, cancels_after_checks;
    bool is_flat, has_variants, small_crashes_in_set_up, asks_for_another_class;
    int timed_checks, lucky_runs;
    double clock;
    char notes[4096], reports[4096];
} script;
static script world;

static raddle_status scripted_time(rd_queue *queue, rd_work_fn *work, void *context, double *seconds) {
    (void)queue;
    world.clock = 0;
    const raddle_status status = work(context);
    *seconds = world.clock;
    return status;
}

static bool method(const raddle_device *on, const rd_problem *problem, int number, rd_method *out) {
    (void)on, (void)problem;
    *out = number ? (rd_method){"second", &second_file} : (rd_method){"first", &rd_paced_source};
    return number < 1 + world.has_variants;
}

static raddle_status set_up(raddle_device *on, raddle_queue *queue, const rd_problem *problem, void **state) {
    (void)queue;
    static rd_backend scripted;
    scripted = rd_cpu_backend;
    scripted.time = scripted_time;
    on->backend = &scripted;
    device = on;
    if (world.small_crashes_in_set_up && !strcmp(problem->size_class->name, "small")) (void)raise(SIGBUS);
    *state = (void *)problem;
    return RADDLE_OK;
}

static int in_use(const rd_source *file, const char *size_class) {
    const rd_kernel *kernel;
    OK(rd_kernel_get(device, file, "paced", &(rd_build){.precision = "f64", .size_class = size_class}, &kernel));
    return (int)(10 * rd_kernel_parameter(kernel, "A", 0) + rd_kernel_parameter(kernel, "B", 0));
}

static int candidate(const rd_problem *problem) {
    return in_use(strcmp(problem->variant, "first") ? &second_file : &rd_paced_source,
                  world.asks_for_another_class ? "other" : problem->size_class->name);
}

static raddle_status run(void *state) {
    const rd_problem *problem = state;
    const int ab = candidate(problem);
    double milliseconds = world.is_flat ? 10 : 10 + abs(ab / 10 - 3) + 2 * abs(ab % 10 - 2);
    if (ab == world.lucky && world.lucky_runs++ < 5) milliseconds = 1;
    world.clock += milliseconds * (strcmp(problem->variant, "first") ? 0.9e-3 : 1e-3);
    return RADDLE_OK;
}

static raddle_status check(void *state) {
    const rd_problem *problem = state;
    const int ab = candidate(problem);
    world.timed_checks += problem->is_timed;
    if (ab == world.crashes) (void)raise(SIGSEGV);
    while (ab == world.hangs) pause();
    return ab == world.wrong_when_ragged && !problem->is_timed ? rd_fail(RADDLE_INVALID, "row 6 differs") : RADDLE_OK;
}

static void tear_down(void *state) { (void)state; }

static const rd_size_class classes[] = {{"small", 2, {1}, {1}}, {"large", 1, {2}, {2}}, {0}};
static const rd_operation operation = {
    "pace", "test", 1, RD_TYPE_BIT(RADDLE_F64), classes, {{7}}, NULL, method, set_up, run, check, tear_down};
static const rd_operation *const operations[] = {&operation, NULL};

#define APPEND(text, ...) (void)snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)
#define HOLDS(text, words)                                                                                             \
    if (!strstr(text, words)) fail_msg("\"%s\" lacks \"%s\"", text, words)

static void note(void *context, const char *text) {
    (void)context;
    APPEND(world.notes, "%s\n", text);
}

static void report(void *context, const raddle_tuned *result) {
    (void)context;
    APPEND(world.reports, "%s %s %s: %.1f from %.1f, %d tried, %d failed, %s\n", result->kernel, result->size_class,
           result->values, 1e3 * result->seconds, 1e3 * result->seconds_before, (int)result->tried, (int)result->failed,
           result->origin);
}

static int progress(void *context, double done) {
    (void)context;
    assert_true(done >= 0 && done <= 1);
    return world.cancels_after_checks && world.timed_checks >= world.cancels_after_checks;
}

static raddle_tune_options options_for(const char *const *names) {
    return (raddle_tune_options){
        sizeof(raddle_tune_options), .progress = progress,  .report = report, .note = note, .names = names,
        .budget_seconds = 600,       .candidate_seconds = 1};
}

#define LARGE ((const char *const[]){"pace:large", NULL})

static raddle_status tune(raddle_tune_options options) {
    const rd_tune_position start = rd_starting_position(&options);
    return rd_tune_from(device, operations, &options, &start, rd_tell_caller, &options);
}

static void reopen(void) {
    raddle_device_close(device);
    OK(raddle_device_open("cpu", NULL, &device));
}

static int start_anew(void **state) {
    (void)state;
    world = (script){0};
    assert_int_equal(truncate(path, 0), 0);
    reopen();
    return 0;
}

TEST(the_winner_is_used_at_once_and_by_later_devices) {
    assert_int_equal(in_use(&rd_paced_source, "large"), 11);
    OK(tune(options_for(LARGE)));
    assert_string_equal(world.reports, "paced large GROUP=64 A=3 B=2: 10.0 from 14.0, 12 tried, 0 failed, user\n");
    assert_int_equal(in_use(&rd_paced_source, "large"), 32);
    assert_int_equal(in_use(&rd_paced_source, "small"), 11);
    reopen();
    assert_int_equal(in_use(&rd_paced_source, "large"), 32);
}

TEST(a_candidate_that_is_wrong_at_a_ragged_size_does_not_count) {
    world.wrong_when_ragged = 32;
    OK(tune(options_for(LARGE)));
    HOLDS(world.notes, "A=3 B=2 failed: row 6 differs");
    HOLDS(world.reports, "11.0 from 14.0, 12 tried, 1 failed");
}

TEST(a_lucky_time_does_not_unseat_the_incumbent) {
    world.is_flat = true, world.lucky = 23;
    OK(tune(options_for(LARGE)));
    assert_true(world.lucky_runs > 5);
    HOLDS(world.reports, "A=1 B=1: 10.0 from 10.0");
}

TEST(the_faster_variant_is_chosen_with_its_own_values) {
    world.has_variants = true;
    const rd_build build = {.precision = "f64", .size_class = "large"};
    assert_null(rd_tuned_variant(device, "pace", &build));
    OK(tune(options_for(LARGE)));
    assert_string_equal(rd_tuned_variant(device, "pace", &build), "second");
    assert_int_equal(in_use(&second_file, "large"), 32);
    *world.reports = '\0';
    const raddle_tune_options all = options_for(NULL);
    OK(rd_show_tuning(device, operations, &all));
    HOLDS(world.reports, "pace small VARIANT=first: 0.0 from 0.0, 0 tried, 0 failed, built in");
    HOLDS(world.reports, "pace large VARIANT=second: 9.0 from 0.0, 0 tried, 0 failed, user, line");
}

TEST(an_interrupted_run_resumes_and_a_finished_one_rests) {
    world.cancels_after_checks = 8;
    FAILS(tune(options_for(LARGE)), RADDLE_CANCELLED, "");
    assert_int_equal(in_use(&rd_paced_source, "large"), 11);
    world = (script){0};
    OK(tune(options_for(LARGE)));
    assert_in_range(world.timed_checks, 5 + 2, 5 + 4); /* the rest, and the finalists */
    HOLDS(world.reports, "A=3 B=2: 10.0");
    world = (script){0};
    OK(tune(options_for(LARGE)));
    assert_int_equal(world.timed_checks, 0);
    raddle_tune_options afresh = options_for(LARGE);
    afresh.afresh = 1;
    OK(tune(afresh));
    assert_true(world.timed_checks >= 12);
}

TEST(a_run_outlives_candidates_that_crash_or_hang) {
    world.crashes = 32, world.hangs = 22, world.small_crashes_in_set_up = true;
    const raddle_tune_options options = options_for(NULL);
    OK(rd_supervise("cpu", NULL, operations, &options));
    HOLDS(world.notes, "A=3 B=2 failed: it crashed (Segmentation fault)");
    HOLDS(world.notes, "A=2 B=2 failed: it hung for 1 s");
    HOLDS(world.notes, "paced f64 small is skipped: it crashed (Bus error)");
    assert_string_equal(world.reports, "paced large GROUP=64 A=4 B=2: 11.0 from 14.0, 12 tried, 2 failed, user\n");
    FAILS(rd_supervise("abacus", NULL, operations, &options), RADDLE_INVALID, "abacus");
}

TEST(a_descriptor_whose_result_would_never_be_found_is_refused) {
    world.asks_for_another_class = true;
    FAILS(tune(options_for(LARGE)), RADDLE_DEVICE_FAILED, "nothing was tuned");
    HOLDS(world.notes, "does not ask for it in this precision and size class");
    FAILS(tune(options_for((const char *const[]){"pace:f32", NULL})), RADDLE_INVALID, "the operations are pace");
}

/* Each child poses as another model, so a line under the wrong heading would leave one of them short. */
TEST(tuners_at_once_lose_nothing) {
    enum { TUNERS = 4, ENTRIES = 2 * (12 + 1) };
    for (int i = 0; i < TUNERS; i++)
        if (fork() == 0) {
            (void)snprintf(device->model, sizeof device->model, "model %d", i);
            _exit(tune(options_for(NULL)) != RADDLE_OK);
        }
    for (int i = 0, status; i < TUNERS; i++) assert_true(wait(&status) > 0 && status == 0);
    char *text = rd_read_user_tuning();
    rd_collection all;
    const raddle_tune_options options = options_for(NULL);
    OK(rd_collect(text, path, operations, &options, &all));
    assert_string_equal(world.notes, "");
    assert_int_equal(all.section_count, TUNERS);
    assert_int_equal(all.count, TUNERS * ENTRIES);
    rd_collection_free(&all);
    free(text);
}

TEST(a_text_is_written_again_without_what_is_useless) {
    static const char text[] = "[cuda model X]\n"
                               "paced 3 f64 large A=2 : 9 ms\n"
                               "PACED any F64 large b=1 a=2 : 3 ms\n"
                               "paced 3 f64 large A=3 : 2 ms\n"
                               "paced 3 f64 large A=4 : 4 ms\n"
                               "paced 3 f64 large A=1 : failed, it hung\n"
                               "paced 2 f64 large A=1\n"
                               "paced 3 f32 large A=1\n"
                               "paced 3 f64 large A=5\n"
                               "paces 3 f64 large A=1\n"
                               "paced 3 f64 large A=1 : 2 weeks\n"
                               "pace any f64 large VARIANT=third\n"
                               "user.mine 77 any wide N=1\n";
    rd_collection all;
    const raddle_tune_options options = options_for(NULL);
    OK(rd_collect(text, "t", operations, &options, &all));
    assert_string_equal(
        world.notes, "t: line 7 is skipped: it is for version 2 of the kernel, which is at version 3\n"
                     "t: line 8 is skipped: paced is not tuned in precision f32 and size class large\n"
                     "t: line 9 is skipped: 5 is not among the values of A\n"
                     "t: line 10 is skipped: the tuner knows no kernel paces\n"
                     "t: line 11 is skipped: after the colon comes a time in s, ms, us or ns, or the word \"failed\"\n"
                     "t: line 12 is skipped: pace has no VARIANT=third\n");
    char *written;
    OK(rd_collection_text(&all, 2, true, &written));
    assert_string_equal(written, "[cuda model X]\n"
                                 "paced 3 f64 large GROUP=64 A=3 B=1 : 2000.000 us\n"
                                 "paced 3 f64 large GROUP=64 A=2 B=1 : 3000.000 us\n"
                                 "paced 3 f64 large GROUP=64 A=1 B=1 : failed, it hung\n"
                                 "paced 3 f64 large GROUP=64 A=3 B=1\n"
                                 "user.mine 77 any wide N=1\n");
    free(written);
    rd_collection_free(&all);
}

#define ANEW(test) cmocka_unit_test_setup(test, start_anew)

int main(void) {
    second_file = rd_paced_source;
    second_file.name = "second_paced";
    if (close(mkstemp(path)) || setenv("RADDLE_TUNING", path, 1)) return 1;
    const struct CMUnitTest tests[] = {ANEW(the_winner_is_used_at_once_and_by_later_devices),
                                       ANEW(a_candidate_that_is_wrong_at_a_ragged_size_does_not_count),
                                       ANEW(a_lucky_time_does_not_unseat_the_incumbent),
                                       ANEW(the_faster_variant_is_chosen_with_its_own_values),
                                       ANEW(an_interrupted_run_resumes_and_a_finished_one_rests),
                                       ANEW(a_run_outlives_candidates_that_crash_or_hang),
                                       ANEW(a_descriptor_whose_result_would_never_be_found_is_refused),
                                       ANEW(tuners_at_once_lose_nothing),
                                       ANEW(a_text_is_written_again_without_what_is_useless)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    raddle_device_close(device);
    return unlink(path) || failures;
}
