/* Fast scan's layout of 4-bit codes. */
#include "base/sizes.h"
#include "search/faiss/records.h"

enum { HALF = RD_FAISS_BLOCK_ROWS / 2 };

/* Byte `b` of the codes of 32 rows fills 32 bytes: 16 for its low field, then 16 for its high one. Within those, the
 * first 16 rows have the low nibbles, and rows r and r + 8 are neighbours. */
static int64_t byte_of(int64_t row) { return 2 * (row % (HALF / 2)) + row % HALF / (HALF / 2); }
static int shift_of(int64_t row) { return row % RD_FAISS_BLOCK_ROWS < HALF ? 0 : 4; }

int64_t rd_faiss_block_bytes(const rd_codec_spec *codec, int64_t block_rows) {
    return block_rows * rd_code_bytes(codec);
}

raddle_status rd_faiss_check_blocks(const rd_faiss_input *in, const rd_codec_spec *codec, int64_t block_rows,
                                    int64_t even_fields) {
    if (codec->bits == 4 && even_fields == rd_round_up(codec->fields, 2) && block_rows > 0 &&
        block_rows % RD_FAISS_BLOCK_ROWS == 0)
        return RADDLE_OK;
    return rd_faiss_damaged(in, "its fast scan has blocks of %" PRId64 " vectors with %" PRId64 " fields of %d bits",
                            block_rows, even_fields, (int)codec->bits);
}

raddle_status rd_faiss_take_blocks(rd_faiss_input *in, const rd_codec_spec *codec, int64_t block_rows, int64_t count,
                                   uint8_t *codes) {
    const int64_t code_bytes = rd_code_bytes(codec), block_bytes = rd_faiss_block_bytes(codec, block_rows);
    rd_faiss_array blocks;
    RD_TRY(rd_take_array(in, "bytes of blocks", rd_divide_up(count, block_rows) * block_bytes, 1, &blocks));
    for (int64_t row = 0; row < count; row++) {
        const uint8_t *from = blocks.data + row / block_rows * block_bytes +
                              rd_round_down(row % block_rows, RD_FAISS_BLOCK_ROWS) + byte_of(row);
        uint8_t *code = codes + row * code_bytes;
        for (int64_t b = 0; b < code_bytes; b++, from += block_rows)
            code[b] = (uint8_t)((from[0] >> shift_of(row) & 15) | (from[HALF] >> shift_of(row)) << 4);
        if (codec->fields % 2) code[code_bytes - 1] &= 15;
    }
    return RADDLE_OK;
}

void rd_faiss_write_blocks(rd_faiss_output *out, const rd_contents *contents, const int64_t *rows, int64_t count) {
    const int64_t code_bytes = rd_code_bytes(&contents->recipe.codec);
    rd_put_i64(out, rd_round_up(count, RD_FAISS_BLOCK_ROWS) * code_bytes);
    for (int64_t first = 0; first < count; first += RD_FAISS_BLOCK_ROWS)
        for (int64_t b = 0; b < code_bytes; b++) {
            uint8_t to[RD_FAISS_BLOCK_ROWS] = {0};
            for (int64_t i = first; i < rd_min(first + RD_FAISS_BLOCK_ROWS, count); i++) {
                const uint8_t fields = contents->body.codes[(rows ? rows[i] : i) * code_bytes + b];
                to[byte_of(i)] |= (uint8_t)((fields & 15) << shift_of(i));
                to[byte_of(i) + HALF] |= (uint8_t)((fields >> 4) << shift_of(i));
            }
            rd_put_bytes(out, to, sizeof to);
        }
}
