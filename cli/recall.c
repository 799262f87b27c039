#include "recall.h"

#include <math.h>
#include <string.h>

#include "kind.h"
#include "progress.h"

#define ROUNDING 0x1p-21

static cli_outcome check_truth(const char *path, const cli_recall *recall) {
    const cli_ids *truth = &recall->truth;
    const cli_file *queries = &recall->problem->queries;
    if (truth->rows != queries->vectors.rows)
        return cli_fail("%s has the neighbours of %" PRId64 " queries, but %s has %" PRId64, path, truth->rows,
                        queries->path, queries->vectors.rows);
    if (cli_exists(recall->problem->saved)) return CLI_OK; /* it has no list of its ids */
    for (int64_t query = 0; query < truth->rows; query++)
        for (int64_t i = 0; i < recall->depth; i++) {
            const int64_t id = truth->ids[query * truth->columns + i];
            if (id != RADDLE_NO_ID && cli_row_of(recall->id_rows, id) < 0)
                return cli_fail("%s: query %" PRId64 " has neighbour %" PRId64 ", but no vector of %s has that id",
                                path, query, id, recall->problem->base.path);
        }
    return CLI_OK;
}

void cli_recall_restart(cli_recall *recall, int64_t k) {
    recall->has_ranks = k > 0;
    recall->depth = k > 0 ? cli_min(k, recall->truth.columns) : recall->truth.columns;
    recall->found = recall->wanted = 0;
}

static cli_outcome start(cli_recall *recall, int64_t k) {
    const cli_problem *problem = recall->problem;
    cli_recall_restart(recall, k);
    raddle_index_info info;
    if (cli_exists(problem->saved)) CLI_TRY(cli_collection_describe(problem->saved, &info));
    recall->sees_ties = !cli_exists(problem->saved) || cli_has_true_distances(&info);
    recall->query = cli_allocate(2, problem->base.vectors.columns, sizeof(double), "two vectors");
    if (!recall->query) return CLI_FAILED;
    recall->vector = recall->query + problem->base.vectors.columns;
    return CLI_OK;
}

cli_outcome cli_recall_open(const char *path, const cli_problem *problem, const cli_id_rows *id_rows, int64_t k,
                            cli_recall *out) {
    *out = (cli_recall){.problem = problem, .id_rows = id_rows};
    CLI_TRY(cli_ids_read(path, &out->truth));
    CLI_TRY(start(out, k));
    return check_truth(path, out);
}

cli_outcome cli_recall_of(const cli_answers *exact, const cli_problem *problem, const cli_id_rows *id_rows,
                          cli_recall *out) {
    int64_t *ids = cli_allocate(exact->count, exact->k, sizeof *ids, "the true neighbours");
    *out = (cli_recall){.problem = problem, .id_rows = id_rows, .truth = {ids, exact->count, exact->k}};
    if (!ids) return CLI_FAILED;
    memcpy(ids, exact->ids, (size_t)(exact->count * exact->k) * sizeof *ids);
    return start(out, exact->k);
}

static cli_outcome load_row(const raddle_array *array, int64_t row, double *values) {
    const raddle_array from = cli_rows(array, row, 1), to = raddle_host_array(values, RADDLE_F64, 1, array->columns);
    return cli_library(raddle_array_convert(&from, &to));
}

/* A distance in double precision, and how far one computed in single precision may plausibly be from it. */
typedef struct {
    double value, slack;
} distance;

static double differing_bits(const double *query, const double *vector, int64_t bytes) {
    int64_t bits = 0;
    for (int64_t j = 0; j < bytes; j++) bits += __builtin_popcount((unsigned)query[j] ^ (unsigned)vector[j]);
    return (double)bits;
}

static cli_outcome measure(const cli_recall *recall, int64_t id, distance *out) {
    const raddle_array *base = &recall->problem->base.vectors;
    CLI_TRY(load_row(base, cli_row_of(recall->id_rows, id), recall->vector));
    if (recall->problem->metric == RADDLE_HAMMING) {
        *out = (distance){differing_bits(recall->query, recall->vector, base->columns), 0};
        return CLI_OK;
    }
    double squares = 0, product = 0, product_size = 0, query_norm = 0, vector_norm = 0;
    for (int64_t j = 0; j < base->columns; j++) {
        const double q = recall->query[j], x = recall->vector[j];
        squares += (q - x) * (q - x);
        product += q * x;
        product_size += fabs(q * x);
        query_norm += q * q;
        vector_norm += x * x;
    }
    const double norms = sqrt(query_norm) * sqrt(vector_norm);
    if (recall->problem->metric == RADDLE_L2) *out = (distance){squares, ROUNDING * squares};
    else if (recall->problem->metric == RADDLE_INNER_PRODUCT) *out = (distance){product, ROUNDING * product_size};
    else *out = (distance){norms > 0 ? product / norms : 0, ROUNDING};
    return CLI_OK;
}

static cli_outcome count_ties(const cli_recall *recall, const int64_t *ids, int64_t count, distance last,
                              int64_t *ties) {
    *ties = 0;
    for (int64_t i = 0; i < count; i++) {
        distance own;
        CLI_TRY(measure(recall, ids[i], &own));
        *ties += fabs(own.value - last.value) <= own.slack + last.slack;
    }
    return CLI_OK;
}

