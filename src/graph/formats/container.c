/* A graph in Raddle's own file, which is mapped and used where it lies. docs/format.md defines the sections. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "graph/formats/format.h"
#include "io/container.h"

#define KIND "graph"
#define BYTES_BETWEEN_REPORTS (16 * RD_MIB)

typedef struct {
    int64_t kind, vertices, arcs, columns, first_id, self_loops, repeats;
} shape;

enum { SHAPE_COLUMNS = sizeof(shape) / sizeof(int64_t), MOST_SECTIONS = 12 };

static rd_section column(const char *prefix, const char *name, raddle_type type, int64_t rows, uint32_t flags) {
    rd_section section = {.type = type, .flags = flags, .rows = rows, .columns = 1};
    (void)snprintf(section.name, sizeof section.name, "%s%s", prefix, name);
    return section;
}

static rd_section shape_section(void) {
    return (rd_section){.name = "shape", .type = RADDLE_I64, .rows = 1, .columns = SHAPE_COLUMNS};
}

static raddle_type offset_type(int bytes) { return bytes == 8 ? RADDLE_I64 : RADDLE_I32; }
static raddle_type weight_type(int bytes) { return bytes == 8 ? RADDLE_F64 : RADDLE_F32; }

/* NULL if there is no such section. A required one that nobody finds is caught at the end. */
static const void *find(rd_container *file, const char *prefix, const char *name, raddle_type type, int64_t rows) {
    const rd_section wanted = column(prefix, name, type, rows, RD_SECTION_OPTIONAL), *found;
    (void)rd_container_find(file, &wanted, &found);
    return found ? rd_section_data(file, found) : NULL;
}

static rd_csr find_csr(rd_container *file, const char *prefix, const shape *size) {
    rd_csr csr = {.vertices = size->vertices, .arcs = size->arcs, .is_borrowed = true};
    csr.neighbours = find(file, prefix, ".targets", RADDLE_I32, size->arcs);
    for (int bytes = 4; bytes <= 8; bytes += 4) {
        const void *offsets = find(file, prefix, ".offsets", offset_type(bytes), size->vertices + 1);
        const void *weights = find(file, prefix, ".weights", weight_type(bytes), size->arcs);
        if (offsets) csr.offsets = offsets, csr.offset_bytes = bytes;
        if (weights) csr.weights = weights, csr.weight_bytes = bytes;
    }
    return csr.offsets && csr.neighbours ? csr : (rd_csr){0};
}

static int64_t count_labels(int64_t vertices, int64_t columns) { return rd_max(columns, vertices - columns); }

static raddle_status find_labels(rd_container *file, const shape *size, rd_labels *out) {
    *out = (rd_labels){size->first_id, count_labels(size->vertices, size->columns), .is_borrowed = true};
    out->ids = find(file, "", "ids", RADDLE_I64, out->count);
    out->name_offsets = find(file, "", "names.offsets", RADDLE_I64, out->count + 1);
    if (!out->name_offsets) return RADDLE_OK;
    const rd_section wanted = column("", "names.text", RADDLE_U8, RD_ANY_SIZE, 0), *text;
    RD_TRY(rd_container_find(file, &wanted, &text));
    out->names = rd_section_data(file, text);
    out->name_bytes = text->bytes;
    return RADDLE_OK;
}

static raddle_status read_shape(rd_container *file, shape *out) {
    const rd_section wanted = shape_section(), *section;
    RD_TRY(rd_container_find(file, &wanted, &section));
    RD_TRY(rd_section_read(file, section, out));
    if (out->kind < RADDLE_DIRECTED || out->kind > RADDLE_MATRIX || out->vertices < 0 ||
        out->vertices > RD_MOST_VERTICES || out->arcs < 0 || out->columns < 0 ||
        out->columns > (out->kind == RADDLE_MATRIX ? out->vertices : 0) ||
        out->first_id > INT64_MAX - rd_max(out->vertices - 1, 0))
        return rd_container_damaged(file, "%s", "its shape is no graph's");
    return RADDLE_OK;
}

static raddle_status borrow(rd_container *file, raddle_graph *graph) {
    shape size;
    RD_TRY(rd_container_check(file, KIND));
    RD_TRY(read_shape(file, &size));
    graph->kind = (raddle_graph_kind)size.kind;
    graph->columns = size.columns;
    graph->info.self_loops = size.self_loops;
    graph->info.repeats = size.repeats;
    graph->forward = find_csr(file, "arcs", &size);
    if (!graph->forward.offsets) return rd_container_damaged(file, "%s", "its arcs do not match its shape");
    const rd_csr backward = find_csr(file, "reverse", &size);
    if (graph->kind == RADDLE_DIRECTED && backward.offset_bytes == graph->forward.offset_bytes &&
        backward.weight_bytes == graph->forward.weight_bytes)
        graph->backward = backward;
    RD_TRY(find_labels(file, &size, &graph->labels));
    return rd_container_check_understood(file);
}

