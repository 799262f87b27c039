/* Ids or distances gathered for a file: a row for each query, padded to one length. */
#ifndef CLI_RESULT_FILE_H
#define CLI_RESULT_FILE_H

#include "answers.h"

typedef struct {
    const char *path; /* NULL if none was asked for; the functions then do nothing */
    raddle_array array;
    union {
        int64_t id;
        float distance;
    } padding;
} cli_result_file;

/* `type` is i64 for ids and f32 for distances. Rows start `columns` long, and grow to fit the longest. */
cli_outcome cli_result_file_start(cli_result_file *file, raddle_type type, raddle_metric metric, int64_t queries,
                                  int64_t columns);
cli_outcome cli_result_file_add(cli_result_file *file, const cli_answers *answers);
cli_outcome cli_result_file_write(const cli_result_file *file);
void cli_result_file_free(cli_result_file *file);

#endif
