/* What a benchmark runs on: the vectors, read or generated, and the cases that all benchmarks share. */
#ifndef CLI_BENCH_WORKLOAD_H
#define CLI_BENCH_WORKLOAD_H

#include "problem.h"

extern const cli_option cli_generator_options[];

/* All zeros may be closed. */
typedef struct {
    cli_list ks, batches; /* no batch is larger than the queries, or the same as the one before it */
    double seconds;       /* to spend on each case */
    raddle_device *device;
    int first_variant, end_variant;
    cli_problem problem; /* its queries are in ordinary memory, as f32 or bytes of bits, whatever a file holds */
    raddle_index *saved; /* if the base is a saved index */
} cli_workload;

/* `paths` are the base and the queries, or NULL to generate them. The cases and the device must be set. */
cli_outcome cli_workload_load(const cli_call *call, char *const *paths, cli_workload *work);
void cli_workload_close(cli_workload *work);

#endif
