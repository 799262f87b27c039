/* Edge lists: SNAP's and KONECT's, and tables with a row for each arc. */
#include "base/sizes.h"
#include "graph/formats/edge_layout.h"
#include "graph/formats/pieces.h"
#include "io/cell.h"

/* What a piece has met. */
enum {
    LARGE_ID = 1,
    CODE = 2, /* among ids, which makes all of them names */
    POINT = 4,
    COMMA = 8,
    SURE_MARK = 16,
    NO_MARK = 32,
    UNDIRECTED = 64,
    HEADER_AGAIN = 128,
    STARTS_ANEW = LARGE_ID | CODE
};

typedef struct {
    rd_edge_layout layout;
    bool has_keys;
    bool is_plain;    /* ends in the first two columns, and weights or nothing in the third */
    uint32_t refused; /* POINT, COMMA or HEADER_AGAIN, when looking for the line to blame */
    const char *refusal;
} format;

static bool take_separator(rd_cursor *cursor, char separator) {
    if (cursor->at == cursor->end || (*cursor->at != separator && (separator != RD_BLANKS || *cursor->at != '\t')))
        return false;
    cursor->at++;
    return true;
}

static bool take_whole(rd_cursor *cursor, int64_t *out) {
    const char *first = cursor->at;
    cursor->at = rd_read_digits(first, cursor->end, out);
    return cursor->at > first;
}

static bool take_unpadded(rd_cursor *cursor, int64_t *out) {
    const char *first = cursor->at;
    return take_whole(cursor, out) && (*first != '0' || cursor->at == first + 1);
}

static bool is_heading(const rd_field *field, const rd_heading *heading) {
    return heading->length > 0 && rd_field_repeats(field, heading->text, heading->length);
}

static uint32_t marks_of(const rd_field *field, const rd_number *number) {
    if (!number->mark) return NO_MARK;
    return (number->mark == '.' ? POINT : COMMA) | (rd_cell_may_group(field, number->mark) ? 0 : SURE_MARK);
}

/* Gives the end of a weight with a sign, an exponent or a comma; NULL if it needs a closer look. */
static const char *take_rarer_weight(const char *first, const char *end, char separator, double *out, uint32_t *marks) {
    const char *at = first;
    while (at < end && (unsigned char)*at > ' ' && *at != separator) at++;
    const rd_field word = {first, at - first, false};
    rd_number number;
    if (!rd_field_number(&word, &number) || !(number.value > -0x1p53 && number.value < 0x1p53)) return NULL;
    *out = number.value + 0.0;
    *marks = marks_of(&word, &number);
    return at;
}

/* Inlined, so that the caller's cursor stays in registers. */
static inline __attribute__((always_inline)) bool take_plain_weight(rd_cursor *cursor, char separator, double *out,
                                                                    uint32_t *flags) {
    const char *first = cursor->at;
    int64_t whole;
    if (take_whole(cursor, &whole) && cursor->at < cursor->end && rd_ends_line(*cursor->at)) {
        *out = (double)whole;
        *flags |= NO_MARK;
        return whole <= INT64_C(1) << 53;
    }
    uint32_t marks = POINT;
    const char *after = rd_read_fraction(first, cursor->at, cursor->end, whole, out);
    if (!after) after = take_rarer_weight(first, cursor->end, separator, out, &marks);
    else if (!(*flags & SURE_MARK))
        marks = marks_of(&(rd_field){first, after - first, false}, &(rd_number){.mark = '.'});
    if (!after) return false;
    cursor->at = after;
    *flags |= marks;
    return true;
}

/* The first separator or control character. Sixteen bytes are tested at once, so that no branch depends on a name's
 * length. */
static const char *end_of_name(const char *at, const char *end, char separator) {
    typedef unsigned char block __attribute__((vector_size(16)));
    for (block bytes; end - at >= (int64_t)sizeof bytes; at += sizeof bytes) {
        memcpy(&bytes, at, sizeof bytes);
        bytes = (block)((bytes == (unsigned char)separator) | (bytes < ' '));
        uint64_t halves[2];
        memcpy(halves, &bytes, sizeof halves);
        const int64_t is_later = halves[0] == 0;
        if (halves[is_later]) return at + 8 * is_later + __builtin_ctzll(halves[is_later]) / 8;
    }
    while (at < end && *at != separator && (unsigned char)*at >= ' ') at++;
    return at;
}

