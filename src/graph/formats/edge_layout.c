#include "graph/formats/edge_layout.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "graph/formats/cursor.h"
#include "graph/formats/edge_words.h"
#include "io/cell.h"

#define SAMPLE_BYTES RD_MIB
enum { MOST_ROWS = 128, MOST_COLUMNS = 128, MOST_TITLES = 32, WIDEST_UNNAMED = 4 };

typedef struct {
    rd_place place;
    int64_t filled;
    bool has_weight_attribute;
    rd_field fields[MOST_COLUMNS];
} row;

/* Its later half is taken to be arcs, whatever titles come before. */
typedef struct {
    rd_table table;
    rd_place start;
    int count;
    row rows[MOST_ROWS];
    int first_arc;
    const row *header; /* or NULL */
    int64_t shift;     /* 1 under R's header, which does not name the column of row numbers */
} sample;

static const rd_field *cell(const row *own, int64_t column) {
    static const rd_field empty = {"", 0, false};
    return column >= 0 && column < rd_min(own->filled, MOST_COLUMNS) ? &own->fields[column] : &empty;
}

static const rd_field *name_of(const sample *s, int64_t column) { return cell(s->header, column - s->shift); }

static bool is_number(const rd_field *field) { return rd_cell_classify(field) == RD_CELL_NUMBER; }

static bool opens_attributes(const row *own) { return cell(own, 2)->length > 0 && *cell(own, 2)->text == '{'; }

static raddle_status take_sample(sample *s, char separator, bool has_names) {
    rd_table *table = &s->table;
    table->separator = separator;
    table->next = s->start;
    for (s->count = 0; s->count < MOST_ROWS; s->count++) {
        RD_TRY(rd_next_edge_row(table, has_names));
        if (table->count == 0) break;
        row *own = &s->rows[s->count];
        own->place = table->row;
        own->filled = table->filled;
        own->has_weight_attribute = rd_weight_attribute(table).length > 0;
        memcpy(own->fields, table->fields, (size_t)rd_min(own->filled, MOST_COLUMNS) * sizeof *own->fields);
        if (separator == RD_BLANKS && opens_attributes(own)) own->filled = 3;
    }
    return RADDLE_OK;
}

/* The separator that splits most rows, best of all into numbers. The earlier wins a tie, as names may hold spaces. */
static raddle_status choose_separator(sample *s) {
    static const char separators[] = {'\t', ';', ',', '|', RD_BLANKS};
    char best = RD_BLANKS;
    double best_score = 0;
    for (int i = 0; i < RD_COUNT(separators); i++) {
        RD_TRY(take_sample(s, separators[i], false));
        if (s->count == 0) RD_TRY(take_sample(s, separators[i], true));
        double score = 0;
        for (const row *own = s->rows; own < s->rows + s->count; own++) {
            const bool is_split = own->filled >= 2 && own >= s->rows + s->count / 2;
            const bool has_ids = is_number(cell(own, 0)) && is_number(cell(own, 1));
            const bool has_attributes = separators[i] == RD_BLANKS && opens_attributes(own);
            score += (is_split + (has_ids || has_attributes) / 2.0) / (double)rd_divide_up(s->count, 2);
        }
        if (score > best_score + 1e-9) best = separators[i], best_score = score;
    }
    return take_sample(s, best, false);
}

static int64_t usual_width(const sample *s) {
    int64_t width = 2, most = 0;
    for (int i = s->count / 2; i < s->count; i++) {
        int64_t alike = 0;
        for (int j = 0; j < s->count; j++) alike += s->rows[j].filled == s->rows[i].filled;
        if (alike > most && s->rows[i].filled >= 2) width = s->rows[i].filled, most = alike;
    }
    return width;
}

/* In half of the rows from `first` on, or more. */
static bool has_numbers(const sample *s, int first, int64_t column) {
    int numbers = 0;
    for (int i = first; i < s->count; i++) numbers += is_number(cell(&s->rows[i], column));
    return numbers > 0 && 2 * numbers >= s->count - first;
}

/* Whether a later row has a field that begins with the first `length` bytes of `word`. */
static bool recurs(const sample *s, const row *own, const rd_field *word, int64_t length) {
    for (own++; own < s->rows + s->count; own++)
        for (int64_t c = 0; c < rd_min(own->filled, MOST_COLUMNS); c++) {
            const rd_field *other = cell(own, c);
            if ((length == word->length ? other->length == length : other->length >= length) &&
                memcmp(other->text, word->text, (size_t)length) == 0)
                return true;
        }
    return false;
}

