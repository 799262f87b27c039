/* The parts of one row of an edge list. */
#include <math.h>

#include "base/sizes.h"
#include "graph/formats/cursor.h"
#include "graph/formats/edge_layout.h"
#include "io/byte_order_mark.h"
#include "io/cell.h"

static bool opens_comment(const rd_field *field) {
    return field->length > 0 && !field->quoted && (*field->text == '#' || *field->text == '%');
}

/* A name may begin with '#', as a hashtag does. A spreadsheet's "#N/A" is a fault, not a comment. */
static bool is_comment(const rd_table *table, bool has_names) {
    const rd_field *first = &table->fields[0];
    if (!opens_comment(first)) return false;
    if (table->filled < 2 || first->length == 1 || strchr(" \t#%-=*", first->text[1])) return true;
    return !has_names && !(table->separator != RD_BLANKS && rd_cell_is_error(first));
}

raddle_status rd_next_edge_row(rd_table *table, bool has_names) {
    do RD_TRY(rd_table_next(table));
    while (table->count > 0 && is_comment(table, has_names));
    for (int64_t i = 2; i < table->filled && table->separator == RD_BLANKS; i++)
        if (opens_comment(&table->fields[i])) table->count = table->filled = i;
    return RADDLE_OK;
}

bool rd_field_id(const rd_field *field, int64_t *out) {
    rd_number number;
    if (!rd_field_number(field, &number)) return false;
    *out = number.integer;
    if (number.is_integer) return true;
    if (!(fabs(number.value) < 0x1p53) || number.value != trunc(number.value)) return false;
    *out = (int64_t)number.value;
    if (!number.mark) return true;
    const char *end = field->text + field->length, *first = memchr(field->text, number.mark, (size_t)field->length);
    const char *at = first + 1;
    while (at < end && (unsigned)(*at - '0') < 10) at++;
    if (at == end) return !rd_cell_may_group(field, number.mark);
    return fabs(number.value) < pow(10, (double)(at - first)); /* else digits were rounded away */
}

bool rd_field_is_code(const rd_field *field) {
    rd_number number;
    const bool is_padded = field->length > 1 && field->text[0] == '0' && field->text[1] >= '0';
    if ((!is_padded && field->length < 19) || !rd_field_number(field, &number)) return false;
    return number.is_integer ? is_padded : !number.mark && field->length >= 19;
}

bool rd_field_repeats(const rd_field *field, const char *text, int64_t length) {
    const int64_t mark = rd_byte_order_mark_bytes(field->text, field->length);
    const int64_t quote = mark && field->length == mark + length + 2 && field->text[mark] == '"';
    return field->length == mark + length + 2 * quote && memcmp(field->text + mark + quote, text, (size_t)length) == 0;
}

rd_field rd_weight_attribute(const rd_table *table) {
    for (int64_t i = 2; i + 1 < table->filled; i++) {
        rd_field key = table->fields[i], value = table->fields[i + 1];
        if (key.length > 0 && *key.text == '{') key.text++, key.length--;
        if (!rd_word_is(&key, "'weight':")) continue;
        while (value.length > 0 && strchr(",})", value.text[value.length - 1])) value.length--;
        const char *open = memchr(value.text, '(', (size_t)value.length); /* as in np.float64(2.5) */
        return open ? (rd_field){open + 1, value.text + value.length - open - 1, false} : value;
    }
    return (rd_field){"", 0, false};
}