/* One that needs no trimming or unquoting, and cannot begin a comment. */
static inline bool take_plain_name(rd_cursor *cursor, char separator, rd_field *out) {
    const char *first = cursor->at, *at = end_of_name(first, cursor->end, separator);
    cursor->at = at;
    *out = (rd_field){first, at - first, false};
    return at > first && (unsigned char)*first > '%' && at[-1] != ' ';
}

/* This and the next take rows for as long as they hold no surprise. */
static raddle_status take_plain_names(const format *own, rd_piece *piece, rd_place *next) {
    const char separator = own->layout.separator;
    rd_cursor cursor = {.at = next->at, .end = piece->cursor.end, .line = next->line};
    for (rd_arcs *arcs = &piece->arcs;; arcs->count++) {
        *next = (rd_place){cursor.at, cursor.line};
        rd_field from, to;
        if (!take_plain_name(&cursor, separator, &from) || !take_separator(&cursor, separator) ||
            !take_plain_name(&cursor, separator, &to) ||
            (*to.text == *own->layout.ends[RD_TO].text && is_heading(&to, &own->layout.ends[RD_TO])))
            return RADDLE_OK;
        if (arcs->is_weighted && !(take_separator(&cursor, separator) &&
                                   take_plain_weight(&cursor, separator, &arcs->weights[arcs->count], &piece->flags)))
            return RADDLE_OK;
        if (rd_peek(&cursor) != '\n') return RADDLE_OK;
        RD_TRY(rd_keys_add_name(&piece->keys, &from, cursor.end));
        RD_TRY(rd_keys_add_name(&piece->keys, &to, cursor.end));
        rd_next_line(&cursor);
    }
}

static raddle_status take_plain_ids(const format *own, rd_piece *piece, rd_place *next) {
    const char separator = own->layout.separator;
    rd_cursor cursor = {.at = next->at, .end = piece->cursor.end, .line = next->line};
    rd_arcs arcs = piece->arcs;
    uint32_t flags = piece->flags;
    for (;; arcs.count++) {
        *next = (rd_place){cursor.at, cursor.line};
        int64_t from, to;
        if (!take_unpadded(&cursor, &from) || !take_separator(&cursor, separator) || !take_unpadded(&cursor, &to))
            break;
        if (arcs.is_weighted && !(take_separator(&cursor, separator) &&
                                  take_plain_weight(&cursor, separator, &arcs.weights[arcs.count], &flags)))
            break;
        if (rd_peek(&cursor) != '\n' || (!own->has_keys && (from | to) > UINT32_MAX)) break;
        if (own->has_keys) {
            RD_TRY(rd_keys_add_id(&piece->keys, from));
            RD_TRY(rd_keys_add_id(&piece->keys, to));
        }
        arcs.from[arcs.count] = (uint32_t)from, arcs.to[arcs.count] = (uint32_t)to;
        rd_next_line(&cursor);
    }
    piece->arcs.count = arcs.count;
    piece->flags = flags;
    return RADDLE_OK;
}

static rd_field field_in_role(const rd_table *table, const rd_edge_layout *layout, int role) {
    const int64_t column = layout->columns[role];
    if (role == RD_WEIGHT && layout->has_attributes) return rd_weight_attribute(table);
    return column >= 0 && column < table->filled ? table->fields[column] : (rd_field){"", 0, false};
}

static raddle_status take_end(const format *own, rd_piece *piece, const rd_field *field, uint32_t *out) {
    const rd_cursor *place = &piece->cursor;
    if (field->length == 0)
        return rd_bad_at(place, "%s", "a vertex is missing; if this line is no arc, put # before it");
    if (own->layout.has_names) {
        if (memchr(field->text, 0, (size_t)field->length)) return rd_bad_at(place, "%s", "a name has a zero byte");
        return rd_keys_add_name(&piece->keys, field, place->end);
    }
    if (rd_field_is_code(field)) piece->flags |= CODE;
    if (piece->flags & CODE) return RADDLE_OK;
    int64_t id;
    if (!rd_field_id(field, &id))
        return rd_bad_at(place,
                         "\"%s\" is no id: that is a whole number, in plain digits. If vertices are names, say --names",
                         rd_field_excerpt(field).text);
    if (own->has_keys) return rd_keys_add_id(&piece->keys, id);
    if (id < 0 || id > UINT32_MAX) piece->flags |= LARGE_ID;
    *out = (uint32_t)id;
    return RADDLE_OK;
}

