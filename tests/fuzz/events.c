/* Events as banks, MDF, JSON and text, and their truth. Each is tracked. */
#include <unistd.h>

#include "fuzz/target.h"
#include "track/events/mdf_records.h"

enum { VELO, UT, PARTICLES, VERTICES, MDF, JSON, CSV, FORMATS };
static const char *const names[] = {"velo/e.bin", "ut/e.bin", "truth/e.bin", "pvs/e.bin", "e.mdf", "e.json", "e.csv"};
static rd_pile velo, ut;

static void simulate(void) {
    raddle_track_reader *events;
    OK(raddle_track_reader_simulate(40, 0, &events));
    for (raddle_track_record record = {.size = sizeof record};
         succeeds(raddle_track_reader_next(events, &record)) && record.name;) {
        if (velo.data && record.event->velo_bytes > velo.bytes) continue;
        velo.bytes = ut.bytes = 0;
        OK(rd_pile_append(&velo, record.event->velo_banks, record.event->velo_bytes));
        OK(rd_pile_append(&ut, record.event->ut_banks, record.event->ut_bytes));
    }
    raddle_track_reader_close(events);
}

const raddle_track_event *quiet_event(void) {
    static raddle_track_event event;
    if (!velo.data) simulate();
    event = (raddle_track_event){sizeof event, .velo_banks = velo.data, .velo_bytes = velo.bytes, .ut_banks = ut.data,
                                 .ut_bytes = ut.bytes};
    return &event;
}

static void make_seeds(void) {
    simulate();
    seed(VELO, velo.data, velo.bytes);
    seed(UT, ut.data, ut.bytes);
    const uint32_t particles[25] = {1, [10] = 0x00010001, [19] = 2, 77, 78, 1, 99, 0}, vertices[8] = {1, 6};
    seed(PARTICLES, particles, sizeof particles);
    seed(VERTICES, vertices, sizeof vertices);
    for (int is_compressed = 0; is_compressed <= HAS_COMPRESSION; is_compressed++) {
        rd_pile file = {0};
        add_record(&file, 0, &velo, &ut, is_compressed);
        seed(MDF, file.data, file.bytes);
        free(file.data);
    }
    if (HAS_JSON)
        seed_text(
            JSON,
            "{\"x\": [5, 6, 7], \"y\": [5, 6, 7], \"z\": [12, 37, 62], \"montecarlo\": {\"description\": [\"key\", "
            "\"phi\", \"pid\", \"p\", \"pt\", \"eta\", \"charge\", \"isLong\", \"hasVelo\", \"hasUT\", "
            "\"fromBeautyDecay\", \"fromStrangeDecay\", \"hits\"], \"particles\": [[1, 0, 211, 5e3, 500, 3, 1, 1, "
            "1, 1, 0, 0, [0, 1, 2]]]}}");
    seed_text(CSV, "Hits\nevent;X;y;z;module\n1;5;5;12;16\n2;1;1;12;16\n1;6,0;6;37;18\n1;7;7;62;20\n1;8;8;87;22\n");
    seed_text(CSV, "run,event,x,y,z\n3,1,5,5,12\n3,1,6,6,37\n3,1,7,7,62\n");
}

int64_t exercise_event(raddle_track_batch *batch, const raddle_track_event *event) {
    raddle_track_batch_clear(batch);
    raddle_track_result result = {.size = sizeof result};
    if (!succeeds(raddle_track_batch_add(batch, event, NULL))) return -1;
    OK(raddle_track_batch_start(batch));
    if (!succeeds(raddle_track_batch_result(batch, 0, &result))) return -1;
    for (int64_t i = 0; i < result.ut_track_count; i++)
        assert_true(result.ut_tracks[i].velo_track < result.velo_track_count);
    return result.ut_track_count;
}

static bool track(const raddle_track_event *event) {
    static raddle_track_batch *batch;
    if (!batch) {
        raddle_detector *detector;
        OK(raddle_detector_open(fuzz_device, NULL, NULL, &detector));
        OK(raddle_track_batch_create(detector, NULL, &batch));
        raddle_detector_close(detector);
    }
    return exercise_event(batch, event) >= 0;
}

static bool read_all(const char *path) {
    raddle_track_reader *events;
    if (!succeeds(raddle_track_reader_open(path, NULL, &events))) return false;
    bool is_whole = true;
    for (raddle_track_record record = {.size = sizeof record, .name = ""}; record.name;) {
        is_whole &= succeeds(raddle_track_reader_next(events, &record));
        if (record.event) is_whole &= track(record.event);
    }
    raddle_track_reader_close(events);
    return is_whole;
}

static bool run(uint8_t choice, const char *data, int64_t bytes) {
    static const char *const folders[] = {"velo", "ut", "truth", "pvs"};
    const int format = choice % FORMATS;
    if (format >= MDF) return read_all(written(names[format], data, bytes));
    for (int i = 0; i < RD_COUNT(folders); i++) OK(rd_make_folders(folders[i]));
    written(names[VELO], velo.data, velo.bytes);
    written(names[UT], ut.data, ut.bytes);
    written(names[format], data, bytes);
    const bool is_whole = read_all(".");
    for (int i = 0; i < RD_COUNT(folders); i++) (void)unlink(names[i]), (void)rmdir(folders[i]);
    return is_whole;
}

const fuzz_target fuzz_events = {"events", make_seeds, run};
