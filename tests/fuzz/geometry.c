/* A folder of geometry files, in which an event is then tracked. The input is one of them, or changes to all. */
#include "fuzz/target.h"
#include "track/simple_detector.h"

enum { VELO, SECTORS, BOARDS, TABLES, POLARITY, BEAM, FILES, CHANGES = FILES };
enum { REGIONS = 3, SLOTS = RD_UT_BOARDS * RD_UT_SLOTS, IN_LAYER = RD_SIMPLE_UT_COLUMNS * RD_SIMPLE_UT_ROWS };
enum { IN_REGION = IN_LAYER / REGIONS + 1, MOST_WORDS = 1 << 15 };

static const char *const names[FILES] = {"velo_geometry.bin", "ut_geometry.bin", "ut_boards.bin",
                                         "ut_tables.bin",     "polarity.bin",    "beamline.bin"};

/* The built-in detector's files, end to end. */
static uint32_t words[MOST_WORDS];
static int64_t used, starts[FILES + 1];

/* One word seldom matters to an event, so this changes a run of them. */
typedef struct {
    uint16_t first, count;
    uint16_t gap, is_factor;
    float value;
} change;

static void put(const void *data, int64_t bytes) {
    memcpy(words + used, data, (size_t)bytes);
    used += bytes / (int64_t)sizeof *words;
}

#define PUT(type, ...) put((const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}))

static void put_table(const void *floats, int64_t bytes) {
    PUT(int64_t, bytes / (int64_t)sizeof(float));
    put(floats, bytes);
}

static void put_velo(const rd_track_constants *it) {
    put_table(it->module_z, sizeof it->module_z);
    put_table(it->column_u, sizeof it->column_u);
    put_table(it->column_pitch, sizeof it->column_pitch);
    PUT(int64_t, RD_VELO_SENSORS, 12);
    for (const rd_velo_sensor *sensor = it->sensors; sensor < it->sensors + RD_VELO_SENSORS; sensor++) {
        for (int axis = 0; axis < 3; axis++) PUT(float, sensor->along_u[axis], sensor->along_v[axis], axis == 2);
        put(sensor->origin, sizeof sensor->origin);
    }
}

/* The files have room for more sectors than it has, so the last of each region fill that. */
static void put_sectors(const rd_track_constants *it) {
    enum { COLUMNS = 9 };
    static const int region_sizes[2][REGIONS] = {{84, 80, 84}, {98, 80, 98}};
    static float columns[COLUMNS][RD_UT_SECTORS];
    PUT(uint32_t, RD_UT_SECTORS);
    for (int layer = 0, at = 0; layer < RD_UT_LAYERS; layer++)
        for (int region = 0; region < REGIONS; region++)
            for (int number = 0; number < region_sizes[layer / 2][region]; number++, at++) {
                const rd_ut_sector s =
                    it->sectors[(int64_t)layer * IN_LAYER + rd_min(region * IN_REGION + number, IN_LAYER - 1)];
                const float row[COLUMNS] = {s.x_step, s.length, s.x_step, s.y_step, s.z_step, s.x, s.y, s.z, 1};
                for (int column = 0; column < COLUMNS; column++) columns[column][at] = row[column];
                PUT(uint32_t, 1);
            }
    put(columns, sizeof columns);
}

static void put_boards(const rd_track_constants *it) {
    enum { COLUMNS = 5 };
    static uint32_t columns[COLUMNS][SLOTS];
    PUT(uint32_t, RD_UT_BOARDS);
    for (int board = 0; board < RD_UT_BOARDS; board++) PUT(uint32_t, RD_UT_STRIPS);
    for (uint32_t slot = 0; slot < RD_UT_LAYERS * IN_LAYER; slot++) {
        const uint32_t layer = slot / IN_LAYER, within = slot % IN_LAYER;
        const uint32_t row[COLUMNS] = {layer / 2 + 1, layer % 2 + 1, within / IN_REGION + 1, within % IN_REGION + 1,
                                       it->sectors[slot].first_id - RD_UT_ID - 1};
        for (int column = 0; column < COLUMNS; column++) columns[column][slot] = row[column];
    }
    put(columns, sizeof columns);
}

