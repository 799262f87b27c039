#include "answers.h"

#include "files.h"

static cli_outcome make_room(cli_answers *answers, int64_t count, int64_t k) {
    if (k == 0 || (answers->ids && count <= answers->slots / k)) return CLI_OK;
    cli_answers_free(answers);
    answers->ids = cli_allocate(count, k, sizeof *answers->ids + sizeof *answers->distances, "the results");
    if (!answers->ids) return CLI_FAILED;
    answers->slots = count * k;
    answers->distances = (float *)(answers->ids + answers->slots);
    return CLI_OK;
}

cli_outcome cli_ask(const raddle_index *index, const cli_question *question, const raddle_array *queries, int64_t first,
                    int64_t count, raddle_progress_fn progress, cli_answers *answers) {
    CLI_TRY(make_room(answers, count, question->k));
    raddle_matches_free(answers->matches);
    answers->matches = NULL;
    answers->first = first;
    answers->count = count;
    answers->k = question->k;
    const raddle_array rows = cli_rows(queries, first, count);
    const raddle_array ids = raddle_host_array(answers->ids, RADDLE_I64, count, question->k);
    const raddle_array distances = raddle_host_array(answers->distances, RADDLE_F32, count, question->k);
    const raddle_search_options options = {.size = sizeof options,
                                           .progress = progress,
                                           .filter = question->filter,
                                           .distances_computed = &answers->distances_computed,
                                           .settings = question->settings};
    const double start = cli_seconds();
    const raddle_status status =
        question->k ? raddle_index_search(index, &rows, question->k, &ids, &distances, &options)
                    : raddle_index_search_range(index, &rows, question->radius, &options, &answers->matches);
    answers->seconds = cli_seconds() - start;
    return cli_library(status);
}

cli_hits cli_hits_of(const cli_answers *answers, int64_t query) {
    const int64_t row = query - answers->first;
    if (answers->matches) {
        const int64_t *offset = raddle_matches_offsets(answers->matches) + row;
        if (offset[0] == offset[1]) return (cli_hits){0};
        return (cli_hits){raddle_matches_ids(answers->matches) + *offset,
                          raddle_matches_distances(answers->matches) + *offset, offset[1] - offset[0]};
    }
    cli_hits hits = {answers->ids + row * answers->k, answers->distances + row * answers->k, answers->k};
    while (hits.count > 0 && hits.ids[hits.count - 1] == RADDLE_NO_ID) hits.count--;
    return hits;
}

void cli_answers_free(cli_answers *answers) {
    free(answers->ids);
    raddle_matches_free(answers->matches);
    *answers = (cli_answers){0};
}