static raddle_status take_weight(const format *own, rd_piece *piece, const rd_field *field, double *out) {
    const rd_cursor *place = &piece->cursor;
    rd_number number;
    if (field->length == 0)
        return rd_bad_at(place, "%s", "the weight is missing; if this line is no arc, put # before it");
    if (!rd_field_number(field, &number))
        return rd_bad_at(place, "\"%s\" is no weight: it must be a number, with no unit or separator of thousands",
                         rd_field_excerpt(field).text);
    const uint32_t marks = marks_of(field, &number);
    if (marks & own->refused) return rd_bad_at(place, "\"%s\" %s", rd_field_excerpt(field).text, own->refusal);
    piece->flags |= marks;
    *out = number.value + 0.0;
    return rd_check_weight(place, field, &number, false);
}

static raddle_status take_arc(const format *own, rd_piece *piece, const rd_table *table, bool is_reversed) {
    rd_arcs *arcs = &piece->arcs;
    const rd_field from = field_in_role(table, &own->layout, is_reversed ? RD_TO : RD_FROM);
    const rd_field to = field_in_role(table, &own->layout, is_reversed ? RD_FROM : RD_TO);
    RD_TRY(take_end(own, piece, &from, &arcs->from[arcs->count]));
    RD_TRY(take_end(own, piece, &to, &arcs->to[arcs->count]));
    if (arcs->is_weighted) {
        const rd_field weight = field_in_role(table, &own->layout, RD_WEIGHT);
        RD_TRY(take_weight(own, piece, &weight, &arcs->weights[arcs->count]));
    }
    arcs->count++;
    return RADDLE_OK;
}

/* As where files were joined. */
static bool repeats_header(const rd_edge_layout *layout, const rd_table *table) {
    const rd_field from = field_in_role(table, layout, RD_FROM), to = field_in_role(table, layout, RD_TO);
    if (!is_heading(&from, &layout->ends[RD_FROM]) || !is_heading(&to, &layout->ends[RD_TO])) return false;
    const rd_field weight = field_in_role(table, layout, RD_WEIGHT);
    return rd_cell_classify(&weight) != RD_CELL_NUMBER;
}

static raddle_status take_row(const format *own, rd_piece *piece, const rd_table *table) {
    piece->cursor.line = table->row.line;
    if (repeats_header(&own->layout, table)) {
        piece->flags |= HEADER_AGAIN;
        return own->refused == HEADER_AGAIN ? rd_bad_at(&piece->cursor, "%s", own->refusal) : RADDLE_OK;
    }
    if (table->filled > own->layout.width && !own->layout.has_attributes)
        return rd_bad_at(&piece->cursor,
                         "the line has %" PRId64 " columns, and others have %" PRId64
                         "; if it is no arc, put # before it",
                         table->filled, own->layout.width);
    RD_TRY(take_arc(own, piece, table, false));
    if (own->layout.columns[RD_DIRECTION] < 0) return RADDLE_OK;
    const rd_field type = field_in_role(table, &own->layout, RD_DIRECTION);
    if (!rd_word_is(&type, "undirected")) return RADDLE_OK;
    piece->flags |= UNDIRECTED;
    return take_arc(own, piece, table, true);
}

static raddle_status take_rows(const format *own, rd_piece *piece, rd_table *table) {
    while (!(piece->flags & STARTS_ANEW)) {
        if (own->is_plain)
            RD_TRY((own->layout.has_names ? take_plain_names : take_plain_ids)(own, piece, &table->next));
        RD_TRY(rd_next_edge_row(table, own->layout.has_names));
        if (table->count == 0) break;
        RD_TRY(take_row(own, piece, table));
    }
    piece->cursor.line = table->next.line;
    return RADDLE_OK;
}

static raddle_status parse_rows(const void *context, rd_piece *piece) {
    const format *own = context;
    const rd_cursor *cursor = &piece->cursor;
    rd_table table = {cursor->path, cursor->end, own->layout.separator, .next = {cursor->at, cursor->line}};
    const raddle_status status = take_rows(own, piece, &table);
    rd_table_close(&table);
    return status;
}

