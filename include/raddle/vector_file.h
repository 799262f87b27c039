/* Files of vectors, one a row. docs/files.md lists the formats. */
#ifndef RADDLE_VECTOR_FILE_H
#define RADDLE_VECTOR_FILE_H

#include <raddle/array.h>

typedef struct raddle_vector_file raddle_vector_file;

/* Which array to take from a file that holds several, as ann-benchmarks' HDF5 and big-ann's truth files do.
 * A file with one array gives it for every part. A one-dimensional array is a column, but as queries it is one row. */
typedef enum {
    RADDLE_PART_DEFAULT = 0, /* the first of the others that the file has */
    RADDLE_PART_BASE = 1,
    RADDLE_PART_QUERIES = 2,
    RADDLE_PART_NEIGHBOURS = 3,
    RADDLE_PART_DISTANCES = 4,
    RADDLE_PART_MAX_ENUM = 0x7fffffff
} raddle_file_part;

/* Whether a text file has a row of column names. */
typedef enum {
    RADDLE_HEADER_DETECT = 0,
    RADDLE_HEADER_YES = 1,
    RADDLE_HEADER_NO = 2,
    RADDLE_HEADER_MAX_ENUM = 0x7fffffff
} raddle_file_header;

typedef struct {
    uint32_t size;
    raddle_file_part part;
    raddle_file_header header;
    uint32_t reserved;         /* must be 0 */
    const char *label_columns; /* a text file's columns that are no part of the vector, from 1: "1", "1,4" or "none" */
    /* For processes that divide a file: rows are checked only in this one's share, from 0, of so many equal ones. */
    uint32_t share, shares;
} raddle_vector_file_options;

/* Owned by the file and valid until it is closed. The library may add fields at the end. */
typedef struct {
    const raddle_array *vectors; /* read-only; for an uncompressed binary file, a view of its mapping */
    const char *format;          /* "npy", "fvecs", "text" and so on */
    const char *layout;          /* for people: how a text file was understood; else empty */
    const char *const *labels;   /* one for each row, from a text file's columns of labels; else NULL */
    const char *metric;          /* "l2", "ip", "cosine" or the file's own word, if it names one; else NULL */
    uint32_t parts;              /* bit p is set if the file has part p; 0 if it has one array only */
} raddle_vector_file_info;

RADDLE_API raddle_status raddle_vector_file_open(const char *path, const raddle_vector_file_options *options,
                                                 raddle_vector_file **out);
RADDLE_API void raddle_vector_file_close(raddle_vector_file *file);
RADDLE_API const raddle_vector_file_info *raddle_vector_file_describe(const raddle_vector_file *file);

typedef struct {
    uint32_t size;
    uint32_t check_only; /* non-zero: write nothing, but fail now if the name or the folder will not do */
    raddle_progress_fn progress;
    void *progress_context;
    const char *const *labels; /* one for each row; a format that is not text refuses them */
} raddle_vector_write_options;

/* Writes the format that the name's ending asks for. Fractions are rounded to the format's type; a value out of its
 * range, or an integer that it cannot hold exactly, is an error. A failure leaves any old file at `path` whole. */
RADDLE_API raddle_status raddle_vector_file_write(const char *path, const raddle_array *vectors,
                                                  const raddle_vector_write_options *options);

#endif
