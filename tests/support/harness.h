/* Runs cmocka tests on the device that RADDLE_DEVICE names. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include <raddle/raddle.h>

enum { SKIPPED = 77 }; /* the exit status that CTest reports as a skip */

static raddle_device *device __attribute__((unused));

#define OK(call)                                                                                                       \
    do {                                                                                                               \
        if ((call) != RADDLE_OK) fail_msg("%s: %s", #call, raddle_last_error());                                       \
    } while (0)

/* The call fails with that status, and its message holds the words. */
#define FAILS(call, status, words)                                                                                     \
    do {                                                                                                               \
        assert_int_equal(call, status);                                                                                \
        if (!strstr(raddle_last_error(), words)) fail_msg("\"%s\" lacks \"%s\"", raddle_last_error(), words);          \
    } while (0)

#define TEST(name) static void name(void **state __attribute__((unused)))

/* ThreadSanitizer ends a child of fork that starts a thread, or starts a held lock afresh. */
#ifdef __SANITIZE_THREAD__
#define SKIP_IF_FORK_IS_WATCHED() skip()
#else
#define SKIP_IF_FORK_IS_WATCHED() (void)0
#endif

#define FOR_VARIANTS(variant)                                                                                          \
    for (int variant##_number = 0; ((variant) = raddle_search_variant(device, variant##_number)); variant##_number++)

/* For main. An absent device is a skip; one that is present and will not open is a failure. */
#define OPEN_DEVICE(options, out)                                                                                      \
    const raddle_status opened = raddle_device_open(NULL, options, out);                                               \
    if (opened != RADDLE_OK) {                                                                                         \
        printf("%s: %s\n", opened == RADDLE_UNAVAILABLE ? "skipped" : "failed", raddle_last_error());                  \
        return opened == RADDLE_UNAVAILABLE ? SKIPPED : 1;                                                             \
    }                                                                                                                  \
    (void)0

/* The body of main. */
#define RUN_ON_DEVICE(tests)                                                                                           \
    OPEN_DEVICE(NULL, &device);                                                                                        \
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);                                                    \
    raddle_device_close(device);                                                                                       \
    return failures != 0

#endif
