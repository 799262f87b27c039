/* LHCb's simulated events, where the samples are at hand. */
#include <stdlib.h>
#include <unistd.h>

#include "io/file.h"
#include "made.h"

#define GEOMETRY SAMPLES "/geometry"

static raddle_track_batch *run_on(raddle_device *on, const char *first, const char *second) {
    if (!rd_file_exists(GEOMETRY)) skip();
    raddle_track_batch *batch = batch_on(on, GEOMETRY, (raddle_track_options){0});
    for (const char *path = first; path; path = path == first ? second : NULL) {
        raddle_track_reader *events;
        OK(raddle_track_reader_open(path, NULL, &events));
        add_all(batch, events);
    }
    OK(raddle_track_batch_start(batch));
    return batch;
}

static uint32_t sum_of(const uint32_t *ids, int64_t count) {
    uint32_t sum = 0;
    for (int64_t at = 0; at < count; at++) sum += ids[at];
    return sum;
}

TEST(decoding_is_as_expected) {
    if (!rd_file_exists(GEOMETRY)) skip();
    rd_bytes table;
    OK(rd_file_read(SAMPLES "/expected-decoding.csv", &table));
    int events = 0;
    char *rows, *cells[9];
    (void)strtok_r((char *)table.data, "\r\n", &rows);
    for (char *row; (row = strtok_r(NULL, "\r\n", &rows)); events++) {
        for (int cell = 0; cell < 9; cell++) cells[cell] = strsep(&row, ",");
        char path[1024];
        (void)snprintf(path, sizeof path, SAMPLES "/%s/velo/%s.bin", cells[0], cells[1]);
        raddle_track_batch *batch = run_on(device, path, NULL);
        const raddle_track_result got = result_of(batch, 0);
        assert_int_equal(got.velo_hits.count, strtol(cells[4], NULL, 10));
        assert_int_equal(sum_of(got.velo_hits.id, got.velo_hits.count), strtol(cells[5], NULL, 16));
        assert_int_equal(got.ut_hits.count, strtol(cells[6], NULL, 10));
        assert_int_equal(sum_of(got.ut_hits.id, got.ut_hits.count), strtol(cells[7], NULL, 16));
        raddle_track_batch_free(batch);
    }
    assert_true(events >= 35);
    rd_bytes_release(&table);
}

static int64_t index_of(const uint32_t *ids, int64_t count, uint32_t id) {
    int64_t at = 0;
    while (at < count && ids[at] != id) at++;
    assert_true(at < count);
    return at;
}

TEST(two_hits_lie_where_they_are_known_to) {
    raddle_track_batch *batch = run_on(device, SAMPLES "/minbias/velo/6718861_6001.bin", NULL);
    const raddle_track_result got = result_of(batch, 0);
    const int64_t pixel = index_of(got.velo_hits.id, got.velo_hits.count, 0x80007014);
    assert_float_equal(got.velo_hits.x[pixel], 9.3745, 1e-4);
    assert_float_equal(got.velo_hits.y[pixel], -34.8657, 1e-4);
    assert_float_equal(got.velo_hits.z[pixel], -288.081, 1e-3);
    const int64_t strip = index_of(got.ut_hits.id, got.ut_hits.count, 0xb12a0cfb);
    assert_float_equal(got.ut_hits.x_at_y0[strip], -722.915, 1e-3);
    assert_float_equal(got.ut_hits.z[strip], 2334.718, 1e-3);
    assert_float_equal(got.ut_hits.y_begin[strip], -481.0, 0.01);
    assert_float_equal(got.ut_hits.y_end[strip], -383.72, 0.01);
    raddle_track_batch_free(batch);
}

TEST(mdf_and_folders_give_the_same) {
    raddle_track_batch *batch = run_on(device, SAMPLES "/minbias", SAMPLES "/mdf/minbias.mdf");
    for (int event = 0; event < 7; event++)
        assert_int_equal(hash_of(result_of(batch, event)), hash_of(result_of(batch, 7 + event)));
    raddle_track_batch_free(batch);
}

