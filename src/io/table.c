#include "io/table.h"

#include <iconv.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "io/byte_order_mark.h"

static bool is_line_end(char c) { return c == '\n' || c == '\r'; }

static bool is_blank(char c, char separator) { return c == ' ' || (c == '\t' && separator != '\t'); }

static bool ends_field(char c, char separator) {
    return c == separator || is_line_end(c) || (c == '\t' && separator == RD_BLANKS);
}

static const char *skip_blanks(const char *at, const char *end, char separator) {
    while (at < end && is_blank(*at, separator)) at++;
    return at;
}

/* Reads the field that opens with the quote at `open`, and gives its end; NULL if that is no opening quote.
 * Word lists have a lone quote as a word, unescaped, and that must not swallow the lines up to the next. */
static const char *read_quoted(rd_table *table, const char *open, rd_field *field) {
    const char separator = table->separator, *end = table->end, *at = open + 1;
    const bool one_line = separator == RD_BLANKS || (at < end && *at == separator);
    int64_t lines = 0;
    for (; at < end; at++) {
        if (*at == '"' && (at + 1 == end || at[1] != '"')) break;
        if (*at == '"') at++;
        else if (is_line_end(*at) && one_line) return NULL;
        else lines += *at == '\n' || (*at == '\r' && (at + 1 == end || at[1] != '\n'));
    }
    if (at == end) return NULL;
    const char *after = separator == RD_BLANKS ? at + 1 : skip_blanks(at + 1, end, separator);
    if (after < end && !ends_field(*after, separator)) return NULL;
    const char *first = skip_blanks(open + 1, at, RD_BLANKS);
    while (at > first && is_blank(at[-1], RD_BLANKS)) at--;
    *field = (rd_field){first, at - first, true};
    table->next.line += lines;
    return after;
}

static const char *read_bare(const char *first, const char *end, char separator, rd_field *field) {
    const char *at = first;
    while (at < end && *at != separator && ((unsigned char)*at > '\r' || !ends_field(*at, separator))) at++;
    const char *last = at;
    while (last > first && is_blank(last[-1], separator)) last--;
    *field = (rd_field){first, last - first, false};
    return at;
}

static raddle_status make_room(rd_table *table) {
    if (table->capacity == RD_MAX_FIELDS)
        return rd_fail(RADDLE_BAD_FILE, "%s:%" PRId64 ": the line has more than %d columns", table->path,
                       table->row.line, RD_MAX_FIELDS);
    const int64_t capacity = rd_max(2 * table->capacity, 64);
    rd_field *larger = rd_reallocate(table->fields, capacity, sizeof *larger);
    if (!larger) return RADDLE_NO_MEMORY;
    table->fields = larger;
    table->capacity = capacity;
    return RADDLE_OK;
}

static raddle_status read_row(rd_table *table) {
    const char separator = table->separator, *end = table->end, *at = table->next.at;
    int64_t count = 0, filled = 0;
    table->row = table->next;
    for (;; at++) {
        at = skip_blanks(at, end, separator);
        if (separator == RD_BLANKS && (at == end || is_line_end(*at))) break;
        if (count == table->capacity) RD_TRY(make_room(table));
        rd_field *field = &table->fields[count++];
        const char *after = at < end && *at == '"' ? read_quoted(table, at, field) : NULL;
        at = after ? after : read_bare(at, end, separator, field);
        if (field->length > 0) filled = count;
        if (at == end || is_line_end(*at)) break;
    }
    if (at < end) at += at + 1 < end && at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    table->next = (rd_place){at, table->next.line + 1};
    table->count = filled > 0 ? count : 0;
    table->filled = filled;
    return RADDLE_OK;
}

raddle_status rd_table_next(rd_table *table) {
    table->count = table->filled = 0;
    while (table->count == 0 && table->next.at < table->end) RD_TRY(read_row(table));
    return RADDLE_OK;
}

/* In order of preference: a decimal comma or a label's space may stand in a file that has an earlier one. */
static const char separators[] = {'\t', ';', ',', '|', RD_BLANKS};

typedef struct {
    int separator; /* its place in `separators`; -1 if none splits the line into fields with a number among them */
    int64_t numbers, words;
    bool any_number;
} split;

/* The separator that leaves the fewest fields that are not numbers, in the line at `place`. */
static raddle_status best_split(rd_table *table, rd_place place, split *best) {
    *best = (split){.separator = -1};
    for (int s = 0; s < RD_COUNT(separators); s++) {
        table->separator = separators[s];
        table->next = place;
        RD_TRY(read_row(table));
        int64_t numbers = 0, words = 0;
        for (int64_t i = 0; i < table->filled; i++) {
            rd_number number;
            if (rd_field_number(&table->fields[i], &number)) numbers++;
            else words += table->fields[i].length > 0;
        }
        best->any_number |= numbers > 0;
        if (numbers == 0 || numbers + words < 2) continue;
        const bool more_numbers = words == best->words && numbers > best->numbers && separators[s] != RD_BLANKS;
        if (best->separator < 0 || words < best->words || more_numbers) *best = (split){s, numbers, words, true};
    }
    return RADDLE_OK;
}

