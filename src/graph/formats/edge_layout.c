#include "graph/formats/edge_layout.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "graph/formats/cursor.h"
#include "graph/formats/edge_sample.h"
#include "io/cell.h"

#define SAMPLE_BYTES RD_MIB
enum { WIDEST_UNNAMED = 4 };

static const rd_field *name_of(const rd_sample *s, int64_t column) { return rd_cell_at(s->header, column - s->shift); }

static bool counts_rows(const rd_sample *s, int64_t column) {
    int64_t first = 0, id;
    for (int i = s->first_arc; i < s->count; i++) {
        if (!rd_field_id(rd_cell_at(&s->rows[i], column), &id)) return false;
        if (i == s->first_arc) first = id;
        if (first < 0 || first > 1 || id != first + i - s->first_arc) return false;
    }
    return s->first_arc < s->count;
}

static bool is_empty(const rd_sample *s, int64_t column) {
    for (int i = s->first_arc; i < s->count; i++)
        if (rd_cell_at(&s->rows[i], column)->length > 0) return false;
    return s->first_arc < s->count;
}

/* Lists the columns that may be ends or weights: all but empty ones, an index, and those that have a role. */
static int spare_columns(const rd_sample *s, const rd_edge_layout *layout, int64_t *spare) {
    int count = 0;
    for (int64_t c = 0; c < rd_min(layout->width, RD_SAMPLE_COLUMNS); c++) {
        bool is_taken =
            is_empty(s, c) || (s->header && rd_cell_names_index(name_of(s, c)) && layout->width > 2 && c == 0);
        for (int role = 0; role < RD_ROLES; role++) is_taken |= layout->columns[role] == c;
        if (!is_taken) spare[count++] = c;
    }
    const int needed = layout->columns[RD_FROM] < 0 ? 2 : 0;
    if (count > needed && s->header && rd_cell_names_labels(name_of(s, spare[0])) && counts_rows(s, spare[0]))
        memmove(spare, spare + 1, (size_t)--count * sizeof *spare);
    return count;
}

static bool has_directions(const rd_sample *s, int64_t column) {
    for (int i = s->first_arc; i < s->count; i++) {
        const rd_field *type = rd_cell_at(&s->rows[i], column);
        if (rd_word_is(type, "directed") || rd_word_is(type, "undirected")) return true;
    }
    return false;
}

static void take_named_columns(const rd_sample *s, rd_edge_layout *layout) {
    for (int role = rd_names_both_ends(s->header) ? RD_FROM : RD_WEIGHT; role < RD_ROLES; role++) {
        const int64_t column = rd_column_in_role(s->header, role);
        if (column >= 0 && layout->width > (role < RD_WEIGHT ? 0 : 2)) layout->columns[role] = column + s->shift;
    }
    for (int64_t c = 0; c < rd_min(layout->width, RD_SAMPLE_COLUMNS) && layout->width > 2; c++)
        if (rd_word_is(name_of(s, c), "weight")) layout->columns[RD_WEIGHT] = c; /* before "distance" and the like */
    if (!rd_names_both_ends(s->header) && !has_directions(s, layout->columns[RD_DIRECTION]))
        layout->columns[RD_DIRECTION] = RD_NO_COLUMN; /* it may be one of the ends */
}

/* Its rows have the names of its columns, in order. Under ",0,1,2" three rows may as well be pandas' arcs. */
static bool is_adjacency_matrix(const rd_sample *s, int64_t width) {
    const int rows = s->count - s->first_arc;
    if (!s->header || width < 3 || (s->count < RD_SAMPLE_ROWS && rows != width - 1)) return false;
    const int corner = s->header->filled == width; /* R leaves it out */
    if (width <= WIDEST_UNNAMED && rd_cell_classify(rd_cell_at(s->header, corner)) == RD_CELL_NUMBER) return false;
    for (int i = 0; i < rows; i++) {
        const rd_field *down = rd_cell_at(&s->rows[s->first_arc + i], 0), *across = rd_cell_at(s->header, corner + i);
        if (down->length != across->length || memcmp(down->text, across->text, (size_t)down->length) != 0) return false;
    }
    return rows > 0;
}

static raddle_status guess_columns(const rd_sample *s, rd_edge_layout *layout) {
    if (is_adjacency_matrix(s, layout->width))
        return rd_fail(RADDLE_BAD_FILE,
                       "%s:%" PRId64 ": the rows and columns have the same names, as in an adjacency matrix; save it "
                       "as an edge list or as a sparse .mtx. If it is an edge list, name its columns with --fields",
                       s->table.path, layout->header_line);
    if (s->header) take_named_columns(s, layout);
    int64_t spare[RD_SAMPLE_COLUMNS], *next = spare;
    int count = spare_columns(s, layout, spare);
    if (!s->header && count > WIDEST_UNNAMED)
        return rd_fail(RADDLE_BAD_FILE,
                       "%s:%" PRId64 ": the line has %" PRId64 " columns and no header names them; an edge list has "
                       "FROM, TO and perhaps WEIGHT. If this is one, say which they are with --fields; if each row is "
                       "a vertex's neighbours, say --format neighbours",
                       s->table.path, s->rows[s->first_arc].place.line, layout->width);
    for (int role = RD_FROM; role <= RD_TO && layout->columns[role] < 0; role++, count--)
        layout->columns[role] = count > 0 ? *next++ : layout->columns[RD_FROM] + 1;
    if (layout->columns[RD_WEIGHT] < 0 && count > 0 && (count == 1 || !s->header) &&
        rd_has_numbers(s, s->first_arc, *next))
        layout->columns[RD_WEIGHT] = *next;
    return RADDLE_OK;
}

