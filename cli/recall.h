/* Recall: the share of the true neighbours that a search found. A true neighbour that lost its place to another vector
 * at the same distance counts as found. */
#ifndef CLI_RECALL_H
#define CLI_RECALL_H

#include "answers.h"
#include "id_rows.h"
#include "problem.h"

typedef struct {
    const cli_problem *problem;
    const cli_id_rows *id_rows;
    cli_ids truth;
    int64_t depth;  /* how many of each query's true neighbours count */
    bool has_ranks; /* so only as many results count; within a radius, all do */
    bool sees_ties; /* it has the vectors, or an index with their true distances */
    int64_t found, wanted;
    double *query, *vector;
} cli_recall;

/* `k` is 0 for a search within a radius. Close it even if this fails. */
cli_outcome cli_recall_open(const char *path, const cli_problem *problem, const cli_id_rows *id_rows, int64_t k,
                            cli_recall *out);

/* The same, with the results of an exact search as the truth. */
cli_outcome cli_recall_of(const cli_answers *exact, const cli_problem *problem, const cli_id_rows *id_rows,
                          cli_recall *out);

/* Starts counting again, for a search of the `k` nearest. */
void cli_recall_restart(cli_recall *recall, int64_t k);

cli_outcome cli_recall_add(cli_recall *recall, int64_t query, cli_hits hits);
double cli_recall_share(const cli_recall *recall);
void cli_recall_close(cli_recall *recall);

#endif
