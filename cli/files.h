/* Vector files, as commands read and write them. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "command.h"

/* --header and --labels, which cli_file_open follows. */
extern const cli_option cli_text_options[];

/* The names of the parts from RADDLE_PART_BASE on, and then NULL. */
extern const char *const cli_part_names[];

/* All zeros is a closed one. */
typedef struct {
    const char *path;
    raddle_vector_file *handle;
    raddle_vector_file_info info;
    raddle_array vectors;
    void *converted; /* the vectors' memory, if it is not the file's */
} cli_file;

/* With a NULL `call`, the text options do not apply. */
cli_outcome cli_file_open(const cli_call *call, const char *path, raddle_file_part part, cli_file *out);
void cli_file_close(cli_file *file);

/* Makes the vectors u8, as binary vectors are. Those of i8 keep their bits. */
cli_outcome cli_file_to_bytes(cli_file *file);

/* Every value in a file, row after row, as ids. Release `ids` with free. */
typedef struct {
    int64_t *ids;
    int64_t rows, columns;
} cli_ids;
cli_outcome cli_ids_read(const char *path, cli_ids *out);

/* Fails if `path` is one of the `count` others, which may be NULL. */
cli_outcome cli_check_distinct(const char *path, const char *const *others, int count);

/* For before the work: the same, or if vectors cannot be written to `path`, which may be NULL. */
cli_outcome cli_check_output(const char *path, const char *const *others, int count);

/* ".gz" and the like. It accepts NULL. */
bool cli_is_compression_ending(const char *ending);

/* Whether the name's ending is that of a format of vectors. It tries the name, so it is for outputs. */
bool cli_names_vectors(const char *path);

cli_outcome cli_file_write(const char *path, const raddle_array *vectors, const char *const *labels);

/* A view of some rows. */
raddle_array cli_rows(const raddle_array *array, int64_t first, int64_t count);

#endif
