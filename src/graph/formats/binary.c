/* Other programs' binary CSR: ECL's .egr, GAP's .sg and .wsg, and Pannotia's pair. None has a magic number, so each is
 * checked against its own size. */
#include <string.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "graph/formats/format.h"

static raddle_status count_at(const char *path, const rd_bytes *bytes, int64_t at, int size, int64_t *out) {
    if (bytes->size < at + size) return rd_fail(RADDLE_BAD_FILE, "%s: it is cut short, within its header", path);
    int32_t narrow;
    memcpy(&narrow, bytes->data + at, sizeof narrow);
    *out = narrow;
    if (size == 8) memcpy(out, bytes->data + at, sizeof *out);
    if (*out >= 0 && *out <= INT64_MAX / 64) return RADDLE_OK;
    return rd_fail(RADDLE_BAD_FILE, "%s: the count at byte %" PRId64 " cannot be %" PRId64, path, at, *out);
}

static raddle_status check_size(const char *path, const rd_bytes *bytes, int64_t expected) {
    if (bytes->size == expected) return RADDLE_OK;
    return rd_fail(RADDLE_BAD_FILE, "%s: it is %s: it has %" PRId64 " bytes, and its header implies %" PRId64, path,
                   bytes->size < expected ? "cut short, or of another format" : "too long", bytes->size, expected);
}

static raddle_array column_at(const rd_bytes *bytes, int64_t at, raddle_type type, int64_t rows, int64_t step) {
    return (raddle_array){sizeof(raddle_array), type, (char *)bytes->data + at, rows, 1, .row_bytes = step};
}

static raddle_status list_arcs(rd_graph_reader *reader, raddle_array offsets, raddle_array neighbours,
                               const raddle_array *weights) {
    rd_listing *listing = &reader->listing;
    listing->rows = listing->columns = offsets.rows - 1;
    raddle_status status = rd_check_vertices(listing->rows);
    if (status == RADDLE_OK)
        status = rd_arcs_of_ends(reader->pool, &neighbours, "neighbours", weights, listing->rows, &listing->arcs);
    rd_bytes_evict(&reader->bytes, 0, reader->bytes.size);
    if (status == RADDLE_OK) status = rd_arcs_add_offsets(&offsets, &listing->arcs);
    return status == RADDLE_INVALID ? rd_bad_graph(reader, "%s", raddle_last_error()) : status;
}

static raddle_status read_ecl(rd_graph_reader *reader) {
    const rd_bytes *bytes = &reader->bytes;
    int64_t vertices, arcs;
    RD_TRY(count_at(reader->path, bytes, 0, 4, &vertices));
    RD_TRY(count_at(reader->path, bytes, 4, 4, &arcs));
    const int64_t neighbours_at = 8 + 4 * (vertices + 1), weights_at = neighbours_at + 4 * arcs;
    const bool is_weighted = bytes->size > weights_at;
    RD_TRY(check_size(reader->path, bytes, weights_at + (is_weighted ? 4 * arcs : 0)));
    const raddle_array weights = column_at(bytes, weights_at, RADDLE_I32, arcs, 4);
    reader->listing.direction = RD_BOTH_WAYS_IF_PAIRED;
    RD_TRY(list_arcs(reader, column_at(bytes, 8, RADDLE_I32, vertices + 1, 4),
                     column_at(bytes, neighbours_at, RADDLE_I32, arcs, 4), is_weighted ? &weights : NULL));
    return rd_build_read(reader);
}

static raddle_status read_gap(rd_graph_reader *reader) {
    enum { HEADER_BYTES = 17 };
    const rd_bytes *bytes = &reader->bytes;
    int64_t vertices, arcs;
    RD_TRY(count_at(reader->path, bytes, 1, 8, &arcs));
    RD_TRY(count_at(reader->path, bytes, 9, 8, &vertices));
    const int is_directed = (unsigned char)bytes->data[0];
    if (is_directed > 1) return rd_bad_graph(reader, "its first byte is %d; in GAP's graphs it is 0 or 1", is_directed);
    const char *asked = reader->options.format;
    const bool is_weighted = asked ? rd_name_ends_with(asked, "wsg") : rd_name_ends_with(reader->path, ".wsg");
    const int64_t step = is_weighted ? 8 : 4, neighbours_at = HEADER_BYTES + 8 * (vertices + 1);
    RD_TRY(check_size(reader->path, bytes, HEADER_BYTES + (1 + is_directed) * (8 * (vertices + 1) + step * arcs)));
    const raddle_array weights = column_at(bytes, neighbours_at + (arcs ? 4 : 0), RADDLE_I32, arcs, step);
    reader->listing.direction = is_directed ? RD_ONE_WAY : RD_BOTH_WAYS_UNLESS;
    RD_TRY(list_arcs(reader, column_at(bytes, HEADER_BYTES, RADDLE_I64, vertices + 1, 8),
                     column_at(bytes, neighbours_at, RADDLE_I32, arcs, step), is_weighted ? &weights : NULL));
    return rd_build_read(reader);
}

