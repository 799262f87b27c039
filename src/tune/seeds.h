/* Where a search starts. */
#ifndef RD_TUNE_SEEDS_H
#define RD_TUNE_SEEDS_H

#include "device/tuning_results.h"
#include "tune/strategy.h"

/* Seeds the strategy with the fastest configurations of other devices, the nearest first, and with this device's
 * choices for the file in other precisions and size classes. */
void rd_sow_seeds(const rd_tuning_results *results, const char *user_text, const char *kernel,
                  const rd_tuning_section *device, rd_strategy *strategy);

#endif
