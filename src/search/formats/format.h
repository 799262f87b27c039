/* What the readers and writers of vector files share. */
#ifndef RD_SEARCH_FORMATS_FORMAT_H
#define RD_SEARCH_FORMATS_FORMAT_H

#include <raddle/vector_file.h>

#include "base/error.h"
#include "io/file.h"
#include "io/output.h"

struct raddle_vector_file {
    raddle_vector_file_info info;
    raddle_array vectors;
    rd_bytes bytes; /* the content, decompressed; released after reading if the vectors are in `values` */
    void *values;
    const char **labels;
    char *label_text;
    char metric[48], layout[160];
};

typedef struct {
    const char *path;
    raddle_vector_file_options options;
    raddle_type type; /* what the name's ending says, for formats that do not say it themselves */
    raddle_vector_file *file;
} rd_reading;

typedef struct {
    const char *path;
    raddle_vector_write_options options;
    raddle_array vectors;
    raddle_type type; /* to write them as */
    rd_output *output;
} rd_writing;

/* Fails with a message that begins with the file's name. */
#define rd_bad_file(reading, format, ...) rd_fail(RADDLE_BAD_FILE, "%s: " format, (reading)->path, __VA_ARGS__)

bool rd_npy_recognise(const rd_bytes *bytes);
raddle_status rd_npy_read(const rd_reading *reading);
raddle_status rd_npy_write(const rd_writing *writing);

raddle_status rd_vecs_read(const rd_reading *reading);
raddle_status rd_vecs_write(const rd_writing *writing);

raddle_status rd_bin_read(const rd_reading *reading);
raddle_status rd_bin_write(const rd_writing *writing);
bool rd_truth_recognise(const rd_bytes *bytes);
raddle_status rd_truth_read(const rd_reading *reading);

bool rd_idx_recognise(const rd_bytes *bytes);
raddle_status rd_idx_read(const rd_reading *reading);
raddle_status rd_idx_write(const rd_writing *writing);

raddle_status rd_hdf5_read(const rd_reading *reading);
raddle_status rd_hdf5_write(const rd_writing *writing);
raddle_status rd_hdf5_check(const char *path); /* fails in a build without libhdf5 */

raddle_status rd_text_read(const rd_reading *reading);
raddle_status rd_text_write(const rd_writing *writing);

#endif
