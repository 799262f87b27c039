/* What stands behind the public queues and buffers. Each holds a reference to its device. */
#ifndef RD_DEVICE_HANDLES_H
#define RD_DEVICE_HANDLES_H

#include <raddle/array.h>

#include "device/device.h"

struct raddle_queue {
    rd_queue *inner;
};

struct raddle_buffer {
    raddle_device *device;
    rd_buffer inner;
    bool is_adopted;
};

/* rd_array_read for an array that may be in a buffer of this device. */
raddle_status rd_array_read_on(const raddle_device *device, const raddle_array *given, const char *what,
                               raddle_array *out);

#endif