static bool is_plain(const rd_edge_layout *layout) {
    const int64_t *columns = layout->columns;
    return !layout->has_attributes && columns[RD_FROM] == 0 && columns[RD_TO] == 1 && columns[RD_DIRECTION] < 0 &&
           (columns[RD_WEIGHT] < 0 || columns[RD_WEIGHT] == 2);
}

static bool has_vertex_of_heading(const rd_edge_layout *layout, const rd_labels *labels) {
    for (int64_t v = 0; v < labels->count && labels->names; v++) {
        const char *text = labels->names + labels->name_offsets[v];
        const rd_field name = {text, (int64_t)strlen(text), false};
        if (is_heading(&name, &layout->ends[RD_FROM]) || is_heading(&name, &layout->ends[RD_TO])) return true;
    }
    return false;
}

/* Reads the file from its start. Unless `is_done`, its vertices need `has_keys`, or there is a line to refuse. */
static raddle_status read_once(rd_graph_reader *reader, format *own, rd_body *body, bool *is_done) {
    rd_listing *listing = &reader->listing;
    rd_edge_layout *layout = &own->layout;
    RD_TRY(rd_find_edge_layout(reader, layout));
    own->has_keys |= layout->has_names;
    own->is_plain = is_plain(layout) && !own->refusal;
    listing->arcs.is_weighted = layout->columns[RD_WEIGHT] >= 0;
    body->has_quotes = layout->separator != RD_BLANKS;
    if (own->has_keys) RD_TRY(rd_dictionary_create(reader->pool, layout->has_names, &body->dictionary));
    RD_TRY(rd_parse_body(reader, body));

    const uint32_t met = body->flags;
    /* Where semicolons separate columns, commas are decimal and it is points that group thousands. */
    const bool is_doubtful = layout->separator == ';' ? met & POINT && met & NO_MARK : met & COMMA;
    *is_done = false;
    if (met & CODE) reader->options.has_names = true;
    if (met & STARTS_ANEW) return RADDLE_OK;
    if (layout->is_undirected) listing->direction = RD_BOTH_WAYS_UNLESS;
    else if (met & UNDIRECTED) listing->direction = RD_BOTH_WAYS_IF_PAIRED;
    if ((met & POINT && met & COMMA) || (is_doubtful && !(met & SURE_MARK))) {
        own->refused = met & COMMA ? COMMA : POINT;
        own->refusal =
            met & POINT && met & COMMA
                ? "has a comma, and other weights have a point; use one decimal mark, and no separator of thousands"
                : "may have a decimal mark or a separator of thousands; save the file with the other decimal mark, and "
                  "no such separator";
        return RADDLE_OK;
    }
    if (!own->has_keys) return rd_rank_small_ids(reader->pool, listing, is_done);
    RD_TRY(rd_dictionary_finish(reader->pool, body->dictionary, listing));
    *is_done = !(met & HEADER_AGAIN) || listing->arcs.is_weighted || !has_vertex_of_heading(layout, &listing->labels);
    if (*is_done) return RADDLE_OK;
    own->refused = HEADER_AGAIN;
    own->refusal = "the line repeats the header, but there are vertices of such names; remove it or, if it is an arc, "
                   "rename the columns";
    return RADDLE_OK;
}

static raddle_status read_edge_list(rd_graph_reader *reader) {
    for (format own = {0};; own.has_keys = true) {
        rd_body body = {parse_rows, &own, INT64_MAX, .stop_flags = STARTS_ANEW};
        bool is_done;
        const raddle_status status = read_once(reader, &own, &body, &is_done);
        rd_dictionary_free(body.dictionary);
        RD_TRY(status);
        if (is_done) return rd_build_read(reader);
        rd_listing_free(&reader->listing);
        RD_TRY(rd_input_rewind(&reader->input));
    }
}

const rd_graph_format rd_edge_list_format = {"edge list",
                                             {".txt", ".csv", ".tsv", ".el", ".wel", ".edges", ".edgelist"},
                                             true,
                                             read_edge_list,
                                             rd_write_edge_list,
                                             .first_id = RD_KEEPS_LABELS};
