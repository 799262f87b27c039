/* Matrix Market's coordinate format: a banner, `rows columns entries`, and then `i j [value]` for each entry. */
#include "base/sizes.h"
#include "graph/formats/pieces.h"
#include "graph/formats/print.h"

enum { PATTERN, INTEGER, REAL, DOUBLE, COMPLEX };
enum { GENERAL, SYMMETRIC, SKEW, HERMITIAN };

typedef struct {
    int field, symmetry;
    int64_t rows, columns, entries;
} header;

/* Some collections give the banner one % and not two. */
static bool take_banner(rd_cursor *line) {
    while (rd_peek(line) == '%') line->at++;
    const rd_field word = rd_next_word(line);
    return rd_word_is(&word, "MatrixMarket");
}

bool rd_begins_matrix_market(const char *at, const char *end) {
    for (rd_cursor line = {.at = at, .end = end}; line.at < end; rd_next_line(&line)) {
        const char first = rd_peek(&line);
        if (first != '%' && first != '\n') return false;
        if (take_banner(&line)) return true;
    }
    return false;
}

static raddle_status take_keyword(rd_cursor *line, const char *const *choices, const char *wanted, int *out) {
    const rd_field word = rd_next_word(line);
    for (*out = 0; choices[*out]; ++*out)
        if (rd_word_is(&word, choices[*out])) return RADDLE_OK;
    return rd_bad_at(line, "the banner has \"%s\" where it must have %s", rd_field_excerpt(&word).text, wanted);
}

static raddle_status read_banner(rd_graph_reader *reader, header *out) {
    static const char *const fields[] = {"pattern", "integer", "real", "double", "complex", NULL};
    static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian", NULL};
    rd_cursor line;
    int unused;
    for (;; rd_pass_line(reader, &line)) {
        RD_TRY(rd_find_line(reader, "", &line));
        if (rd_peek(&line) != '%')
            return rd_bad_at(&line, "%s",
                             "a banner such as \"%%MatrixMarket matrix coordinate real general\" must come first");
        if (take_banner(&line)) break;
    }
    RD_TRY(take_keyword(&line, (const char *const[]){"matrix", NULL}, "matrix", &unused));
    RD_TRY(take_keyword(&line, (const char *const[]){"coordinate", NULL}, "coordinate: a dense array is no graph",
                        &unused));
    RD_TRY(take_keyword(&line, fields, "pattern, integer, real or complex", &out->field));
    RD_TRY(take_keyword(&line, symmetries, "general, symmetric, skew-symmetric or hermitian", &out->symmetry));
    rd_pass_line(reader, &line);
    return RADDLE_OK;
}

static raddle_status read_sizes(rd_graph_reader *reader, header *out) {
    rd_cursor line;
    RD_TRY(rd_find_line(reader, "%", &line));
    RD_TRY(rd_take_count(&line, "rows", &out->rows));
    RD_TRY(rd_take_count(&line, "columns", &out->columns));
    RD_TRY(rd_take_count(&line, "entries", &out->entries));
    if (rd_peek(&line) != '\n') return rd_refuse_rest(line);
    RD_TRY(rd_check_header(&line, rd_max(out->rows, out->columns), out->entries));
    if (out->rows != out->columns && out->symmetry != GENERAL)
        return rd_bad_at(&line, "a matrix of %" PRId64 " by %" PRId64 " can have no symmetry", out->rows, out->columns);
    if (out->rows != out->columns && reader->options.kind != RADDLE_MATRIX)
        return rd_fail(RADDLE_INVALID,
                       "%s:%" PRId64 ": a graph's matrix is square, and this is %" PRId64 " by %" PRId64
                       "; it can be read as a matrix, to colour its columns",
                       line.path, line.line, out->rows, out->columns);
    rd_pass_line(reader, &line);
    return RADDLE_OK;
}

static raddle_status parse_entries(const void *format, rd_piece *piece) {
    const header head = *(const header *)format;
    rd_cursor cursor = piece->cursor;
    rd_arcs arcs = piece->arcs;
    while (cursor.at < cursor.end) {
        const char first = rd_peek(&cursor);
        if (first == '%' || first == '\n') {
            rd_next_line(&cursor);
            continue;
        }
        if (piece->records + arcs.count == head.entries)
            return rd_bad_at(&cursor, "there are more entries than the %" PRId64 " that the header promises",
                             head.entries);
        RD_TRY(rd_take_vertex(&cursor, head.rows, &arcs.from[arcs.count]));
        RD_TRY(rd_take_vertex(&cursor, head.columns, &arcs.to[arcs.count]));
        if (arcs.is_weighted) RD_TRY(rd_take_weight(&cursor, head.field != INTEGER, &arcs.weights[arcs.count]));
        double unused;
        for (int part = 0; part < 2 && head.field == COMPLEX; part++) RD_TRY(rd_take_weight(&cursor, true, &unused));
        RD_TRY(rd_finish_line(&cursor));
        arcs.count++;
    }
    piece->cursor = cursor;
    piece->records += piece->arcs.count = arcs.count;
    return RADDLE_OK;
}

static raddle_status read_matrix_market(rd_graph_reader *reader) {
    header head;
    RD_TRY(read_banner(reader, &head));
    RD_TRY(read_sizes(reader, &head));
    rd_listing *listing = &reader->listing;
    listing->rows = head.rows, listing->columns = head.columns;
    listing->arcs.is_weighted = head.field != PATTERN && head.field != COMPLEX;
    rd_body body = {parse_entries, &head, .most_records = head.entries};
    RD_TRY(rd_parse_body(reader, &body));
    if (body.records < head.entries) return rd_cut_short(reader, body.records, head.entries, "entries");
    if (head.symmetry == SKEW && listing->arcs.is_weighted) RD_TRY(rd_arcs_mirror(&listing->arcs, -1));
    else if (head.symmetry != GENERAL) listing->direction = RD_BOTH_WAYS;
    return rd_build_read(reader);
}

static raddle_status write_matrix_market(rd_graph_writer *writer) {
    const raddle_graph *graph = writer->graph;
    const rd_csr *csr = &graph->forward;
    const int64_t rows = csr->vertices - graph->columns;
    const char *field = rd_has_whole_weights(csr, -0x1p53, 0x1p53) ? "integer" : "real";
    RD_TRY(rd_print(writer, "%%%%MatrixMarket matrix coordinate %s %s\n%" PRId64 " %" PRId64 " %" PRId64 "\n",
                    csr->weight_bytes ? field : "pattern", graph->kind == RADDLE_UNDIRECTED ? "symmetric" : "general",
                    rows, graph->kind == RADDLE_MATRIX ? graph->columns : rows,
                    graph->kind == RADDLE_DIRECTED ? csr->arcs : csr->arcs / 2));
    return rd_print_arcs(writer,
                         (rd_arc_lines){0, csr->weight_bytes > 0, graph->kind == RADDLE_UNDIRECTED, graph->columns});
}

const rd_graph_format rd_matrix_market_format = {"Matrix Market",    {".mtx", ".mm"},     true,
                                                 read_matrix_market, write_matrix_market, .first_id = 1};
