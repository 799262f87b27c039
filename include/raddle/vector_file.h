/* Files of vectors, one a row. docs/files.md lists the formats. */
#ifndef RADDLE_VECTOR_FILE_H
#define RADDLE_VECTOR_FILE_H

#include <raddle/array.h>

typedef struct raddle_vector_file raddle_vector_file;

/* Which array to take from a file that holds several, as ann-benchmarks' HDF5 and big-ann's truth files do.
 * A file with one array gives it for every part. */
typedef enum {
    RADDLE_PART_BASE = 0,
    RADDLE_PART_QUERIES = 1,
    RADDLE_PART_NEIGHBOURS = 2,
    RADDLE_PART_DISTANCES = 3
} raddle_file_part;

typedef struct {
    uint32_t size;
    raddle_file_part part;
} raddle_vector_file_options;

/* Owned by the file and valid until it is closed. The library may add fields at the end. */
typedef struct {
    const raddle_array *vectors; /* read-only; for an uncompressed binary file, a view of its mapping */
    const char *format;          /* "npy", "fvecs", "csv" and so on */
    const char *const *labels;   /* one for each row, from a text file's column of labels; else NULL */
    const char *metric;          /* "l2", "ip", "cosine" or the file's own word, if it names one; else NULL */
} raddle_vector_file_info;

RADDLE_API raddle_status raddle_vector_file_open(const char *path, const raddle_vector_file_options *options,
                                                 raddle_vector_file **out);
RADDLE_API void raddle_vector_file_close(raddle_vector_file *file);
RADDLE_API const raddle_vector_file_info *raddle_vector_file_describe(const raddle_vector_file *file);

typedef struct {
    uint32_t size;
    uint32_t reserved;
    const char *const *labels; /* one for each row; only text formats can hold them */
} raddle_vector_write_options;

/* Writes the format that the name's ending asks for, converting as raddle_array_convert does.
 * A failure leaves any old file at `path` whole. */
RADDLE_API raddle_status raddle_vector_file_write(const char *path, const raddle_array *vectors,
                                                  const raddle_vector_write_options *options);

#endif
