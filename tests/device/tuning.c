/* Declared parameters, and the look-up of their values. */
#include "device/tuning.h"

#include <stdlib.h>

#include "base/sizes.h"
#include "support/harness.h"

static const rd_source source = {
    .name = "sum",
    .text = "RD_VERSION(2)\nRD_TUNE(WIDTH, 1, 2, 3, 4, 5, 6) /* why */\nRD_SETTING(PACE, 10, 20)\n"
            "RD_REQUIRE(WIDTH * PACE != 60)\n"};

static rd_configuration looked_up(const char *user, const char *shipped, const rd_tuning_key *key) {
    const raddle_device_info card = {.model = "Big Card 9", .vendor = "acme", .architecture = "sm_90", .is_gpu = 1};
    rd_tuning_section section;
    rd_tuning_section_of("cuda", &card, &section);
    rd_tuned_choice choice;
    OK(rd_look_up_tuning(user, shipped, &section, key, &choice));
    return choice.configuration;
}

/* WIDTH + PACE. */
static int chosen(const char *user, const char *shipped) {
    rd_tunables declared;
    OK(rd_tunables_read(&source, &declared));
    rd_requirements requirements;
    rd_requirements_read(source.text, &requirements);
    const rd_configuration found =
        looked_up(user, shipped, &(rd_tuning_key){"sum", "f32", "few", &declared, &requirements});
    return found.values[0] + found.values[1];
}

#define MODEL "[cuda model Big Card 9]\nsum 2 any any WIDTH=5\n"
#define ARCHITECTURE "[cuda architecture sm_90]\nsum 2 any any WIDTH=4\n"
#define VENDOR "[cuda vendor acme]\nsum 2 f32 few WIDTH=3\n"
#define EVERYONE "[any]\nsum 2 any any WIDTH=2 PACE=20\n"

TEST(the_closest_entry_wins_whole) {
    assert_int_equal(chosen(NULL, NULL), 11);
    assert_int_equal(chosen(NULL, EVERYONE), 22);
    assert_int_equal(chosen(NULL, VENDOR EVERYONE), 13);
    assert_int_equal(chosen(NULL, EVERYONE ARCHITECTURE VENDOR), 14);
    assert_int_equal(chosen(NULL, MODEL ARCHITECTURE VENDOR EVERYONE), 15);
    assert_int_equal(chosen(EVERYONE, MODEL), 22);
    assert_int_equal(chosen("[cuda]\nsum 2 any few WIDTH=3\nsum 2 any any WIDTH=2", NULL), 13);
    assert_int_equal(chosen("[cuda]\nsum 2 any any WIDTH=3\nsum 2 any any WIDTH=2", NULL), 12);
}

TEST(entries_that_are_damaged_stale_or_for_others_are_skipped) {
    static const char *const useless[] = {"[cuda]\nsum 1 any any WIDTH=2",
                                          "[cuda]\nsum 2 f64 any WIDTH=2",
                                          "[cuda]\nsum 2 any many WIDTH=2",
                                          "[cuda]\nsums 2 any any WIDTH=2",
                                          "[cuda]\nsum 2 any any WIDTH=7",
                                          "[cuda]\nsum 2 any any PACE=20 DEPTH=2",
                                          "[cuda]\nsum 2 any any WIDTH=2x",
                                          "[cuda]\nsum 2 any any WIDTH",
                                          "[cuda]\nsum 2",
                                          "[cuda]\nsum 2 any any WIDTH=6",
                                          "[cuda type cpu]\nsum 2 any any WIDTH=2",
                                          "[cuda model Big Card 9; architecture sm_80]\nsum 2 any any WIDTH=2",
                                          "[cuda]\n# sum 2 any any WIDTH=2",
                                          "[opencl]\nsum 2 any any WIDTH=2",
                                          "[cuda model Big Card]\nsum 2 any any WIDTH=2",
                                          "[cuda\nsum 2 any any WIDTH=2",
                                          "sum 2 any any WIDTH=2",
                                          "[]\n[",
                                          ""};
    for (int i = 0; i < RD_COUNT(useless); i++) assert_int_equal(chosen(useless[i], MODEL), 15);
}

