/* A whole tuning run: sharing the budget among targets, in this process or in workers. */
#ifndef RD_TUNE_SCHEDULE_H
#define RD_TUNE_SCHEDULE_H

#include "tune/events.h"

/* The position of a run that starts now. */
rd_tune_position rd_starting_position(const raddle_tune_options *options);

/* Carries on from `position` until the budget is spent or nothing is left to try. The last event is RD_ENDING.
 * Of `options` it reads the names and the limit for a candidate. */
raddle_status rd_tune_from(raddle_device *device, const rd_operation *const *operations,
                           const raddle_tune_options *options, const rd_tune_position *position,
                           rd_tune_listener *listener, void *context);

#endif
