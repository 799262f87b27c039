#include "files.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "progress.h"
#include "saved.h"
#include "team.h"

const cli_option cli_text_options[] = {
    {"header", 0, "yes|no", "whether text files have column names (default: found from the text)"},
    {"labels", 0, "COLUMNS",
     "the vectors' columns of labels, from 1: such as 1 or 1,4 or none (default: found likewise)"},
    {0}};

const char *const cli_part_names[] = {"base", "queries", "neighbours", "distances", NULL};

cli_outcome cli_file_open(const cli_call *call, const char *path, raddle_file_part part, cli_file *out) {
    *out = (cli_file){.path = path};
    if (cli_is_saved(path))
        return cli_fail("%s: a file of vectors is needed here, not a saved %s", path,
                        raddle_is_graph_file(path) ? "graph" : "index");
    raddle_vector_file_options options = {.size = sizeof options, .part = part};
    if (call) {
        int answer = -1;
        CLI_TRY(cli_choice(call, "header", (const char *const[]){"yes", "no", NULL}, &answer));
        options.header = (raddle_file_header)(RADDLE_HEADER_YES + answer);
        options.label_columns = cli_value(call, "labels");
        options.share = (uint32_t)cli_rank(), options.shares = (uint32_t)cli_ranks();
    }
    const raddle_status status = raddle_vector_file_open(path, &options, &out->handle);
    if (status == RADDLE_INVALID) return cli_misuse("%s", raddle_last_error());
    CLI_TRY(cli_library(status));
    out->info = *raddle_vector_file_describe(out->handle);
    out->vectors = *out->info.vectors;
    return CLI_OK;
}

void cli_file_close(cli_file *file) {
    raddle_vector_file_close(file->handle);
    free(file->converted);
    *file = (cli_file){0};
}

cli_outcome cli_file_to_bytes(cli_file *file) {
    if (file->vectors.type == RADDLE_I8) file->vectors.type = RADDLE_U8;
    if (file->vectors.type == RADDLE_U8) return CLI_OK;
    const raddle_array given = file->vectors;
    CLI_TRY(cli_new_array(RADDLE_U8, given.rows, given.columns, "the binary vectors", &file->vectors));
    file->converted = file->vectors.data;
    if (raddle_array_convert(&given, &file->vectors) == RADDLE_OK) return CLI_OK;
    return cli_fail("%s: for the Hamming distance, each value must be a byte of bits: %s", file->path,
                    raddle_last_error());
}

static cli_outcome copy_ids(const cli_file *file, cli_ids *out) {
    *out = (cli_ids){cli_allocate(file->vectors.rows, file->vectors.columns, sizeof(int64_t), "the ids"),
                     file->vectors.rows, file->vectors.columns};
    if (!out->ids) return CLI_FAILED;
    const raddle_array ids = raddle_host_array(out->ids, RADDLE_I64, out->rows, out->columns);
    if (raddle_array_convert(&file->vectors, &ids) == RADDLE_OK) return CLI_OK;
    return cli_fail("%s: ids must be whole numbers: %s", file->path, raddle_last_error());
}

cli_outcome cli_ids_read(const char *path, cli_ids *out) {
    *out = (cli_ids){0};
    struct stat about;
    if (stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size == 0) return CLI_OK; /* a list of none */
    cli_file file;
    CLI_TRY(cli_file_open(NULL, path, RADDLE_PART_NEIGHBOURS, &file));
    const cli_outcome outcome = copy_ids(&file, out);
    cli_file_close(&file);
    return outcome;
}

static bool is_same_file(const char *first, const char *second) {
    struct stat a, b;
    if (stat(first, &a) || stat(second, &b)) return strcmp(first, second) == 0;
    return S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

cli_outcome cli_check_distinct(const char *path, const char *const *others, int count) {
    for (int i = 0; i < count; i++)
        if (others[i] && is_same_file(path, others[i]))
            return cli_misuse("writing %s would replace another of this command's files", path);
    return CLI_OK;
}

cli_outcome cli_check_output(const char *path, const char *const *others, int count) {
    if (!path) return CLI_OK;
    CLI_TRY(cli_check_distinct(path, others, count));
    const raddle_array none = raddle_host_array(NULL, RADDLE_F32, 0, 1);
    const raddle_vector_write_options options = {.size = sizeof options, .check_only = true};
    return cli_library(raddle_vector_file_write(path, &none, &options));
}

bool cli_is_compression_ending(const char *ending) {
    static const char *const endings[] = {".gz", ".xz", ".zst", ".bz2"};
    for (int i = 0; ending && i < CLI_COUNT(endings); i++)
        if (strcasecmp(ending, endings[i]) == 0) return true;
    return false;
}

bool cli_names_vectors(const char *path) {
    const raddle_array none = raddle_host_array(NULL, RADDLE_F32, 0, 1);
    const raddle_vector_write_options options = {.size = sizeof options, .check_only = true};
    return raddle_vector_file_write(path, &none, &options) != RADDLE_INVALID;
}

cli_outcome cli_file_write(const char *path, const raddle_array *vectors, const char *const *labels) {
    const raddle_vector_write_options options = {.size = sizeof options, .progress = cli_progress, .labels = labels};
    cli_progress_begin("writing");
    const raddle_status status = raddle_vector_file_write(path, vectors, &options);
    cli_progress_end();
    return cli_library(status);
}

raddle_array cli_rows(const raddle_array *array, int64_t first, int64_t count) {
    raddle_array rows = *array;
    if (rows.row_bytes == 0) rows.row_bytes = rows.columns * raddle_type_bytes(rows.type);
    if (first > 0) rows.data = (char *)rows.data + first * rows.row_bytes;
    rows.rows = count;
    return rows;
}
