/* NumPy's .npy: a magic string, a version, a Python dictionary with the type, order and shape, then the values. */
#include <stdio.h>
#include <string.h>

#include "base/sizes.h"
#include "io/table.h"
#include "search/formats/stored.h"

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, LENGTH_OFFSET = MAGIC_BYTES + 2 };

typedef struct {
    const char *at, *end;
} cursor;

static void skip_space(cursor *text) {
    while (text->at < text->end && (*text->at == ' ' || *text->at == '\t' || *text->at == '\n')) text->at++;
}

static bool take(cursor *text, const char *word) {
    skip_space(text);
    const size_t length = strlen(word);
    if ((size_t)(text->end - text->at) < length || memcmp(text->at, word, length) != 0) return false;
    text->at += length;
    return true;
}

static bool take_string(cursor *text, rd_field *out) {
    if (!take(text, "'") && !take(text, "\"")) return false;
    const char *close = memchr(text->at, text->at[-1], (size_t)(text->end - text->at));
    if (!close) return false;
    *out = (rd_field){text->at, close - text->at, false};
    text->at = close + 1;
    return true;
}

static bool take_count(cursor *text, int64_t *out) {
    skip_space(text);
    const char *first = text->at;
    while (text->at < text->end && *text->at >= '0' && *text->at <= '9') text->at++;
    rd_number number;
    if (!rd_number_read(first, text->at - first, &number) || !number.is_integer) return false;
    *out = number.integer;
    (void)take(text, "L"); /* Python 2's long integers */
    return true;
}

static bool take_shape(cursor *text, rd_stored *stored) {
    if (!take(text, "(")) return false;
    for (stored->axes = 0; !take(text, ")"); (void)take(text, ","))
        if (stored->axes == RD_MAX_AXES || !take_count(text, &stored->shape[stored->axes++])) return false;
    return true;
}

static bool take_truth(cursor *text, bool *out) {
    *out = take(text, "True");
    return *out || take(text, "False");
}

static bool is_key(const rd_field *key, const char *name) {
    return key->length == (int64_t)strlen(name) && memcmp(key->text, name, strlen(name)) == 0;
}

static raddle_status read_type(const rd_reading *reading, const rd_field *given, rd_stored *stored) {
    const char *text = given->text;
    if (given->length == 3 && text[0] && strchr("<>|=", text[0])) {
        stored->big_endian = text[0] == '>';
        stored->element = (rd_element){(char)(text[1] == 'b' ? 'u' : text[1]), text[2] - '0'};
        raddle_type type;
        const bool raw_bytes = text[1] == 'V' && text[0] != '<'; /* ml_dtypes saves bfloat16 as "<V2" */
        if (!raw_bytes && rd_element_type(stored->element, &type)) return RADDLE_OK;
    }
    return rd_bad_file(reading,
                       "its dtype is '%s'; save it as a plain array of numbers, such as with astype('float32')",
                       rd_field_excerpt(given).text);
}

static raddle_status read_dictionary(const rd_reading *reading, cursor text, rd_stored *stored) {
    bool valid = take(&text, "{"), has_order = false, has_shape = false;
    rd_field type = {0};
    while (valid && !take(&text, "}")) {
        rd_field key;
        if (!take_string(&text, &key) || !take(&text, ":")) valid = false;
        else if (is_key(&key, "fortran_order")) valid = has_order = take_truth(&text, &stored->first_axis_fastest);
        else if (is_key(&key, "shape")) valid = has_shape = take_shape(&text, stored);
        else if (take(&text, "["))
            return rd_bad_file(reading, "%s", "it holds records with named fields; save a plain array of numbers");
        else valid = is_key(&key, "descr") && take_string(&text, &type);
        (void)take(&text, ",");
    }
    if (!valid || !has_order || !has_shape || !type.text) return rd_bad_file(reading, "%s", "its header is damaged");
    return read_type(reading, &type, stored);
}

bool rd_npy_recognise(const rd_bytes *bytes) {
    return bytes->size >= MAGIC_BYTES && memcmp(bytes->data, magic, MAGIC_BYTES) == 0;
}

raddle_status rd_npy_read(const rd_reading *reading) {
    const rd_bytes *bytes = &reading->file->bytes;
    if (memcmp(bytes->data, magic, (size_t)rd_min(bytes->size, MAGIC_BYTES)) != 0)
        return rd_bad_file(reading, "%s", "it does not begin as a .npy file does");
    uint32_t length = 0;
    int64_t offset = LENGTH_OFFSET + sizeof length;
    if (bytes->size >= offset) {
        const int version = (unsigned char)bytes->data[MAGIC_BYTES];
        if (version < 1 || version > 3)
            return rd_bad_file(reading, "it is in version %d of the .npy format; Raddle reads 1 to 3", version);
        if (version == 1) offset -= 2;
        memcpy(&length, bytes->data + LENGTH_OFFSET, (size_t)(offset - LENGTH_OFFSET));
    }
    if (bytes->size < offset + length) return rd_bad_file(reading, "%s", "it is cut short within its header");
    rd_stored stored = {0};
    RD_TRY(read_dictionary(reading, (cursor){bytes->data + offset, bytes->data + offset + length}, &stored));
    return rd_stored_read(reading, &stored, offset + length);
}

raddle_status rd_npy_write(const rd_writing *writing) {
    enum { HEADER_BYTES = 128, TEXT_OFFSET = LENGTH_OFFSET + 2 }; /* room for any shape, and a multiple of 64 */
    const rd_element element = rd_element_of(writing->type);
    char header[HEADER_BYTES] = "\x93NUMPY\x01";
    header[LENGTH_OFFSET] = HEADER_BYTES - TEXT_OFFSET;
    const int length = snprintf(header + TEXT_OFFSET, HEADER_BYTES - TEXT_OFFSET,
                                "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%" PRId64 ", %" PRId64 "), }",
                                element.bytes == 1 ? '|' : '<', element.kind, element.bytes, writing->vectors.rows,
                                writing->vectors.columns);
    memset(header + TEXT_OFFSET + length, ' ', (size_t)(HEADER_BYTES - TEXT_OFFSET - length));
    header[HEADER_BYTES - 1] = '\n';
    RD_TRY(rd_output_write(writing->output, header, HEADER_BYTES));
    return rd_write_packed(writing);
}
