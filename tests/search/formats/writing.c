#include "search/formats/expect.h"

static const float padded[2][4] = {{1, 2, 3, -99}, {4, 5, 127, -99}};
static const raddle_array small = {sizeof(raddle_array),         RADDLE_F32, (void *)padded, 2, 3,
                                   .row_bytes = sizeof padded[0]};

static raddle_status write_one(const char *name, raddle_type type, const void *value) {
    const raddle_array one = raddle_host_array(value, type, 1, 1);
    return raddle_vector_file_write(name, &one, NULL);
}

TEST(every_format_reads_back) {
    const char *const cases[][2] = {{"a.npy", "f32"},  {"a.fvecs", "f32"},  {"a.ivecs", "i32"}, {"a.bvecs", "u8"},
                                    {"a.FBIN", "f32"}, {"a.f16bin", "f16"}, {"a.u8bin", "u8"},  {"a.i8bin", "i8"},
                                    {"a.ibin", "i32"}, {"a.idx", "f32"},    {"a-ubyte", "u8"},  {"a.csv", "f32"},
                                    {"a.tsv", "f32"},  {"a.txt", "f32"}};
    for (int i = 0; i < RD_COUNT(cases); i++) {
        char expected[64];
        (void)snprintf(expected, sizeof expected, "%s 1 2 3|4 5 127", cases[i][1]);
        OK(raddle_vector_file_write(cases[i][0], &small, NULL));
        GIVES(cases[i][0], expected);
    }
}

TEST(npy_keeps_every_type_and_aligns_it) {
    for (raddle_type type = RADDLE_F32; type <= RADDLE_I64; type++) {
        int64_t values[6];
        const raddle_array typed = raddle_host_array(values, type, 2, 3);
        OK(raddle_array_convert(&small, &typed));
        OK(raddle_vector_file_write("a.npy", &typed, NULL));
        raddle_vector_file *file;
        OK(raddle_vector_file_open("a.npy", NULL, &file));
        const raddle_array *back = raddle_vector_file_describe(file)->vectors;
        assert_true(back->type == type && (uintptr_t)back->data % 64 == 0);
        assert_memory_equal(back->data, values, 6 * raddle_type_bytes(type));
        raddle_vector_file_close(file);
    }
}

TEST(text_needs_no_option_to_read_back) {
    const int32_t counting[] = {0, 1, 2, 5, 4, 3};
    const raddle_array ids = raddle_host_array(counting, RADDLE_I32, 2, 3);
    OK(raddle_vector_file_write("a.csv", &ids, NULL));
    GIVES("a.csv", "f32 0 1 2|5 4 3");

    const char *const pairs[][2] = {{"7", "8"}, {"a,\"b\"", "c\td\ne"}, {"# x", ""}, {"1;2;3;4;5", "NA"}};
    for (int i = 0; i < 2 * RD_COUNT(pairs); i++) {
        const char *name = i % 2 ? "a.csv" : "a.tsv";
        const raddle_vector_write_options options = {.size = sizeof options, .labels = pairs[i / 2]};
        char expected[64];
        (void)snprintf(expected, sizeof expected, "f32 %s:0 1 2|%s:5 4 3", pairs[i / 2][0], pairs[i / 2][1]);
        OK(raddle_vector_file_write(name, &ids, &options));
        GIVES(name, expected);
    }
}

static int cancel(void *context, double done) {
    (void)context, (void)done;
    return 1;
}

TEST(losses_are_refused_and_leave_the_old_file) {
    OK(write_one("kept.f16bin", RADDLE_F32, &(float){1.0001F}));
    FAILS(write_one("kept.f16bin", RADDLE_F32, &(float){70000}), RADDLE_INVALID, "kept.f16bin: 70000, in row 0");
    const raddle_vector_write_options cancelling = {.size = sizeof cancelling, .progress = cancel};
    FAILS(raddle_vector_file_write("kept.f16bin", &small, &cancelling), RADDLE_CANCELLED, "cancelled");
    GIVES("kept.f16bin", "f16 1");
    assert_int_equal(sweep_files("kept", false), 1);

    FAILS(write_one("new.bvecs", RADDLE_F32, &(float){0.5F}), RADDLE_INVALID, "does not fit u8");
    FAILS(write_one("new.ivecs", RADDLE_I64, &(int64_t){INT64_C(1) << 31}), RADDLE_INVALID, "does not fit i32");
    FAILS(write_one("new.fvecs", RADDLE_I64, &(int64_t){16777217}), RADDLE_INVALID, "does not fit f32");
    FAILS(write_one("new.xyz", RADDLE_F32, &(float){1}), RADDLE_INVALID, "the name must say the format");
    const raddle_array tall = raddle_host_array(padded, RADDLE_U8, INT64_C(1) << 32, 1);
    FAILS(raddle_vector_file_write("new.u8bin", &tall, NULL), RADDLE_INVALID, "at most 4294967295 rows");
    const raddle_vector_write_options labelled = {.size = sizeof labelled, .labels = (const char *[]){"a", "b"}};
    FAILS(raddle_vector_file_write("new.npy", &small, &labelled), RADDLE_INVALID, "can hold labels");
    OK(raddle_vector_file_write("new.npy", &small, &(raddle_vector_write_options){sizeof labelled, .check_only = 1}));
    assert_int_equal(sweep_files("new", false), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_format_reads_back),
                                       cmocka_unit_test(npy_keeps_every_type_and_aligns_it),
                                       cmocka_unit_test(text_needs_no_option_to_read_back),
                                       cmocka_unit_test(losses_are_refused_and_leave_the_old_file)};
    RUN_IN_SCRATCH(tests);
}
