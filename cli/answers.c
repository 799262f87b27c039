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

static void release_own(void *matches) { raddle_matches_free(matches); }

static void forget_matches(cli_matches *matches) {
    if (matches->owner) matches->release(matches->owner);
    *matches = (cli_matches){0};
}

static cli_outcome search_range(cli_collection index, const raddle_array *queries, float radius,
                                const raddle_search_options *options, cli_matches *out) {
    if (index.shards) return cli_shards->search_range(index.shards, queries, radius, options, out);
    raddle_matches *own;
    CLI_TRY(cli_library(raddle_index_search_range(index.own, queries, radius, options, &own)));
    *out = (cli_matches){raddle_matches_offsets(own), raddle_matches_ids(own), raddle_matches_distances(own), own,
                         release_own};
    return CLI_OK;
}

cli_outcome cli_ask(const raddle_index *index, const cli_question *question, const raddle_array *queries, int64_t first,
                    int64_t count, raddle_progress_fn progress, cli_answers *answers) {
    return cli_ask_collection((cli_collection){.own = (raddle_index *)index}, question, queries, first, count, progress,
                              answers);
}

cli_outcome cli_ask_collection(cli_collection index, const cli_question *question, const raddle_array *queries,
                               int64_t first, int64_t count, raddle_progress_fn progress, cli_answers *answers) {
    CLI_TRY(make_room(answers, count, question->k));
    forget_matches(&answers->matches);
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
    cli_outcome outcome;
    if (!question->k) outcome = search_range(index, &rows, question->radius, &options, &answers->matches);
    else if (index.shards) outcome = cli_shards->search(index.shards, &rows, question->k, &ids, &distances, &options);
    else outcome = cli_library(raddle_index_search(index.own, &rows, question->k, &ids, &distances, &options));
    answers->seconds = cli_seconds() - start;
    return outcome;
}

cli_hits cli_hits_of(const cli_answers *answers, int64_t query) {
    const int64_t row = query - answers->first;
    if (answers->matches.owner) {
        const int64_t *offset = answers->matches.offsets + row;
        if (offset[0] == offset[1]) return (cli_hits){0};
        return (cli_hits){answers->matches.ids + *offset, answers->matches.distances + *offset, offset[1] - offset[0]};
    }
    cli_hits hits = {answers->ids + row * answers->k, answers->distances + row * answers->k, answers->k};
    while (hits.count > 0 && hits.ids[hits.count - 1] == RADDLE_NO_ID) hits.count--;
    return hits;
}

void cli_answers_free(cli_answers *answers) {
    free(answers->ids);
    forget_matches(&answers->matches);
    *answers = (cli_answers){0};
}
