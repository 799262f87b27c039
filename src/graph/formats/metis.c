/* METIS and DIMACS10: a header `n m [fmt [ncon]]`, and then each vertex's neighbours on a line. */
#include "graph/formats/pieces.h"
#include "graph/formats/print.h"

typedef struct {
    int64_t vertices, edges, line;
    int64_t leading; /* sizes and weights of the vertex, before its neighbours */
    bool is_weighted;
} header;

static raddle_status read_header(rd_graph_reader *reader, header *out) {
    rd_cursor line;
    int64_t flags = 0, vertex_weights = 0;
    RD_TRY(rd_find_line(reader, "%#", &line));
    RD_TRY(rd_take_count(&line, "vertices", &out->vertices));
    RD_TRY(rd_take_count(&line, "edges", &out->edges));
    if (rd_peek(&line) != '\n' && (!rd_take_digits(&line, &flags) || flags > 111 || flags % 100 > 11 || flags % 10 > 1))
        return rd_bad_at(&line, "%s", "the header's third field must be up to three binary digits, such as 1 or 011");
    if (rd_peek(&line) != '\n') RD_TRY(rd_take_count(&line, "weights of a vertex", &vertex_weights));
    if (rd_peek(&line) != '\n') return rd_refuse_rest(line);
    RD_TRY(rd_check_header(&line, out->vertices, INT64_MAX)); /* each vertex must have its line */
    out->line = line.line;
    out->is_weighted = flags % 10;
    out->leading = flags / 100 + flags / 10 % 10 * (vertex_weights ? vertex_weights : 1);
    rd_pass_line(reader, &line);
    return RADDLE_OK;
}

static raddle_status parse_rows(const void *format, rd_piece *piece) {
    const header head = *(const header *)format;
    rd_cursor cursor = piece->cursor;
    rd_arcs arcs = piece->arcs;
    for (uint32_t row = 0; cursor.at < cursor.end; rd_next_line(&cursor)) {
        const char first = rd_peek(&cursor);
        if (first == '%' || (first == '\n' && piece->records == head.vertices)) continue;
        if (piece->records == head.vertices)
            return rd_bad_at(&cursor,
                             "the header promises %" PRId64 " vertices, and this is one more; each line is a vertex, "
                             "even an empty one",
                             head.vertices);
        double unused;
        for (int64_t i = 0; i < head.leading && first != '\n'; i++) RD_TRY(rd_take_weight(&cursor, true, &unused));
        for (; rd_peek(&cursor) != '\n'; arcs.count++) {
            arcs.from[arcs.count] = row;
            RD_TRY(rd_take_vertex(&cursor, head.vertices, &arcs.to[arcs.count]));
            if (head.is_weighted) RD_TRY(rd_take_weight(&cursor, false, &arcs.weights[arcs.count]));
        }
        row++, piece->records++;
    }
    piece->cursor = cursor;
    piece->arcs.count = arcs.count;
    return RADDLE_OK;
}

/* A self-loop may count as one entry or two, or be left out of the header's count. */
static raddle_status check_entries(const rd_graph_reader *reader, const header *head) {
    const rd_arcs *arcs = &reader->listing.arcs;
    int64_t loops = 0;
    if (arcs->count == 2 * head->edges) return RADDLE_OK;
    for (int64_t i = 0; i < arcs->count; i++) loops += arcs->from[i] == arcs->to[i];
    if (arcs->count + loops == 2 * head->edges || arcs->count - loops == 2 * head->edges) return RADDLE_OK;
    if (arcs->count == head->edges && reader->options.kind != RADDLE_AS_GIVEN) return RADDLE_OK;
    const char *hint = arcs->count < 2 * head->edges ? "; the file may be cut short" : "";
    return rd_fail(RADDLE_BAD_FILE,
                   "%s:%" PRId64 ": the header promises %" PRId64 " edges, which make %" PRId64
                   " neighbours, but %" PRId64 " follow%s",
                   reader->path, head->line, head->edges, 2 * head->edges, arcs->count,
                   arcs->count == head->edges ? "; if they are arcs, read it as directed or undirected" : hint);
}