static int64_t find_column(const rd_sample *s, const rd_field *word, int64_t width) {
    int64_t number;
    if (rd_field_id(word, &number))
        return number >= 1 && number <= rd_min(width, RD_SAMPLE_COLUMNS) ? number - 1 : RD_NO_COLUMN;
    for (int64_t c = 0; s->header && c < rd_min(width, RD_SAMPLE_COLUMNS); c++)
        if (name_of(s, c)->length == word->length &&
            !strncasecmp(name_of(s, c)->text, word->text, (size_t)word->length))
            return c;
    return RD_NO_COLUMN;
}

static raddle_status take_asked_columns(const rd_sample *s, const char *fields, rd_edge_layout *layout) {
    const char *at = fields;
    for (int role = RD_FROM; role <= RD_WEIGHT; role++, at++) {
        at += strspn(at, " ");
        const rd_field word = {at, (int64_t)strcspn(at, ","), false};
        layout->columns[role] = find_column(s, &word, layout->width);
        if (layout->columns[role] < 0)
            return rd_fail(RADDLE_INVALID, "%s: it has no column \"%s\" among its %" PRId64 "%s", s->table.path,
                           rd_field_excerpt(&word).text, layout->width, s->header ? "" : ", and no header was found");
        at += word.length;
        if (!*at && role > RD_FROM) return RADDLE_OK;
        if (!*at) break;
    }
    return rd_fail(RADDLE_INVALID, "the fields are \"%s\"; they must be FROM,TO or FROM,TO,WEIGHT", fields);
}

/* Ids, if most rows have two numbers and none has a code. */
static bool has_names(const rd_sample *s, const rd_edge_layout *layout) {
    const rd_field *heading = name_of(s, layout->columns[RD_FROM]);
    if (heading->length >= 4 && rd_word_is(&(rd_field){heading->text + heading->length - 4, 4, false}, "name"))
        return true;
    int score = 0;
    for (int i = s->first_arc; i < s->count; i++) {
        int numbers = 0;
        for (int role = RD_FROM; role <= RD_TO; role++) {
            const rd_field *end = rd_cell_at(&s->rows[i], layout->columns[role]);
            rd_number number;
            if (rd_field_is_code(end)) return true;
            numbers += end->length == 0 || rd_field_number(end, &number);
        }
        score += (numbers == 2 ? 2 : -2) + (i == s->first_arc) * (numbers == 2 ? 1 : -1);
    }
    return score < 0;
}

/* "# Undirected graph" in SNAP's files, and "% sym" in KONECT's. */
static bool says_undirected(const char *at, const char *end) {
    for (rd_cursor line = {.at = at, .end = end}; line.at < end; rd_next_line(&line)) {
        if (rd_peek(&line) != '#' && rd_peek(&line) != '%') continue;
        line.at++;
        const rd_field word = rd_next_word(&line);
        if (rd_word_is(&word, "sym") ||
            (word.length >= 10 && rd_word_is(&(rd_field){word.text, 10, false}, "undirected")))
            return true;
    }
    return false;
}

static raddle_status judge(rd_sample *s, const raddle_graph_options *options, rd_edge_layout *layout) {
    *layout = (rd_edge_layout){s->table.separator, rd_usual_width(s),
                               .columns = {RD_NO_COLUMN, RD_NO_COLUMN, RD_NO_COLUMN, RD_NO_COLUMN}};
    s->header = NULL;
    rd_find_header(s, options->header, layout->width);
    s->shift = s->header && s->header->filled == layout->width - 1 && counts_rows(s, 0) &&
               (s->header->fields[0].quoted || rd_names_both_ends(s->header)) &&
               rd_cell_at(&s->rows[s->count - 1], 0)->quoted;
    if (s->header && (layout->separator != RD_BLANKS || s->first_arc == s->count))
        layout->width = rd_max(layout->width, s->header->filled);
    if (s->header && s->header->filled > layout->width)
        s->shift = RD_SAMPLE_COLUMNS; /* a title, or names with spaces */
    layout->header_line = s->header ? s->header->place.line : 0;
    if (options->fields) RD_TRY(take_asked_columns(s, options->fields, layout));
    else RD_TRY(guess_columns(s, layout));
    layout->has_attributes =
        layout->separator == RD_BLANKS && s->count > 0 && rd_opens_attributes(&s->rows[s->count - 1]);
    for (int i = s->first_arc; i < s->count && layout->has_attributes && !options->fields; i++)
        if (s->rows[i].has_weight_attribute) layout->columns[RD_WEIGHT] = 2;
    if (options->ignores_weights) layout->columns[RD_WEIGHT] = RD_NO_COLUMN;
    layout->has_names = options->has_names || has_names(s, layout);
    for (int role = RD_FROM; role <= RD_TO; role++) {
        const rd_field *name = name_of(s, layout->columns[role]);
        rd_heading *heading = &layout->ends[role];
        if (name->length > (int64_t)sizeof heading->text || rd_cell_classify(name) == RD_CELL_NUMBER) continue;
        memcpy(heading->text, name->text, (size_t)name->length);
        heading->length = name->length;
    }
    return RADDLE_OK;
}

