/* The public calls: choosing a format, by the file's name or else its content. */
#include <string.h>

#include "base/array.h"
#include "base/float_mode.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "io/compression.h"
#include "search/formats/format.h"

#define ENDINGS ".npy, .fvecs, .ivecs, .bvecs, .fbin, .f16bin, .u8bin, .i8bin, .ibin, .hdf5, .idx, .csv, .tsv or .txt"

enum { ANY_TYPE = -1 };

typedef struct {
    const char *ending, *name;
    int type; /* the raddle_type that the ending stands for */
    raddle_status (*read)(const rd_reading *);
    raddle_status (*write)(const rd_writing *);
} format;

static const format formats[] = {{".npy", "npy", ANY_TYPE, rd_npy_read, rd_npy_write},
                                 {".fvecs", "fvecs", RADDLE_F32, rd_vecs_read, rd_vecs_write},
                                 {".ivecs", "ivecs", RADDLE_I32, rd_vecs_read, rd_vecs_write},
                                 {".bvecs", "bvecs", RADDLE_U8, rd_vecs_read, rd_vecs_write},
                                 {".fbin", "fbin", RADDLE_F32, rd_bin_read, rd_bin_write},
                                 {".f16bin", "f16bin", RADDLE_F16, rd_bin_read, rd_bin_write},
                                 {".u8bin", "u8bin", RADDLE_U8, rd_bin_read, rd_bin_write},
                                 {".i8bin", "i8bin", RADDLE_I8, rd_bin_read, rd_bin_write},
                                 {".ibin", "ibin", RADDLE_I32, rd_bin_read, rd_bin_write},
                                 {".hdf5", "hdf5", ANY_TYPE, rd_hdf5_read, rd_hdf5_write},
                                 {".h5", "hdf5", ANY_TYPE, rd_hdf5_read, rd_hdf5_write},
                                 {".idx", "idx", ANY_TYPE, rd_idx_read, rd_idx_write},
                                 {"-ubyte", "idx", RADDLE_U8, rd_idx_read, rd_idx_write},
                                 {".csv", "text", ANY_TYPE, rd_text_read, rd_text_write},
                                 {".tsv", "text", ANY_TYPE, rd_text_read, rd_text_write},
                                 {".txt", "text", ANY_TYPE, rd_text_read, rd_text_write}};

static const format truth = {"", "big-ann truth", ANY_TYPE, rd_truth_read, NULL};

static const format *format_of_name(const char *path) {
    for (int i = 0; i < RD_COUNT(formats); i++)
        if (rd_name_ends_with(path, formats[i].ending)) return &formats[i];
    return NULL;
}

static const format *format_of_content(const rd_bytes *bytes) {
    if (rd_npy_recognise(bytes)) return format_of_name(".npy");
    if (bytes->size >= 4 && memcmp(bytes->data, "\x89HDF", 4) == 0) return format_of_name(".hdf5");
    if (rd_truth_recognise(bytes)) return &truth;
    if (rd_idx_recognise(bytes)) return format_of_name(".idx");
    const bool utf16 = bytes->size >= 2 && (!memcmp(bytes->data, "\xff\xfe", 2) || !memcmp(bytes->data, "\xfe\xff", 2));
    return utf16 || !memchr(bytes->data, 0, (size_t)rd_min(bytes->size, RD_KIB)) ? format_of_name(".txt") : NULL;
}

/* These begin with a count, which may equal a compression's magic number: only their name says if they are. */
static bool lacks_magic(const format *named) {
    return named && (named->read == rd_vecs_read || named->read == rd_bin_read);
}

