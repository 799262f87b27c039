#include "timing.h"

enum { MOST_CALLS = 100000 };

static int by_value(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Timed calls have no progress callback, so Ctrl-C is left to end the program at once. */
cli_outcome cli_time_searches(const cli_workload *work, const raddle_index *index, const cli_question *question,
                              int64_t batch, int64_t least_calls, cli_answers *answers, cli_timing *out) {
    static double times[MOST_CALLS];
    const raddle_array *queries = &work->problem.queries.vectors;
    const double end = cli_seconds() + work->seconds;
    int64_t calls = 0, distances = 0;
    do {
        CLI_TRY(cli_ask(index, question, queries, calls % (queries->rows / batch) * batch, batch, NULL, answers));
        times[calls++] = answers->seconds;
        distances += answers->distances_computed;
    } while (calls < least_calls || (calls < MOST_CALLS && cli_seconds() < end));
    qsort(times, (size_t)calls, sizeof *times, by_value);
    *out = (cli_timing){.calls = calls,
                        .median = (times[(calls - 1) / 2] + times[calls / 2]) / 2,
                        .p99 = times[(99 * calls + 99) / 100 - 1],
                        .distances_a_query = (double)distances / (double)(calls * batch)};
    return CLI_OK;
}