/* The names of both of Pannotia's files, from either. Release them with free. */
typedef struct {
    char *rows, *columns;
} pair;

static raddle_status name_pair(const char *path, pair *out) {
    const char *tail = path + strlen(path) - strlen(rd_compression_ending(rd_compression_of_name(path)));
    const int stem = (int)(tail - path) - (int)strlen("row_mmap.bin");
    if (!rd_name_ends_with(path, "row_mmap.bin") && !rd_name_ends_with(path, "col_mmap.bin"))
        return rd_fail(RADDLE_INVALID, "%s: the names of Pannotia's files end with row_mmap.bin and col_mmap.bin",
                       path);
    const bool is_upper = path[stem] < 'a';
    out->rows = rd_format("%.*s%s%s", stem, path, is_upper ? "ROW" : "row", path + stem + 3);
    out->columns = rd_format("%.*s%s%s", stem, path, is_upper ? "COL" : "col", path + stem + 3);
    return out->rows && out->columns ? RADDLE_OK : RADDLE_NO_MEMORY;
}

/* A count, and then that many values and `more`. */
static raddle_status map_counted(const char *path, int64_t more, rd_bytes *bytes, raddle_array *out) {
    int64_t count;
    RD_TRY(rd_file_map(path, bytes));
    RD_TRY(rd_decompress(path, rd_compression_of_name(path), bytes));
    RD_TRY(count_at(path, bytes, 0, 4, &count));
    *out = column_at(bytes, 4, RADDLE_I32, count + more, 4);
    return check_size(path, bytes, 4 + 4 * (count + more));
}

static raddle_status read_pannotia(rd_graph_reader *reader) {
    pair names = {0};
    rd_bytes rows = {0};
    raddle_array offsets, neighbours;
    rd_bytes_release(&reader->bytes);
    raddle_status status = name_pair(reader->path, &names);
    if (status == RADDLE_OK) status = map_counted(names.rows, 1, &rows, &offsets);
    if (status == RADDLE_OK) status = map_counted(names.columns, 0, &reader->bytes, &neighbours);
    if (status == RADDLE_OK) status = list_arcs(reader, offsets, neighbours, NULL);
    rd_bytes_release(&rows);
    free(names.rows);
    free(names.columns);
    reader->listing.direction = RD_BOTH_WAYS_IF_PAIRED;
    return status == RADDLE_OK ? rd_build_read(reader) : status;
}

static raddle_status write_integer(const rd_graph_writer *writer, int64_t value, int size) {
    return rd_output_write(writer->output, &value, size); /* the low bytes come first */
}

static raddle_status write_offsets(const rd_graph_writer *writer, const rd_csr *csr, int size) {
    for (int64_t v = 0; v <= csr->vertices; v++) RD_TRY(write_integer(writer, rd_first_arc(csr, v), size));
    return RADDLE_OK;
}

enum { NEIGHBOURS = 1, WEIGHTS = 2 };

/* The chosen parts of each arc in turn. */
static raddle_status write_arcs(const rd_graph_writer *writer, const rd_csr *csr, int parts) {
    enum { BLOCK = 4096 };
    for (int64_t first = 0; first < csr->arcs; first += BLOCK) {
        int32_t values[2 * BLOCK], *at = values;
        for (int64_t arc = first; arc < rd_min(first + BLOCK, csr->arcs); arc++) {
            if (parts & NEIGHBOURS) *at++ = (int32_t)csr->neighbours[arc];
            if (parts & WEIGHTS) *at++ = (int32_t)rd_weight(csr, arc);
        }
        RD_TRY(rd_progress_report(&writer->progress, (double)first / (double)csr->arcs));
        RD_TRY(rd_output_write(writer->output, values, (at - values) * (int64_t)sizeof *at));
    }
    return RADDLE_OK;
}

