/* Tuning in workers, which are replaced when they fault, hang or lose their device. */
#ifndef RD_TUNE_SUPERVISOR_H
#define RD_TUNE_SUPERVISOR_H

#include <raddle/tune.h>

#include "tune/operation.h"

/* As raddle_tune_in_worker, with `options` complete. */
raddle_status rd_supervise(const char *device_name, const raddle_device_options *device_options,
                           const rd_operation *const *operations, const raddle_tune_options *options);

#endif