static const char *separator_name(char separator) {
    switch (separator) {
    case '\t': return "tabs";
    case ';': return "semicolons";
    case ',': return "commas";
    case '|': return "bars";
    default: return "blanks";
    }
}

static void describe(const rd_sample *s, const rd_graph_reader *reader, const rd_edge_layout *layout) {
    char header[48] = "no header", weights[48] = "no weights", doubt[96] = "";
    if (!s->header && !reader->options.header && layout->has_names && layout->columns[RD_WEIGHT] < 0 &&
        rd_has_lone_words(s, &s->rows[s->first_arc]))
        (void)snprintf(doubt, sizeof doubt,
                       "; line %" PRId64 " is taken for an arc: if it is a header, say --header yes", reader->line);
    if (layout->header_line) (void)snprintf(header, sizeof header, "header on line %" PRId64, layout->header_line);
    if (layout->columns[RD_WEIGHT] >= 0)
        (void)snprintf(weights, sizeof weights, "weights in column %" PRId64, layout->columns[RD_WEIGHT] + 1);
    (void)snprintf(reader->graph->layout, sizeof reader->graph->layout,
                   "%s, %s, %s in columns %" PRId64 " and %" PRId64 ", %s%s", separator_name(layout->separator), header,
                   layout->has_names ? "names" : "ids", layout->columns[RD_FROM] + 1, layout->columns[RD_TO] + 1,
                   weights, doubt);
}

/* The window's whole lines, up to the sample's size. */
static const char *sample_end(const rd_input *input) {
    if (input->is_last && input->end - input->at <= SAMPLE_BYTES) return input->end;
    const char *end = input->at + rd_min(input->end - input->at, SAMPLE_BYTES);
    while (end > input->at && !rd_ends_line(end[-1])) end--;
    return end;
}

static raddle_status find_layout(rd_graph_reader *reader, rd_sample *s, rd_edge_layout *out) {
    rd_input *input = &reader->input;
    RD_TRY(rd_input_fill(input, SAMPLE_BYTES));
    s->table = (rd_table){.path = reader->path, .end = sample_end(input)};
    s->start = (rd_place){input->at, 1};
    RD_TRY(rd_choose_separator(s));
    RD_TRY(judge(s, &reader->options, out));
    if (out->has_names || s->first_arc == s->count) { /* what passed for comments may be hashtags */
        RD_TRY(rd_take_sample(s, out->separator, out->has_names || out->separator != RD_BLANKS));
        RD_TRY(judge(s, &reader->options, out));
    }
    if (s->first_arc == s->count && s->count > 0 && !s->header)
        return rd_fail(RADDLE_BAD_FILE, "%s:%" PRId64 ": no line here has two vertices, as those of an edge list do",
                       reader->path, s->rows[0].place.line);
    const rd_place first = s->first_arc < s->count ? s->rows[s->first_arc].place : s->table.next;
    out->is_undirected = says_undirected(input->at, first.at);
    input->at = first.at;
    reader->line = first.line;
    describe(s, reader, out);
    return RADDLE_OK;
}

raddle_status rd_find_edge_layout(rd_graph_reader *reader, rd_edge_layout *out) {
    rd_sample *s = rd_allocate(1, sizeof *s);
    if (!s) return RADDLE_NO_MEMORY;
    const raddle_status status = find_layout(reader, s, out);
    rd_table_close(&s->table);
    free(s);
    return status;
}

static bool holds(const rd_cursor *line, const char *end, const char *word) {
    return memmem(line->at, (size_t)(end - line->at), word, strlen(word)) != NULL;
}

bool rd_begins_edge_list(const char *at, const char *end) {
    rd_cursor line = {.at = at, .end = end};
    for (rd_cursor next = line; line.at < end && line.line < RD_SAMPLE_TITLES; line = next) {
        rd_next_line(&next);
        if (rd_peek(&line) == '#' && (holds(&line, next.at, "Edges:") || holds(&line, next.at, "irected graph")))
            return true;
    }
    rd_sample *s = rd_allocate(1, sizeof *s);
    if (!s) return false;
    s->table = (rd_table){.path = "", .end = line.at};
    s->start = (rd_place){at, 1};
    bool is_named = false;
    if (rd_choose_separator(s) == RADDLE_OK)
        for (int i = 0; i < s->count; i++) is_named |= s->rows[i].filled <= 16 && rd_names_both_ends(&s->rows[i]);
    rd_table_close(&s->table);
    free(s);
    return is_named || says_undirected(at, line.at);
}