static bool ties_in_index(const cli_recall *recall, float one, float last) {
    const double slack = 2 * ROUNDING * (recall->problem->metric == RADDLE_COSINE ? 1 : fabsf(last));
    return isfinite(last) && fabs((double)one - last) <= slack;
}

/* If the farthest true neighbour was found, and is nearer than the last result, then so are all that were missed. */
static bool may_have_ties(const cli_recall *recall, int64_t query, cli_hits hits) {
    const int64_t farthest = recall->truth.ids[query * recall->truth.columns + recall->depth - 1];
    for (int64_t i = 0; i < hits.count; i++)
        if (hits.ids[i] == farthest) return ties_in_index(recall, hits.distances[i], hits.distances[hits.count - 1]);
    return true;
}

/* A saved index is asked for the distances of the ids, since it may lack some of them. */
static cli_outcome count_saved_ties(const cli_recall *recall, int64_t query, const cli_ids *ids, float last,
                                    int64_t *ties) {
    const cli_problem *problem = recall->problem;
    const raddle_id_set only = {.size = sizeof only, .kind = RADDLE_ID_LIST, .data = ids->ids, .count = ids->columns};
    const cli_question question = {.k = ids->columns, .filter = &only};
    cli_answers answers = {0};
    const cli_outcome outcome =
        cli_ask_collection(problem->saved, &question, &problem->queries.vectors, query, 1, NULL, &answers);
    const cli_hits hits = outcome == CLI_OK ? cli_hits_of(&answers, query) : (cli_hits){0};
    *ties = 0;
    for (int64_t i = 0; i < hits.count; i++) *ties += ties_in_index(recall, hits.distances[i], last);
    cli_answers_free(&answers);
    return cli_interrupted() ? CLI_FAILED : outcome;
}

/* A missed neighbour is made good by an unexpected result, if both are as far away as the last result. */
static cli_outcome forgive_ties(cli_recall *recall, int64_t query, cli_hits hits, const cli_ids *missed,
                                const cli_ids *unexpected) {
    const int64_t end = hits.count - 1;
    int64_t missed_ties, unexpected_ties = 0;
    if (cli_exists(recall->problem->saved)) {
        if (!recall->sees_ties || !may_have_ties(recall, query, hits)) return CLI_OK;
        CLI_TRY(count_saved_ties(recall, query, missed, hits.distances[end], &missed_ties));
        if (missed_ties) CLI_TRY(count_saved_ties(recall, query, unexpected, hits.distances[end], &unexpected_ties));
    } else {
        distance last;
        CLI_TRY(load_row(&recall->problem->queries.vectors, query, recall->query));
        CLI_TRY(measure(recall, hits.ids[end], &last));
        CLI_TRY(count_ties(recall, missed->ids, missed->columns, last, &missed_ties));
        if (missed_ties) CLI_TRY(count_ties(recall, unexpected->ids, unexpected->columns, last, &unexpected_ties));
    }
    recall->found += cli_min(missed_ties, unexpected_ties);
    return CLI_OK;
}

static int by_value(const void *first, const void *second) {
    const int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

/* One row of ids, sorted and without padding, in `memory`. */
static cli_ids sorted_copy(const int64_t *ids, int64_t count, int64_t *memory) {
    cli_ids copy = {memory, 1, 0};
    for (int64_t i = 0; i < count; i++)
        if (ids[i] != RADDLE_NO_ID) memory[copy.columns++] = ids[i];
    qsort(memory, (size_t)copy.columns, sizeof *memory, by_value);
    return copy;
}

/* Leaves in each sorted row what the other lacks. */
static void remove_common(cli_ids *a, cli_ids *b) {
    const int64_t a_count = a->columns, b_count = b->columns;
    a->columns = b->columns = 0;
    for (int64_t i = 0, j = 0; i < a_count || j < b_count;)
        if (j == b_count || (i < a_count && a->ids[i] < b->ids[j])) a->ids[a->columns++] = a->ids[i++];
        else if (i == a_count || b->ids[j] < a->ids[i]) b->ids[b->columns++] = b->ids[j++];
        else i++, j++;
}

cli_outcome cli_recall_add(cli_recall *recall, int64_t query, cli_hits hits) {
    if (recall->has_ranks) hits.count = cli_min(hits.count, recall->depth);
    int64_t *memory = cli_allocate(recall->depth + hits.count, 1, sizeof *memory, "one query's neighbours");
    if (!memory) return CLI_FAILED;
    cli_ids missed = sorted_copy(recall->truth.ids + query * recall->truth.columns, recall->depth, memory);
    cli_ids unexpected = sorted_copy(hits.ids, hits.count, memory + recall->depth);
    const int64_t wanted = missed.columns;
    remove_common(&missed, &unexpected);
    recall->wanted += wanted;
    recall->found += wanted - missed.columns;
    const cli_outcome outcome =
        missed.columns > 0 && unexpected.columns > 0 ? forgive_ties(recall, query, hits, &missed, &unexpected) : CLI_OK;
    free(memory);
    return outcome;
}

double cli_recall_share(const cli_recall *recall) {
    return recall->wanted ? (double)recall->found / (double)recall->wanted : 1;
}

void cli_recall_close(cli_recall *recall) {
    free(recall->truth.ids);
    free(recall->query);
    *recall = (cli_recall){0};
}
