/* Files that libhdf5 writes as ann-benchmarks' scripts do. Given a name and a metric as arguments, it only leaves such
 * a file, for the tests of the program. */
#include <hdf5.h>

#include "search/formats/expect.h"

static void add_text(hid_t file, const char *name, const char *text, bool variable) {
    const hid_t type = H5Tcopy(H5T_C_S1), space = H5Screate(H5S_SCALAR);
    assert_true(H5Tset_size(type, variable ? H5T_VARIABLE : strlen(text)) >= 0);
    assert_true(H5Tset_strpad(type, H5T_STR_NULLPAD) >= 0);
    const hid_t attribute = H5Acreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    assert_true(H5Awrite(attribute, type, variable ? (const void *)&text : text) >= 0);
    assert_true(H5Aclose(attribute) >= 0 && H5Sclose(space) >= 0 && H5Tclose(type) >= 0);
}

/* Two columns. Without values, the data set is declared and left unwritten. */
static void add_set(hid_t file, const char *name, hid_t type, hsize_t rows, const double *values, bool chunked) {
    const hid_t space = H5Screate_simple(2, (hsize_t[]){rows, 2}, NULL), creation = H5Pcreate(H5P_DATASET_CREATE);
    if (chunked) assert_true(H5Pset_chunk(creation, 2, (hsize_t[]){1, 2}) >= 0 && H5Pset_deflate(creation, 1) >= 0);
    const hid_t set = H5Dcreate2(file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    if (values) assert_true(H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    assert_true(H5Dclose(set) >= 0 && H5Sclose(space) >= 0 && H5Pclose(creation) >= 0);
}

static hid_t create(const char *name) { return H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT); }

static const char *benchmark_file(const char *name, const char *distance, const char *kind) {
    const hid_t file = create(name);
    add_text(file, "distance", distance, strcmp(distance, "euclidean") != 0);
    add_text(file, "type", kind, true);
    add_set(file, "train", H5T_IEEE_F32LE, 3, (double[]){1, 0, 9, 9, 0, 2}, false);
    add_set(file, "test", H5T_IEEE_F64BE, 1, (double[]){1, 1.5}, false);
    add_set(file, "neighbors", H5T_STD_I32LE, 1, (double[]){1, 2}, true);
    add_set(file, "distances", H5T_IEEE_F32LE, 1, (double[]){0.25, 0.5}, true);
    assert_true(H5Fclose(file) >= 0);
    return name;
}

static const char *lone_set(hid_t type, hsize_t rows, const double *values, bool chunked) {
    const hid_t file = create("lone.h5");
    add_set(file, "embeddings", type, rows, values, chunked);
    assert_true(H5Fclose(file) >= 0);
    return "lone.h5";
}

TEST(parts_and_metrics) {
    const char *const metrics[][2] = {{"euclidean", "l2"}, {"angular", "cosine"}, {"hamming", "hamming"}};
    for (int i = 0; i < RD_COUNT(metrics); i++) {
        raddle_vector_file *file;
        OK(raddle_vector_file_open(benchmark_file("a.hdf5", metrics[i][0], "dense"), NULL, &file));
        assert_string_equal(raddle_vector_file_describe(file)->metric, metrics[i][1]);
        assert_int_equal(raddle_vector_file_describe(file)->parts, 2 + 4 + 8 + 16);
        raddle_vector_file_close(file);
    }
    GIVES("a.hdf5", "f32 1 0|9 9|0 2");
    GIVES_WITH("a.hdf5", PART(QUERIES), "f64 1 1.5");
    GIVES_WITH("a.hdf5", PART(NEIGHBOURS), "i32 1 2");
    GIVES_WITH("a.hdf5", PART(DISTANCES), "f32 0.25 0.5");
    assert_true(is_mapped("a.hdf5"));
    REFUSED(benchmark_file("a.hdf5", "jaccard", "sparse"), "sparse");
    assert_int_equal(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE | H5F_OBJ_DATASET | H5F_OBJ_ATTR), 0);
}

TEST(other_files) {
    GIVES_WITH(lone_set(H5T_STD_I16BE, 1, (double[]){-2, 300}, false), PART(QUERIES), "i32 -2 300");
    GIVES(lone_set(H5T_STD_U64LE, 1, (double[]){0, 0x1p40}, true), "i64 0 1099511627776");
    REFUSED(lone_set(H5T_STD_U64LE, 1, (double[]){0, 0x1p63}, true), "2^63 or more");
    REFUSED(lone_set(H5T_C_S1, 1, NULL, false), "no plain numbers");
    FAILS(try_open(lone_set(H5T_IEEE_F32LE, UINT64_C(1) << 45, NULL, true)), RADDLE_NO_MEMORY, "more than memory");

    hid_t file = create("a.h5");
    assert_true(H5Lcreate_external(benchmark_file("b.h5", "angular", "dense"), "train", file, "train", H5P_DEFAULT,
                                   H5P_DEFAULT) >= 0 &&
                H5Fclose(file) >= 0);
    REFUSED("a.h5", "another file");
    file = create("a.h5");
    add_set(file, "x", H5T_STD_U8LE, 1, NULL, false);
    add_set(file, "y", H5T_STD_U8LE, 1, NULL, false);
    assert_true(H5Fclose(file) >= 0);
    REFUSED("a.h5", "no data set named \"train\"");
}

TEST(every_type_is_written) {
    const raddle_array source = raddle_host_array((float[]){1, 2, 3, 127}, RADDLE_F32, 2, 2);
    for (raddle_type type = RADDLE_F32; type <= RADDLE_I64; type++) {
        int64_t values[4];
        char expected[32];
        const raddle_array typed = raddle_host_array(values, type, 2, 2);
        OK(raddle_array_convert(&source, &typed));
        OK(raddle_vector_file_write("a.h5", &typed, NULL));
        (void)snprintf(expected, sizeof expected, "%s 1 2|3 127", raddle_type_name(type));
        GIVES("a.h5", expected);
        float seen[4] = {0}; /* as libhdf5 understands the type that we declared */
        const hid_t file = H5Fopen("a.h5", H5F_ACC_RDONLY, H5P_DEFAULT), set = H5Dopen2(file, "train", H5P_DEFAULT);
        assert_true(H5Dread(set, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, seen) >= 0);
        assert_true(H5Dclose(set) >= 0 && H5Fclose(file) >= 0);
        assert_memory_equal(seen, source.data, sizeof seen);
    }
}

static herr_t count_prints(hid_t stack, void *count) {
    (void)stack;
    ++*(int *)count;
    return 0;
}

TEST(a_cut_is_refused_without_printing) {
    static int prints;
    assert_true(H5Eset_auto2(H5E_DEFAULT, count_prints, &prints) >= 0);
    rd_bytes whole;
    OK(rd_file_read(benchmark_file("a.hdf5", "angular", "dense"), &whole));
    for (int64_t size = whole.size - 1; size > 0; size -= 97) REFUSED(put("cut.hdf5", whole.data, size), "cut short");
    rd_bytes_release(&whole);
    assert_int_equal(prints, 0);
    assert_true(H5Fclose(H5I_INVALID_HID) < 0 && prints == 1); /* the program's own handler is back */
}

int main(int count, char **arguments) {
    if (count == 3) return !benchmark_file(arguments[1], arguments[2], "dense");
    const struct CMUnitTest tests[] = {cmocka_unit_test(parts_and_metrics), cmocka_unit_test(other_files),
                                       cmocka_unit_test(every_type_is_written),
                                       cmocka_unit_test(a_cut_is_refused_without_printing)};
    RUN_IN_SCRATCH(tests);
}
