/* The benchmark of exact search: each variant, k and batch size, checked against a plain scan. */
#ifndef CLI_BENCH_SCANS_H
#define CLI_BENCH_SCANS_H

#include "workload.h"

extern const cli_option cli_scan_options[];

/* `paths` as for cli_workload_load. */
cli_outcome cli_bench_scans(const cli_call *call, char *const *paths, cli_workload *work);

#endif
