#include "graph/formats/edge_sample.h"

#include <string.h>

#include "graph/formats/cursor.h"
#include "graph/formats/edge_words.h"
#include "io/cell.h"

static bool is_number(const rd_field *field) { return rd_cell_classify(field) == RD_CELL_NUMBER; }

raddle_status rd_take_sample(rd_sample *s, char separator, bool has_names) {
    rd_table *table = &s->table;
    table->separator = separator;
    table->next = s->start;
    for (s->count = 0; s->count < RD_SAMPLE_ROWS; s->count++) {
        RD_TRY(rd_next_edge_row(table, has_names));
        if (table->count == 0) break;
        rd_sample_row *own = &s->rows[s->count];
        own->place = table->row;
        own->filled = table->filled;
        own->has_weight_attribute = rd_weight_attribute(table).length > 0;
        memcpy(own->fields, table->fields, (size_t)rd_min(own->filled, RD_SAMPLE_COLUMNS) * sizeof *own->fields);
        if (separator == RD_BLANKS && rd_opens_attributes(own)) own->filled = 3;
    }
    return RADDLE_OK;
}

static bool fits_named_header(const rd_sample *s) {
    int header = 0;
    while (header < s->count && !rd_names_both_ends(&s->rows[header])) header++;
    for (int i = header; i < s->count; i++)
        if (s->rows[i].filled < 2) return false;
    return header < s->count;
}

raddle_status rd_choose_separator(rd_sample *s) {
    static const char separators[] = {'\t', ';', ',', '|', RD_BLANKS};
    char best = RD_BLANKS;
    double best_score = 0;
    for (int i = 0; i < RD_COUNT(separators); i++) {
        RD_TRY(rd_take_sample(s, separators[i], false));
        if (s->count == 0) RD_TRY(rd_take_sample(s, separators[i], true));
        if (fits_named_header(s)) return RADDLE_OK;
        double score = 0;
        for (const rd_sample_row *own = s->rows; own < s->rows + s->count; own++) {
            const bool is_split = own->filled >= 2 && own >= s->rows + s->count / 2;
            const bool has_ids = is_number(rd_cell_at(own, 0)) && is_number(rd_cell_at(own, 1));
            const bool has_attributes = separators[i] == RD_BLANKS && rd_opens_attributes(own);
            score += (is_split + (has_ids || has_attributes) / 2.0) / (double)rd_divide_up(s->count, 2);
        }
        if (score > best_score + 1e-9) best = separators[i], best_score = score;
    }
    return rd_take_sample(s, best, false);
}

int64_t rd_usual_width(const rd_sample *s) {
    int64_t width = 2, most = 0;
    for (int i = s->count / 2; i < s->count; i++) {
        int64_t alike = 0;
        for (int j = 0; j < s->count; j++) alike += s->rows[j].filled == s->rows[i].filled;
        if (alike > most && s->rows[i].filled >= 2) width = s->rows[i].filled, most = alike;
    }
    return width;
}

bool rd_has_numbers(const rd_sample *s, int first, int64_t column) {
    int numbers = 0;
    for (int i = first; i < s->count; i++) numbers += is_number(rd_cell_at(&s->rows[i], column));
    return numbers > 0 && 2 * numbers >= s->count - first;
}

static bool is_copy(const rd_sample_row *later, const rd_sample_row *own) {
    for (int64_t c = 0; c < rd_min(later->filled, RD_SAMPLE_COLUMNS); c++) {
        const rd_field *field = rd_cell_at(own, c);
        if (!rd_field_repeats(rd_cell_at(later, c), field->text, field->length)) return false;
    }
    return later->filled == own->filled;
}

static bool has_copy(const rd_sample *s, const rd_sample_row *own) {
    for (const rd_sample_row *later = own + 1; later < s->rows + s->count; later++)
        if (is_copy(later, own)) return true;
    return false;
}

/* Whether a later row that is no copy has a field that begins with the first `length` bytes of `word`. */
static bool recurs(const rd_sample *s, const rd_sample_row *own, const rd_field *word, int64_t length) {
    for (const rd_sample_row *later = own + 1; later < s->rows + s->count; later++) {
        if (is_copy(later, own)) continue;
        for (int64_t c = 0; c < rd_min(later->filled, RD_SAMPLE_COLUMNS); c++) {
            const rd_field *other = rd_cell_at(later, c);
            if ((length == word->length ? other->length == length : other->length >= length) &&
                memcmp(other->text, word->text, (size_t)length) == 0)
                return true;
        }
    }
    return false;
}

