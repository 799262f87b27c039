/* Reads and checks a folder of Allen's geometry files. docs/tracking.md names them. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "io/file.h"
#include "track/banks.h"
#include "track/detector.h"

enum { SLOTS = RD_UT_BOARDS * RD_UT_SLOTS, REGIONS = 3 };

/* The first sector of each layer's regions. No file holds these. */
static const uint32_t region_starts[RD_UT_LAYERS * REGIONS + 1] = {0,   84,  164, 248, 332, 412,          496,
                                                                   594, 674, 772, 870, 950, RD_UT_SECTORS};

/* A file whose size has been checked. The first fault is remembered. */
typedef struct {
    const char *at, *fault;
} cursor;

static void require(cursor *file, bool holds, const char *fault) {
    if (!holds && !file->fault) file->fault = fault;
}

static uint32_t next_u32(cursor *file) { return rd_u32_at((file->at += 4) - 4); }
static void expect_u32(cursor *file, uint32_t value) {
    require(file, next_u32(file) == value, "a table has an unexpected size");
}

static void expect_u64(cursor *file, uint32_t value) {
    expect_u32(file, value);
    expect_u32(file, 0);
}

static void read_floats(cursor *file, void *to, int count) {
    for (int at = 0; at < count; at++) {
        float value;
        memcpy(&value, file->at + at * sizeof value, sizeof value);
        require(file, fabsf(value) < 1e6F, "a number is out of all range");
    }
    memcpy(to, file->at, count * sizeof(float));
    file->at += count * sizeof(float);
}

static void read_velo(cursor *file, rd_track_constants *to) {
    expect_u64(file, RD_VELO_MODULES);
    read_floats(file, to->module_z, RD_VELO_MODULES);
    expect_u64(file, RD_VELO_COLUMNS);
    read_floats(file, to->column_u, RD_VELO_COLUMNS);
    expect_u64(file, RD_VELO_COLUMNS);
    read_floats(file, to->column_pitch, RD_VELO_COLUMNS);
    expect_u64(file, RD_VELO_SENSORS);
    expect_u64(file, 12);
    for (int module = 1; module < RD_VELO_MODULES; module++)
        require(file, to->module_z[module] > to->module_z[module - 1], "the modules are not in order of z");
    for (int column = 0; column < RD_VELO_COLUMNS; column++)
        require(file, to->column_pitch[column] > 0, "a column has no width");
    for (int number = 0; number < RD_VELO_SENSORS; number++) {
        float rows[4][3]; /* a rotation, then a translation */
        read_floats(file, rows, 12);
        rd_velo_sensor *sensor = to->sensors + number;
        float u_squared = 0, v_squared = 0;
        for (int axis = 0; axis < 3; axis++) {
            sensor->along_u[axis] = rows[axis][0], sensor->along_v[axis] = rows[axis][1],
            sensor->origin[axis] = rows[3][axis];
            u_squared += rows[axis][0] * rows[axis][0], v_squared += rows[axis][1] * rows[axis][1];
        }
        require(file, fabsf(u_squared - 1) < 0.01F && fabsf(v_squared - 1) < 0.01F, "a sensor's matrix is no rotation");
    }
}

static void read_sectors(cursor *file, rd_track_constants *to) {
    enum { PITCH, LENGTH, X_STEP, Y_STEP, Z_STEP, X, Y, Z, COSINE, COLUMNS };
    float columns[COLUMNS][RD_UT_SECTORS];
    expect_u32(file, RD_UT_SECTORS);
    const char *first_strips = file->at;
    file->at += sizeof(uint32_t) * RD_UT_SECTORS;
    read_floats(file, columns, COLUMNS * RD_UT_SECTORS);
    for (int64_t layer = 0; layer < RD_UT_LAYERS; layer++) {
        const int64_t first = region_starts[layer * REGIONS], end = region_starts[(layer + 1) * REGIONS];
        double z_sum = 0;
        for (int64_t at = first; at < end; at++) {
            const float shift = 1 - (float)rd_u32_at(first_strips + 4 * at), length = columns[LENGTH][at];
            require(file, columns[PITCH][at] > 1e-3F && length != 0, "a sector has no size");
            require(file, shift > -RD_UT_STRIPS, "a sector's first strip is past its last");
            to->sectors[at] = (rd_ut_sector){columns[X][at] + shift * columns[X_STEP][at],
                                             columns[Y][at] + shift * columns[Y_STEP][at] + fminf(length, 0),
                                             columns[Z][at] + shift * columns[Z_STEP][at],
                                             columns[X_STEP][at],
                                             columns[Y_STEP][at],
                                             columns[Z_STEP][at],
                                             fabsf(length),
                                             12 / (columns[PITCH][at] * columns[PITCH][at]),
                                             0,
                                             (u32)layer};
            z_sum += columns[Z][at];
        }
        to->ut_z[layer] = (float)(z_sum / (double)(end - first));
        require(file, to->ut_z[layer] > (layer ? to->ut_z[layer - 1] : to->module_z[RD_VELO_MODULES - 1]),
                "the layers are not in order of z");
    }
}

