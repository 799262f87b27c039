/* The values that a device uses, and where each comes from. */
#ifndef RD_TUNE_SHOW_H
#define RD_TUNE_SHOW_H

#include <raddle/tune.h>

#include "tune/operation.h"

/* Reports on what `options` names. */
raddle_status rd_show_tuning(const raddle_device *device, const rd_operation *const *operations,
                             const raddle_tune_options *options);

#endif
