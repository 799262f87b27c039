/* Timing repeated searches. */
#ifndef CLI_BENCH_TIMING_H
#define CLI_BENCH_TIMING_H

#include "answers.h"
#include "workload.h"

typedef struct {
    int64_t calls;
    double median, p99; /* seconds for one call */
    double distances_a_query;
} cli_timing;

/* Calls for the workload's seconds, and at least `least_calls` times, with successive batches of its queries.
 * `answers` is left with the last call's. */
cli_outcome cli_time_searches(const cli_workload *work, const raddle_index *index, const cli_question *question,
                              int64_t batch, int64_t least_calls, cli_answers *answers, cli_timing *out);

#endif
