/* VELO hits as delimited text: columns x, y and z, and perhaps event and module. An event's rows may lie anywhere. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/sizes.h"
#include "io/cell.h"
#include "track/events/events.h"
#include "track/kernels/constants.h"

enum { X, Y, Z, MODULE, EVENT, RUN, COLUMNS, NO_COLUMN = -1, NAME_PART = 127 };
static const char *const column_names[COLUMNS] = {"x", "y", "z", "module", "event", "run"};

/* Rows of one event that follow each other. */
typedef struct {
    uint64_t event; /* the hash of its name */
    rd_place start;
    int64_t rows, first_line; /* of the event's first stretch */
} stretch;

/* Only a heading's letters and digits count, so "Hit X [mm]" is "hitxmm". */
static void simplify(const rd_field *field, char *to, int room) {
    int length = 0;
    for (int64_t at = 0; at < field->length && length + 1 < room; at++)
        if (isalnum((unsigned char)field->text[at])) to[length++] = (char)tolower((unsigned char)field->text[at]);
    to[length] = 0;
}

static bool is_one_of(const char *word, const char *const *words) {
    while (*words && strcmp(word, *words) != 0) words++;
    return *words != NULL;
}

static int column_named(const rd_field *field) {
    static const char *const units[] = {"", "mm", NULL}, *const numbers[] = {"",    "id",    "no",     "nr",   "num",
                                                                             "idx", "index", "number", "name", NULL};
    char word[32];
    simplify(field, word, sizeof word);
    const char *rest = strncmp(word, "hit", 3) == 0 ? word + 3 : word + (*word == 'i');
    for (int column = 0; column < COLUMNS; column++) {
        const size_t length = strlen(column_names[column]);
        if (strncmp(rest, column_names[column], length) == 0 && is_one_of(rest + length, column <= Z ? units : numbers))
            return column;
    }
    return strcmp(word, "entry") == 0 || (strncmp(rest, "evt", 3) == 0 && is_one_of(rest + 3, numbers)) ? EVENT
                                                                                                        : NO_COLUMN;
}

static bool is_all_numbers(const rd_table *table) {
    rd_number number;
    for (int64_t at = 0; at < table->filled; at++)
        if (!rd_field_number(table->fields + at, &number)) return false;
    return true;
}

/* To overlook a column of events would merge them all. */
static raddle_status check_unknown_columns(const rd_hit_table *csv) {
    for (int64_t at = 0; at < csv->table.filled && csv->columns[EVENT] == NO_COLUMN; at++) {
        char word[64];
        simplify(csv->table.fields + at, word, sizeof word);
        if (strstr(word, "event") || strstr(word, "evt"))
            return rd_fail(RADDLE_BAD_FILE,
                           "%s: if the column \"%s\" tells events apart, name it event; if not, name it otherwise",
                           csv->table.path, rd_field_excerpt(csv->table.fields + at).text);
    }
    return RADDLE_OK;
}

/* Leaves the table before the first row of hits. */
static raddle_status find_header(rd_hit_table *csv) {
    rd_table *table = &csv->table;
    const rd_place start = table->next;
    for (bool is_first = true;; is_first = false) {
        RD_TRY(rd_table_next(table));
        for (int column = 0; column < COLUMNS; column++) csv->columns[column] = NO_COLUMN;
        if (table->count && is_first && table->filled == 3 && is_all_numbers(table)) {
            csv->columns[X] = 0, csv->columns[Y] = 1, csv->columns[Z] = 2;
            table->next = start;
            return RADDLE_OK;
        }
        if (!table->count || (table->filled >= 3 && is_all_numbers(table)))
            return rd_fail(RADDLE_BAD_FILE, "%s: hits need a header that names the columns x, y and z, which are in mm",
                           table->path);
        int twice = NO_COLUMN;
        for (int64_t at = 0; at < table->filled; at++) {
            const int column = column_named(table->fields + at);
            if (column == NO_COLUMN) continue;
            if (csv->columns[column] != NO_COLUMN) twice = column;
            csv->columns[column] = at;
        }
        if (csv->columns[X] == NO_COLUMN || csv->columns[Y] == NO_COLUMN || csv->columns[Z] == NO_COLUMN) continue;
        return twice == NO_COLUMN ? check_unknown_columns(csv)
                                  : rd_fail(RADDLE_BAD_FILE, "%s:%" PRId64 ": two columns are named %s", table->path,
                                            table->row.line, column_names[twice]);
    }
}

static rd_field field_of(const rd_hit_table *csv, int column) {
    const int64_t at = csv->columns[column];
    return at != NO_COLUMN && at < csv->table.count ? csv->table.fields[at] : (rd_field){"", 0, false};
}

/* Passes over comments, rows of units, and headers that joining files has repeated. */
static raddle_status next_row(rd_hit_table *csv) {
    for (;;) {
        RD_TRY(rd_table_next(&csv->table));
        const rd_field x = field_of(csv, X);
        if (!csv->table.count) return RADDLE_OK;
        const bool is_comment = rd_table_at_hash(&csv->table) && !rd_cell_is_error(csv->table.fields);
        char word[4];
        simplify(&x, word, sizeof word);
        if (!is_comment && column_named(&x) != X && strcmp(word, "mm") != 0) return RADDLE_OK;
    }
}

/* A whole number is spelt plainly, so that 7 and 7.0 are one. Gives the end. */
static char *spell(rd_field cell, char *to) {
    rd_number number;
    if (rd_field_number(&cell, &number) && !number.is_integer && fabs(number.value) < 1e15 &&
        number.value == floor(number.value))
        return to + snprintf(to, NAME_PART, "%.0f", number.value);
    cell.length = rd_min(cell.length, NAME_PART);
    return to + rd_field_copy(&cell, to);
}

