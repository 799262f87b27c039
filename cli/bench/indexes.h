/* The benchmark of approximate search: it builds each index, and traces its recall against its speed. */
#ifndef CLI_BENCH_INDEXES_H
#define CLI_BENCH_INDEXES_H

#include "workload.h"

extern const cli_option cli_index_options[];

/* `paths` as for cli_workload_load. */
cli_outcome cli_bench_indexes(const cli_call *call, char *const *paths, cli_workload *work);

#endif
