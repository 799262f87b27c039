/* Words and numbers between blanks, a line at a time. */
#ifndef RD_GRAPH_FORMATS_CURSOR_H
#define RD_GRAPH_FORMATS_CURSOR_H

#include <string.h>

#include "base/error.h"
#include "io/table.h"

typedef struct {
    const char *at, *end;
    int64_t line;
    const char *path;
} rd_cursor;

#define rd_bad_at(cursor, format, ...)                                                                                 \
    rd_fail(RADDLE_BAD_FILE, "%s:%" PRId64 ": " format, (cursor)->path, (cursor)->line, __VA_ARGS__)

static inline bool rd_ends_line(char c) { return c == '\n' || c == '\r'; }
static inline bool rd_ends_word(char c) { return c == ' ' || c == '\t' || rd_ends_line(c); }

/* Moves past blanks. Gives the next character, with '\n' for any end of a line. */
static inline char rd_peek(rd_cursor *cursor) {
    for (; cursor->at < cursor->end; cursor->at++) {
        const char c = *cursor->at;
        if (c != ' ' && c != '\t') return (char)(c == '\r' ? '\n' : c);
    }
    return '\n';
}

static inline void rd_next_line(rd_cursor *cursor) {
    const char *at = cursor->at, *end = cursor->end;
    while (at < end && !rd_ends_line(*at)) at++;
    if (at < end) at += at[0] == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1;
    cursor->at = at;
    cursor->line++;
}

/* Empty at the end of the line. */
static inline rd_field rd_next_word(rd_cursor *cursor) {
    (void)rd_peek(cursor);
    const char *first = cursor->at;
    while (cursor->at < cursor->end && !rd_ends_word(*cursor->at)) cursor->at++;
    return (rd_field){first, cursor->at - first, false};
}

/* Reads up to 18 digits, and gives their end. The first eight are found and summed in one register. */
static inline const char *rd_read_digits(const char *at, const char *end, int64_t *out) {
    const char *first = at;
    uint64_t value = 0;
    if (end - at >= 8) {
        const uint64_t ones = UINT64_C(0x0101010101010101);
        memcpy(&value, at, 8);
        value ^= ones * '0';
        const uint64_t others = (value | (value + ones * (0x80 - 10))) & ones * 0x80;
        const int count = others ? __builtin_ctzll(others) / 8 : 8;
        value = count ? value << (64 - 8 * count) : 0;
        value = (value * (10 * 256 + 1) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
        value = (value * (100 * 65536 + 1) >> 16) & UINT64_C(0x0000ffff0000ffff);
        value = value * ((UINT64_C(10000) << 32) + 1) >> 32;
        at += count;
        if (others) end = at;
    }
    for (; at < end && at - first < 18 && (unsigned)(*at - '0') < 10; at++) value = value * 10 + (uint64_t)(*at - '0');
    *out = (int64_t)value;
    return at;
}

/* The commonest fractions, such as 12.375: a point within at most 15 digits, so that one division rounds correctly.
 * `whole` was read from `first` up to `point`. Gives the end, or NULL for any other text. */
static inline const char *rd_read_fraction(const char *first, const char *point, const char *end, int64_t whole,
                                           double *out) {
    static const double tens[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    if (point == first || point == end || *point != '.') return NULL;
    int64_t part;
    const char *after = rd_read_digits(point + 1, end, &part);
    if (after - first > 16 || after == end || !rd_ends_word(*after)) return NULL;
    const double scale = tens[after - point - 1];
    *out = ((double)whole * scale + (double)part) / scale;
    return after;
}

/* Takes the next word if it is digits alone. */
static inline bool rd_take_digits(rd_cursor *cursor, int64_t *out) {
    (void)rd_peek(cursor);
    const char *after = rd_read_digits(cursor->at, cursor->end, out);
    if (after == cursor->at || (after < cursor->end && !rd_ends_word(*after))) return false;
    cursor->at = after;
    return true;
}

/* The rarer cases, which take a copy of the cursor so that the caller's can stay in registers. */
raddle_status rd_refuse_vertex(rd_cursor cursor, int64_t vertices);
raddle_status rd_refuse_rest(rd_cursor cursor);
raddle_status rd_weight_of(rd_cursor cursor, rd_field word, bool is_real, double *out);

/* An id from 1 to `vertices`, as a number from 0. */
static inline raddle_status rd_take_vertex(rd_cursor *cursor, int64_t vertices, uint32_t *out) {
    const char *first = cursor->at;
    int64_t id;
    if (!rd_take_digits(cursor, &id) || id < 1 || id > vertices)
        return rd_refuse_vertex((rd_cursor){first, cursor->end, cursor->line, cursor->path}, vertices);
    *out = (uint32_t)(id - 1);
    return RADDLE_OK;
}

/* Unless the format says `is_real`, one that is written as an integer may not be rounded. */
static inline raddle_status rd_take_weight(rd_cursor *cursor, bool is_real, double *out) {
    rd_cursor ahead = *cursor;
    int64_t whole;
    if (rd_take_digits(&ahead, &whole) && whole <= INT64_C(1) << 53) {
        cursor->at = ahead.at;
        *out = (double)whole;
        return RADDLE_OK;
    }
    (void)rd_peek(cursor);
    const char *point = rd_read_digits(cursor->at, cursor->end, &whole);
    const char *after = rd_read_fraction(cursor->at, point, cursor->end, whole, out);
    if (after) {
        cursor->at = after;
        return RADDLE_OK;
    }
    const rd_field word = rd_next_word(cursor);
    return rd_weight_of(*cursor, word, is_real, out);
}

/* Moves to the next line, if this one has nothing more. */
static inline raddle_status rd_finish_line(rd_cursor *cursor) {
    if (rd_peek(cursor) != '\n') return rd_refuse_rest(*cursor);
    rd_next_line(cursor);
    return RADDLE_OK;
}

/* A count in a header, which `what` names. */
raddle_status rd_take_count(rd_cursor *cursor, const char *what, int64_t *out);

/* Fails unless a header's counts could be those of a graph. Nothing else bounds its isolated vertices. */
raddle_status rd_check_header(const rd_cursor *cursor, int64_t vertices, int64_t edges);

/* The checks of rd_take_weight, for a word that has been read as `number`. */
raddle_status rd_check_weight(const rd_cursor *cursor, const rd_field *word, const rd_number *number, bool is_real);

/* In any letter case. */
bool rd_word_is(const rd_field *word, const char *text);

#endif
