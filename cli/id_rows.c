#include "id_rows.h"

static int by_id_then_row(const void *first, const void *second) {
    const cli_id_row *a = first, *b = second;
    if (a->id != b->id) return a->id < b->id ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

cli_outcome cli_id_rows_make(const int64_t *ids, int64_t rows, cli_id_rows *out) {
    *out = (cli_id_rows){.rows = rows};
    if (!ids) return CLI_OK;
    out->sorted = cli_allocate(rows, 1, sizeof *out->sorted, "the table of ids");
    if (!out->sorted) return CLI_FAILED;
    for (int64_t row = 0; row < rows; row++) out->sorted[row] = (cli_id_row){ids[row], row};
    qsort(out->sorted, (size_t)rows, sizeof *out->sorted, by_id_then_row);
    return CLI_OK;
}

int64_t cli_row_of(const cli_id_rows *table, int64_t id) {
    if (!table->sorted) return id >= 0 && id < table->rows ? id : -1;
    int64_t low = 0;
    for (int64_t high = table->rows; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (table->sorted[middle].id < id) low = middle + 1;
        else high = middle;
    }
    return low < table->rows && table->sorted[low].id == id ? table->sorted[low].row : -1;
}