static int64_t column_in_role(const row *header, int role) {
    for (int64_t c = 0; c < rd_min(header->filled, MOST_COLUMNS); c++)
        if (rd_role_of_column(cell(header, c)) == role) return c;
    return RD_NO_COLUMN;
}

static bool names_both_ends(const row *own) {
    return column_in_role(own, RD_FROM) >= 0 && column_in_role(own, RD_TO) >= 0;
}

static bool is_plainly_header(const sample *s, const row *own) {
    if (names_both_ends(own)) {
        const rd_field *from = cell(own, column_in_role(own, RD_FROM)), *to = cell(own, column_in_role(own, RD_TO));
        return !recurs(s, own, from, from->length) && !recurs(s, own, to, to->length);
    }
    const int64_t stem = is_number(cell(own, 0)) ? 0 : rd_stem_of_pair(cell(own, 0), cell(own, 1));
    return stem > 0 && own + 1 < s->rows + s->count && !recurs(s, own, cell(own, 0), stem);
}

/* Digits with another separator between them than the file's. */
static bool is_unsplit_pair(const rd_field *field) {
    for (int64_t i = 0; i < field->length; i++)
        if (!strchr(i == 0 ? "0123456789" : "0123456789 \t,;|", field->text[i])) return false;
    return field->length > 0;
}

/* A row that has a number where the others do is an arc, if perhaps a damaged one. Only a title may be an exception. */
static bool seems_arc(const sample *s, const row *own, int64_t width) {
    int expected = 0, found = 0;
    for (int64_t c = 0; c < rd_min(width, MOST_COLUMNS); c++) {
        if (!has_numbers(s, s->count / 2, c)) continue;
        if (c == 0 && (is_number(cell(own, 0)) || is_unsplit_pair(cell(own, 0)))) return true;
        if (c == 0 && cell(own, 0)->length == 0 && own == s->rows && width > 2) return false; /* pandas' ",0,1" */
        expected++;
        found += is_number(cell(own, c));
    }
    if (own->filled < 2) return false;
    if (expected == 0 || (found > 0 && own->filled == width)) return true;
    const rd_field *second = cell(own, 1);
    return own->filled <= width && second->length > 0 && !has_numbers(s, s->count / 2, 1) &&
           recurs(s, own, second, second->length);
}

static void find_header(sample *s, raddle_file_header asked, int64_t width) {
    int first = 0;
    while (first < s->count && !seems_arc(s, &s->rows[first], width)) first++;
    s->first_arc = first;
    for (int i = 0; i < rd_min(s->count, MOST_TITLES) && asked != RADDLE_HEADER_NO; i++) {
        if (is_plainly_header(s, &s->rows[i]) && (i <= first || names_both_ends(&s->rows[i]))) {
            s->header = &s->rows[i];
            s->first_arc = i + 1;
            return;
        }
        if (i >= first && is_number(cell(&s->rows[i], 0))) break;
    }
    const row *above = first > 0 && s->rows[first - 1].filled >= rd_max(width - 1, 2) ? &s->rows[first - 1] : NULL;
    if (above && asked == RADDLE_HEADER_NO) s->first_arc--;
    else if (above) s->header = above;
    else if (asked == RADDLE_HEADER_YES && first < s->count) s->header = &s->rows[s->first_arc++];
}

static bool counts_rows(const sample *s, int64_t column) {
    int64_t first = 0, id;
    for (int i = s->first_arc; i < s->count; i++) {
        if (!rd_field_id(cell(&s->rows[i], column), &id)) return false;
        if (i == s->first_arc) first = id;
        if (first < 0 || first > 1 || id != first + i - s->first_arc) return false;
    }
    return s->first_arc < s->count;
}

static bool is_empty(const sample *s, int64_t column) {
    for (int i = s->first_arc; i < s->count; i++)
        if (cell(&s->rows[i], column)->length > 0) return false;
    return s->first_arc < s->count;
}

