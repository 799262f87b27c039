/* What stands behind the public queues and buffers. Each holds a reference to its device. */
#ifndef RD_DEVICE_HANDLES_H
#define RD_DEVICE_HANDLES_H

#include <raddle/queue.h>

#include "device/device.h"

struct raddle_queue {
    rd_queue *inner;
};

struct raddle_buffer {
    raddle_device *device;
    rd_buffer inner;
    bool is_adopted;
};

#endif
