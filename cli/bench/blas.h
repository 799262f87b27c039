/* The benchmark of the BLAS: each routine at each size, checked against a plain sum. */
#ifndef CLI_BENCH_BLAS_H
#define CLI_BENCH_BLAS_H

#include "command.h"

extern const cli_option cli_blas_options[];

cli_outcome cli_bench_blas(const cli_call *call, raddle_device *device, double seconds);

#endif