/* The row's RUN_EVENT, or as much as there are columns for. Gives its length. */
static int64_t name_row(const rd_hit_table *csv, char *name) {
    char *end = spell(field_of(csv, RUN), name);
    if (end > name && csv->columns[EVENT] != NO_COLUMN) *end++ = '_';
    end = spell(field_of(csv, EVENT), end);
    *end = 0;
    return end - name;
}

static int by_line(const stretch *a, const stretch *b) {
    return (a->start.line > b->start.line) - (a->start.line < b->start.line);
}

static int by_event(const void *one, const void *other) {
    const stretch *a = one, *b = other;
    return a->event != b->event ? (a->event > b->event) - (a->event < b->event) : by_line(a, b);
}

static int by_first_line(const void *one, const void *other) {
    const stretch *a = one, *b = other;
    return a->first_line != b->first_line ? (a->first_line > b->first_line) - (a->first_line < b->first_line)
                                          : by_line(a, b);
}

static void evict_behind(const rd_hit_table *csv, const rd_bytes *file, int64_t *evicted) {
    const int64_t read = csv->table.row.at - file->data;
    if (read - *evicted < 4 * RD_MIB) return;
    rd_bytes_evict(file, *evicted, read);
    *evicted = read;
}

/* Puts each event's stretches together, in the order in which events first appear. */
static raddle_status find_stretches(rd_hit_table *csv, const rd_bytes *file) {
    int64_t evicted = 0;
    stretch *last = NULL;
    for (;;) {
        RD_TRY(next_row(csv));
        if (!csv->table.count) break;
        char name[2 * NAME_PART + 2];
        const uint64_t event = rd_hash(0, name, name_row(csv, name));
        evict_behind(csv, file, &evicted);
        if (csv->columns[EVENT] != NO_COLUMN && !field_of(csv, EVENT).length)
            return rd_fail(RADDLE_BAD_FILE, "%s:%" PRId64 ": the row names no event", csv->table.path,
                           csv->table.row.line);
        if (!last || last->event != event) {
            if (!(last = rd_pile_add(&csv->stretches, 1, sizeof *last))) return RADDLE_NO_MEMORY;
            *last = (stretch){event, csv->table.row, 0, csv->table.row.line};
        }
        last->rows++;
    }
    if (!last) return rd_fail(RADDLE_BAD_FILE, "%s: it holds no hits", csv->table.path);
    stretch *stretches = (stretch *)csv->stretches.data;
    const size_t count = (size_t)(last - stretches) + 1;
    qsort(stretches, count, sizeof *stretches, by_event);
    for (size_t at = 1; at < count; at++)
        if (stretches[at].event == stretches[at - 1].event) stretches[at].first_line = stretches[at - 1].first_line;
    qsort(stretches, count, sizeof *stretches, by_first_line);
    return RADDLE_OK;
}

static raddle_status read_hit(raddle_track_reader *events) {
    const rd_hit_table *csv = &events->csv;
    for (int column = X; column <= MODULE && csv->columns[column] != NO_COLUMN; column++) {
        const rd_field field = field_of(csv, column);
        rd_number number = {0};
        const bool is_number = rd_field_number(&field, &number) && isfinite(number.value);
        if (!is_number || (column == MODULE && (number.value < 0 || number.value >= RD_VELO_MODULES ||
                                                number.value != floor(number.value))))
            return rd_fail(RADDLE_BAD_FILE, "%s:%" PRId64 ": %s is \"%s\", which is no %s", events->path,
                           csv->table.row.line, column_names[column], rd_field_excerpt(&field).text,
                           column == MODULE ? "whole number from 0 to 51" : "number");
        rd_pile *pile = events->piles + RD_PILE_X + column;
        RD_TRY(column == MODULE ? rd_pile_append(pile, &(uint8_t){(uint8_t)number.value}, 1)
                                : rd_pile_append(pile, &(float){(float)number.value}, sizeof(float)));
    }
    return RADDLE_OK;
}

raddle_status rd_read_csv_event(raddle_track_reader *events) {
    rd_hit_table *csv = &events->csv;
    if (!events->has_more) {
        RD_TRY(rd_table_open(events->path, &events->file, 0, &csv->table));
        RD_TRY(find_header(csv));
        RD_TRY(find_stretches(csv, &events->file));
    }
    const stretch *stretches = (const stretch *)csv->stretches.data, *first = stretches + events->position;
    const int64_t count = csv->stretches.bytes / (int64_t)sizeof *stretches;
    while (events->position < count && stretches[events->position].first_line == first->first_line) events->position++;
    events->has_more = events->position < count;
    if (events->is_skipping) return RADDLE_OK;

    int64_t hits = 0;
    for (const stretch *rows = first; rows < stretches + events->position; rows++) {
        csv->table.next = rows->start;
        for (int64_t row = 0; row < rows->rows; row++, hits++) {
            RD_TRY(next_row(csv));
            if (!hits && (csv->columns[EVENT] != NO_COLUMN || field_of(csv, RUN).length))
                (void)name_row(csv, events->name);
            evict_behind(csv, &events->file, &csv->evicted);
            RD_TRY(read_hit(events));
        }
    }
    const rd_pile *piles = events->piles;
    events->event.velo_hits =
        (raddle_velo_hits){hits,
                           (const void *)piles[RD_PILE_X].data,
                           (const void *)piles[RD_PILE_Y].data,
                           (const void *)piles[RD_PILE_Z].data,
                           NULL,
                           csv->columns[MODULE] != NO_COLUMN ? (const void *)piles[RD_PILE_MODULES].data : NULL};
    return RADDLE_OK;
}