static void put_tables(const rd_track_constants *it) {
    PUT(uint32_t, 2, RD_UT_LAYERS - 1, RD_DEFLECTION_POINTS - 1);
    put_table(it->deflection, sizeof it->deflection);
    PUT(uint32_t, 3, RD_FIELD_SLOPES - 1, RD_FIELD_ORIGINS - 1, RD_FIELD_STARTS - 1);
    put_table(it->field_integral, sizeof it->field_integral);
}

static void put_polarity(const rd_track_constants *it) { PUT(float, it->polarity); }
static void put_beam(const rd_track_constants *it) { PUT(float, it->beam_x, it->beam_y); }

static int64_t bytes_of(int file) { return (starts[file + 1] - starts[file]) * (int64_t)sizeof *words; }

static void apply(change it, uint32_t *to) {
    for (int64_t done = 0, at = it.first; done < it.count && at < used; done++, at += 1 + it.gap) {
        float value;
        memcpy(&value, to + at, sizeof value);
        value *= it.value;
        memcpy(to + at, it.is_factor % 2 ? &value : &it.value, sizeof value);
    }
}

/* Gives the number of tracks that reach the UT, or -1 if the files or the event are refused. */
static int64_t track_with(int kind, const char *data, int64_t bytes) {
    static uint32_t changed[MOST_WORDS];
    memcpy(changed, words, sizeof words);
    for (change it; kind == CHANGES && bytes >= (int64_t)sizeof it; data += sizeof it, bytes -= sizeof it) {
        memcpy(&it, data, sizeof it);
        apply(it, changed);
    }
    for (int file = 0; file < FILES; file++)
        if (file == kind) written(names[file], data, bytes);
        else written(names[file], changed + starts[file], bytes_of(file));
    raddle_detector *detector;
    if (!succeeds(raddle_detector_open(fuzz_device, ".", NULL, &detector))) return -1;
    raddle_track_batch *batch;
    OK(raddle_track_batch_create(detector, NULL, &batch));
    raddle_detector_close(detector);
    const int64_t tracks = exercise_event(batch, quiet_event());
    raddle_track_batch_free(batch);
    return tracks;
}

static void seed_change(int file, int first, int count, int gap, float factor) {
    seed(CHANGES, &(change){(uint16_t)(starts[file] + first), (uint16_t)count, (uint16_t)gap, true, factor},
         sizeof(change));
}

static void make_seeds(void) {
    static void (*const writers[FILES])(const rd_track_constants *) = {put_velo,   put_sectors,  put_boards,
                                                                       put_tables, put_polarity, put_beam};
    static rd_track_constants detector;
    rd_make_simple_detector(&detector);
    for (int file = 0; file < FILES; starts[++file] = used) writers[file](&detector);
    assert_true(track_with(CHANGES, NULL, 0) > 0);
    for (int file = 0; file < FILES; file++) seed(file, words + starts[file], bytes_of(file));

    enum { COLUMN_U = 4 + RD_VELO_MODULES, PITCH = COLUMN_U + 2 + RD_VELO_COLUMNS, DEFLECTIONS = 5 };
    enum { ORIGINS = PITCH + RD_VELO_COLUMNS + 4 + 9, FIELD = DEFLECTIONS + RD_DEFLECTION_POINTS * RD_UT_LAYERS + 6 };
    seed_change(VELO, 2, RD_VELO_MODULES, 0, 1.01F);
    seed_change(VELO, COLUMN_U, RD_VELO_COLUMNS, 0, 1.01F);
    seed_change(VELO, PITCH, RD_VELO_COLUMNS, 0, 1.01F);
    for (int axis = 0; axis < 3; axis++) seed_change(VELO, ORIGINS + axis, RD_VELO_SENSORS, 11, 1.01F);
    for (int column = 1; column < 9; column++)
        seed_change(SECTORS, 1 + column * RD_UT_SECTORS, RD_UT_SECTORS, 0, 1.01F);
    seed_change(TABLES, DEFLECTIONS, RD_DEFLECTION_POINTS * RD_UT_LAYERS, 0, 1.01F);
    seed_change(TABLES, FIELD, RD_FIELD_STARTS * RD_FIELD_ORIGINS * RD_FIELD_SLOPES, 0, 1.01F);
}

static bool run(uint8_t choice, const char *data, int64_t bytes) {
    return track_with((int)rd_min(choice, CHANGES), data, bytes) >= 0;
}

const fuzz_target fuzz_geometry = {"geometry", make_seeds, run};
