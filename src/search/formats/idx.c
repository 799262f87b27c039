/* IDX, as in MNIST: two zero bytes, a type code, the number of axes, a u32 for each axis, and the values.
 * Everything is big-endian. */
#include <string.h>

#include "base/sizes.h"
#include "search/formats/stored.h"

enum { WORD = 4 };

static const struct {
    char code;
    rd_element element;
} codes[] = {{0x08, {'u', 1}}, {0x09, {'i', 1}}, {0x0b, {'i', 2}},
             {0x0c, {'i', 4}}, {0x0d, {'f', 4}}, {0x0e, {'f', 8}}};

static bool read_magic(const rd_bytes *bytes, rd_stored *stored) {
    if (bytes->size < WORD || bytes->data[0] || bytes->data[1]) return false;
    *stored = (rd_stored){.big_endian = true, .axes = (unsigned char)bytes->data[3]};
    for (int i = 0; i < RD_COUNT(codes); i++)
        if (codes[i].code == bytes->data[2]) stored->element = codes[i].element;
    return stored->element.bytes > 0 && stored->axes > 0 && stored->axes <= RD_MAX_AXES;
}

bool rd_idx_recognise(const rd_bytes *bytes) {
    rd_stored stored;
    return read_magic(bytes, &stored);
}

raddle_status rd_idx_read(const rd_reading *reading) {
    const rd_bytes *bytes = &reading->file->bytes;
    rd_stored stored = {0};
    if (bytes->size >= WORD && !read_magic(bytes, &stored))
        return rd_bad_file(reading, "%s", "it does not begin as an IDX file does");
    const int64_t header_bytes = WORD * (stored.axes + INT64_C(1));
    if (bytes->size < header_bytes) return rd_bad_file(reading, "%s", "it is cut short within its header");
    for (int64_t axis = 0; axis < stored.axes; axis++) {
        uint32_t length;
        memcpy(&length, bytes->data + WORD * (axis + 1), sizeof length);
        stored.shape[axis] = __builtin_bswap32(length);
    }
    return rd_stored_read(reading, &stored, header_bytes);
}

static raddle_status write_row(const rd_writing *writing, int64_t row, void *values, void *context) {
    (void)row;
    const int64_t bytes = ((const rd_element *)context)->bytes;
    for (int64_t j = 0; j < writing->vectors.columns; j++) rd_reverse_bytes((char *)values + j * bytes, bytes);
    return rd_output_write(writing->output, values, writing->vectors.columns * bytes);
}

raddle_status rd_idx_write(const rd_writing *writing) {
    RD_TRY(rd_check_counts(writing, INT32_MAX, INT32_MAX));
    raddle_type type = writing->type;
    if (type == RADDLE_F16 || type == RADDLE_BF16) type = RADDLE_F32;
    if (type == RADDLE_I64) type = RADDLE_I32;
    rd_element element = rd_element_of(type);
    char magic[WORD] = {0, 0, 0, 2};
    for (int i = 0; i < RD_COUNT(codes); i++)
        if (codes[i].element.kind == element.kind && codes[i].element.bytes == element.bytes) magic[2] = codes[i].code;
    const uint32_t shape[] = {__builtin_bswap32((uint32_t)writing->vectors.rows),
                              __builtin_bswap32((uint32_t)writing->vectors.columns)};
    RD_TRY(rd_output_write(writing->output, magic, sizeof magic));
    RD_TRY(rd_output_write(writing->output, shape, sizeof shape));
    return rd_write_each_row(writing, type, write_row, &element);
}
