/* All that kernels know of the detector, as one block of memory that is the same on the host and the device. */
#ifndef RD_TRACK_CONSTANTS_H
#define RD_TRACK_CONSTANTS_H

#include "device/dialect/types.h"

enum {
    RD_VELO_MODULES = 52, /* two make a layer */
    RD_VELO_LAYERS = 26,
    RD_VELO_SENSORS = 208, /* four make a module */
    RD_VELO_COLUMNS = 768,
    RD_VELO_ROWS = 256,

    RD_UT_LAYERS = 4,
    RD_UT_SECTORS = 1048,
    RD_UT_STRIPS = 512, /* of a sector */
    RD_UT_BOARDS = 240,
    RD_UT_SLOTS = 6, /* of a board, each for one sector */
    RD_UT_NO_SECTOR = 0xffff,

    RD_DEFLECTION_POINTS = 31, /* |ty| = 0.01 i */
    RD_FIELD_SLOPES = 31,      /* ty = -0.3 + 0.02 i */
    RD_FIELD_ORIGINS = 11,     /* z of the track's origin = -250 + 50 j */
    RD_FIELD_STARTS = 11       /* z of its state = 80 k */
};

#define RD_VELO_PITCH 0.055F
#define RD_VELO_ID 0x80000000U /* plus sensor << 18, column << 8 and row */
#define RD_UT_ID 0xb0000000U

/* A point (u, v) on the sensor lies at origin + u along_u + v along_v. */
typedef struct {
    float along_u[3], along_v[3], origin[3];
} rd_velo_sensor;

/* Strips count from 0 here, whatever the geometry's first one is. Strip n lies at x + n x_step, and so on. */
typedef struct {
    float x, y, z, x_step, y_step, z_step;
    float length; /* y_end - y_begin; above 0 */
    float weight;
    u32 first_id;
    u32 layer;
} rd_ut_sector;

typedef struct rd_track_constants {
    float module_z[RD_VELO_MODULES];
    float column_u[RD_VELO_COLUMNS], column_pitch[RD_VELO_COLUMNS];
    rd_velo_sensor sensors[RD_VELO_SENSORS];

    float ut_z[RD_UT_LAYERS]; /* the mean of each layer's sectors */
    float dx_dy[RD_UT_LAYERS];
    rd_ut_sector sectors[RD_UT_SECTORS];
    u16 sector_of_slot[RD_UT_BOARDS * RD_UT_SLOTS]; /* or RD_UT_NO_SECTOR */

    float deflection[RD_DEFLECTION_POINTS][RD_UT_LAYERS];
    float field_integral[RD_FIELD_STARTS][RD_FIELD_ORIGINS][RD_FIELD_SLOPES]; /* in T m */
    float polarity;                                                           /* -1 with the magnet down, or 1 */
    float beam_x, beam_y;
} rd_track_constants;

#endif
