/* Timing work on the device's own clock. */
#ifndef RD_DEVICE_CLOCK_H
#define RD_DEVICE_CLOCK_H

#include "device/device.h"

typedef raddle_status rd_work_fn(void *context);

/* As rd_queue_take, for a queue whose work can be timed. */
raddle_status rd_queue_take_timed(raddle_device *device, rd_queue **out);

/* Gives the time from when such a queue reaches what `work` queues until it has finished that and `work` has returned.
 * So it is also right for work that uses other queues and waits for them. */
raddle_status rd_queue_time(rd_queue *queue, rd_work_fn *work, void *context, double *seconds);

#endif
