/* A lane is the caller's OpenCL queue as a Raddle queue. Lanes are kept between calls, with their compiled kernels and
 * scratch memory. Each serves one thread at a time, so threads that share a queue get one each. */
#ifndef COMPAT_CLBLAST_LANES_H
#define COMPAT_CLBLAST_LANES_H

#include <stdbool.h>

#include <raddle/queue.h>

#include "opencl.h"
#include "status.h"

typedef struct clblast_lane {
    raddle_device *device;
    raddle_queue *queue;
    cl_context context;
    cl_device_id id;
    cl_command_queue callers;
    cl_command_queue in_order; /* where the work goes, if the caller's queue runs out of order; else NULL */
    bool is_busy;
    struct clblast_lane *next;
} clblast_lane;

/* The lane's work follows all that is on the queue so far. */
clblast_status clblast_enter(const cl_command_queue *queue, clblast_lane **out);

/* Gives the lane back, and returns `status`. On success `event`, unless NULL, receives the end of the work. */
clblast_status clblast_leave(clblast_lane *lane, clblast_status status, cl_event *event);

/* Frees idle lanes but the `kept` latest used, once their work is done. A context is let go with its last lane. */
void clblast_trim_lanes(int kept);

#endif
