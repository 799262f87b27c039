#include "graph/formats/cursor.h"

#include <math.h>
#include <strings.h>

#include "graph/arcs.h"

#define MOST_ISOLATED_VERTICES (INT64_C(1) << 26)

raddle_status rd_refuse_vertex(rd_cursor cursor, int64_t vertices) {
    const rd_field word = rd_next_word(&cursor);
    rd_number number;
    if (word.length == 0 && cursor.at == cursor.end)
        return rd_bad_at(&cursor, "%s", "the file is cut short, where a vertex should be");
    if (word.length == 0) return rd_bad_at(&cursor, "%s", "the line ends where a vertex should be");
    if (!rd_field_number(&word, &number) || !number.is_integer || *word.text == '+')
        return rd_bad_at(&cursor, "\"%s\" is no vertex: it must be a whole number from 1 to %" PRId64,
                         rd_field_excerpt(&word).text, vertices);
    return rd_bad_at(&cursor, "there is no vertex %" PRId64 ": they count from 1 to %" PRId64, number.integer,
                     vertices);
}

raddle_status rd_refuse_rest(rd_cursor cursor) {
    const rd_field word = rd_next_word(&cursor);
    return rd_bad_at(&cursor, "the line should end before \"%s\"", rd_field_excerpt(&word).text);
}

static bool is_digits(const rd_field *word) {
    for (int64_t i = 1; i < word->length; i++)
        if ((unsigned)(word->text[i] - '0') >= 10) return false;
    return true;
}

raddle_status rd_check_weight(const rd_cursor *cursor, const rd_field *word, const rd_number *number, bool is_real) {
    if (!isfinite(number->value)) return rd_bad_at(cursor, "weight %s is not finite", rd_field_excerpt(word).text);
    if (is_real || fabs(number->value) < 0x1p53 || !is_digits(word)) return RADDLE_OK;
    if (number->is_integer && rd_double_holds(number->integer)) return RADDLE_OK;
    return rd_bad_at(cursor, "weight %s is too large to be held exactly; the limit is 2^53",
                     rd_field_excerpt(word).text);
}

raddle_status rd_weight_of(rd_cursor cursor, rd_field word, bool is_real, double *out) {
    rd_number number;
    if (word.length == 0 && cursor.at == cursor.end)
        return rd_bad_at(&cursor, "%s", "the file is cut short, where a weight should be");
    if (word.length == 0) return rd_bad_at(&cursor, "%s", "the line ends where a weight should be");
    if (!rd_field_number(&word, &number) || number.mark == ',')
        return rd_bad_at(&cursor, "\"%s\" is no weight: it must be a number, such as 2 or 0.5",
                         rd_field_excerpt(&word).text);
    *out = number.value + 0.0;
    return rd_check_weight(&cursor, &word, &number, is_real);
}

raddle_status rd_take_count(rd_cursor *cursor, const char *what, int64_t *out) {
    if (rd_take_digits(cursor, out)) return RADDLE_OK;
    const rd_field word = rd_next_word(cursor);
    if (word.length == 0) return rd_bad_at(cursor, "the header lacks the number of %s", what);
    return rd_bad_at(cursor, "the header should give the number of %s, not \"%s\"", what, rd_field_excerpt(&word).text);
}

raddle_status rd_check_header(const rd_cursor *cursor, int64_t vertices, int64_t edges) {
    if (vertices > RD_MOST_VERTICES)
        return rd_bad_at(cursor, "%" PRId64 " vertices are more than the limit, %d", vertices, RD_MOST_VERTICES);
    if ((vertices - MOST_ISOLATED_VERTICES) / 64 > edges)
        return rd_bad_at(cursor, "%" PRId64 " vertices are too many for %" PRId64 " edges; the header must be wrong",
                         vertices, edges);
    return RADDLE_OK;
}

bool rd_word_is(const rd_field *word, const char *text) {
    return word->length == (int64_t)strlen(text) && strncasecmp(word->text, text, strlen(text)) == 0;
}
