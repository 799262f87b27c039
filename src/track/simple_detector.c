/* The built-in detector: LHCb's planes, tiled evenly with sensors of LHCb's size, in a field like LHCb's. */
#include "track/simple_detector.h"

static void make_velo(rd_track_constants *out) {
    /* Layers are 25 mm apart where collisions happen, and sparser at both ends. */
    static const float before[] = {-287.5F, -262.5F, -237.5F, -212.5F, -137.5F};
    static const float after[] = {312.5F, 387.5F, 487.5F, 587.5F, 637.5F, 687.5F, 737.5F};
    for (int module = 0; module < RD_VELO_MODULES; module++) {
        const int layer = module / 2;
        const float z = layer < 5 ? before[layer] : layer < 19 ? -62.5F + 25 * (float)(layer - 5) : after[layer - 19];
        out->module_z[module] = z + 12.5F * (float)(module % 2);
    }
    for (int column = 0; column < RD_VELO_COLUMNS; column++) {
        out->column_u[column] = ((float)column + 0.5F) * RD_VELO_PITCH;
        out->column_pitch[column] = RD_VELO_PITCH;
    }
    /* Four pairs of sensors make a pinwheel around the hole for the beam. */
    static const float outwards[4][2] = {{0, 1}, {-1, 0}, {0, -1}, {1, 0}};
    for (int number = 0; number < RD_VELO_SENSORS; number++) {
        const float x = outwards[number / 2 % 4][0], y = outwards[number / 2 % 4][1];
        const float hole = 5.1F, edge = hole + (float)(number % 2 * RD_VELO_ROWS) * RD_VELO_PITCH;
        const float z = out->module_z[number / 4] + (number % 2 ? 0.58F : -0.58F);
        out->sensors[number] = (rd_velo_sensor){{-y, x, 0}, {x, y, 0}, {edge * x + hole * y, edge * y - hole * x, z}};
    }
}

static void make_ut(rd_track_constants *out) {
    static const float layer_z[RD_UT_LAYERS] = {2327.5F, 2372.5F, 2597.5F, 2642.5F};
    enum { IN_LAYER = RD_SIMPLE_UT_COLUMNS * RD_SIMPLE_UT_ROWS, IN_REGION = IN_LAYER / 2 };
    const float pitch = RD_SIMPLE_SECTOR_SIDE / RD_UT_STRIPS;
    out->dx_dy[1] = RD_UT_TILT, out->dx_dy[2] = -RD_UT_TILT;
    for (int slot = 0; slot < RD_UT_BOARDS * RD_UT_SLOTS; slot++)
        out->sector_of_slot[slot] = slot < RD_UT_LAYERS * IN_LAYER ? (u16)slot : RD_UT_NO_SECTOR;
    for (u32 number = 0; number < RD_UT_LAYERS * IN_LAYER; number++) {
        const u32 layer = number / IN_LAYER, within = number % IN_LAYER;
        const int column = (int)within % RD_SIMPLE_UT_COLUMNS - RD_SIMPLE_UT_COLUMNS / 2;
        const int row = (int)within / RD_SIMPLE_UT_COLUMNS - RD_SIMPLE_UT_ROWS / 2;
        const u32 id = (layer / 2 + 1) << 21 | (layer % 2 + 1) << 19 | (within / IN_REGION + 1) << 17 |
                       (within % IN_REGION + 1) << 10;
        out->ut_z[layer] = layer_z[layer];
        out->sectors[number] = (rd_ut_sector){.x = (float)column * RD_SIMPLE_SECTOR_SIDE,
                                              .y = (float)row * RD_SIMPLE_SECTOR_SIDE,
                                              .z = layer_z[layer],
                                              .x_step = pitch,
                                              .length = RD_SIMPLE_SECTOR_SIDE,
                                              .weight = 12 / (pitch * pitch),
                                              .first_id = RD_UT_ID + id + 1,
                                              .layer = layer};
    }
}

static void make_field(rd_track_constants *out) {
    out->polarity = -1;
    for (int start = 0; start < RD_FIELD_STARTS; start++)
        for (int origin = 0; origin < RD_FIELD_ORIGINS; origin++)
            for (int slope = 0; slope < RD_FIELD_SLOPES; slope++)
                out->field_integral[start][origin][slope] = rd_simple_field_integral(0.02F * (float)slope - 0.3F);
    for (int point = 0; point < RD_DEFLECTION_POINTS; point++)
        for (int layer = 0; layer < RD_UT_LAYERS; layer++) {
            const float way = out->ut_z[layer] - RD_UT_MIDDLE_Z + RD_KINK_LEVER(0.01F * (float)point);
            out->deflection[point][layer] = RD_DEFLECTION_UNIT / (0.001F * RD_KICK * rd_simple_field_integral(0) * way);
        }
}

void rd_make_simple_detector(rd_track_constants *out) {
    make_velo(out);
    make_ut(out);
    make_field(out);
}
