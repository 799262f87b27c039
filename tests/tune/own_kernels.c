/* Users' own kernels, through the public calls. */
#include <stdlib.h>
#include <unistd.h>

#include "base/sizes.h"
#include "support/harness.h"

static char results[] = "own-results-XXXXXX", file[] = "own-kernel-XXXXXX";

/* As an editor on Windows may save it, with declarations that are indented, spaced and commented out. */
#define KERNELS                                                                                                        \
    "\xef\xbb\xbf  RD_TUNE ( GROUP, 32, 64 );\r\n/*\r\nRD_TUNE(UNUSED, 1)\r\n*/\r\n"                                   \
    "RD_KERNEL(GROUP)\r\nvoid scale(i64 count, /* a, b) */ float factor, RD_GLOBAL float *values) {\r\n"               \
    "    RD_FOR_GRID(i, count) values[i] *= GROUP == 32 ? factor + 1 : factor; // wrong by default\r\n}\r\n"           \
    "RD_KERNEL(1) void plain(i64 count, float factor, RD_GLOBAL float *values) {\r\n"                                  \
    "    RD_FOR_GRID(i, count) values[i] *= factor;\r\n}\r\n"
#define LAUNCH "RD_LAUNCH(scale, (count + GROUP - 1) / GROUP)\n"
#define REFERENCE "RD_REFERENCE(plain, 1e-6)\n"
#define LENGTH "RD_LENGTH(values, count)\n"
#define SIZES "RD_SIZE(big, count = 1 << 12, factor = 2.5f)\nRD_RAGGED(count = 77)\n"

static bool has_compiler(void) { return strcmp(raddle_device_describe(device)->name, "cpu") != 0; }

static raddle_status create(const char *text, const char *name, const char *size_class, raddle_kernel **out) {
    const raddle_kernel_options options = {.size = sizeof options, .size_class = size_class, .text = text};
    return raddle_kernel_create(device, file, name, &options, out);
}

static raddle_status tune(const char *text) {
    FILE *to = fopen(file, "w");
    assert_true(to && fputs(text, to) >= 0 && !fclose(to));
    return raddle_tune(device, &(raddle_tune_options){.size = sizeof(raddle_tune_options), .kernel_file = file});
}

static int64_t group_of(const char *text) {
    raddle_kernel *kernel;
    int64_t group = 0;
    OK(create(text, "scale", NULL, &kernel));
    OK(raddle_kernel_parameter(kernel, "GROUP", &group));
    FAILS(raddle_kernel_parameter(kernel, "UNUSED", &group), RADDLE_INVALID, "no parameter UNUSED");
    raddle_kernel_free(kernel);
    return group;
}

TEST(tuned_values_last_until_the_code_changes) {
    if (!has_compiler()) skip();
    assert_int_equal(group_of(KERNELS LAUNCH REFERENCE LENGTH SIZES), 32);
    OK(tune(KERNELS LAUNCH REFERENCE LENGTH SIZES));
    assert_int_equal(group_of(NULL), 64);
    assert_int_equal(group_of(KERNELS LAUNCH REFERENCE LENGTH SIZES "/* a remark */"), 64);
    assert_int_equal(group_of(KERNELS LAUNCH REFERENCE LENGTH SIZES "#define MORE"), 32);
}

TEST(a_launch_takes_only_the_arguments_that_are_declared) {
    if (!has_compiler()) skip();
    raddle_kernel *kernel;
    raddle_queue *queue;
    raddle_buffer *buffer;
    const int64_t count = 2;
    const float factor = 3;
    float values[] = {1, 2, 5};
    OK(create(KERNELS LAUNCH REFERENCE LENGTH SIZES, "plain", "BIG", &kernel));
    OK(raddle_queue_create(device, &queue));
    OK(raddle_buffer_create(device, sizeof values, &buffer));
    const raddle_argument n = raddle_value_argument(&count, sizeof count),
                          f = raddle_value_argument(&factor, sizeof factor);
    const raddle_argument b = raddle_buffer_argument(buffer);
    FAILS(raddle_kernel_launch(queue, kernel, 1, (raddle_argument[]){n, f}, 2), RADDLE_INVALID, "takes 3 arguments");
    FAILS(raddle_kernel_launch(queue, kernel, 1, (raddle_argument[]){f, f, b}, 3), RADDLE_INVALID,
          "count of plain has 8 bytes, not 4");
    FAILS(raddle_kernel_launch(queue, kernel, 1, (raddle_argument[]){n, f, n}, 3), RADDLE_INVALID,
          "values of plain takes a buffer");
    FAILS(raddle_kernel_launch(queue, kernel, 1, (raddle_argument[]){n, b, b}, 3), RADDLE_INVALID,
          "factor of plain takes a value");
    FAILS(raddle_kernel_launch(queue, kernel, -1, (raddle_argument[]){n, f, b}, 3), RADDLE_INVALID, "-1 groups");
    OK(raddle_buffer_write(queue, buffer, 0, values, sizeof values));
    OK(raddle_kernel_launch(queue, kernel, 1, (raddle_argument[]){n, f, b}, 3));
    OK(raddle_buffer_read(queue, values, buffer, 0, sizeof values));
    assert_true(values[0] == 3 && values[1] == 6 && values[2] == 5);
    raddle_buffer_free(buffer);
    raddle_queue_free(queue);
    raddle_kernel_free(kernel);
}

