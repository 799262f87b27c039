/* Reading binary formats. Each file is spelt out from its format's description, not made by our writers. */
#include "search/formats/expect.h"

#define ONE "\0\0\x80\x3f"
#define MINUS_TWO "\0\0\0\xc0"
#define U32(low_byte) low_byte "\0\0\0"

static const char *put_npy(int version, const char *dictionary, const char *values, size_t value_bytes) {
    char file[512] = "\x93NUMPY";
    const size_t start = version == 1 ? 10 : 12;
    const size_t length = (size_t)sprintf(file + start, "%s\n", dictionary);
    file[6] = (char)version;
    file[8] = (char)length;
    memcpy(file + start + length, values, value_bytes);
    return put("a.npy", file, (int64_t)(start + length + value_bytes));
}

#define NPY_IN_ORDER(fortran, type, shape, values)                                                                     \
    put_npy(1, "{'descr': '" type "', 'fortran_order': " fortran ", 'shape': (" shape "), }", values,                  \
            sizeof(values) - 1)
#define NPY(type, shape, values) NPY_IN_ORDER("False", type, shape, values)

TEST(npy_types) {
    GIVES(NPY("<f4", "1, 2", ONE MINUS_TWO), "f32 1 -2");
    GIVES(NPY(">f4", "1, 1", "\x3f\x80\0\0"), "f32 1");
    GIVES(NPY("<f2", "1, 2", "\0\x3c\0\xc0"), "f16 1 -2");
    GIVES(NPY("<V2", "1, 2", "\x80\x3f\0\xc0"), "bf16 1 -2");
    GIVES(NPY(">f8", "1, 1", "\xc0\4\0\0\0\0\0\0"), "f64 -2.5");
    GIVES(NPY("|u1", "2, 1", "\xff\1"), "u8 255|1");
    GIVES(NPY("|i1", "2, 1", "\xff\1"), "i8 -1|1");
    GIVES(NPY("|b1", "1, 2", "\1\0"), "u8 1 0");
    GIVES(NPY(">i2", "1, 2", "\xff\xfe\1\0"), "i32 -2 256");
    GIVES(NPY("<u2", "1, 1", "\xff\xff"), "i32 65535");
    GIVES(NPY("<u4", "1, 1", "\xff\xff\xff\xff"), "i64 4294967295");
    GIVES(NPY("<u8", "1, 1", "\0\0\0\0\1\0\0\0"), "i64 4294967296");
    REFUSED(NPY("<u8", "1, 1", "\0\0\0\0\0\0\0\x80"), "2^63 or more");
    REFUSED(NPY("<c8", "1, 1", ONE ONE), "its dtype is '<c8'");
    REFUSED(NPY("|V2", "1, 1", "ab"), "its dtype is '|V2'");
    REFUSED(NPY("|O", "1,", "pickle"), "its dtype is '|O'");
    REFUSED(put_npy(1, "{'descr': [('x', '<f4')], 'fortran_order': False, 'shape': (1,), }", ONE, 4), "named fields");
}

TEST(npy_shapes_and_versions) {
    GIVES(NPY_IN_ORDER("True", "|u1", "2, 3", "\1\4\2\5\3\6"), "u8 1 2 3|4 5 6");
    GIVES(NPY("|u1", "2, 2, 2", "\1\2\3\4\5\6\7\10"), "u8 1 2 3 4|5 6 7 8");
    GIVES(NPY_IN_ORDER("True", "|u1", "2, 2, 3", "\1\7\4\12\2\10\5\13\3\11\6\14"), "u8 1 2 3 4 5 6|7 8 9 10 11 12");
    GIVES(NPY("|u1", "3,", "\1\2\3"), "u8 1|2|3");
    GIVES_WITH("a.npy", PART(QUERIES), "u8 1 2 3");
    GIVES(NPY("<f4", "0, 5", ""), "f32 ");
    for (int version = 1; version <= 3; version++)
        GIVES(put_npy(version, "{\"shape\":(1L,1L),\"fortran_order\":False,\"descr\":\"<f4\"}", ONE, 4), "f32 1");
    REFUSED(put_npy(4, "{}", "", 0), "version 4");
    REFUSED(put_npy(1, "{'descr': '<f4'}", "", 0), "header is damaged");
    REFUSED(NPY("<f4", "-1, 1", ONE), "header is damaged");
    REFUSED(NPY("<f4", "", ONE), "a single value");
    REFUSED(NPY("<f4", "3, 0", ""), "0 dimensions");
    REFUSED(NPY("<f4", "4611686018427387904, 4", ""), "too large");
    REFUSED(NPY("<f4", "2, 1", ONE), "a.npy: it is cut short: its header gives 2 by 1 f32 values");
    REFUSED(NPY("<f4", "1, 1", ONE ONE), "too long");
    REFUSED(PUT("a.npy", "1,2,3\n"), "does not begin as a .npy file does");
}

TEST(vecs) {
    GIVES(PUT("a.fvecs", U32("\2") ONE MINUS_TWO U32("\2") MINUS_TWO ONE), "f32 1 -2|-2 1");
    GIVES(PUT("A.IVECS", U32("\1") "\xff\xff\xff\xff"), "i32 -1");
    GIVES(PUT("a.bvecs", U32("\3") "\1\2\xff" U32("\3") "\4\5\6"), "u8 1 2 255|4 5 6");
    REFUSED(PUT("a.bvecs", U32("\2") "ab" U32("\2") "a"), "cut short: row 1 (from 0) has 5 of the 6 bytes");
    REFUSED(PUT("a.bvecs", U32("\2") "ab" U32("\1") "a"), "row 1 (from 0) claims 1 dimensions, but the first has 2");
    REFUSED(PUT("a.fvecs", U32("\0")), "claims 0 dimensions");
    REFUSED(PUT("a.fvecs", "\xff\xff\xff\x7f" ONE), "cut short");
    REFUSED(PUT("a.fvecs", ""), "it is empty");
}

