/* Comparing a sample of answers, bit for bit, with those of a plain scan on the CPU. */
#ifndef CLI_CHECK_H
#define CLI_CHECK_H

#include "answers.h"
#include "problem.h"

/* The index to compare with. Free it even if this fails. */
cli_outcome cli_plain_index(const cli_call *call, const cli_problem *problem, raddle_index **out);

/* All zeros is an empty one. */
typedef struct {
    int64_t *queries; /* in ascending order */
    int64_t count;
    cli_answers answers; /* numbered as `queries` is */
} cli_sample;

/* Of `wanted` queries spread evenly from the first to the last, answers those from `first` to `first + count`. */
cli_outcome cli_sample_take(const raddle_index *plain, const cli_question *question, const raddle_array *queries,
                            int64_t wanted, int64_t first, int64_t count, cli_sample *sample);

/* Fails if any query that both hold has other results. `variant` is for the message. */
cli_outcome cli_sample_compare(const cli_sample *sample, const cli_answers *answers, const char *variant);

void cli_sample_free(cli_sample *sample);

#endif
