#include "search/formats/text_layout.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "io/cell.h"

enum { SAMPLE_ROWS = 100 };

typedef struct {
    rd_table *table;
    const raddle_vector_file_options *options;
    rd_text_layout *layout;
    rd_place top;
    struct {
        rd_place place;
        int64_t columns, numbers;
    } sample[SAMPLE_ROWS]; /* the first rows that have a number */
    int sampled;
} survey;

typedef struct {
    int64_t of[RD_CELL_KINDS];
} tally;

static const rd_field *cell(const rd_table *table, int64_t column) {
    static const rd_field empty = {"", 0, false};
    return column < table->count ? &table->fields[column] : &empty;
}

static tally tally_row(const rd_table *table) {
    tally cells = {{0}};
    for (int64_t i = 0; i < table->filled; i++) cells.of[rd_cell_classify(&table->fields[i])]++;
    return cells;
}

static raddle_status read_row_at(rd_table *table, rd_place place) {
    table->next = place;
    return rd_table_next(table);
}

static int64_t count_role(const rd_text_layout *layout, rd_column_role role) {
    int64_t count = 0;
    for (int64_t i = 0; i < layout->width; i++) count += layout->roles[i] == role;
    return count;
}

static bool at_vector(const rd_table *table, const rd_text_layout *layout) {
    rd_number number;
    if (table->count < layout->width || table->filled > layout->width) return false;
    for (int64_t i = 0; i < layout->width; i++)
        if (layout->roles[i] == RD_COLUMN_VALUE && !rd_field_number(&table->fields[i], &number)) return false;
    return true;
}

bool rd_text_at_comment(const rd_table *table, const rd_text_layout *layout) {
    if (!rd_table_at_hash(table)) return false;
    const rd_field *first = &table->fields[0];
    if (rd_cell_is_error(first) && table->count >= layout->width) {
        const bool beside_numbers = tally_row(table).of[RD_CELL_NUMBER] > 0;
        if (beside_numbers || strchr("!?", first->text[first->length - 1]) ||
            rd_cell_classify(first) == RD_CELL_MISSING)
            return false;
    }
    return layout->roles[0] != RD_COLUMN_LABEL || (first->length > 1 && first->text[1] == ' ') ||
           !at_vector(table, layout);
}

/* The columns */

static raddle_status take_sample(survey *s, bool with_hashes) {
    rd_table *table = s->table;
    RD_TRY(read_row_at(table, s->top));
    while (table->count > 0 && s->sampled < SAMPLE_ROWS) {
        const int64_t numbers = with_hashes || !rd_table_at_hash(table) ? tally_row(table).of[RD_CELL_NUMBER] : 0;
        if (numbers > 0) {
            s->sample[s->sampled].place = table->row;
            s->sample[s->sampled].columns = table->count;
            s->sample[s->sampled++].numbers = numbers;
        }
        RD_TRY(rd_table_next(table));
    }
    return RADDLE_OK;
}

static raddle_status explain_no_numbers(survey *s) {
    rd_table *table = s->table;
    RD_TRY(read_row_at(table, s->top));
    while (table->count > 0) {
        for (int64_t i = 0; i < table->filled && !rd_table_at_hash(table); i++)
            if (rd_cell_classify(&table->fields[i]) == RD_CELL_LOOKALIKE)
                return rd_bad_line(table, "\"%s\" is not a number; each value needs a column of its own, and no unit",
                                   rd_field_excerpt(&table->fields[i]).text);
        RD_TRY(rd_table_next(table));
    }
    return rd_fail(RADDLE_BAD_FILE, "%s: it holds no numbers", table->path);
}

/* The width of the rows that hold most of the numbers. */
static void choose_width(survey *s) {
    int64_t most = 0;
    for (int i = 0; i < s->sampled; i++) {
        int64_t numbers = 0;
        for (int j = 0; j < s->sampled; j++)
            if (s->sample[j].columns == s->sample[i].columns) numbers += s->sample[j].numbers;
        if (numbers <= most) continue;
        most = numbers;
        s->layout->width = s->sample[i].columns;
        s->layout->typical_line = s->sample[i].place.line;
    }
}