/* For a vertex that has neighbours. */
static raddle_status go_to_row(rd_graph_reader *reader, int64_t vertex, rd_cursor *line) {
    header head;
    RD_TRY(rd_input_rewind(&reader->input));
    reader->line = 1;
    RD_TRY(read_header(reader, &head));
    for (int64_t wanted = reader->line + vertex;; rd_pass_line(reader, line)) {
        RD_TRY(rd_find_line(reader, "", line));
        wanted += rd_peek(line) == '%';
        if (line->line >= wanted) return RADDLE_OK;
    }
}

static raddle_status refuse_one_sided(rd_graph_reader *reader) {
    const rd_csr *csr = &reader->graph->forward;
    for (int64_t v = 0; v < csr->vertices; v++)
        RD_FOR_ARCS (arc, csr, v) {
            const int64_t other = csr->neighbours[arc], back = rd_csr_seek(csr, other, v);
            const bool is_listed = back < rd_first_arc(csr, other + 1) && csr->neighbours[back] == v;
            if (is_listed && rd_weight(csr, back) == rd_weight(csr, arc)) continue;
            rd_cursor line;
            RD_TRY(go_to_row(reader, v, &line));
            return rd_bad_at(&line,
                             "vertex %" PRId64 " lists %" PRId64 ", which %s; to accept that, read it as directed or "
                             "undirected",
                             v + 1, other + 1, is_listed ? "gives their edge another weight" : "does not list it");
        }
    return RADDLE_OK;
}

static raddle_status read_metis(rd_graph_reader *reader) {
    header head;
    RD_TRY(read_header(reader, &head));
    rd_listing *listing = &reader->listing;
    listing->rows = listing->columns = head.vertices;
    listing->arcs.is_weighted = head.is_weighted;
    listing->direction = RD_BOTH_WAYS_IF_PAIRED;
    rd_body body = {parse_rows, &head, head.vertices, .starts_are_records = true};
    RD_TRY(rd_parse_body(reader, &body));
    /* Editors strip the empty line of a last vertex with no neighbours. The count of entries shows if more is lost. */
    const bool is_whole = body.records == head.vertices - 1 && listing->arcs.count == 2 * head.edges && !head.leading;
    if (body.records < head.vertices && !is_whole) return rd_cut_short(reader, body.records, head.vertices, "vertices");
    RD_TRY(check_entries(reader, &head));

    const rd_progress rest = rd_progress_part(&reader->progress, 0.7, 1);
    RD_TRY(rd_build_graph(reader->graph, listing, &reader->options, &rest)); /* the file stays open, for a message */
    const bool is_one_sided = reader->options.kind == RADDLE_AS_GIVEN && reader->graph->kind == RADDLE_DIRECTED;
    return is_one_sided ? refuse_one_sided(reader) : RADDLE_OK;
}

static raddle_status write_metis(rd_graph_writer *writer) {
    const rd_csr *csr = &writer->graph->forward;
    if (!rd_has_reverses(writer->graph))
        return rd_fail(RADDLE_INVALID, "%s: METIS cannot hold a directed graph; read it as undirected", writer->path);
    const bool has_weights = rd_has_whole_weights(csr, 0, 0x1p53);
    writer->drops_weights = csr->weight_bytes && !has_weights;
    RD_TRY(rd_print(writer, "%" PRId64 " %" PRId64 "%s\n", csr->vertices, csr->arcs / 2, has_weights ? " 1" : ""));
    for (int64_t v = 0; v < csr->vertices; v++) {
        RD_TRY(rd_report_vertex(writer, v));
        if (rd_degree(csr, v) == 0) RD_TRY(rd_output_write(writer->output, "\n", 1));
        RD_FOR_ARCS (arc, csr, v) {
            char entry[RD_LINE_BYTES], *at = rd_print_integer(entry, csr->neighbours[arc] + 1);
            if (has_weights) *at = ' ', at = rd_print_weight(at + 1, rd_weight(csr, arc));
            *at++ = arc + 1 < rd_first_arc(csr, v + 1) ? ' ' : '\n';
            RD_TRY(rd_output_write(writer->output, entry, at - entry));
        }
    }
    return RADDLE_OK;
}

const rd_graph_format rd_metis_format = {"METIS",      {".graph", ".mgraph", ".metis"}, true, read_metis, write_metis,
                                         .first_id = 1};
