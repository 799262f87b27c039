/* Telling graph files apart, and opening one. */
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/float_mode.h"
#include "base/sizes.h"
#include "device/device.h"
#include "graph/formats/format.h"
#include "io/container.h"

#define SAMPLE_BYTES RD_MIB

static const rd_graph_format *const formats[] = {&rd_container_format,     &rd_metis_format,     &rd_dimacs_format,
                                                 &rd_matrix_market_format, &rd_edge_list_format, &rd_ecl_format,
                                                 &rd_gap_format,           &rd_pannotia_format};

const rd_graph_format *rd_format_of_graph_name(const char *path) {
    for (int i = 0; i < RD_COUNT(formats); i++)
        for (const char *const *ending = formats[i]->endings; *ending; ending++)
            if (rd_name_ends_with(path, *ending)) return formats[i];
    return NULL;
}

static raddle_status format_asked_for(const char *word, const rd_graph_format **out) {
    char ending[64];
    (void)snprintf(ending, sizeof ending, ".%s", word);
    *out = rd_format_of_graph_name(ending);
    if (*out) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "\"%s\" is no format; it must be an ending: " RD_GRAPH_ENDINGS, word);
}

static bool is_container(const rd_bytes *bytes) {
    const size_t length = sizeof RADDLE_SAVED_FILE_MAGIC - 1;
    return bytes->size >= (int64_t)length && memcmp(bytes->data, RADDLE_SAVED_FILE_MAGIC, length) == 0;
}

static raddle_status open_text(const char *path, rd_bytes *bytes, rd_input *input, const char **sample_end) {
    RD_TRY(rd_input_open(path, bytes, input));
    RD_TRY(rd_input_fill(input, SAMPLE_BYTES));
    const int64_t size = rd_min(input->end - input->at, SAMPLE_BYTES);
    *sample_end = input->at + size;
    if (size == 0) return rd_fail(RADDLE_BAD_FILE, "%s: it is empty", path);
    if (!memchr(input->at, 0, (size_t)rd_min(size, 4 * RD_KIB))) return RADDLE_OK;
    if (is_container(&(rd_bytes){input->at, size, false}))
        return rd_fail(RADDLE_BAD_FILE, "%s: a Raddle file must be decompressed to be opened", path);
    if (rd_name_ends_with(path, ".gr"))
        return rd_fail(RADDLE_BAD_FILE, "%s: it is binary, as Galois's graphs are; Raddle reads DIMACS text", path);
    return rd_fail(RADDLE_BAD_FILE,
                   "%s: it has zero bytes, so it is not text; a binary graph's name must end with .egr, .sg, .wsg or "
                   "row_mmap.bin",
                   path);
}

static const rd_graph_format *format_of_text(const char *at, const char *end) {
    if (rd_begins_matrix_market(at, end)) return &rd_matrix_market_format;
    return rd_begins_dimacs(at, end) ? &rd_dimacs_format : NULL;
}

static raddle_status choose_format(rd_graph_reader *reader, const rd_graph_format **out) {
    const char *path = reader->path, *sample_end;
    const bool is_asked = reader->options.format != NULL;
    const rd_graph_format *format = rd_format_of_graph_name(path);
    if (is_asked) RD_TRY(format_asked_for(reader->options.format, &format));
    RD_TRY(rd_file_map(path, &reader->bytes));
    if (!is_asked && is_container(&reader->bytes)) format = &rd_container_format;
    if (!format || format->is_text) {
        RD_TRY(open_text(path, &reader->bytes, &reader->input, &sample_end));
        const rd_graph_format *seeming = is_asked ? NULL : format_of_text(reader->input.at, sample_end);
        if (seeming) format = seeming;
    } else if (format != &rd_container_format) /* a first count can equal a magic number, so the name decides */
        RD_TRY(rd_decompress(path, rd_compression_of_name(path), &reader->bytes));
    *out = format ? format : &rd_edge_list_format;
    return RADDLE_OK;
}

static raddle_status read_graph(rd_graph_reader *reader) {
    const raddle_graph_options *options = &reader->options;
    const rd_graph_format *format;
    if (options->columns) return rd_fail(RADDLE_INVALID, "columns is for arrays; a file says how many it has");
    RD_TRY(choose_format(reader, &format));
    if (format != &rd_edge_list_format && (options->fields || options->header || options->has_names))
        return rd_fail(RADDLE_INVALID, "%s: fields, a header and names are for edge lists, and its format is %s",
                       reader->path, format->name);
    reader->graph->info.format = format->name;
    reader->listing.labels.first_id = rd_max(format->first_id, 0);
    return format->read(reader);
}

raddle_status rd_build_read(rd_graph_reader *reader) {
    rd_input_close(&reader->input);
    rd_bytes_release(&reader->bytes);
    const rd_progress rest = rd_progress_part(&reader->progress, 0.7, 1);
    return rd_build_graph(reader->graph, &reader->listing, &reader->options, &rest);
}

raddle_status raddle_graph_open(raddle_device *device, const char *path, const raddle_graph_options *options,
                                raddle_graph **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(path);
    rd_graph_reader reader = {.path = path, .line = 1};
    RD_TRY(rd_read_graph_options(options, &reader.options));
    RD_TRY(rd_start_graph(device, &reader.graph));
    reader.progress = rd_progress_of(reader.options.progress, reader.options.progress_context);
    reader.pool = rd_device_pool(device);
    const uint64_t mode = rd_float_mode_enter();
    const raddle_status status = read_graph(&reader);
    rd_float_mode_leave(mode);
    rd_input_close(&reader.input);
    rd_bytes_release(&reader.bytes);
    rd_listing_free(&reader.listing);
    return rd_finish_graph(reader.graph, status, out);
}

static bool begins_as_graph(const char *path, rd_bytes *bytes) {
    if (is_container(bytes))
        return bytes->size >= (int64_t)sizeof(rd_container_header) &&
               memcmp(bytes->data + offsetof(rd_container_header, kind), "graph", sizeof "graph") == 0;
    rd_input input;
    const char *end;
    const bool is_graph = open_text(path, bytes, &input, &end) == RADDLE_OK &&
                          (format_of_text(input.at, end) || rd_begins_edge_list(input.at, end));
    rd_input_close(&input);
    return is_graph;
}

int raddle_is_graph_file(const char *path) {
    static const char *const shared_endings[] = {".raddle", ".txt", ".csv", ".tsv"};
    if (!path) return false;
    bool is_named = rd_format_of_graph_name(path) != NULL;
    for (int i = 0; i < RD_COUNT(shared_endings); i++) is_named &= !rd_name_ends_with(path, shared_endings[i]);
    if (is_named) return true;
    struct stat about;
    rd_bytes bytes;
    /* A look into a pipe would use up its bytes. */
    if (stat(path, &about) || !S_ISREG(about.st_mode) || rd_file_map(path, &bytes) != RADDLE_OK) return false;
    const bool is_graph = begins_as_graph(path, &bytes);
    rd_bytes_release(&bytes);
    return is_graph;
}