static void read_boards(cursor *file, rd_track_constants *to) {
    enum { STATION, LAYER, REGION, SECTOR, CHANNEL, COLUMNS };
    expect_u32(file, RD_UT_BOARDS);
    const char *strips = file->at, *columns = strips + sizeof(uint32_t) * RD_UT_BOARDS;
    for (int64_t slot = 0; slot < SLOTS; slot++) {
        uint32_t of[COLUMNS];
        for (int64_t column = 0; column < COLUMNS; column++)
            of[column] = rd_u32_at(columns + 4 * (column * SLOTS + slot));
        const uint32_t strip_count = rd_u32_at(strips + 4 * (slot / RD_UT_SLOTS));
        to->sector_of_slot[slot] = RD_UT_NO_SECTOR;
        if (strip_count == 0 || of[STATION] == 0) continue;
        require(file, strip_count == RD_UT_STRIPS, "a board's sectors do not have 512 strips");
        require(file, of[STATION] <= 2 && of[LAYER] - 1 < 2 && of[REGION] - 1 < REGIONS,
                "a board serves no known region");
        if (file->fault) return;
        const uint32_t *start = region_starts + (REGIONS * (2 * (of[STATION] - 1) + of[LAYER] - 1) + of[REGION] - 1);
        require(file, of[SECTOR] - 1 < start[1] - start[0], "a board serves no known sector");
        if (file->fault) return;
        to->sector_of_slot[slot] = (u16)(start[0] + of[SECTOR] - 1);
        to->sectors[to->sector_of_slot[slot]].first_id = RD_UT_ID + of[CHANNEL] + 1;
    }
}

static void read_tables(cursor *file, rd_track_constants *to) {
    static const uint32_t deflection_axes[] = {2, RD_UT_LAYERS - 1, RD_DEFLECTION_POINTS - 1};
    static const uint32_t field_axes[] = {3, RD_FIELD_SLOPES - 1, RD_FIELD_ORIGINS - 1, RD_FIELD_STARTS - 1};
    for (int at = 0; at < RD_COUNT(deflection_axes); at++) expect_u32(file, deflection_axes[at]);
    expect_u64(file, RD_DEFLECTION_POINTS * RD_UT_LAYERS);
    read_floats(file, to->deflection, RD_DEFLECTION_POINTS * RD_UT_LAYERS);
    for (int at = 0; at < RD_COUNT(field_axes); at++) expect_u32(file, field_axes[at]);
    expect_u64(file, RD_FIELD_SLOPES * RD_FIELD_ORIGINS * RD_FIELD_STARTS);
    read_floats(file, to->field_integral, RD_FIELD_SLOPES * RD_FIELD_ORIGINS * RD_FIELD_STARTS);
    for (int point = 0; point < RD_DEFLECTION_POINTS; point++)
        for (int layer = 0; layer < RD_UT_LAYERS; layer++)
            require(file, to->deflection[point][layer] > 0, "a deflection is not positive");
}

static void read_polarity(cursor *file, rd_track_constants *to) {
    read_floats(file, &to->polarity, 1);
    require(file, fabsf(to->polarity) == 1, "the polarity is neither 1 nor -1");
}

static void read_beam(cursor *file, rd_track_constants *to) {
    read_floats(file, &to->beam_x, 1);
    read_floats(file, &to->beam_y, 1);
}

typedef struct {
    const char *name;
    int64_t bytes;
    void (*read)(cursor *file, rd_track_constants *to);
} geometry_file;

static raddle_status read_file(const char *path, const geometry_file *kind, rd_track_constants *to) {
    rd_bytes bytes;
    RD_TRY(rd_file_read(path, &bytes));
    const int64_t size = bytes.size;
    cursor file = {bytes.data, NULL};
    if (size == kind->bytes) kind->read(&file, to);
    rd_bytes_release(&bytes);
    if (size != kind->bytes)
        return rd_fail(RADDLE_BAD_FILE, "%s: it has %" PRId64 " bytes, and the layout that Raddle knows has %" PRId64,
                       path, size, kind->bytes);
    return file.fault ? rd_fail(RADDLE_BAD_FILE, "%s: %s", path, file.fault) : RADDLE_OK;
}

raddle_status rd_read_geometry(const char *folder, rd_track_constants *out) {
    static const geometry_file files[] = {
        {"velo_geometry.bin", 16376, read_velo}, {"ut_geometry.bin", 41924, read_sectors},
        {"ut_boards.bin", 29764, read_boards},   {"ut_tables.bin", 15544, read_tables},
        {"polarity.bin", 4, read_polarity},      {"beamline.bin", 8, read_beam}};
    out->dx_dy[1] = RD_UT_TILT, out->dx_dy[2] = -RD_UT_TILT;
    for (int at = 0; at < RD_COUNT(files); at++) {
        char *path = rd_format("%s/%s", folder, files[at].name);
        const raddle_status status = path ? read_file(path, files + at, out) : RADDLE_NO_MEMORY;
        free(path);
        RD_TRY(status);
    }
    return RADDLE_OK;
}