/* Lists the columns that may be ends or weights: all but empty ones, an index, and those that have a role. */
static int spare_columns(const sample *s, const rd_edge_layout *layout, int64_t *spare) {
    int count = 0;
    for (int64_t c = 0; c < rd_min(layout->width, MOST_COLUMNS); c++) {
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

static void take_named_columns(const sample *s, rd_edge_layout *layout) {
    for (int role = names_both_ends(s->header) ? RD_FROM : RD_WEIGHT; role < RD_ROLES; role++) {
        const int64_t column = column_in_role(s->header, role);
        if (column >= 0 && layout->width > (role < RD_WEIGHT ? 0 : 2)) layout->columns[role] = column + s->shift;
    }
    for (int64_t c = 0; c < rd_min(layout->width, MOST_COLUMNS) && layout->width > 2; c++)
        if (rd_word_is(name_of(s, c), "weight")) layout->columns[RD_WEIGHT] = c; /* before "distance" and the like */
    const rd_field *type = cell(&s->rows[rd_max(s->count - 1, 0)], layout->columns[RD_DIRECTION]);
    if (!rd_word_is(type, "directed") && !rd_word_is(type, "undirected")) layout->columns[RD_DIRECTION] = RD_NO_COLUMN;
}

/* Its rows have the names of its columns, in order. Under ",0,1,2" three rows may as well be pandas' arcs. */
static bool is_adjacency_matrix(const sample *s, int64_t width) {
    const int rows = s->count - s->first_arc;
    if (!s->header || width < 3 || (s->count < MOST_ROWS && rows != width - 1)) return false;
    const int corner = s->header->filled == width; /* R leaves it out */
    if (width <= WIDEST_UNNAMED && is_number(cell(s->header, corner))) return false;
    for (int i = 0; i < rows; i++) {
        const rd_field *down = cell(&s->rows[s->first_arc + i], 0), *across = cell(s->header, corner + i);
        if (down->length != across->length || memcmp(down->text, across->text, (size_t)down->length) != 0) return false;
    }
    return rows > 0;
}

static raddle_status guess_columns(const sample *s, rd_edge_layout *layout) {
    if (is_adjacency_matrix(s, layout->width))
        return rd_fail(RADDLE_BAD_FILE,
                       "%s:%" PRId64 ": the rows and columns have the same names, as in an adjacency matrix; save it "
                       "as an edge list or as a sparse .mtx. If it is an edge list, name its columns with --fields",
                       s->table.path, layout->header_line);
    if (s->header) take_named_columns(s, layout);
    int64_t spare[MOST_COLUMNS], *next = spare;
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
        has_numbers(s, s->first_arc, *next))
        layout->columns[RD_WEIGHT] = *next;
    return RADDLE_OK;
}

static int64_t find_column(const sample *s, const rd_field *word, int64_t width) {
    int64_t number;
    if (rd_field_id(word, &number))
        return number >= 1 && number <= rd_min(width, MOST_COLUMNS) ? number - 1 : RD_NO_COLUMN;
    for (int64_t c = 0; s->header && c < rd_min(width, MOST_COLUMNS); c++)
        if (name_of(s, c)->length == word->length &&
            !strncasecmp(name_of(s, c)->text, word->text, (size_t)word->length))
            return c;
    return RD_NO_COLUMN;
}

static raddle_status take_asked_columns(const sample *s, const char *fields, rd_edge_layout *layout) {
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

static bool is_padded(const rd_field *field) {
    return field->length > 1 && field->text[0] == '0' && field->text[1] >= '0';
}

/* Ids, if most rows have two numbers. Zeros in front, or more than 64 bits, mark them as codes and not amounts. */
static bool has_names(const sample *s, const rd_edge_layout *layout) {
    int score = 0;
    for (int i = s->first_arc; i < s->count; i++) {
        int numbers = 0;
        for (int role = RD_FROM; role <= RD_TO; role++) {
            const rd_field *end = cell(&s->rows[i], layout->columns[role]);
            rd_number number;
            if (!rd_field_number(end, &number)) {
                numbers += end->length == 0;
                continue;
            }
            if ((number.is_integer && is_padded(end)) || (!number.is_integer && !number.mark && end->length >= 19))
                return true;
            numbers++;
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

static raddle_status judge(sample *s, const raddle_graph_options *options, rd_edge_layout *layout) {
    *layout = (rd_edge_layout){s->table.separator, usual_width(s),
                               .columns = {RD_NO_COLUMN, RD_NO_COLUMN, RD_NO_COLUMN, RD_NO_COLUMN}};
    s->header = NULL;
    find_header(s, options->header, layout->width);
    s->shift = s->header && s->header->filled == layout->width - 1 && counts_rows(s, 0) &&
               (s->header->fields[0].quoted || names_both_ends(s->header)) && cell(&s->rows[s->count - 1], 0)->quoted;
    if (s->header && (layout->separator != RD_BLANKS || s->first_arc == s->count))
        layout->width = rd_max(layout->width, s->header->filled);
    if (s->header && s->header->filled > layout->width) s->shift = MOST_COLUMNS; /* a title, or names with spaces */
    layout->header_line = s->header ? s->header->place.line : 0;
    if (options->fields) RD_TRY(take_asked_columns(s, options->fields, layout));
    else RD_TRY(guess_columns(s, layout));
    layout->has_attributes = layout->separator == RD_BLANKS && s->count > 0 && opens_attributes(&s->rows[s->count - 1]);
    for (int i = s->first_arc; i < s->count && layout->has_attributes && !options->fields; i++)
        if (s->rows[i].has_weight_attribute) layout->columns[RD_WEIGHT] = 2;
    if (options->ignores_weights) layout->columns[RD_WEIGHT] = RD_NO_COLUMN;
    layout->has_names = options->has_names || has_names(s, layout);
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

static void describe(const rd_edge_layout *layout, char *text, size_t size) {
    char header[48] = "no header", weights[48] = "no weights";
    if (layout->header_line) (void)snprintf(header, sizeof header, "header on line %" PRId64, layout->header_line);
    if (layout->columns[RD_WEIGHT] >= 0)
        (void)snprintf(weights, sizeof weights, "weights in column %" PRId64, layout->columns[RD_WEIGHT] + 1);
    (void)snprintf(text, size, "%s, %s, %s in columns %" PRId64 " and %" PRId64 ", %s",
                   separator_name(layout->separator), header, layout->has_names ? "names" : "ids",
                   layout->columns[RD_FROM] + 1, layout->columns[RD_TO] + 1, weights);
}

/* The window's whole lines, up to the sample's size. */
static const char *sample_end(const rd_input *input) {
    if (input->is_last && input->end - input->at <= SAMPLE_BYTES) return input->end;
    const char *end = input->at + rd_min(input->end - input->at, SAMPLE_BYTES);
    while (end > input->at && !rd_ends_line(end[-1])) end--;
    return end;
}

static raddle_status find_layout(rd_graph_reader *reader, sample *s, rd_edge_layout *out) {
    rd_input *input = &reader->input;
    RD_TRY(rd_input_fill(input, SAMPLE_BYTES));
    s->table = (rd_table){.path = reader->path, .end = sample_end(input)};
    s->start = (rd_place){input->at, 1};
    RD_TRY(choose_separator(s));
    RD_TRY(judge(s, &reader->options, out));
    if (out->has_names || s->first_arc == s->count) { /* what passed for comments may be hashtags */
        RD_TRY(take_sample(s, out->separator, out->has_names || out->separator != RD_BLANKS));
        RD_TRY(judge(s, &reader->options, out));
    }
    if (s->first_arc == s->count && s->count > 0 && !s->header)
        return rd_fail(RADDLE_BAD_FILE, "%s:%" PRId64 ": no line here has two vertices, as those of an edge list do",
                       reader->path, s->rows[0].place.line);
    const rd_place first = s->first_arc < s->count ? s->rows[s->first_arc].place : s->table.next;
    out->is_undirected = says_undirected(input->at, first.at);
    input->at = first.at;
    reader->line = first.line;
    describe(out, reader->graph->layout, sizeof reader->graph->layout);
    return RADDLE_OK;
}

raddle_status rd_find_edge_layout(rd_graph_reader *reader, rd_edge_layout *out) {
    sample *s = rd_allocate(1, sizeof *s);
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
    for (rd_cursor next = line; line.at < end && line.line < MOST_TITLES; line = next) {
        rd_next_line(&next);
        if (rd_peek(&line) == '#' && (holds(&line, next.at, "Edges:") || holds(&line, next.at, "irected graph")))
            return true;
    }
    sample *s = rd_allocate(1, sizeof *s);
    if (!s) return false;
    s->table = (rd_table){.path = "", .end = line.at};
    s->start = (rd_place){at, 1};
    bool is_named = false;
    if (choose_separator(s) == RADDLE_OK)
        for (int i = 0; i < s->count; i++) is_named |= s->rows[i].filled <= 16 && names_both_ends(&s->rows[i]);
    rd_table_close(&s->table);
    free(s);
    return is_named || says_undirected(at, line.at);
}
