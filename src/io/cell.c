#include "io/cell.h"

#include <string.h>
#include <strings.h>

#include "base/sizes.h"

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_one_of(const char *text, int64_t length, const char *const *words, int count) {
    for (int i = 0; i < count; i++)
        if (length == (int64_t)strlen(words[i]) && strncasecmp(text, words[i], (size_t)length) == 0) return true;
    return false;
}

/* Beyond ASCII, all but the two blocks of UTF-8 that hold currency signs and special spaces. */
static bool starts_letter(unsigned char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c > 0xc2 && c != 0xe2);
}

rd_cell_kind rd_cell_classify(const rd_field *cell) {
    static const char *const missing[] = {"NA", "N/A", "#N/A", "<NA>", "null", "None", "\\N", "-", "?"};
    rd_number number;
    if (cell->length == 0) return RD_CELL_EMPTY;
    if (rd_field_number(cell, &number)) return RD_CELL_NUMBER;
    if (is_one_of(cell->text, cell->length, missing, RD_COUNT(missing))) return RD_CELL_MISSING;
    const char *space = memchr(cell->text, ' ', (size_t)cell->length);
    if (space && rd_number_read(cell->text, space - cell->text, &number)) return RD_CELL_LOOKALIKE;
    bool digits = false;
    for (int64_t i = 0; i < cell->length; i++) {
        const bool exponent = (cell->text[i] | 0x20) == 'e' && i > 0 && is_digit(cell->text[i - 1]);
        if (!exponent && starts_letter((unsigned char)cell->text[i])) return RD_CELL_WORD;
        digits |= is_digit(cell->text[i]);
    }
    return digits ? RD_CELL_LOOKALIKE : RD_CELL_WORD;
}

bool rd_cell_names_labels(const rd_field *cell) {
    static const char *const names[] = {"id",     "ids",   "index",  "key",  "label",
                                        "labels", "class", "target", "name", "word"};
    static const char *const endings[] = {"_id", " id", "-id", ".id"};
    return is_one_of(cell->text, cell->length, names, RD_COUNT(names)) ||
           (cell->length > 3 && is_one_of(cell->text + cell->length - 3, 3, endings, RD_COUNT(endings)));
}

bool rd_cell_names_index(const rd_field *cell) {
    static const char *const names[] = {"", "Unnamed: 0", "Unnamed: 0.1"};
    return is_one_of(cell->text, cell->length, names, RD_COUNT(names));
}

bool rd_cell_is_error(const rd_field *cell) {
    if (cell->length < 3 || cell->text[0] != '#' || strchr("0123456789+-.", cell->text[1])) return false;
    for (int64_t i = 1; i < cell->length; i++)
        if (cell->text[i] == ' ' || (cell->text[i] >= 'a' && cell->text[i] <= 'z')) return false;
    return true;
}

bool rd_cell_may_group(const rd_field *cell, char mark) {
    const char *first = cell->text, *end = first + cell->length;
    while (!is_digit(*first)) first++;
    return *first != '0' && end - first >= 5 && end - first <= 7 && end[-4] == mark && is_digit(end[-2]);
}