TEST(tracks_are_those_of_the_cpu) {
    if (!strcmp(raddle_device_describe(device)->name, "cpu")) skip();
    raddle_track_batch *ours = run_on(device, SAMPLES "/minbias", SAMPLES "/minbias-2018");
    raddle_device *cpu;
    OK(raddle_device_open("cpu", NULL, &cpu));
    raddle_track_batch *theirs = run_on(cpu, SAMPLES "/minbias", SAMPLES "/minbias-2018");
    agreement sums = {0};
    for (int event = 0; event < 35; event++) compare_tracks(result_of(ours, event), result_of(theirs, event), &sums);
    printf("%d of %d tracks are the same\n", (int)sums.shared / 2, (int)sums.all / 2);
    assert_true(sums.all > 20000 && 1000 * sums.shared >= 999 * sums.all);
    raddle_track_batch_free(ours), raddle_track_batch_free(theirs);
    raddle_device_close(cpu);
}

/* Opens the geometry with one word of one file changed or, if `at` is -1, with that file cut short. */
static void refuses_geometry(const char *name, int64_t at, uint32_t word, const char *words) {
    static const char *const names[] = {"velo_geometry", "ut_geometry", "ut_boards",
                                        "ut_tables",     "polarity",    "beamline"};
    char folder[] = "/tmp/raddle-geometry-XXXXXX", paths[6][1024];
    assert_non_null(mkdtemp(folder));
    for (int file = 0; file < 6; file++) {
        rd_bytes bytes;
        (void)snprintf(paths[file], sizeof paths[file], GEOMETRY "/%s.bin", names[file]);
        OK(rd_file_read(paths[file], &bytes));
        const bool is_damaged = !strcmp(name, names[file]);
        if (is_damaged && at >= 0) memcpy((char *)bytes.data + at, &word, sizeof word);
        (void)snprintf(paths[file], sizeof paths[file], "%s/%s.bin", folder, names[file]);
        rd_new_file copy;
        OK(rd_new_file_open(paths[file], &copy));
        OK(rd_new_file_close(&copy, rd_new_file_write(&copy, bytes.data, bytes.size - (is_damaged && at < 0))));
        rd_bytes_release(&bytes);
    }
    raddle_detector *detector;
    FAILS(raddle_detector_open(device, folder, NULL, &detector), RADDLE_BAD_FILE, words);
    assert_non_null(strstr(raddle_last_error(), name));
    for (int file = 0; file < 6; file++) assert_int_equal(unlink(paths[file]), 0);
    assert_int_equal(rmdir(folder), 0);
}

TEST(damaged_geometry_is_refused) {
    if (!rd_file_exists(GEOMETRY)) skip();
    refuses_geometry("velo_geometry", -1, 0, "16375 bytes");
    refuses_geometry("velo_geometry", 0, 51, "unexpected size");
    refuses_geometry("velo_geometry", 8, 0, "order of z");
    refuses_geometry("velo_geometry", 16376 - 48, 0x40000000, "no rotation");
    refuses_geometry("ut_geometry", 4 + 4 * 1048, 0, "no size");
    refuses_geometry("ut_boards", 4 + 4 * (240 + 3 * 1440), 999, "no known sector");
    refuses_geometry("ut_tables", 600, 0x7fc00000, "out of all range");
    refuses_geometry("polarity", 0, 0, "neither 1 nor -1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decoding_is_as_expected), cmocka_unit_test(two_hits_lie_where_they_are_known_to),
        cmocka_unit_test(mdf_and_folders_give_the_same), cmocka_unit_test(tracks_are_those_of_the_cpu),
        cmocka_unit_test(damaged_geometry_is_refused)};
    RUN_ON_DEVICE(tests);
}