/* Lines vote with their numbers, so that titles count for little; comments only break a tie. */
static raddle_status guess_separator(rd_table *table) {
    enum { MOST_LINES = 4096, MOST_VOTERS = 32 };
    const rd_place start = table->next;
    int64_t votes[RD_COUNT(separators)] = {0};
    for (int lines = 0, voters = 0; lines < MOST_LINES && voters < MOST_VOTERS && table->next.at < table->end;
         lines++) {
        split best;
        RD_TRY(best_split(table, table->next, &best));
        const bool comment = rd_table_at_hash(table);
        if (best.separator >= 0) votes[best.separator] += comment ? 1 : best.numbers * MOST_LINES;
        voters += best.any_number && !comment;
    }
    int winner = 2; /* the comma, where there is only one column */
    for (int s = 0; s < RD_COUNT(separators); s++)
        if (votes[s] > votes[winner]) winner = s;
    table->separator = separators[winner];
    table->next = start;
    table->count = table->filled = 0;
    return RADDLE_OK;
}

static bool starts_with(const rd_bytes *bytes, const char *mark) {
    return bytes->size >= (int64_t)strlen(mark) && memcmp(bytes->data, mark, strlen(mark)) == 0;
}

raddle_status rd_replace_utf16(const char *path, rd_bytes *bytes) {
    size_t unread = (size_t)bytes->size, room = unread / 2 * 3;
    char *text = rd_allocate((int64_t)room, 1), *from = (char *)bytes->data, *to = text;
    if (!text) return RADDLE_NO_MEMORY;
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)decoder != -1) {
        (void)iconv(decoder, &from, &unread, &to, &room);
        (void)iconv_close(decoder);
    }
    if (unread > 0) {
        free(text);
        return rd_fail(RADDLE_BAD_FILE, "%s: it begins as UTF-16 text, but cannot be decoded from byte %td on", path,
                       from - bytes->data);
    }
    rd_bytes_release(bytes);
    *bytes = (rd_bytes){text, to - text, false};
    return RADDLE_OK;
}

raddle_status rd_table_open(const char *path, rd_bytes *bytes, char separator, rd_table *out) {
    *out = (rd_table){.path = path, .separator = separator};
    if (starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff")) RD_TRY(rd_replace_utf16(path, bytes));
    if (bytes->size == 0) return RADDLE_OK;
    if (memchr(bytes->data, 0, (size_t)rd_min(bytes->size, 4 * RD_KIB)))
        return rd_fail(RADDLE_BAD_FILE, "%s: it has zero bytes, so it is not UTF-8 text", path);
    out->next = (rd_place){bytes->data + rd_byte_order_mark_bytes(bytes->data, bytes->size), 1};
    out->end = bytes->data + bytes->size;
    if (out->end[-1] == '\x1a') out->end--; /* the end-of-file mark that Windows' copy command appends */
    return separator ? RADDLE_OK : guess_separator(out);
}

void rd_table_close(rd_table *table) {
    free(table->fields);
    *table = (rd_table){0};
}

bool rd_is_formula(const char *text, int64_t length) {
    while (length > 0 && *text == '\'') text++, length--;
    rd_number number;
    return length > 1 && *text && strchr("=+-@\t\r", *text) && !rd_number_read(text, length, &number);
}

int64_t rd_field_copy(const rd_field *field, char *to) {
    int64_t size = 0;
    const bool is_guarded = field->quoted && rd_is_formula(field->text, field->length) && *field->text == '\'';
    for (int64_t i = is_guarded; i < field->length; i++) {
        to[size++] = field->text[i];
        i += field->quoted && field->text[i] == '"';
    }
    return size;
}

rd_excerpt rd_field_excerpt(const rd_field *field) {
    rd_excerpt excerpt = {{0}};
    int64_t length = rd_min(field->length, sizeof excerpt.text - sizeof "...");
    while (length > 0 && length < field->length && (field->text[length] & 0xc0) == 0x80) length--; /* whole letters */
    for (int64_t i = 0; i < length; i++)
        excerpt.text[i] = (char)((unsigned char)field->text[i] < ' ' ? ' ' : field->text[i]);
    if (length < field->length) memcpy(excerpt.text + length, "...", sizeof "...");
    return excerpt;
}
