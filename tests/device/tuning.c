/* Declared parameters, and the look-up of their values. */
#include "device/tuning.h"

#include <stdlib.h>

#include "base/sizes.h"
#include "search/graph/parts.h"
#include "search/pipeline/pipeline.h"
#include "search/variants.h"
#include "support/harness.h"

static const rd_source source = {
    .name = "sum", .text = "RD_VERSION(2)\nRD_TUNE(WIDTH, 1, 2, 3, 4, 5, 6) /* why */\nRD_SETTING(PACE, 10, 20)\n"};

/* WIDTH + PACE. */
static int chosen(const char *user, const char *shipped) {
    const raddle_device_info card = {.model = "Big Card 9", .vendor = "acme", .architecture = "sm_90"};
    rd_tunables values;
    OK(rd_tunables_read(&source, &values));
    rd_look_up_tuning(user, shipped, &(rd_tuning_key){"cuda", &card, "sum", "f32", "few"}, &values);
    return values.list[0].value + values.list[1].value;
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
    assert_int_equal(
        chosen("\xef\xbb\xbf[ CUDA Model big card 9 ] \r\n\r\n  SUM\t2 Any FEW  width=6 # 1.5 ms\r\n", NULL), 16);
}

TEST(a_bad_declaration_is_quoted) {
    static const char *const bad[] = {"RD_TUNE(A)", "RD_TUNE(A, x)", "RD_TUNE(a, 1)", "RD_TUNE(A, 1)\nRD_SETTING(A, 1)",
                                      "RD_VERSION()"};
    rd_tunables values;
    for (int i = 0; i < RD_COUNT(bad); i++)
        FAILS(rd_tunables_read(&(rd_source){.name = "k", .text = bad[i]}, &values), RADDLE_INVALID,
              "k: cannot read \"RD_");
}

static const rd_source *source_named(const char *name) {
    for (int i = 0; rd_search_sources[i]; i++)
        if (!strcmp(rd_search_sources[i]->name, name)) return rd_search_sources[i];
    for (int i = 0; rd_pipeline_sources[i]; i++)
        if (!strcmp(rd_pipeline_sources[i]->name, name)) return rd_pipeline_sources[i];
    for (int i = 0; rd_graph_sources[i]; i++)
        if (!strcmp(rd_graph_sources[i]->name, name)) return rd_graph_sources[i];
    for (const rd_variant *variant = rd_variants; variant->filter; variant++)
        if (!strcmp(variant->filter->name, name)) return variant->filter;
    return NULL;
}

/* Look-up would pass over a stale shipped entry without a word. */
TEST(every_shipped_entry_is_current) {
    char *lines = strdup(rd_shipped_tuning), *rest;
    int checked = 0;
    for (const char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char kernel[64], precision[64], size_class[64], text[512];
        if (*line == '#' || *line == '[') continue;
        assert_int_equal(sscanf(line, "%63s %*s %63s %63s", kernel, precision, size_class), 3);
        const rd_source *tuned = source_named(kernel);
        if (!tuned && (strstr(kernel, "avx") || strstr(kernel, "neon"))) continue; /* for another processor */
        assert_non_null(tuned);
        rd_tunables values;
        OK(rd_tunables_read(tuned, &values));
        (void)snprintf(text, sizeof text, "[any]\n%s", line);
        if (!rd_look_up_tuning(NULL, text, &(rd_tuning_key){"cpu", NULL, kernel, precision, size_class}, &values))
            fail_msg("stale: %s", line);
        checked++;
    }
    assert_true(checked > 0);
    free(lines);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_closest_entry_wins_whole),
                                       cmocka_unit_test(entries_that_are_damaged_stale_or_for_others_are_skipped),
                                       cmocka_unit_test(a_file_may_come_from_any_editor),
                                       cmocka_unit_test(a_bad_declaration_is_quoted),
                                       cmocka_unit_test(every_shipped_entry_is_current)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
