/* Launches of litmus programs on a device, under conditions that are drawn at random. */
#ifndef RD_ORDERING_TRIAL_H
#define RD_ORDERING_TRIAL_H

#include "device/kernel.h"
#include "ordering/litmus/catalog.h"

extern const rd_source rd_litmus_threads_source;

typedef struct {
    rd_queue *queue;
    const rd_kernel *run, *count;
    rd_buffer places, noise, arrivals, registers, counts;
    uint64_t draws;
} rd_litmus_rig;

/* rd_litmus_rig_close follows, even after a failure. It returns as rd_queue_return does. */
raddle_status rd_litmus_rig_open(raddle_device *device, rd_litmus_rig *rig);
raddle_status rd_litmus_rig_close(raddle_device *device, rd_litmus_rig *rig, raddle_status status);

rd_litmus_setting rd_litmus_draw(rd_litmus_rig *rig, int roles);

/* One launch. Gives the number of instances with each outcome. */
raddle_status rd_litmus_try(rd_litmus_rig *rig, const rd_litmus_program *program, const rd_litmus_setting *setting,
                            u32 counts[RD_OUTCOMES]);

#endif