int64_t rd_column_in_role(const rd_sample_row *header, int role) {
    for (int64_t c = 0; c < rd_min(header->filled, RD_SAMPLE_COLUMNS); c++)
        if (rd_role_of_column(rd_cell_at(header, c)) == role) return c;
    return RD_NO_COLUMN;
}

bool rd_names_both_ends(const rd_sample_row *own) {
    return rd_column_in_role(own, RD_FROM) >= 0 && rd_column_in_role(own, RD_TO) >= 0;
}

bool rd_has_lone_words(const rd_sample *s, const rd_sample_row *own) {
    return own + 1 < s->rows + s->count && !recurs(s, own, rd_cell_at(own, 0), rd_cell_at(own, 0)->length) &&
           !recurs(s, own, rd_cell_at(own, 1), rd_cell_at(own, 1)->length);
}

static bool is_plainly_header(const rd_sample *s, const rd_sample_row *own) {
    if (rd_names_both_ends(own)) {
        const rd_field *from = rd_cell_at(own, rd_column_in_role(own, RD_FROM)),
                       *to = rd_cell_at(own, rd_column_in_role(own, RD_TO));
        /* A network of flows may well have vertices called so, but hardly begins with an arc between the two. */
        if (rd_word_is(from, "source") && rd_word_is(to, "target") && own == s->rows) return true;
        return !recurs(s, own, from, from->length) && !recurs(s, own, to, to->length);
    }
    if (rd_names_a_sort(rd_cell_at(own, 0)) && rd_names_a_sort(rd_cell_at(own, 1)))
        return rd_has_lone_words(s, own) && !rd_names_a_sort(rd_cell_at(own + 1, 1));
    const int64_t stem = is_number(rd_cell_at(own, 0)) ? 0 : rd_stem_of_pair(rd_cell_at(own, 0), rd_cell_at(own, 1));
    return stem > 0 && own + 1 < s->rows + s->count && !recurs(s, own, rd_cell_at(own, 0), stem);
}

/* Digits with another separator between them than the file's. */
static bool is_unsplit_pair(const rd_field *field) {
    for (int64_t i = 0; i < field->length; i++)
        if (!strchr(i == 0 ? "0123456789" : "0123456789 \t,;|", field->text[i])) return false;
    return field->length > 0;
}

/* A row that has a number where the others do is an arc, if perhaps a damaged one. Only a title may be an exception. */
static bool seems_arc(const rd_sample *s, const rd_sample_row *own, int64_t width) {
    int expected = 0, found = 0;
    for (int64_t c = 0; c < rd_min(width, RD_SAMPLE_COLUMNS); c++) {
        if (!rd_has_numbers(s, s->count / 2, c)) continue;
        if (c == 0 && (is_number(rd_cell_at(own, 0)) || is_unsplit_pair(rd_cell_at(own, 0)))) return true;
        if (c == 0 && rd_cell_at(own, 0)->length == 0 && own == s->rows && width > 2) return false; /* pandas' ",0,1" */
        expected++;
        found += is_number(rd_cell_at(own, c));
    }
    if (own->filled < 2) return false;
    if (expected == 0 || (found > 0 && own->filled == width)) return true;
    const rd_field *second = rd_cell_at(own, 1);
    return own->filled <= width && second->length > 0 && !rd_has_numbers(s, s->count / 2, 1) &&
           (recurs(s, own, second, second->length) || (own->filled < width && has_copy(s, own)));
}

void rd_find_header(rd_sample *s, raddle_file_header asked, int64_t width) {
    int first = 0;
    while (first < s->count && !seems_arc(s, &s->rows[first], width)) first++;
    s->first_arc = first;
    for (int i = 0; i < rd_min(s->count, RD_SAMPLE_TITLES) && asked != RADDLE_HEADER_NO; i++) {
        if (is_plainly_header(s, &s->rows[i]) && (i <= first || rd_names_both_ends(&s->rows[i]))) {
            s->header = &s->rows[i];
            s->first_arc = i + 1;
            return;
        }
        if (i >= first && is_number(rd_cell_at(&s->rows[i], 0))) break;
    }
    const rd_sample_row *above =
        first > 0 && s->rows[first - 1].filled >= rd_max(width - 1, 2) ? &s->rows[first - 1] : NULL;
    if (above && asked == RADDLE_HEADER_NO) s->first_arc--;
    else if (above) s->header = above;
    else if (asked == RADDLE_HEADER_YES && first < s->count) s->header = &s->rows[s->first_arc++];
}