TEST(bin_family) {
    GIVES(PUT("a.fbin", U32("\2") U32("\1") ONE MINUS_TWO), "f32 1|-2");
    GIVES(PUT("a.f16bin", U32("\1") U32("\1") "\0\x3c"), "f16 1");
    GIVES(PUT("a.u8bin", U32("\1") U32("\2") "\xff\1"), "u8 255 1");
    GIVES(PUT("a.I8bin", U32("\1") U32("\2") "\xff\1"), "i8 -1 1");
    GIVES(PUT("a.ibin", U32("\1") U32("\2") U32("\7") U32("\3")), "i32 7 3");
    REFUSED(PUT("a.fbin", "\0\0\1\0\0\0\1\0"), "65536 by 65536 f32 values, which take 17179869184 bytes, but 0 follow");
    REFUSED(PUT("a.fbin", "\xff\xff\xff\xff\xff\xff\xff\xff"), "too large");
    REFUSED(PUT("a.bin", U32("\1") U32("\1") ONE), "its format is unknown");
}

TEST(truth_files) {
    const char *const names[] = {"truth.ibin", "truth.bin", "gt-10M"};
    for (int i = 0; i < RD_COUNT(names); i++) {
        GIVES(PUT(names[i], U32("\1") U32("\2") U32("\7") U32("\3") MINUS_TWO ONE), "i32 7 3");
        GIVES_WITH(names[i], PART(DISTANCES), "f32 -2 1");
    }
    assert_non_null(strstr(shown("gt-10M", PART(BASE)), "it is a truth file"));
    PUT("a.rangeres",
        U32("\3") U32("\3") U32("\2") U32("\0") U32("\1") U32("\7") U32("\3") U32("\5") MINUS_TWO ONE ONE);
    GIVES_WITH("a.rangeres", PART(NEIGHBOURS), "i32 7 3|-1 -1|5 -1");
    GIVES_WITH("a.rangeres", PART(DISTANCES), "f32 -2 1|inf inf|1 inf");
}

TEST(idx) {
    GIVES(PUT("train-images-idx3-ubyte", "\0\0\10\3\0\0\0\2\0\0\0\1\0\0\0\2\1\2\3\xff"), "u8 1 2|3 255");
    GIVES(PUT("labels.idx1-ubyte", "\0\0\10\1\0\0\0\2\5\6"), "u8 5|6");
    GIVES(PUT("unnamed", "\0\0\13\2\0\0\0\1\0\0\0\1\xff\xfe"), "i32 -2");
    GIVES(PUT("a.idx", "\0\0\15\2\0\0\0\1\0\0\0\1\x3f\x80\0\0"), "f32 1");
    REFUSED(PUT("a.idx", "\0\0\12\1\0\0\0\1\5"), "does not begin as an IDX file does");
}

/* 35,615 is gzip's magic number, and 6,838,850 is "BZh". */
TEST(a_count_may_look_like_a_compression) {
    static char file[8 + 6838850];
    const uint32_t counts[] = {35615, 559903, 6838850};
    for (int i = 0; i < RD_COUNT(counts); i++) {
        memcpy(file, (uint32_t[]){counts[i], 1}, 8);
        OK(try_open(put("a.u8bin", file, 8 + counts[i])));
        OK(try_open(put("a.bvecs", file, 4 + counts[i])));
    }
    REFUSED(PUT("a.fbin", "\x1f\x8b\10\0\0\0\0\0\0\3"), "add .gz to its name");
}

TEST(any_cut_is_refused_and_whole_files_are_mapped) {
    const char *const names[] = {NPY("<f4", "1, 2", ONE ONE), PUT("a.fvecs", U32("\2") ONE ONE),
                                 PUT("a.fbin", U32("\1") U32("\2") ONE ONE),
                                 PUT("a.idx", "\0\0\10\2\0\0\0\1\0\0\0\2ab")};
    for (int i = 0; i < RD_COUNT(names); i++) {
        assert_true(is_mapped(names[i]));
        rd_bytes whole;
        OK(rd_file_read(names[i], &whole));
        for (int64_t size = 1; size < whole.size; size++) REFUSED(put(names[i], whole.data, size), "cut short");
        rd_bytes_release(&whole);
    }
    assert_false(is_mapped(NPY(">f4", "1, 1", ONE)));
}

TEST(bad_arguments) {
    raddle_vector_file *file;
    const raddle_vector_file_options options = {.size = sizeof options, .part = (raddle_file_part)9};
    FAILS(raddle_vector_file_open(NULL, NULL, &file), RADDLE_INVALID, "path is NULL");
    FAILS(raddle_vector_file_open("a.npy", &options, &file), RADDLE_INVALID, "unknown value");
    FAILS(try_open("absent.npy"), RADDLE_IO_FAILED, "absent.npy: cannot open");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(npy_types),
                                       cmocka_unit_test(npy_shapes_and_versions),
                                       cmocka_unit_test(vecs),
                                       cmocka_unit_test(bin_family),
                                       cmocka_unit_test(truth_files),
                                       cmocka_unit_test(idx),
                                       cmocka_unit_test(a_count_may_look_like_a_compression),
                                       cmocka_unit_test(any_cut_is_refused_and_whole_files_are_mapped),
                                       cmocka_unit_test(bad_arguments)};
    RUN_IN_SCRATCH(tests);
}