static raddle_status read_file(rd_reading *reading) {
    raddle_vector_file *file = reading->file;
    const char *path = reading->path;
    RD_TRY(rd_file_map(path, &file->bytes));
    const format *chosen = format_of_name(path);
    const rd_compression seeming = rd_compression_of_content(&file->bytes);
    const bool as_it_is = lacks_magic(chosen) && rd_compression_of_name(path) == RD_UNCOMPRESSED;
    if (!as_it_is) RD_TRY(rd_decompress(path, seeming, &file->bytes));
    if (file->bytes.size == 0) return rd_bad_file(reading, "%s", "it is empty");
    if (!chosen) chosen = format_of_content(&file->bytes);
    if (!chosen)
        return rd_bad_file(reading, "%s", "its format is unknown; Raddle reads files whose names end with " ENDINGS);

    file->info.format = chosen->name;
    reading->type = chosen->type == ANY_TYPE ? RADDLE_F32 : (raddle_type)chosen->type;
    const raddle_status status = chosen->read(reading);
    if (status == RADDLE_BAD_FILE && as_it_is && seeming != RD_UNCOMPRESSED)
        return rd_fail(status, "%s; if it is %s data, as it seems, add %s to its name", raddle_last_error(),
                       rd_compression_name(seeming), rd_compression_ending(seeming));
    if (file->values) rd_bytes_release(&file->bytes);
    return status;
}

raddle_status raddle_vector_file_open(const char *path, const raddle_vector_file_options *options,
                                      raddle_vector_file **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(path);
    rd_reading reading = {.path = path};
    RD_TRY(rd_read_sized(&reading.options, sizeof reading.options, options, "raddle_vector_file_options"));
    if ((unsigned)reading.options.part > RADDLE_PART_DISTANCES || (unsigned)reading.options.header > RADDLE_HEADER_NO ||
        reading.options.reserved)
        return rd_fail(RADDLE_INVALID, "raddle_vector_file_options has an unknown value in part, header or reserved");
    if (reading.options.share > 0 && reading.options.share >= reading.options.shares)
        return rd_fail(RADDLE_INVALID, "there is no share %" PRIu32 " of %" PRIu32, reading.options.share,
                       reading.options.shares);
    raddle_vector_file *file = reading.file = rd_allocate(1, sizeof *file);
    if (!file) return RADDLE_NO_MEMORY;
    file->info = (raddle_vector_file_info){.vectors = &file->vectors, .layout = file->layout};

    const uint64_t mode = rd_float_mode_enter();
    const raddle_status status = read_file(&reading);
    rd_float_mode_leave(mode);
    if (status == RADDLE_OK) *out = file;
    else raddle_vector_file_close(file);
    return status;
}

void raddle_vector_file_close(raddle_vector_file *file) {
    if (!file) return;
    rd_bytes_release(&file->bytes);
    free(file->values);
    free((void *)file->labels);
    free(file->label_text);
    free(file);
}

const raddle_vector_file_info *raddle_vector_file_describe(const raddle_vector_file *file) {
    return file ? &file->info : NULL;
}

raddle_status raddle_vector_file_write(const char *path, const raddle_array *vectors,
                                       const raddle_vector_write_options *options) {
    RD_REQUIRE_POINTER(path);
    rd_writing writing = {.path = path};
    RD_TRY(rd_read_sized(&writing.options, sizeof writing.options, options, "raddle_vector_write_options"));
    RD_TRY(rd_array_read(vectors, "vectors to write", &writing.vectors));
    if (writing.vectors.columns == 0) return rd_fail(RADDLE_INVALID, "%s: the vectors have 0 dimensions", path);
    const format *chosen = format_of_name(path);
    if (!chosen) return rd_fail(RADDLE_INVALID, "%s: the name must say the format, by ending with " ENDINGS, path);
    if (writing.options.labels && chosen->write != rd_text_write)
        return rd_fail(RADDLE_INVALID, "%s: only .csv, .tsv and .txt files can hold labels", path);
    if (chosen->write == rd_hdf5_write) RD_TRY(rd_hdf5_check(path));
    if (writing.options.check_only) return rd_output_check(path);

    writing.type = chosen->type == ANY_TYPE ? writing.vectors.type : (raddle_type)chosen->type;
    RD_TRY(rd_output_open(path, &writing.output));
    const uint64_t mode = rd_float_mode_enter();
    const raddle_status status = chosen->write(&writing);
    rd_float_mode_leave(mode);
    return rd_output_close(writing.output, status);
}
