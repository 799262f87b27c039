/* A user's kernel file, up to the text that a compiler would get, and what the tuner would write of it. */
#include "device/backend.h"
#include "fuzz/target.h"
#include "tune/user/plan.h"

enum { TO_RUN, TO_TUNE };

#define KERNELS                                                                                                        \
    "RD_KERNEL(GROUP) void k(i64 n, float scale, RD_GLOBAL const u32 *at, RD_GLOBAL double *x) { x[0] = ')'; }\n"      \
    "RD_KERNEL_PACKED(64, 2) void plain(i64 n, float scale, RD_GLOBAL const u32 *at, RD_GLOBAL double *x) {}\n"

static void make_seeds(void) {
    seed_text(TO_RUN, "RD_KERNEL(1) void k(void) { /* RD_TUNE(A, 1) */ \"//\\\"\"; }");
    seed_text(TO_RUN,
              "\xef\xbb\xbf#ifndef K\r\n#define K\r\n  RD_TUNE (A, -1, 2); // a\r\n\tRD_SETTING( B_2, 7)\r\n"
              "#if X\r\nRD_REQUIRE(0)\r\n#define F(x) x\r\n#endif\r\nRD_DYNAMIC_SHARED(A)\r\n"
              "RD_REQUIRE(F(A) || !A || (int)~A >> 1 != +B_2 % 3u)\r\nRD_KERNEL(A) void k(long int n, pair p);");
    seed_text(TO_TUNE,
              "RD_TUNE(GROUP, 128, 64)\nRD_LAUNCH(k, n / GROUP + 1)\nRD_REFERENCE(plain, 0)\nRD_LENGTH(at, n)\n"
              "RD_LENGTH(x, 1)\nRD_SIZE(all, n = 9, scale = 1)\nRD_RAGGED(n = 1)\n" KERNELS);
    seed_text(TO_TUNE, "RD_VERSION(3)\nRD_TUNE(GROUP, 128, 64, 256)\nRD_TUNE(TEAM, 4, 128)\nRD_SETTING(WAVES, 1, 2)\n"
                       "#define ROWS (GROUP / TEAM)\n#define TWICE (ROWS + ROWS) /* a note */\n#define MOST 0x100\n"
                       "RD_REQUIRE(TEAM <= GROUP && (TWICE & 1 ^ 1 | 0) == 1 ? TWICE < MOST : 0)\n" KERNELS
                       "RD_LAUNCH(k, (n + ROWS - 1) / ROWS * WAVES)\nRD_REFERENCE(plain, 1e-4f)\n"
                       "RD_LENGTH(at, n * 2, n)\nRD_LENGTH(x, (n))\nRD_SIZE(wide, n = 1 << 14,\n scale = -0.5)\n"
                       "RD_SIZE(narrow, n = 32)\nRD_RAGGED(n = 1001)\nRD_RAGGED(scale = 2)\n");
}

static int64_t lines_of(const char *text) {
    int64_t count = 0;
    for (; *text; text++) count += *text == '\n';
    return count;
}

/* Or the compiler's messages would name the wrong ones. */
static void expect_lines_to_stay(const rd_source *source, const rd_tunables *values) {
    char *defines = rd_tunables_define(values, ""), *text = rd_program_text("", defines, source);
    assert_int_equal(lines_of(text), 3 + lines_of(defines) + lines_of(source->text));
    free(text);
    free(defines);
}

/* Or what was tuned would be lost. */
static void expect_result_to_be_read(const rd_source *source, const rd_space *space, const char *size_class,
                                     const rd_configuration *point) {
    char values[RD_TUNING_LINE_BYTES], text[2 * RD_TUNING_LINE_BYTES] = "[any]\n", why[RD_TUNING_LINE_BYTES];
    rd_write_configuration(point, &space->declared, values);
    rd_write_tuning_entry(
        &(rd_tuning_entry){source->name, "any", size_class, space->declared.version, values, RD_TIMED, 1, ""},
        text + strlen(text));
    rd_tuning_reader reader = {.at = text};
    assert_true(rd_tuning_next(&reader));
    assert_null(reader.damage);
    assert_int_equal(reader.entry.kind, RD_TIMED);
    rd_configuration read;
    const bool is_read = rd_entry_configuration(&reader.entry, &space->declared, &space->requirements, &read, why);
    assert_int_equal(is_read, rd_space_allows(space, point));
    assert_true(!is_read || rd_configurations_equal(&read, point));
}

static void exercise_space(const rd_source *source, const rd_space *space, const char *size_class) {
    const rd_configuration first = rd_space_point(space, 0), second = rd_space_point(space, 1);
    assert_int_equal(rd_configurations_equal(&first, &second), space->size == 1);
    expect_lines_to_stay(source, &space->declared);
    if (space->declared.count) expect_result_to_be_read(source, space, size_class, &second);
}

static bool run(uint8_t choice, const char *data, int64_t bytes) {
    static rd_user_plan plan;
    const char *path = written("mine.cl", data, bytes);
    plan = (rd_user_plan){0};
    const bool is_read = choice % 2 == TO_TUNE ? succeeds(rd_user_plan_read(path, &plan))
                                               : succeeds(rd_user_file_read(path, NULL, &plan.file)) &&
                                                     succeeds(rd_signature_read(&plan.file, "k", 1, &plan.kernel)) &&
                                                     succeeds(rd_space_read(&plan.file.source, true, &plan.space));
    if (is_read) exercise_space(&plan.file.source, &plan.space, plan.timed_count ? plan.sizes->name : "any");
    rd_user_file_free(&plan.file);
    return is_read;
}

const fuzz_target fuzz_directives = {"directives", make_seeds, run};