/* Only a column that is mostly words is taken for labels. Any other must be numbers, or the reader will say why not. */
static rd_column_role role_of(const tally *cells) {
    const int64_t words = cells->of[RD_CELL_WORD], numbers = cells->of[RD_CELL_NUMBER];
    if (words > numbers && words >= cells->of[RD_CELL_LOOKALIKE]) return RD_COLUMN_LABEL;
    return words + numbers + cells->of[RD_CELL_LOOKALIKE] + cells->of[RD_CELL_MISSING] ? RD_COLUMN_VALUE
                                                                                       : RD_COLUMN_EMPTY;
}

static raddle_status choose_roles(survey *s) {
    rd_text_layout *layout = s->layout;
    layout->roles = rd_allocate(layout->width, sizeof *layout->roles);
    tally *columns = rd_allocate(layout->width, sizeof *columns);
    raddle_status status = layout->roles && columns ? RADDLE_OK : RADDLE_NO_MEMORY;
    for (int row = 0; row < s->sampled && status == RADDLE_OK; row++) {
        if (s->sample[row].columns != layout->width) continue;
        status = read_row_at(s->table, s->sample[row].place);
        for (int64_t i = 0; i < s->table->count; i++) columns[i].of[rd_cell_classify(&s->table->fields[i])]++;
    }
    for (int64_t i = 0; i < layout->width && status == RADDLE_OK; i++) layout->roles[i] = role_of(&columns[i]);
    free(columns);
    return status;
}

static raddle_status apply_given_labels(survey *s) {
    rd_text_layout *layout = s->layout;
    const char *list = s->options->label_columns;
    for (int64_t i = 0; i < layout->width; i++)
        if (layout->roles[i] == RD_COLUMN_LABEL) layout->roles[i] = RD_COLUMN_VALUE;
    if (strcasecmp(list, "none") == 0) return RADDLE_OK;
    for (const char *at = list;; at++) {
        const size_t length = strcspn(at, ",");
        rd_number column;
        if (!rd_number_read(at, (int64_t)length, &column) || !column.is_integer || column.integer < 1 ||
            column.integer > layout->width)
            return rd_fail(RADDLE_INVALID,
                           "%s: the label columns are given as \"%s\"; they must be numbers from 1 to %" PRId64
                           " with commas between, or \"none\"",
                           s->table->path, list, layout->width);
        layout->roles[column.integer - 1] = RD_COLUMN_LABEL;
        at += length;
        if (!*at) return RADDLE_OK;
    }
}

static raddle_status find_columns(survey *s) {
    RD_TRY(take_sample(s, false));
    if (s->sampled == 0) RD_TRY(take_sample(s, true)); /* every label may begin with '#', as colours do */
    if (s->sampled == 0) return explain_no_numbers(s);
    choose_width(s);
    RD_TRY(choose_roles(s));
    if (s->options->label_columns) RD_TRY(apply_given_labels(s));
    while (s->layout->width > 1 && s->layout->roles[s->layout->width - 1] == RD_COLUMN_EMPTY) s->layout->width--;
    return RADDLE_OK;
}

/* The rows above the vectors */

/* How many values of the vectors from some row on are written as integers and as fractions. */
typedef struct {
    int64_t rows, integers, fractions;
    bool first_counts_up; /* the first column goes 0, 1, 2 or 1, 2, 3 */
} writing_style;

static raddle_status survey_style(survey *s, int64_t from_line, writing_style *out) {
    *out = (writing_style){.first_counts_up = true};
    int64_t origin = 0;
    for (int row = 0; row < s->sampled; row++) {
        if (s->sample[row].place.line < from_line) continue;
        RD_TRY(read_row_at(s->table, s->sample[row].place));
        for (int64_t i = 0; i < s->layout->width; i++) {
            rd_number number = {0};
            if (s->layout->roles[i] == RD_COLUMN_VALUE && rd_field_number(cell(s->table, i), &number))
                *(number.is_integer ? &out->integers : &out->fractions) += 1;
            if (i == 0 && out->rows == 0) origin = number.integer == 1;
            if (i == 0) out->first_counts_up &= number.is_integer && number.integer == origin + out->rows;
        }
        out->rows++;
    }
    return RADDLE_OK;
}

/* How many numbers the row has if they are 0, 1, 2 and so on, as pandas names columns; else 0. */
static int64_t counted_columns(const rd_table *table) {
    int64_t count = 0;
    for (int64_t i = 0; i < table->filled; i++) {
        rd_number number;
        if (!rd_field_number(&table->fields[i], &number)) continue;
        if (!number.is_integer || number.integer != count++ || *table->fields[i].text == '+') return 0;
    }
    return count;
}