static raddle_status check_narrow(const rd_graph_writer *writer) {
    if (writer->graph->forward.arcs <= INT32_MAX) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "%s: it can hold %d arcs, not %" PRId64, writer->path, INT32_MAX,
                   writer->graph->forward.arcs);
}

static raddle_status write_ecl(rd_graph_writer *writer) {
    const rd_csr *csr = &writer->graph->forward;
    const bool has_weights = rd_has_whole_weights(csr, INT32_MIN, INT32_MAX);
    const rd_progress whole = writer->progress;
    writer->drops_weights = csr->weight_bytes && !has_weights;
    RD_TRY(check_narrow(writer));
    RD_TRY(write_integer(writer, csr->vertices, 4));
    RD_TRY(write_integer(writer, csr->arcs, 4));
    RD_TRY(write_offsets(writer, csr, 4));
    writer->progress = rd_progress_part(&whole, 0, has_weights ? 0.5 : 1);
    RD_TRY(write_arcs(writer, csr, NEIGHBOURS));
    writer->progress = rd_progress_part(&whole, 0.5, 1);
    return has_weights ? write_arcs(writer, csr, WEIGHTS) : RADDLE_OK;
}

static raddle_status write_gap(rd_graph_writer *writer) {
    const rd_csr *csr = &writer->graph->forward;
    const bool is_directed = writer->graph->kind == RADDLE_DIRECTED;
    const int parts = rd_name_ends_with(writer->path, ".wsg") ? NEIGHBOURS | WEIGHTS : NEIGHBOURS;
    const rd_progress whole = writer->progress;
    if (parts & WEIGHTS && csr->weight_bytes && !rd_has_whole_weights(csr, INT32_MIN, INT32_MAX))
        return rd_fail(RADDLE_INVALID, "%s: its weights must be 32-bit integers; .mtx can hold these", writer->path);
    writer->drops_weights = csr->weight_bytes && !(parts & WEIGHTS);
    RD_TRY(write_integer(writer, is_directed, 1));
    RD_TRY(write_integer(writer, csr->arcs, 8));
    RD_TRY(write_integer(writer, csr->vertices, 8));
    RD_TRY(write_offsets(writer, csr, 8));
    writer->progress = rd_progress_part(&whole, 0, is_directed ? 0.5 : 1);
    RD_TRY(write_arcs(writer, csr, parts));
    if (!is_directed) return RADDLE_OK;
    rd_csr reversed;
    RD_TRY(rd_csr_transpose(writer->pool, csr, &reversed));
    writer->progress = rd_progress_part(&whole, 0.5, 1);
    raddle_status status = write_offsets(writer, &reversed, 8);
    if (status == RADDLE_OK) status = write_arcs(writer, &reversed, parts);
    rd_csr_free(&reversed);
    return status;
}

static raddle_status fill_pair(const rd_graph_writer *rows, const rd_graph_writer *columns) {
    const rd_csr *csr = &rows->graph->forward;
    RD_TRY(write_integer(rows, csr->vertices, 4));
    RD_TRY(write_offsets(rows, csr, 4));
    RD_TRY(write_integer(columns, csr->arcs, 4));
    return write_arcs(columns, csr, NEIGHBOURS);
}

/* Neither file takes its name until both have been written. */
static raddle_status write_pair(const rd_graph_writer *writer, const pair *names) {
    rd_graph_writer rows = *writer, columns = *writer;
    RD_TRY(rd_output_open(names->rows, &rows.output));
    raddle_status status = rd_output_open(names->columns, &columns.output);
    if (status == RADDLE_OK) status = rd_output_close(columns.output, fill_pair(&rows, &columns));
    return rd_output_close(rows.output, status);
}

static raddle_status write_pannotia(rd_graph_writer *writer) {
    RD_TRY(check_narrow(writer));
    writer->drops_weights = writer->graph->forward.weight_bytes > 0;
    pair names = {0};
    raddle_status status = name_pair(writer->path, &names);
    if (status == RADDLE_OK) status = write_pair(writer, &names);
    free(names.rows);
    free(names.columns);
    return status;
}

const rd_graph_format rd_ecl_format = {"ECL", {".egr"}, .read = read_ecl, .write = write_ecl};
const rd_graph_format rd_gap_format = {"GAP", {".sg", ".wsg"}, .read = read_gap, .write = write_gap};
const rd_graph_format rd_pannotia_format = {"Pannotia",
                                            {"row_mmap.bin", "col_mmap.bin"},
                                            .read = read_pannotia,
                                            .write = write_pannotia,
                                            .opens_own_output = true};