TEST(a_file_may_come_from_any_editor) {
    assert_int_equal(chosen("\xef\xbb\xbf[ CUDA Model big card 9 ] \r\n\r\n  SUM\t2\xc2\xa0"
                            "Any FEW  width = 6, pace=20 # 1.5 ms\r\n",
                            NULL),
                     26);
}

TEST(a_bad_declaration_is_quoted) {
    static const char *const bad[] = {
        "RD_TUNE(A)",    "RD_TUNE(A, x)",  "RD_TUNE(a, 1)",   "RD_TUNE(A, 1)\nRD_SETTING(A, 1)",
        "RD_VERSION()",  "RD_VERSION(-2)", "RD_VERSION(1.5)", "RD_VERSION(1\nf()",
        "RD_TUNE(2A, 1)"};
    rd_tunables values;
    for (int i = 0; i < RD_COUNT(bad); i++)
        FAILS(rd_tunables_read(&(rd_source){.name = "k", .text = bad[i]}, &values), RADDLE_INVALID,
              "k: cannot read \"RD_");
}

TEST(a_declaration_may_repeat_values_and_be_spaced_in_any_way) {
    char text[] = "RD_TUNE(\n A\t, 4,\n 2\t, 4, 8, 2\n) a\nRD_VERSION( 3\n)b";
    rd_tunables values;
    OK(rd_tunables_read(&(rd_source){.name = "k", .text = text}, &values));
    assert_int_equal(values.version, 3);
    assert_int_equal(values.list->choice_count, 3);
    assert_memory_equal(values.list->choices, ((int32_t[]){4, 2, 8}), 3 * sizeof(int32_t));
    rd_tunables_erase(text);
    assert_string_equal(text, "        \n       \n            \n  a\n             \n b");
}

#define OTHER(name, architecture, vendor) "[cuda model " name "; architecture " architecture "; vendor " vendor "]\n"
#define TIMES(a, b, c) "sum 2 f32 few WIDTH=2 : " a "\nsum 2 f32 few WIDTH=3 : " b "\nsum 2 f32 few WIDTH=4 : " c "\n"
#define TWIN OTHER("Twin", "sm_90", "acme") TIMES("1 ms", "2 ms", "1200 us")
#define SECOND_TWIN OTHER("Twin 2", "sm_90", "acme") TIMES("30 s", "10 s", "13 s")
#define ELDER OTHER("Elder", "sm_80", "acme") TIMES("9 ms", "1 ms", "9 ms")
#define STRANGER OTHER("Stranger", "x1", "other") TIMES("5 ms", "5 ms", "4 ms")

TEST(a_default_has_the_least_total_slow_down_of_the_closest_group) {
    assert_int_equal(chosen(NULL, STRANGER), 14);
    assert_int_equal(chosen(NULL, STRANGER ELDER), 13);
    assert_int_equal(chosen(NULL, STRANGER ELDER TWIN), 12);
    assert_int_equal(chosen(SECOND_TWIN, STRANGER ELDER TWIN), 14); /* though it wins on neither twin */
    assert_int_equal(chosen(TWIN SECOND_TWIN, MODEL), 15);
    assert_int_equal(chosen(NULL, "[cuda model Host; type cpu]\n" TIMES("1 s", "2 s", "3 s")), 11);
    assert_int_equal(chosen(NULL, "[opencl model Big Card 9]\n" TIMES("1 s", "2 s", "3 s")), 11);
}

static void assert_variant(const char *shipped, const char *expected) {
    const rd_configuration found = looked_up(NULL, shipped, &(rd_tuning_key){"total", "f32", "few", NULL, NULL});
    assert_string_equal(found.variant, expected);
}

#define NARROW_WINS "total any f32 few VARIANT=narrow : 1 ms\ntotal any f32 few VARIANT=plain : 9 ms\n"

TEST(a_variant_is_derived_only_within_an_architecture) {
    assert_variant(OTHER("Twin", "sm_90", "acme") NARROW_WINS, "narrow");
    assert_variant(OTHER("Elder", "sm_80", "acme") NARROW_WINS, "");
    assert_variant(OTHER("Stranger", "x1", "other") NARROW_WINS, "");
    assert_variant(OTHER("Elder", "sm_80", "acme") NARROW_WINS "[cuda vendor acme]\ntotal any any any VARIANT=plain",
                   "plain");
}

