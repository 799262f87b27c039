#include "check.h"

#include <string.h>

#include "progress.h"

cli_outcome cli_plain_index(const cli_call *call, const cli_problem *problem, raddle_index **out) {
    int64_t threads = 0;
    CLI_TRY(cli_integer(call, "threads", 1, UINT32_MAX, &threads));
    const raddle_device_options options = {.size = sizeof options, .threads = (uint32_t)threads};
    raddle_device *cpu;
    CLI_TRY(cli_library(raddle_device_open("cpu", &options, &cpu)));
    const cli_outcome outcome = cli_problem_index(problem, cpu, "plain", out);
    raddle_device_close(cpu);
    return outcome;
}

static cli_outcome answer_sample(const raddle_index *plain, const cli_question *question, const raddle_array *queries,
                                 cli_sample *sample) {
    const int64_t value_bytes = raddle_type_bytes(queries->type), row_bytes = queries->columns * value_bytes;
    char *values = cli_allocate(sample->count, queries->columns, value_bytes, "the queries to check");
    if (!values) return CLI_FAILED;
    for (int64_t i = 0; i < sample->count; i++)
        memcpy(values + i * row_bytes, cli_rows(queries, sample->queries[i], 1).data, (size_t)row_bytes);
    const raddle_array gathered = raddle_host_array(values, queries->type, sample->count, queries->columns);
    const cli_outcome outcome = cli_ask(plain, question, &gathered, 0, sample->count, cli_progress, &sample->answers);
    free(values);
    return outcome;
}

cli_outcome cli_sample_take(const raddle_index *plain, const cli_question *question, const raddle_array *queries,
                            int64_t wanted, int64_t first, int64_t count, cli_sample *sample) {
    cli_sample_free(sample);
    sample->queries = cli_allocate(cli_min(wanted, count), 1, sizeof *sample->queries, "the queries to check");
    if (!sample->queries) return CLI_FAILED;
    const int64_t steps = cli_max(cli_min(wanted, queries->rows) - 1, 1), length = cli_max(queries->rows - 1, 1);
    for (int64_t i = (int64_t)((__int128_t)first * steps / length); i < wanted; i++) {
        const int64_t query = (int64_t)((__int128_t)i * length / steps);
        if (query >= first + count) break;
        if (query >= first) sample->queries[sample->count++] = query;
    }
    return sample->count > 0 ? answer_sample(plain, question, queries, sample) : CLI_OK;
}

static uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static cli_outcome compare(int64_t query, cli_hits found, cli_hits right, const char *variant) {
    for (int64_t i = 0; i < cli_min(found.count, right.count); i++)
        if (found.ids[i] != right.ids[i] || bits_of(found.distances[i]) != bits_of(right.distances[i]))
            return cli_fail("the check failed: for query %" PRId64 " at rank %" PRId64 ", variant %s gave id %" PRId64
                            " at %.9g, but a plain scan gives id %" PRId64 " at %.9g",
                            query, i + 1, variant, found.ids[i], found.distances[i], right.ids[i], right.distances[i]);
    if (found.count == right.count) return CLI_OK;
    return cli_fail("the check failed: for query %" PRId64 ", variant %s gave %" PRId64
                    " results, but a plain scan gives %" PRId64,
                    query, variant, found.count, right.count);
}

cli_outcome cli_sample_compare(const cli_sample *sample, const cli_answers *answers, const char *variant) {
    for (int64_t i = 0; i < sample->count; i++) {
        const int64_t query = sample->queries[i];
        if (query >= answers->first && query < answers->first + answers->count)
            CLI_TRY(compare(query, cli_hits_of(answers, query), cli_hits_of(&sample->answers, i), variant));
    }
    return CLI_OK;
}

void cli_sample_free(cli_sample *sample) {
    free(sample->queries);
    cli_answers_free(&sample->answers);
    *sample = (cli_sample){0};
}