/* For a row that would do as a vector, but whose numbers count from 0. */
static raddle_status judge_counting_row(survey *s, bool *is_header) {
    rd_table *table = s->table;
    const rd_place place = table->row;
    const int64_t counted = counted_columns(table);
    for (int64_t i = 0; i < s->layout->width; i++)
        *is_header |= s->layout->roles[i] == RD_COLUMN_LABEL &&
                      (rd_cell_names_labels(cell(table, i)) || rd_cell_names_index(cell(table, i)));
    if (*is_header || counted < 2) return RADDLE_OK;
    writing_style below;
    RD_TRY(survey_style(s, place.line + 1, &below));
    RD_TRY(read_row_at(table, place));
    *is_header = below.integers == 0 && below.fractions >= 6; /* pandas writes every float with a point */
    if (*is_header || below.rows == 0) return RADDLE_OK;
    return rd_bad_line(table, "%s",
                       "this row counts up from 0, so it may be pandas' column names or a vector; say which with the "
                       "header option (--header yes or --header no)");
}

static bool at_names(const survey *s, const tally *cells) {
    const rd_table *table = s->table;
    const rd_text_layout *layout = s->layout;
    if (table->count < layout->width || cells->of[RD_CELL_LOOKALIKE] > cells->of[RD_CELL_WORD]) return false;
    if (table->filled > layout->width && table->separator == RD_BLANKS) return false; /* a sentence */
    if (cells->of[RD_CELL_NUMBER] > 0 ? counted_columns(table) == 0 : cells->of[RD_CELL_WORD] == 0) return false;
    bool names_a_value = false;
    for (int64_t i = 0; i < layout->width; i++) {
        if (layout->roles[i] != RD_COLUMN_VALUE) continue;
        const rd_cell_kind kind = rd_cell_classify(&table->fields[i]);
        if (kind == RD_CELL_EMPTY && i > 0) return false;
        names_a_value |= kind == RD_CELL_WORD || kind == RD_CELL_EMPTY;
    }
    return names_a_value;
}

static raddle_status judge_header(survey *s, const tally *cells, bool *is_header) {
    const rd_table *table = s->table;
    const bool first = s->layout->header_line == 0;
    *is_header = false;
    if (s->options->header == RADDLE_HEADER_NO) return RADDLE_OK;
    if (s->options->header == RADDLE_HEADER_YES) *is_header = first && table->filled == s->layout->width;
    else if (!at_vector(table, s->layout)) *is_header = (first || !cells->of[RD_CELL_NUMBER]) && at_names(s, cells);
    else if (first && counted_columns(table) > 0) return judge_counting_row(s, is_header);
    return RADDLE_OK;
}

/* R's write.table quotes its column names, and gives none to the column of row names. */
static bool at_r_header(const survey *s, const tally *cells) {
    const rd_table *table = s->table;
    return table->count == s->layout->width - 1 && cells->of[RD_CELL_WORD] == table->count && table->fields[0].quoted &&
           table->separator == RD_BLANKS;
}

static bool at_word2vec_header(const survey *s, int64_t *rows) {
    const rd_table *table = s->table;
    rd_number count, dim;
    if (table->separator != RD_BLANKS || table->count != 2 || s->layout->width < 3 ||
        !rd_field_number(&table->fields[0], &count) || !rd_field_number(&table->fields[1], &dim) || !count.is_integer ||
        count.integer < 0 || dim.value != (double)(s->layout->width - 1))
        return false;
    *rows = count.integer;
    return true;
}

/* Whether a row that is neither header nor vector can be passed over. If in doubt it is not, and the reader names it.
 */
static bool at_title(const survey *s, const tally *cells) {
    const rd_table *table = s->table;
    const rd_text_layout *layout = s->layout;
    const int64_t words = cells->of[RD_CELL_WORD];
    if (layout->header_line > 0 || words == 0) return false;
    if (cells->of[RD_CELL_NUMBER] > 0)
        return words > count_role(layout, RD_COLUMN_LABEL) && rd_cell_classify(&table->fields[0]) == RD_CELL_WORD &&
               (table->filled != layout->width || words > cells->of[RD_CELL_NUMBER]) &&
               words >= cells->of[RD_CELL_NUMBER];
    if (table->separator == RD_BLANKS || table->filled == 1) return true;
    /* Between separators, single words are names for some other number of columns; a title has a space somewhere. */
    const rd_field *last = &table->fields[table->filled - 1];
    return memchr(table->row.at, ' ', (size_t)(last->text + last->length - table->row.at)) != NULL;
}

