/* The benchmark of tracking: events a second, for two lengths of chain and three amounts of copying. */
#ifndef CLI_BENCH_TRACKING_H
#define CLI_BENCH_TRACKING_H

#include "command.h"

extern const cli_option cli_tracking_options[];

cli_outcome cli_bench_tracking(const cli_call *call, double seconds);

#endif