/* What came through a pipe lies anywhere, and kernels need their boundary. */
static raddle_status align(rd_bytes *bytes) {
    if (bytes->mapped) return RADDLE_OK;
    const rd_bytes copy = {rd_allocate_aligned(bytes->size), bytes->size, false};
    if (!copy.data) return RADDLE_NO_MEMORY;
    memcpy((char *)copy.data, bytes->data, (size_t)copy.size);
    rd_bytes_release(bytes);
    *bytes = copy;
    return RADDLE_OK;
}

static raddle_status change_kind(rd_graph_reader *reader) {
    raddle_graph *graph = reader->graph;
    const raddle_graph_info saved = graph->info;
    if (graph->kind == RADDLE_MATRIX)
        return rd_fail(RADDLE_INVALID, "%s: it was saved as a matrix, not a graph", reader->path);
    if (reader->options.kind == RADDLE_MATRIX && saved.self_loops > 0)
        return rd_fail(RADDLE_INVALID, "%s: it was saved as a graph, which lost its diagonal; save it as a matrix",
                       reader->path);
    if (reader->options.kind == RADDLE_DIRECTED) {
        graph->kind = RADDLE_DIRECTED;
        graph->backward = graph->forward;
        return RADDLE_OK;
    }
    RD_TRY(rd_check_arcs(graph, &graph->forward));
    RD_TRY(rd_arcs_of_csr(&graph->forward, &reader->listing.arcs));
    reader->listing.rows = reader->listing.columns = graph->forward.vertices;
    reader->listing.labels = graph->labels;
    graph->backward = (rd_csr){0};
    RD_TRY(rd_build_read(reader));
    graph->info = saved;
    return RADDLE_OK;
}

static raddle_status read_container(rd_graph_reader *reader) {
    raddle_graph *graph = reader->graph;
    RD_TRY(align(&reader->bytes));
    graph->file = reader->bytes;
    reader->bytes = (rd_bytes){0};
    rd_container file = {.path = reader->path, .bytes = graph->file};
    const raddle_status status = borrow(&file, graph);
    file.bytes = (rd_bytes){0};
    rd_container_close(&file);
    RD_TRY(status);
    if (reader->options.ignores_weights) {
        graph->forward.weights = graph->backward.weights = NULL;
        graph->forward.weight_bytes = graph->backward.weight_bytes = 0;
    }
    const raddle_graph_kind asked = reader->options.kind;
    return asked == RADDLE_AS_GIVEN || asked == graph->kind ? RADDLE_OK : change_kind(reader);
}

typedef struct {
    int count;
    rd_section sections[MOST_SECTIONS];
    const char *data[MOST_SECTIONS];
} contents;

static void add(contents *all, rd_section section, const void *data) {
    all->sections[all->count] = section;
    all->data[all->count++] = data;
}

static void add_csr(contents *all, const char *prefix, const rd_csr *csr, uint32_t flags) {
    add(all, column(prefix, ".offsets", offset_type(csr->offset_bytes), csr->vertices + 1, flags), csr->offsets);
    add(all, column(prefix, ".targets", RADDLE_I32, csr->arcs, flags), csr->neighbours);
    if (csr->weight_bytes)
        add(all, column(prefix, ".weights", weight_type(csr->weight_bytes), csr->arcs, flags), csr->weights);
}

static raddle_status write_contents(const rd_graph_writer *writer, const contents *all, rd_container_writer *file) {
    RD_TRY(rd_container_start(file, writer->path, KIND, all->sections, all->count));
    for (int i = 0; i < all->count; i++)
        for (int64_t at = 0, bytes = file->sections[i].bytes; at < bytes; at += BYTES_BETWEEN_REPORTS) {
            RD_TRY(rd_progress_report(&writer->progress, (double)file->written / (double)file->table_offset));
            RD_TRY(rd_container_write(file, all->data[i] + at, rd_min(bytes - at, BYTES_BETWEEN_REPORTS)));
        }
    return RADDLE_OK;
}

static raddle_status write_container(rd_graph_writer *writer) {
    const raddle_graph *graph = writer->graph;
    const rd_labels *labels = &graph->labels;
    const rd_csr *csr = &graph->forward;
    const shape size = {graph->kind,      csr->vertices,          csr->arcs,          graph->columns,
                        labels->first_id, graph->info.self_loops, graph->info.repeats};
    rd_csr reversed = {0};
    if (graph->kind == RADDLE_DIRECTED) RD_TRY(rd_csr_transpose(writer->pool, csr, &reversed));
    contents all = {0};
    add(&all, shape_section(), &size);
    add_csr(&all, "arcs", csr, 0);
    if (reversed.offsets) add_csr(&all, "reverse", &reversed, RD_SECTION_OPTIONAL);
    if (labels->ids) add(&all, column("", "ids", RADDLE_I64, labels->count, 0), labels->ids);
    if (labels->names) {
        add(&all, column("", "names.offsets", RADDLE_I64, labels->count + 1, 0), labels->name_offsets);
        add(&all, column("", "names.text", RADDLE_U8, labels->name_bytes, 0), labels->names);
    }
    rd_container_writer file;
    const raddle_status status = rd_container_finish(&file, write_contents(writer, &all, &file));
    rd_csr_free(&reversed);
    return status;
}

const rd_graph_format rd_container_format = {"raddle",        {".raddle"}, false,          read_container,
                                             write_container, true,        RD_KEEPS_LABELS};
