/* Events are written as folders and as MDF, whole and damaged, and read back. */
#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

#include "track/events/mdf_records.h"

enum { EVENTS = 3 };

#define TRUTH(folder) (&(raddle_track_reader_options){sizeof(raddle_track_reader_options), .truth = (folder)})

static char folder[64];
static rd_pile velo[EVENTS], ut[EVENTS];

static void write_file(const char *name, const void *data, int64_t bytes) {
    rd_new_file file;
    OK(rd_new_file_open(name, &file));
    OK(rd_new_file_close(&file, rd_new_file_write(&file, data, bytes)));
}

static void assert_next(raddle_track_reader *events, const char *name, int event, raddle_track_record *record) {
    *record = (raddle_track_record){.size = sizeof *record};
    OK(raddle_track_reader_next(events, record));
    assert_string_equal(record->name, name);
    assert_int_equal(record->event->velo_bytes, velo[event].bytes);
    assert_int_equal(record->event->ut_bytes, ut[event].bytes);
    assert_memory_equal(record->event->velo_banks, velo[event].data, velo[event].bytes);
    assert_memory_equal(record->event->ut_banks, ut[event].data, ut[event].bytes);
}

static void assert_lost(raddle_track_reader *events, const char *name, const char *words) {
    raddle_track_record record = {.size = sizeof record};
    assert_int_not_equal(raddle_track_reader_next(events, &record), RADDLE_OK);
    if (!strstr(raddle_last_error(), words)) fail_msg("\"%s\" lacks \"%s\"", raddle_last_error(), words);
    assert_non_null(strstr(record.name, name));
    assert_null(record.event);
}

static void assert_ended(raddle_track_reader *events) {
    raddle_track_record record = {.size = sizeof record};
    OK(raddle_track_reader_next(events, &record));
    assert_null(record.name);
    raddle_track_reader_close(events);
}

TEST(folders_are_read_in_natural_order_with_their_truth) {
    static const char *const names[] = {"e2", "e10", "e11"};
    const char *const layouts[2][5] = {{"a", "a/velo", "a/ut", "a/truth", "a/pvs"},
                                       {"b", "b/banks/VP", "b/banks/UT", "b/MC_info/tracks", "b/MC_info/PVs"}};
    uint32_t truth[1 + 18 + 6] = {1,  0, (uint32_t)-11, 0x459c4000 /* 5000 */, [10] = 0x00010001, [19] = 2, 77, 78, 1,
                                  99, 0};
    uint32_t vertices[] = {1, 6, 0, 0, 0, 0, 0, 0x40240000 /* 10 */};
    for (int layout = 0; layout < 2; layout++) {
        const char *const *at = layouts[layout];
        char path[64];
#define PATH(folder, event) (snprintf(path, sizeof path, "%s/%s.bin", at[folder], names[event]) > 0 ? path : "")
        for (int made = 1; made < 5; made++) OK(rd_make_folders(at[made]));
        for (int event = 0; event < EVENTS; event++) write_file(PATH(1, event), velo[event].data, velo[event].bytes);
        for (int event = 0; event < EVENTS; event += 2) write_file(PATH(2, event), ut[event].data, ut[event].bytes);
        write_file(PATH(3, 0), truth, sizeof truth);
        write_file(PATH(4, 0), vertices, sizeof vertices);

        raddle_track_reader *events;
        raddle_track_record record;
        OK(raddle_track_reader_open(at[0], NULL, &events));
        assert_next(events, "e2", 0, &record);
        const raddle_particle *particle = record.particles;
        assert_true(record.particle_count == 1 && particle->pdg_code == -11 && particle->p == 5000 &&
                    particle->traits == (RADDLE_PARTICLE_LONG | RADDLE_PARTICLE_IN_VELO));
        assert_true(particle->velo_hit_count == 2 && particle->velo_hits[1] == 78 && particle->ut_hit_count == 1 &&
                    particle->ut_hits[0] == 99);
        assert_true(record.vertex_count == 1 && record.vertices->tracks == 6 && record.vertices->z == 10);
        assert_lost(events, "e10", "e10.bin");
        assert_next(events, "e11", 2, &record);
        assert_true(!record.particles && !record.vertices);
        assert_ended(events);

        for (size_t bytes = 0; bytes < sizeof truth; bytes += 10) {
            write_file(PATH(3, 0), truth, (int64_t)bytes);
            OK(raddle_track_reader_open(PATH(1, 0), TRUTH(at[3]), &events));
            FAILS(raddle_track_reader_next(events, &record), RADDLE_BAD_FILE, "true particles");
            assert_true(record.event->velo_bytes == velo[0].bytes && !record.particles);
            assert_ended(events);
        }
    }
}

