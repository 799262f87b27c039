/* From an id back to the row of the base that has it. */
#ifndef CLI_ID_ROWS_H
#define CLI_ID_ROWS_H

#include "outcome.h"

typedef struct {
    int64_t id, row;
} cli_id_row;

typedef struct {
    cli_id_row *sorted; /* NULL where ids are row numbers; release with free */
    int64_t rows;
} cli_id_rows;

/* `ids` has one for each row, or is NULL. */
cli_outcome cli_id_rows_make(const int64_t *ids, int64_t rows, cli_id_rows *out);

/* The first row with the id; -1 if there is none. */
int64_t cli_row_of(const cli_id_rows *table, int64_t id);

#endif
