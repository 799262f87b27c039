/* What the simulation needs to know of the built-in detector, beyond its constants. */
#ifndef RD_TRACK_SIMPLE_DETECTOR_H
#define RD_TRACK_SIMPLE_DETECTOR_H

#include "track/detector.h"
#include "track/kernels/field.h"

/* Each UT layer is a grid of square sectors, numbered by layer, row and column. A sector's slot is its number. */
enum { RD_SIMPLE_UT_COLUMNS = 16, RD_SIMPLE_UT_ROWS = 14 };
#define RD_SIMPLE_SECTOR_SIDE 97.28F

/* In T m. All of the field lies beyond the VELO. */
static inline float rd_simple_field_integral(float ty) { return 0.1F - 0.8F * ty * ty; }

#endif