/* Columns that the header marks as ids are labels, as long as that leaves a vector. */
static void apply_names(survey *s) {
    rd_text_layout *layout = s->layout;
    const bool counted = counted_columns(s->table) > 0;
    int64_t values = count_role(layout, RD_COLUMN_VALUE);
    for (int pass = 0; pass < 2; pass++) /* an index goes first, so that a lone "id" beside it stays */
        for (int64_t i = 0; i < layout->width && values > 1; i++) {
            const rd_field *name = cell(s->table, i);
            if (layout->roles[i] != RD_COLUMN_VALUE) continue;
            if (pass == 0 && rd_cell_names_index(name)) layout->roles[i] = RD_COLUMN_INDEX;
            if (pass == 1 && (rd_cell_names_labels(name) || (counted && rd_cell_classify(name) == RD_CELL_WORD)))
                layout->roles[i] = RD_COLUMN_LABEL;
            values -= layout->roles[i] != RD_COLUMN_VALUE;
        }
    if (layout->roles[0] == RD_COLUMN_INDEX && count_role(layout, RD_COLUMN_LABEL) == 0)
        layout->roles[0] = RD_COLUMN_LABEL;
}

/* Goes down to the first vector. A doubtful row becomes the start, unless a header follows it. */
static raddle_status find_start(survey *s, rd_place *names) {
    rd_table *table = s->table;
    rd_text_layout *layout = s->layout;
    RD_TRY(read_row_at(table, s->top));
    for (int doubtful = 0; table->count > 0 && doubtful < SAMPLE_ROWS;) {
        const tally cells = tally_row(table);
        const bool comment = rd_text_at_comment(table, layout);
        bool is_header = false;
        if (!comment) RD_TRY(judge_header(s, &cells, &is_header));
        const bool names_rows = !comment && !is_header && !doubtful && layout->header_line == 0 &&
                                (at_word2vec_header(s, &layout->promised_rows) || at_r_header(s, &cells));
        if (is_header || names_rows) {
            if (is_header) *names = table->row;
            if (names_rows && !s->options->label_columns) layout->roles[0] = RD_COLUMN_LABEL;
            layout->header_line = table->row.line;
            layout->start.at = NULL;
            doubtful = 0;
        } else if (!comment && (at_vector(table, layout) || !at_title(s, &cells))) {
            if (doubtful++ == 0) layout->start = table->row;
            if (at_vector(table, layout)) break;
        }
        RD_TRY(rd_table_next(table));
    }
    if (!layout->start.at)
        return rd_fail(RADDLE_BAD_FILE, "%s: it has no row of numbers below its heading", table->path);
    return RADDLE_OK;
}

/* Row numbers read as a dimension would quietly spoil every distance. */
static raddle_status refuse_row_numbers(survey *s) {
    writing_style style;
    RD_TRY(survey_style(s, s->layout->start.line, &style));
    if (s->layout->values < 3 || style.rows < 3 || !style.first_counts_up || style.integers > style.rows)
        return RADDLE_OK;
    RD_TRY(read_row_at(s->table, s->layout->start));
    return rd_bad_line(s->table, "%s",
                       "the first column counts the rows, so it may be an index or a dimension; say which with the "
                       "label columns option (--labels 1 or --labels none)");
}

raddle_status rd_text_layout_find(rd_table *table, const raddle_vector_file_options *options, rd_text_layout *out) {
    *out = (rd_text_layout){.first_label = -1, .promised_rows = -1};
    survey s = {.table = table, .options = options, .layout = out, .top = table->next};
    RD_TRY(find_columns(&s));
    rd_place names = {0};
    RD_TRY(find_start(&s, &names));
    if (names.at && !options->label_columns) {
        RD_TRY(read_row_at(table, names));
        apply_names(&s);
    }
    out->values = count_role(out, RD_COLUMN_VALUE);
    if (out->values == 0) return rd_fail(RADDLE_BAD_FILE, "%s: it has no column of numbers", table->path);
    for (int64_t i = out->width - 1; i >= 0; i--)
        if (out->roles[i] == RD_COLUMN_LABEL) out->first_label = i;
    return options->label_columns ? RADDLE_OK : refuse_row_numbers(&s);
}
