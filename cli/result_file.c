#include "result_file.h"

#include <math.h>
#include <string.h>

#include "files.h"

static void fill_row(const cli_result_file *file, int64_t query, const void *values, int64_t count) {
    const int64_t size = raddle_type_bytes(file->array.type);
    char *row = cli_rows(&file->array, query, 1).data;
    if (count > 0) memcpy(row, values, (size_t)(count * size));
    for (int64_t j = count; j < file->array.columns; j++) memcpy(row + j * size, &file->padding, (size_t)size);
}

/* Makes the rows longer, keeping the first `filled` of them. */
static cli_outcome widen(cli_result_file *file, int64_t columns, int64_t filled) {
    const raddle_array old = file->array;
    void *data = cli_allocate(old.rows, columns, raddle_type_bytes(old.type), "the results for a file");
    if (!data) return CLI_FAILED;
    file->array = raddle_host_array(data, old.type, old.rows, columns);
    for (int64_t query = 0; query < filled; query++) fill_row(file, query, cli_rows(&old, query, 1).data, old.columns);
    free(old.data);
    return CLI_OK;
}

cli_outcome cli_result_file_start(cli_result_file *file, raddle_type type, raddle_metric metric, int64_t queries,
                                  int64_t columns) {
    if (!file->path) return CLI_OK;
    if (type == RADDLE_I64) file->padding.id = RADDLE_NO_ID;
    else file->padding.distance = metric == RADDLE_L2 || metric == RADDLE_HAMMING ? INFINITY : -INFINITY;
    file->array = raddle_host_array(NULL, type, queries, 0);
    return widen(file, columns, 0);
}

cli_outcome cli_result_file_add(cli_result_file *file, const cli_answers *answers) {
    if (!file->path) return CLI_OK;
    const int64_t end = answers->first + answers->count;
    int64_t longest = 0;
    for (int64_t query = answers->first; query < end; query++)
        longest = cli_max(longest, cli_hits_of(answers, query).count);
    if (longest > file->array.columns) CLI_TRY(widen(file, longest, answers->first));
    for (int64_t query = answers->first; query < end; query++) {
        const cli_hits hits = cli_hits_of(answers, query);
        fill_row(file, query, file->array.type == RADDLE_I64 ? (const void *)hits.ids : hits.distances, hits.count);
    }
    return CLI_OK;
}

cli_outcome cli_result_file_write(const cli_result_file *file) {
    return file->path ? cli_file_write(file->path, &file->array, NULL) : CLI_OK;
}

void cli_result_file_free(cli_result_file *file) {
    free(file->array.data);
    *file = (cli_result_file){0};
}
