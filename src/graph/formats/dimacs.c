/* DIMACS and PACE: a header `p PROBLEM n m`, and then m arcs `a u v w`, edges `e u v` or bare pairs. */
#include "graph/formats/pieces.h"
#include "graph/formats/print.h"

/* Comments, and what some problems say about single vertices. */
#define PASSED_OVER "cCnN%#"

typedef struct {
    int64_t vertices, promised, most;
    char letter; /* 'a', 'e', or 0 for bare pairs */
} header;

static char lower(char c) { return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c); }

static int count_numbers(rd_cursor line) {
    int count = 0;
    rd_number number;
    for (rd_field word; (word = rd_next_word(&line)).length > 0; count++)
        if (!rd_field_number(&word, &number)) return -1;
    return count;
}

bool rd_begins_dimacs(const char *at, const char *end) {
    for (rd_cursor line = {.at = at, .end = end}; line.at < end; rd_next_line(&line)) {
        const rd_field word = rd_next_word(&line);
        if (word.length == 0 || lower(*word.text) == 'c') continue;
        if (rd_word_is(&word, "a")) return count_numbers(line) == 3;
        const bool is_problem = rd_word_is(&word, "p") && count_numbers(line) < 0;
        (void)rd_next_word(&line);
        return is_problem && count_numbers(line) >= 2;
    }
    return false;
}

static raddle_status read_header(rd_graph_reader *reader, header *out) {
    rd_cursor line;
    RD_TRY(rd_find_line(reader, "cC%#", &line));
    const rd_field p = rd_next_word(&line), problem = rd_next_word(&line);
    if (!rd_word_is(&p, "p"))
        return rd_bad_at(&line, "%s",
                         "a line such as \"p sp VERTICES ARCS\" or \"p edge VERTICES EDGES\" must come first; "
                         "comments begin with c");
    RD_TRY(rd_take_count(&line, "vertices", &out->vertices));
    RD_TRY(rd_take_count(&line, "edges", &out->promised));
    if (rd_peek(&line) != '\n') return rd_refuse_rest(line);
    RD_TRY(rd_check_header(&line, out->vertices, out->promised));
    const bool is_for_paths = rd_word_is(&problem, "sp");
    rd_pass_line(reader, &line);

    RD_TRY(rd_find_line(reader, PASSED_OVER, &line));
    out->letter = lower(rd_peek(&line));
    if (out->letter == 'a' || out->letter == 'e') line.at++;
    else out->letter = is_for_paths ? 'a' : 0;
    out->most = out->letter == 'e' ? 2 * out->promised : out->promised; /* some list both ways and count one */
    reader->listing.arcs.is_weighted = is_for_paths || count_numbers(line) > 2;
    return RADDLE_OK;
}

static raddle_status refuse_line(rd_cursor cursor, const header *head) {
    const rd_field word = rd_next_word(&cursor);
    if (rd_word_is(&word, "p")) return rd_bad_at(&cursor, "%s", "this is a second header");
    return rd_bad_at(&cursor, "the line should begin with %c, or c for a comment, and not \"%s\"", head->letter,
                     rd_field_excerpt(&word).text);
}

static raddle_status parse_records(const void *format, rd_piece *piece) {
    const header head = *(const header *)format;
    rd_cursor cursor = piece->cursor;
    rd_arcs arcs = piece->arcs;
    while (cursor.at < cursor.end) {
        const char first = rd_peek(&cursor);
        if (head.letter ? lower(first) != head.letter : first < '0' || first > '9') {
            if (first && strchr("\n" PASSED_OVER, first)) {
                rd_next_line(&cursor);
                continue;
            }
            if (head.letter) return refuse_line(cursor, &head);
        }
        if (piece->records + arcs.count == head.most)
            return rd_bad_at(&cursor, "there are more edges than the %" PRId64 " that the header promises",
                             head.promised);
        cursor.at += head.letter != 0;
        RD_TRY(rd_take_vertex(&cursor, head.vertices, &arcs.from[arcs.count]));
        RD_TRY(rd_take_vertex(&cursor, head.vertices, &arcs.to[arcs.count]));
        if (arcs.is_weighted) RD_TRY(rd_take_weight(&cursor, false, &arcs.weights[arcs.count]));
        RD_TRY(rd_finish_line(&cursor));
        arcs.count++;
    }
    piece->cursor = cursor;
    piece->records += piece->arcs.count = arcs.count;
    return RADDLE_OK;
}

static raddle_status read_dimacs(rd_graph_reader *reader) {
    header head;
    RD_TRY(read_header(reader, &head));
    reader->listing.rows = reader->listing.columns = head.vertices;
    reader->listing.direction = head.letter == 'a' ? RD_ONE_WAY : RD_BOTH_WAYS;
    rd_body body = {parse_records, &head, .most_records = head.most};
    RD_TRY(rd_parse_body(reader, &body));
    if (body.records < head.promised)
        return rd_cut_short(reader, body.records, head.promised, head.letter == 'a' ? "arcs" : "edges");
    if (body.records != head.promised && body.records != head.most)
        return rd_fail(RADDLE_BAD_FILE, "%s:%" PRId64 ": there are %" PRId64 " edges, and the header promises %" PRId64,
                       reader->path, reader->line - 1, body.records, head.promised);
    return rd_build_read(reader);
}

static raddle_status write_dimacs(rd_graph_writer *writer) {
    const rd_csr *csr = &writer->graph->forward;
    if (rd_name_ends_with(writer->path, ".gr") ||
        (rd_name_ends_with(writer->path, ".dimacs") && !rd_has_reverses(writer->graph))) {
        if (csr->weight_bytes && !rd_has_whole_weights(csr, -0x1p53, 0x1p53))
            return rd_fail(RADDLE_INVALID, "%s: its weights must be integers; .mtx can hold these", writer->path);
        RD_TRY(rd_print(writer, "p sp %" PRId64 " %" PRId64 "\n", csr->vertices, csr->arcs));
        return rd_print_arcs(writer, (rd_arc_lines){'a', .has_weights = true});
    }
    if (!rd_has_reverses(writer->graph))
        return rd_fail(RADDLE_INVALID, "%s: it cannot hold a directed graph; read that as undirected", writer->path);
    writer->drops_weights = csr->weight_bytes > 0;
    RD_TRY(rd_print(writer, "p edge %" PRId64 " %" PRId64 "\n", csr->vertices, csr->arcs / 2));
    return rd_print_arcs(writer, (rd_arc_lines){'e', .is_triangle = true});
}

const rd_graph_format rd_dimacs_format = {
    "DIMACS", {".gr", ".col", ".clq", ".dimacs"}, true, read_dimacs, write_dimacs, .first_id = 1};
