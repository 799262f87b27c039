#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>

#include "base/half.h"
#include "base/sizes.h"
#include "io/number.h"
#include "support/harness.h"
#include "support/random.h"

static rd_number read_text(const char *text) {
    rd_number number = {0};
    if (!rd_number_read(text, (int64_t)strlen(text), &number)) fail_msg("\"%s\" was not read", text);
    return number;
}

static void assert_as_strtod(const char *text) {
    const double ours = read_text(text).value, right = strtod(text, NULL);
    if (ours != right || !signbit(ours) != !signbit(right)) fail_msg("%s gave %a, not %a", text, ours, right);
}

TEST(values_are_correctly_rounded) {
    const char *const edges[] = {"-0",
                                 "-0.0",
                                 ".5",
                                 "5.",
                                 "+7",
                                 "1E5",
                                 "1e23",
                                 "9007199254740993",
                                 "9007199254740993.0001",
                                 "4503599627370496.5",
                                 "4503599627370497.5",
                                 "4503599627370496.501",
                                 "1e-400",
                                 "1e400",
                                 "4.9e-324",
                                 "18446744073709551616",
                                 "9999999999999999999",
                                 "0e999999999999999999999",
                                 "0.000000000000000000000000000000000001",
                                 "Infinity",
                                 "-inf"};
    for (int i = 0; i < RD_COUNT(edges); i++) assert_as_strtod(edges[i]);
    uint64_t seed = 1;
    for (int i = 0; i < 300000; i++) {
        char text[80];
        (void)snprintf(text, sizeof text, "%" PRIu64 ".%0*" PRIu64 "e%d",
                       random_bits(&seed) >> (24 + random_below(&seed, 40)), (int)random_below(&seed, 12),
                       random_bits(&seed) >> random_below(&seed, 64), (int)random_below(&seed, 50) - 25);
        assert_as_strtod(text);
    }
}

TEST(integers_are_exact_to_64_bits) {
    assert_true(read_text("9223372036854775807").is_integer && read_text("9223372036854775807").integer == INT64_MAX);
    assert_true(read_text("-9223372036854775808").is_integer && read_text("-9223372036854775808").integer == INT64_MIN);
    assert_int_equal(read_text("0000000000000000000000012").integer, 12);
    const char *const others[] = {"9223372036854775808", "18446744073709551617", "1.0", "1e2", "nan"};
    for (int i = 0; i < RD_COUNT(others); i++) assert_false(read_text(others[i]).is_integer);
}

TEST(other_spellings) {
    assert_true(read_text("-1,25e1").value == -12.5 && read_text("1,25").mark == ',');
    assert_true(read_text("\u22122.5").value == -2.5 && isnan(read_text("NaN").value));
    const char *const refused[] = {"",   "-",  ".",  "1,",   ",5",    "1e",      "1e+", "e5",   "1.2.3",
                                   "1 ", " 1", "1f", "0x10", "1_000", "1,234.5", "--1", "info", ".inf"};
    for (int i = 0; i < RD_COUNT(refused); i++)
        if (rd_number_read(refused[i], (int64_t)strlen(refused[i]), &(rd_number){0}))
            fail_msg("read \"%s\"", refused[i]);
}

static void assert_written(double value, bool is_single, const char *expected) {
    char text[RD_NUMBER_BYTES];
    assert_int_equal(rd_number_write(value, is_single, text), strlen(expected));
    assert_string_equal(text, expected);
}

TEST(written_numbers_read_back) {
    assert_written(0.1F, true, "0.1");
    assert_written(-3, true, "-3.0");
    assert_written(1e30, false, "1e+30");
    assert_written(-INFINITY, true, "-inf");
    uint64_t seed = 2;
    for (int i = 0; i < 100000; i++) {
        char text[RD_NUMBER_BYTES];
        const float single = rd_bits_to_float((uint32_t)random_bits(&seed));
        if (isnan(single)) continue;
        (void)rd_number_write(single, true, text);
        assert_true((float)read_text(text).value == single);
        (void)rd_number_write(single / 3.0, false, text);
        assert_true(read_text(text).value == single / 3.0);
    }
}

TEST(the_locale_has_no_say) {
    /* Not set from the start: glibc's newlocale leaks LOCPATH, and some libraries call it as they load. */
    const char *folder = getenv("TEST_LOCALES");
    if (!folder || setenv("LOCPATH", folder, 1) || !setlocale(LC_NUMERIC, "de_DE")) skip();
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_true(read_text("1.5").value == 1.5 && read_text("1.50000000000000000000000001e40").value == 1.5e40);
    assert_written(-1.5e-9, false, "-1.5e-09");
    assert_non_null(setlocale(LC_NUMERIC, "C"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_are_correctly_rounded),
                                       cmocka_unit_test(integers_are_exact_to_64_bits),
                                       cmocka_unit_test(other_spellings), cmocka_unit_test(written_numbers_read_back),
                                       cmocka_unit_test(the_locale_has_no_say)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
