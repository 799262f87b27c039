#ifndef RD_TRACK_DETECTOR_H
#define RD_TRACK_DETECTOR_H

#include <stdatomic.h>

#include <raddle/track.h>

#include "device/device.h"
#include "track/kernels/constants.h"

struct raddle_detector {
    raddle_device *device;
    atomic_int references; /* raddle_detector_close gives one back */
    rd_track_constants constants;
    rd_buffer on_device;
};

#define RD_UT_TILT 0.08748867F /* dx/dy of layer 1's strips, which is 5 degrees; layer 2's lean the other way */

/* Both fill constants that start as zeros. */
raddle_status rd_read_geometry(const char *folder, rd_track_constants *out);
void rd_make_simple_detector(rd_track_constants *out);

#endif