TEST(mdf_goes_on_after_each_kind_of_damage) {
    rd_pile file = {0};
    int64_t starts[8];
    for (int at = 0; at < 8; at++) {
        starts[at] = add_record(&file, at % EVENTS, velo + at % EVENTS, ut + at % EVENTS, HAS_COMPRESSION && at >= 5);
        if (at == 3 || at == 7) file.bytes -= 101;
    }
    file.data[starts[1] + 5]++, file.data[starts[5] + 48 + (HAS_COMPRESSION ? 100 : 32)]++;
    write_file("run.MDF", file.data, file.bytes);
    raddle_track_reader *events;
    raddle_track_record record;
    OK(raddle_track_reader_open("run.MDF", NULL, &events));
    assert_next(events, "7_4294967296", 0, &record);
    assert_lost(events, "run@", "no MDF header");
    assert_next(events, "7_4294967298", 2, &record);
    assert_lost(events, "run@", "cut short");
    assert_next(events, "7_4294967297", 1, &record);
    assert_lost(events, HAS_COMPRESSION ? "run@" : "7_4294967298", "damaged");
    assert_next(events, "7_4294967296", 0, &record);
    assert_lost(events, "run@", "cut short");
    assert_ended(events);
    free(file.data);
}

TEST(what_is_missing_is_named) {
    raddle_track_reader *events;
    OK(rd_make_folders("empty"));
    FAILS(raddle_track_reader_open("absent", NULL, &events), RADDLE_IO_FAILED, "absent");
    FAILS(raddle_track_reader_open("empty", NULL, &events), RADDLE_BAD_FILE, "no files of events");
    FAILS(raddle_track_reader_open("empty", TRUTH("absent"), &events), RADDLE_IO_FAILED, "folder of truth");
    FAILS(raddle_track_reader_simulate(-1, 0, &events), RADDLE_INVALID, "-1 events");
    OK(raddle_track_reader_simulate(0, 0, &events));
    assert_ended(events);
}

static int set_up(void **state) {
    (void)state;
    raddle_track_reader *events;
    OK(raddle_track_reader_simulate(EVENTS, 0, &events));
    for (int event = 0; event < EVENTS; event++) {
        raddle_track_record record = {.size = sizeof record};
        OK(raddle_track_reader_next(events, &record));
        OK(rd_pile_append(velo + event, record.event->velo_banks, record.event->velo_bytes));
        OK(rd_pile_append(ut + event, record.event->ut_banks, record.event->ut_bytes));
    }
    raddle_track_reader_close(events);
    (void)snprintf(folder, sizeof folder, "/tmp/raddle-events-XXXXXX");
    return !mkdtemp(folder) || chdir(folder);
}

static int remove_one(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static int tear_down(void **state) {
    (void)state;
    for (int event = 0; event < EVENTS; event++) free(velo[event].data), free(ut[event].data);
    return nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(folders_are_read_in_natural_order_with_their_truth),
                                       cmocka_unit_test(mdf_goes_on_after_each_kind_of_damage),
                                       cmocka_unit_test(what_is_missing_is_named)};
    return cmocka_run_group_tests(tests, set_up, tear_down) != 0;
}