TEST(a_kernel_that_cannot_be_made_says_why) {
    raddle_kernel *kernel;
    if (!has_compiler()) {
        FAILS(create(KERNELS, "scale", NULL, &kernel), RADDLE_UNAVAILABLE, "need cuda or opencl");
        FAILS(tune(KERNELS LAUNCH REFERENCE LENGTH SIZES), RADDLE_UNAVAILABLE, "kernels of your own do not run");
        return;
    }
    FAILS(create(KERNELS, "scal", NULL, &kernel), RADDLE_BAD_FILE, "void scal(...)");
    FAILS(create(KERNELS SIZES, "scale", "huge", &kernel), RADDLE_INVALID, "RD_SIZE(huge");
    FAILS(raddle_kernel_create(device, "absent.cl", "k", NULL, &kernel), RADDLE_IO_FAILED, "absent.cl");
    FAILS(create("\n\nRD_KERNEL(1) void k(i32 n) { n = unheard_of; }", "k", NULL, &kernel), RADDLE_DEVICE_FAILED,
          "unheard_of");
    const char *place = strstr(raddle_last_error(), file);
    if (!place || place[strlen(file) + 1] != '3') fail_msg("this does not name line 3: %s", raddle_last_error());
    assert_null(kernel);
}

TEST(a_file_that_cannot_be_tuned_says_why) {
    static const char *const faults[][2] = {
        {KERNELS REFERENCE LENGTH SIZES, "needs RD_LAUNCH(kernel, groups)"},
        {KERNELS LAUNCH LENGTH SIZES, "needs RD_REFERENCE(kernel, tolerance)"},
        {KERNELS LAUNCH REFERENCE SIZES, "needs RD_LENGTH(values, elements)"},
        {KERNELS LAUNCH REFERENCE LENGTH, "needs RD_SIZE("},
        {KERNELS LAUNCH REFERENCE LENGTH "RD_SIZE(big, count = 9, factor = 1)", "needs RD_RAGGED("},
        {KERNELS LAUNCH REFERENCE LENGTH "RD_SIZE(big, count = 9)", "line 15: factor needs a value"},
        {KERNELS LAUNCH REFERENCE LENGTH "RD_SIZE(big, count = 1.5, factor = 1)", "count needs a whole number"},
        {KERNELS LAUNCH REFERENCE LENGTH "RD_SIZE(big, count 9", "line 15: sizes are written NAME = NUMBER"},
        {KERNELS LAUNCH REFERENCE "RD_LENGTH(values, GROUP)\n" SIZES,
         "line 14: at size big, this must be a whole number"},
        {KERNELS LAUNCH "RD_REFERENCE(scale, 0)\n" LENGTH SIZES, "must be another kernel"},
        {KERNELS LAUNCH "RD_REFERENCE(plain, small)\n" LENGTH SIZES, "line 13: the tolerance"},
        {KERNELS LAUNCH LAUNCH, "line 13: a file may have one RD_LAUNCH"}};
    for (int i = 0; i < RD_COUNT(faults); i++) FAILS(tune(faults[i][0]), RADDLE_BAD_FILE, faults[i][1]);
}

/* PoCL keeps its compiler for good once that has run, and here no cache can spare it. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
    return "leak:libpocl\nleak:libLLVM\n";
}

static void remove_files(void) { (void)unlink(results), (void)unlink(file); }

int main(void) {
    if (close(mkstemp(results)) || close(mkstemp(file)) || setenv("RADDLE_TUNING", results, 1) || atexit(remove_files))
        return 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(tuned_values_last_until_the_code_changes),
                                       cmocka_unit_test(a_launch_takes_only_the_arguments_that_are_declared),
                                       cmocka_unit_test(a_kernel_that_cannot_be_made_says_why),
                                       cmocka_unit_test(a_file_that_cannot_be_tuned_says_why)};
    RUN_ON_DEVICE(tests);
}
