/* Files of vectors, but for HDF5, whose parser is not ours. */
#include "fuzz/target.h"

static const char *const names[] = {"v.npy",   "v.fvecs", "v.ivecs", "v.bvecs", "v.fbin", "v.f16bin", "v.u8bin",
                                    "v.i8bin", "v.ibin",  "v.idx",   "v.csv",   "v.tsv",  "v.txt",    "v"};
enum { IBIN = 8, CSV = 10, UNNAMED = 13 };

static void make_seeds(void) {
    const int32_t values[] = {1, 2, 3, 40, 50, 60};
    const raddle_array vectors = raddle_host_array(values, RADDLE_I32, 3, 2);
    for (int i = 0; i < UNNAMED; i++) {
        OK(raddle_vector_file_write(names[i], &vectors, NULL));
        seed_file(i, names[i]);
    }
    const int32_t truth[] = {2, 1, 5, 6, 0x3f800000, 0x40000000}, ranges[] = {2, 3, 1, 2, 7, 8, 9, 0, 0, 0};
    seed(IBIN, truth, sizeof truth);
    seed(UNNAMED, ranges, sizeof ranges);
    static const char fortran[] =
        "\x93NUMPY\1\0\x3a\0{'descr': '>i2', 'fortran_order': True, 'shape': (2,2,1)}\nabcdefgh";
    seed(0, fortran, sizeof fortran - 1);
    seed_text(CSV, "\xef\xbb\xbfMy vectors\r\n\r\nname;x;y\r\n\"a \"\"b\"\"\";1,5;-2,25e3\r\nc;3;4\r\n");
    seed_text(UNNAMED, "2 3\nthe 0.1 0.2 0.3\nof 1 2 3\n");
    static const char wide[] = "\xff\xfe"
                               "1\0\t\0002\0\n\0003\0\t\0004\0\n";
    seed(CSV, wide, sizeof wide);
}

static void search_itself(const raddle_array *vectors) {
    enum { MOST_ROWS = 16, K = 2 };
    int64_t ids[MOST_ROWS * K];
    raddle_array some = *vectors;
    some.rows = rd_min(some.rows, MOST_ROWS);
    const raddle_array found = raddle_host_array(ids, RADDLE_I64, some.rows, K);
    if (!succeeds(raddle_knn_graph(fuzz_device, &some, K, &found, NULL, NULL))) return;
    for (int64_t i = 0; i < some.rows * K; i++) assert_true(ids[i] >= RADDLE_NO_ID && ids[i] < some.rows);
}

static bool run(uint8_t choice, const char *data, int64_t bytes) {
    if (memmem(data, (size_t)bytes, "\x89HDF", 4)) return false;
    const int variety = choice / RD_COUNT(names);
    const raddle_vector_file_options options = {sizeof options, variety % 5, variety / 5 % 3,
                                                .label_columns = variety >= 15 ? "1,3" : NULL};
    raddle_vector_file *file;
    if (!succeeds(raddle_vector_file_open(written(names[choice % RD_COUNT(names)], data, bytes), &options, &file)))
        return false;
    const raddle_vector_file_info *info = raddle_vector_file_describe(file);
    const raddle_array *vectors = info->vectors;
    if (vectors->columns > 0) {
        const raddle_array copy = raddle_host_array(calloc((size_t)(vectors->rows * vectors->columns + 1), 8),
                                                    RADDLE_F64, vectors->rows, vectors->columns);
        OK(raddle_array_convert(vectors, &copy));
        free(copy.data);
    }
    for (int64_t row = 0; info->labels && row < vectors->rows; row++)
        assert_true(strlen(info->labels[row]) < INT32_MAX);
    search_itself(vectors);
    raddle_vector_file_close(file);
    return true;
}

const fuzz_target fuzz_vectors = {"vectors", make_seeds, run};