TEST(a_later_time_replaces_an_earlier_one) {
    assert_int_equal(chosen(TWIN "sum 2 f32 few WIDTH=2 : 1,5 ms", NULL), 14);
}

TEST(what_failed_is_never_chosen) {
    assert_int_equal(chosen(OTHER("Twin 2", "sm_90", "acme") "sum 2 f32 few WIDTH=2 : failed, it hung", TWIN), 14);
    assert_int_equal(chosen("[cuda model Big Card 9]\nsum 2 f32 few WIDTH=5 : failed, wrong", MODEL VENDOR), 13);
}

/* 1 if it holds, or cannot be told, with A = 6 and B = 4. */
static int allows(const char *text) {
    rd_tunables values;
    OK(rd_tunables_read(&(rd_source){.name = "k", .text = "RD_TUNE(A, 6)\nRD_TUNE(B, 4)"}, &values));
    rd_requirements requirements;
    rd_requirements_read(text, &requirements);
    return !rd_broken_requirement(&requirements, &values);
}

#define AGREES_WITH_C(...)                                                                                             \
    assert_false(allows(__VA_ARGS__ ? "RD_REQUIRE(!(" #__VA_ARGS__ "))" : "RD_REQUIRE(" #__VA_ARGS__ ")"));            \
    assert_true(allows(__VA_ARGS__ ? "RD_REQUIRE(" #__VA_ARGS__ ")" : "RD_REQUIRE(!(" #__VA_ARGS__ "))"))

TEST(requirements_are_judged_as_the_compiler_would_or_left_to_it) {
    enum { A = 6, B = 4 };
    AGREES_WITH_C((A - B - 1 + A * B / 5 % 3 == 2));
    AGREES_WITH_C((A % B == 0 || (A << 2 >= 0x18 && (int)B != -A)));
    AGREES_WITH_C(((A & (A - 1)) == 0));
    AGREES_WITH_C(((A > B ? A >> 1 : ~B) <= (B ^ 7 ^ (1 | B))));
    assert_false(
        allows("#ifndef G\n#define G\n#define N (A * B) /* threads */\n#define M N\n#endif\nRD_REQUIRE(M < 24)"));
    assert_false(allows("RD_REQUIRE(sizeof(T) * A < 9 &&\n A < B)"));
    static const char *const unknown[] = {
        "RD_REQUIRE(A < OTHER)",
        "RD_REQUIRE(A < B || f(A))",
        "RD_REQUIRE(A / (B - 4))",
        "RD_REQUIRE(A < 5.5 + 1)",
        "RD_REQUIRE(a < B)",
        "RD_REQUIRE(((A < B",
        "#if X\nRD_REQUIRE(A < B)\n#endif",
        "#ifndef N\n#define N 1\n#endif\nRD_REQUIRE(A < N)",
        "#define N A - B\nRD_REQUIRE(2 * N == 8)",
        "#define N (N)\nRD_REQUIRE(N)",
        "#define N (N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N+N)\nRD_REQUIRE(N)"};
    for (int i = 0; i < RD_COUNT(unknown); i++) assert_true(allows(unknown[i]));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_closest_entry_wins_whole),
                                       cmocka_unit_test(entries_that_are_damaged_stale_or_for_others_are_skipped),
                                       cmocka_unit_test(a_file_may_come_from_any_editor),
                                       cmocka_unit_test(a_bad_declaration_is_quoted),
                                       cmocka_unit_test(a_declaration_may_repeat_values_and_be_spaced_in_any_way),
                                       cmocka_unit_test(a_default_has_the_least_total_slow_down_of_the_closest_group),
                                       cmocka_unit_test(a_variant_is_derived_only_within_an_architecture),
                                       cmocka_unit_test(a_later_time_replaces_an_earlier_one),
                                       cmocka_unit_test(what_failed_is_never_chosen),
                                       cmocka_unit_test(requirements_are_judged_as_the_compiler_would_or_left_to_it)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
